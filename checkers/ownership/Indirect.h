// What MPI does that no argument of a direct call shows.

#ifndef MPILINT_OWNERSHIP_INDIRECT_H
#define MPILINT_OWNERSHIP_INDIRECT_H

#include "checkers/link/Database.h"

namespace mpilint::ownership {

using namespace link;

/// The argument that receives a new keyval, if one of its callbacks frees
/// keyvals.
std::optional<unsigned> keyvalOfReleasingCallback(const Database &Linked,
                                                  const facts::Function &In,
                                                  const facts::Stmt &Call,
                                                  const model::Call &Mpi);

/// `MPI_Waitall(2, &pair.first, ...)` also takes the field after it, and a cast
/// of the record all its fields.
llvm::ArrayRef<facts::Symbol> neighboursTaken(const Database &Linked,
                                              const facts::Function &In,
                                              const facts::Stmt &Call,
                                              const model::Call &Mpi);

} // namespace mpilint::ownership

#endif
