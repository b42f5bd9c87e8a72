// Clang's CFG of one function, with a node for each element, and one more for
// each gap in the source where a statement could be written. Code that only
// other configurations have is attached to the nodes at which it would run.

#ifndef MPILINT_REWRITER_PROOF_FLOWGRAPH_H
#define MPILINT_REWRITER_PROOF_FLOWGRAPH_H

#include "rewriter/unseen/Digest.h"
#include "rewriter/unseen/Variations.h"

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
  /// `check` does not follow it, so it can forbid a free but never asks for
  /// one.
  bool Aside = false;
  /// It is taken where the node's jump is left out.
  bool Bypasses = false;
  /// The hidden code that takes it.
  const HiddenText *By = nullptr;
};

/// A statement of which the graph does not show when, or whether, it runs.
struct Obscurity {
  enum Kind : uint8_t {
    /// It runs in place, but perhaps on other threads, or not at all.
    InPlace,
    /// It may still be running later, or is of a kind that is not known.
    Deferred,
    /// An #if or a macro cuts across its structure.
    Tangled,
  };

  Kind Is = InPlace;
  const clang::Stmt *Of = nullptr;
  /// Of what makes it so.
  unsigned Offset = 0;
  const Branch *Under = nullptr;
};

struct Node {
  /// The innermost statement that holds it. Null for the entry and the exit.
  const clang::Stmt *Within = nullptr;
  const clang::Stmt *Evaluates = nullptr;
  std::optional<CallView> Call;
  std::optional<Gap> Room;
  /// The process ends here.
  bool Stops = false;
  /// A macro's other definition may leave it out.
  bool MayVanish = false;
  /// It jumps, and where control would go without it is not known.
  bool CannotBeLeftOut = false;
  /// The pointer whose memory it may give back: `p` of `free(p)`.
  const clang::Expr *Deallocates = nullptr;
  llvm::SmallVector<const HiddenText *, 0> Hidden;
  llvm::SmallVector<Edge, 2> Out;

  /// It makes a collective call, or may.
  bool isMeeting() const {
    return Call &&
           (Call->Effects ? Call->Effects->Collective : Call->isUnknown());
  }
};

class FlowGraph {
public:
  static constexpr NodeId Entry = 0, Exit = 1;

  FlowGraph(UnitView &Unit, const clang::FunctionDecl &Function);

  UnitView &Unit;
  const clang::FunctionDecl &Function;
  const clang::Stmt &Body;

  FlowGraph(const FlowGraph &) = delete;

  const Variations Varied;
  const Switches Given;

  /// Empty unless the function's flow cannot be drawn.
  llvm::StringRef whyInvalid() const { return Invalid; }
  bool valid() const { return Invalid.empty(); }
  llvm::ArrayRef<Obscurity> obscurities() const { return Obscure; }
  /// All that the node runs, without its hidden code.
  const Activity &activityOf(NodeId Id) const;
  const Activity &activityOf(const HiddenText &Code) const;
  Fate fateOf(const clang::FunctionDecl &Callee, int Slot) const;
  llvm::ArrayRef<NodeId> deallocations() const { return Deallocations; }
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
  llvm::ArrayRef<NodeId> predecessorsOf(NodeId Id) const {
    return Incoming[Id];
  }
  /// Counts the statements and expressions, parents first.
  unsigned orderOf(const clang::Stmt &Part) const {
    return Order.lookup(&Part);
  }
  bool hasLabels() const { return HasLabels; }
  /// Whether another configuration has a jump within the statement.
  bool hidesJump(const clang::Stmt &Part) const;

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
  void connect(NodeId From, Edge Step);
  std::vector<Gap> gapsBetween(const Node &From, const Node &To) const;

  CallView viewOfTemplate(const clang::Stmt &Part, CallView Call) const;

  friend class VariationPlacer;
  void addVariations();

  llvm::StringRef Invalid;
  std::vector<Obscurity> Obscure;
  /// The calls that another instantiation may resolve otherwise.
  llvm::DenseSet<clang::SourceLocation> Dependent;
  mutable std::map<const void *, Activity> Activities;
  clang::ParentMap Parents;
  std::unique_ptr<clang::CFG> Cfg;
  std::vector<Node> Nodes;
  std::vector<NodeId> Deallocations;
  std::vector<llvm::SmallVector<NodeId, 2>> Incoming;
  bool HasLabels = false;
  llvm::DenseMap<const clang::Stmt *, NodeId> Evaluations;
  llvm::DenseMap<const clang::Decl *, NodeId> Declarations;
  std::map<Gap, NodeId> Gaps;
  /// The statements that declare each name.
  llvm::DenseMap<
      clang::DeclarationName,
      std::vector<std::pair<const clang::Stmt *, const clang::Decl *>>>
      Declarers;
  llvm::DenseMap<const clang::Stmt *, unsigned> Order;
  llvm::DenseMap<const clang::Decl *, std::vector<const clang::DeclRefExpr *>>
      References;
};

bool isLoop(const clang::Stmt &Statement);

} // namespace mpilint::rewriter

#endif
