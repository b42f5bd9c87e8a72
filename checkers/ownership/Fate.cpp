#include "checkers/ownership/Fate.h"

#include "checkers/link/Linkage.h"
#include "checkers/ownership/Elsewhere.h"
#include "checkers/ownership/Polling.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

/// The function's own name for where a creating call puts its handle.
ExprId placeOf(const Function &In, const Event &Creation) {
  if (Creation.Did.On.Argument != Slot::Result)
    return Creation.Call->Arguments[Creation.Did.On.Argument].Value;
  ExprId Place = Creation.Call->Target;
  auto IsTemporary = [&](ExprId Id) {
    return In[Id].Kind == ExprKind::Local && !In.Locals[In[Id].Value].Name;
  };
  for (const Block &Each : In.Blocks)
    for (const Stmt &S : Each.Statements)
      if (const Expr &Read = In[S.Value];
          IsTemporary(Place) && S.Kind == StmtKind::Store &&
          Read.Kind == ExprKind::Load && IsTemporary(Read.Left) &&
          In[Read.Left].Value == In[Place].Value)
        Place = S.Target;
  return Place;
}

class CreatedHandle {
public:
  CreatedHandle(Flows &All, const Owners &Known, const FunctionFlow &Flow,
                const Event &Creation)
      : All(All), Known(Known), In(*Flow.Definition), Creation(Creation) {}

  Fate judge() {
    Found.Leaks = leaks();
    Found.IsCovered = Found.Skip && !isFirstCreation();
    return Found;
  }

private:
  bool leaks() {
    if (!Creation.Node)
      return false;
    SetVector<NodeId> Held = All.Graph.reach(Creation.Node);
    bool Homeless = false;
    for (NodeId Node : Held) {
      Marks |= All.Graph.marksOf(Node);
      ArrayRef<Symbol> Names = Known.homesOf(Node);
      Homeless |= Names.empty() && (All.Graph.marksOf(Node) & Shared);
      Homes.insert(Names.begin(), Names.end());
    }
    Found.Place = placeOf(In, Creation);
    Found.Home = link::homeIn(In, Found.Place);
    for (Symbol Each : Homes)
      if (!Found.Home &&
          (Known.teardownOf(Each, In) || All.Linked.findGlobal(Each)))
        Found.Home = Each;
    Found.Teardown = Found.Home ? Known.teardownOf(Found.Home, In) : nullptr;

    Functions Releasers = Known.releasersOf(Held, Creation.Did);
    // The path analysis follows the tests of a function's own requests.
    if (Creation.Did.Kind == model::HandleKind::Request && Found.Home &&
        Known.isSealed(In) && !(Marks & (Escaped | Carried)) &&
        (Found.LoneTest = findLoneTest(All, Held, Releasers)))
      return true;
    // That the project uses it so shows that no unknown code waits on it.
    if (Creation.Did.Kind == model::HandleKind::Request &&
        !Creation.Did.Persistent && Held.size() == 1 && !(Marks & Shifted) &&
        (Found.Missed.Call =
             findScratchWait(All, All.of(In), Creation, Releasers)))
      return true;
    bool InSight =
        !(Marks & (Escaped | Carried)) && !Homeless &&
        all_of(Homes, [&](Symbol Each) { return Known.isClosed(Each, In); });
    // Freeing a persistent request does not complete it.
    if (InSight && Creation.Did.Persistent && Found.Home &&
        !Releasers.empty() &&
        (Found.Unawaited = findUnawaitedStart(Held, Releasers)))
      return true;
    // That its neighbour needs a free here shows that no unknown code makes
    // one.
    if (Homes.size() == 1 && !Homeless && !Releasers.empty() &&
        (Found.Omitted = findCarelessRenewal(All, Known, All.of(In), Creation)))
      return true;
    if (Found.Teardown && Releasers.contains(&In) &&
        onlyUndoes(All, All.of(In), Creation, Held))
      Releasers.remove(&In);
    size_t Candidates = Releasers.size();
    if (InSight && !Releasers.empty() && isOutOfOrder(Held, Releasers))
      return true;
    // What replaces this handle frees it, and the others get the next one.
    if (!Releasers.empty() && Releasers.size() < Candidates && Found.Teardown &&
        all_of(Releasers, [&](const Function *Each) {
          return onlyReplaces(All, Known, *Each, *Found.Teardown, Held);
        }))
      return false;
    if (Found.Home && Found.Teardown && dropReplacers(Held, Releasers) &&
        InSight && !isLeftToUsers())
      return (Found.Replacer = Releasers.front());
    if (any_of(Releasers, [&](const Function *Each) {
          return Known.runTogether(In, *Each);
        }))
      return Found.Home && isForgotten(Releasers, Homeless);
    Found.CarriedAway = Marks & Carried;
    Found.NeverRun = Releasers.empty() ? nullptr : Releasers.front();
    return InSight && !isLeftToUsers();
  }

