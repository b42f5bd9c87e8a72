// Clang's CFG of one function, with a node for each element, and one more for
// each gap in the source where a statement could be written.

#ifndef MPILINT_REWRITER_FLOWGRAPH_H
#define MPILINT_REWRITER_FLOWGRAPH_H

#include "rewriter/UnitView.h"

#include "clang/AST/ParentMap.h"
#include "clang/Analysis/CFG.h"
#include "llvm/ADT/BitVector.h"

namespace mpilint::rewriter {

enum class Side : uint8_t {
  Before,
  After,
  /// After the last statement of a block.
  End,
  /// The else branch that an if statement lacks.
  Else,
  /// In a return statement, once its value is known.
  Result,
};

struct Gap {
  Side Where = Side::Before;
  const clang::Stmt *Of = nullptr;

  auto operator<=>(const Gap &) const = default;
};

using NodeId = unsigned;

struct Edge {
  NodeId To = 0;
  /// The edge is taken when the truth of Condition is Holds.
  const clang::Expr *Condition = nullptr;
  bool Holds = true;
  /// The node's call threw, before or after it had its effects.
  bool Throws = false;
};

struct Node {
  /// The innermost statement that holds it. Null for the entry and the exit.
  const clang::Stmt *Within = nullptr;
  const clang::Stmt *Evaluates = nullptr;
  std::optional<CallView> Call;
  std::optional<Gap> Room;
  /// The process ends here.
  bool Stops = false;
  llvm::SmallVector<Edge, 2> Out;
};

class FlowGraph {
public:
  static constexpr NodeId Entry = 0, Exit = 1;

  FlowGraph(UnitView &Unit, const clang::FunctionDecl &Function);

  UnitView &Unit;
  const clang::FunctionDecl &Function;
  const clang::Stmt &Body;

  /// False if Clang cannot draw the function's flow.
  bool valid() const { return Cfg != nullptr; }
  llvm::ArrayRef<Node> nodes() const { return Nodes; }
  const Node &operator[](NodeId Id) const { return Nodes[Id]; }
  std::optional<NodeId> nodeOf(const clang::Stmt &Evaluated) const;
  std::optional<NodeId> nodeOf(Gap Room) const;
  std::optional<NodeId> nodeOf(const clang::VarDecl &Declared) const;

  const clang::Stmt *parentOf(const clang::Stmt &Child) const {
    return Parents.getParent(&Child);
  }
  bool isWithin(const clang::Stmt *Inner, const clang::Stmt &Outer) const;
  /// It stands alone in a block, or as the body of a branch, loop or label.
  bool isStatement(const clang::Stmt &Part) const;
  const clang::Stmt *statementOf(const clang::Stmt &Part) const;

  /// The statement at whose end the variable dies.
  const clang::Stmt &scopeOf(const clang::VarDecl &Variable) const;
  /// Whether its name means the variable there.
  bool isVisible(const clang::VarDecl &Variable, Gap Room) const;
  /// Whether a goto or a switch jumps past its declaration, into its scope.
  bool isBypassed(const clang::VarDecl &Variable) const;
  /// Every path from the node makes a call that needs MPI to be running.
  bool leadsToMpiCall(NodeId Id) const { return !MayEndQuietly.test(Id); }
  llvm::ArrayRef<NodeId> predecessorsOf(NodeId Id) const {
    return Incoming[Id];
  }
  bool hasLabels() const { return HasLabels; }

  llvm::ArrayRef<const clang::DeclRefExpr *>
  referencesTo(const clang::VarDecl &Variable) const;

private:
  struct Span {
    NodeId First, Last;
  };

  NodeId add(Node Next);
  std::optional<Span> addBlock(const clang::CFGBlock &Block);
  void addBranches(const clang::CFGBlock &Block,
                   llvm::ArrayRef<std::optional<Span>> Spans);
  void addThrows();
  void findQuietEnds();
  void connect(NodeId From, Edge Step);
  std::vector<Gap> gapsBetween(const Node &From, const Node &To) const;

  clang::ParentMap Parents;
  std::unique_ptr<clang::CFG> Cfg;
  std::vector<Node> Nodes;
  std::vector<llvm::SmallVector<NodeId, 2>> Incoming;
  llvm::BitVector MayEndQuietly;
  bool HasLabels = false;
  llvm::DenseMap<const clang::Stmt *, NodeId> Evaluations;
  llvm::DenseMap<const clang::Decl *, NodeId> Declarations;
  std::map<Gap, NodeId> Gaps;
  llvm::DenseMap<const clang::Decl *, std::vector<const clang::DeclRefExpr *>>
      References;
};

bool isLoop(const clang::Stmt &Statement);

} // namespace mpilint::rewriter

#endif
