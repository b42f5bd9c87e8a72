#include "checkers/path/explore/SinglePass.h"

#include "checkers/path/Leaks.h"
#include "checkers/path/explore/FunctionShape.h"

#include "clang/AST/ParentMap.h"

namespace mpilint::path {
namespace {

bool changesIn(const Expr *Value, const Loop &Shape) {
  bool Found = false;
  forEachStmt(Value, [&](const Stmt &Part) {
    const ValueDecl *Named = namedBy(Part);
    Found |= Named && (Shape.Declared.contains(Named) ||
                       llvm::any_of(Shape.Writes, [&](const LoopWrite &Own) {
                         return namedBy(*Own.Place->IgnoreParens()) == Named;
                       }));
  });
  return Found;
}

/// The equality that the step assumes, perhaps by way of a flag of this pass.
const BinaryOperator *equalityOf(const Step &Taken, const Loop &Shape) {
  const auto *Condition = dyn_cast_or_null<Expr>(Taken.At);
  const auto *Flag = dyn_cast_or_null<VarDecl>(
      Condition ? namedBy(*Condition->IgnoreParenImpCasts()) : nullptr);
  if (Flag && Shape.Declared.contains(Flag))
    Condition = Flag->getInit();
  const auto *Test =
      Condition ? dyn_cast<BinaryOperator>(Condition->IgnoreParenImpCasts())
                : nullptr;
  return Test && Test->isEqualityOp() &&
                 Taken.What == (Test->getOpcode() == BO_EQ ? Step::AssumesTrue
                                                           : Step::AssumesFalse)
             ? Test
             : nullptr;
}

/// As `rank % (2 * step) == step` does: a rank is at one level of a tree.
bool findsLevel(const Step &Taken, const Loop &Shape) {
  const BinaryOperator *Test = equalityOf(Taken, Shape);
  const auto *Digits =
      Test ? dyn_cast<BinaryOperator>(Test->getLHS()->IgnoreParenCasts())
           : nullptr;
  return Digits &&
         (Digits->getOpcode() == BO_Rem || Digits->getOpcode() == BO_And) &&
         !changesIn(Digits->getLHS(), Shape) &&
         changesIn(Digits->getRHS(), Shape) && changesIn(Test->getRHS(), Shape);
}

/// As `first <= rank && rank < first + size` does, where each pass has its own
/// first.
bool findsRange(const Step &Taken, const Loop &Shape) {
  auto Changes = [&](const Expr *Side) { return changesIn(Side, Shape); };
  auto SubjectOf = [&](const Expr *Side) -> const ValueDecl * {
    const auto *Test = dyn_cast<BinaryOperator>(Side->IgnoreParenImpCasts());
    if (!Test || !Test->isRelationalOp() ||
        Changes(Test->getLHS()) == Changes(Test->getRHS()))
      return nullptr;
    return namedBy(*(Changes(Test->getLHS()) ? Test->getRHS() : Test->getLHS())
                        ->IgnoreParenCasts());
  };
  const auto *Both = dyn_cast_or_null<BinaryOperator>(
      Taken.What == Step::AssumesTrue
          ? Taken.Frame->getParentMap().getParentIgnoreParenCasts(Taken.At)
          : nullptr);
  return Both && Both->getOpcode() == BO_LAnd && SubjectOf(Both->getLHS()) &&
         SubjectOf(Both->getLHS()) == SubjectOf(Both->getRHS());
}

/// As `i == last` or `owner[i] == rank` do, it may hold in only one pass.
bool singlesOutPass(const Step &Taken, const Loop &Shape) {
  const BinaryOperator *Test = equalityOf(Taken, Shape);
  if (!Test)
    return false;
  // `row == first[owner]` holds again once the owner has moved on.
  if (advances(Test->getLHS(), Shape) && advances(Test->getRHS(), Shape))
    return false;
  auto IsDistinctInEachPass = [&](const Expr *Side, const Expr *Other) {
    const auto *Operation = dyn_cast<BinaryOperator>(Side->IgnoreParenCasts());
    // `rank == (i + 1) % size` goes round once, and `i % period == 0` often.
    if (Operation && Operation->getOpcode() == BO_Rem)
      return advances(Operation->getLHS(), Shape) &&
             namedBy(*Operation->getRHS()->IgnoreParenCasts()) &&
             namedBy(*Other->IgnoreParenCasts());
    return advances(Side, Shape) && (!Operation || Operation->isAdditiveOp());
  };
  return IsDistinctInEachPass(Test->getLHS(), Test->getRHS()) ||
         IsDistinctInEachPass(Test->getRHS(), Test->getLHS());
}

/// One of the loop's conditions that led to the creation passes the test.
bool isMadeAfter(const Handle &Record, const ActiveLoop &Active,
                 bool (*Test)(const Step &, const Loop &)) {
  constexpr unsigned StepsSearched = 16;
  const Step *Past = Record.Origin->When;
  for (unsigned Count = 0; Past && Count < StepsSearched;
       ++Count, Past = Past->Previous)
    if (Past->Frame == Active.Frame && Test(*Past, *Active.Shape))
      return true;
  return false;
}

bool consultsTable(const Step &Taken, const Loop &) {
  bool Consults = false;
  if (Taken.isAssumption())
    forEachStmt(Taken.At, [&](const Stmt &Part) {
      Consults |= isa<ArraySubscriptExpr>(Part);
    });
  return Consults;
}

/// A table says which pass starts the request, and which later one completes
/// it.
bool isPipelined(const Handle &Record, const ActiveLoop &Active) {
  return Record.Kind == model::HandleKind::Request &&
         has(Active.Shape->Does, Activity::Releases) &&
         isConditional(*Record.Origin->When) &&
         isMadeAfter(Record, Active, consultsTable);
}

/// As in `if (made != MPI_COMM_NULL) mine = made`: of the communicators that
/// the passes make, a rank may be in only one.
bool isKeptByMembers(const PathState &Path, SymbolRef Made,
                     const Creation &Origin) {
  const auto *Call = dyn_cast<CallExpr>(Origin.Call);
  const model::Call *Mpi =
      Call ? Path.session().Code.resolve(Call->getDirectCallee()).mpi()
           : nullptr;
  std::optional<unsigned> New =
      Mpi ? Mpi->find(model::Role::Creates) : std::nullopt;
  return New && Mpi->Parameters[*New].MayBeNull &&
         llvm::any_of(Path.homes(), [&](const auto &Entry) {
           return Entry.first != Origin.Destination &&
                  symbolOf(Entry.second.Value) == Made &&
                  !isa<ElementRegion>(Entry.first);
         });
}

/// A local that no callee can reach, unless it is handed over.
const VarDecl *plainLocal(const Expr &Value) {
  const auto *Variable =
      dyn_cast_or_null<VarDecl>(namedBy(*Value.IgnoreParenImpCasts()));
  return Variable && Variable->hasLocalStorage() &&
                 Variable->getType()->isIntegralOrEnumerationType()
             ? Variable
             : nullptr;
}

bool mentions(const Stmt *Code, const VarDecl &Variable) {
  bool Found = false;
  forEachStmt(Code,
              [&](const Stmt &Part) { Found |= namedBy(Part) == &Variable; });
  return Found;
}

/// The loop declares the variable anew, or may write it more often than that.
bool changesMoreThan(int Times, const VarDecl &Variable, const Loop &Shape) {
  return Shape.Declared.contains(&Variable) ||
         llvm::count_if(Shape.Writes, [&](const LoopWrite &Write) {
           if (Write.How == LoopWrite::None)
             return false;
           return Write.Pointee
                      ? mentions(Write.Place, Variable)
                      : namedBy(*Write.Place->IgnoreParens()) == &Variable;
         }) > Times;
}

bool countsPasses(const VarDecl &Variable, const Loop &Shape) {
  return Shape.Bound && mentions(Shape.Bound, Variable) &&
         !changesMoreThan(1, Variable, Shape) &&
         llvm::any_of(Shape.Writes, [&](const LoopWrite &Write) {
           return plainLocal(*Write.Place) == &Variable &&
                  (Write.How == LoopWrite::Rises ||
                   Write.How == LoopWrite::Falls);
         });
}

bool isInvariant(const Expr &Value, const Loop &Shape,
                 const ASTContext &Context) {
  if (const VarDecl *Variable = plainLocal(Value))
    return !changesMoreThan(0, *Variable, Shape);
  const auto *Operation = dyn_cast<BinaryOperator>(Value.IgnoreParenImpCasts());
  return Operation ? isInvariant(*Operation->getLHS(), Shape, Context) &&
                         isInvariant(*Operation->getRHS(), Shape, Context)
                   : Value.isEvaluatable(Context);
}

/// The branch gives the flag that value before anything can end the pass.
bool setsFlag(const Stmt &Branch, const VarDecl &Flag, bool Wanted,
              const ASTContext &Context) {
  if (!isa<CompoundStmt>(Branch))
    return false;
  bool Skips = false;
  for (const Stmt *Each : Branch.children()) {
    const auto *Set = dyn_cast<BinaryOperator>(Each);
    if (bool Value = false; Set && Set->getOpcode() == BO_Assign &&
                            plainLocal(*Set->getLHS()) == &Flag)
      return !Skips &&
             Set->getRHS()->EvaluateAsBooleanCondition(Value, Context) &&
             Value == Wanted;
    forEachStmt(Each, [&](const Stmt &Part) {
      Skips |= isa<ContinueStmt, BreakStmt, GotoStmt>(Part);
    });
  }
  return false;
}

bool holdsOnce(const Expr &Condition, const Stmt &Branch, const Loop &Shape,
               const ASTContext &Context) {
  const Expr *Core = Condition.IgnoreParenImpCasts();
  if (const auto *Test = dyn_cast<BinaryOperator>(Core)) {
    const Expr &Left = *Test->getLHS(), &Right = *Test->getRHS();
    auto Meets = [&](const Expr &Side, const Expr &Other) {
      const VarDecl *Counter = plainLocal(Side);
      return Counter && countsPasses(*Counter, Shape) &&
             isInvariant(Other, Shape, Context);
    };
    if (Test->getOpcode() == BO_LAnd)
      return holdsOnce(Left, Branch, Shape, Context) ||
             holdsOnce(Right, Branch, Shape, Context);
    return Test->getOpcode() == BO_EQ &&
           (Meets(Left, Right) || Meets(Right, Left));
  }
  const auto *Not = dyn_cast<UnaryOperator>(Core);
  bool Negated = Not && Not->getOpcode() == UO_LNot;
  const VarDecl *Flag = plainLocal(Negated ? *Not->getSubExpr() : *Core);
  return Flag && !changesMoreThan(1, *Flag, Shape) &&
         setsFlag(Branch, *Flag, Negated, Context);
}

} // namespace

bool isMadeInOnePass(const Creation &Made, const ASTContext &Context) {
  if (!Made.Loops || Made.Loops->Outer)
    return false;
  const Stmt *At = Made.Call;
  const StackFrameContext *Frame = Made.Frame;
  for (; Frame != Made.Loops->Frame;
       Frame = Frame->getParent()->getStackFrame()) {
    if (Frame->inTopFrame())
      return false;
    At = Frame->getCallSite();
  }
  for (const Stmt *Outer;
       At && (Outer = Frame->getParentMap().getParent(At)) &&
       !isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Outer);
       At = Outer)
    if (const auto *If = dyn_cast<IfStmt>(Outer);
        If && If->getThen() == At && If->getCond() &&
        holdsOnce(*If->getCond(), *At, *Made.Loops->Shape, Context))
      return true;
  return false;
}

bool mayBeMadeOnce(const PathState &Path, SymbolRef Made, const Handle &Record,
                   const ActiveLoop &Active) {
  const auto *Holder = dyn_cast_or_null<VarRegion>(Record.Origin->Destination);
  bool DiesWithPass =
      Holder && Active.Shape->Declared.contains(Holder->getDecl());
  return isKeptByMembers(Path, Made, *Record.Origin) ||
         (!DiesWithPass && (isMadeAfter(Record, Active, singlesOutPass) ||
                            isMadeAfter(Record, Active, findsRange) ||
                            isMadeAfter(Record, Active, findsLevel) ||
                            isPipelined(Record, Active)));
}

} // namespace mpilint::path
