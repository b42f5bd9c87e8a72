// A function's blocks in the form that LLVM's graph algorithms take.

#ifndef MPILINT_LINK_BLOCKGRAPH_H
#define MPILINT_LINK_BLOCKGRAPH_H

#include "checkers/facts/Function.h"

#include "llvm/ADT/BitVector.h"

namespace mpilint::link {

using facts::BlockId;

/// Stands for the function's end.
constexpr BlockId NoBlock = ~0U;

/// For each node, those that follow it.
using Edges = std::vector<llvm::SmallVector<BlockId, 2>>;

Edges successorsIn(const facts::Function &Code);
Edges reversed(const Edges &Next);

/// The nodes that the root reaches, each before its successors but for loops.
std::vector<BlockId> reversePostOrder(const Edges &Next, BlockId Root);

/// The immediate dominator of each node. NoBlock for the root, and for a node
/// that it does not reach.
std::vector<BlockId> dominatorsOf(const Edges &Next, BlockId Root);

/// The blocks that lie on a cycle.
llvm::BitVector blocksInLoops(const facts::Function &Code);

} // namespace mpilint::link

#endif
