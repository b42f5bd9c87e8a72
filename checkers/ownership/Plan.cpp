#include "checkers/ownership/Plan.h"

#include "checkers/link/BufferUses.h"
#include "checkers/model/Lifetimes.h"
#include "checkers/ownership/ControlFlow.h"
#include "checkers/ownership/Leaks.h"
#include "checkers/ownership/OwnHomes.h"
#include "checkers/ownership/Pairs.h"
#include "checkers/ownership/proof/Proof.h"
#include "checkers/ownership/proof/Unread.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

/// Marks what leaves through functions whose callers are not all here.
void markExits(Flows &All) {
  DenseSet<Symbol> NamedByOpaque;
  for (const Function *Each : All.Linked.functions())
    for (const Mention &Call : Each->Mentions)
      NamedByOpaque.insert(Call.Callee);
  for (const FunctionFlow &Flow : All.Functions) {
    const Function &Definition = *Flow.Definition;
    bool Uncalled = All.Linked.callersOf(Definition).empty();
    bool Hidden = All.Linked.isAddressTaken(Definition) ||
                  NamedByOpaque.contains(Definition.Id) ||
                  (Uncalled && !Definition.Overrides.empty());
    if (!Hidden && !Definition.Exported && !Uncalled)
      continue;
    for (const Link &Each : Flow.Links)
      if (Each.Way == Link::Out || Each.Way == Link::Same)
        All.Graph.mark(Each.Node, Hidden ? Escaped : HandedOut);
  }
}

/// The nodes that may hold a handle which the project creates or releases.
SetVector<NodeId> findHandles(Flows &All) {
  std::vector<NodeId> Handles;
  for (const FunctionFlow &Flow : All.Functions)
    for (const Event &Each : Flow.Events)
      if (Each.Node && Each.Did.Does != Action::Uses)
        Handles.push_back(Each.Node);
  return All.Graph.reach(Handles);
}

/// A function that stores its argument has not always taken it over.
void findRemembering(Flows &All, const Owners &Known,
                     const SetVector<NodeId> &Handles) {
  for (FunctionFlow &Flow : All.Functions)
    for (const Link &Each : Flow.Links)
      if (Each.Way == Link::In && Each.At.Depth == 0 &&
          Handles.contains(All.Graph.find(Each.Node)) &&
          Known.isDeadEnd(Each.Node, *Flow.Definition))
        for (Effect &One : Flow.Summary.Effects)
          One.OnlyRemembers |= One.Does == Action::Adopts && One.On == Each.At;
}

/// Lists, for each function, the homes of handles that a call of it may touch.
void collectTouches(Flows &All, const Owners &Known,
                    const SetVector<NodeId> &Handles) {
  constexpr size_t MaxTouches = 256;
  DenseSet<Symbol> Homes;
  for (NodeId Node : Handles)
    Homes.insert(Known.homesOf(Node).begin(), Known.homesOf(Node).end());

  for (FunctionFlow &Flow : All.Functions) {
    CallEffects &Summary = Flow.Summary;
    SetVector<Symbol> Touched;
    for (Symbol Each : Flow.Touches)
      if (Homes.contains(Each))
        Touched.insert(Each);
    for (const Function *Each : All.Linked.calleesOf(*Flow.Definition)) {
      const FunctionFlow &Callee = All.of(*Each);
      Summary.TouchesAnything |=
          Callee.Summary.TouchesAnything || Callee.Number > Flow.Number;
      Touched.insert(Callee.Summary.Touches.begin(),
                     Callee.Summary.Touches.end());
    }
    Summary.TouchesAnything |= Touched.size() > MaxTouches;
    if (!Summary.TouchesAnything) {
      Summary.Touches = {Touched.begin(), Touched.end()};
      sort(Summary.Touches);
    }
  }
}

bool onlyBorrows(const CallEffects &Summary) {
  return !Summary.TouchesAnything && Summary.Touches.empty() &&
         all_of(Summary.Effects, [](const Effect &One) {
           return One.Does == Action::Uses || One.Does == Action::Commits ||
                  One.Does == Action::Writes;
         });
}

bool keepsNewHandle(Flows &All, const FunctionFlow &Flow) {
  return any_of(Flow.Events, [&](const Event &Each) {
    return Each.Did.Does == Action::Creates &&
           (All.Graph.marksOf(Each.Node) & Shared);
  });
}

