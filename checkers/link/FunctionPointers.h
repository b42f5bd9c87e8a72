// What the pointers to functions may hold: in variables, parameters, results,
// fields and tables. The order of statements is ignored, and one place stands
// for a field in all objects of its record.

#ifndef MPILINT_LINK_FUNCTIONPOINTERS_H
#define MPILINT_LINK_FUNCTIONPOINTERS_H

#include "checkers/facts/Unit.h"
#include "checkers/model/Calls.h"

#include "llvm/ADT/DenseSet.h"

namespace mpilint::link {

class Database;

/// What a call statement may run.
struct Targets {
  /// For a call by name.
  const model::Call *Mpi = nullptr;
  /// One for a direct call, the overriders for a virtual one, and all that a
  /// pointer may hold.
  llvm::SmallVector<const facts::Function *, 1> Definitions;
  llvm::SmallVector<const model::Call *, 0> MpiThroughPointer;
  /// It may run code that is neither here nor a standard library's.
  bool Unseen = false;
};

struct FunctionPointers {
  FunctionPointers() = default;
  explicit FunctionPointers(const Database &Linked);

  /// The calls through pointers whose every value is known.
  llvm::DenseMap<const facts::Stmt *, Targets> Resolved;
  /// The functions whose address may reach any other call.
  llvm::DenseSet<const facts::Function *> Escaping;
};

} // namespace mpilint::link

#endif
