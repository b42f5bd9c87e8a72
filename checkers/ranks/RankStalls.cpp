// What a rank waits for.

#include "checkers/ranks/Rank.h"

namespace mpilint::ranks {

using model::Pattern;

Party Rank::partyOf(const RankCall &Call) const {
  return {.Rank = Number,
          .Start = Code.chainOf(Call.In.Path, Call.Step),
          .Mpi = &Call.Model};
}

bool Rank::addBlockage(const Progress &Own, std::vector<Blockage> &Into) {
  const RankCall &Call = *Own.Opener;
  Blockage New{partyOf(Call)};
  New.Who.Wait = Code.chainOf(Stack.back().In->Path, *WaitsAt);
  if (Own.Vague)
    return false;
  if (Own.Collective) {
    const Communicator &On = Shared.World[Own.Collective->first];
    const Meeting &All = Shared.Meetings[*Own.Collective];
    int64_t Place = On.rankOf(Number);
    bool IsRoot = Call[Operand::Root].number() == Place, Early = true;
    Pattern Moves = Call.Means.Moves;
    for (auto [Other, World] : llvm::enumerate(On.Members)) {
      if (All.Shares.contains(Other))
        continue;
      New.Peers.push_back(World);
      // A library need not wait for a rank whose data this one does not get.
      Early &= Moves == Pattern::Broadcast || Moves == Pattern::Scatter
                   ? Call[Operand::Root].number() != int64_t(Other)
               : Moves == Pattern::Gather || Moves == Pattern::Reduce
                   ? !IsRoot
                   : Moves == Pattern::Scan && int64_t(Other) > Place;
    }
    New.Who.MayReturnEarly = Early;
    Into.push_back(New);
    return !On.OutOfStep;
  }

  auto Add = [&](const Route &Way, const Operation *Transfer, bool Sends) {
    Blockage One = New;
    One.Way = Way;
    One.Transfer = Transfer;
    One.Who.Sends = Sends;
    One.Who.MayReturnEarly = Sends && !Call.Means.Synchronous;
    if (int64_t Peer = Sends ? Way.To : Way.From; Peer != Route::Any)
      One.Peers = {int(Peer)};
    else
      for (int64_t Other : Shared.World[Way.Communicator].Members)
        if (Other != Number)
          One.Peers.push_back(Other);
    Into.push_back(std::move(One));
    return !Shared.Wire.isDoubtful(Way);
  };
  if (Own.Receive && Own.Receive->Left)
    return Add(Own.Receive->Way, Own.Receive, /*Sends=*/false);
  if (Own.Send)
    return Add(Own.Send->Way, Own.Send, /*Sends=*/true);
  return Add(routesOf(Call.traffic()[0])[0], nullptr, /*Sends=*/false);
}

bool Rank::addBlockages(std::vector<Blockage> &Into) {
  return Ended ||
         (Because >= Reason::Message && Weight == 1 &&
          llvm::all_of(Awaited, [&](const Progress &Own) {
            bool Probes =
                !Own.Send && !Own.Receive && !Own.Collective && !Own.Active;
            return (!Probes && isComplete(Own)) || addBlockage(Own, Into);
          }));
}

} // namespace mpilint::ranks
