// Links the facts, and runs every rule that is decided from them.

#ifndef MPILINT_RULES_ANALYSIS_H
#define MPILINT_RULES_ANALYSIS_H

#include "checkers/ownership/Plan.h"

namespace mpilint::rules {

/// Outside holds summaries from an earlier run, for callees with no definition
/// among the units.
ownership::Analysis analyze(llvm::ArrayRef<facts::Unit> Units,
                            link::View Extent, const link::Options &Settings,
                            const link::Summaries &Outside = {});

/// The values that each function gives to MPI and tests, and its summary.
void printTraces(llvm::ArrayRef<facts::Unit> Units, llvm::raw_ostream &Out);

} // namespace mpilint::rules

#endif
