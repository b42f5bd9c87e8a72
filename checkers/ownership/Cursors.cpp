#include "checkers/ownership/Cursors.h"

#include "checkers/ownership/ControlFlow.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

/// Of an expression.
constexpr unsigned MostLevels = 12;

bool isInteger(const Expr &E, int64_t Number) {
  return E.Kind == ExprKind::Integer && E.Value == Number;
}

std::optional<int64_t> localReadBy(const Function &In, ExprId Id) {
  const Expr &Read = In[plain(In, Id)];
  return Read.Kind == ExprKind::Load && In[Read.Left].Kind == ExprKind::Local
             ? std::optional(In[Read.Left].Value)
             : std::nullopt;
}

bool assigns(const Function &In, const Stmt &Step, int64_t Local) {
  return In[Step.Target].Kind == ExprKind::Local &&
         In[Step.Target].Value == Local;
}

bool increments(const Function &In, const Stmt &Step, int64_t Local) {
  const Expr &Sum = In[plain(In, Step.Value)];
  return Step.Kind == StmtKind::Store && assigns(In, Step, Local) &&
         Sum.Op == Operator::Add && localReadBy(In, Sum.Left) == Local &&
         isInteger(In[Sum.Right], 1);
}

bool resets(const Function &In, const Stmt &Step, int64_t Local) {
  return Step.Kind == StmtKind::Store && assigns(In, Step, Local) &&
         isInteger(In[Step.Value], 0);
}

/// A call at `array[i + j]`.
struct Visit {
  const Event *What;
  /// The statement that reads the counters. For `array[k++]` it is an earlier
  /// one, which saves the old value.
  const Stmt *Reader;
  SmallVector<int64_t, 3> Counters;
};

bool addCounters(const Function &In, ExprId Index, Visit &Into) {
  const Expr &Sum = In[plain(In, Index)];
  if (Sum.Op == Operator::Add && Into.Counters.size() < MostLevels)
    return addCounters(In, Sum.Right, Into) && addCounters(In, Sum.Left, Into);
  std::optional<int64_t> Local = localReadBy(In, Index);
  if (Local && !In.Locals[*Local].Name)
    for (const Stmt &Step : In.Blocks[Into.What->Block].Statements)
      if (Local && Step.Kind == StmtKind::Store && assigns(In, Step, *Local)) {
        Into.Reader = &Step;
        Local = localReadBy(In, Step.Value);
        break;
      }
  if (Local)
    Into.Counters.push_back(*Local);
  return Local && In.Locals[*Local].Name;
}

std::optional<Visit> visitOf(const Function &In, const Event &Each) {
  const Expr &Address = In[addressOf(Each)];
  Visit Found{&Each, Each.Call};
  if (Address.Kind != ExprKind::Index || !addCounters(In, Address.Right, Found))
    return std::nullopt;
  return Found;
}

/// Follows the paths from a reset to the first creation at the counter.
class RefillSearch {
public:
  RefillSearch(Flows &All, const FunctionFlow &Flow, NodeId Elements,
               ArrayRef<Visit> Creations)
      : All(All), Flow(Flow), In(*Flow.Definition), Elements(Elements),
        Creations(Creations) {}

  bool run(BlockId From, Refill &Found) {
    Start = From;
    Pending = {{From, Found.Reset - In.Blocks[From].Statements.data() + 1}};
    while (!Pending.empty())
      if (!follow(Pending.pop_back_val(), Found))
        return false;
    return !Found.Creations.empty();
  }

private:
  struct Point {
    BlockId Block;
    ptrdiff_t Statement = 0;
    /// On the way, the counter has moved or the old handles were dealt with.
    bool Used = false;
  };

  bool isInBranch(BlockId At) const {
    const Outline &Shape = All.shapeOf(In);
    SmallVector<BlockId> Shared = Shape.guardsOf(In, Start);
    return any_of(Shape.guardsOf(In, At), [&](BlockId Guard) {
      return Shape.LoopOf[Guard] != Guard && !is_contained(Shared, Guard);
    });
  }

  bool follow(Point At, Refill &Found) {
    const Block &Part = In.Blocks[At.Block];
    for (const Stmt &Step : drop_begin(Part.Statements, At.Statement)) {
      for (const Visit &Each : Creations)
        if (Each.Reader == &Step && Each.Counters.front() == Found.Counter) {
          ExprId Array = arrayOf(In, addressOf(*Each.What));
          Found.Array = Found.Array ? Found.Array : Array;
          Found.Creations.push_back(Each.What->Call);
          Found.Unconditional &= !isInBranch(At.Block);
          return !At.Used && areAlike(In, Array, Found.Array);
        }
      if (resets(In, Step, Found.Counter))
        return true;
      At.Used |= assigns(In, Step, Found.Counter);
      At.Used |= any_of(eventsAt(Flow, At.Block, Step), [&](const Event &Each) {
        return All.Graph.find(Each.Node) == Elements;
      });
    }
    for (BlockId Next : Part.Successors)
      if (Seen.insert({Next, At.Used}).second)
        Pending.push_back({Next, 0, At.Used});
    return true;
  }