/// The function returns a number after it finalizes that it never returns
/// otherwise.
bool reportsFinalizing(const FunctionFlow &Flow) {
  const Function &In = *Flow.Definition;
  BitVector After(In.Blocks.size());
  for (const FunctionFlow::Step &Each : Flow.Steps)
    if (Each.Callee->Finalizes == Frequency::Always)
      After |= reachedBefore(In, Each.Block);
  SmallVector<int64_t> Finalized, Running;
  for (auto [At, Part] : enumerate(In.Blocks)) {
    if (Part.Exit != ExitKind::Return)
      continue;
    if (In[Part.Value].Kind != ExprKind::Integer)
      return false;
    (After.test(At) ? Finalized : Running).push_back(In[Part.Value].Value);
  }
  return !Finalized.empty() && !Running.empty() &&
         none_of(Finalized,
                 [&](int64_t Result) { return is_contained(Running, Result); });
}

/// The callee's result says whether it has finalized, and the caller drops it.
/// Any other caller may know when the callee finalizes in ways that no path
/// shows.
bool ignoresFinalizing(Flows &All, const Function &In,
                       const FunctionFlow::Step &Made) {
  if (Made.Callee->Finalizes != Frequency::Sometimes || Made.Call->Target)
    return false;
  Targets Called = All.Linked.namedTargetsOf(In, *Made.Call);
  return Called.Definitions.size() == 1 &&
         reportsFinalizing(All.of(*Called.Definitions.front()));
}

/// A call that needs MPI, or a global's destructor, may follow finalization.
bool mayOutliveMpi(Flows &All, const FunctionFlow &Flow) {
  const Function &In = *Flow.Definition;
  auto IsDestructor = [](const Function &Each) {
    return Each.Kind == FunctionKind::Destructor ||
           Each.Kind == FunctionKind::Shutdown;
  };
  for (const FunctionFlow::Step &End : Flow.Steps) {
    if (End.Callee->Finalizes != Frequency::Always &&
        !ignoresFinalizing(All, In, End))
      continue;
    // Destructors run in more ways than facts show.
    if (any_of(All.Linked.unitOf(In).Functions, IsDestructor))
      return true;
    BitVector Later = ControlFlow(In, BitVector(In.Locals.size()), {})
                          .reach(In.Blocks[End.Block].Successors);
    if (any_of(Flow.Steps, [&](const FunctionFlow::Step &Each) {
          return Each.Callee->NeedsMpi != Frequency::Never &&
                 (Later.test(Each.Block) ||
                  (Each.Block == End.Block && Each.Call > End.Call));
        }))
      return true;
  }
  return false;
}

/// Only its paths can say whether it loses or misuses a handle or a buffer.
bool isQuestion(Flows &All, const FunctionFlow &Flow) {
  if (Flow.Summary.Wraps || Flow.Definition->Opaque)
    return false;
  const Unit &Home = All.Linked.unitOf(*Flow.Definition);
  return any_of(Flow.Events,
                [](const Event &Each) {
                  return Each.Did.Does == Action::Creates ||
                         Each.Did.Does == Action::Releases;
                }) ||
         any_of(Flow.Steps,
                [](const FunctionFlow::Step &Each) {
                  return Each.Callee->Wraps ? Each.Callee->Synchronizes
                                            : Each.Callee->leavesPending();
                }) ||
         mayOutliveMpi(All, Flow) ||
         any_of(All.Linked.calleesOf(*Flow.Definition),
                [&](const Function *Each) {
                  return &All.Linked.unitOf(*Each) == &Home &&
                         keepsNewHandle(All, All.of(*Each));
                });
}

/// Detailed also covers headers' functions and everything that is called.
void addCallees(Flows &All, const OwnHomes &Own, const Unit &Facts,
                bool Detailed, ArrayRef<const FunctionFlow *> ReleaseWrappers,
                UnitPlan &Plan) {
  Summaries &Table = Plan.Callees;
  std::set<Symbol> Homes;
  for (const Question &Asked : Plan.Questions)
    Homes.insert(Asked.OwnHomes.begin(), Asked.OwnHomes.end());
  auto SummaryOf = [&](const Function &Callee) {
    CallEffects Summary = All.of(Callee).Summary;
    if (Summary.TouchesAnything)
      copy_if(Homes, std::back_inserter(Summary.Touches),
              [&](Symbol Home) { return Own.mayBeTouchedBy(Home, Callee); });
    return Summary;
  };
  auto Add = [&](Symbol Id) {
    if (const CallEffects *Declared = All.Declared.effectsOf(Id))
      return Table.add(Id, *Declared);
    const Function *Definition = All.Linked.resolve(Id, Facts);
    if (Definition && !Definition->Opaque)
      Table.add(Id, SummaryOf(*Definition));
    else if (const CallEffects *Stored = All.Outside.effectsOf(Id))
      Table.add(Id, *Stored);
  };
  for (const Function &Each : Facts.Functions)
    if (Detailed || (Each.Exported && !Each.Shared))
      Add(Each.Id);
  if (!Detailed)
    return;
  for (const Declaration &Each : Facts.Declarations)
    Add(Each.Id);
  for (const FunctionFlow *Each : ReleaseWrappers)
    Add(Each->Definition->Id);
}

