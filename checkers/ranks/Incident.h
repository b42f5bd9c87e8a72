// What goes wrong in a simulated run, other than a message that is left over.

#ifndef MPILINT_RANKS_INCIDENT_H
#define MPILINT_RANKS_INCIDENT_H

#include "checkers/ranks/Job.h"
#include "checkers/ranks/OpenHandles.h"

#include <functional>

namespace mpilint::ranks {

class RankCall;

/// One rank's part in an incident.
struct Party {
  int Rank = 0;
  /// To the call that started the operation, and to the one that waits for it.
  Chain Start, Wait;
  const model::Call *Mpi = nullptr;
  /// What it has that the other has not: "root 1", "3 MPI_INT".
  std::string Detail;
  /// In a stall, the rank that it waits for, and whether a library may let it
  /// go on without.
  int Awaits = -1;
  bool MayReturnEarly = false;
  bool Sends = false;
};

struct Incident {
  enum Kind : uint8_t {
    /// The observer has objected to a call. Key says why.
    Objection,
    /// A receive, and the send that it matches.
    OtherItems,
    TooLong,
    /// Two collective calls that meet.
    OtherCall,
    OtherRoot,
    OtherOperation,
    OtherData,
    /// A collective call, and a rank that never joins it.
    Absence,
    /// Each party waits for the next.
    Cycle,
  };

  Kind Is;
  llvm::SmallVector<Party, 2> Parties;
  int Size = 0;
  size_t Key = 0;
};

/// Sees each MPI call of a run whose arguments are as exact as they get, and
/// gives a key if it objects.
using Observer = std::function<std::optional<size_t>(const RankCall &)>;

} // namespace mpilint::ranks

#endif
