#include "checkers/ownership/Leaks.h"

#include "checkers/ownership/Contradictions.h"
#include "checkers/ownership/ControlFlow.h"
#include "checkers/ownership/Fate.h"
#include "checkers/ownership/IdleCreations.h"
#include "checkers/ownership/LeakWording.h"

#include "llvm/ADT/SetOperations.h"

using namespace llvm;
using namespace mpilint::facts;
using mpilint::report::Verdict;

namespace mpilint::ownership {
namespace {

/// The block itself, or the last one before the loops around it.
BlockId outsideLoops(const Outline &Shape, BlockId At) {
  while (Shape.LoopOf[At] != NoBlock && Shape.Dominator[At] != NoBlock)
    At = Shape.Dominator[At];
  return At;
}

} // namespace

std::vector<report::Location> findLeaks(Flows &All, const Owners &Known,
                                        const FunctionFlow &Flow,
                                        Repetition Runs, LazySetups &Setups,
                                        const Options &Settings,
                                        report::Results &Out) {
  const Function &In = *Flow.Definition;
  std::vector<report::Location> Settled;
  std::set<report::Location> Open, Reported;
  BitVector Unreachable, InLoop, Doubtful;
  for (const Event &Each : Flow.Events) {
    if (Each.Did.Does != Action::Creates || Each.PassedUp || !Each.Did.Kind)
      continue;
    report::Location Where = Each.Call->Where.location();
    if (Unreachable.empty())
      Unreachable = unreachableBlocks(In);
    if (Unreachable.test(Each.Block))
      Settled.push_back(Where);
    if (makesNothingToFree(All, Flow, Each)) {
      Settled.push_back(Where);
      continue;
    }
    Fate Site = findFate(All, Known, Flow, Each);
    if (!Site.Leaks) {
      if (Site.CarriedAway)
        Settled.push_back(Where);
      else
        Open.insert(Where);
      continue;
    }
    if (Site.IsCovered) {
      Settled.push_back(Where);
      continue;
    }
    if (InLoop.empty()) {
      InLoop = blocksInLoops(In);
      Doubtful = contradictoryBlocks(In);
    }
    if (Unreachable.test(Each.Block) || Doubtful.test(Each.Block)) {
      Out.Verdicts.push_back(Verdict::undecided(
          report::Subject::Creation, Where,
          report::Obstacle::unknown("the tests before it in '" + In.Name.str() +
                                    "' contradict each other")));
      continue;
    }
    ControlFlow Control(In, Flow.Statuses, {});
    bool Aborts = !InLoop.test(Each.Block) &&
                  Control.exitsIn(Control.reach(Each.Block)).none() &&
                  none_of(Flow.Steps, [](const FunctionFlow::Step &Step) {
                    return Step.Callee->Finalizes != Frequency::Never;
                  });
    bool RepeatsHere = repeats(In, InLoop, Each.Block, Site.Place);
    bool MayRepeat = RepeatsHere || Runs == Repetition::Repeats;
    LazySetup Lazy = MayRepeat ? Setups.around(In, All.shapeOf(In), Each.Block)
                               : LazySetup::Unknown;
    // A global that is created only sometimes is most likely a cache.
    bool Cached =
        Site.isKeptInGlobal(All.Linked) && !RepeatsHere &&
        Lazy != LazySetup::Redone &&
        !Control.isUnavoidable(outsideLoops(All.shapeOf(In), Each.Block));
    bool Repeats = MayRepeat && !Cached && Lazy != LazySetup::Kept;
    bool Once = Cached || (!Repeats && Runs == Repetition::Once);
    bool Silent = Aborts || !Settings.enabled(report::Rule::HandleLeak) ||
                  Settings.IgnoredKinds.contains(*Each.Did.Kind) ||
                  (Once && Settings.IgnoreOnceOnly);
    if (Silent) {
      Settled.push_back(Where);
    } else {
      Reported.insert(Where);
      Out.Findings.push_back(describeLeak(All, In, Each, Site, Repeats));
      Out.Findings.back().Level = report::severityOfLeak(
          {.Repeats = Repeats,
           .Once = Once,
           .Transfers = Each.Did.Kind == model::HandleKind::Request &&
                        (!Each.Did.Persistent || Site.Unawaited)});
    }
    // A leak that the options silence is decided, as one under NOLINT is.
    if (!Aborts && Settings.enabled(report::Rule::HandleLeak))
      Out.Verdicts.push_back(
          Verdict::reported(report::Subject::Creation, Where));
  }
  // A call's other handles may still leak on some paths.
  append_range(Settled, set_difference(Reported, Open));
  return Settled;
}

} // namespace mpilint::ownership
