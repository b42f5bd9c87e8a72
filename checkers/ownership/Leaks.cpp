#include "checkers/ownership/Leaks.h"

#include "checkers/facts/Printing.h"
#include "checkers/link/Linkage.h"
#include "checkers/ownership/Contradictions.h"
#include "checkers/ownership/ControlFlow.h"
#include "checkers/ownership/Cursors.h"
#include "checkers/ownership/IdleCreations.h"
#include "checkers/ownership/Omissions.h"
#include "checkers/ownership/Order.h"
#include "checkers/ownership/Polling.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace mpilint::facts;
using mpilint::report::Verdict;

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

/// The block itself, or the last one before the loops around it.
BlockId outsideLoops(const Outline &Shape, BlockId At) {
  while (Shape.LoopOf[At] != NoBlock && Shape.Dominator[At] != NoBlock)
    At = Shape.Dominator[At];
  return At;
}

/// A destructor may be one that the user did not write.
std::string describeTeardown(const Function &Teardown) {
  return Teardown.Kind == FunctionKind::Destructor
             ? formatv("the destructor of '{0}'",
                       Teardown.Name.text().rsplit("::~").first)
                   .str()
             : "'" + Teardown.Name.str() + "'";
}

class CreatedHandle {
public:
  CreatedHandle(Flows &All, const Owners &Known, const FunctionFlow &Flow,
                const Event &Creation)
      : All(All), Known(Known), In(*Flow.Definition), Creation(Creation) {}

  /// No more follows from false than that this analysis cannot show a leak.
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
    Home = link::homeIn(In, Place = placeOf(In, Creation));
    for (Symbol Each : Homes)
      if (!Home && (Known.teardownOf(Each, In) || All.Linked.findGlobal(Each)))
        Home = Each;
    Teardown = Home ? Known.teardownOf(Home, In) : nullptr;

