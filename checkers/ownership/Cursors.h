// Counters that go through an array of handles from its first element on.

#ifndef MPILINT_OWNERSHIP_CURSORS_H
#define MPILINT_OWNERSHIP_CURSORS_H

#include "checkers/ownership/Flows.h"

namespace mpilint::ownership {

/// Where the call gets the address of the handles. Unknown if it gets none.
facts::ExprId addressOf(const Event &Each);

/// The pointer or array of which the address is an element, or else itself.
facts::ExprId arrayOf(const facts::Function &In, facts::ExprId Address);

/// The local that is the place, or that is or points to its array.
const facts::Variable *localAt(const facts::Function &In, facts::ExprId Place);

/// The record in which the address is an element or field: `a->b` of
/// `a->b.c[i]`.
facts::ExprId objectOf(const facts::Function &In, facts::ExprId Address);

/// The events of one statement.
llvm::ArrayRef<Event> eventsAt(const FunctionFlow &Flow, facts::BlockId Block,
                               const facts::Stmt &Step);

/// `k = 0`, after which the first new handle goes to `array[k]`.
struct Refill {
  const facts::Stmt *Reset;
  int64_t Counter;
  /// The n of `k < n`, if it is the counter of the loop that follows.
  facts::ExprId Bound;
  facts::ExprId Array = facts::UnknownExpr;
  /// Only loops stand between the reset and the creations.
  bool Unconditional = true;
  llvm::SmallVector<const facts::Stmt *, 2> Creations;
};

/// The n of `k < n`, if that is the test of the loop with this header.
facts::ExprId boundOf(const facts::Function &In, facts::BlockId Header);

std::vector<Refill> findRefills(Flows &All, const FunctionFlow &Flow,
                                NodeId Elements);

/// Loops from 0 that only fill some elements: `if (n[i]) start(&array[i])`.
std::vector<Refill> findPartialRefills(Flows &All, const FunctionFlow &Flow,
                                       NodeId Elements);

/// Code that is written out for each element, or each kind of element, as in
/// `if (left) { MPI_Wait(&array[k], ...); ++k; } if (right) { ... }`.
struct Tour {
  unsigned Visits = 0;
  /// The increments that pass an element by.
  llvm::SmallVector<const facts::Stmt *, 1> Skips;
};

/// None unless each such event of the function is a step of one tour.
std::optional<Tour> findTour(Flows &All, const FunctionFlow &Flow,
                             NodeId Elements,
                             llvm::function_ref<bool(Action)> Visits);

} // namespace mpilint::ownership

#endif
