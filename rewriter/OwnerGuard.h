// What lets a free of a field or global run only when that owns a handle.

#ifndef MPILINT_REWRITER_OWNERGUARD_H
#define MPILINT_REWRITER_OWNERGUARD_H

#include "rewriter/Guard.h"
#include "rewriter/Survey.h"

namespace mpilint::rewriter {

/// Gives the null handle to a global that has no initialiser, if the function's
/// file defines it.
std::optional<report::Edit> initializerFor(const clang::ValueDecl &Owner,
                                           model::HandleKind Kind,
                                           const FlowGraph &Flow);

/// Rules out each constant that the owner may hold.
llvm::Error excludeConstants(const OwnerNotes &Notes, model::HandleKind Kind,
                             Guard &When);

} // namespace mpilint::rewriter

#endif
