// Frees a field in the function that destroys its object, and a global beside
// its siblings or before MPI is finalized. These rest on judgement, not proof.

#ifndef MPILINT_REWRITER_TEARDOWN_H
#define MPILINT_REWRITER_TEARDOWN_H

#include "rewriter/Patch.h"
#include "rewriter/Subject.h"
#include "rewriter/Survey.h"

namespace mpilint::rewriter {

/// Whether the function has a free of the field or global already.
bool releases(const clang::FunctionDecl &Function, facts::Symbol Owner,
              UnitView &Unit);

/// Whether the function finalizes MPI by a call of its own.
bool callsFinalize(const clang::FunctionDecl &Function, UnitView &Unit);

llvm::Expected<Patch> freeInTeardown(const report::Leak &Leaked,
                                     const Survey &Notes,
                                     const FlowGraph &Flow);

/// For an owner that is freed in the end, and is given a new handle each time
/// that the call runs.
llvm::Expected<Patch> freeBeforeRenewal(const report::Leak &Leaked,
                                        const Creation &Renews,
                                        const Survey &Notes,
                                        const FlowGraph &Flow);

} // namespace mpilint::rewriter

#endif
