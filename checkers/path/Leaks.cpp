#include "checkers/path/Leaks.h"

#include "checkers/path/Members.h"
#include "checkers/path/Reporter.h"
#include "checkers/path/Vectors.h"

#include "clang/AST/ParentMap.h"

namespace mpilint::path {
namespace {

bool isMain(const LocationContext *Frame) {
  const auto *Function = dyn_cast<FunctionDecl>(Frame->getDecl());
  return Function && Function->isMain();
}

bool surelyExists(const PathState &Path, const Handle &Record) {
  if (Record.Unsure == Handle::MayNotExist)
    return false;
  if (Record.Unsure != Handle::MayHaveFailed)
    return true;
  // Once the status is tested, this may be the path on which the call failed.
  SVal Status = Path.values().makeSymbolVal(Record.Status);
  return llvm::all_of(std::array{true, false}, [&](bool Truth) {
    return PathState(Path).assume(Status, Truth);
  });
}

/// Reports the owned handles that have no home that survives.
void reportLost(PathState &Path, const Step *End,
                llvm::function_ref<bool(const MemRegion *)> Survives) {
  Path.checkHomes();
  bool ProgramEnds = Path.finalization() && isMain(Path.frame());
  for (auto [Symbol, Record] : Path.handles()) {
    if (!Record.Owned || !surelyExists(Path, Record))
      continue;
    const MemRegion *Holder = nullptr;
    bool Kept = false, OnlyByGlobals = true;
    for (auto [Place, Held] : Path.homes()) {
      if (symbolOf(Held.Value) != Symbol)
        continue;
      if (Survives(Place)) {
        Kept = true;
        const auto *Global = dyn_cast<VarRegion>(Place->getBaseRegion());
        OnlyByGlobals &= Global && Global->getDecl()->hasGlobalStorage() &&
                         !Global->getValueType().isDestructedType();
      }
      // Of several copies, the one that was first or lives longest tells most.
      const auto *Stack = dyn_cast<StackSpaceRegion>(spaceOf(Place));
      if (!Holder || Place == Record.Origin->Destination ||
          (Holder != Record.Origin->Destination && Stack &&
           Stack->getStackFrame() == Record.Origin->Frame))
        Holder = Place;
    }
    if (!Kept)
      Path.session().Reports.leak(Path, Record, Holder, End);
    else if (ProgramEnds && OnlyByGlobals && !End)
      Path.session().Reports.leakIfReleasedElsewhere(Path, Record, Holder);
  }
}

/// The code that may run after the try block has thrown.
class Aftermath {
public:
  Aftermath(const CXXTryStmt &Try, const StackFrameContext &Frame,
            Session &Shared) {
    bool FallsThrough = false;
    for (unsigned Index = 0; Index < Try.getNumHandlers(); ++Index) {
      const auto *Handler =
          cast<CompoundStmt>(Try.getHandler(Index)->getHandlerBlock());
      const Stmt *Last = Handler->body_back();
      if (const auto *Value = dyn_cast_or_null<Expr>(Last))
        Last = Value->IgnoreImplicit();
      FallsThrough |= !isa_and_nonnull<ReturnStmt, CXXThrowExpr>(Last);
      forEachStmt(Handler, [&](const Stmt &Part) {
        note(Part);
        if (const auto *Call = dyn_cast<CallExpr>(&Part))
          Aborts |= Shared.Code.neverReturns(Call->getDirectCallee());
      });
    }
    if (!FallsThrough)
      return;
    // A loop around it brings earlier code round again.
    SourceLocation From = Try.getEndLoc();
    for (const Stmt *Outer = &Try; Outer;
         Outer = Frame.getParentMap().getParent(Outer))
      if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Outer))
        From = Outer->getBeginLoc();
    const SourceManager &Sources = Shared.Context.getSourceManager();
    forEachStmt(Frame.getDecl()->getBody(), [&](const Stmt &Part) {
      const auto *Reference = dyn_cast<DeclRefExpr>(&Part);
      if (Reference && Reference->getDecl()->getLocation().isValid() &&
          Sources.isBeforeInTranslationUnit(From, Part.getBeginLoc()) &&
          Sources.isBeforeInTranslationUnit(Reference->getDecl()->getLocation(),
                                            Try.getBeginLoc()))
        note(Part);
    });
  }

