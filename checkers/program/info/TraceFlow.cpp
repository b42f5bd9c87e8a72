// Runs blocks to a fixed point, and steps into callees.

#include "checkers/program/info/Tracer.h"

using namespace mpilint::facts;

namespace mpilint::program::info {
namespace {

constexpr unsigned DeepestCall = 48;
constexpr unsigned LongestTable = 128;

/// Reverse postorder, with a loop's body before what follows the loop.
std::vector<BlockId> orderBlocks(const Function &Body) {
  std::vector<BlockId> Order;
  std::vector<bool> Seen(Body.Blocks.size());
  std::vector<std::pair<BlockId, size_t>> Stack;
  auto Visit = [&](BlockId Id) {
    if (!Seen[Id])
      Stack.emplace_back(Id, Body.Blocks[Id].Successors.size());
    Seen[Id] = true;
  };
  for (Visit(0); !Stack.empty();) {
    auto &[Id, Left] = Stack.back();
    if (Left > 0) {
      Visit(Body.Blocks[Id].Successors[--Left]);
    } else {
      Order.push_back(Id);
      Stack.pop_back();
    }
  }
  std::reverse(Order.begin(), Order.end());
  return Order;
}

} // namespace

struct Tracer::Activation {
  struct Loop {
    /// The rank of the last block that jumps back.
    unsigned End = 0;
    unsigned Passes = 0;
    /// All that has reached its head, once it is no longer unrolled.
    std::optional<State> Merged;
  };

  std::vector<BlockId> Order;
  std::vector<unsigned> RankOf;
  std::map<unsigned, Loop> Loops;
  /// For each block, the handler that a call in it may throw to, or 0.
  std::vector<unsigned> HandlerOf;
  /// What has reached each block since it last ran, by rank.
  std::map<unsigned, std::optional<State>> Waiting;
  std::optional<State> Returned;
  Bytes ReturnValue;
  int64_t ReturnSize = 0;

