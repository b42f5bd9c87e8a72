#include "checkers/path/explore/Forks.h"

#include "checkers/path/Leaks.h"
#include "checkers/path/explore/FunctionShape.h"
#include "checkers/path/explore/Guards.h"
#include "checkers/path/explore/Witness.h"

#include "clang/AST/ParentMap.h"
#include "clang/StaticAnalyzer/Core/PathSensitive/RangedConstraintManager.h"

namespace mpilint::path {
namespace {

/// How far back to look for an assumption about the same values.
constexpr unsigned StepsSearched = 200;

bool shareAtoms(SymbolRef A, SymbolRef B) {
  SmallVector<SymbolRef> Others = atomsOf(B);
  return llvm::any_of(atomsOf(A), [&](SymbolRef Atom) {
    return llvm::is_contained(Others, Atom);
  });
}

/// The symbol is a number that the program had before it made the handle.
bool predates(SymbolRef Atom, SymbolRef Made) {
  return Atom->getType()->isIntegralOrEnumerationType() &&
         (!isa<SymbolConjured>(Atom) ||
          cast<SymbolData>(Atom)->getSymbolID() <
              cast<SymbolData>(Made)->getSymbolID());
}

/// The condition may be how the program knows which ranks have the handle.
bool mayTestMembership(const PathState &Path, SymbolRef Condition,
                       Activity Guarded, SymbolRef Made, const Handle &Record) {
  if (Record.Unsure != Handle::OnlyMembers &&
      Record.Unsure != Handle::OnlySurplusRanks)
    return false;
  SmallVector<SymbolRef> Atoms = atomsOf(Condition);
  if (llvm::any_of(Atoms, [&](SymbolRef Atom) {
        return Path.session().Current->Ranks.contains(Atom);
      }))
    return true;
  if (Record.Unsure != Handle::OnlyMembers)
    return false;
  if (!Condition || has(Guarded, Activity::Releases))
    return true;
  if (Record.Status)
    return shareAtoms(Condition, Record.Status);
  return llvm::any_of(Atoms,
                      [&](SymbolRef Atom) { return predates(Atom, Made); });
}

/// The analyzer's solver knows one value plus a constant, and single masks.
bool isBeyondSolver(SymbolRef Condition) {
  for (SymbolRef Part : Condition->symbols())
    if (const auto *Operation = dyn_cast<BinarySymExpr>(Part)) {
      BinaryOperatorKind Op = Operation->getOpcode();
      if (isa<SymSymExpr>(Part) ||
          !(BinaryOperator::isComparisonOp(Op) ||
            BinaryOperator::isAdditiveOp(Op) || Op == BO_And))
        return true;
    }
  return false;
}

/// As `flag == 1` does, for a flag that may have no other value when it is set.
bool picksOneValue(SymbolRef Condition) {
  const auto *Comparison = dyn_cast_or_null<SymIntExpr>(Condition);
  return Comparison && BinaryOperator::isEqualityOp(Comparison->getOpcode()) &&
         static_cast<const llvm::APSInt &>(Comparison->getRHS()) == 1;
}

/// It asks whether an error is one particular code. Which codes can arise on
/// this path, the program knows and the analyzer does not.
bool singlesOutError(SymbolRef Condition) {
  const auto *Comparison = dyn_cast_or_null<SymIntExpr>(Condition);
  if (!Comparison || !BinaryOperator::isEqualityOp(Comparison->getOpcode()))
    return false;
  const llvm::APSInt &Code = Comparison->getRHS();
  return Code < -1;
}

/// Both call something with one object, as `v.empty()` and `i < v.size()` do.
bool askOfTheSameObject(const Stmt &A, const Stmt &B) {
  auto Subjects = [](const Stmt &Condition) {
    llvm::SmallPtrSet<const Decl *, 4> Found;
    auto Add = [&](const Stmt &Part) {
      const ValueDecl *Named = namedBy(Part);
      if (Named && Named->getType().getNonReferenceType()->isRecordType())
        Found.insert(Named);
    };
    forEachStmt(&Condition, [&](const Stmt &Part) {
      if (isa<CallExpr>(Part))
        forEachStmt(&Part, Add);
    });
    return Found;
  };
  auto OfA = Subjects(A);
  return !OfA.empty() && llvm::any_of(Subjects(B), [&](const Decl *Each) {
    return OfA.contains(Each);
  });
}

/// It asks an object of the C++ library that the function itself declares, such
/// as an atomic flag. The program knows what that holds, and the path does not.
bool asksOwnObject(const Expr &Test) {
  bool Asks = false;
  forEachStmt(&Test, [&](const Stmt &Part) {
    const auto *Call = dyn_cast<CXXMemberCallExpr>(&Part);
    const auto *Object = dyn_cast_or_null<DeclRefExpr>(
        Call ? Call->getImplicitObjectArgument()->IgnoreParenImpCasts()
             : nullptr);
    const auto *Local = Object ? dyn_cast<VarDecl>(Object->getDecl()) : nullptr;
    const CXXRecordDecl *Class =
        Local ? Local->getType()->getAsCXXRecordDecl() : nullptr;
    Asks |= Class && Local->isLocalVarDecl() &&
            !Local->getType().isConstQualified() &&
            facts::isInStandardNamespace(*Class);
  });
  return Asks;
}

/// What the path has assumed may well decide the condition.
bool mayBeImplied(const PathState &Path, const Expr &Test) {
  SymbolRef Condition = Path.valueOf(Test).getAsSymbol();
  if (asksOwnObject(Test) ||
      llvm::any_of(atomsOf(Condition), [&](SymbolRef Atom) {
        return Path.session().Current->Guesses.contains(Atom);
      }))
    return true;
  bool Hard =
      Condition && (isBeyondSolver(Condition) || picksOneValue(Condition));
  unsigned Count = 0;
  for (const Step *Past = Path.lastStep(); Past && Count < StepsSearched;
       Past = Past->Previous, ++Count)
    if (Past->Assumed && shareAtoms(Condition, Past->Assumed)
            ? Hard || isBeyondSolver(Past->Assumed)
            : Past->Assumed && askOfTheSameObject(Test, *Past->At))
      return true;
  return false;
}

/// The path rests on arithmetic with its values that the solver does not
/// follow, as after a switch on several numbers packed into one.
bool isEntangled(const PathState &Path, SymbolRef Condition) {
  return llvm::any_of(getConstraintMap(Path.state()), [&](const auto &Entry) {
    const auto *Packed = dyn_cast<SymSymExpr>(Entry.first);
    return Packed && BinaryOperator::isBitwiseOp(Packed->getOpcode()) &&
           shareAtoms(Condition, Packed);
  });
}

const ValueDecl *integerNamedBy(const Stmt &Part) {
  const ValueDecl *Named = namedBy(Part);
  return Named && Named->getType()->isIntegerType() &&
                 !facts::handleKindOf(Named->getType())
             ? Named
             : nullptr;
}

const IfStmt *ifOf(const PathState &Path, const Expr &Condition) {
  const Stmt *Outer = &Condition;
  while (isa_and_nonnull<Expr>(Outer))
    Outer = Path.frame()->getParentMap().getParent(Outer);
  return dyn_cast_or_null<IfStmt>(Outer);
}

/// A release may be under a condition that means the same as the creation's.
void doubtCorrelation(PathState &Path, const Expr &Condition) {
  Reach Released = mentionedBy(Path, ifOf(Path, Condition), Activity::Releases);
  for (auto [Symbol, Record] : Path.handles())
    if (Record.Owned && Released.Symbols.contains(Symbol) &&
        (Record.Origin->Loops || isConditional(*Record.Origin->When)))
      Path.giveUp(Symbol);
  Path.forgetHomes([&](const MemRegion *Place, const Home &Held) {
    const Handle *Known = Path.find(Held.Value);
    return (!Known || Known->State != Handle::Live) &&
           Released.Objects.contains(Place->getBaseRegion());
  });
}

/// The handles that the code under the condition releases, or that the
/// condition chooses between.
Reach disposedUnder(const PathState &Path, const Expr &Condition,
                    Activity Guarded) {
  const Stmt *Ruled = ruledBy(*Path.frame(), Condition);
  bool Chooses =
      isa<Expr, ReturnStmt, DeclStmt>(Ruled) && has(Guarded, Activity::UsesMpi);
  return Chooses || has(Guarded, Activity::Releases)
             ? mentionedBy(Path, Ruled,
                           Chooses ? Activity::UsesMpi : Activity::Releases)
             : Reach();
}

/// What a branch has freed or committed, or has not, a test that restates it
/// may know.
void doubtRestatedBranch(PathState &Path, const Expr &Condition) {
  const Stmt *Branch =
      Path.homes().isEmpty() ? nullptr : restatedBranch(Path, Condition);
  if (!Branch)
    return;
  Reach Changed = mentionedBy(Path, Branch, Activity::Changes);
  Reach Released = mentionedBy(Path, Branch, Activity::Releases);
  Path.forgetHomes([&](const MemRegion *Place, const Home &Held) {
    const Handle *Known = Path.find(Held.Value);
    return (Known && Known->Owned ? Released : Changed)
        .Objects.contains(Place->getBaseRegion());
  });
  for (SymbolRef Symbol : Changed.Symbols)
    Path.update(Symbol, [](Handle &Record) { Record.Uncommitted = false; });
}

/// The outcome of `i < n` or the like that has n above a counter that is still
/// zero.
std::optional<bool> outcomeUnlessEmpty(const PathState &Path,
                                       const Expr &Condition) {
  const auto *Test = dyn_cast<BinaryOperator>(Condition.IgnoreParenImpCasts());
  if (!Test || !Test->isComparisonOp() ||
      !namedBy(*Test->getLHS()->IgnoreParenCasts()) ||
      Test->getLHS()->isEvaluatable(Path.session().Context) ||
      !Path.valueOf(*Test->getLHS()).isZeroConstant())
    return std::nullopt;
  return llvm::is_contained({BO_LT, BO_LE, BO_NE}, Test->getOpcode());
}

} // namespace

void doubtRestatedGuards(PathState &Path, const Expr &Condition,
                         Activity Guarded, bool Repeated) {
  if (!Path.ownsAny())
    return;
  Reach Disposed = disposedUnder(Path, Condition, Guarded);
  bool Jumps = has(Guarded, Activity::Jumps) &&
               !isLoop(ruledBy(*Path.frame(), Condition));
  for (auto [Symbol, Record] : Path.handles())
    if (bool Releases = Disposed.Symbols.contains(Symbol);
        Record.Owned && (Releases || Jumps) &&
        mayRestateGuard(Path, Condition, Symbol, Releases, Repeated))
      Path.giveUp(Symbol);
}

void assumeNotEmpty(PathState &Path, const Expr &Condition, Activity Guarded) {
  SVal Value = Path.valueOf(Condition);
  if (Value.isConstant() || !Path.ownsAny())
    return;
  const Stmt *Ruled = ruledBy(*Path.frame(), Condition);
  const ActiveLoop *Active = Path.loops();
  std::optional<bool> Outcome;
  if (!isLoop(Ruled))
    Outcome = outcomeUnlessEmpty(Path, Condition);
  else if (Active && !Active->Passes &&
           Active->Shape->Head->getTerminatorStmt() == Ruled)
    Outcome = true;
  // Programs do run on a single rank.
  if (!Outcome ||
      llvm::any_of(atomsOf(Value.getAsSymbol()), [&](SymbolRef Atom) {
        return Path.session().Current->subjectOf(Atom).has_value();
      }))
    return;
  Reach Disposed = disposedUnder(Path, Condition, Guarded);
  if (llvm::none_of(Path.handles(), [&](const auto &Entry) {
        bool IsDisposed = Disposed.Symbols.contains(Entry.first);
        return Entry.second.Owned &&
               (isLoop(Ruled)
                    ? IsDisposed
                    : Entry.second.Origin->Loops && !Entry.second.Repeats &&
                          Entry.second.Origin->Loops != Active &&
                          (IsDisposed || has(Guarded, Activity::Jumps)));
      }))
    return;
  Path.assume(Value, *Outcome);
  if (Value.isUnknown())
    Path.setValue(Condition, Path.values().makeTruthVal(*Outcome));
}

Reach mentionedBy(const PathState &Path, const Stmt *Code,
                  std::optional<Activity> Wanted) {
  SmallVector<SVal> Given;
  auto Add = [&](const Stmt &Part) {
    const auto *Reference = dyn_cast<DeclRefExpr>(&Part);
    const auto *Method = dyn_cast<CXXMethodDecl>(Path.frame()->getDecl());
    if (Reference && isa<VarDecl>(Reference->getDecl()))
      Given.push_back(Path.state()->getLValue(
          cast<VarDecl>(Reference->getDecl()), Path.frame()));
    else if (Method && isa<CXXThisExpr>(Part))
      Given.push_back(Path.values().getCXXThis(Method, Path.frame()));
  };
  forEachStmt(Code, [&](const Stmt &Part) {
    if (Wanted ? has(Path.session().Code.ownActivityOf(Part), *Wanted)
               : &Part == Code)
      forEachStmt(&Part, Add);
  });
  return Path.reachableFrom(Given);
}

void weighFork(PathState &Path, const Expr &Condition, Activity Guarded) {
  SymbolRef Value = Path.valueOf(Condition).getAsSymbol();
  for (SymbolRef Atom : atomsOf(Value)) {
    if (const Handle *Known = Path.handles().lookup(Atom);
        Known && Known->Kind != model::HandleKind::Memory)
      Path.forget(Path.values().makeSymbolVal(Atom));
    for (auto [Subject, TellsOwnership] :
         Path.session().Current->Inspections.lookup(Atom))
      if (TellsOwnership || has(Guarded, Activity::Releases))
        Path.forget(Subject);
  }
  if (has(Guarded, Activity::Releases) &&
      ((Path.passedGuard() && mayBeImplied(Path, Condition)) ||
       isEntangled(Path, Value)))
    doubtCorrelation(Path, Condition);
  doubtRestatedGuards(Path, Condition, Guarded, /*Repeated=*/false);
  if (has(Guarded, Activity::UsesMpi | Activity::Jumps))
    doubtRestatedBranch(Path, Condition);

  if (has(Guarded, Activity::Releases) && singlesOutError(Value))
    Path.giveUp(mentionedBy(Path, ifOf(Path, Condition), Activity::Releases));

  for (auto [Symbol, Known] : Path.handles()) {
    Handle Record = Known;
    if (mayTestMembership(Path, Value, Guarded, Symbol, Record)) {
      if (Record.State == Handle::Null)
        Record.Unsure = Handle::OnlySurplusRanks;
      Record.Owned = false;
    }
    // The program has looked at the status, and has gone on to other things.
    if (Record.Unsure == Handle::MayHaveFailed &&
        Record.Status->getType()->isSpecificBuiltinType(BuiltinType::Int) &&
        Path.integerOf(Path.values().makeSymbolVal(Record.Status)) == 0)
      Record.Unsure = Handle::Certain;
    // Whether a request is still active, the program may have counted.
    if (Record.Kind == model::HandleKind::Request &&
        has(Guarded, Activity::Releases) &&
        (Record.Persistent ? Record.Started : has(Guarded, Activity::Loops)))
      Record.Unfreeable = false;
    if (Record != Known)
      Path.set(Symbol, Record);
  }
}

void weighCount(PathState &Path, const Expr &Condition) {
  const IfStmt *If = ifOf(Path, Condition);
  if (!If || !Path.ownsAny())
    return;
  // `if (a + b == 0) return` guards what follows it.
  const Stmt *Guarded = If->getThen();
  if (SymbolRef Value = Path.valueOf(Condition).getAsSymbol();
      Value && isBeyondSolver(Value) &&
      has(Path.session().Code.activityOf(Guarded), Activity::Jumps))
    Guarded = Path.frame()->getParentMap().getParent(If);
  llvm::SmallPtrSet<const Decl *, 4> Tested;
  forEachStmt(&Condition, [&](const Stmt &Part) {
    if (const ValueDecl *Named = integerNamedBy(Part))
      Tested.insert(Named);
  });
  bool Counts = false;
  // A known index picks one element, and counts nothing.
  bool Decided = Path.valueOf(Condition).isConstant();
  llvm::SmallPtrSet<const Stmt *, 4> Indices;
  auto Look = [&](const Stmt &Part) {
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&Part);
        Element && Decided)
      Indices.insert(Element->getIdx()->IgnoreParenImpCasts());
    Counts |= !Indices.contains(&Part) && Tested.contains(integerNamedBy(Part));
  };
  forEachStmt(Guarded, [&](const Stmt &Part) {
    if (const auto *For = dyn_cast<ForStmt>(&Part))
      forEachStmt(For->getCond(), Look);
    else if (has(Path.session().Code.ownActivityOf(Part), Activity::Releases))
      forEachStmt(&Part, Look);
  });
  if (!Counts)
    return;
  Reach Released = mentionedBy(Path, Guarded, Activity::Releases);
  for (auto [Symbol, Record] : Path.handles())
    if (Record.Repeats && Released.Symbols.contains(Symbol))
      Path.giveUp(Symbol);
}

