// Knows a finding again after its line has moved.

#ifndef MPILINT_REPORT_BASELINE_H
#define MPILINT_REPORT_BASELINE_H

#include "checkers/report/Finding.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace mpilint::report {

/// A finding without its line number. All its text is valid UTF-8.
struct BaselineEntry {
  /// Relative to a root.
  std::string File;
  std::string Function;
  std::string RuleName;
  /// The line of source, without white space or a trailing comment.
  std::string Code;
  std::string Message;

  auto operator<=>(const BaselineEntry &) const = default;
};

using Baseline = std::vector<BaselineEntry>;

/// One entry for each finding, in order.
Baseline describe(llvm::ArrayRef<Finding> Findings, llvm::StringRef Root);

/// A distinct hash for each finding, from its rule, file, function and code.
std::vector<std::string> fingerprints(llvm::ArrayRef<Finding> Findings,
                                      llvm::StringRef Root);

std::string writeBaseline(Baseline Entries);
llvm::Expected<Baseline> readBaseline(llvm::StringRef Text);

struct Comparison {
  /// Indices of today's entries that no known one accounts for, in order.
  std::vector<size_t> New;
  /// Today's form of the others.
  Baseline Kept;
  /// Known entries that were not met today.
  Baseline Missing;
};

/// Each known entry accounts for at most one of today's. Exists tells whether
/// a known entry's file is still there, or may have been renamed.
Comparison compare(const Baseline &Known, const Baseline &Today,
                   llvm::function_ref<bool(llvm::StringRef)> Exists);

} // namespace mpilint::report

#endif
