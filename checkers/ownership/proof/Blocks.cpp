// Takes a state through the blocks of one function, until its loops are stable.

#include "checkers/ownership/proof/Follower.h"

#include "checkers/link/Spelling.h"

#include <set>

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership::proof {

/// Each edge keeps its latest state, which covers its earlier ones. Only the
/// head of a loop accumulates.
class Follower::Solver {
public:
  Solver(Follower &Owner, BlockId Start)
      : Owner(Owner), In(Owner.here()), Graph(Owner.shapeOf(In)), Start(Start) {
  }

  Paths solve(size_t FirstStatement, Memory State, Entries *Seen) {
    if (Seen)
      Seen->insert_or_assign(Start, State);
    pass(Start, FirstStatement, std::move(State), FirstPass);
    while (!Pending.empty() && Owner.spend()) {
      BlockId Id = Graph.Order[Pending.extract(Pending.begin()).value()];
      Paths Now = stateAt(Id);
      if (!Now)
        continue;
      if (Seen)
        if (auto [Entry, IsNew] = Seen->try_emplace(Id, *Now); !IsNew)
          Id == Start ? (void)Entry->second.join(*Now)
                      : (void)(Entry->second = *Now);
      pass(Id, 0, std::move(*Now), Id);
    }
    return Owner.Found.Stopped ? std::nullopt : merge(Returns);
  }

private:
  /// Stands for the start's block, whose first pass no later one covers.
  static constexpr BlockId FirstPass = UINT32_MAX;
  using Edges = std::map<std::pair<BlockId, unsigned>, Memory>;
  struct Arrivals {
    Edges Forward, Backward;
    /// For the head of a loop.
    Paths Stable;
    uint32_t Loop = 0;
  };

  Paths merge(const Edges &Ways) {
    Paths All;
    for (const Memory &State : make_second_range(Ways))
      if (!All)
        All = State;
      else if (Owner.spend(State.cells().size()))
        All->join(State);
    return All;
  }

  /// None if the block has nothing new to see.
  Paths stateAt(BlockId Id) {
    Arrivals &Here = Blocks[Id];
    if (!Graph.Heads.test(Id))
      return merge(Here.Forward);
    bool Changed = false;
    for (Edges *Ways : {&Here.Forward, &Here.Backward})
      if (Paths New = merge(std::exchange(*Ways, {}))) {
        if (Here.Stable) {
          Owner.spend(New->cells().size());
          Changed |= Here.Stable->join(*New, Here.Loop);
        } else {
          Here = {{}, std::move(Here.Backward), New, ++Owner.LoopsSeen};
          Changed = true;
        }
      }
    return Changed ? Here.Stable : std::nullopt;
  }

  void arrive(BlockId From, BlockId Label, unsigned Side, Memory State) {
    BlockId To = In.Blocks[From].Successors[Side];
    Arrivals &There = Blocks[To];
    Pending.insert(Graph.Rank[To]);
    if (Graph.Rank[To] <= Graph.Rank[From]) {
      There.Backward.insert_or_assign({Label, Side}, std::move(State));
      return;
    }
    if (!Graph.Heads.test(To)) {
      There.Forward.insert_or_assign({Label, Side}, std::move(State));
      return;
    }
    // An inner loop starts afresh in each pass of an outer one, unless paths
    // also start inside it.
    Edges &Kept = Entrances[To];
    Kept.insert_or_assign({Label, Side}, std::move(State));
    if (Graph.Rank[To] > Graph.Rank[Start])
      There = {};
    There.Forward = Kept;
  }

  void pass(BlockId Id, size_t FirstStatement, Memory State, BlockId Label) {
    const Block &Here = In.Blocks[Id];
    for (const Stmt &Each : drop_begin(Here.Statements, FirstStatement))
      if (!Owner.execute(Each, State))
        return;
    if (Here.Exit == ExitKind::Jump)
      return arrive(Id, Label, 0, std::move(State));
    if (Here.Exit != ExitKind::Branch) {
      if (Owner.leave(Here, State))
        Returns.insert_or_assign({Label, 0}, std::move(State));
      return;
    }
    Value Condition = Owner.evaluate(Here.Value, State);
    Memory Otherwise = State;
    bool Holds = State.assume(Condition, true);
    bool Fails = Otherwise.assume(Condition, false);
    // The block may have changed anything before it threw. Once there is a
    // handle, that is judged at the call that throws.
    if (startsTry(In, Here) && !Owner.Exists)
      Otherwise.forget([&](const Cell &One, bool) {
        const Atom &Object = Owner.Table[One.At.Base];
        return Object.Lent || !Object.Frame || Object.Frame == &In;
      });
    if (Holds && Fails && Owner.Exists)
      State.LastFork = Otherwise.LastFork = {&In, &Here};
    if (Holds)
      arrive(Id, Label, 0, std::move(State));
    if (Fails)
      arrive(Id, Label, 1, std::move(Otherwise));
  }

  Follower &Owner;
  const Function &In;
  const Shape &Graph;
  BlockId Start;
  std::map<BlockId, Arrivals> Blocks;
  /// The forward edges into the heads of loops.
  std::map<BlockId, Edges> Entrances;
  Edges Returns;
  /// By rank.
  std::set<uint32_t> Pending;
};

const Follower::Shape &Follower::shapeOf(const Function &In) {
  auto [Entry, IsNew] = Shapes.try_emplace(&In);
  Shape &Graph = Entry->second;
  if (!IsNew)
    return Graph;
  BitVector Seen(In.Blocks.size());
  Seen.set(0);
  // The last successor is the way out of a loop, and is ranked after the loop.
  SmallVector<std::pair<BlockId, size_t>> Stack = {
      {0, In.Blocks[0].Successors.size()}};
  while (!Stack.empty()) {
    auto &[Top, Left] = Stack.back();
    if (Left == 0) {
      Graph.Order.push_back(Stack.pop_back_val().first);
    } else if (BlockId Next = In.Blocks[Top].Successors[--Left];
               !Seen.test(Next)) {
      Seen.set(Next);
      Stack.emplace_back(Next, In.Blocks[Next].Successors.size());
    }
  }
  std::ranges::reverse(Graph.Order);
  Graph.Rank.resize(In.Blocks.size());
  Graph.Heads.resize(In.Blocks.size());
  for (auto [Rank, Id] : enumerate(Graph.Order))
    Graph.Rank[Id] = Rank;
  for (auto [Id, Each] : enumerate(In.Blocks)) {
    Graph.Size += 1 + Each.Statements.size();
    for (BlockId Next : Each.Successors)
      if (Graph.Rank[Next] <= Graph.Rank[Id])
        Graph.Heads.set(Next);
  }
  return Graph;
}

Follower::Paths Follower::run(BlockId Start, size_t FirstStatement,
                              Memory State, Entries *Seen) {
  return Solver(*this, Start).solve(FirstStatement, std::move(State), Seen);
}

bool Follower::leave(const Block &Last, Memory &State) {
  const Function &In = here();
  if (Last.Exit == ExitKind::Throw && Exists)
    unwind(State, "an exception is thrown at " + lineOf(Last.Where));
  if (Exists && Code.jumpsAway(In, Last))
    giveUp("control leaves through " + quotedCallee(Last.Statements.back()) +
           " at " + lineOf(Last.Where));
  if (Last.Exit != ExitKind::Return)
    return false;

  const Expr &Returned = In[Last.Value];
  Contents Result = contentsOf(
      Last.Value,
      Returned.Kind == ExprKind::Load ? Returned.Value : sizeof(void *), State);
  // For main to return an error without finalizing is one way to abort.
  if (In.Kind == FunctionKind::Main && Result.size() == 1 &&
      !Code.isNearCallback(In, Trait::Finalizes) &&
      !State.Known.mayDiffer(Result[0].Holds, {}, Range::zero()))
    return false;
  State.discard([&](AtomId Object) { return Table[Object].Frame == &In; });
  State.write(Table.result(In), 0, Result);
  if (Exists && !State.holdsHandle() && !Decisive.At)
    Decisive = State.LastFork;
  return keepsHandle(State, formatv("'{0}' may return at line {1} without "
                                    "releasing it",
                                    In.Name.text(), Last.Where.Line));
}

} // namespace mpilint::ownership::proof
