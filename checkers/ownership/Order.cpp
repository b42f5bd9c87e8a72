#include "checkers/ownership/Order.h"

#include "checkers/link/Linkage.h"
#include "checkers/model/CLibrary.h"
#include "checkers/ownership/Addresses.h"
#include "checkers/ownership/Callers.h"
#include "checkers/ownership/ControlFlow.h"
#include "checkers/ownership/Cursors.h"
#include "checkers/ownership/Elsewhere.h"
#include "checkers/ownership/Events.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

/// In statements, for one creation.
constexpr int64_t MostSteps = 100'000;

/// It may return again, from anywhere.
bool returnsTwice(const Function &In, const Stmt &Step) {
  return Step.Kind == StmtKind::Call && Step.From == Origin::Inert &&
         model::libraryRoleOf(In.calleeOf(Step).text()) ==
             model::LibraryRole::ReturnsTwice;
}

} // namespace

/// Goes back from a call that ends a handle, until each path has passed a
/// statement that fills the call's place.
class Aftermath::Search {
public:
  Search(Flows &All, const Owners &Known, const FunctionFlow &Home,
         const Event &Origin)
      : All(All), Known(Known), Home(Home), Origin(Origin),
        Node(All.Graph.find(Origin.Node)) {}

  /// Whether the origin's handle may still be there.
  bool finds(const FunctionFlow &Flow, const Event &End) {
    Point From(End.Block, End.Call);
    ExprId Address = addressOf(End);
    if (!Address)
      return true;
    if (All.Graph.find(End.Node) != Node) {
      // `old = type; ...; MPI_Type_free(&old)` ends what the copy has read.
      const Function &In = *Flow.Definition;
      std::optional<Point> Copy = onlyCopyTo(In, Address, *End.Call);
      Address = Copy ? In[Copy->second->Value].Left : UnknownExpr;
      if (!Copy || End.Whole || !link::homeIn(In, Address) ||
          In[Address].Kind == ExprKind::Load ||
          In[Address].Kind == ExprKind::Index ||
          All.Graph.find(All.nodeOf(In[Address].Name)) != Node)
        return true;
      From = *Copy;
    }
    if (Leading.empty())
      prepare();
    Place = Address;
    IsElsewhere = isElsewhere(All, Home, Origin, Flow, Place);
    if (IsElsewhere || (IsConfined && &Flow != &Home))
      return false;
    Ender = &Flow;
    Target = &End;
    IsFixed = Fixed && !IsHidden && isSingle(End) &&
              fixedPlaceOf(*Flow.Definition, Place) == Fixed;
    // The path analysis judges these, and says more.
    if ((IsPrivate && !Filled) || IsReplacedAtOnce)
      return true;
    Callees.clear();
    DenseSet<const Function *> Ascended;
    return findsBefore(Flow, From, Ascended);
  }

  Flows &All;
  const Owners &Known;
  const FunctionFlow &Home;
  const Event &Origin;
  /// The last end is of another place altogether.
  bool IsElsewhere = false;

private:
  enum Outcome : uint8_t { Replaced, Unchanged, Found };
  /// Just before the statement.
  using Point = std::pair<BlockId, const Stmt *>;

  static Point endOf(const Function &In, BlockId At) {
    return {At, ArrayRef(In.Blocks[At].Statements).end()};
  }

  /// The one statement that gives the local its value, if that is a copy and
  /// only the end has the local's address.
  static std::optional<Point> onlyCopyTo(const Function &In, ExprId Local,
                                         const Stmt &End) {
    if (In[Local].Kind != ExprKind::Local ||
        In[Local].Value < In.ParameterCount)
      return std::nullopt;
    auto IsIt = [&](ExprId Id) { return areAlike(In, Id, Local); };
    std::optional<Point> Copy;
    for (auto [Id, Part] : enumerate(In.Blocks))
      for (const Stmt &Step : Part.Statements) {
        if (&Step != &End &&
            (IsIt(Step.Value) || any_of(Step.Arguments, [&](auto &Given) {
               return IsIt(Given.Value);
             })))
          return std::nullopt;
        if (!IsIt(Step.Target))
          continue;
        if (Copy || Step.Kind != StmtKind::Store ||
            In[Step.Value].Kind != ExprKind::Load)
          return std::nullopt;
        Copy = Point(Id, &Step);
      }
    return Copy;
  }

