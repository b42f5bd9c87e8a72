// What the members of a collective call must agree on.

#ifndef MPILINT_RANKS_STANCE_H
#define MPILINT_RANKS_STANCE_H

#include "checkers/engine/MpiCall.h"
#include "checkers/ranks/Incident.h"

namespace mpilint::ranks {

/// What one member says, as far as it is known.
struct Stance {
  const model::Call *Mpi = nullptr;
  std::optional<int64_t> Root;
  Symbol Operation;
  /// To and from one other rank.
  std::optional<Signature> Sent, Received;
  /// Otherwise one item stands for any number.
  bool Counted = true;
};

/// AtRoot is empty if it is not known whether the caller is the root.
Stance stanceOf(const MpiCall &Call, std::optional<bool> AtRoot);

struct Disagreement {
  Incident::Kind Is;
  /// What each has that the other has not: "root 1", "3 MPI_INT".
  std::string OfFirst, OfSecond;
};

std::optional<Disagreement> disagreementOf(const Stance &First,
                                           const Stance &Second);

} // namespace mpilint::ranks

#endif
