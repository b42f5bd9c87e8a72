// What MPI does that no argument of a direct call shows.

#ifndef MPILINT_PROGRAM_OWNERSHIP_INDIRECT_H
#define MPILINT_PROGRAM_OWNERSHIP_INDIRECT_H

#include "checkers/program/Database.h"

namespace mpilint::program::ownership {

/// All that a local pointer can hold, if those are calls of MPI that only
/// borrow their handles.
llvm::SmallVector<const model::Call *> mpiCallsIn(const facts::Function &In,
                                                  facts::ExprId Pointer);

/// The argument that receives a new keyval, if one of its callbacks frees
/// keyvals.
std::optional<unsigned> keyvalOfReleasingCallback(const Database &Linked,
                                                  const facts::Function &In,
                                                  const facts::Stmt &Call,
                                                  const model::Call &Mpi);

/// `MPI_Waitall(2, &pair.first, ...)` also takes the field after it.
llvm::ArrayRef<facts::Symbol> neighboursTaken(const Database &Linked,
                                              const facts::Function &In,
                                              const facts::Stmt &Call,
                                              const model::Call &Mpi);

} // namespace mpilint::program::ownership

#endif