    Functions Releasers = Known.releasersOf(Held, Creation.Did);
    // The path analysis follows the tests of a function's own requests.
    if (Creation.Did.Kind == model::HandleKind::Request && Home &&
        Known.isSealed(In) && !(Marks & (Escaped | Carried)) &&
        (LoneTest = findLoneTest(All, Held, Releasers)))
      return true;
    // That the project uses it so shows that no unknown code waits on it.
    if (Creation.Did.Kind == model::HandleKind::Request &&
        !Creation.Did.Persistent && Held.size() == 1 && !(Marks & Shifted) &&
        (Missed.Call = findScratchWait(All, All.of(In), Creation, Releasers)))
      return true;
    bool InSight =
        !(Marks & (Escaped | Carried)) && !Homeless &&
        all_of(Homes, [&](Symbol Each) { return Known.isClosed(Each, In); });
    // Freeing a persistent request does not complete it.
    if (InSight && Creation.Did.Persistent && Home && !Releasers.empty() &&
        (Unawaited = findUnawaitedStart(Held, Releasers)))
      return true;
    // That its neighbour needs a free here shows that no unknown code makes
    // one.
    if (Homes.size() == 1 && !Homeless && !Releasers.empty() &&
        (Omitted = findCarelessRenewal(All, Known, All.of(In), Creation)))
      return true;
    if (Teardown && Releasers.contains(&In) &&
        onlyUndoes(All, All.of(In), Creation, Held))
      Releasers.remove(&In);
    size_t Candidates = Releasers.size();
    if (InSight && !Releasers.empty() && isOutOfOrder(Held, Releasers))
      return true;
    // What replaces this handle frees it, and the others get the next one.
    if (!Releasers.empty() && Releasers.size() < Candidates && Teardown &&
        all_of(Releasers, [&](const Function *Each) {
          return onlyReplaces(All, Known, *Each, *Teardown, Held);
        }))
      return false;
    if (Home && Teardown && dropReplacers(Held, Releasers) && InSight &&
        !isLeftToUsers())
      return (Replacer = Releasers.front());
    if (any_of(Releasers, [&](const Function *Each) {
          return Known.runTogether(In, *Each);
        }))
      return Home && isForgotten(Releasers, Homeless);
    CarriedAway = Marks & Carried;
    NeverRun = Releasers.empty() ? nullptr : Releasers.front();
    return InSight && !isLeftToUsers();
  }

  /// Its paths cannot show where it goes either.
  bool isCarried() const { return CarriedAway; }

  /// The warning at an earlier creation stands for it too.
  bool isCovered() const { return Skip && !isFirstCreation(); }

  bool isUnawaited() const { return Unawaited; }
  bool isKeptInGlobal() const { return Home && All.Linked.findGlobal(Home); }

  report::Finding describe(bool Repeats) const {
    const Variable *Local = localAt(In, Place);
    report::Leak Leaked{.Kind = *Creation.Did.Kind,
                        .Place = isKeptInGlobal() ? report::Home::Global
                                 : Home           ? report::Home::Field
                                 : Local && Local->Name
                                     ? report::Home::Local
                                     : report::Home::Temporary,
                        .Owner = Home.str(),
                        .Repeats = Repeats};
    if (IsOneChoice)
      Leaked.Name = shortName(Home).str();
    else if (link::homeIn(In, Place) || (Local && Local->Name))
      Leaked.Name =
          Creation.Did.Array ? spellArray(Place) : spellObject(In, Place);
    const model::HandleTraits &Kind = model::traitsOf(Leaked.Kind);
    std::string Subject =
        Leaked.Name.empty()
            ? formatv("new {0}", Kind.Noun).str()
            : formatv("{0} '{1}'", Kind.Noun, Leaked.Name).str();
    std::string_view Verb = Creation.Did.Persistent ? "freed" : Kind.Released;
    report::Finding Leak{
        .Where = Creation.Call->Where.location(),
        .Message = Careful ? formatv("{0} is not {1} by '{2}'", Subject, Verb,
                                     Teardown->Name.text())
                                 .str()
                           : formatv(LoneTest ? "{0} may never be {1}"
                                              : "{0} is never {1}",
                                     Subject, Verb)
                                 .str(),
        .Function = In.Name.str()};
    bool IsRenewed = Omitted && Omitted->At == Creation.Call;
    if (Omitted)
      Leak.Message = IsRenewed ? formatv("{0} is overwritten before it is {1}",
                                         Subject, Verb)
                                     .str()
                               : formatv("{0} is not {1} by '{2}'", Subject,
                                         Verb, Omitted->In->Name.text())
                                     .str();
    if (Unawaited)
      Leak.Message = Subject + " is started, but never completed";
    else if (Skip)
      Leak.Message = formatv("one of the requests in '{0}' is never completed",
                             spellArray(In[Place].Left));
    else if (Repeats)
      Leak.Message += "; the leak repeats";

    auto Note = [&](Position Where, std::string Message) {
      Leak.Notes.push_back({Where.location(), std::move(Message)});
    };
    if (const Stmt *Inner = innermostCreation(); Inner != Creation.Call)
      Note(Inner->Where, formatv("the {0} is created here", Kind.Noun));
    if (Omitted && !IsRenewed)
      Note(Omitted->At->Where, "the memory that holds it is freed here");
    if (Omitted)
      Note(Omitted->Example->Where,
           IsRenewed ? "this frees the old handle of its neighbour, so the "
                       "function may run again"
                     : "it is released here before the same memory is freed");
    else if (LoneTest)
      Note(LoneTest->Where,
           "it is tested here, but nothing waits for that to succeed");
    else if (Unawaited)
      Note(Unawaited->Where, "no wait or test can follow this start");
    else if (Skip)
      Note(Skip->Where, "the counter goes past it here, without a wait");
    else if (Missed.Call)
      Note(Missed.Call->Where,
           Missed.IsElsewhere
               ? "this call only gets the handle of another object"
               : "this call only gets a handle that has taken its place");
    else if (Forgetful)
      Note(Forgetful->Main->Where,
           formatv("this program never calls '{0}', which would release it",
                   NeverRun->Name.text()));
    else if (NeverRun)
      Note(NeverRun->Where,
           formatv("'{0}' would release it, but is never called",
                   NeverRun->Name.text()));
    else if (Teardown)
      Note(Teardown->Where,
           formatv("{0} does not release '{1}'", describeTeardown(*Teardown),
                   shortName(Home)));
    else if (Leaked.Place == report::Home::Local)
      Note(Local->ScopeEnd,
           formatv("'{0}' goes out of scope here", Local->Name.text()));
    if (Careful)
      Note(Careful->Where, formatv("'{0}' does", Careful->Name.text()));
    if (Replacer)
      Note(Replacer->Where, formatv("'{0}' does so only to make a new one",
                                    Replacer->Name.text()));
    Leaked.Mendable = !LoneTest && !Unawaited && !Skip && !Missed.Call &&
                      !Replacer && !IsOneChoice && !Omitted;
    if (Teardown && !NeverRun) {
      Leaked.Teardown = Teardown->Id.str();
      Leaked.TeardownAt = Teardown->Where.location();
    }
    Leak.Leaked = std::move(Leaked);
    return Leak;
  }

