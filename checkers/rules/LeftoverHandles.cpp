#include "checkers/rules/LeftoverHandles.h"

#include "checkers/link/Spelling.h"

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
  const model::Parameter &Formal = Left.By->Parameters[Left.Position];
  const model::HandleTraits &Traits = model::traitsOf(*Formal.Kind);
  const StmtIn &Owner = ownerIn(Left.Calls, Owned);
  ownership::Repetition Runs = Owned.Runs.lookup(Owner.In);
  bool Repeats = Left.Live > 1 && Runs == ownership::Repetition::Repeats;
  bool Once = LiveOnRank == 1;
  if (Out.Settings.IgnoredKinds.contains(*Formal.Kind) ||
      (Once && Out.Settings.IgnoreOnceOnly))
    return;
  std::string Subject =
      &Owner != &Left.Calls.back()
          ? formatv("{0} made in {1}", Traits.Noun, Out.calleeOf(Owner)).str()
          : link::describeMemory(Traits.Noun, *Owner.In,
                                 Owner.Step->Arguments[Left.Position].Value)
                .substr(llvm::StringRef("the ").size());
  report::Finding &Found =
      Out.add(report::Rule::HandleLeak, Left.Calls, Owner,
              formatv("{0} is not {1} on every path{2}", Subject,
                      Formal.Persistent ? "freed" : Traits.Released,
                      Repeats ? "; the leak repeats" : ""));
  Found.Notes.push_back(
      {(&Owner == Left.Calls.begin() ? Owner : *(&Owner - 1)).location(),
       formatv("rank {0} of {1} makes {2} by way of this call, and ends with "
               "{3} still live",
               Left.Rank, Left.Size, Left.Made, Left.Live)});
  Found.Echoes.push_back(Found.Where);
  Found.Leaked = {.Kind = *Formal.Kind,
                  .Place = report::Home::Temporary,
                  .Repeats = Repeats,
                  .Mendable = false};
  Found.Level = report::severityOfLeak(
      {Repeats, Once,
       Formal.Kind == model::HandleKind::Request && !Formal.Persistent});
  Out.Results.Verdicts.push_back(
      report::Verdict::reported(report::Subject::Creation, Found.Where));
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
