// Fixes a project in memory. Each round asks the rewriter for edits, analyses
// the edited files again, and takes back an edit that made anything worse or
// that did not end its finding.

#ifndef MPILINT_DRIVER_FIXSESSION_H
#define MPILINT_DRIVER_FIXSESSION_H

#include "driver/FixDraft.h"
#include "driver/Pipeline.h"

namespace mpilint::driver {

class FixSession {
public:
  /// InPlace leaves out the files that could not be replaced afterwards.
  FixSession(Pipeline &Stages, report::Safety Limit, bool InPlace);

  /// Goes on until no edit is left to make.
  void run();

  const Drafts &drafts() const { return Files; }
  /// The findings of the edited project, each leak with why it stays.
  const CheckResult &outcome() const { return Current; }
  /// The findings that were given edits, at their places in the originals.
  llvm::ArrayRef<report::Finding> mended() const { return Mended; }
  /// How many of the first findings are gone.
  unsigned fixedCount() const;

  report::Location origin(const report::Location &Now) const;

private:
  using Identity = std::tuple<report::Location, report::Rule, int>;
  using Batch = std::vector<report::Finding>;

  /// Something that edits made worse, and the places that it points at.
  struct Harm {
    std::string Why;
    std::vector<report::Location> Places;
  };

  Identity identityOf(const report::Finding &Found) const;
  std::set<Identity> identitiesOf(const CheckResult &Result) const;
  void propose(Batch &Leaks);
  Batch takeEditable(const Batch &Leaks);
  bool openDraft(const std::string &Path);
  std::string whyNotEditable(const std::string &Path);
  std::vector<Harm> harmsOf(const CheckResult &Next,
                            const std::set<Identity> &Known) const;
  std::vector<Harm> tryOut(const Drafts &Base, const Batch &Kept,
                           const Batch &Tried);
  bool dropCulprits(Batch &Tried, llvm::ArrayRef<Harm> Harms, bool WholeFiles);
  void drop(const report::Finding &Fixed, const std::string &Why);
  void accept(Batch Fixes);
  void runRounds();
  bool dropHalfMended();
  void startAgain();
  std::string whyLeft(const Identity &Leak);
  void showDrafts(bool Shown);
  std::map<Identity, std::string> objectionsTo(const std::set<Identity> &Fixed);
  bool dropUnfitElsewhere();

  Pipeline &Stages;
  report::Safety Limit;
  bool InPlace;
  std::set<std::string> SourceFiles;
  std::vector<std::string> Roots;

  Drafts Files;
  CheckResult Current;
  std::set<Identity> Initial;
  std::vector<report::Finding> Mended;
  /// Those that the drafts have edits for, if only another finding's.
  std::set<Identity> Attempted;
  /// What the rewriter last said of each leak.
  std::map<Identity, std::string> Reasons;
  /// Why the edits of these were not made.
  std::map<Identity, std::string> Dropped;
  /// The files on which the rewriter failed.
  std::vector<Failure> Unfinished;
  std::vector<Failure> ReadOnly;
  unsigned FailedTrials = 0;
};

} // namespace mpilint::driver

#endif
