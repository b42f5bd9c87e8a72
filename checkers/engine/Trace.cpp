// Runs blocks to a fixed point.

#include "checkers/engine/Trace.h"

namespace mpilint::engine {

using facts::ExitKind;
using facts::Function;
using facts::Stmt;
using facts::StmtKind;

/// One run through a function's blocks.
struct Trace::Activation {
  struct Loop {
    unsigned Passes = 0;
    bool Unrolling = false;
    /// A test that could have ended this pass was known not to.
    bool Decided = false;
    /// All that has reached its head, once it is not unrolled.
    std::optional<Memory::State> Merged;
    /// What it was last entered with.
    Memory::State Entry;
  };

  /// A block's place in order. A jump back waits for the end of its loop, and
  /// an inner loop's goes first.
  using Turn = std::pair<unsigned, int>;
  static constexpr int Forward = INT_MIN;

  const Frame &In;
  ObjectId Result;
  int64_t ResultSize;
  BlockId At = NoBlock;
  std::map<BlockId, Loop> Loops;
  /// What has reached each block since it last ran.
  std::map<Turn, std::optional<Memory::State>> Waiting;
  std::optional<Memory::State> Returned;

  bool isWithin(BlockId Header) const {
    return At != NoBlock && In.Shape->Loops.at(Header).test(At);
  }
};

BlockId Trace::currentBlock() const { return Stack.back()->At; }

ObjectId Trace::makeObject(const Frame &In, const Stmt &Step, unsigned Part) {
  llvm::hash_code Passes = 0;
  for (const Activation *Run : Stack)
    for (const auto &[Header, Loop] : Run->Loops)
      if (Loop.Unrolling && Run->isWithin(Header))
        Passes = llvm::hash_combine(Passes, Header, Loop.Passes);
  auto [Entry, IsNew] = Objects.try_emplace({In.Path, &Step, Part, Passes});
  if (IsNew)
    Entry->second = Mem.allocate();
  return Entry->second;
}

void Trace::gather(std::optional<Memory::State> &Into, const Junction &At) {
  if (Into)
    Mem.join(*Into, Mem.state(), At);
  else
    Into = Mem.state();
}

void Trace::send(Activation &Run, BlockId To, bool Leaves) {
  const link::Outline &Shape = *Run.In.Shape;
  Activation::Turn Turn(Shape.PlaceInOrder[To], Activation::Forward);
  if (Shape.LoopOf[To] == To && Run.isWithin(To))
    Turn = {Turn.first + Shape.Loops.at(To).count() - 1, -int(Turn.first)};
  std::optional<Memory::State> &Waiting = Run.Waiting[Turn];
  // A trace that is cut off keeps its last state.
  if (Leaves && !Waiting && !OverBudget)
    Waiting = Mem.release();
  else
    gather(Waiting, {Run.In.Path, To});
}

/// False if the loop's head has seen all this before.
bool Trace::enterLoop(Activation &Run, bool Again) {
  Activation::Loop &Loop = Run.Loops[Run.At];
  // Starting afresh in each pass of an outer loop would cost a power of the
  // depth.
  if (!Again && (!Loop.Merged || llvm::any_of(Run.Loops, [&](auto &Outer) {
        return Outer.second.Unrolling && Run.isWithin(Outer.first);
      })))
    Loop = {.Unrolling = unrolls(Run.In, Run.In.Shape->Loops.at(Run.At))};
  Loop.Unrolling &= ++Loop.Passes <= MostUnrolledPasses &&
                    (std::exchange(Loop.Decided, false) || !Again);
  if (Loop.Unrolling)
    return true;
  if (!Loop.Merged) {
    Loop.Merged = Loop.Entry = Mem.state();
    return true;
  }
  // What only an outer loop changes keeps its name through this one.
  if (!Again) {
    Mem.rebase(*Loop.Merged, Loop.Entry, Mem.state());
    Loop.Entry = Mem.state();
  }
  bool Grew = Mem.join(*Loop.Merged, Mem.state(), {Run.In.Path, Run.At, true});
  Mem.restore(*Loop.Merged);
  return Grew || !Again;
}

void Trace::branch(Activation &Run) {
  const facts::Block &Part = Run.In.Code->Blocks[Run.At];
  Value Condition = evaluate(Run.In, Part.Value);
  noteBranch(Run.In, Run.At, Condition);
  std::optional<bool> Truth = Condition.truth();

  bool EndsUnrolledLoop = false;
  if (BlockId Header = Run.In.Shape->LoopOf[Run.At];
      Truth && Header != NoBlock && Run.Loops[Header].Unrolling) {
    const llvm::BitVector &Body = Run.In.Shape->Loops.at(Header);
    bool Stays = Body.test(Part.Successors[!*Truth]);
    Activation::Loop &Loop = Run.Loops[Header];
    // A loop that seems never to run may have a bound that is set out of sight.
    EndsUnrolledLoop = Stays != Body.test(Part.Successors[*Truth]) &&
                       (Stays || Loop.Passes > 1);
    Loop.Decided |= EndsUnrolledLoop;
  }
  if (KeepsDeadCode && !EndsUnrolledLoop)
    Truth.reset();
  for (auto [Index, Next] : llvm::enumerate(Part.Successors))
    if (Truth != (Index != 0))
      send(Run, Next, /*Leaves=*/Truth.has_value() || Index != 0);
}

void Trace::runBlock(Activation &Run) {
  const facts::Block &Part = Run.In.Code->Blocks[Run.At];
  for (const Stmt &Step : Part.Statements) {
    Mem.Cause = NoTerm;
    bool Completes = execute(Run.In, Step);
    if ((OverBudget |= !spend()) || !Completes)
      return;
    if (Part.Handler && Step.Kind == StmtKind::Call &&
        Step.From != facts::Origin::Mpi)
      send(Run, Part.Handler, /*Leaves=*/false);
  }
  Mem.Cause = NoTerm;
  OverBudget |= !spend();
  switch (Part.Exit) {
  case ExitKind::Jump:
    return send(Run, Part.Successors[0], /*Leaves=*/true);
  case ExitKind::Branch:
    return branch(Run);
  case ExitKind::Return:
    if (Run.ResultSize) {
      Bytes Data = fetch(Run.In, Part.Value, Run.ResultSize);
      name(Run.In, nullptr, Data);
      Mem.write(Atom::pointer(Run.Result), Data, Write::Strong);
    }
    [[fallthrough]];
  case ExitKind::Throw:
    // A caller may catch the exception and go on.
    resetLocals(Run.In);
    return gather(Run.Returned, {Run.In.Path, NoBlock});
  case ExitKind::Stop:
    if (KeepsExits)
      gather(Exited, {NoPath, NoBlock});
  }
}

bool Trace::runFunction(const Frame &In, ObjectId Result, int64_t ResultSize) {
  Activation Run{In, Result, ResultSize};
  Stack.push_back(&Run);
  send(Run, 0, /*Leaves=*/true);
  while (!Run.Waiting.empty() && !OverBudget) {
    auto Next = Run.Waiting.extract(Run.Waiting.begin());
    auto [Place, Header] = Next.key();
    bool Again = Header != Activation::Forward;
    Run.At = In.Shape->Order[Again ? -Header : Place];
    Mem.restore(std::move(*Next.mapped()));
    if (In.Shape->LoopOf[Run.At] != Run.At || enterLoop(Run, Again))
      runBlock(Run);
  }
  Stack.pop_back();
  if (!Run.Returned || OverBudget)
    return false;
  Mem.restore(std::move(*Run.Returned));
  return true;
}

bool Trace::run(const Function &Root) {
  assert(Stack.empty() && "a root has no caller in the trace");
  const Frame &In = frameAt(Code.root(Root));
  for (uint32_t Index = 0; Index < Root.ParameterCount; ++Index) {
    Value Given = Value::unknown();
    Given.Term = Names->add({.Is = TermKind::Parameter, .Number = Index});
    Mem.store(Atom::pointer(In.FirstLocal + Index), Root.Locals[Index].Size,
              Given, Write::Strong);
  }
  // Facts do not say how large a result is, so it is all that a return reads.
  int64_t Size = WidestScalar;
  for (const facts::Block &Part : Root.Blocks)
    if (Part.Exit == ExitKind::Return &&
        Root[Part.Value].Kind == facts::ExprKind::Load)
      Size = Root[Part.Value].Value;
  ObjectId Result = Mem.allocate();
  if (!runFunction(In, Result, Size))
    return false;
  Mem.Cause = Names->add({.Is = TermKind::Parameter, .Number = -1});
  Mem.escapeContents(Atom::pointer(Result));
  return true;
}

bool Trace::enter(const Frame &In, const Stmt &Call, const Function &Callee) {
  const Frame &Next = frameAt(Code.enter(In.Path, Call, Callee));
  auto [Entry, IsNew] = Results.try_emplace(Next.Path);
  if (IsNew)
    Entry->second = Mem.allocate();
  ObjectId Result = Entry->second;
  int64_t Size = Call.Target ? Call.Size : 0;
  passArguments(In, Call, Next, Write::Strong);
  if (!runFunction(Next, Result, Size))
    return false;
  if (Size)
    giveResult(In, Call, Mem.read(Atom::pointer(Result), Size), Write::Strong);
  Mem.reset(Result);
  return true;
}

} // namespace mpilint::engine
