#include "checkers/link/BlockGraph.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Support/GenericDomTree.h"
#include "llvm/Support/GenericDomTreeConstruction.h"

namespace mpilint::link {
namespace {

struct Graph;

struct Node {
  Graph *Parent = nullptr;
  BlockId Id = 0;
  llvm::SmallVector<Node *, 2> Next, Previous;

  Graph *getParent() const { return Parent; }
  void printAsOperand(llvm::raw_ostream &Out, bool) const { Out << Id; }
};

struct Graph {
  Graph(const Edges &Next, BlockId Root) : Nodes(Next.size()), Root(Root) {
    All.reserve(Nodes.size());
    for (auto [Id, Each] : llvm::enumerate(Nodes)) {
      Each.Parent = this;
      Each.Id = Id;
      All.push_back(&Each);
      // The last first, so that a branch's first side comes first in order.
      for (BlockId To : llvm::reverse(Next[Id])) {
        Each.Next.push_back(&Nodes[To]);
        Nodes[To].Previous.push_back(&Each);
      }
    }
  }
  Graph(const Graph &) = delete;

  Node &front() { return Nodes[Root]; }

  std::vector<Node> Nodes;
  std::vector<Node *> All;
  BlockId Root;
};

template <llvm::SmallVector<Node *, 2> Node::*Children> struct Walk {
  using NodeRef = Node *;
  using ChildIteratorType = Node **;

  static Node *getEntryNode(Node *Entry) { return Entry; }
  // NOLINTBEGIN(readability-identifier-naming): LLVM's names.
  static Node **child_begin(Node *Of) { return (Of->*Children).begin(); }
  static Node **child_end(Node *Of) { return (Of->*Children).end(); }
  // NOLINTEND(readability-identifier-naming)
};

} // namespace
} // namespace mpilint::link

using mpilint::link::Graph;
using mpilint::link::Node;
using mpilint::link::Walk;

template <> struct llvm::GraphTraits<Node *> : Walk<&Node::Next> {};
template <>
struct llvm::GraphTraits<llvm::Inverse<Node *>> : Walk<&Node::Previous> {};
template <> struct llvm::GraphTraits<Graph *> : Walk<&Node::Next> {
  static Node *getEntryNode(Graph *Whole) { return &Whole->front(); }
  // NOLINTBEGIN(readability-identifier-naming): LLVM's names.
  using nodes_iterator = std::vector<Node *>::iterator;
  static nodes_iterator nodes_begin(Graph *Of) { return Of->All.begin(); }
  static nodes_iterator nodes_end(Graph *Of) { return Of->All.end(); }
  // NOLINTEND(readability-identifier-naming)
};

namespace mpilint::link {

Edges successorsIn(const facts::Function &Code) {
  Edges Next;
  Next.reserve(Code.Blocks.size());
  for (const facts::Block &Part : Code.Blocks)
    Next.push_back(Part.Successors);
  return Next;
}

Edges reversed(const Edges &Next) {
  Edges Previous(Next.size());
  for (auto [From, Targets] : llvm::enumerate(Next))
    for (BlockId To : Targets)
      Previous[To].push_back(From);
  return Previous;
}

std::vector<BlockId> reversePostOrder(const Edges &Next, BlockId Root) {
  Graph Whole(Next, Root);
  std::vector<BlockId> Order;
  for (Node *Each : llvm::ReversePostOrderTraversal<Node *>(&Whole.front()))
    Order.push_back(Each->Id);
  return Order;
}

std::vector<BlockId> dominatorsOf(const Edges &Next, BlockId Root) {
  Graph Whole(Next, Root);
  llvm::DomTreeBase<Node> Tree;
  Tree.recalculate(Whole);
  std::vector<BlockId> Dominators(Next.size(), NoBlock);
  for (Node &Each : Whole.Nodes)
    if (const auto *Own = Tree.getNode(&Each); Own && Own->getIDom())
      Dominators[Each.Id] = Own->getIDom()->getBlock()->Id;
  return Dominators;
}

llvm::BitVector blocksInLoops(const facts::Function &Code) {
  Graph Whole(successorsIn(Code), 0);
  llvm::BitVector InLoop(Code.Blocks.size());
  for (auto Component = llvm::scc_begin(&Whole.front()); !Component.isAtEnd();
       ++Component)
    if (Component.hasCycle())
      for (const Node *Each : *Component)
        InLoop.set(Each->Id);
  return InLoop;
}

} // namespace mpilint::link
