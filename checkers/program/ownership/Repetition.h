// How often a function can run.

#ifndef MPILINT_PROGRAM_OWNERSHIP_REPETITION_H
#define MPILINT_PROGRAM_OWNERSHIP_REPETITION_H

#include "checkers/program/Database.h"

namespace mpilint::program::ownership {

enum class Repetition : uint8_t {
  /// From at most one call, which itself runs once.
  Once,
  Unknown,
  /// From a loop or a recursion, however indirectly.
  Repeats,
};

llvm::DenseMap<const facts::Function *, Repetition>
findRepetition(const Database &Linked);

} // namespace mpilint::program::ownership

#endif