  Flows &All;
  const FunctionFlow &Flow;
  const Function &In;
  NodeId Elements;
  ArrayRef<Visit> Creations;
  BlockId Start = 0;
  SmallVector<Point> Pending;
  DenseSet<std::pair<BlockId, unsigned>> Seen;
};

ExprId boundAfter(const Function &In, const Outline &Shape, BlockId At,
                  int64_t Counter) {
  if (In.Blocks[At].Exit != ExitKind::Jump)
    return UnknownExpr;
  BlockId Next = In.Blocks[At].Successors[0];
  return Shape.LoopOf[Next] == Next &&
                 localReadBy(In, In[In.Blocks[Next].Value].Left) == Counter
             ? boundOf(In, Next)
             : UnknownExpr;
}

/// A visit comes between the increment and the one before it, on every path.
bool followsVisit(const Function &In, const Outline &Shape, BlockId At,
                  const Stmt &Increment, ArrayRef<Visit> Visits,
                  const DenseSet<const Stmt *> &Increments) {
  ArrayRef<Stmt> Before(In.Blocks[At].Statements.data(), &Increment);
  for (;; Before = In.Blocks[At].Statements) {
    for (const Stmt &Step : reverse(Before)) {
      if (Increments.contains(&Step))
        return false;
      if (any_of(Visits, [&](auto &Each) { return Each.Reader == &Step; }))
        return true;
    }
    if ((At = Shape.Dominator[At]) == NoBlock)
      return false;
  }
}

} // namespace

ExprId addressOf(const Event &Each) {
  return Each.Did.On.Argument != Slot::Result && Each.Did.On.Depth == 1 &&
                 Each.Did.On.Argument < std::ssize(Each.Call->Arguments)
             ? Each.Call->Arguments[Each.Did.On.Argument].Value
             : UnknownExpr;
}

ExprId arrayOf(const Function &In, ExprId Address) {
  return In[Address].Kind == ExprKind::Index ? In[Address].Left : Address;
}

const Variable *localAt(const Function &In, ExprId Place) {
  while (In[Place].Kind == ExprKind::Index || In[Place].Kind == ExprKind::Load)
    Place = In[Place].Left;
  return In[Place].Kind == ExprKind::Local ? &In.Locals[In[Place].Value]
                                           : nullptr;
}

ExprId objectOf(const Function &In, ExprId Address) {
  while (In[Address].Kind == ExprKind::Index ||
         In[Address].Kind == ExprKind::Load)
    Address = In[Address].Left;
  return In[Address].Kind == ExprKind::Field ? In[Address].Left : UnknownExpr;
}

ArrayRef<Event> eventsAt(const FunctionFlow &Flow, BlockId Block,
                         const Stmt &Step) {
  auto Found = std::ranges::equal_range(
      Flow.Events, std::pair(Block, &Step), {},
      [](const Event &Each) { return std::pair(Each.Block, Each.Call); });
  return {Found.data(), Found.size()};
}

ExprId boundOf(const Function &In, BlockId Header) {
  const Expr &Test = In[In.Blocks[Header].Value];
  return Test.Op == Operator::Less ? Test.Right : UnknownExpr;
}

std::vector<Refill> findRefills(Flows &All, const FunctionFlow &Flow,
                                NodeId Elements) {
  const Function &In = *Flow.Definition;
  SmallVector<Visit> Creations;
  SmallSetVector<int64_t, 4> Counters;
  for (const Event &Each : Flow.Events)
    if (Each.Did.Does == Action::Creates && !Each.Call->BySomeThreads &&
        All.Graph.find(Each.Node) == Elements)
      if (std::optional<Visit> At = visitOf(In, Each);
          At && At->Counters.size() == 1) {
        Creations.push_back(*At);
        Counters.insert(At->Counters.front());
      }
  if (!Counters.empty())
    Counters.remove_if(
        [Lent = lentLocals(In)](int64_t Each) { return Lent.test(Each); });
  std::vector<Refill> Found;
  for (int64_t Counter : Counters)
    for (auto [Id, Part] : enumerate(In.Blocks))
      for (const Stmt &Step : Part.Statements) {
        if (!resets(In, Step, Counter))
          continue;
        Refill Next{&Step, Counter,
                    boundAfter(In, All.shapeOf(In), Id, Counter)};
        if (RefillSearch(All, Flow, Elements, Creations).run(Id, Next))
          Found.push_back(std::move(Next));
      }
  return Found;
}

