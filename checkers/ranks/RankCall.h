// An MPI call of one rank, and the effects that need no other rank.

#ifndef MPILINT_RANKS_RANKCALL_H
#define MPILINT_RANKS_RANKCALL_H

#include "checkers/ranks/Member.h"

namespace mpilint::ranks {

class RankCall : public MpiCall {
public:
  RankCall(Member &Self, const Frame &In, const facts::Stmt &Step,
           const model::Call &Model, Write How)
      : MpiCall(Self, In, Step, Model, How), Self(Self) {}

  Member &Self;

  /// The known communicator of a run that the call is on.
  std::optional<uint32_t> communicator() const;
  /// How many ranks it can address there.
  std::optional<int64_t> peers() const;
  /// Its sends, receives and probes.
  llvm::SmallVector<Traffic, 2> traffic() const;

  /// Answers a question about ranks, groups or grids, if enough is known.
  bool answerQuery() const;
  void giveResult() const;
  /// Gives an error code, if the call is a send or receive with an invalid
  /// argument, and the program may go on after that.
  bool returnError() const;

private:
  bool isInvalid(const Traffic &Plan) const;
  bool answerForAnyRank() const;
  bool answerAboutGrid(const Communicator &Grid, int64_t Own) const;
  bool answerAboutGroup() const;
};

} // namespace mpilint::ranks

#endif
