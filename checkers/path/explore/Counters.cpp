#include "checkers/path/explore/Counters.h"

#include "checkers/path/explore/LoopOperands.h"

namespace mpilint::path {
namespace {

/// The block's test, if that compares the variable with a number.
std::optional<std::pair<BinaryOperatorKind, int64_t>>
testOf(const CFGBlock &Block, const VarDecl &Variable) {
  const Expr *Condition = Block.getLastCondition();
  const auto *Test =
      Condition ? dyn_cast<BinaryOperator>(Condition->IgnoreParenImpCasts())
                : nullptr;
  Expr::EvalResult Number;
  if (!Test || !Test->isComparisonOp() || Block.succ_size() != 2 ||
      variableIn(*Test->getLHS()) != &Variable ||
      !Test->getRHS()->EvaluateAsInt(Number, Variable.getASTContext()) ||
      !Number.Val.getInt().isRepresentableByInt64())
    return std::nullopt;
  return std::pair(Test->getOpcode(), Number.Val.getInt().getExtValue());
}

bool holds(int64_t Left, BinaryOperatorKind Op, int64_t Right) {
  if (Left == Right)
    return Op == BO_EQ || Op == BO_LE || Op == BO_GE;
  return Op == BO_NE || (Left < Right ? Op == BO_LT || Op == BO_LE
                                      : Op == BO_GT || Op == BO_GE);
}

/// The pass in which the counter has that value can lead to another.
bool goesOnFrom(const Loop &Shape, const VarDecl &Counter, int64_t Value) {
  llvm::SmallSetVector<const CFGBlock *, 16> Reached;
  Reached.insert(Shape.Head);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    auto Test = testOf(*Reached[Next], Counter);
    for (auto [Side, Edge] : llvm::enumerate(Reached[Next]->succs())) {
      const CFGBlock *To = Edge;
      if (!To || !Shape.contains(*To) ||
          (Test && holds(Value, Test->first, Test->second) != (Side == 0)))
        continue;
      if (To == Shape.Head)
        return true;
      Reached.insert(To);
    }
  }
  return false;
}

/// Each is needed for another pass, and is tested at the loop's head or, with
/// AtEnd, just before it.
struct Requirement {
  const Expr *Test;
  bool AtEnd;
};

SmallVector<Requirement> requirementsOf(const Loop &Shape) {
  SmallVector<Requirement> All;
  for (const CFGBlock *Block : *Shape.Head->getParent()) {
    bool AtEnd = isa_and_nonnull<DoStmt>(Block->getTerminatorStmt());
    const CFGBlock *IfFalse = Block->succ_size() == 2
                                  ? Block->succ_rbegin()->getReachableBlock()
                                  : nullptr;
    if ((AtEnd || Block == Shape.Head) && Shape.contains(*Block) && IfFalse &&
        !Shape.contains(*IfFalse) && Block->getLastCondition())
      All.push_back({Block->getLastCondition(), AtEnd});
  }
  for (size_t Next = 0; Next < All.size(); ++Next)
    if (const auto *Both =
            dyn_cast<BinaryOperator>(All[Next].Test->IgnoreParenImpCasts());
        Both && Both->getOpcode() == BO_LAnd)
      All.append({{Both->getLHS(), All[Next].AtEnd},
                  {Both->getRHS(), All[Next].AtEnd}});
  return All;
}

/// The furthest that the requirement lets the counter be at the loop's head.
SVal lastValueOf(const PathState &Path, const Loop &Shape,
                 const VarDecl &Counter, Requirement Needed, bool Rises) {
  SValBuilder &Values = Path.values();
  QualType Type = Counter.getType();
  const Expr *Tested = Needed.Test->IgnoreParenImpCasts();
  // A bare counter is compared with zero.
  BinaryOperatorKind Op = BO_NE;
  SVal Bound = Values.makeZeroVal(Type);
  if (const auto *Test = dyn_cast<BinaryOperator>(Tested);
      Test && Test->isComparisonOp()) {
    Op = Test->getOpcode();
    Bound = LoopOperands(Path, Shape).value(*Test->getRHS());
    Tested = Test->getLHS()->IgnoreParenImpCasts();
  }
  const auto *Change = dyn_cast<UnaryOperator>(Tested);
  bool StepsFirst = Change && Change->isPrefix();
  if (!isa<NonLoc>(Bound) ||
      variableIn(StepsFirst ? *Change->getSubExpr() : *Tested) != &Counter ||
      Op == BO_EQ || (Op != BO_NE && Rises != (Op == BO_LT || Op == BO_LE)))
    return UnknownVal();
  bool Passes = Op == BO_LE || Op == BO_GE,
       StopsShort = Needed.AtEnd || StepsFirst;
  if (Passes == StopsShort)
    return Bound;
  return Values.evalBinOp(Path.state(), Rises == Passes ? BO_Add : BO_Sub,
                          Bound, Values.makeIntVal(1, Type), Type);
}

} // namespace

const VarDecl *variableIn(const Expr &Value) {
  return dyn_cast_or_null<VarDecl>(namedBy(*Value.IgnoreParenImpCasts()));
}

void continueCount(PathState &Path, const TypedValueRegion &Counter,
                   SVal Before, bool Rises) {
  std::optional<int64_t> Start = Path.integerOf(Before);
  for (int64_t Floor : {2, 1, 0})
    if (!Start && Rises &&
        !PathState(Path).assume(Path.compare(Before, BO_GE, Floor), false))
      Start = Floor;
  if (Start && Rises)
    Path.assumeCount(Path.read(&Counter), *Start);
  else if (Start)
    Path.assume(Path.compare(Path.read(&Counter), BO_LE, *Start), true);
}

void keepWithinBound(PathState &Path, const Loop &Shape,
                     const TypedValueRegion &Counter, SVal Before, bool Rises) {
  const auto *Variable = dyn_cast<VarRegion>(&Counter);
  if (!Variable)
    return;
  for (Requirement Each : requirementsOf(Shape)) {
    SVal Last = lastValueOf(Path, Shape, *Variable->getDecl(), Each, Rises);
    auto Within = [&](SVal Count) {
      return Path.values().evalBinOp(Path.state(), Rises ? BO_LE : BO_GE, Count,
                                     Last, Path.values().getConditionType());
    };
    if (PathState(Path).assume(Within(Before), true))
      Path.assume(Within(Path.read(&Counter)), true);
  }
}

void capCounter(PathState &Path, const Loop &Shape) {
  const VarDecl *Counter = Shape.Bound && Shape.Bound->getOpcode() != BO_GT &&
                                   Shape.Bound->getOpcode() != BO_GE
                               ? variableIn(*Shape.Bound->getLHS())
                               : nullptr;
  if (!Counter || !Counter->hasLocalStorage() ||
      !advances(Shape.Bound->getLHS(), Shape))
    return;
  SVal Now = Path.read(Path.state()->getRegion(Counter, Path.frame()));
  for (const CFGBlock *Block : *Shape.Head->getParent())
    if (Block != Shape.Head && Shape.contains(*Block))
      if (auto Test = testOf(*Block, *Counter);
          Test && llvm::isInt<32>(Test->second))
        for (int64_t Last : {Test->second, Test->second + 1})
          if (!goesOnFrom(Shape, *Counter, Last))
            Path.assume(Path.compare(Now, BO_LE, Last), true);
}

} // namespace mpilint::path
