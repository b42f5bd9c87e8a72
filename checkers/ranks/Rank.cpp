#include "checkers/ranks/Rank.h"

#include "checkers/link/Spelling.h"

namespace mpilint::ranks {
namespace {

using facts::ExitKind;
using facts::Function;
using facts::FunctionKind;
using facts::Stmt;
using facts::StmtKind;

/// A call from deeper than this is approximated.
constexpr size_t MaxStackDepth = 100;

} // namespace

Rank::Rank(Job &Code, Stage &Shared, int Number)
    : Code(Code), Shared(Shared), Number(Number),
      Self(Code, Membership{Shared.Given, Shared.World, Shared.Hints, Number}) {
  Remaining = Code.Shutdown;
  Remaining.push_back(Code.Whole.Main);
  llvm::append_range(Remaining, llvm::reverse(Code.Startup));
}

void Rank::abandon(Ending Why) {
  if (Shared.Abandoned)
    return;
  Shared.Abandoned = Why;
  if (Why == Ending::Lost)
    Code.LostIn = Stack.empty() ? Code.Whole.Main : Stack.back().In->Code;
}

bool Rank::advance() {
  if (Ended || (Waiting && !Waiting(/*GivesUp=*/false)))
    return false;
  Waiting = nullptr;
  while (!Ended && !Waiting && !Shared.Abandoned) {
    uint64_t Before = Code.spent();
    step();
    if (!Self.spend())
      abandon(Ending::OverBudget);
    Steps += Code.spent() - Before;
  }
  return true;
}

void Rank::stopWaiting() { std::exchange(Waiting, nullptr)(/*GivesUp=*/true); }

unsigned Rank::patience() const {
  // Ranks that poll take turns, and let those that only yield go first.
  constexpr unsigned Tier = 1U << 16;
  unsigned Failed = PolledAt == Shared.Events ? FailedPolls : 0;
  if (Because == Reason::Poll)
    return Failed ? Tier + Failed : 0;
  return unsigned(Because) * Tier;
}

void Rank::step() {
  if (!Self.Mem.LooseFunctions.empty()) {
    Stretch Callbacks(Self, &Active);
    if (run(Callbacks))
      absorb(Callbacks);
    return;
  }
  if (Stack.empty() && Remaining.empty()) {
    Ended = true;
    if (CalledUnseen)
      doubtOpenCommunicators();
    if (Finalized && !Self.hasCalledUnseen() && !CalledUnseen)
      Self.Live.addLeftovers(Self, Number, Shared.Given.Size, Shared.Leftovers);
    return;
  }
  if (Stack.empty()) {
    const Function &Next = *Remaining.back();
    Remaining.pop_back();
    if (Next.Opaque)
      return abandon(Ending::Lost);
    enter(Code.root(Next), nullptr);
    if (Next.Kind == FunctionKind::Main)
      Self.passCommandLine(*Stack.back().In);
    return;
  }
  Activation &Top = Stack.back();
  const facts::Block &Part = Top.In->Code->Blocks[Top.At];
  if (Top.Next < Part.Statements.size())
    execute(Part.Statements[Top.Next++]);
  else
    leaveBlock();
}

void Rank::execute(const Stmt &Step) {
  const Frame &In = *Stack.back().In;
  if (Step.Kind == StmtKind::Store) {
    Self.store(In, Step, Write::Strong);
  } else if (Step.Kind == StmtKind::Call) {
    call(Step);
  } else if (Step.Kind == StmtKind::Allocate) {
    Value Fill = Self.evaluate(In, Step.Value);
    Atom New = Atom::pointer(Self.Mem.allocate(Fill.number() ? Fill : Value()));
    Self.allocate(In, Step, New, Write::Strong);
  }
}

void Rank::call(const Stmt &Step) {
  const Frame &In = *Stack.back().In;
  if (Step.From == facts::Origin::Inert || Step.From == facts::Origin::Standard)
    return Self.callLibrary(In, Step, Write::Strong);
  Callees Possible = Self.resolve(In, Step);
  if (Possible.Unseen || Step.InNewThread || Stack.size() > MaxStackDepth ||
      Possible.Definitions.size() + Possible.Mpi.size() != 1)
    return approximateCall(Step);
  if (!Possible.Mpi.empty())
    return callMpi(RankCall(Self, In, Step, *Possible.Mpi[0], Write::Strong));
  if (!Step.Target && Code.All.Does.isIdle(*Possible.Definitions[0]))
    return;
  enter(Code.enter(In.Path, Step, *Possible.Definitions[0]), &Step);
  Self.passArguments(In, Step, *Stack.back().In, Write::Strong);
}

void Rank::enter(PathId Path, const Stmt *CalledBy) {
  const Frame &In = Self.frameAt(Path, Active[Path]++);
  Self.resetLocals(In);
  Stack.push_back({&In, CalledBy, NoBlock, 0, {}, {}});
  jump(0);
}

void Rank::leaveFunction(const Bytes &Result) {
  const Stmt *CalledBy = Stack.back().CalledBy;
  --Active[Stack.back().In->Path];
  Stack.pop_back();
  if (!Counting.empty() && Counting.back().Depth > Stack.size())
    return abandon(Ending::Lost);
  if (CalledBy)
    Self.giveResult(*Stack.back().In, *CalledBy, Result, Write::Strong);
}

void Rank::stop() {
  const Activation &Top = Stack.back();
  if (Top.In->Shape->Doomed.test(Top.At) || !Finalized)
    return abandon(Ending::Rejected);
  if (!Counting.empty())
    return abandon(Ending::Lost);
  Stack.clear();
  Active.clear();
}

void Rank::leaveBlock() {
  const Activation &Top = Stack.back();
  const facts::Block &Part = Top.In->Code->Blocks[Top.At];
  switch (Part.Exit) {
  case ExitKind::Jump:
    return jump(Part.Successors[0]);
  case ExitKind::Branch:
    return branch();
  case ExitKind::Throw:
    return abandon(Ending::Rejected);
  case ExitKind::Stop:
    return stop();
  case ExitKind::Return:
    break;
  }
  const llvm::BitVector &Doomed = Top.In->Shape->Doomed;
  if (!Top.CalledBy && Doomed.test(Top.At) && !Doomed.test(0))
    return abandon(Ending::Rejected);
  bool Wanted = Top.CalledBy && Top.CalledBy->Target && Top.CalledBy->Size;
  leaveFunction(Wanted ? Self.fetch(*Top.In, Part.Value, Top.CalledBy->Size)
                       : Bytes());
}

void Rank::jump(BlockId To) {
  Activation &Top = Stack.back();
  const link::Outline &Shape = *Top.In->Shape;
  if (Shape.LoopOf[To] == To &&
      (Top.At == NoBlock || !Shape.Loops.at(To).test(Top.At))) {
    LoopEntry &Loop = Top.Loops[To];
    Loop = {Steps, Events, Loop.Times + 1};
  }
  Top.At = To;
  Top.Next = 0;
}

void Rank::branch() {
  const Activation &Top = Stack.back();
  const facts::Block &Part = Top.In->Code->Blocks[Top.At];
  Value Condition = Self.evaluate(*Top.In, Part.Value);
  std::optional<bool> Truth = Condition.truth();
  std::optional<unsigned> Stay = stayingSuccessor();
  if (!Counting.empty() && Counting.back().Depth == Stack.size() &&
      Counting.back().Test == Top.At)
    return finishCounting(*Stay, Truth);

  const llvm::BitVector &Doomed = Top.In->Shape->Doomed;
  bool RejectsOneWay =
      Doomed.test(Part.Successors[0]) != Doomed.test(Part.Successors[1]);
  if (Truth) {
    unsigned Taken = *Truth ? 0 : 1;
    const Atom *Tested = Condition.only(Kind::Integer);
    if (Tested && Tested->FromArguments && !RejectsOneWay && !Code.ArgumentTest)
      Code.ArgumentTest = {Top.In->Code, &Part};
    if (Stay && Tested && Tested->FromSize && !Tested->FromRank &&
        Stack.back().Loops[Top.In->Shape->LoopOf[Top.At]].Events != Events)
      Shared.Hints.Scales = true;
    if (Taken != Stay || !shortenLoop(*Stay))
      jump(Part.Successors[Taken]);
    return;
  }
  // Like a failure, an exception is taken not to happen.
  if (link::startsTry(*Top.In->Code, Part))
    return jump(Part.Successors[0]);
  if (RejectsOneWay)
    return jump(Part.Successors[Doomed.test(Part.Successors[0]) ? 1 : 0]);
  if (!Stay || !sampleLoop(*Stay))
    approximateBranch(Condition);
}

bool Rank::run(Stretch &Region) {
  if (!Region.run())
    abandon(Ending::OverBudget);
  return !Shared.Abandoned;
}

void Rank::absorb(const Stretch &Region) {
  for (const Traffic &Plan : Region.Messages)
    for (const Route &Way : routesOf(Plan))
      Shared.Wire.doubt({Plan.From, Code.endpoint(Plan.From).Does, Way});
  auto Mark = [&](const Value &Handles, bool Communicator::*Flag) {
    for (const Atom &On : Handles)
      if (On.Is == Kind::Communicator)
        Shared.World[Topology::resolve(On.Id, Number)].*Flag = true;
    // A handle that was lost track of may be any of those that escaped.
    if (!Handles.empty() && Handles.mayBeUnknown())
      for (auto [Id, On] : llvm::enumerate(Shared.World.Communicators))
        On.*Flag |= Self.Mem.hasEscaped(Kind::Communicator, Id);
  };
  Mark(Region.Collective, &Communicator::OutOfStep);
  Mark(Region.Parents, &Communicator::ChildrenUncounted);

  for (const Atom &Handle : Region.Touched)
    if (auto Known = Requests.find(Handle.Id);
        Handle.Is == Kind::Request && Known != Requests.end())
      Known->second.Vague = true;
  for (const Atom &Handle : Region.Cancelled)
    for (auto [Id, One] : llvm::enumerate(Self.Requests))
      if (Handle.Is == Kind::Unknown ||
          (Handle.Is == Kind::Request && Handle.Id == Id))
        for (const Traffic &Plan : One.Plans)
          for (const Route &Way : routesOf(Plan))
            for (Side Does : {Side::Send, Side::Receive})
              Shared.Wire.doubt({std::nullopt, Does, Way});

  Finalized |= Region.Finalizes || Region.CallsUnseen;
  CalledUnseen |= Region.CommunicatesUnseen;
  Shared.CommunicatesUnseen |= Region.CommunicatesUnseen;
  if (Region.CommunicatesUnseen)
    doubtOpenCommunicators();
  if (!Region.Messages.empty() || !Region.Collective.empty())
    ++Events;
}

void Rank::approximateCall(const Stmt &Step) {
  Stretch Region(Self, &Active);
  Region.addCall(*Stack.back().In, Step);
  if (!run(Region))
    return;
  absorb(Region);
  for (const Traffic &Plan : Region.Messages) {
    Code.Doubted.try_emplace(Plan.From,
                             Cause{.In = Stack.back().In->Code, .Call = &Step});
    for (InputId Id : {Plan.Peer.input(), Plan.Tag.input()})
      if (Id)
        Shared.Inputs.insert(Id);
  }
  if (Region.Exits)
    approximateRemainder();
  else if (!Region.Messages.empty() || !Region.Touched.empty() ||
           !Region.Collective.empty())
    yield();
}

Visit &Rank::addBranch(Stretch &Region) {
  const Activation &Top = Stack.back();
  Visit &Start =
      Region.addRegion(*Top.In, Top.At, Top.Next, Top.In->Shape->Meets[Top.At]);
  if (Start.Stop == NoBlock && Top.CalledBy && Top.CalledBy->Target) {
    Start.Result = Self.Mem.allocate();
    Start.ResultSize = Top.CalledBy->Size;
  }
  return Start;
}

void Rank::leaveRegion(Stretch &Region, const Visit &Start) {
  absorb(Region);
  if (!Counting.empty() && Counting.back().Depth == Stack.size() &&
      Start.Live.test(Counting.back().Test))
    return abandon(Ending::Lost);
  if (Region.Exits)
    return approximateRemainder();
  if (Start.ReachedStop)
    jump(Start.Stop);
  else if (Start.Stop == NoBlock && Start.Returns)
    leaveFunction(Start.ResultSize ? Self.Mem.read(Atom::pointer(Start.Result),
                                                   Start.ResultSize)
                                   : Bytes());
  else
    return abandon(Ending::Rejected);
  if (!Region.Messages.empty() || !Region.Collective.empty())
    yield();
}

void Rank::approximateBranch(const Value &Condition) {
  const Activation &Top = Stack.back();
  InputId Length =
      stayingSuccessor() ? Code.inputOf(&Top.In->Code->Blocks[Top.At]) : 0;
  Stretch Region(Self, &Active);
  Visit &Start = addBranch(Region);
  if (!run(Region))
    return;
  for (const Traffic &Plan : Region.Messages)
    Code.Doubted.try_emplace(
        Plan.From, Cause{Top.In->Code, &Top.In->Code->Blocks[Top.At]});
  if (!Region.Messages.empty() && Condition.input())
    Shared.Inputs.insert(Condition.input());
  if (!Region.Messages.empty() && Length) {
    Shared.Inputs.insert(Length);
    if (Region.Collective.empty())
      Shared.Unaligned[Length].insert(Number);
  }
  leaveRegion(Region, Start);
}

/// Nothing is certain after a point where the process may have ended.
void Rank::approximateRemainder() {
  if (!Counting.empty())
    return abandon(Ending::Lost);
  Stretch Rest(Self, &Active);
  for (const Activation &Running : Stack)
    Rest.addRegion(*Running.In, Running.At, Running.Next, NoBlock);
  for (auto [Caller, Callee] : llvm::zip(Stack, llvm::drop_begin(Stack)))
    Self.giveResult(*Caller.In, *Callee.CalledBy, Value::unknown(),
                    Write::Weak);
  for (const Function *Later : std::exchange(Remaining, {}))
    Rest.addRoot(*Later, /*AnyTime=*/false);
  if (run(Rest))
    absorb(Rest);
  Stack.clear();
}

} // namespace mpilint::ranks
