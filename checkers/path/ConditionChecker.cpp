// Keeps paths honest at conditions: decides comparisons of handles, makes a
// repeated condition go the same way, and gives up a handle where a condition
// may know more about it than the analyzer does.

#include "checkers/facts/lower/StandardTypes.h"
#include "checkers/path/Leaks.h"
#include "checkers/path/Numbers.h"
#include "checkers/path/explore/Forks.h"
#include "checkers/path/explore/FunctionShape.h"
#include "checkers/path/explore/Guards.h"
#include "checkers/path/explore/Witness.h"

#include "clang/AST/ParentMap.h"

namespace mpilint::path {
namespace {

class ConditionChecker
    : public Checker<check::PostStmt<BinaryOperator>, check::BranchCondition> {
public:
  explicit ConditionChecker(Session &Shared) : Shared(Shared) {}

  void checkPostStmt(const BinaryOperator *Comparison, CheckerContext &C) const;
  void checkBranchCondition(const Stmt *Condition, CheckerContext &C) const;

private:
  Session &Shared;
};

bool isNull(const model::Constant *Constant) {
  return Constant && Constant->Class == model::ConstantClass::NullHandle;
}

/// Whether a tracked handle equals another value, if that is certain.
std::optional<bool> equals(const PathState &Path, const Handle &Record,
                           SVal Other, const model::Constant *Constant) {
  const Handle *Second = Path.find(Other);
  bool OtherIsNull =
      isNull(Constant) || (Second && Second->State == Handle::Null);
  if (Record.State == Handle::Null)
    return Constant || Second ? std::optional(OtherIsNull) : std::nullopt;
  if (OtherIsNull)
    return false;
  if (Record.MayBePredefined || !Record.Origin)
    return std::nullopt;
  // A new handle is none of those that the function was given.
  if (Constant || (Second && Second->Origin) ||
      isa_and_nonnull<SymbolRegionValue>(symbolOf(Other)))
    return false;
  return std::nullopt;
}

bool countsExceptions(const Stmt *Operand) {
  const auto *Call =
      dyn_cast<CallExpr>(cast<Expr>(Operand)->IgnoreParenCasts());
  return Call && Call->getDirectCallee() &&
         facts::helperOf(*Call->getDirectCallee()) ==
             model::Helper::CountExceptions;
}

/// The unknown that it is, or is a constant multiple of.
const SymbolData *unknownIn(SymbolRef Value) {
  const auto *Product = dyn_cast<SymIntExpr>(Value);
  return dyn_cast<SymbolData>(
      Product && Product->getOpcode() == BO_Mul ? Product->getLHS() : Value);
}

/// A multiple of a signed unknown, and the constant that is added to it.
std::pair<SymbolRef, int64_t> asSum(SVal Value) {
  SymbolRef Whole = Value.getAsSymbol();
  int64_t Offset = 0;
  if (const auto *Sum = dyn_cast_or_null<SymIntExpr>(Whole);
      Sum && BinaryOperator::isAdditiveOp(Sum->getOpcode())) {
    const llvm::APSInt &Added = Sum->getRHS();
    if (!Added.isSignedIntN(16))
      return {};
    Offset = Added.getSExtValue() * (Sum->getOpcode() == BO_Add ? 1 : -1);
    Whole = Sum->getLHS();
  }
  return {Whole && Whole->getType()->isSignedIntegerType() && unknownIn(Whole)
              ? Whole
              : nullptr,
          Offset};
}

/// Gives `rank + 1 == size` and `rank == size - 1` one form, in which the
/// analyzer relates them.
void compareByDifference(PathState &Path, const BinaryOperator &Comparison) {
  auto [Left, LeftOffset] = asSum(Path.valueOf(*Comparison.getLHS()));
  auto [Right, RightOffset] = asSum(Path.valueOf(*Comparison.getRHS()));
  if (!Left || !Right || Left == Right || LeftOffset == RightOffset ||
      Left->getType().getCanonicalType() !=
          Right->getType().getCanonicalType() ||
      Path.valueOf(Comparison).isConstant())
    return;
  BinaryOperatorKind Op = Comparison.getOpcode();
  if (unknownIn(Left)->getSymbolID() > unknownIn(Right)->getSymbolID()) {
    std::swap(Left, Right);
    std::swap(LeftOffset, RightOffset);
    Op = BinaryOperator::reverseComparisonOp(Op);
  }
  SValBuilder &Values = Path.values();
  SVal Difference =
      Values.evalBinOp(Path.state(), BO_Sub, nonloc::SymbolVal(Left),
                       nonloc::SymbolVal(Right), Left->getType());
  Path.setValue(Comparison,
                Values.evalBinOp(Path.state(), Op, Difference,
                                 Values.makeIntVal(RightOffset - LeftOffset,
                                                   Left->getType()),
                                 Comparison.getType()));
}

void ConditionChecker::checkPostStmt(const BinaryOperator *Comparison,
                                     CheckerContext &C) const {
  PathState Path(Shared, C);
  // A path ends where it throws, so that count never changes.
  if (Comparison->isComparisonOp() &&
      llvm::any_of(Comparison->children(), countsExceptions)) {
    Path.setValue(*Comparison, Path.values().makeTruthVal(
                                   llvm::is_contained({BO_EQ, BO_LE, BO_GE},
                                                      Comparison->getOpcode()),
                                   Comparison->getType()));
  } else if (Comparison->isComparisonOp()) {
    compareByDifference(Path, *Comparison);
  }
  if (Path.state() != C.getState())
    C.addTransition(Path.state());
  if (!Comparison->isEqualityOp() || Path.state() != C.getState())
    return;
  const Expr *Mine = Comparison->getLHS(), *Theirs = Comparison->getRHS();
  if (!Path.find(Path.valueOf(*Mine)))
    std::swap(Mine, Theirs);
  SVal Value = Path.valueOf(*Mine), Other = Path.valueOf(*Theirs);
  const Handle *Known = Path.find(Value);
  if (!Known || symbolOf(Value) == symbolOf(Other))
    return;
  Handle Record = *Known;
  auto Continue = [&](PathState Next, bool Equal) {
    Next.setValue(*Comparison, Path.values().makeTruthVal(
                                   Equal == (Comparison->getOpcode() == BO_EQ),
                                   Comparison->getType()));
    C.addTransition(Next.state());
  };
  const model::Constant *Constant = Shared.Names.constantOf(*Theirs);
  if (!Constant || !Constant->Kind)
    Constant = Path.constantOf(Other);

  if (Record.State == Handle::Live && Record.Unsure != Handle::Certain &&
      isNull(Constant)) {
    PathState Without = Path;
    Handle Absent = Record;
    Absent.State = Handle::Null;
    Absent.Owned = Absent.Uncommitted = false;
    Absent.Event = nullptr;
    if (Record.Unsure != Handle::OnlyMembers)
      Absent.Unsure = Handle::OnlySurplusRanks;
    Without.set(symbolOf(Value), Absent);
    Without.addStep(Comparison->getOpcode() == BO_EQ ? Step::AssumesTrue
                                                     : Step::AssumesFalse,
                    Comparison);
    // A function that always creates gives null only when MPI fails.
    if (Record.Unsure != Handle::MayHaveFailed)
      Continue(Without, true);
    if (Record.Unsure != Handle::MayNotExist)
      Record.Unsure = Handle::Certain;
    Path.set(symbolOf(Value), Record);
    return Continue(Path, false);
  }
  if (std::optional<bool> Equal = equals(Path, Record, Other, Constant))
    return Continue(Path, *Equal);
  if (Record.Kind != model::HandleKind::Memory || !Other.isZeroConstant()) {
    Path.giveUp(symbolOf(Value));
    C.addTransition(Path.state());
  }
}

/// A condition in a form that is the same wherever and however it is written.
class Fingerprint {
public:
  Fingerprint(const PathState &Path, const Expr &Condition) : Path(Path) {
    const Expr *Core = Condition.IgnoreParenImpCasts();
    for (const Expr *Inner; (Inner = unwrap(*Core));)
      Core = Inner->IgnoreParenImpCasts();
    if (const auto *Overloaded = dyn_cast<CXXOperatorCallExpr>(Core);
        Overloaded && (Overloaded->getOperator() == OO_EqualEqual ||
                       Overloaded->getOperator() == OO_ExclaimEqual)) {
      Negated ^= Overloaded->getOperator() == OO_ExclaimEqual;
      Stable = false;
      for (const Expr *Operand : Overloaded->arguments())
        add(Operand);
      return;
    }
    const auto *Comparison = dyn_cast<BinaryOperator>(Core);
    if (!Comparison || !Comparison->isComparisonOp()) {
      add(Core);
      return;
    }
    BinaryOperatorKind Op = Comparison->getOpcode();
    if (Op == BO_NE || Op == BO_GE || Op == BO_LE) {
      Op = BinaryOperator::negateComparisonOp(Op);
      Negated = !Negated;
    }
    Id.AddInteger(Op);
    add(Comparison->getLHS());
    add(Comparison->getRHS());
  }

