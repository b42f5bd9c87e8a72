// How findings reach the user: in which format, and against which baseline.

#ifndef MPILINT_DRIVER_OUTPUT_H
#define MPILINT_DRIVER_OUTPUT_H

#include "checkers/report/Baseline.h"
#include "checkers/report/Formats.h"
#include "driver/Subcommand.h"

namespace mpilint::driver {

/// "1 file", "2 files"
std::string counted(size_t Count, llvm::StringRef Noun);

/// The options of the subcommands that print findings.
class OutputOptions {
public:
  explicit OutputOptions(CommandLine &Line);

  /// Call it before the work, so that a mistake shows at once.
  llvm::Error prepare();

  bool showsFixes() const;

  /// Prints the findings that the baseline does not hold, the failures, and a
  /// summary that ends with Scope. Covers says whether a file was checked.
  /// Run needs only its findings, failures, coverage and verdicts.
  ExitStatus deliver(report::Report Run, llvm::StringRef Scope,
                     llvm::function_ref<bool(llvm::StringRef)> Covers);

private:
  llvm::Expected<bool> failsRun(llvm::ArrayRef<report::Finding> Findings) const;
  llvm::Expected<std::string>
  applyBaseline(report::Report &Run,
                llvm::function_ref<bool(llvm::StringRef)> Covers);

  llvm::cl::opt<report::Format> Style;
  llvm::cl::opt<report::Severity> FailOn;
  llvm::cl::opt<std::string> BaselinePath;
  llvm::cl::opt<std::string> NewBaselinePath;
  llvm::cl::opt<bool> Prune;
  report::Baseline Known;
};

} // namespace mpilint::driver

#endif