  /// A library's caller gets it, and may be meant to release it.
  bool isLeftToUsers() const {
    bool InGlobal =
        Found.isKeptInGlobal(All.Linked) && link::homeIn(In, Found.Place);
    return (Marks & HandedOut) && !Known.isSealed(In) &&
           !(InGlobal && Known.isInWholeExecutable(In)) &&
           (!Found.Teardown || (isHandedOutHere() && !InGlobal));
  }

  const Stmt *findUnawaitedStart(const SetVector<NodeId> &Held,
                                 const Functions &Releasers) const {
    Functions Starters, Waiters;
    for (NodeId Node : Held) {
      Starters.set_union(Known.startersOf(Node));
      Waiters.set_union(Known.waitersOf(Node));
    }
    // The last operation may be cancelled, or left to finish by itself.
    if (!Waiters.empty())
      Starters.set_subtract(Releasers);
    for (const Function *Starter : Starters)
      for (const Event &Each : All.of(*Starter).Events) {
        if (Each.Did.Does != Action::Starts ||
            !Held.contains(All.Graph.find(Each.Node)))
          continue;
        Aftermath Next(All, Known, All.of(*Starter), Each);
        if (Known.runTogether(In, *Starter) &&
            none_of(Waiters, [&](const Function *Waiter) {
              return Next.mayBeEndedBy(*Waiter, Held);
            }))
          return Each.Call;
      }
    return nullptr;
  }

  /// Drops the releasers that cannot be what ends the last such handle. Tells
  /// whether that shows a leak.
  bool isOutOfOrder(const SetVector<NodeId> &Held, Functions &Releasers) {
    NodeId Node = All.Graph.find(Creation.Node);
    if (Creation.Did.Kind == model::HandleKind::Request && Held.size() == 1 &&
        Known.creatorsOf(Node).size() == 1 &&
        (Found.Skip = findSkippedWait(All, All.of(In), Node, Releasers)))
      return true;
    if (isLeftToUsers())
      return false;
    Symbol Choice;
    if (Held.size() == 1)
      Choice = findUnreleasedChoice(All, In, Creation, Found.Place, Homes,
                                    Releasers);
    if (Choice) {
      Found.Teardown = Known.teardownOf(Found.Home = Choice, In);
      return Found.IsOneChoice = true;
    }
    Aftermath Next(All, Known, All.of(In), Creation);
    Releasers.remove_if(
        [&](const Function *Each) { return !Next.mayBeEndedBy(*Each, Held); });
    return Releasers.empty() && (Found.Missed = Next.missedEnd()).Call;
  }

  /// Tells whether they are all there is, in which case they stay.
  bool dropReplacers(const SetVector<NodeId> &Held,
                     Functions &Releasers) const {
    Functions Final = Releasers;
    Final.remove_if([&](const Function *Each) {
      return onlyReplaces(All, Known, *Each, *Found.Teardown, Held);
    });
    if (Final.empty())
      return !Releasers.empty();
    Releasers = Final;
    return false;
  }

  /// Of those that its function makes in that node.
  bool isFirstCreation() const {
    return &Creation == &*find_if(All.of(In).Events, [&](const Event &Each) {
      return Each.Did.Does == Action::Creates &&
             All.Graph.find(Each.Node) == All.Graph.find(Creation.Node);
    });
  }

  /// Something releases it, but one program or one teardown does not.
  bool isForgotten(const Functions &Releasers, bool Homeless) {
    bool InSight = !(Marks & (Escaped | Carried));
    if (InSight && !Homeless &&
        (Found.Forgetful = Known.programWithout(Releasers, In))) {
      Found.NeverRun = Releasers.front();
      return true;
    }
    if (InSight && !Homeless && Homes.size() == 1 &&
        (Found.Omitted =
             findCarelessDisposal(All, Known, Found.Home, Releasers)))
      return true;
    Found.Careful = Releasers.front();
    Found.Teardown = InSight && Homes.size() == 1
                         ? Known.forgetfulTeardownOf(Found.Home, Releasers)
                         : nullptr;
    // That its twin frees the field shows that no unknown code does.
    if (!Found.Teardown)
      Found.Teardown = Known.forgetfulTwinOf(
          Found.Home, In, Found.Careful, Releasers,
          InSight && !Homeless && Homes.size() == 1 && !(Marks & HandedOut));
    return Found.Teardown;
  }

  /// The creating function itself gives it to its caller.
  bool isHandedOutHere() const {
    uint32_t Number = All.of(In).Number;
    return any_of(All.Graph.reach(Creation.Node, Number), [&](NodeId Node) {
      return All.Graph.isPrivateTo(Node, Number) &&
             (All.Graph.marksOf(Node) & HandedOut);
    });
  }

  Flows &All;
  const Owners &Known;
  const Function &In;
  const Event &Creation;
  unsigned Marks = 0;
  SetVector<Symbol> Homes;
  Fate Found;
};

} // namespace

Fate findFate(Flows &All, const Owners &Known, const FunctionFlow &Flow,
              const Event &Creation) {
  return CreatedHandle(All, Known, Flow, Creation).judge();
}

} // namespace mpilint::ownership
