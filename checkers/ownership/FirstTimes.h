// Code that a test lets run only once, though it stands in a loop.

#ifndef MPILINT_OWNERSHIP_FIRSTTIMES_H
#define MPILINT_OWNERSHIP_FIRSTTIMES_H

#include "checkers/link/BlockGraph.h"

namespace mpilint::ownership {

/// The blocks of loops that run at most once in a call: those under `i == k`,
/// or under a flag or a null test that no later pass finds the same.
llvm::BitVector blocksOfOnePass(const facts::Function &In,
                                const llvm::BitVector &InLoop);

} // namespace mpilint::ownership

#endif