private:
  /// A library's caller gets it, and may be meant to release it.
  bool isLeftToUsers() const {
    bool InGlobal = isKeptInGlobal() && link::homeIn(In, Place);
    return (Marks & HandedOut) && !Known.isSealed(In) &&
           !(InGlobal && Known.isInWholeExecutable(In)) &&
           (!Teardown || (isHandedOutHere() && !InGlobal));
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
        (Skip = findSkippedWait(All, All.of(In), Node, Releasers)))
      return true;
    if (isLeftToUsers())
      return false;
    if (Symbol Choice =
            Held.size() == 1 ? findUnreleasedChoice(Releasers) : Symbol()) {
      Teardown = Known.teardownOf(Home = Choice, In);
      return IsOneChoice = true;
    }
    Aftermath Next(All, Known, All.of(In), Creation);
    Releasers.remove_if(
        [&](const Function *Each) { return !Next.mayBeEndedBy(*Each, Held); });
    return Releasers.empty() && (Missed = Next.missedEnd()).Call;
  }

  /// Tells whether they are all there is, in which case they stay.
  bool dropReplacers(const SetVector<NodeId> &Held,
                     Functions &Releasers) const {
    Functions Final = Releasers;
    Final.remove_if([&](const Function *Each) {
      return onlyReplaces(All, Known, *Each, *Teardown, Held);
    });
    if (Final.empty())
      return !Releasers.empty();
    Releasers = Final;
    return false;
  }

  /// Of the arrays that the creation's pointer may lead to, one that no release
  /// names. The graph has one node for them all.
  Symbol findUnreleasedChoice(const Functions &Releasers) const {
    NodeId Node = All.Graph.find(Creation.Node);
    const Variable *Pointer = localAt(In, Place);
    if (!Pointer || Homes.size() < 2 || (All.Graph.marksOf(Node) & Shifted) ||
        any_of(Homes, [&](Symbol Each) {
          return All.Graph.find(All.nodeOf(Each)) != Node;
        }))
      return {};
    DenseSet<Symbol> Named;
    for (const Function *Releaser : Releasers)
      for (const Event &Each : All.of(*Releaser).Events)
        if (All.Graph.find(Each.Node) == Node &&
            (Each.Did.Does == Action::Releases ||
             (Each.Did.Does == Action::Completes && !Creation.Did.Persistent)))
          Named.insert(link::homeIn(*Releaser, addressOf(Each)));
    if (Named.contains(Symbol()))
      return {};
    for (const Block &Part : In.Blocks)
      for (const Stmt &Step : Part.Statements)
        if (Symbol Choice = link::homeIn(In, Step.Value);
            Step.Kind == StmtKind::Store &&
            In[Step.Target].Kind == ExprKind::Local &&
            localAt(In, Step.Target) == Pointer && Homes.contains(Choice) &&
            !Named.contains(Choice))
          return Choice;
    return {};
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
        (Forgetful = Known.programWithout(Releasers, In))) {
      NeverRun = Releasers.front();
      return true;
    }
    if (InSight && !Homeless && Homes.size() == 1 &&
        (Omitted = findCarelessDisposal(All, Known, Home, Releasers)))
      return true;
    Careful = Releasers.front();
    Teardown = InSight && Homes.size() == 1
                   ? Known.forgetfulTeardownOf(Home, Releasers)
                   : nullptr;
    // That its twin frees the field shows that no unknown code does.
    if (!Teardown)
      Teardown = Known.forgetfulTwinOf(
          Home, In, Careful, Releasers,
          InSight && !Homeless && Homes.size() == 1 && !(Marks & HandedOut));
    return Teardown;
  }

  /// The call in the factory, or in that one's factory, if there is just one.
  const Stmt *innermostCreation() const {
    const Function *Caller = &In;
    for (const Stmt *Call = Creation.Call;;) {
      Targets Callees = All.Linked.targetsOf(*Caller, *Call);
      if (Callees.Definitions.size() != 1)
        return Call;
      const FunctionFlow &Factory = All.of(*Callees.Definitions[0]);
      auto Made = make_filter_range(Factory.Events, [&](const Event &Each) {
        return Each.PassedUp && Each.Did.Kind == Creation.Did.Kind;
      });
      if (Factory.Summary.Wraps || Factory.Number >= All.of(*Caller).Number ||
          !hasSingleElement(Made))
        return Call;
      Caller = Factory.Definition;
      Call = Made.begin()->Call;
    }
  }

  /// The creating function itself gives it to its caller.
  bool isHandedOutHere() const {
    uint32_t Number = All.of(In).Number;
    return any_of(All.Graph.reach(Creation.Node, Number), [&](NodeId Node) {
      return All.Graph.isPrivateTo(Node, Number) &&
             (All.Graph.marksOf(Node) & HandedOut);
    });
  }

  /// An array is named by its pointer.
  std::string spellArray(ExprId Start) const {
    return spellObject(In, In[Start].Kind == ExprKind::Load ? In[Start].Left
                                                            : Start);
  }

  Flows &All;
  const Owners &Known;
  const Function &In;
  const Event &Creation;
  ExprId Place = UnknownExpr;
  unsigned Marks = 0;
  bool CarriedAway = false, IsOneChoice = false;
  SetVector<Symbol> Homes;
  Symbol Home;
  const Function *Teardown = nullptr;
  /// A teardown that releases it, and a function that would if it were called.
  const Function *Careful = nullptr, *NeverRun = nullptr;
  /// The executable in which it is not called, if others call it.
  const Program *Forgetful = nullptr;
  /// A function that releases it only before it creates the next.
  const Function *Replacer = nullptr;
  const Stmt *LoneTest = nullptr;
  /// A start that nothing completes, and a step past its element.
  const Stmt *Unawaited = nullptr, *Skip = nullptr;
  MissedEnd Missed;
  std::optional<Omission> Omitted;
};

} // namespace