void weighSkip(PathState &Path, const Expr &Condition, bool Outcome) {
  for (auto [Symbol, Record] : Path.handles()) {
    if (!Record.Owned || Record.Unsure != Handle::OnlyMembers)
      continue;
    const IfStmt *If = ifOf(Path, Condition);
    if (If && mentionedBy(Path, Outcome ? If->getElse() : If->getThen(),
                          Activity::UsesMpi)
                  .Symbols.contains(Symbol))
      Path.giveUp(Symbol);
  }
}

void weighCommit(PathState &Path, const Expr &Condition, Activity Guarded) {
  // A callee that returns early skips code that the condition does not hold.
  bool SkipsAnything =
      has(Guarded, Activity::ChangesShared) ||
      (has(Guarded, Activity::Jumps) && !Path.frame()->inTopFrame());
  if (!SkipsAnything && !has(Guarded, Activity::Changes))
    return;
  for (auto [Symbol, Record] : Path.handles())
    if (Record.Uncommitted && !Record.MayDifferByRank &&
        (SkipsAnything ||
         mentionedBy(Path, ruledBy(*Path.frame(), Condition), Activity::Changes)
             .Symbols.contains(Symbol)))
      Path.update(Symbol, [](Handle &Type) { Type.MayDifferByRank = true; });
}

