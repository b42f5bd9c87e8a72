// Finds the last hop of a token that is always forwarded.
//
// Take some envelopes. If every path from a completed receive of one to the end
// of the program sends another, then the send that follows the last receive is
// never received. This holds whatever the ranks, counts and timing are.

#ifndef MPILINT_RANKS_TOKENS_H
#define MPILINT_RANKS_TOKENS_H

#include "checkers/ranks/Survey.h"

namespace mpilint::ranks {

struct LastHop {
  const Traffic *Send;
  const Traffic *Receive;
};

/// Leaves alone the envelopes that have a send among Reported.
std::vector<LastHop> findLastHops(Survey &Envelopes,
                                  llvm::DenseSet<EndpointId> Reported);

} // namespace mpilint::ranks

#endif
