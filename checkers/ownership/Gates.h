// Branches that compare one variable or field with a value.

#ifndef MPILINT_OWNERSHIP_GATES_H
#define MPILINT_OWNERSHIP_GATES_H

#include "checkers/facts/Function.h"

namespace mpilint::ownership {

/// The name of a global or a field, or a local's number.
using VariableKey = std::pair<facts::Symbol, int64_t>;

/// A field stands for that of every object.
std::optional<VariableKey> flagAt(const facts::Expr &Address);

/// A narrower conversion is kept, as a counter may well wrap around in it.
const facts::Expr &withoutConversions(const facts::Function &In,
                                      facts::ExprId Id);

/// One side of a branch: it is taken if the variable equals the value, or
/// differs from it.
struct Gate {
  VariableKey Tested;
  facts::Expr Value;
  bool IfEqual;
  facts::BlockId Then;

  bool comparesWithNullHandle() const;
  /// Whether it is taken once the variable holds that, if constants tell.
  std::optional<bool> admits(const facts::Expr &Stored) const;
};

llvm::SmallVector<Gate, 4> gatesOf(const facts::Function &In,
                                   const facts::Block &Branch);

bool assigns(const facts::Function &In, const facts::Stmt &Step,
             VariableKey Variable);

/// The statement stores a constant for which the gate is not taken.
bool closes(const facts::Function &In, const facts::Stmt &Step,
            const Gate &Guard);

} // namespace mpilint::ownership

#endif
