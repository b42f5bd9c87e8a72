#include "checkers/path/explore/Witness.h"

#include "clang/StaticAnalyzer/Core/PathSensitive/APSIntType.h"
#include "clang/StaticAnalyzer/Core/PathSensitive/RangedConstraintManager.h"

namespace mpilint::path {
namespace {

using llvm::APSInt;

/// Assumptions about further unknowns are left out, which only admits more.
constexpr unsigned MostUnknowns = 4;
/// A search that tries more values than this rules nothing out.
constexpr unsigned MostTrials = 4000;
/// Larger bounds are those of a type, or only keep a count from overflowing.
constexpr unsigned ConstantBits = 30;

struct Assumption {
  SymbolRef Value;
  RangeSet Allowed;
  SmallVector<SymbolRef> Unknowns;
};

bool isArithmetic(SymbolRef Value) {
  bool All = true;
  for (SymbolRef Part : Value->symbols())
    All &= Part->getType()->isIntegralOrEnumerationType();
  return All;
}

void addNear(SmallVectorImpl<int64_t> &Numbers, const APSInt &Constant) {
  if (std::optional<int64_t> Number = Constant.tryExtValue();
      Number && llvm::isInt<ConstantBits>(*Number))
    for (int64_t Near : {*Number, *Number + 1, *Number - 1, *Number * 2})
      if (!llvm::is_contained(Numbers, Near))
        Numbers.push_back(Near);
}

/// Nothing if that is undefined.
std::optional<APSInt> apply(BinaryOperatorKind Op, APSInt Left, APSInt Right,
                            APSIntType Result) {
  APSIntType Common = BinaryOperator::isComparisonOp(Op)
                          ? std::max(APSIntType(Left), APSIntType(Right))
                          : Result;
  Common.apply(Left);
  Common.apply(Right);
  if (((Op == BO_Div || Op == BO_Rem) && Right.isZero()) ||
      (BinaryOperator::isShiftOp(Op) && Right.uge(Left.getBitWidth())))
    return std::nullopt;
  switch (Op) {
  case BO_Add:
    return Left + Right;
  case BO_Sub:
    return Left - Right;
  case BO_Mul:
    return Left * Right;
  case BO_Div:
    return Left / Right;
  case BO_Rem:
    return Left % Right;
  case BO_Shl:
    return Left << Right.getZExtValue();
  case BO_Shr:
    return Left >> Right.getZExtValue();
  case BO_And:
    return Left & Right;
  case BO_Or:
    return Left | Right;
  case BO_Xor:
    return Left ^ Right;
  case BO_LT:
  case BO_GE:
    return Result.getValue((Left < Right) == (Op == BO_LT));
  case BO_GT:
  case BO_LE:
    return Result.getValue((Left > Right) == (Op == BO_GT));
  case BO_EQ:
  case BO_NE:
    return Result.getValue((Left == Right) == (Op == BO_EQ));
  default:
    return std::nullopt;
  }
}

/// Tries small numbers, and those near the constants and each other.
class Search {
public:
  Search(BasicValueFactory &Types, SymbolRef Condition,
         ArrayRef<SymbolRef> Unknowns, ArrayRef<Assumption> Assumptions);

  bool admits(bool Outcome, bool WithNegatives) {
    Wanted = Outcome;
    TriesNegatives = WithNegatives;
    Trials = 0;
    Chosen.clear();
    return chooseNext();
  }

private:
  void addConstantsOf(SymbolRef Value);
  std::optional<APSInt> evaluate(SymbolRef Value) const;
  bool fitsLastChoice() const;
  bool chooseNext();

