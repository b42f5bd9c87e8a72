// Derives the loop that frees an array from the loop that filled it.

#ifndef MPILINT_REWRITER_PROOF_SWEEP_H
#define MPILINT_REWRITER_PROOF_SWEEP_H

#include "rewriter/proof/Conditions.h"
#include "rewriter/proof/LeakedPlace.h"

namespace mpilint::rewriter {

/// Sets Array.Elements. Element is where the creating call puts its handle.
llvm::Error planSweep(LeakedPlace &Array, const clang::Expr &Element,
                      const FlowGraph &Flow);

/// Whether the node may change memory that the array's loop reads, or has
/// hidden code that may change one of its variables.
bool mayChangeSweep(const LeakedPlace &Array, NodeId At, const FlowGraph &Flow,
                    Conditions &Known);

} // namespace mpilint::rewriter

#endif
