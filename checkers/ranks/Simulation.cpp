#include "checkers/ranks/Simulation.h"

#include "checkers/ranks/Rank.h"

namespace mpilint::ranks {
namespace {

/// Four comes first, since most programs accept it, and one run clears them.
constexpr int UsualSizes[] = {4, 3, 2, 5, 6, 8, 7, 9};
/// Further sizes come from the numbers that the program tests for.
constexpr int LargestSize = 64;
constexpr size_t MaxFurtherSizes = 4;
constexpr int MaxArguments = 5;

class Schedule {
public:
  Schedule(Job &Code, Stage &Shared) : Code(Code), Shared(Shared) {
    const Scenario &Given = Shared.Given;
    for (int Index = 0; Index < Given.Size; ++Index)
      Ranks.emplace_back(Code, Shared,
                         Given.Descending ? Given.Size - 1 - Index : Index);
  }

  /// False once all ranks have ended.
  bool takeTurns() {
    bool Moved = false;
    for (Rank &One : Ranks)
      Moved |= One.advance();
    if (!Code.spend(Ranks.size() + std::exchange(Shared.Wire.Work, 0) / 16))
      Shared.Abandoned = Ending::OverBudget;
    if (Moved)
      return true;
    Rank *Weakest = nullptr;
    for (Rank &One : Ranks)
      if (!One.hasEnded() && (!Weakest || One.patience() < Weakest->patience()))
        Weakest = &One;
    if (!Weakest)
      return false;
    // What follows the first stall never happens.
    if (Weakest->mustWait() && !std::exchange(Shared.Stalled, true) &&
        (Shared.CommunicatesUnseen || !llvm::all_of(Ranks, [&](Rank &One) {
           return One.addBlockages(FirstStall);
         })))
      FirstStall.clear();
    Weakest->stopWaiting();
    return true;
  }

  std::vector<Blockage> FirstStall;

private:
  Job &Code;
  Stage &Shared;
  std::deque<Rank> Ranks;
};

} // namespace

void Stage::note(Incident New) {
  constexpr size_t MostIncidents = 16;
  New.Size = Given.Size;
  if (!Stalled && Incidents.size() < MostIncidents &&
      llvm::none_of(Incidents, [&](const Incident &Old) {
        return Old.Parties[0].Start == New.Parties[0].Start;
      }))
    Incidents.push_back(std::move(New));
}

Run Simulator::execute(const Scenario &Given) {
  Stage Shared(Given, Hints, Watch);
  Schedule All(Code, Shared);
  while (!Shared.Abandoned && All.takeTurns())
    continue;

  Run Result;
  Result.Stalled = std::exchange(Shared.Stalled, false);
  Result.End = Shared.Abandoned.value_or(
      Shared.Events || !Shared.Wire.isSilent() || !Shared.Incidents.empty()
          ? Ending::Finished
          : Ending::Rejected);
  if (Result.End != Ending::Finished && Result.End != Ending::Faulty)
    return Result;
  if (std::optional<Incident> Why = explainStall(All.FirstStall, Shared.Wire))
    Shared.note(std::move(*Why));
  Result.Incidents = std::move(Shared.Incidents);
  Result.Raced = Shared.Wire.Raced;
  Result.Silent = Shared.Wire.isSilent();
  if (Result.End == Ending::Faulty) {
    if (Result.Incidents.empty())
      Result.End = Ending::Rejected;
    return Result;
  }
  Result.Endpoints = Shared.Wire.settle();
  Code.spend(Shared.Wire.Work / 16);
  Result.Middling = Shared.Middling;
  Result.Met = std::move(Shared.Met);
  Result.Leftovers = std::move(Shared.Leftovers);
  for (InputId Id : Shared.Inputs)
    if (Shared.Unaligned.lookup(Id).size() <= 1)
      Result.Inputs.push_back(Id);
  return Result;
}

Run Simulator::simulate(const Scenario &Given) {
  if (Given.Sampled || !Given.Unrolled.empty())
    return execute(Given);
  auto [Entry, IsNew] = Known.try_emplace(
      {Given.Size, Given.ArgumentCount, Given.Descending, Given.Unbuffered});
  if (IsNew)
    Entry->second = execute(Given);
  return Entry->second;
}

Scenario Simulator::scenarioAt(int Size) {
  Scenario Given;
  Given.Size = Size;
  Given.ArgumentCount = ArgumentCount.value_or(1);
  // A program that gets too few may say so and end, without any message.
  auto IsTurnedAway = [&] {
    Run Seen = simulate(Given);
    return Seen.End == Ending::Rejected ||
           (Seen.End == Ending::Finished && Seen.Silent && Code.transfers());
  };
  while (!ArgumentCount && IsTurnedAway()) {
    if (Code.Whole.Main->ParameterCount < 2 ||
        Given.ArgumentCount > MaxArguments) {
      Given.ArgumentCount = 1;
      return Given;
    }
    ++Given.ArgumentCount;
  }
  ArgumentCount = Given.ArgumentCount;
  return Given;
}

std::optional<int> Simulator::sizeAt(size_t Index) const {
  if (Index < std::size(UsualSizes))
    return UsualSizes[Index];
  llvm::SmallSetVector<int, 8> Further;
  for (const std::set<int64_t> *Named : {&Hints.Declared, &Hints.Thresholds})
    for (int64_t Size : *Named)
      if (Size > 1 && Size <= LargestSize &&
          !llvm::is_contained(UsualSizes, Size))
        Further.insert(Size);
  Index -= std::size(UsualSizes);
  if (Index >= std::min(Further.size(), MaxFurtherSizes))
    return std::nullopt;
  return Further[Index];
}

} // namespace mpilint::ranks
