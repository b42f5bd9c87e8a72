// Code that seems never to run: it needs one test to go both ways, or a counter
// to have a value that it never has.

#ifndef MPILINT_PROGRAM_OWNERSHIP_CONTRADICTIONS_H
#define MPILINT_PROGRAM_OWNERSHIP_CONTRADICTIONS_H

#include "checkers/facts/Function.h"

#include "llvm/ADT/BitVector.h"

namespace mpilint::program::ownership {

/// Tests are compared by their spelling, and callees taken to change nothing.
/// None is set if the function has too many paths to tell.
llvm::BitVector contradictoryBlocks(const facts::Function &In);

} // namespace mpilint::program::ownership

#endif