std::vector<report::Location>
findLeaks(Flows &All, const Owners &Known, const FunctionFlow &Flow,
          Repetition Runs, const Options &Settings, report::Results &Out) {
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
    CreatedHandle Site(All, Known, Flow, Each);
    if (!Site.leaks()) {
      if (Site.isCarried())
        Settled.push_back(Where);
      else
        Open.insert(Where);
      continue;
    }
    if (Site.isCovered()) {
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
    // A global that is created only sometimes is most likely a cache.
    bool RepeatsHere = repeats(In, InLoop, Each.Block, placeOf(In, Each));
    bool Cached =
        Site.isKeptInGlobal() && !RepeatsHere &&
        !Control.isUnavoidable(outsideLoops(All.shapeOf(In), Each.Block));
    bool Repeats = !Cached && (RepeatsHere || Runs == Repetition::Repeats);
    bool Once = Cached || (!Repeats && Runs == Repetition::Once);
    bool Silent = Aborts || !Settings.enabled(report::Rule::HandleLeak) ||
                  Settings.IgnoredKinds.contains(*Each.Did.Kind) ||
                  (Once && Settings.IgnoreOnceOnly);
    if (Silent) {
      Settled.push_back(Where);
    } else {
      Reported.insert(Where);
      Out.Findings.push_back(Site.describe(Repeats));
      Out.Findings.back().Level = report::severityOfLeak(
          {.Repeats = Repeats,
           .Once = Once,
           .Transfers = Each.Did.Kind == model::HandleKind::Request &&
                        (!Each.Did.Persistent || Site.isUnawaited())});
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