  uint64_t hash() const { return Id.ComputeHash(); }
  bool negated() const { return Negated; }
  bool asks() const { return Asks; }
  /// Its calls, if any, only ask about an object that they cannot change.
  bool isStable() const { return Stable; }

private:
  /// The x of !x, x == 0 and x != 0.
  const Expr *unwrap(const Expr &Value) {
    if (const auto *Rewritten = dyn_cast<CXXRewrittenBinaryOperator>(&Value))
      return Rewritten->getSemanticForm();
    if (const auto *Not = dyn_cast<UnaryOperator>(&Value);
        Not && Not->getOpcode() == UO_LNot) {
      Negated = !Negated;
      return Not->getSubExpr();
    }
    const auto *Test = dyn_cast<BinaryOperator>(&Value);
    if (!Test || !Test->isEqualityOp())
      return nullptr;
    const auto *Zero =
        dyn_cast<IntegerLiteral>(Test->getRHS()->IgnoreParenCasts());
    if (!Zero || Zero->getValue() != 0)
      return nullptr;
    Negated ^= Test->getOpcode() == BO_EQ;
    return Test->getLHS();
  }

  void addReference(const ValueDecl *Named) {
    const auto *Variable = dyn_cast<VarDecl>(Named);
    SVal Value = UnknownVal();
    if (Variable && Variable->hasLocalStorage() &&
        Variable->getType()->isScalarType())
      Value = Path.read(Path.state()->getRegion(Variable, Path.frame()));
    if (!Value.isUnknownOrUndef())
      return Value.Profile(Id);
    Id.AddPointer(Named->getCanonicalDecl());
    // Nothing shows whether a real number has been assigned since.
    Stable &= !Variable || !Variable->getType()->isFloatingType() ||
              isa<ParmVarDecl>(Variable);
  }

