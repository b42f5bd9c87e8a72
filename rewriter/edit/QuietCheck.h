// Whether the project's error check may be put around a new free.

#ifndef MPILINT_REWRITER_EDIT_QUIETCHECK_H
#define MPILINT_REWRITER_EDIT_QUIETCHECK_H

#include "rewriter/proof/FlowGraph.h"

namespace mpilint::rewriter {

/// Whether Check, a macro or a call around Checked, is sure to do nothing at
/// all, in any configuration, when Checked succeeds.
bool isQuietOnSuccess(const clang::Stmt &Check, const clang::CallExpr &Checked,
                      const FlowGraph &Flow);

} // namespace mpilint::rewriter

#endif