  static SmallVector<Point> exitsOf(const Function &In) {
    SmallVector<Point> Exits;
    for (auto [Id, Part] : enumerate(In.Blocks))
      if (Part.Exit == ExitKind::Return || Part.Exit == ExitKind::Throw)
        Exits.push_back(endOf(In, Id));
    return Exits;
  }

  void prepare() {
    const Function &In = *Home.Definition;
    Leading = withCallers(All.Linked, Known.creatorsOf(Node).getArrayRef());
    Leading.set_union(withCallers(All.Linked, &In));
    IsHidden = any_of(Leading, [&](const Function *Each) {
      return All.Linked.isAddressTaken(*Each) || !Each->Overrides.empty() ||
             Each->Kind >= FunctionKind::Startup;
    });
    IsPrivate = All.Graph.isPrivateTo(Node, Home.Number);
    IsReplacedAtOnce = any_of(Home.Events, [&](const Event &Each) {
      return Each.Did.Does == Action::Creates && Each.Block == Origin.Block &&
             Each.Call > Origin.Call &&
             areAlike(In, addressOf(Each), addressOf(Origin)) &&
             In[addressOf(Origin)].Kind != ExprKind::Index;
    });
    if (mayComeBack(All, Node))
      return;
    if (Known.isInWholeExecutable(In) && !Origin.Whole &&
        none_of(Known.homesOf(Node), [&](Symbol Field) {
          return Known.isCopiedWhole(recordOf(Field));
        }))
      Fixed = fixedPlaceOf(In, addressOf(Origin));
    for (const Refill &Each : refillsIn(Home))
      if (is_contained(Each.Creations, Origin.Call) && staysPut(In, Each.Array))
        Filled = Each;
    IsConfined = Filled && !IsPrivate && !IsHidden && !outlastsRefills();
  }

  /// It runs only after an MPI call has failed.
  bool handlesFailure(const FunctionFlow &Flow, BlockId At) {
    auto [Entry, IsNew] = Succeeding.try_emplace(&Flow);
    if (IsNew)
      Entry->second = ControlFlow(*Flow.Definition, Flow.Statuses, {})
                          .reach({0}, {}, /*OnlyOnSuccess=*/true);
    return !Entry->second.test(At);
  }

  bool isSingle(const Event &End) const {
    const Global *Variable = All.Linked.findGlobal(Fixed->first);
    return !End.Whole ||
           (Variable &&
            Variable->Size == All.Linked.unitOf(*Home.Definition).HandleSize);
  }

  /// Other functions may run while the origin's handle is in its array.
  bool outlastsRefills() {
    const Function &In = *Home.Definition;
    Symbol Name = link::homeIn(In, Filled->Array);
    SmallVector<Point> Ways = exitsOf(In);
    for (auto [Id, Part] : enumerate(In.Blocks))
      for (const Stmt &Step : Part.Statements) {
        if (Step.Kind != StmtKind::Call || Step.From == facts::Origin::Mpi ||
            Step.From == facts::Origin::Inert)
          continue;
        Targets Runs = All.Linked.namedTargetsOf(In, Step);
        if (Runs.Definitions.empty() || Runs.Unseen ||
            any_of(Runs.Definitions, [&](const Function *Each) {
              const CallEffects &Summary = All.of(*Each).Summary;
              return Summary.TouchesAnything ||
                     is_contained(Summary.Touches, Name);
            }))
          Ways.emplace_back(Id, &Step);
      }
    Ender = &Home;
    Target = &Origin;
    Place = addressOf(Origin);
    return !Name || goBack(Home, Ways) == Found;
  }

  ArrayRef<Refill> refillsIn(const FunctionFlow &Flow) {
    auto [Entry, IsNew] = Refills.try_emplace(&Flow);
    if (IsNew)
      Entry->second = findRefills(All, Flow, Node);
    return Entry->second;
  }

  bool findsBefore(const FunctionFlow &Flow, Point At,
                   DenseSet<const Function *> &Ascended) {
    const Function &In = *Flow.Definition;
    Outcome Result = goBack(Flow, At);
    if (Result != Unchanged)
      return Result == Found;
    if (IsPrivate || IsConfined)
      return false;
    if (!IsFixed || All.Linked.isAddressTaken(In) || !In.Overrides.empty() ||
        In.Kind == FunctionKind::Shutdown || !Known.isInWholeExecutable(In) ||
        (In.Exported && In.Kind != FunctionKind::Main && !Known.isSealed(In)))
      return true;
    if (!Ascended.insert(&In).second)
      return false;
    for (const Function *Caller : All.Linked.callersOf(In))
      for (auto [Id, Part] : enumerate(Caller->Blocks))
        for (const Stmt &Step : Part.Statements)
          if (Step.Kind == StmtKind::Call &&
              is_contained(All.Linked.namedTargetsOf(*Caller, Step).Definitions,
                           &In) &&
              findsBefore(All.of(*Caller), {Id, &Step}, Ascended))
            return true;
    return false;
  }

