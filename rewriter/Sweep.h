// Derives the loop that frees an array from the loop that filled it.

#ifndef MPILINT_REWRITER_SWEEP_H
#define MPILINT_REWRITER_SWEEP_H

#include "rewriter/Subject.h"

namespace mpilint::rewriter {

/// Sets Array.Elements. Element is where the creating call puts its handle.
llvm::Error planSweep(Subject &Array, const clang::Expr &Element,
                      const FlowGraph &Flow);

} // namespace mpilint::rewriter

#endif
