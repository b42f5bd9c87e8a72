// Code that seems never to run, since it needs one test to go both ways.

#ifndef MPILINT_PROGRAM_OWNERSHIP_CONTRADICTIONS_H
#define MPILINT_PROGRAM_OWNERSHIP_CONTRADICTIONS_H

#include "checkers/facts/Function.h"

#include "llvm/ADT/BitVector.h"

namespace mpilint::program::ownership {

/// Tests are compared by their spelling, and callees taken to change nothing.
llvm::BitVector contradictoryBlocks(const facts::Function &In);

} // namespace mpilint::program::ownership

#endif
