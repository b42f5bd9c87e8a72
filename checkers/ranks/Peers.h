// What the peers and branches of one trace say about the other ranks' part in
// an exchange.

#ifndef MPILINT_RANKS_PEERS_H
#define MPILINT_RANKS_PEERS_H

#include "checkers/ranks/Exchanges.h"

namespace mpilint::ranks {

/// As `(rank + 1) % size` and `rank ^ 1` do, so that every rank has such a
/// peer.
bool wrapsAround(const Terms &Names, const Value &Peer);

/// If every rank runs this, each is some other rank's peer.
bool formsCycle(const Terms &Names, const Value &To, const Value &From);

/// It may set the order in which ranks send and receive.
bool mayOrderRanks(Itinerary &Traced, const Fork &Guard);

/// All ranks seem to run both, with peers that they work out.
bool areSymmetric(const Terms &Names, const Envelope &A, const Envelope &B);

/// False for the two ends of a gather or a scatter by hand: one peer is a fixed
/// rank, and the other is worked out.
bool mayBeReply(const Terms &Names, const Envelope &A, const Envelope &B);

/// A test of the rank sends some ranks to the one, and others to the other.
bool areOpposed(Itinerary &Traced, const Envelope &A, const Envelope &B);

/// The place in both chains of the innermost function that holds both calls.
size_t partingOf(const Chain &A, const Chain &B);

} // namespace mpilint::ranks

#endif
