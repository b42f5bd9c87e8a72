// The places for the free of a field or global. The choice of one rests on
// judgement, and is made only if nothing in the program stands against it.

#ifndef MPILINT_REWRITER_OWNERS_TEARDOWN_H
#define MPILINT_REWRITER_OWNERS_TEARDOWN_H

#include "rewriter/owners/OwnerGuard.h"
#include "rewriter/proof/LeakedPlace.h"

namespace mpilint::rewriter {

/// From the gap to the end of its function, in every instantiation.
Moment momentOf(Gap Room, const FlowGraph &Flow, const Course &Program);

/// In the function that destroys a field's object, beside a global's siblings,
/// or before MPI is finalized.
llvm::Expected<Patch> freeInTeardown(const Hazards &Owner,
                                     const FlowGraph &Flow);

/// For an owner that is freed in the end, and is given a new handle each time
/// that the call runs.
llvm::Expected<Patch> freeBeforeRenewal(const Hazards &Owner,
                                        const Creation &Renews,
                                        const FlowGraph &Flow);

/// Whether the class has a destructor that nobody wrote, or a defaulted one.
bool lacksDestructor(const clang::CXXRecordDecl &Class);

/// The frees of one member of such a class.
llvm::Expected<OwnerPlan> planDestructor(const Hazards &Owner,
                                         const clang::CXXRecordDecl &Class,
                                         UnitView &Unit);
llvm::Expected<report::Edit> writeDestructor(const clang::CXXRecordDecl &Class,
                                             llvm::ArrayRef<Code> Statements,
                                             UnitView &Unit);

} // namespace mpilint::rewriter

#endif