void planCallees(Flows &All, const OwnHomes &Own, Analysis &Result) {
  std::vector<const FunctionFlow *> ReleaseWrappers;
  for (const FunctionFlow &Flow : All.Functions)
    if (Flow.Summary.Wraps && Flow.Definition->Exported &&
        Flow.Summary.Wraps->find(model::Role::Releases))
      ReleaseWrappers.push_back(&Flow);
  DenseSet<Symbol> Teardowns;
  for (const report::Finding &Each : Result.Results.Findings)
    if (Each.Leaked)
      Teardowns.insert(Symbol(Each.Leaked->Teardown));
  for (auto [Facts, Plan] : zip(All.Linked.units(), Result.Plans))
    addCallees(All, Own, Facts,
               !Plan.Questions.empty() ||
                   any_of(Facts.Functions,
                          [&](const Function &Each) {
                            return Teardowns.contains(Each.Id);
                          }),
               ReleaseWrappers, Plan);
}

} // namespace

Analysis analyze(const Database &Linked, const Summaries &Declared,
                 const Options &Settings, const Summaries &Outside) {
  Analysis Result;
  Result.Plans.resize(Linked.units().size());
  Flows All(Linked, Declared, Outside);
  markExits(All);
  Owners Known(All);
  SetVector<NodeId> Handles = findHandles(All);
  collectTouches(All, Known, Handles);
  findRemembering(All, Known, Handles);
  for (auto &[Code, Uses] : findBufferUses(Linked))
    All.of(*Code).Summary.BufferUses = std::move(Uses);
  Result.Runs = findRepetition(Linked);

  OwnHomes Own(All, Known);
  LazySetups Setups(Linked, Result.Runs);
  // The analyzer follows calls, so it must know of leaks in callees too.
  std::vector<std::vector<report::Location>> Settled(All.Functions.size());
  for (const FunctionFlow &Flow : All.Functions) {
    const Function &Definition = *Flow.Definition;
    Repetition Often = Result.Runs.lookup(&Definition);
    std::vector<report::Location> &Leaks = Settled[Flow.Number];
    Leaks =
        findLeaks(All, Known, Flow, Often, Setups, Settings, Result.Results);
    for (const Event &Each : Flow.Events)
      if (Each.PassedUp)
        Result.PassedUp.insert(Each.Call);
    if (onlyBorrows(Flow.Summary))
      Result.Borrowers.insert(&Definition);
    if (Flow.Summary.Allocates)
      Result.Allocators.insert(&Definition);
    Result.Settled.insert(Leaks.begin(), Leaks.end());
    if (!isQuestion(All, Flow))
      continue;
    Question Asked{Definition.Id, Often == Repetition::Repeats,
                   Often == Repetition::Once, Leaks};
    Asked.Sessions = All.Usage.sessionsAround(Definition);
    Asked.OwnHomes = Own.of(Flow);
    Asked.FreesWindowBases = All.Usage.freesWindowBases(Definition);
    for (const Function *Callee : Linked.calleesOf(Definition))
      if (Callee->Shared)
        append_range(Asked.Settled, Settled[All.of(*Callee).Number]);
    Result.Plans[&Linked.unitOf(Definition) - Linked.units().data()]
        .Questions.push_back(std::move(Asked));
  }
  if (Settings.ProvesSites && Settings.enabled(report::Rule::HandleLeak))
    proof::decideRemainingSites(All, Result.Results.Verdicts);
  if (Settings.ProvesSites)
    proof::countUnreadCalls(All, Settings, Result.Results.Verdicts);
  findUnclosedPairs(All, Known, Settings, Result.Results);
  planCallees(All, Own, Result);
  return Result;
}

} // namespace mpilint::ownership