  Outcome goBack(const FunctionFlow &Flow, ArrayRef<Point> From) {
    const Function &In = *Flow.Definition;
    if (In.Opaque || (Steps -= In.Blocks.size() / 8) < 0 ||
        any_of(In.Blocks, [](const Block &Part) { return Part.Handler; }))
      return Found;
    const Edges &Previous = Predecessors.contains(&In)
                                ? Predecessors[&In]
                                : Predecessors[&In] =
                                      reversed(successorsIn(In));
    Outcome Result = Replaced;
    BitVector Seen(In.Blocks.size());
    for (SmallVector<Point> Pending(From); !Pending.empty();) {
      auto [At, Last] = Pending.pop_back_val();
      Outcome Here = Unchanged;
      while (Here == Unchanged && Last != In.Blocks[At].Statements.data())
        Here = --Steps < 0 ? Found : pass(Flow, At, *--Last);
      if (Here == Found)
        return Found;
      if (Here == Replaced)
        continue;
      if (At == 0)
        Result = Unchanged;
      for (BlockId Before : Previous[At])
        if (!Seen.test(Before)) {
          Seen.set(Before);
          Pending.push_back(endOf(In, Before));
        }
    }
    return Result;
  }

  Outcome pass(const FunctionFlow &Flow, BlockId At, const Stmt &Step) {
    const Function &In = *Flow.Definition;
    if (&Step == Origin.Call || returnsTwice(In, Step))
      return Found;
    for (const Event &Each : eventsAt(Flow, At, Step))
      if (replaces(Flow, Each))
        return Replaced;
    if (IsFixed && Step.Assigns && In[Step.Value].Kind == ExprKind::Constant &&
        !Step.BySomeThreads && fixedPlaceOf(In, Step.Target) == Fixed)
      return Replaced;
    if (!IsFixed && Filled && restarts(Step))
      return Replaced;
    // A copy may bring it back.
    if (Step.Assigns && In[Step.Value].Kind != ExprKind::Constant &&
        mayBeInNode(In, Step.Target))
      return Found;
    // Any element will do where the whole array is filled again.
    if (!IsFixed && movesPlace(*Ender->Definition, Step, Place,
                               /*AnyElement=*/Filled.has_value()))
      return Found;
    return Step.Kind == StmtKind::Call && Step.From != facts::Origin::Mpi &&
                   Step.From != facts::Origin::Inert && !IsPrivate &&
                   !handlesFailure(Flow, At)
               ? passCall(In, Step)
               : Unchanged;
  }

  bool mayBeInNode(const Function &In, ExprId Address) const {
    Symbol Name = link::homeIn(In, Address);
    return Name ? is_contained(Known.homesOf(Node), Name)
                : In[Address].Kind != ExprKind::Local;
  }

  bool replaces(const FunctionFlow &Flow, const Event &Each) const {
    if (Each.Did.Does != Origin.Did.Does || !Each.Did.Always ||
        Each.Call->BySomeThreads || All.Graph.find(Each.Node) != Node)
      return false;
    const Function &In = *Flow.Definition;
    if (IsFixed)
      return !Each.Whole && fixedPlaceOf(In, addressOf(Each)) == Fixed;
    // With a refill to look for, the search goes on where the index changes.
    if ((Filled && isLaterElement(In, In[Place])) ||
        !areAlike(In, addressOf(Each), Place))
      return false;
    if (!Target->Whole)
      return !Each.Whole;
    // As with MPI_Startall and MPI_Waitall, the counts agree too.
    return Each.Whole && Each.Did.On == Target->Did.On &&
           areAlike(In, Each.Call->Arguments[0].Value,
                    Target->Call->Arguments[0].Value);
  }

  /// The array that the origin began to fill is filled from the start again.
  bool restarts(const Stmt &Step) {
    const Function &In = *Ender->Definition;
    for (const Refill &Each : refillsIn(*Ender)) {
      if (Each.Reset != &Step || !areAlike(In, Each.Array, arrayOf(In, Place)))
        continue;
      bool IsHome = Ender == &Home;
      Symbol Name = link::homeIn(In, Each.Array);
      if (IsHome
              ? !areAlike(In, Each.Array, Filled->Array)
              : !Name || Name != link::homeIn(*Home.Definition, Filled->Array))
        continue;
      return covers(Each);
    }
    return false;
  }

