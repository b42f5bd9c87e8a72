// Runs every stage on a project: facts, program, paths and fixes.

#ifndef MPILINT_DRIVER_PIPELINE_H
#define MPILINT_DRIVER_PIPELINE_H

#include "checkers/report/Statistics.h"
#include "driver/Parse.h"

namespace mpilint::driver {

/// A source file that did not compile, or whose analysis crashed or hung.
struct Failure {
  std::string File;
  /// Names the cause and the remedy. May take several lines.
  std::string Message;
};

struct Outcome {
  /// Sorted and merged, and only what the user asked for: nothing disabled,
  /// excluded, under NOLINT or outside the paths on the command line.
  report::Results Results;
  std::vector<Failure> Failures;
};

class Pipeline {
public:
  explicit Pipeline(Project Inputs) : Inputs(std::move(Inputs)) {}

  /// Later runs read Contents in place of the file at that absolute path.
  void overlay(const std::string &Path, std::string Contents);
  void dropOverlay(const std::string &Path);
  const Overlays &overlays() const { return Edited; }

  /// With FixesUpTo, findings get a Repair or a WhyNotFixed. A later run
  /// parses only the units that an overlay or a changed summary touches.
  Outcome run(std::optional<report::Safety> FixesUpTo = std::nullopt);

private:
  Project Inputs;
  Overlays Edited;
};

/// Prints each to stderr.
void printFailures(llvm::ArrayRef<Failure> Failures);

} // namespace mpilint::driver

#endif
