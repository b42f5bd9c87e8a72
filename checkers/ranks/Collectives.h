// Which collective calls a function makes, and on which communicators.

#ifndef MPILINT_RANKS_COLLECTIVES_H
#define MPILINT_RANKS_COLLECTIVES_H

#include "checkers/ranks/Divergence.h"
#include "checkers/ranks/Stance.h"

namespace mpilint::ranks {

struct Gathering {
  /// Null for any that unseen code may make.
  const model::Call *Mpi = nullptr;
  Scope On;
  Chain Calls;
  /// The call that leads to it makes it exactly once.
  bool Once = true;
  /// It is in a branch of a callee, which this call may never take, or others
  /// need not make it in the same place.
  bool Doubtful = false;
  /// The parameters that may keep a function from making it, as bits.
  uint64_t Switches = 0;
  Stance Stated;
  /// In a trace, the call that makes it.
  const Waypoint *At = nullptr;

  bool mayMatch(const Gathering &Other) const {
    return (!Mpi || !Other.Mpi || Mpi == Other.Mpi) && On.mayBeSameAs(Other.On);
  }
};

class Collectives {
public:
  /// Those of a trace, in order. Its function's summary is kept for callers.
  std::vector<Gathering> of(Divergence &Values);

  /// A callee's communicator, as the caller at the waypoint sees it.
  static Scope substitute(Itinerary &Traced, const Waypoint &At,
                          const Scope &Own);

private:
  void addCallee(Itinerary &Traced, const Waypoint &At,
                 std::vector<Gathering> &All);
  void summarize(Divergence &Values, llvm::ArrayRef<Gathering> All);

  llvm::DenseMap<const facts::Function *, std::vector<Gathering>> Summaries;
};

} // namespace mpilint::ranks

#endif