  BasicValueFactory &Types;
  SymbolRef Condition;
  /// Those of the condition come first.
  ArrayRef<SymbolRef> Unknowns;
  size_t OwnUnknowns;
  /// For each unknown, the assumptions that its value completes.
  std::array<SmallVector<const Assumption *>, MostUnknowns> Completed;
  SmallVector<int64_t, 32> Candidates = {1, 0, 2, 3, 4, 5, 6, 7, 8, -1, -2};
  SmallVector<APSInt, MostUnknowns> Chosen;
  bool Wanted = false;
  bool TriesNegatives = true;
  unsigned Trials = 0;
};

Search::Search(BasicValueFactory &Types, SymbolRef Condition,
               ArrayRef<SymbolRef> Unknowns, ArrayRef<Assumption> Assumptions)
    : Types(Types), Condition(Condition), Unknowns(Unknowns),
      OwnUnknowns(atomsOf(Condition).size()) {
  size_t Small = Candidates.size();
  addConstantsOf(Condition);
  for (const Assumption &Each : Assumptions) {
    size_t Last = 0;
    for (SymbolRef Unknown : Each.Unknowns)
      Last = std::max<size_t>(Last,
                              llvm::find(Unknowns, Unknown) - Unknowns.begin());
    if (Last == Unknowns.size())
      continue;
    Completed[Last].push_back(&Each);
    addConstantsOf(Each.Value);
    for (const Range &Part : Each.Allowed) {
      addNear(Candidates, Part.From());
      addNear(Candidates, Part.To());
    }
  }
  llvm::sort(llvm::drop_begin(Candidates, Small));
  int64_t Largest = *llvm::max_element(Candidates);
  Candidates.append({2 * Largest, 2 * Largest + 1, Largest * Largest});
}

void Search::addConstantsOf(SymbolRef Value) {
  for (SymbolRef Part : Value->symbols())
    if (const auto *Right = dyn_cast<SymIntExpr>(Part))
      addNear(Candidates, Right->getRHS());
    else if (const auto *Left = dyn_cast<IntSymExpr>(Part))
      addNear(Candidates, Left->getLHS());
}

std::optional<APSInt> Search::evaluate(SymbolRef Value) const {
  if (isa<SymbolData>(Value))
    return Chosen[llvm::find(Unknowns, Value) - Unknowns.begin()];
  APSIntType Type = Types.getAPSIntType(Value->getType());
  std::optional<APSInt> Left, Right;
  if (const auto *Cast = dyn_cast<SymbolCast>(Value)) {
    Left = evaluate(Cast->getOperand());
    return Left ? Type.convert(*Left) : Left;
  }
  if (const auto *Unary = dyn_cast<UnarySymExpr>(Value)) {
    Left = evaluate(Unary->getOperand());
    if (!Left)
      return Left;
    Type.apply(*Left);
    return Unary->getOpcode() == UO_Minus ? -*Left : ~*Left;
  }
  if (const auto *Both = dyn_cast<SymSymExpr>(Value)) {
    Left = evaluate(Both->getLHS());
    Right = evaluate(Both->getRHS());
  } else if (const auto *First = dyn_cast<SymIntExpr>(Value)) {
    Left = evaluate(First->getLHS());
    Right = static_cast<const APSInt &>(First->getRHS());
  } else {
    Left = static_cast<const APSInt &>(cast<IntSymExpr>(Value)->getLHS());
    Right = evaluate(cast<IntSymExpr>(Value)->getRHS());
  }
  if (!Left || !Right)
    return std::nullopt;
  return apply(cast<BinarySymExpr>(Value)->getOpcode(), *Left, *Right, Type);
}

bool Search::fitsLastChoice() const {
  if (Chosen.size() == OwnUnknowns)
    if (std::optional<APSInt> Truth = evaluate(Condition);
        !Truth || Truth->isZero() == Wanted)
      return false;
  return llvm::all_of(Completed[Chosen.size() - 1], [&](const auto *Each) {
    std::optional<APSInt> Number = evaluate(Each->Value);
    return Number && Each->Allowed.contains(*Number);
  });
}

bool Search::chooseNext() {
  if (Chosen.size() == Unknowns.size())
    return true;
  SmallVector<int64_t, 32> Numbers = Candidates;
  for (const APSInt &Earlier : Chosen)
    addNear(Numbers, Earlier);
  APSIntType Type = Types.getAPSIntType(Unknowns[Chosen.size()]->getType());
  for (int64_t Number : Numbers) {
    if (Number < 0 && !TriesNegatives)
      continue;
    Chosen.push_back(Type.convert(APSInt::get(Number)));
    if (++Trials > MostTrials || (fitsLastChoice() && chooseNext()))
      return true;
    Chosen.pop_back();
  }
  return false;
}

} // namespace

SmallVector<SymbolRef> atomsOf(SymbolRef Value) {
  SmallVector<SymbolRef> Atoms;
  if (Value)
    for (SymbolRef Part : Value->symbols())
      if (isa<SymbolData>(Part) && !llvm::is_contained(Atoms, Part))
        Atoms.push_back(Part);
  return Atoms;
}

std::optional<bool> onlyWitnessedOutcome(const PathState &Path,
                                         SymbolRef Condition, bool Counts) {
  SmallVector<SymbolRef> Own = atomsOf(Condition);
  if (Own.empty() || Own.size() > MostUnknowns || !isArithmetic(Condition))
    return std::nullopt;
  SmallVector<Assumption> Assumptions;
  for (auto [Value, Allowed] : getConstraintMap(Path.state()))
    if (isArithmetic(Value))
      Assumptions.push_back({Value, Allowed, atomsOf(Value)});
  if (llvm::none_of(Assumptions, [&](const Assumption &Each) {
        return llvm::any_of(Each.Unknowns, [&](SymbolRef Unknown) {
          return llvm::is_contained(Own, Unknown);
        });
      }))
    return std::nullopt;

  // The map's order is that of addresses, which differ from run to run.
  SmallVector<SymbolRef> Unknowns = Own;
  for (size_t Next = 0; Next < std::min<size_t>(Unknowns.size(), MostUnknowns);
       ++Next) {
    size_t Known = Unknowns.size();
    for (const Assumption &Each : Assumptions)
      if (llvm::is_contained(Each.Unknowns, Unknowns[Next]))
        for (SymbolRef Other : Each.Unknowns)
          if (!llvm::is_contained(Unknowns, Other))
            Unknowns.push_back(Other);
    llvm::sort(llvm::drop_begin(Unknowns, Known), [](SymbolRef A, SymbolRef B) {
      return cast<SymbolData>(A)->getSymbolID() >
             cast<SymbolData>(B)->getSymbolID();
    });
  }
  Unknowns.truncate(std::min<size_t>(Unknowns.size(), MostUnknowns));

  BasicValueFactory &Types = Path.values().getBasicValueFactory();
  Search OnPath(Types, Condition, Unknowns, Assumptions);
  auto Decide = [&](bool WithNegatives) -> std::optional<bool> {
    bool Outcome = OnPath.admits(true, WithNegatives);
    // What the search cannot satisfy by itself, the path has not ruled out.
    if (Outcome == OnPath.admits(false, WithNegatives) ||
        !Search(Types, Condition, Own, {}).admits(!Outcome, WithNegatives))
      return std::nullopt;
    return Outcome;
  };
  std::optional<bool> Outcome = Decide(/*WithNegatives=*/true);
  return !Outcome && Counts ? Decide(/*WithNegatives=*/false) : Outcome;
}

} // namespace mpilint::path
