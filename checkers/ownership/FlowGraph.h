// Where values can flow, whatever the order of statements. A node is a piece of
// storage: a variable, a heap block, a global, or one field of all objects of a
// record. A copy is an edge, and makes what both ends point to one node.

#ifndef MPILINT_OWNERSHIP_FLOWGRAPH_H
#define MPILINT_OWNERSHIP_FLOWGRAPH_H

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace mpilint::ownership {

using NodeId = uint32_t;
constexpr NodeId NoNode = 0;

/// What happens to the contents of a node.
enum Mark : uint16_t {
  Released = 1 << 0,
  Completed = 1 << 1,
  Committed = 1 << 2,
  Started = 1 << 3,
  Deallocated = 1 << 4,
  Written = 1 << 5,
  /// Written with something other than a null handle.
  Replaced = 1 << 6,
  HoldsNull = 1 << 7,
  HoldsPredefined = 1 << 8,
  /// An exported function gives it to its caller.
  HandedOut = 1 << 9,
  /// MPI gets it by no name: as a message's bytes, as the neighbour of another
  /// field, or for a callback that releases it.
  Carried = 1 << 10,
  /// It is new memory.
  Allocated = 1 << 11,
  /// One of the elements or objects that it stands for is copied to another.
  Shifted = 1 << 12,
  // These two hold for everything that the node points to as well.
  /// Unknown code can reach it.
  Escaped = 1 << 13,
  /// It outlives a call: more than one function can reach it.
  Shared = 1 << 14,
};

class FlowGraph {
public:
  /// Owner numbers the function that the node belongs to.
  NodeId add(uint32_t Owner);
  /// The one node that stands for all that were merged with it.
  NodeId find(NodeId Id);

  NodeId pointee(NodeId Id);
  /// NoNode if nothing ever looked through it.
  NodeId knownPointee(NodeId Id) { return find(Nodes[find(Id)].Pointee); }

  void mark(NodeId Id, unsigned Marks);
  unsigned marksOf(NodeId Id) { return Nodes[find(Id)].Marks; }
  void connect(NodeId From, NodeId To);
  void merge(NodeId A, NodeId B);

  bool isPrivateTo(NodeId Id, uint32_t Owner);

  /// The nodes that a value in From can flow to. With an owner, the search
  /// includes but does not go beyond nodes that are not private to it. It stops
  /// once it has more than Most.
  llvm::SetVector<NodeId> reach(llvm::ArrayRef<NodeId> From,
                                std::optional<uint32_t> Owner = std::nullopt,
                                size_t Most = SIZE_MAX);

private:
  struct Node {
    NodeId Parent = NoNode;
    NodeId Pointee = NoNode;
    uint32_t Owner = 0;
    uint16_t Marks = 0;
    llvm::SmallVector<NodeId, 2> Next;
  };

  std::vector<Node> Nodes{1};
};

} // namespace mpilint::ownership

#endif