  bool aborts() const { return Aborts; }
  bool mentions(const VarDecl *Variable) const {
    return Mentioned.contains(Variable);
  }

private:
  void note(const Stmt &Part) {
    if (const auto *Reference = dyn_cast<DeclRefExpr>(&Part))
      Mentioned.insert(Reference->getDecl());
  }

  llvm::SmallPtrSet<const Decl *, 16> Mentioned;
  bool Aborts = false;
};

/// An object whose constructor throws is not destroyed, so its own fields are
/// lost.
void abandonConstruction(PathState &Path, const StackFrameContext &Frame) {
  const auto *Constructor = dyn_cast<CXXConstructorDecl>(Frame.getDecl());
  if (!Constructor || Constructor->isDelegatingConstructor())
    return;
  const MemRegion *This =
      Path.read(Path.values().getCXXThis(Constructor, &Frame).getRegion())
          .getAsRegion();
  for (auto [Place, Held] : Path.homes())
    if (const auto *Field = dyn_cast<FieldRegion>(arrayOf(Place));
        This && Field && isWithin(Place, This) &&
        Field->getDecl()->getParent() == Constructor->getParent())
      Path.dropHome(Place);
}

/// The innermost try block around the statement.
const CXXTryStmt *tryAround(const Stmt *Inner, const ParentMap &Parents) {
  for (const Stmt *Outer; Inner && (Outer = Parents.getParent(Inner));
       Inner = Outer)
    if (const auto *Try = dyn_cast<CXXTryStmt>(Outer);
        Try && Try->getTryBlock() == Inner)
      return Try;
  return nullptr;
}

} // namespace

bool isConditional(const Step &Taken) {
  const Stmt *At = Taken.At;
  for (const StackFrameContext *Frame = Taken.Frame; Frame;) {
    for (const Stmt *Outer; At && (Outer = Frame->getParentMap().getParent(At));
         At = Outer)
      if (const auto *If = dyn_cast<IfStmt>(Outer);
          If ? If->getCond() != At : isa<SwitchStmt>(Outer))
        return true;
    At = Frame->getCallSite();
    Frame = Frame->inTopFrame() ? nullptr : Frame->getParent()->getStackFrame();
  }
  return false;
}

bool returnsError(const PathState &Path, const StackFrameContext *Frame) {
  const Step *Exit = Path.lastStep();
  while (Exit && (Exit->What != Step::Returns || Exit->Frame != Frame))
    Exit = Exit->Previous;
  const auto *Return = Exit ? dyn_cast<ReturnStmt>(Exit->At) : nullptr;
  const Expr *Result = Return ? Return->getRetValue() : nullptr;
  if (!Result)
    return false;
  bool NullFails =
      Result->getType()->isPointerType() || Result->getType()->isBooleanType();
  if (Expr::EvalResult Constant;
      Result->EvaluateAsRValue(Constant, Path.session().Context))
    return isConditional({Step::Returns, Return, Frame}) &&
           (Constant.Val.isInt() ? Constant.Val.getInt().isZero() == NullFails
                                 : NullFails);
  if (NullFails || !Result->getType()->isIntegerType() ||
      facts::handleKindOf(Result->getType()))
    return false;
  // As in `return fail("no memory")`.
  if (const auto *Call = dyn_cast<CallExpr>(Result->IgnoreParenImpCasts());
      Call && isConditional({Step::Returns, Return, Frame}) &&
      llvm::any_of(Call->arguments(), [](const Expr *Given) {
        return isa<StringLiteral, PredefinedExpr>(Given->IgnoreParenImpCasts());
      }))
    return true;
  return Return->getReturnLoc().isMacroID() ||
         (Frame == Path.frame() &&
          !PathState(Path).assume(Path.valueOf(*Result), false));
}

const Stmt *scopeOf(const VarRegion &Variable) {
  const StackFrameContext *Frame = Variable.getStackFrame();
  if (!Frame || !Variable.getDecl()->hasLocalStorage())
    return nullptr;
  const Stmt *Scope = Frame->getDecl()->getBody();
  forEachStmt(Scope, [&](const Stmt &Part) {
    for (const Stmt *Child : Part.children())
      if (const auto *Declarations = dyn_cast_or_null<DeclStmt>(Child);
          Declarations &&
          llvm::is_contained(Declarations->decls(), Variable.getDecl()))
        Scope = &Part;
  });
  return Scope;
}

