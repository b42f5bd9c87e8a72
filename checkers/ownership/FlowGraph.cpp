#include "checkers/ownership/FlowGraph.h"

namespace mpilint::ownership {

constexpr unsigned DeepMarks = Escaped | Shared;

NodeId FlowGraph::add(uint32_t Owner) {
  NodeId Id = Nodes.size();
  Nodes.push_back({.Parent = Id, .Owner = Owner});
  return Id;
}

NodeId FlowGraph::find(NodeId Id) {
  while (Nodes[Id].Parent != Id)
    Id = Nodes[Id].Parent = Nodes[Nodes[Id].Parent].Parent;
  return Id;
}

NodeId FlowGraph::pointee(NodeId Id) {
  Id = find(Id);
  if (Id && !Nodes[Id].Pointee) {
    NodeId New = add(Nodes[Id].Owner);
    Nodes[New].Marks = Nodes[Id].Marks & DeepMarks;
    Nodes[Id].Pointee = New;
  }
  return knownPointee(Id);
}

void FlowGraph::mark(NodeId Id, unsigned Marks) {
  for (Id = find(Id); Id && (Marks & ~Nodes[Id].Marks); Id = knownPointee(Id)) {
    Nodes[Id].Marks |= Marks;
    Marks &= DeepMarks;
  }
}

void FlowGraph::connect(NodeId From, NodeId To) {
  From = find(From), To = find(To);
  llvm::SmallVector<NodeId, 2> &Next = Nodes[From].Next;
  if (From && To && From != To && (Next.empty() || Next.back() != To))
    Next.push_back(To);
}

void FlowGraph::merge(NodeId A, NodeId B) {
  for (A = find(A), B = find(B); A && B && A != B; A = find(A), B = find(B)) {
    if (Nodes[A].Next.size() < Nodes[B].Next.size())
      std::swap(A, B);
    unsigned Marks = Nodes[A].Marks | Nodes[B].Marks |
                     (Nodes[A].Owner != Nodes[B].Owner ? Shared : 0);
    mark(A, Marks);
    mark(B, Marks);
    Node &Kept = Nodes[A], &Gone = Nodes[B];
    Gone.Parent = A;
    Kept.Next.append(Gone.Next);
    Gone.Next = {};
    if (!Kept.Pointee)
      Kept.Pointee = Gone.Pointee;
    A = Kept.Pointee, B = Gone.Pointee;
  }
}

bool FlowGraph::isPrivateTo(NodeId Id, uint32_t Owner) {
  const Node &Found = Nodes[find(Id)];
  return Found.Owner == Owner && !(Found.Marks & Shared);
}

llvm::SetVector<NodeId> FlowGraph::reach(llvm::ArrayRef<NodeId> From,
                                         std::optional<uint32_t> Owner,
                                         size_t Most) {
  llvm::SetVector<NodeId> Reached;
  for (NodeId Start : From)
    Reached.insert(find(Start));
  for (size_t Index = 0; Index < Reached.size() && Reached.size() <= Most;
       ++Index)
    if (!Owner || isPrivateTo(Reached[Index], *Owner))
      for (NodeId Next : Nodes[Reached[Index]].Next)
        Reached.insert(find(Next));
  return Reached;
}

} // namespace mpilint::ownership
