// C's virtual calls: fields that only ever hold the project's own functions.

#ifndef MPILINT_PROGRAM_FUNCTIONTABLES_H
#define MPILINT_PROGRAM_FUNCTIONTABLES_H

#include "checkers/facts/Unit.h"

#include "llvm/ADT/DenseMap.h"

namespace mpilint::program {

class Database;

class FunctionTables {
public:
  FunctionTables() = default;
  explicit FunctionTables(const Database &Linked);

  /// For a call such as `driver->put(...)`, every function that the field may
  /// hold. Empty if those are not known, and for any other call.
  llvm::ArrayRef<const facts::Function *>
  targetsOf(const facts::Function &Caller, const facts::Stmt &Call) const;

private:
  llvm::DenseMap<facts::Symbol, llvm::SmallVector<const facts::Function *, 2>>
      Held;
};

} // namespace mpilint::program

#endif