void checkLeaksAtEnd(PathState Path) {
  // For main to return an error without finalizing is one way to abort.
  if (isMain(Path.frame()) && !Path.finalization())
    for (const Step *Past = Path.lastStep(); Past; Past = Past->Previous)
      if (Past->What == Step::Returns && Past->Frame == Path.frame()) {
        const Expr *Status = cast<ReturnStmt>(Past->At)->getRetValue();
        if (Status && isConditional(*Past) &&
            Path.integerOf(Path.valueOf(*Status)) != 0)
          return;
        break;
      }
  reportLost(Path, nullptr,
             [&](const MemRegion *Place) { return Path.isShared(Place); });
}

void checkLeaksAtExit(PathState Path, const Expr &Exit) {
  if (Path.finalization())
    reportLost(Path, Path.addStep(Step::Returns, &Exit),
               [&](const MemRegion *Place) { return Path.isShared(Place); });
}

void checkLeaksAtThrow(PathState Path, const CXXThrowExpr &Throw) {
  const StackFrameContext *Catcher = Path.frame();
  const CXXTryStmt *Try = tryAround(&Throw, Catcher->getParentMap());
  Path.checkHomes();
  while (!Try) {
    abandonConstruction(Path, *Catcher);
    if (Catcher->inTopFrame())
      break;
    const Stmt *Call = Catcher->getCallSite();
    Catcher = Catcher->getParent()->getStackFrame();
    Try = tryAround(Call, Catcher->getParentMap());
  }
  // An exception that leaves main ends the program.
  if (!Try && isMain(Catcher))
    return;

  std::optional<Aftermath> After;
  if (Try && After.emplace(*Try, *Catcher, Path.session()).aborts())
    return;
  auto MayBeReleasedLater = [&](const VarRegion &Variable) {
    if (Variable.getValueType().isDestructedType() &&
        !elementsOfVector(Path, &Variable))
      return true;
    const StackFrameContext *Frame = Variable.getStackFrame();
    if (!Try || !Frame)
      return false;
    return Frame->isParentOf(Catcher) ||
           (Frame == Catcher && After->mentions(Variable.getDecl()));
  };
  // The analyzer runs neither handlers nor the destructors of unwinding.
  SmallVector<SVal> Survivors;
  if (Throw.getSubExpr())
    Survivors.push_back(Path.valueOf(*Throw.getSubExpr()));
  for (const LocationContext *Frame = Path.frame(); Frame;
       Frame = Frame->getParent())
    for (const Decl *Member : cast<DeclContext>(Frame->getDecl())->decls())
      if (const auto *Local = dyn_cast<VarDecl>(Member);
          Local && Local->hasLocalStorage())
        if (const VarRegion *Variable = Path.state()->getRegion(Local, Frame);
            MayBeReleasedLater(*Variable))
          Survivors.push_back(loc::MemRegionVal(Variable));
  Path.giveUp(Path.reachableFrom(Survivors));
  reportLost(Path, Path.addStep(Step::Throws, &Throw),
             [&](const MemRegion *Place) {
               return Path.isShared(Place) ||
                      isa<CXXTempObjectRegion, CXXLifetimeExtendedObjectRegion>(
                          Place->getBaseRegion());
             });
}

void checkUnseenDestructor(const PathState &Path, const VarRegion &Variable,
                           const CXXDestructorDecl &Destructor) {
  Session &Shared = Path.session();
  const link::CallEffects *Summary = Shared.Code.resolve(&Destructor).Effects;
  const CallExpr *Call = firstMpiCall(Destructor, Shared.Code);
  if (Call || (Summary && Summary->NeedsMpi == link::Frequency::Always))
    Shared.Reports.destroyedAfterFinalize(Path, Variable, Call);
}

void checkOwnedObject(const PathState &Path, const VarRegion &Variable) {
  if (const CXXDestructorDecl *Destructor =
          destructorBehind(*Variable.getDecl()))
    checkUnseenDestructor(Path, Variable, *Destructor);
}

} // namespace mpilint::path
