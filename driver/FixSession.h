// Fixes a project in memory. Each round asks the rewriter for edits, analyses
// the edited files again, and takes back an edit that made anything worse.

#ifndef MPILINT_DRIVER_FIXSESSION_H
#define MPILINT_DRIVER_FIXSESSION_H

#include "driver/FixDraft.h"
#include "driver/Pipeline.h"
#include "rewriter/Survey.h"

namespace mpilint::driver {

class FixSession {
public:
  FixSession(Project Inputs, report::Safety Limit);

  /// Goes on until no edit is left to make.
  void run();

  const Drafts &drafts() const { return Files; }
  /// The findings of the edited project, each leak with why it stays.
  const Outcome &outcome() const { return Current; }
  /// The findings that were given edits, at their places in the originals.
  llvm::ArrayRef<report::Finding> mended() const { return Mended; }
  /// How many of the first findings are gone.
  unsigned fixedCount() const;

  report::Location origin(const report::Location &Now) const;

private:
  using Identity = std::tuple<report::Location, report::Rule, int>;

  Identity identityOf(const report::Finding &Found) const;
  std::set<Identity> identitiesOf(const Outcome &Result) const;
  void revisit(size_t Unit, std::vector<report::Finding> &Findings,
               const rewriter::Survey *Owners);
  void proposeLocals(std::vector<report::Finding> &Findings);
  void proposeOwners(std::vector<report::Finding> &Findings);
  std::vector<report::Finding>
  takeEditable(std::vector<report::Finding> &Findings);
  std::string whyNotEditable(const std::string &Path);
  std::string tryOut(const Drafts &Base, llvm::ArrayRef<report::Finding> Fixes);
  void accept(std::vector<report::Finding> Fixes);

  std::set<std::string> SourceFiles;
  std::vector<std::string> Roots;
  Pipeline Stages;
  report::Safety Limit;

  Drafts Files;
  Outcome Current;
  std::set<Identity> Initial;
  std::vector<report::Finding> Mended;
  /// Why the edits of these were not made.
  std::map<Identity, std::string> Dropped;
};

} // namespace mpilint::driver

#endif