std::vector<Refill> findPartialRefills(Flows &All, const FunctionFlow &Flow,
                                       NodeId Elements) {
  const Function &In = *Flow.Definition;
  const Outline &Shape = All.shapeOf(In);
  auto IsOnArray = [&](const Event &Each) {
    return All.Graph.find(Each.Node) == Elements;
  };
  std::vector<Refill> Found;
  for (const Event &Each : make_filter_range(Flow.Events, IsOnArray)) {
    BlockId Header = Shape.LoopOf[Each.Block];
    std::optional<Visit> At = visitOf(In, Each);
    if (Each.Did.Does != Action::Creates || Header == NoBlock || Header == 0 ||
        !At || At->Counters.size() > 1 ||
        any_of(Flow.Events, [&](const Event &Other) {
          return Other.Did.Does != Action::Creates && IsOnArray(Other) &&
                 Shape.Loops.at(Header).test(Other.Block);
        }))
      continue;
    BlockId Before = Shape.Dominator[Header];
    int64_t Counter = At->Counters.front();
    ArrayRef<Stmt> Steps = In.Blocks[Before].Statements;
    if (ExprId Bound = boundAfter(In, Shape, Before, Counter);
        Bound && !Steps.empty() && resets(In, Steps.back(), Counter))
      Found.push_back({&Steps.back(),
                       Counter,
                       Bound,
                       arrayOf(In, addressOf(Each)),
                       /*Unconditional=*/false,
                       {Each.Call}});
  }
  return Found;
}

std::optional<Tour> findTour(Flows &All, const FunctionFlow &Flow,
                             NodeId Elements,
                             function_ref<bool(Action)> Visits) {
  const Function &In = *Flow.Definition;
  SmallVector<Visit> Steps;
  SmallSetVector<int64_t, 4> Counters;
  for (const Event &Each : Flow.Events) {
    if (!Visits(Each.Did.Does) || All.Graph.find(Each.Node) != Elements)
      continue;
    std::optional<Visit> At = visitOf(In, Each);
    if (!At || !Each.Did.Always || Each.Whole)
      return std::nullopt;
    Counters.insert(At->Counters.begin(), At->Counters.end());
    Steps.push_back(*At);
  }
  const Outline &Shape = All.shapeOf(In);
  SmallVector<std::pair<BlockId, const Stmt *>> Moves;
  DenseSet<const Stmt *> Increments;
  for (int64_t Counter : Counters) {
    unsigned Resets = 0;
    for (auto [Id, Part] : enumerate(In.Blocks))
      for (const Stmt &Step : Part.Statements)
        if (increments(In, Step, Counter)) {
          Moves.emplace_back(Id, &Step);
          Increments.insert(&Step);
        } else if (assigns(In, Step, Counter)) {
          Resets += resets(In, Step, Counter) ? 1 : 2;
        }
    if (Resets != 1 || lentLocals(In).test(Counter))
      return std::nullopt;
  }
  Tour Found{.Visits = static_cast<unsigned>(Steps.size())};
  for (auto [Id, Step] : Moves)
    if (!followsVisit(In, Shape, Id, *Step, Steps, Increments))
      Found.Skips.push_back(Step);
  auto IsLast = [&](const Visit &Each) {
    return Shape.LoopOf[Each.What->Block] == NoBlock &&
           all_of(Moves, [&](auto Move) {
             return std::pair(Shape.PlaceInOrder[Move.first], Move.second) <
                    std::pair(Shape.PlaceInOrder[Each.What->Block],
                              Each.Reader);
           });
  };
  auto IsInLoop = [&](BlockId At) { return Shape.LoopOf[At] != NoBlock; };
  // Such a loop may only look for where to go on.
  if (any_of(make_first_range(Moves), IsInLoop) &&
      none_of(Steps,
              [&](const Visit &Each) { return IsInLoop(Each.What->Block); }))
    return std::nullopt;
  // Otherwise some visits stand in branches, or there are two rounds.
  if (Found.Visits + Found.Skips.size() !=
          Moves.size() + any_of(Steps, IsLast) ||
      none_of(Steps, [&](const Visit &Each) {
        return Each.Counters.size() == Counters.size();
      }))
    return std::nullopt;
  return Found;
}

} // namespace mpilint::ownership
