// Finds where a missing free may go, and the edit that puts it there.

#ifndef MPILINT_REWRITER_REWRITER_H
#define MPILINT_REWRITER_REWRITER_H

#include "checkers/ownership/Plan.h"
#include "rewriter/WholeProgram.h"
#include "rewriter/owners/Inventory.h"

namespace mpilint::rewriter {

/// Gives each finding that this unit can mend a Repair no riskier than Limit,
/// or else a WhyNotFixed. Findings that belong to other units stay as they are.
/// Where fixes share a place, the first finding gets the edits of all, and the
/// others get a Repair with none.
/// Fields and globals are freed only with a survey of them.
void attachFixes(clang::ASTContext &Context, clang::Preprocessor &Macros,
                 const ownership::UnitPlan &Plan, const WholeProgram &Program,
                 report::Safety Limit,
                 llvm::MutableArrayRef<report::Finding> Findings,
                 const Inventory *Owners = nullptr);

/// Ends the reason of a proof that gave up before it could judge any place.
constexpr llvm::StringLiteral PathsNotFollowed =
    "' are too many, or differ too much between configurations";

/// One line for a finding that no unit had anything to say about.
std::string whyNotAttempted(const report::Finding &Found);

void surveyUnit(clang::ASTContext &Context, clang::Preprocessor &Macros,
                const ownership::UnitPlan &Plan, const WholeProgram &Program,
                Inventory &Owners);

} // namespace mpilint::rewriter

#endif
