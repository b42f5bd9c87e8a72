#include "checkers/ranks/Counts.h"

namespace mpilint::ranks {
namespace {

constexpr size_t MaxInputs = 4;

bool isFaulty(const Balance &Of) { return Of.Is >= Standing::Isolated; }

class SizeSweep {
public:
  SizeSweep(Survey &Envelopes, Simulator &Runs, llvm::ArrayRef<Traffic> Wanted)
      : Envelopes(Envelopes), Runs(Runs), Hints(Runs.Hints) {
    for (const Traffic &One : Wanted)
      Open.insert({One.From, {&One, {}, 0}});
  }

  Counts judge();

private:
  struct History {
    const Traffic *Envelope;
    /// By size, the runs that left it unmatched.
    std::map<int, Balance> Faults;
    /// The most ranks among which it was matched, if those are too few to tell.
    int64_t SuitsFew;
    /// That was for a value given to an input.
    bool Sampled = false;
  };

  Run runBothWays(Scenario Given);
  Run runAt(int Size);
  void sample(Scenario Given, Run &Base);
  Balance combine(EndpointId Id, llvm::ArrayRef<Run> Samples,
                  llvm::ArrayRef<int64_t> Values);
  bool isCovered(EndpointId Id, llvm::ArrayRef<Run> Among);
  void learn(int Size, Run &Seen);
  bool needsMore() const;
  Balance conclude(const History &Of) const;