  void add(const Expr *Value) {
    forEachStmt(Value, [&](const Stmt &Part) {
      if (isa<ParenExpr, ImplicitCastExpr>(Part))
        return;
      Id.AddInteger(Part.getStmtClass());
      if (const auto *Call = dyn_cast<CallExpr>(&Part)) {
        Asks = true;
        Stable &= isQuery(Call->getDirectCallee());
      }
      if (const auto *Reference = dyn_cast<DeclRefExpr>(&Part))
        addReference(Reference->getDecl());
      else if (const auto *Member = dyn_cast<MemberExpr>(&Part))
        Id.AddPointer(Member->getMemberDecl());
      else if (const auto *Binary = dyn_cast<BinaryOperator>(&Part))
        Id.AddInteger(Binary->getOpcode());
      else if (const auto *Unary = dyn_cast<UnaryOperator>(&Part))
        Id.AddInteger(Unary->getOpcode());
      else if (Part.children().empty())
        Part.Profile(Id, Path.session().Context, /*Canonical=*/true);
    });
  }

  const PathState &Path;
  llvm::FoldingSetNodeID Id;
  bool Negated = false;
  bool Asks = false;
  bool Stable = true;
};

/// It is the first test of `for (x : {a, b})`, whose iterators the path does
/// not know.
bool startsOverList(const PathState &Path, const Expr &Test) {
  const auto *Loop = dyn_cast_or_null<CXXForRangeStmt>(
      Path.frame()->getParentMap().getParent(&Test));
  return Loop && Path.loops() && !Path.loops()->Passes &&
         isa<CXXStdInitializerListExpr>(Loop->getRangeInit()->IgnoreImplicit());
}

/// What `if (users++ == 0)` counts was not negative.
void assumeUsersAreCounted(PathState &Path, const Expr &Condition) {
  forEachStmt(&Condition, [&](const Stmt &Part) {
    if (const auto *Step = dyn_cast<UnaryOperator>(&Part);
        Step && Step->isIncrementOp() && Step->isPRValue())
      Path.assumeCount(Path.valueOf(*Step), Step->isPrefix());
  });
}

/// A callee has finalized, and the outermost function takes its result.
bool awaitsVerdict(const Step &Finalized) {
  const StackFrameContext *Frame = Finalized.Frame;
  const Stmt *Call = nullptr;
  for (; !Frame->inTopFrame(); Frame = Frame->getParent()->getStackFrame())
    Call = Frame->getCallSite();
  return isa_and_nonnull<CallExpr>(Call) &&
         Frame->getParentMap().isConsumedExpr(cast<CallExpr>(Call)) &&
         isConditional(Finalized);
}

void ConditionChecker::checkBranchCondition(const Stmt *Condition,
                                            CheckerContext &C) const {
  const auto *Test = dyn_cast<Expr>(Condition);
  if (!Test)
    return;
  PathState Path(Shared, C);
  Activity Guarded =
      activityGuardedBy(*Test, Path.frame()->getParentMap(), Shared.Code);
  assumeNotEmpty(Path, *Test, Guarded);
  SVal Value = Path.valueOf(*Test);
  bool Guards = has(Guarded, Activity::Changes);
  if (has(Guarded, Activity::Changes | Activity::Jumps))
    assumeUnwrittenStatics(Path, Value);
  if (Guards)
    assumeUsersAreCounted(Path, *Test);
  if (has(Guarded, Activity::Releases | Activity::Jumps))
    weighCount(Path, *Test);
  weighCommit(Path, *Test, Guarded);
  assumeRankOrNone(Path, *Test);
  if (has(Guarded, Activity::Releases))
    assumeEnumerator(Path, *Test);
  if (startsOverList(Path, *Test))
    Path.assume(Value, true);
  bool Forks = true;
  if (auto Defined = Value.getAs<DefinedSVal>()) {
    auto [IfTrue, IfFalse] = Path.state()->assume(*Defined);
    Forks = IfTrue && IfFalse;
    if (!Forks && has(Guarded, Activity::UsesMpi))
      weighSkip(Path, *Test, IfTrue != nullptr);
  }
  if (!Forks && !Guards) {
    C.addTransition(Path.state());
    return;
  }

  Fingerprint Print(Path, *Test);
  const Decision *Earlier = Path.decisionOn(Print.hash());
  bool Repeated = Earlier && Earlier->Condition != Test &&
                  (Guards || Earlier->GuardsHandles);
  // The analyzer itself relates what is not a call or a real number.
  bool Unrelated = Value.isUnknownOrUndef() || Print.asks();
  // A loop's own test must be free to change.
  bool Settled =
      Earlier &&
      (!has(Guarded, Activity::Loops) ||
       (Earlier->GuardsHandles &&
        isa_and_nonnull<IfStmt>(
            Path.frame()->getParentMap().getParentIgnoreParens(Test))));
  if (Forks && (Repeated || (Settled && Unrelated && Print.isStable()))) {
    doubtRestatedGuards(Path, *Test, Guarded, /*Repeated=*/true);
    bool Outcome = Earlier->Outcome != Print.negated();
    Path.assume(Value, Outcome);
    if (Value.isUnknownOrUndef())
      Path.setValue(*Test, Path.values().makeTruthVal(Outcome));
    Guards |= Earlier->GuardsHandles;
    Forks = false;
  }
  // A callee that tests what the path does not know may be asking whether MPI
  // is still running, and so may a caller that has a helper's result. An
  // earlier decision may have been about another object.
  if ((Forks || Value.isUnknown()) && Path.finalization() &&
      has(Guarded, Activity::UsesMpi | Activity::Jumps) &&
      (!C.inTopFrame() || isa<CXXDestructorDecl>(Path.frame()->getDecl()) ||
       awaitsVerdict(*Path.finalization()))) {
    C.generateSink(C.getState(), C.getPredecessor());
    return;
  }
  if (Forks) {
    weighFork(Path, *Test, Guarded);
    // `n != 0` may guard a creation, and `n > 0` its release.
    bool Counts = Path.passedGuard() &&
                  has(Guarded, Activity::Releases | Activity::Jumps);
    if (auto Outcome = onlyWitnessedOutcome(Path, Value.getAsSymbol(), Counts))
      Path.assume(Value, *Outcome);
  }
  Path.openDecision({Test, Print.hash(), Print.negated(), Guards, Forks});
  C.addTransition(Path.state());
}

} // namespace

void registerConditionChecker(CheckerManager &Checkers, Session &Shared) {
  Checkers.registerChecker<ConditionChecker>(Shared);
}

} // namespace mpilint::path
