// Which ranks make a call, as far as its arguments depend on that.

#ifndef MPILINT_RULES_SITUATION_H
#define MPILINT_RULES_SITUATION_H

#include "checkers/ranks/Itinerary.h"
#include "checkers/ranks/RankCall.h"

namespace mpilint::rules {

struct Situation {
  /// Whether the root is known to be among them, and another rank.
  bool Root = false, OtherRank = false;
  /// How many ranks a simulated rank can address.
  std::optional<int64_t> Peers;
  /// In a trace: only a test of the size lets it run.
  bool DependsOnSize = false;
  /// In a trace: only a test of the rank does.
  bool DependsOnRank = false;
  /// In a trace: a callee chooses between calls, by what is not known.
  bool Dispatched = false;
  /// In a trace: only what MPI has said of a datatype lets it run.
  bool DependsOnType = false;
  /// In a trace: only a test of a buffer's address lets it run.
  bool DependsOnAddress = false;

  bool mayBeAtRoot() const { return Root || !OtherRank; }
};

Situation situationOf(const ranks::RankCall &Call);
Situation situationOf(ranks::Itinerary &Traced, const ranks::Waypoint &At);

} // namespace mpilint::rules

#endif
