// What the rest of the program can do to a function or a global.

#ifndef MPILINT_RULES_HINTS_SURROUNDINGS_H
#define MPILINT_RULES_HINTS_SURROUNDINGS_H

#include "checkers/link/Database.h"

#include <map>
#include <set>

namespace mpilint::rules {

using link::Database;
using link::Program;

using FunctionSet = llvm::DenseSet<const facts::Function *>;

class Surroundings {
public:
  explicit Surroundings(const Database &Linked);

  /// The executable of a main function.
  const Program *programOf(const facts::Function &Main) const;

  /// The callers, or the main functions for start-up and shutdown code.
  std::vector<const facts::Function *>
  callersOf(const facts::Function &Callee) const;
  bool hasUnseenCallers(const facts::Function &Callee) const;

  /// The functions that name a global, and all their callers.
  const FunctionSet &usersOf(facts::Symbol Global);

  /// Whether every use of a global is on a chain of calls by name from the
  /// executable's start.
  bool isConfined(facts::Symbol Global, const Program &Within);

private:
  bool callsUnseenByName(const Program &Within);

  const Database &Linked;
  /// The functions that code outside the database can be linked with.
  FunctionSet Linkable;
  /// The functions that name each global.
  llvm::DenseMap<facts::Symbol, std::vector<const facts::Function *>> Mentions;
  llvm::DenseMap<const Program *, bool> CallsUnseen;
  std::map<facts::Symbol, FunctionSet> Users;
};

} // namespace mpilint::rules

#endif
