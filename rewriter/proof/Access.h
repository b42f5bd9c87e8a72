// The places within a variable, and everything that a function does with them.

#ifndef MPILINT_REWRITER_PROOF_ACCESS_H
#define MPILINT_REWRITER_PROOF_ACCESS_H

#include "rewriter/proof/FlowGraph.h"

namespace mpilint::rewriter {

/// A field, or an element. What a pointer points to is its element 0.
struct Step {
  const clang::FieldDecl *Field = nullptr;
  /// None if it is not a constant.
  std::optional<int64_t> Index;

  bool operator==(const Step &) const = default;
};

enum class Overlap : uint8_t { None, Maybe, Exact };

struct Place {
  const clang::VarDecl *Root = nullptr;
  llvm::SmallVector<Step, 2> Steps;

  bool operator==(const Place &) const = default;
  bool isDefinite() const;
  Overlap overlap(const Place &Other) const;
};

std::optional<Place> placeOf(const clang::Expr &Object, UnitView &Unit);

/// The expression whose address an argument gives: `t` of `&t`, and of a `t`
/// that is bound to a reference. Null if it is not written out.
const clang::Expr *pointeeOf(const clang::Expr &Argument);

enum class Touch : uint8_t {
  /// Compared, or followed to the memory that it points to.
  Read,
  Assigned,
  /// Its value or its address is an argument.
  Passed,
  Copied,
  /// Its value goes out of sight.
  Leaves,
  /// Its address goes out of sight, so anything may change it at any time.
  Exposed,
};

struct Access {
  Touch Does = Touch::Read;
  Place Where;
  NodeId At = 0;
  /// The expression that names Where, or gives its address.
  const clang::Expr *Written = nullptr;
  /// Where is the first of several elements that an address reaches, or one
  /// side of a choice.
  bool Spreads = false;
  /// For Passed.
  link::Slot As;
  /// For Assigned; null if it is changed in another way.
  const clang::Expr *Value = nullptr;
  /// For Copied.
  Place To;
};

/// One for each time that the function names the variable. With IntoPointee, a
/// pointer's elements count as places within it.
std::vector<Access> accessesOf(const clang::VarDecl &Variable,
                               const FlowGraph &Flow, bool IntoPointee);

inline const clang::Expr *deallocatedIn(const Node &At) {
  return At.Deallocates;
}
const clang::VarDecl *deallocatedBy(const Node &At);

/// No other function can reach the place: it is part of an automatic variable,
/// or of memory that was allocated for one, and no constructor or destructor
/// lets it out.
bool isPrivate(const Place &Where, const FlowGraph &Flow);

/// The variable that the expression is, through parentheses and casts.
const clang::VarDecl *variableOf(const clang::Expr *Value);

} // namespace mpilint::rewriter

#endif
