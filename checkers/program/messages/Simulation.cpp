#include "checkers/program/messages/Simulation.h"

#include "checkers/program/messages/Rank.h"

namespace mpilint::program::messages {

Run simulate(Subject &Code, const Scenario &Given, SizeHints &Hints) {
  Stage Shared(Given, Hints);
  std::deque<Rank> Ranks;
  for (int Index = 0; Index < Given.Size; ++Index)
    Ranks.emplace_back(Code, Shared,
                       Given.Descending ? Given.Size - 1 - Index : Index);

  while (!Shared.Abandoned) {
    bool Moved = false;
    for (Rank &One : Ranks)
      Moved |= One.advance();
    if (!Code.spend(Ranks.size() + std::exchange(Shared.Wire.Work, 0) / 16))
      Shared.Abandoned = Ending::OverBudget;
    if (Moved)
      continue;
    Rank *Weakest = nullptr;
    for (Rank &One : Ranks)
      if (!One.hasEnded() && (!Weakest || One.patience() < Weakest->patience()))
        Weakest = &One;
    if (!Weakest)
      break;
    Weakest->stopWaiting();
  }

  Run Result;
  Result.End = Shared.Abandoned.value_or(
      Shared.Wire.isSilent() ? Ending::Rejected : Ending::Finished);
  if (Result.End != Ending::Finished)
    return Result;
  Result.Sites = Shared.Wire.settle();
  Code.spend(Shared.Wire.Work / 16);
  Result.Raced = Shared.Wire.Raced;
  Result.Middling = Shared.Middling;
  for (InputId Id : Shared.Inputs)
    if (Shared.Unaligned.lookup(Id).size() <= 1)
      Result.Inputs.push_back(Id);
  return Result;
}

} // namespace mpilint::program::messages
