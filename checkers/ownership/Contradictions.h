// Code that the tests before it rule out.

#ifndef MPILINT_OWNERSHIP_CONTRADICTIONS_H
#define MPILINT_OWNERSHIP_CONTRADICTIONS_H

#include "checkers/facts/Function.h"

#include "llvm/ADT/BitVector.h"

namespace mpilint::ownership {

/// Those that the counters rule out. None if there are too many paths to tell.
llvm::BitVector unreachableBlocks(const facts::Function &In);

/// Also those that seem to need one test to go both ways. Tests are compared by
/// their spelling, and callees taken to change nothing.
llvm::BitVector contradictoryBlocks(const facts::Function &In);

} // namespace mpilint::ownership

#endif