  explicit Activation(const Function &Body)
      : Order(orderBlocks(Body)), RankOf(Body.Blocks.size()),
        HandlerOf(Order.size()) {
    for (auto [Rank, Id] : llvm::enumerate(Order))
      RankOf[Id] = Rank;
    for (auto [Rank, Id] : llvm::enumerate(Order))
      for (BlockId Next : Body.Blocks[Id].Successors)
        if (RankOf[Next] <= Rank)
          Loops[RankOf[Next]].End = Rank;

    // A branch on a named Unknown starts a try block, which lies between the
    // branch and its second successor.
    std::vector<unsigned> Open;
    for (auto [Rank, Id] : llvm::enumerate(Order)) {
      while (!Open.empty() && Open.back() <= Rank)
        Open.pop_back();
      HandlerOf[Rank] = Open.empty() ? 0 : Open.back();
      const Block &Part = Body.Blocks[Id];
      if (Part.Exit == ExitKind::Branch &&
          Body[Part.Value].Kind == ExprKind::Unknown && Body[Part.Value].Name)
        Open.push_back(RankOf[Part.Successors[1]]);
    }
  }
};

Trace trace(const Function &Root, const Scope &Depth, Surroundings &Around,
            int64_t &Budget) {
  return Tracer(Depth, Around, Budget).run(Root);
}

Trace Tracer::run(const Function &Root) {
  // Frame 0 is whatever calls the root.
  Frames.push_back({&Root, {}, {}, 0});
  Atom Caller = Atom::named(AtomKind::FromCaller);
  if (const Program *Whole = Around.programOf(Root)) {
    runProgram(*Whole);
  } else {
    std::vector<Bytes> Arguments;
    for (unsigned Index = 0; Index < Root.ParameterCount; ++Index)
      Arguments.emplace_back(Root.Locals[Index].Size, Caller);
    if (std::optional<Bytes> Returned = runFunction(Root, {}, Arguments))
      share(Returned->flatten(), Caller);
  }

  // Replacing a key matters only if the info is used at all.
  llvm::DenseSet<HintId> OnUsedInfo;
  for (auto [Id, Info] : Placed)
    if (Used.contains(Info))
      OnUsedInfo.insert(Id);
  for (auto [Id, Each] : llvm::enumerate(Result.Hints))
    if (!OnUsedInfo.contains(Id))
      Each.Overwritten = Each.Deleted = nullptr;
  Result.OverBudget = Budget < 0;
  return std::move(Result);
}

void Tracer::runProgram(const Program &Whole) {
  // Units start and end in no fixed order, so one may see what another does
  // later.
  auto RunAll = [&](FunctionKind Kind) {
    std::vector<const Function *> Parts;
    for (const Function *Part : Whole.Reachable)
      if (Part->Kind == Kind && matters(*Part))
        Parts.push_back(Part);
    for (unsigned Round = Parts.size() > 1 ? 2 : 1; Round > 0; --Round)
      for (const Function *Part : Parts) {
        State Before = Now;
        if (!runFunction(*Part, {}, {}) || Round > 1)
          Now.join(Before);
      }
  };
  RunAll(FunctionKind::Startup);
  if (runFunction(*Whole.Main, {}, {}))
    joinInto(Stopped, std::move(Now));
  Now = std::exchange(Stopped, std::nullopt).value_or(State());
  RunAll(FunctionKind::Shutdown);
}

FrameId Tracer::frameFor(const Function &Body, Site Call) {
  auto [Entry, Added] =
      FrameIds.try_emplace({Current, Call.Call, &Body}, Frames.size());
  if (Added) {
    Frame New = {&Body, frame().Ancestry, frame().Chain, NextId};
    New.Ancestry.push_back(Entry->second);
    if (Call.Call)
      New.Chain.push_back(Call);
    NextId += Body.Locals.size();
    Frames.push_back(std::move(New));
  }
  return Entry->second;
}

std::optional<Bytes> Tracer::runFunction(const Function &Body, Site Call,
                                         llvm::ArrayRef<Bytes> Arguments) {
  FrameId Caller = std::exchange(Current, frameFor(Body, Call));
  RegionId FirstLocal = frame().FirstLocal;
  for (auto [Index, Given] : llvm::enumerate(Arguments))
    Now.Regions[FirstLocal + Index].Contents = Given;

  Activation Run(Body);
  Run.ReturnSize = Call.Call && Call.Call->Size ? Call.Call->Size : 8;
  Run.Waiting[0] = std::exchange(Now, {});
  Budget -= Body.Blocks.size();
  while (!Run.Waiting.empty() && Budget >= 0) {
    auto Next = Run.Waiting.extract(Run.Waiting.begin());
    Now = std::move(*Next.mapped());
    runBlock(Run, Next.key());
  }

  Current = Caller;
  Now = std::move(Run.Returned).value_or(State());
  if (!Run.Returned)
    return std::nullopt;
  Now.Regions.erase(Now.Regions.lower_bound(FirstLocal),
                    Now.Regions.lower_bound(FirstLocal + Body.Locals.size()));
  return Run.ReturnValue;
}

bool Tracer::setsKeys(const Block &Part) const {
  return llvm::any_of(Part.Statements, [&](const Stmt &Step) {
    if (Step.Kind != StmtKind::Call)
      return false;
    Targets Callees = Around.database().targetsOf(body(), Step);
    if (Callees.Mpi)
      return Callees.Mpi->find(model::Role::InfoValue).has_value();
    return llvm::any_of(Callees.Definitions, [&](const Function *Callee) {
      return Depth.Unfinished->contains(Callee);
    });
  });
}

void Tracer::runBlock(Activation &Run, unsigned Rank) {
  const Block &Part = body().Blocks[Run.Order[Rank]];
  Budget -= 1 + Part.Statements.size() + Now.Regions.size() / 4;

  // A loop that sets keys runs pass by pass for as long as its test is known,
  // which pairs each key of a table with its value.
  std::optional<State> AtHead;
  auto Head = Run.Loops.find(Rank);
  if (Head != Run.Loops.end()) {
    Activation::Loop &Loop = Head->second;
    auto Blocks = llvm::ArrayRef(Run.Order).slice(Rank, Loop.End - Rank + 1);
    if (Loop.Merged) {
      if (!Loop.Merged->join(Now))
        return;
      Now = *Loop.Merged;
    } else if (Depth.UnrollsLoops && ++Loop.Passes <= LongestTable &&
               llvm::any_of(Blocks, [&](BlockId Id) {
                 return setsKeys(body().Blocks[Id]);
               })) {
      AtHead = Now;
    } else {
      Loop.Merged = Now;
    }
  }

  for (const Stmt &Step : Part.Statements) {
    if (!execute(Step))
      return;
    if (Step.Kind == StmtKind::Call && Step.From != Origin::Mpi &&
        Run.HandlerOf[Rank]) {
      Budget -= Now.Regions.size() / 4;
      joinInto(Run.Waiting[Run.HandlerOf[Rank]], Now);
    }
  }

  std::optional<bool> Taken;
  if (AtHead && Part.Exit == ExitKind::Branch) {
    Values Test = evaluate(Part.Value);
    if (Test.integer())
      Taken = *Test.integer() != 0;
    else if (Test.only() && Test.only()->Kind >= AtomKind::String)
      Taken = true;
    // A loop that seems never to run has a bound that is set out of sight.
    if (Taken == false && Head->second.Passes == 1)
      Taken.reset();
  }
  if (AtHead && !Taken.has_value())
    Head->second.Merged = std::move(AtHead);
  leaveBlock(Run, Part, Taken);
}

void Tracer::leaveBlock(Activation &Run, const Block &Part,
                        std::optional<bool> Taken) {
  auto WaitingAt = [&](unsigned Edge) -> std::optional<State> & {
    return Run.Waiting[Run.RankOf[Part.Successors[Edge]]];
  };
  switch (Part.Exit) {
  case ExitKind::Branch:
    if (!Taken.has_value())
      joinInto(WaitingAt(1), Now);
    return joinInto(WaitingAt(Taken == false), std::move(Now));
  case ExitKind::Jump:
    return joinInto(WaitingAt(0), std::move(Now));
  case ExitKind::Return:
    Run.ReturnValue.join(evaluateBytes(Part.Value, Run.ReturnSize));
    [[fallthrough]];
  case ExitKind::Throw:
    // A caller may catch the exception and go on.
    return joinInto(Run.Returned, std::move(Now));
  case ExitKind::Stop:
    if (!Depth.Globals.empty())
      joinInto(Stopped, std::move(Now));
  }
}

bool Tracer::execute(const Stmt &Step) {
  switch (Step.Kind) {
  case StmtKind::Call:
    return call(Step);
  case StmtKind::Store:
    store(evaluate(Step.Target), Step.Size,
          evaluateBytes(Step.Value, Step.Size));
    break;
  case StmtKind::Allocate:
    allocate(Step);
    break;
  case StmtKind::Deallocate:
    Values Address = evaluate(Step.Arguments[0].Value);
    if (Address.only() && Address.has(AtomKind::Pointer))
      if (auto Freed = Now.Regions.find(Address.only()->Id);
          Freed != Now.Regions.end() && !Freed->second.Several)
        Now.Regions.erase(Freed);
  }
  return true;
}

bool Tracer::matters(const Function &Callee) const {
  return Depth.Unfinished->contains(&Callee) ||
         Depth.Callees.contains(Callee.Id) ||
         llvm::any_of(Depth.Globals, [&](Symbol Global) {
           return Around.usersOf(Global).contains(&Callee);
         });
}

bool Tracer::leadsToInfo(const Stmt &Call) {
  if (Now.Infos.empty())
    return false;
  Values Roots;
  for (const Argument &Given : Call.Arguments)
    Roots.add(evaluate(Given.Value));
  return llvm::any_of(objectsOf(Now.reachableFrom(Roots)),
                      [](const InfoObject *Object) {
                        return !Object->SharedWith.has(AtomKind::Unknown);
                      });
}

Targets Tracer::targetsOf(const Stmt &Call) {
  const Database &Linked = Around.database();
  Targets Named = Linked.targetsOf(body(), Call);
  if (body().calleeOf(Call) || Call.From != Origin::Program)
    return Named;
  Targets Pointed;
  for (Atom One : evaluate(Call.Value)) {
    const Function *Callee =
        One.is(AtomKind::Function)
            ? Linked.resolve(One.Name, Linked.unitOf(body()))
            : nullptr;
    if (!Callee)
      return Named;
    Pointed.Definitions.push_back(Callee);
  }
  return Pointed;
}

std::optional<Bytes> Tracer::enter(const Function &Callee, const Stmt &Call) {
  Atom Blame = Atom::named(AtomKind::Unknown, Callee.Name);
  if (Callee.Opaque)
    return stepOver(Call, Blame);
  if (!matters(Callee) && !leadsToInfo(Call))
    return stepOver(Call, Atom::named(AtomKind::FromCallee, Callee.Id));

  if (frame().Ancestry.size() >= DeepestCall ||
      llvm::any_of(frame().Ancestry,
                   [&](FrameId Id) { return Frames[Id].Body == &Callee; })) {
    Result.Missed.insert(&Callee);
    for (Symbol Global : Depth.Globals)
      if (Around.usersOf(Global).contains(&Callee))
        share(Atom::pointer(regionOf(Global)), Blame);
    return stepOver(Call, Blame);
  }

  std::vector<Bytes> Arguments;
  for (auto [Index, Given] : llvm::enumerate(Call.Arguments)) {
    if (Index < Callee.ParameterCount)
      Arguments.push_back(
          evaluateBytes(Given.Value, Callee.Locals[Index].Size));
    else
      share(evaluate(Given.Value), Blame);
  }
  return runFunction(Callee, {&body(), &Call}, Arguments);
}

bool Tracer::call(const Stmt &Call) {
  Targets Callees = targetsOf(Call);
  Bytes Returned;
  if (Callees.Mpi) {
    callMpi(*Callees.Mpi, Call);
    Returned = Bytes(Call.Size, Atom());
  } else if (Callees.Definitions.empty() && Call.From == Origin::Inert) {
    Returned = callInert(Call);
  } else {
    std::optional<State> After;
    if (Callees.Unseen || Callees.Definitions.empty()) {
      Returned =
          stepOver(Call, Atom::named(AtomKind::Unknown, body().calleeOf(Call)));
      After = Now;
    }
    State Before = std::move(Now);
    for (const Function *Callee : Callees.Definitions) {
      if (Callee == Callees.Definitions.back())
        std::swap(Now, Before);
      else
        Now = Before;
      if (std::optional<Bytes> Value = enter(*Callee, Call)) {
        Returned.join(*Value);
        joinInto(After, std::move(Now));
      }
    }
    if (!After)
      return false;
    Now = std::move(*After);
  }
  if (Call.Target != UnknownExpr)
    store(evaluate(Call.Target), Call.Size, Returned);
  return true;
}

} // namespace mpilint::program::info
