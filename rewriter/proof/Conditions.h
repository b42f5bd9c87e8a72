// What a path knows of the conditions that it has passed, so that `if (c)`
// twice is two paths and not four, and a failed call is told by its status.

#ifndef MPILINT_REWRITER_PROOF_CONDITIONS_H
#define MPILINT_REWRITER_PROOF_CONDITIONS_H

#include "rewriter/proof/Access.h"

namespace mpilint::rewriter {

/// An expression with no side effects, or the result of one call.
using TermId = unsigned;

struct Bound {
  enum Relation : uint8_t { Unknown, Equal, Differs };

  Relation Is = Unknown;
  int64_t Value = 0;
  /// The term is zero unless an MPI call failed.
  bool IsStatus = false;

  bool operator==(const Bound &) const = default;
  /// Whether the term is equal to Other.
  std::optional<bool> equals(int64_t Other) const;
};

using Knowledge = std::map<TermId, Bound>;

/// Keeps what both know, and says whether Kept changed.
bool intersect(Knowledge &Kept, const Knowledge &Other);

class Conditions {
public:
  explicit Conditions(const FlowGraph &Flow);

  TermId resultOf(const clang::Expr &Call);

  /// Forgets what the node changes, and learns what it assigns.
  void evaluate(NodeId At, Knowledge &Known);
  /// False if the edge cannot be taken.
  bool assume(const Edge &Step, Knowledge &Known);
  /// Whether only the failure of an MPI call takes the edge.
  bool isFailure(const Edge &Step, const Knowledge &Known);
  void forget(const HiddenText &Code, Knowledge &Known);
  /// Bounds what a path knows. What led to a handle that is owned stays.
  void trim(Knowledge &Known, bool Owned) const;
  /// Whether the node may write what is not a private variable.
  bool changesMemory(const Node &At);

  /// Source text for the claim that the term is Value, or is not. Empty if it
  /// cannot be written there.
  std::string spell(TermId Id, int64_t Value, bool Equal, Gap Room) const;

  /// The nodes that may change the variable. None if any may.
  const std::vector<NodeId> *writesOf(const clang::VarDecl &Variable);

private:
  struct Term {
    /// Null for a variable's declaration, or a call.
    const clang::Expr *Written = nullptr;
    llvm::SmallVector<const clang::VarDecl *, 2> Reads;
    /// It reads what calls and stores through pointers may change.
    bool ReadsMemory = false;
    bool IsCall = false;
    /// How the source spells the values that it is compared with.
    std::map<int64_t, std::string> Names;
  };

  /// The condition is true when the term's being Value is Equal.
  struct Test {
    TermId Id;
    int64_t Value;
    bool Equal;
  };

  std::optional<TermId> termOf(const clang::Expr &Value);
  TermId termOf(const clang::VarDecl &Variable);
  std::optional<Test> testOf(const clang::Expr &Condition);
  std::optional<int64_t> integerOf(const clang::Expr &Value) const;
  Bound assignedBy(const clang::Expr &Value, const Knowledge &Known);

  const FlowGraph &Flow;
  std::vector<Term> Terms;
  std::map<llvm::FoldingSetNodeID, TermId> ByShape;
  llvm::DenseMap<const void *, TermId> ByAddress;
  std::map<const clang::Expr *, std::optional<Test>> Tests;
  std::map<const clang::VarDecl *, std::optional<std::vector<NodeId>>> Writes;
};

/// The variables that the expression reads, or none if it does more than read.
std::optional<llvm::SmallVector<const clang::VarDecl *, 2>>
variablesReadBy(const clang::Expr &Value, UnitView &Unit);

/// The text of a condition or its negation, fit to be an operand of &&.
std::string spellCondition(const clang::Expr &Condition, bool Holds,
                           UnitView &Unit);

} // namespace mpilint::rewriter

#endif
