// The functions through which a call can lead to others.

#ifndef MPILINT_OWNERSHIP_CALLERS_H
#define MPILINT_OWNERSHIP_CALLERS_H

#include "checkers/link/Database.h"

namespace mpilint::ownership {

using Callers = llvm::SetVector<const facts::Function *>;

/// The functions, and all that call them however indirectly.
Callers withCallers(const link::Database &Linked,
                    llvm::ArrayRef<const facts::Function *> Some);

bool callsAny(const link::Database &Linked, const facts::Function &In,
              const facts::Stmt &Step, const Callers &Among);

} // namespace mpilint::ownership

#endif
