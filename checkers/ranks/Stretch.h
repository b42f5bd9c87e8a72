// All that some code may send and receive, when the order in which it runs is
// not known. It serves for a whole program at an unknown rank, and for the
// stretches of one rank's run that depend on unknown data.

#ifndef MPILINT_RANKS_STRETCH_H
#define MPILINT_RANKS_STRETCH_H

#include "checkers/engine/Unordered.h"
#include "checkers/ranks/RankCall.h"

namespace mpilint::ranks {

/// A call that makes a communicator, when the rank is unknown.
struct Creation {
  PathId Path;
  const facts::Stmt *Call;
};

class Stretch : public Unordered {
public:
  explicit Stretch(Member &Owner, Depths *Active = nullptr)
      : Unordered(Owner, Active), Owner(Owner) {}

  /// False if the budget ran out.
  [[nodiscard]] bool run();

  static constexpr uint32_t FirstCreated = SelfId + 1;

  std::vector<Traffic> Messages;
  /// Communicators by id, less FirstCreated.
  std::vector<Creation> Creations;
  /// The communicators of its collective calls, and those it makes others from.
  Value Collective, Parents;
  /// The requests that it may start, cancel, or otherwise use.
  Value Started, Cancelled, Touched;
  bool Finalizes = false;

private:
  void startRound() override;
  void callMpi(Visit &Here, const facts::Stmt &Step,
               const model::Call &Model) override;
  void create(const RankCall &Call);
  void openRequest(const RankCall &Call, llvm::ArrayRef<Traffic> Plans);
  void record(const Traffic &Seen);
  void recordStartedRequests();

  Member &Owner;
  llvm::DenseMap<Place, uint32_t> Communicators, Requests;
  llvm::DenseMap<EndpointId, size_t> MessageOf;
};

} // namespace mpilint::ranks

#endif
