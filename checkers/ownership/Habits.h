// What each program does with MPI somewhere, that changes what a call means
// everywhere else in it.

#ifndef MPILINT_OWNERSHIP_HABITS_H
#define MPILINT_OWNERSHIP_HABITS_H

#include "checkers/ownership/Plan.h"

namespace mpilint::ownership {

class Habits {
public:
  explicit Habits(const Database &Linked);

  SessionUse sessionsAround(const facts::Function &Code) const {
    return Sessions.lookup(&Code);
  }
  /// A program that runs it reads MPI_WIN_BASE, and frees memory.
  bool freesWindowBases(const facts::Function &Code) const {
    return WindowBaseFreers.contains(&Code);
  }
  /// Code that is not here may be part of a program that runs it.
  bool hasUnseenCallers(const facts::Function &Code) const {
    return Open.contains(&Code);
  }

private:
  llvm::DenseMap<const facts::Function *, SessionUse> Sessions;
  llvm::DenseSet<const facts::Function *> WindowBaseFreers, Open;
};

} // namespace mpilint::ownership

#endif
