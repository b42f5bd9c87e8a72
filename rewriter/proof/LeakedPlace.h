// What is to be freed: the place that owns leaked handles, and the calls that
// put them there.

#ifndef MPILINT_REWRITER_PROOF_LEAKEDPLACE_H
#define MPILINT_REWRITER_PROOF_LEAKEDPLACE_H

#include "rewriter/proof/Access.h"

namespace mpilint::rewriter {

/// One handle that one call creates.
struct Creation {
  const clang::CallExpr *Call = nullptr;
  CallView View;
  link::Effect Made;
};

/// The handles of that kind that the statement itself creates.
llvm::SmallVector<Creation, 1>
creationsBy(const clang::Stmt &Part, model::HandleKind Kind, UnitView &Unit);

/// The loop that frees an array as another loop filled it.
struct Sweep {
  const clang::Stmt *Fills = nullptr;
  /// "for (int i = 0; i < n; i++)", outermost first.
  std::vector<std::string> Headers;
  /// Which elements were filled, if not all: a condition, or else the constants
  /// that the others hold.
  std::vector<std::string> Conditions;
  std::vector<const model::Constant *> Others;
  /// Two passes may come to the same element.
  bool Revisits = false;
  /// What the text reads, and the counters that it overwrites.
  llvm::SetVector<const clang::VarDecl *> Reads, Counters;
  /// The bounds, steps, tests and indices that it evaluates again.
  std::vector<const clang::Expr *> Repeats;
};

struct LeakedPlace {
  Place Owner;
  model::HandleKind Kind = model::HandleKind::Datatype;
  /// As the source spells it: "halo.column", "face[i]".
  std::string Name;
  /// The creations that were reported.
  std::vector<Creation> Leaks;
  /// The nodes that hand one of them on from a variable that is then dead:
  /// to Owner, with the index among Leaks, or away from it.
  std::map<NodeId, unsigned> MovesIn;
  std::set<NodeId> MovesOut;
  std::optional<Sweep> Elements;
  /// Its function has so many leaks that each is followed only while it is
  /// used.
  bool Crowded = false;
};

/// The null handle of the kind, or the null pointer for memory.
const model::Constant *nullOf(model::HandleKind Kind);

/// It does not convert to `void *`.
bool pointsToQualified(clang::QualType Pointer);

/// An error whose message is the line that users read.
llvm::Error refuse(const llvm::Twine &Why);

constexpr llvm::StringLiteral NotLocal =
    "the handle is not kept in a local variable";

/// Fails if other functions can reach the place that the handle goes to. With
/// SoleUser, no other names it, though it is static.
llvm::Expected<LeakedPlace> subjectOf(const Creation &Leak,
                                      const FlowGraph &Flow, bool SoleUser);

} // namespace mpilint::rewriter

#endif