  /// The end takes no more elements than the refill has. Otherwise ranks with
  /// different roles may each make just one of the two fillings.
  bool covers(const Refill &Again) const {
    const Function &In = *Ender->Definition;
    auto IsCount = [&](ExprId Id) {
      const Expr &Count = In[Id];
      return areAlike(In, Id, Again.Bound) ||
             (Count.Kind == ExprKind::Load &&
              areAlike(In, Count.Left, Again.Reset->Target));
    };
    BlockId Loop = All.shapeOf(In).LoopOf[Target->Block];
    return (Ender == &Home && !Again.Bound && Again.Unconditional &&
            Again.Counter == Filled->Counter) ||
           (Target->Whole ? any_of(Target->Call->Arguments,
                                   [&](const Argument &Given) {
                                     return IsCount(Given.Value);
                                   })
                          : Loop != NoBlock && IsCount(boundOf(In, Loop)));
  }

  Outcome passCall(const Function &In, const Stmt &Call) {
    Targets Runs = All.Linked.namedTargetsOf(In, Call);
    if (!IsFixed)
      return (Runs.Unseen && IsHidden) ||
                     any_of(Runs.Definitions,
                            [&](const Function *Each) {
                              return Leading.contains(Each) ||
                                     mayMovePlace(*Each);
                            })
                 ? Found
                 : Unchanged;
    Outcome Result =
        Runs.Unseen || Runs.Definitions.empty() ? Unchanged : Replaced;
    for (const Function *Each : Runs.Definitions)
      Result = std::max(Result,
                        Leading.contains(Each) ? outcomeOf(*Each) : Unchanged);
    return Result;
  }

  bool mayMovePlace(const Function &Callee) const {
    const Function &In = *Ender->Definition;
    const CallEffects &Summary = All.of(Callee).Summary;
    return (Summary.TouchesAnything && IsHidden) ||
           is_contained(Summary.Touches, link::homeIn(In, Place)) ||
           hasNonlocalIndex(In, Place);
  }

  Outcome outcomeOf(const Function &Callee) {
    if (auto [Entry, IsNew] = Callees.try_emplace(&Callee, Found); !IsNew)
      return Entry->second;
    Outcome Result = goBack(All.of(Callee), exitsOf(Callee));
    return Callees[&Callee] = Result;
  }

  NodeId Node;
  int64_t Steps = MostSteps;
  /// The functions whose calls may fill the node.
  Callers Leading;
  /// One of them runs where no call shows it.
  bool IsHidden = false;
  bool IsPrivate = false, IsReplacedAtOnce = false;
  /// Its own function fills the array again before any other can look.
  bool IsConfined = false;
  std::optional<FixedPlace> Fixed;
  /// The origin is the first of these creations.
  std::optional<Refill> Filled;
  std::map<const FunctionFlow *, std::vector<Refill>> Refills;
  std::map<const Function *, Edges> Predecessors;
  std::map<const FunctionFlow *, BitVector> Succeeding;

  // These belong to one end.
  const FunctionFlow *Ender = nullptr;
  const Event *Target = nullptr;
  /// The address from which it gets its handle.
  ExprId Place = UnknownExpr;
  /// It and the origin have one fixed place, so the search can leave functions.
  bool IsFixed = false;
  DenseMap<const Function *, Outcome> Callees;
};

Aftermath::Aftermath(Flows &All, const Owners &Known, const FunctionFlow &Flow,
                     const Event &Origin)
    : Backwards(std::make_unique<Search>(All, Known, Flow, Origin)) {}

Aftermath::~Aftermath() = default;

bool Aftermath::mayBeEndedBy(const Function &Ender,
                             const SetVector<NodeId> &Held) {
  Flows &All = Backwards->All;
  const FunctionFlow &Flow = All.of(Ender);
  return any_of(Flow.Events, [&](const Event &Each) {
    if (!ends(Each, Backwards->Origin) ||
        !Held.contains(All.Graph.find(Each.Node)))
      return false;
    bool Finds = Backwards->finds(Flow, Each);
    if (!Missed.Call || &Flow == &Backwards->Home)
      Missed = {Each.Call, Backwards->IsElsewhere};
    return Finds;
  });
}

} // namespace mpilint::ownership
