#include "checkers/engine/Unordered.h"

#include "checkers/model/Communication.h"

#include "llvm/Support/SaveAndRestore.h"

namespace mpilint::engine {
namespace {

using facts::ExitKind;
using facts::Function;
using facts::Stmt;
using facts::StmtKind;

/// Deeper calls wait for their turn, so that the stack stays small.
constexpr unsigned MaxNesting = 48;

} // namespace

Visit &Unordered::addVisit(const Frame &In) {
  Visit &New = Visits.emplace_back();
  New.In = &In;
  New.Live.resize(In.Code->Blocks.size());
  Grew = true;
  return New;
}

Visit &Unordered::visitOf(PathId Path) {
  if (Visit *Known = find(Path))
    return *Known;
  const Frame &In = Owner.frameAt(Path, Active ? Active->lookup(Path) : 0);
  Owner.resetLocals(In);
  Visit &New = addVisit(In);
  New.Live.set(0);
  return *(Called[Path] = &New);
}

Visit &Unordered::addRegion(const Frame &In, BlockId From, size_t Statement,
                            BlockId Stop) {
  Visit &New = addVisit(In);
  New.FirstBlock = From;
  New.FirstStatement = Statement;
  New.Stop = Stop;
  Roots.push_back(&New);
  return New;
}

Visit &Unordered::addRoot(const Function &Code, bool AnyTime) {
  Visit &Root = visitOf(Owner.Code.root(Code));
  for (uint32_t Index = 0; Index < Code.ParameterCount; ++Index)
    Owner.Mem.store(Atom::pointer(Root.In->FirstLocal + Index),
                    Code.Locals[Index].Size, Value::unknown(), Write::Weak);
  Root.Entry |= AnyTime;
  Root.Background |= AnyTime && Active;
  HasBackground |= Root.Background;
  CallsUnseen |= Code.Opaque;
  CommunicatesUnseen |= Code.Opaque;
  Roots.push_back(&Root);
  Grew = true;
  return Root;
}

void Unordered::addCall(const Frame &In, const Stmt &Call) {
  Calls.push_back({&addVisit(In), &Call});
}

void Unordered::adoptLooseFunctions() {
  for (const Atom &Loose : std::exchange(Owner.Mem.LooseFunctions, {}))
    if (Loose.Definition)
      addRoot(*Loose.Definition, /*AnyTime=*/true);
    else if (!model::isStandardFunction(Loose.Name.text()))
      CallsUnseen = CommunicatesUnseen = true;
}

bool Unordered::run() {
  Context &Code = Owner.Code;
  do {
    uint64_t Before = Code.spent();
    ++Round;
    Grew = Owner.Mem.Changed = false;
    startRound();
    for (auto [Here, Step] : Calls)
      call(*Here, *Step);
    for (size_t Index = 0; Index < Roots.size(); ++Index)
      follow(*Roots[Index]);
    for (size_t Index = 0; Index < Visits.size(); ++Index)
      follow(Visits[Index]);
    adoptLooseFunctions();
    // Each round runs all that the last one did. If those that must follow
    // would use up the budget, their result would be thrown away.
    if (!Active && Round < LeastRounds && (Grew || Owner.Mem.Changed) &&
        (LeastRounds - Round) * (Code.spent() - Before) > Code.left())
      Exhausted = !Code.spend(Code.left() + 1);
  } while ((Grew || Owner.Mem.Changed) && !Exhausted);
  return !Exhausted;
}

void Unordered::follow(Visit &Here) {
  if (Here.Round == Round || Nesting == MaxNesting || Exhausted)
    return;
  Here.Round = Round;
  llvm::SaveAndRestore Deeper(Nesting, Nesting + 1);
  llvm::SaveAndRestore Mode(Owner.InBackground, Here.Background);
  llvm::SaveAndRestore Log(Owner.Mem.Written, Active ? nullptr : &Here.Written);
  if (Here.FirstBlock != NoBlock)
    followBlock(Here, Here.FirstBlock, Here.FirstStatement);
  Owner.Mem.Work += Here.Live.size() / 8;
  for (BlockId At : Here.In->Shape->Order)
    if (Here.Live.test(At))
      followBlock(Here, At, 0);
}

void Unordered::followBlock(Visit &Here, BlockId At, size_t From) {
  const facts::Block &Part = Here.In->Code->Blocks[At];
  for (const Stmt &Step : llvm::drop_begin(Part.Statements, From)) {
    if ((Exhausted = !Owner.spend()))
      return;
    if (Step.Kind == StmtKind::Store)
      Owner.store(*Here.In, Step, Write::Weak);
    else if (Step.Kind == StmtKind::Allocate)
      allocate(Here, Step);
    else if (Step.Kind == StmtKind::Call)
      call(Here, Step);
  }
  if (!(Exhausted = !Owner.spend()))
    leave(Here, At);
}

void Unordered::leave(Visit &Here, BlockId At) {
  const Frame &In = *Here.In;
  const facts::Block &Part = In.Code->Blocks[At];
  if (Part.Exit == ExitKind::Stop && !In.Shape->Doomed.test(At)) {
    Here.Exits = true;
    Exits |= !Here.Background;
  }
  if (Part.Exit == ExitKind::Return) {
    Here.Returns = true;
    if (Here.ResultSize)
      Owner.Mem.write(Atom::pointer(Here.Result),
                      Owner.fetch(In, Part.Value, Here.ResultSize),
                      Write::Weak);
    if (Here.Entry)
      Owner.Mem.escape(Owner.evaluate(In, Part.Value));
  }
  std::optional<bool> Truth;
  if (Part.Exit == ExitKind::Branch)
    Truth = Owner.evaluate(In, Part.Value).truth();
  for (auto [Index, Next] : llvm::enumerate(Part.Successors)) {
    if (Truth && *Truth != (Index == 0))
      continue;
    if (Next == Here.Stop) {
      Here.ReachedStop = true;
    } else if (!Here.Live.test(Next)) {
      Here.Live.set(Next);
      Grew = true;
    }
  }
}

void Unordered::allocate(Visit &Here, const Stmt &Step) {
  auto [Entry, IsNew] = Allocations.try_emplace({Here.In->Path, &Step});
  if (IsNew) {
    Value Fill = Owner.evaluate(*Here.In, Step.Value);
    Entry->second = Owner.Mem.allocate(Fill.number() ? Fill : Value());
  }
  Atom Address = Atom::pointer(Entry->second);
  Address.Many = true;
  Owner.allocate(*Here.In, Step, Address, Write::Weak);
}

void Unordered::call(Visit &Here, const Stmt &Step) {
  const Frame &In = *Here.In;
  if (Step.From == facts::Origin::Inert || Step.From == facts::Origin::Standard)
    return Owner.callLibrary(In, Step, Write::Weak);
  // The function itself has escaped to the thread's constructor.
  if (Step.InNewThread)
    return Owner.escapeArguments(In, Step);
  Callees Possible = Owner.resolve(In, Step);
  for (const model::Call *Model : Possible.Mpi)
    callMpi(Here, Step, *Model);
  if (Possible.Unseen) {
    Owner.callUnseen(In, Step, Write::Weak);
    CallsUnseen = true;
    if (Owner.Code.All.Does.of(*In.Code, Step) & link::MayCommunicateUnseen) {
      CommunicatesUnseen = true;
      Unseen = Unseen.Step ? Unseen : StmtIn{In.Code, &Step};
    }
  }
  for (const Function *Callee : Possible.Definitions) {
    if (!Step.Target && Owner.Code.All.Does.isIdle(*Callee))
      continue;
    Visit &Next = visitOf(Owner.Code.enter(In.Path, Step, *Callee));
    Next.Callers.insert(&Here);
    if (Here.Background && !Next.Background)
      Grew = Next.Background = true;
    if (Step.Target && Step.Size && !Next.ResultSize) {
      Next.Result = Owner.Mem.allocate();
      Next.ResultSize = Step.Size;
      Grew = true;
    }
    Owner.passArguments(In, Step, *Next.In, Write::Weak);
    follow(Next);
    if (Next.ResultSize && Next.Returns)
      Owner.giveResult(
          In, Step, Owner.Mem.read(Atom::pointer(Next.Result), Next.ResultSize),
          Write::Weak);
  }
}

} // namespace mpilint::engine
