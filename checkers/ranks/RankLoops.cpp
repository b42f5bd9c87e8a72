// Long loops are not unrolled. One that does not communicate is approximated.
// One that does is counted: its body runs once, with its counters as ranges,
// and each message in it stands for as many as there are iterations. The first
// and last iterations still run exactly, since they are often special.

#include "checkers/facts/Arithmetic.h"
#include "checkers/ranks/Rank.h"

namespace mpilint::ranks {
namespace {

using facts::Expr;
using facts::ExprKind;
using facts::Function;
using facts::Operator;

/// Steps after which a loop that has not communicated is approximated.
constexpr uint64_t QuietAllowance = 2'000;
/// A loop that would take more steps than this is counted, if it can be.
constexpr uint64_t LoopAllowance = 20'000;
/// Up to this many, a second run may unroll it, to follow a test such as
/// `step % 100` or a tag that changes.
constexpr uint64_t PatientAllowance = 200'000;
/// Steps after which any loop is approximated.
constexpr uint64_t HardAllowance = 100'000;
constexpr int64_t ExactLastRounds = 2;
/// Keeps sums of counts far from overflow.
constexpr int64_t MaxWeight = int64_t(1) << 40;

const Expr &withoutCasts(const Function &In, facts::ExprId Id) {
  while (In[Id].Op == Operator::ToSigned || In[Id].Op == Operator::ToUnsigned)
    Id = In[Id].Left;
  return In[Id];
}

/// It names the same place in every iteration.
bool isFixedPlace(const Function &In, facts::ExprId Address) {
  while (In[Address].Kind == ExprKind::Field ||
         In[Address].Kind == ExprKind::Load)
    Address = In[Address].Left;
  return In[Address].Kind == ExprKind::Local ||
         In[Address].Kind == ExprKind::Global;
}

/// How many more times a test stays in its loop, this time included.
std::optional<int64_t> roundsLeft(Operator Op, bool StaysIf, int64_t Gap,
                                  int64_t Stride) {
  if (Stride == 0 || -Gap / Stride < 1)
    return std::nullopt;
  for (int64_t Rounds : {-Gap / Stride, -Gap / Stride + 1})
    if (bool(*facts::apply(Op, Gap + Rounds * Stride, 0)) != StaysIf)
      return Rounds;
  return std::nullopt;
}

Atom between(int64_t A, int64_t B) {
  return Atom::range(std::min(A, B), std::max(A, B));
}

} // namespace

std::optional<unsigned> Rank::stayingSuccessor() const {
  const Activation &Top = Stack.back();
  const link::Outline &Shape = *Top.In->Shape;
  if (Shape.LoopOf[Top.At] == NoBlock)
    return std::nullopt;
  const llvm::BitVector &Body = Shape.Loops.at(Shape.LoopOf[Top.At]);
  const auto &Next = Top.In->Code->Blocks[Top.At].Successors;
  if (Body.test(Next[0]) == Body.test(Next[1]))
    return std::nullopt;
  unsigned Stay = Body.test(Next[0]) ? 0 : 1;
  bool OnlyFails =
      Shape.Doomed.test(Next[1 - Stay]) && !Shape.Doomed.test(Next[Stay]);
  return OnlyFails && Shape.Meets[Top.At] != NoBlock ? std::nullopt
                                                     : std::optional(Stay);
}

Rank::LoopTest &Rank::noteTest() {
  Activation &Top = Stack.back();
  const LoopEntry &Loop = Top.Loops[Top.In->Shape->LoopOf[Top.At]];
  LoopTest &Test = Top.Tests[Top.At];
  if (Test.Entry != Loop.Times)
    Test = {Loop.Times, Steps, 0, {}, {}};
  ++Test.Visits;
  return Test;
}

bool Rank::sampleLoop(unsigned Stay) {
  const facts::Block &Part = Stack.back().In->Code->Blocks[Stack.back().At];
  if (SampledLoop || Weight > 1 || Shared.Given.Sampled != Code.inputOf(&Part))
    return false;
  SampledLoop = noteTest().Visits > Shared.Given.Sample;
  jump(Part.Successors[SampledLoop ? 1 - Stay : Stay]);
  return true;
}

bool Rank::shortenLoop(unsigned Stay) {
  Activation &Top = Stack.back();
  const Function &Body = *Top.In->Code;
  facts::ExprId Condition = Body.Blocks[Top.At].Value;
  bool StaysIf = Stay == 0;
  for (; Body[Condition].Op == Operator::Not; StaysIf = !StaysIf)
    Condition = Body[Condition].Left;
  const Expr &Node = Body[Condition];
  bool Compares = isComparison(Node.Op);
  auto Left = Self.evaluate(*Top.In, Compares ? Node.Left : Condition).number();
  auto Right = Compares ? Self.evaluate(*Top.In, Node.Right).number() : 0;

  LoopTest &Test = noteTest();
  std::optional<int64_t> Gap, Stride, Rounds;
  if (Left && Right && llvm::isInt<48>(*Left) && llvm::isInt<48>(*Right))
    Gap = *Left - *Right;
  if (Gap && Test.Gap)
    Stride = *Gap - *Test.Gap;
  if (Stride && Stride == Test.Stride)
    Rounds = roundsLeft(Compares ? Node.Op : Operator::NotEqual, StaysIf, *Gap,
                        *Stride);
  uint64_t PerRound = std::max<uint64_t>(Steps - Test.Steps, 1);
  std::tie(Test.Gap, Test.Stride, Test.Steps) = std::tuple(Gap, Stride, Steps);

  const LoopEntry &Loop = Top.Loops[Top.In->Shape->LoopOf[Top.At]];
  uint64_t Spent = Steps - Loop.Steps;
  bool Quiet = Loop.Events == Events;
  bool Long = Rounds && *Rounds > 2 * ExactLastRounds &&
              uint64_t(*Rounds) > LoopAllowance / PerRound;
  bool Middling = Rounds && uint64_t(*Rounds) <= PatientAllowance / PerRound;
  if (Shared.Given.Unrolled.contains(&Body.Blocks[Top.At]))
    return false;
  if (Long && *Rounds < MaxWeight / Weight && Test.Visits % 64 == 3) {
    std::vector<Counter> Counters = findCounters();
    if (llvm::any_of(Counters, [&](const Counter &One) {
          return std::abs(One.Step) == std::abs(*Stride);
        })) {
      const facts::Block *Part = &Body.Blocks[Top.At];
      if (countLoop(Stay, *Rounds - ExactLastRounds, std::move(Counters)) &&
          Middling)
        Shared.Middling.insert(Part);
      return true;
    }
  }
  if (Spent <= (Quiet ? QuietAllowance : HardAllowance))
    return false;
  Stretch Region(Self, &Active);
  Visit &Start = addBranch(Region);
  if (run(Region))
    leaveRegion(Region, Start);
  return true;
}

/// The variables that each iteration moves by a constant.
std::vector<Rank::Counter> Rank::findCounters() {
  const Activation &Top = Stack.back();
  const Frame &In = *Top.In;
  const Function &Body = *In.Code;
  BlockId Header = In.Shape->LoopOf[Top.At];
  const llvm::BitVector &Loop = In.Shape->Loops.at(Header);
  auto IsInEveryRound = [&](BlockId At) {
    llvm::BitVector Others = Loop;
    Others.reset(At);
    Self.Mem.Work += Loop.size();
    return In.Shape->LoopOf[At] == Header &&
           (At == Top.At ||
            llvm::none_of(Body.Blocks[Top.At].Successors, [&](BlockId Next) {
              return link::reaches(Body, Next, Top.At, Others);
            }));
  };

  std::vector<Counter> Result;
  llvm::DenseMap<std::pair<ObjectId, int64_t>, unsigned> Stores;
  for (BlockId At : Loop.set_bits()) {
    // A postfix operator adds to a copy.
    llvm::DenseMap<ObjectId, Value> Copied;
    for (const facts::Stmt &Step : Body.Blocks[At].Statements) {
      if (Step.Kind != facts::StmtKind::Store ||
          !isFixedPlace(Body, Step.Target))
        continue;
      Value Target = Self.evaluate(In, Step.Target);
      const Atom *Place = Target.only(Kind::Pointer);
      if (!Place || Place->Anywhere || Place->Many)
        continue;
      ++Stores[{Place->Id, Place->Low}];
      const Expr &New = withoutCasts(Body, Step.Value);
      if (New.Kind == ExprKind::Load)
        Copied[Place->Id] = Self.evaluate(In, New.Left);
      const Expr &Old = withoutCasts(Body, New.Left), &By = Body[New.Right];
      if ((New.Op != Operator::Add && New.Op != Operator::Subtract) ||
          Old.Kind != ExprKind::Load || By.Kind != ExprKind::Integer ||
          !llvm::isInt<20>(By.Value))
        continue;
      Value Source = Self.evaluate(In, Old.Left);
      const Atom *From = Source.only(Kind::Pointer);
      Value Now = Self.Mem.load(Target, Step.Size);
      if (From && (Source == Target || Copied.lookup(From->Id) == Target) &&
          Now.number() && llvm::isInt<48>(*Now.number()) && IsInEveryRound(At))
        Result.push_back({*Place, Step.Size,
                          New.Op == Operator::Add ? By.Value : -By.Value,
                          *Now.begin()});
    }
  }
  llvm::erase_if(Result, [&](const Counter &One) {
    return Stores[{One.Address.Id, One.Address.Low}] > 1;
  });
  return Result;
}

bool Rank::hasOtherExit(const Visit &Start) {
  const Activation &Top = Stack.back();
  const link::Outline &Shape = *Top.In->Shape;
  const llvm::BitVector &Loop = Shape.Loops.at(Shape.LoopOf[Top.At]);
  for (BlockId At : Loop.set_bits()) {
    if (At == Top.At || !Start.Live.test(At))
      continue;
    const facts::Block &Part = Top.In->Code->Blocks[At];
    std::optional<bool> Truth = Self.evaluate(*Top.In, Part.Value).truth();
    for (auto [Index, Next] : llvm::enumerate(Part.Successors))
      if (!Loop.test(Next) && !Shape.Doomed.test(Next) && Truth != (Index != 0))
        return true;
  }
  return false;
}

/// False if the loop does not communicate.
bool Rank::countLoop(unsigned Stay, int64_t Rounds,
                     std::vector<Counter> Counters) {
  // This makes the memory stand for the start of any iteration.
  Stretch Region(Self, &Active);
  Visit &Start = addBranch(Region);
  if (!run(Region))
    return false;
  if (Region.Messages.empty() || Region.Exits || Region.HasBackground ||
      hasOtherExit(Start)) {
    leaveRegion(Region, Start);
    return !Region.Messages.empty();
  }

  for (const Counter &One : Counters)
    Self.Mem.store(
        One.Address, One.Size,
        between(One.First.Low, One.First.Low + One.Step * (Rounds - 1)),
        Write::Strong);
  for (auto &[Id, Own] : Requests)
    Own.Vague |=
        llvm::is_contained(Region.Touched, Atom::handle(Kind::Request, Id));
  const Activation &Top = Stack.back();
  Counting.push_back({Stack.size(), Top.At, Rounds, std::move(Counters)});
  Weight *= Rounds;
  jump(Top.In->Code->Blocks[Top.At].Successors[Stay]);
  return true;
}

void Rank::finishCounting(unsigned Stay, std::optional<bool> Truth) {
  CountedLoop Loop = std::move(Counting.back());
  Counting.pop_back();
  Weight /= Loop.Rounds;
  // The counters and the test must have behaved as was assumed.
  if (Truth != (Stay == 0))
    return abandon(Ending::Lost);
  for (const Counter &One : Loop.Counters) {
    Atom Last = One.First;
    Last.Low = Last.High = One.First.Low + One.Step * Loop.Rounds;
    if (Self.Mem.load(One.Address, One.Size) !=
        between(One.First.Low + One.Step, Last.Low))
      return abandon(Ending::Lost);
    Self.Mem.store(One.Address, One.Size, Last, Write::Strong);
  }
  Activation &Top = Stack.back();
  Top.Tests.erase(Top.At);
  Top.Loops[Top.In->Shape->LoopOf[Top.At]].Steps = Steps;
  jump(Top.In->Code->Blocks[Top.At].Successors[Stay]);
}

} // namespace mpilint::ranks
