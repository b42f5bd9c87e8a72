// Code that a test lets run only once, though it stands in a loop or in a
// function that is called again and again.

#ifndef MPILINT_OWNERSHIP_FIRSTTIMES_H
#define MPILINT_OWNERSHIP_FIRSTTIMES_H

#include "checkers/link/BlockGraph.h"

namespace mpilint::ownership {

/// The blocks of loops that run at most once in a call: those under `i == k`,
/// or under a flag or a null test that no later pass finds the same.
llvm::BitVector blocksOfOnePass(const facts::Function &In,
                                const llvm::BitVector &InLoop);

/// The blocks of `if (!done) { done = 1; ... }` for a global, which is also how
/// C++ sets up a function's static object. Other code may clear the flag.
llvm::BitVector blocksDoneOnce(const facts::Function &In);

} // namespace mpilint::ownership

#endif
