// Finds where a missing free may go, and the edit that puts it there.

#ifndef MPILINT_REWRITER_REWRITER_H
#define MPILINT_REWRITER_REWRITER_H

#include "checkers/program/Analysis.h"

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace mpilint::rewriter {

/// Gives each finding that this unit can mend a Repair no riskier than Limit,
/// or else a WhyNotFixed. Findings that belong to other units stay as they are.
void attachFixes(clang::ASTContext &Context, clang::Preprocessor &Macros,
                 const program::UnitPlan &Plan, report::Safety Limit,
                 llvm::MutableArrayRef<report::Finding> Findings);

} // namespace mpilint::rewriter

#endif
