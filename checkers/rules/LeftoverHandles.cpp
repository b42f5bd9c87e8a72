#include "checkers/rules/LeftoverHandles.h"

#include "llvm/Support/FormatVariadic.h"

namespace mpilint::rules {
namespace {

using llvm::formatv;

/// The call as the code that owns the handle sees it: a factory's caller.
const StmtIn &ownerIn(const Chain &Calls, const ownership::Analysis &Owned) {
  const StmtIn *Owner = &Calls.back();
  while (Owner != Calls.begin() && Owned.PassedUp.contains(Owner->Step))
    --Owner;
  return *Owner;
}

void report(Findings &Out, const ownership::Analysis &Owned,
            const Leftover &Left, unsigned LiveOnRank) {
  const StmtIn &Owner = ownerIn(Left.Calls, Owned);
  ownership::Repetition Runs = Owned.Runs.lookup(Owner.In);
  bool Repeats = Left.Live > 1 && Runs == ownership::Repetition::Repeats;
  report::Finding *Found = Out.addLeak(
      Left.Calls, Owner, *Left.By, Left.Position, "is not {0} on every path",
      Repeats, /*Once=*/LiveOnRank == 1);
  if (!Found)
    return;
  Found->Notes.push_back(
      {(&Owner == Left.Calls.begin() ? Owner : *(&Owner - 1)).location(),
       formatv("rank {0} of {1} makes {2} by way of this call, and ends with "
               "{3} still live",
               Left.Rank, Left.Size, Left.Made, Left.Live)});
  Out.Results.Verdicts.push_back(
      report::Verdict::reported(report::Subject::Creation, Found->Where));
}

} // namespace

void reportLeftoverHandles(Findings &Out, const ownership::Analysis &Owned,
                           const link::Summaries &Declared) {
  // A run follows bodies, where users may have said that they do more.
  if (Out.Leftovers.empty() ||
      !Out.Settings.enabled(report::Rule::HandleLeak) ||
      llvm::any_of(Out.All.Linked.functions(),
                   [&](auto *Each) { return Declared.effectsOf(Each->Id); }))
    return;
  llvm::DenseMap<std::pair<const facts::Stmt *, int>, unsigned> Live;
  for (const Leftover &Each : Out.Leftovers)
    Live[{ownerIn(Each.Calls, Owned).Step, Each.Rank}] += Each.Live;
  llvm::stable_sort(Out.Leftovers, [](const Leftover &A, const Leftover &B) {
    return A.Live > B.Live;
  });
  for (const Leftover &Each : Out.Leftovers)
    if (!Out.has(report::Rule::HandleLeak, Each.Calls) &&
        llvm::none_of(Each.Calls, [&](const StmtIn &Call) {
          return Owned.Settled.contains(Call.location());
        }))
      report(Out, Owned, Each,
             Live[{ownerIn(Each.Calls, Owned).Step, Each.Rank}]);
}

} // namespace mpilint::rules
