// How often a function can run.

#ifndef MPILINT_OWNERSHIP_REPETITION_H
#define MPILINT_OWNERSHIP_REPETITION_H

#include "checkers/link/BlockGraph.h"
#include "checkers/link/Database.h"

namespace mpilint::ownership {

using namespace link;

enum class Repetition : uint8_t {
  /// From at most one call, which itself runs once.
  Once,
  Unknown,
  /// From a loop or a recursion, however indirectly.
  Repeats,
};

/// Whether the statement runs again and again within one call. One that fills
/// another element in each pass of an outermost loop does not.
bool repeats(const facts::Function &In, const llvm::BitVector &InLoop,
             facts::BlockId At, facts::ExprId Place);

llvm::DenseMap<const facts::Function *, Repetition>
findRepetition(const Database &Linked);

} // namespace mpilint::ownership

#endif
