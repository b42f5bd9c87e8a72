// A moment at which every rank that has not ended is certain to wait.

#ifndef MPILINT_RANKS_STALL_H
#define MPILINT_RANKS_STALL_H

#include "checkers/ranks/Incident.h"
#include "checkers/ranks/Network.h"

namespace mpilint::ranks {

/// One thing that a rank waits for.
struct Blockage {
  Party Who;
  /// Any of these could end it, or for a collective, all of them together.
  llvm::SmallVector<int, 1> Peers;
  /// None for a collective.
  std::optional<Route> Way;
  /// Null for a probe.
  const Operation *Transfer = nullptr;
};

/// Says what the stall was due to, once the ranks have been let go on and the
/// run has ended. None if that is a message with no counterpart at all.
std::optional<Incident> explainStall(llvm::ArrayRef<Blockage> Waits,
                                     Network &Wire);

} // namespace mpilint::ranks

#endif