void assumeUnwrittenStatics(PathState &Path, SVal Condition) {
  for (SymbolRef Atom : atomsOf(Condition.getAsSymbol())) {
    const auto *Place = dyn_cast_or_null<VarRegion>(Atom->getOriginRegion());
    const VarDecl *Variable = Place ? Place->getDecl() : nullptr;
    if (!Variable || !Variable->isFileVarDecl() ||
        Variable->isExternallyVisible() ||
        !Variable->getType()->isIntegralOrEnumerationType() ||
        Variable->getType().isVolatileQualified())
      continue;
    Expr::EvalResult First;
    const Expr *Initializer = Variable->getAnyInitializer();
    // Nothing has written it yet when main begins.
    bool IsFirstValue = isa<SymbolRegionValue>(Atom) &&
                        cast<FunctionDecl>(Path.explored()).isMain();
    if ((Initializer &&
         !Initializer->EvaluateAsInt(First, Path.session().Context)) ||
        (!IsFirstValue && !Path.session().Unit.isOnlyRead(*Variable)))
      continue;
    SVal Value = Initializer ? Path.values().makeIntVal(First.Val.getInt())
                             : Path.values().makeZeroVal(Variable->getType());
    Path.assume(Path.values().evalEQ(Path.state(),
                                     Path.values().makeSymbolVal(Atom), Value),
                true);
  }
}

} // namespace mpilint::path
