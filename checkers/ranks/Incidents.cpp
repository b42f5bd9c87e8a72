#include "checkers/ranks/Incidents.h"

namespace mpilint::ranks {
namespace {

bool isAlike(const Incident &A, const Incident &B) {
  return A.Is == B.Is && A.Parties[0].Start.back() == B.Parties[0].Start.back();
}

/// If a race decided an incident, it must be there whoever wins.
std::vector<Incident> certainIncidents(Simulator &Runs, Scenario Given,
                                       const Run &First) {
  std::vector<Incident> Found = First.Incidents;
  if (!First.Raced || Found.empty())
    return Found;
  Given.Descending = true;
  Run Second = Runs.simulate(Given);
  llvm::erase_if(Found, [&](const Incident &One) {
    return llvm::none_of(Second.Incidents, [&](const Incident &Other) {
      return One.Is == Other.Is;
    });
  });
  return Found;
}

IncidentSearch sweep(Simulator &Runs, bool Unbuffered) {
  std::map<int, std::vector<Incident>> BySize;
  bool SomeSizeWorks = false;
  for (size_t Index = 0; std::optional<int> Size = Runs.sizeAt(Index);
       ++Index) {
    Scenario Given = Runs.scenarioAt(*Size);
    Given.Unbuffered = Unbuffered;
    Run Seen = Runs.simulate(Given);
    if (Seen.End == Ending::Rejected)
      continue;
    if (Seen.End == Ending::Lost || Seen.End == Ending::OverBudget)
      return {};
    std::vector<Incident> Found = certainIncidents(Runs, Given, Seen);
    SomeSizeWorks |= Found.empty();
    if (!Found.empty())
      BySize[*Size] = std::move(Found);
    else if (!Runs.Hints.isTooSmallToTell(*Size))
      return Seen.Stalled ? IncidentSearch()
                          : IncidentSearch{{}, Seen.Met, Seen.Leftovers};
  }
  if (BySize.empty())
    return {};
  IncidentSearch Result{BySize.begin()->second};
  // An argument or a message may be right at another size, whatever else is
  // wrong there.
  llvm::erase_if(Result.Found, [&](const Incident &One) {
    if (One.Is == Incident::Objection && SomeSizeWorks)
      return true;
    return One.Is <= Incident::TooLong &&
           llvm::any_of(llvm::make_second_range(BySize), [&](auto &Others) {
             return llvm::none_of(Others, [&](const Incident &Other) {
               return isAlike(One, Other);
             });
           });
  });
  return Result;
}

} // namespace

IncidentSearch findIncidents(Simulator &Runs, bool WithoutBuffering) {
  IncidentSearch Buffered = sweep(Runs, /*Unbuffered=*/false);
  if (Buffered.Found.empty() && WithoutBuffering)
    for (Incident &Each : sweep(Runs, /*Unbuffered=*/true).Found)
      if (Each.Is == Incident::Cycle &&
          llvm::any_of(Each.Parties,
                       [](const Party &One) { return One.MayReturnEarly; }))
        Buffered.Found.push_back(std::move(Each));
  return Buffered;
}

} // namespace mpilint::ranks
