// Compares the collective calls on the two sides of a branch.

#ifndef MPILINT_RANKS_IMBALANCE_H
#define MPILINT_RANKS_IMBALANCE_H

#include "checkers/ranks/Collectives.h"

namespace mpilint::ranks {

struct Imbalance {
  enum Kind : uint8_t { Skipped, Repeated, Disagrees };

  Kind Is;
  const Gathering *Own;
  /// What the other side has in its place, if anything.
  const Gathering *Other = nullptr;
  std::optional<Disagreement> How;
  /// The block in which the other side returns.
  std::optional<BlockId> Leaves;
};

/// What goes wrong if ranks go different ways at the branch. There is one for
/// each communicator at most.
llvm::SmallVector<Imbalance, 1> imbalancesAt(Divergence &Values,
                                             const Fork &Branch,
                                             llvm::ArrayRef<Gathering> All);

} // namespace mpilint::ranks

#endif
