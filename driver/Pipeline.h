// Runs every stage on a project: facts, program and paths. Each stage's
// result is cached under a key made of all that it depends on.

#ifndef MPILINT_DRIVER_PIPELINE_H
#define MPILINT_DRIVER_PIPELINE_H

#include "checkers/ownership/Plan.h"
#include "driver/Units.h"

namespace mpilint::driver {

struct CheckResult {
  /// Sorted and merged, and only what the user asked for: nothing disabled,
  /// excluded, under NOLINT or outside the paths on the command line.
  report::Results Results;
  std::vector<Failure> Failures;
  /// What the user should know, though the job is done.
  std::vector<std::string> Remarks;
  /// Source files that were analysed, and how many parses that took.
  unsigned Files = 0;
  unsigned ParsedForFacts = 0;
  unsigned ParsedForPaths = 0;
  /// Those of the parses for facts that shared their standard headers.
  unsigned ParsedWithPrelude = 0;
};

/// The units that compiled, and what the program analyses made of them. The
/// first three vectors are in the same order.
struct Linked {
  std::vector<const Source *> Sources;
  std::vector<facts::Unit> Units;
  /// For the rewriter and for editors: what holds in every program that the
  /// unit's file is built into.
  std::vector<ownership::UnitPlan> Plans;
  struct Inquiry {
    size_t Unit;
    ownership::UnitPlan Plan;
  };
  /// For the path analysis. A unit has several if its programs differ.
  std::vector<Inquiry> Inquiries;
  report::Results Results;
};

enum class Stage : uint8_t { Facts, Paths };

/// Every Count-th piece of work, from First on.
struct Share {
  unsigned First = 0, Count = 1;

  bool holds(size_t Piece) const { return Piece % Count == First; }
};

class Pipeline {
public:
  explicit Pipeline(Project Inputs);

  const Project &inputs() const { return Inputs; }
  size_t indexOf(const Source &Unit) const;

  /// Later runs read Contents in place of the file at that real path.
  void overlay(const std::string &Path, std::string Contents);
  void dropOverlay(const std::string &Path);
  /// Later runs give those sources one more flag, until it is dropped.
  void addFlag(const std::string &Flag, llvm::ArrayRef<size_t> Units);
  void dropLastFlag(llvm::ArrayRef<size_t> Units);
  const Overlays &overlays() const { return Edited; }

  /// A later run parses only the units that an overlay or a changed summary
  /// touches.
  CheckResult run();

  /// Only parses those sources. One that is excluded may fail.
  bool compiles(llvm::ArrayRef<size_t> Units);

  /// Only puts a share of one stage's results in the cache.
  CheckResult runShard(Share Own, Stage Wanted);

  /// These speak of the last run.
  const Linked &linked();
  Units &units() { return Files; }
  /// From config::encodeSummaries. Empty if editors have nothing to gain.
  llvm::StringRef summaries() const { return Summaries; }
  bool reads(const Source &Unit, llvm::StringRef RealPath);
  /// Whether findings in that file would have been reported.
  bool covers(llvm::StringRef RealPath);

private:
  llvm::Error configure();
  bool lower(llvm::ArrayRef<size_t> Wanted);
  /// Its inquiries count the units within the set.
  struct SetAnalysis {
    report::Results Results;
    std::vector<Linked::Inquiry> Inquiries;

    std::string encoded() const;
    static std::optional<SetAnalysis> decoded(llvm::StringRef Bytes);
  };
  std::string keyOf(const link::LinkSet &Set);
  SetAnalysis analyseSet(const link::LinkSet &Set);
  void analyseSets(llvm::ArrayRef<link::LinkSet> Sets);
  void agreeOnPlans();
  std::string analysisKey();
  Analysed analyse();
  std::string encodeSummaries();
  /// Gives the number of files whose paths were asked for.
  unsigned followPaths(report::Results &Into, Share Own = {});
  void keepWanted();
  void checkSelection();
  CheckResult finish();

  const llvm::StringSet<> &filesRead();
  bool isReported(llvm::StringRef Path);
  const config::Configuration &settingsOf(const Source &Unit) const;

  Project Inputs;
  Overlays Edited;
  Cache Saved;
  Units Files;
  config::Configurations Configured;
  /// In the order of the sources.
  std::vector<const config::Configuration *> Settings;

  CheckResult Result;
  std::string Summaries;
  link::View Extent = link::View::Whole;
  std::optional<Linked> Program;
  std::optional<llvm::StringSet<>> FilesRead;
};

/// Prints each to stderr.
void printFailures(llvm::ArrayRef<Failure> Failures);
void printRemarks(llvm::ArrayRef<std::string> Remarks);

/// Prints the remarks and failures, and says whether there was a failure.
bool printProblems(const CheckResult &Result);

} // namespace mpilint::driver

#endif
