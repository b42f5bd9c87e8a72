// The text of a free, in the manner of a call that the file already has.

#ifndef MPILINT_REWRITER_EDIT_SPELLING_H
#define MPILINT_REWRITER_EDIT_SPELLING_H

#include "rewriter/edit/Patch.h"
#include "rewriter/proof/Guard.h"

namespace mpilint::rewriter {

/// The statement that frees Name. It goes through the project's wrapper and
/// checking macro if Example does, and if they mean the same in that gap.
std::string spellFree(const model::Call &Frees, llvm::StringRef Name,
                      const clang::CallExpr *Example, Gap Room,
                      const FlowGraph &Flow);

/// Whether the configurations with a stand-in for MPI have one for that free.
bool hasStandIn(const model::Call &Frees, const clang::CallExpr *Example,
                const FlowGraph &Flow);

std::string spellConstant(const model::Constant &Named, UnitView &Unit);

/// Appends `if (...)` for the guard, if it tests anything.
void addGuard(const Guard &When, llvm::StringRef Name, const FlowGraph &Flow,
              Code &Lines);

} // namespace mpilint::rewriter

#endif