  Survey &Envelopes;
  Simulator &Runs;
  const SizeHints &Hints;
  /// The endpoints with no verdict yet.
  std::map<EndpointId, History> Open;
  Counts Result;
  unsigned Accepted = 0;
};

/// If a race decided a fault, the fault must be there whoever wins.
Run SizeSweep::runBothWays(Scenario Given) {
  Run First = Runs.simulate(Given);
  Result.OverBudget |= First.End == Ending::OverBudget;
  if (!First.Raced ||
      llvm::none_of(llvm::make_second_range(First.Endpoints), isFaulty))
    return First;
  Given.Descending = true;
  Run Second = Runs.simulate(Given);
  Result.OverBudget |= Second.End == Ending::OverBudget;
  for (auto &[Id, Own] : First.Endpoints) {
    Standing Other = Second.Endpoints[Id].Is;
    if (isFaulty(Own) && Other != Own.Is && Other != Standing::Contested)
      Own.Is = Standing::Undecided;
  }
  return First;
}

/// Whether every call that might match the endpoint has had its chance.
bool SizeSweep::isCovered(EndpointId Id, llvm::ArrayRef<Run> Among) {
  return llvm::all_of(Envelopes.counterpartsOf(*Open.at(Id).Envelope),
                      [&](EndpointId Other) {
                        return llvm::any_of(Among, [&](const Run &One) {
                          auto Found = One.Endpoints.find(Other);
                          return Found != One.Endpoints.end() &&
                                 Found->second.Is != Standing::Absent;
                        });
                      });
}

Balance SizeSweep::combine(EndpointId Id, llvm::ArrayRef<Run> Samples,
                           llvm::ArrayRef<int64_t> Values) {
  Balance Undecided{Standing::Undecided, 0, 0, 0, {}};
  std::vector<EndpointId> Others =
      Envelopes.counterpartsOf(*Open.at(Id).Envelope);
  std::vector<Balance> Faults;
  std::set<int64_t> Answers;
  bool FailsAtZero = false;
  for (auto [One, Sample] : llvm::zip(Samples, Values)) {
    auto Of = [&One = One](EndpointId Which) {
      auto Found = One.Endpoints.find(Which);
      return Found == One.Endpoints.end() ? Balance() : Found->second;
    };
    Balance Own = Of(Id);
    Own.Partly = true;
    if (Own.Is == Standing::Matched)
      return Own;
    if (Own.Is != Standing::Unmatched)
      continue;
    FailsAtZero |= Sample == 0;
    int64_t Volume = 0;
    for (EndpointId Other : Others)
      Volume += Of(Other).Volume;
    Answers.insert(Volume);
    Own.Evidence.Sample = Sample;
    Faults.push_back(Own);
  }
  // The input may really be one number, which the other side has as a constant.
  if (Faults.size() < 3 || Faults.back().Surplus < Faults.front().Surplus ||
      (!FailsAtZero && Answers.size() == 1) || !isCovered(Id, Samples))
    return Undecided;
  return Faults[Faults.size() - 2];
}

/// Gives values to one input, to decide endpoints that the base run could not.
void SizeSweep::sample(Scenario Given, Run &Base) {
  std::vector<EndpointId> Undecided;
  for (EndpointId Id : llvm::make_first_range(Open))
    if (Base.Endpoints[Id].Is == Standing::Undecided)
      Undecided.push_back(Id);
  // The last divides evenly among all ranks, and among all but one.
  int64_t Shares = std::max(Given.Size * (Given.Size - 1), 4);
  std::vector<int64_t> Values;
  std::vector<Run> Samples;
  for (int64_t Value : std::initializer_list<int64_t>{0, 1, 2, 3, Shares}) {
    auto IsCleared = [&](EndpointId Id) {
      return llvm::any_of(Samples, [&](Run &One) {
        return One.Endpoints[Id].Is == Standing::Matched;
      });
    };
    auto IsHopeless = [&](EndpointId Id) {
      return Samples.size() == 3 && llvm::none_of(Samples, [&](Run &One) {
               return One.Endpoints[Id].Is == Standing::Unmatched ||
                      One.Endpoints[Id].Is == Standing::Absent;
             });
    };
    if (Result.OverBudget || llvm::all_of(Undecided, [&](EndpointId Id) {
          return IsCleared(Id) || IsHopeless(Id);
        }))
      break;
    Given.Sample = Value;
    Samples.push_back(runBothWays(Given));
    Values.push_back(Value);
  }
  for (EndpointId Id : Undecided)
    Base.Endpoints[Id] = combine(Id, Samples, Values);
}

Run SizeSweep::runAt(int Size) {
  Scenario Given = Runs.scenarioAt(Size);
  Run Base = runBothWays(Given);
  if (Base.End == Ending::Finished && Base.Silent)
    Base.End = Ending::Rejected;
  if (Base.End != Ending::Finished)
    return Base;
  if (!Base.Middling.empty() &&
      llvm::any_of(llvm::make_first_range(Open), [&](EndpointId Id) {
        return Base.Endpoints[Id].Is == Standing::Undecided;
      })) {
    Scenario Patient = Given;
    Patient.Unrolled = Base.Middling;
    if (Run Longer = runBothWays(Patient); Longer.End == Ending::Finished)
      Base = std::move(Longer);
  }
  std::vector<EndpointId> Skipped;
  for (const auto &[Id, Past] : Open) {
    Balance &Own = Base.Endpoints[Id];
    if (Own.Is == Standing::Isolated && Envelopes.isOptional(*Past.Envelope))
      Own.Is = Standing::Undecided;
    // Its unknown guard may be false whenever the other side does not run.
    if (Own.Is == Standing::Isolated && !isCovered(Id, Base))
      Skipped.push_back(Id);
  }
  for (EndpointId Id : Skipped)
    Base.Endpoints.erase(Id);
  for (InputId Input : llvm::ArrayRef(Base.Inputs).take_front(MaxInputs)) {
    Given.Sampled = Input;
    sample(Given, Base);
  }
  return Base;
}

void SizeSweep::learn(int Size, Run &Seen) {
  ++Accepted;
  Result.Ran = true;
  for (auto It = Open.begin(); It != Open.end();) {
    auto &[Id, Past] = *It;
    const Balance &Own = Seen.Endpoints[Id];
    Standing Is = Own.Is;
    if (Is == Standing::Contested && Past.Faults.empty())
      Is = Standing::Matched;
    if (Is == Standing::Matched && !Hints.Declared.contains(Size) &&
        (Own.Span <= 2 ? Hints.isForAnySize() : Hints.isTooSmallToTell(Size))) {
      Past.SuitsFew = std::max(Past.SuitsFew, Own.Span);
      Past.Sampled |= Own.Partly;
    } else if (isFaulty(Own) && Own.Span > 1) {
      Past.Faults[Size] = Own;
    } else if (Is == Standing::Matched || Is == Standing::Undecided) {
      Result.Endpoints[Id].Is = Is;
      Result.Endpoints[Id].Partly = Own.Partly || !Past.Faults.empty();
      It = Open.erase(It);
      continue;
    }
    ++It;
  }
}

bool SizeSweep::needsMore() const {
  return llvm::any_of(llvm::make_second_range(Open), [&](const History &Past) {
    return !Past.Faults.empty() || Past.SuitsFew || Accepted < 2;
  });
}

Balance SizeSweep::conclude(const History &Of) const {
  std::vector<Balance> Faults;
  for (const Balance &One : llvm::make_second_range(Of.Faults))
    if (!Of.SuitsFew || One.Span > std::max<int64_t>(Of.SuitsFew, 2))
      Faults.push_back(One);
  Balance Verdict;
  if (Faults.empty()) {
    Verdict.Is = Of.SuitsFew ? Standing::Matched : Standing::Absent;
    Verdict.Partly = Of.Sampled || !Of.Faults.empty();
  } else if (Faults.back().Surplus < Faults.front().Surplus) {
    // It may be right at a size that is larger than any tried.
    Verdict.Is = Standing::Undecided;
  } else {
    // Three ranks show a fault more clearly than two.
    Verdict = Faults[Faults.size() > 1 && Faults[0].Evidence.Size == 2];
    Verdict.Is = Standing::Unmatched;
  }
  return Verdict;
}

Counts SizeSweep::judge() {
  bool Lost = false;
  for (size_t Index = 0; Runs.sizeAt(Index) && !Lost; ++Index) {
    int Size = *Runs.sizeAt(Index);
    bool IsNamed = Hints.Declared.contains(Size);
    if (needsMore() || (IsNamed && !Open.empty())) {
      Run Seen = runAt(Size);
      Lost = Seen.End == Ending::Lost || Result.OverBudget;
      if (!Lost && Seen.End == Ending::Finished)
        learn(Size, Seen);
    }
  }
  for (const auto &[Id, Past] : Open)
    if (Lost)
      Result.Endpoints[Id].Is = Standing::Undecided;
    else
      Result.Endpoints[Id] = conclude(Past);
  return std::move(Result);
}

} // namespace

Counts countMessages(Survey &Envelopes, Simulator &Runs,
                     llvm::ArrayRef<Traffic> Wanted) {
  return SizeSweep(Envelopes, Runs, Wanted).judge();
}

} // namespace mpilint::ranks
