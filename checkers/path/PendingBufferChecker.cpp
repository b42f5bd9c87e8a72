// pending-buffer: a buffer belongs to MPI from the start of its operation until
// the request completes, or the window is synchronised.
//
//     start --> Pending --+-- wait, test, fence, unlock, flush --> done
//                         +-- other code may complete it --> forgotten
//                         +-- it is written, read, freed, or its scope ends -->
//                         report

#include "checkers/facts/Printing.h"
#include "checkers/facts/lower/StandardTypes.h"
#include "checkers/model/Lifetimes.h"
#include "checkers/path/Doubts.h"
#include "checkers/path/Elements.h"
#include "checkers/path/Leaks.h"
#include "checkers/path/Reporter.h"
#include "checkers/path/Transfers.h"

#include "clang/AST/ParentMap.h"

namespace mpilint::path {
namespace {

struct Operation : Transfer {
  const Expr *Call;
  const StackFrameContext *Frame;
  const Step *When;
  SymbolRef Request, Window;
  SVal Target;
  /// The variable or heap object that holds the buffer, or the container whose
  /// elements do.
  const MemRegion *Owner;
  bool InContainer;
  /// For a local variable.
  const Stmt *Scope;
  /// The request is in a container whose elements the path cannot tell apart.
  bool Pooled;
  /// That container, if it is known.
  const MemRegion *Pool;
};

} // namespace
} // namespace mpilint::path

REGISTER_SET_WITH_PROGRAMSTATE(Operations, const mpilint::path::Operation *)
/// What the callee is about to start, as memory was before the call blurred it.
REGISTER_SET_WITH_PROGRAMSTATE(Foreseen, const mpilint::path::Transfer *)
REGISTER_SET_WITH_PROGRAMSTATE(Reserved, const clang::ento::MemRegion *)

namespace mpilint::path {
namespace {

using model::Method;
using model::WindowStep;

bool isPending(const PathState &Path, const Operation &Own) {
  const Handle *Request =
      Own.Request ? Path.handles().lookup(Own.Request) : nullptr;
  return !Own.Request ||
         (Request && Request->State == Handle::Live && Request->Owned &&
          Request->Unsure != Handle::MayNotExist &&
          (!Request->Persistent || Request->Started));
}

/// The scope of the local variable that holds the buffer is over.
bool hasDied(const PathState &Path, const Operation &Own, const Stmt *At) {
  const StackFrameContext *Home =
      Own.Scope ? cast<VarRegion>(Own.Owner->getBaseRegion())->getStackFrame()
                : nullptr;
  if (!Home || Home->isParentOf(Path.frame()))
    return false;
  if (Home != Path.frame() || !At || Own.Scope == Home->getDecl()->getBody())
    return Home != Path.frame();
  const Stmt *Outermost = At;
  for (; At && At != Own.Scope; At = Home->getParentMap().getParent(At))
    Outermost = At;
  // Default arguments, and what the analyzer makes up, are in no scope.
  return !At && Outermost == Home->getDecl()->getBody();
}

/// A loop is taken to give each of its passes another part.
bool picksPart(const Expr &Address) {
  bool Picks = false;
  forEachStmt(&Address, [&](const Stmt &Part) {
    const auto *Element = dyn_cast<ArraySubscriptExpr>(&Part);
    Picks |=
        Element ? !isa<IntegerLiteral>(Element->getIdx()->IgnoreParenImpCasts())
                : isa<BinaryOperator>(Part);
  });
  return Picks;
}

/// As the elements of a container that is a member or a parameter are.
bool isFromUnseenCall(const MemRegion *Place) {
  const SymbolicRegion *Base = Place ? Place->getSymbolicBase() : nullptr;
  return Base && !isa<HeapSpaceRegion>(spaceOf(Base)) &&
         !isa<SymbolRegionValue>(Base->getSymbol());
}

/// It may complete a request that is in such memory, or say whether to.
bool mayDrainPool(const CallSite &Call, const Operation &Own) {
  if (Call.mpi())
    return Call.parameter(Operand::Requests).has_value();
  const auto *Member = dyn_cast_or_null<CXXMethodDecl>(Call.function());
  Method Does = Member ? facts::methodOf(*Member) : Method::None;
  return Call.callee().From == facts::Origin::Program ||
         (llvm::is_contained({Method::Size, Method::Empty, Method::End},
                             Does) &&
          (!Own.Pool || Own.Pool == Call.arguments()[0].getAsRegion()));
}

/// The caller may reach a callee's buffer by a pointer that it had before the
/// call, or by one that it reads after it.
SmallVector<Transfer, 2> transfersStartedBy(const PathState &Path,
                                            const CallSite &Call) {
  SmallVector<Transfer, 2> All;
  for (const Transfer &After : transfersOf(Path, Call)) {
    if (!After.Summary)
      All.push_back(After);
    for (const Transfer *Before : Path.state()->get<Foreseen>()) {
      if (Before->Summary != After.Summary)
        continue;
      All.push_back(*Before);
      if (Before->Memory.Start != After.Memory.Start)
        All.push_back(After);
    }
  }
  return All;
}

class PendingBufferChecker
    : public Checker<check::PreCall, check::PostCall, check::Location,
                     check::BranchCondition, check::PreStmt<CXXDeleteExpr>,
                     check::PreStmt<ReturnStmt>>,
      public StateKeeper {
public:
  explicit PendingBufferChecker(Session &Shared) : Shared(Shared) {}

  void checkPreCall(const CallEvent &Event, CheckerContext &C) const;
  void checkPostCall(const CallEvent &Event, CheckerContext &C) const;
  void checkLocation(SVal Place, bool IsLoad, const Stmt *At,
                     CheckerContext &C) const;
  void checkBranchCondition(const Stmt *Condition, CheckerContext &C) const;
  void checkPreStmt(const CXXDeleteExpr *Deletion, CheckerContext &C) const;
  void checkPreStmt(const ReturnStmt *Return, CheckerContext &C) const;

  uint64_t hashOf(const PathState &Path) const override;
  bool isWaiting(const PathState &Path) const override { return hashOf(Path); }
  void endPath(const PathState &Path) const override;

private:
  using Test = llvm::function_ref<bool(const Operation &)>;

  /// Reports and forgets the pending operations for which the test holds.
  void reportAll(PathState &Path, Test Hits, StringRef Fate,
                 const Stmt *At) const;
  void report(const PathState &Path, const Operation &Own, StringRef Fate,
              const Stmt *At) const;
  static void forgetAll(PathState &Path, Test Ends);
  bool isHelper(const Stmt *At) const {
    const auto *Call = dyn_cast_or_null<CallExpr>(At);
    Callee Target =
        Shared.Code.resolve(Call ? Call->getDirectCallee() : nullptr);
    return Target.Effects && !Target.mpi();
  }
  void checkScopes(PathState &Path, const Stmt *At) const;
  void touch(PathState &Path, const Span &Given, const Stmt &At,
             StringRef How = "") const;
  void release(PathState &Path, SVal Pointer, const Stmt &At) const;
  void checkContainers(PathState &Path, const CallSite &Call) const;
  static void synchronize(PathState &Path, const CallSite &Call);
  void blurRedirected(PathState &Path, const CallSite &Call) const;
  void start(PathState &Path, const CallSite &Call) const;

  Session &Shared;
};

void PendingBufferChecker::report(const PathState &Path, const Operation &Own,
                                  StringRef Fate, const Stmt *At) const {
  // The start, as the function that has the buffer sees it.
  const Expr *Start = Own.Call;
  const StackFrameContext *Frame = Own.Frame;
  const auto *Local = dyn_cast<VarRegion>(Own.Owner->getBaseRegion());
  const StackFrameContext *Home =
      Own.Scope ? Local->getStackFrame() : Path.frame();
  for (; Home->isParentOf(Frame) && Frame->getCallSite();
       Frame = Frame->getParent()->getStackFrame())
    Start = cast<Expr>(Frame->getCallSite());
  report::Finding *Found = Shared.Reports.start(report::Rule::PendingBuffer,
                                                Start->getBeginLoc(), *Frame);
  if (!Found)
    return;
  const Wording &Words = Shared.Reports.words();
  std::string Name = Own.Scope && (!At || Frame != Own.Frame)
                         ? Local->getDecl()->getNameAsString()
                     : Own.Holder ? facts::shortName(Own.Holder).str()
                                  : Words.nameOf(Own.Argument);
  Found->Message = llvm::formatv(
      "buffer '{0}' {1} before its operation completes", Name, Fate);
  if (Start != Own.Call) {
    Found->Notes.push_back(
        {Words.locate(Own.Call->getBeginLoc()), "the operation starts here"});
    Found->Echoes.push_back(Found->Notes.back().Where);
  }
  Words.addAssumptions(Found->Notes, Own.When, Path.lastStep());
  Found->Notes.push_back(
      {Words.locate(At ? At->getBeginLoc() : Own.Scope->getEndLoc()),
       ("it " + Fate + (isHelper(At) ? " in this call" : " here")).str()});
}

void PendingBufferChecker::forgetAll(PathState &Path, Test Ends) {
  for (const Operation *Each : Path.state()->get<Operations>())
    if (Ends(*Each))
      Path.setState(Path.state()->remove<Operations>(Each));
}

void PendingBufferChecker::reportAll(PathState &Path, Test Hits, StringRef Fate,
                                     const Stmt *At) const {
  forgetAll(Path, [&](const Operation &Own) {
    if (!isPending(Path, Own) || !Hits(Own))
      return false;
    PathState Checked = Path;
    Checked.checkHomes();
    if (isPending(Checked, Own))
      report(Path, Own, Fate, At);
    return true;
  });
}

void PendingBufferChecker::checkScopes(PathState &Path, const Stmt *At) const {
  reportAll(
      Path, [&](const Operation &Own) { return hasDied(Path, Own, At); },
      "goes out of scope", nullptr);
}

void PendingBufferChecker::touch(PathState &Path, const Span &Given,
                                 const Stmt &At, StringRef How) const {
  Span Used = amongElements(Path, Given);
  reportAll(
      Path,
      [&](const Operation &Own) {
        if (!Own.Memory.overlaps(Used) ||
            (Own.Call == &At && picksPart(*Own.Argument)))
          return false;
        Span Held = Own.spanOn(Path);
        return Held.Bytes && (Held.Written || Used.Written) &&
               !mayBeAtBoundary(Path, Own, Own.When);
      },
      !How.empty()   ? How
      : Used.Written ? "is written"
                     : "is read",
      &At);
}

void PendingBufferChecker::release(PathState &Path, SVal Pointer,
                                   const Stmt &At) const {
  if (const MemRegion *Object = Pointer.getAsRegion())
    reportAll(
        Path,
        [&](const Operation &Own) {
          return Own.Owner->getBaseRegion() == Object->getBaseRegion();
        },
        "is freed", &At);
}

void PendingBufferChecker::checkContainers(PathState &Path,
                                           const CallSite &Call) const {
  const CXXMethodDecl *Member = methodOfContainer(Call);
  const MemRegion *This = Member ? Call.arguments()[0].getAsRegion() : nullptr;
  Method Does = Member ? facts::methodOf(*Member) : Method::None;
  auto IsOwn = [&](const Operation &Own) {
    return Own.InContainer && Own.Owner == This;
  };
  // Only of a local one does the path know that no room was reserved.
  bool Grows = This && (Does == Method::Append || Does == Method::Resize) &&
               isa<NonParamVarRegion>(This) &&
               isa<StackSpaceRegion>(spaceOf(This)) &&
               !Path.state()->contains<Reserved>(This);
  if (Call.expression() &&
      (Grows || Does == Method::Clear || Does == Method::Reset))
    reportAll(Path, IsOwn, Grows ? "may be reallocated" : "is freed",
              Call.expression());
  else if (Call.expression() && Does == Method::Fill)
    reportAll(Path, IsOwn, "is written", Call.expression());
  else if (isa_and_nonnull<CXXDestructorDecl>(Member))
    reportAll(
        Path, [&](const Operation &Own) { return IsOwn(Own) && Own.Scope; },
        "goes out of scope", nullptr);
  forgetAll(Path, [&](const Operation &Own) {
    return Own.InContainer && mayMoveElements(Call, Own.Owner);
  });
}

void PendingBufferChecker::synchronize(PathState &Path, const CallSite &Call) {
  WindowStep Does = model::windowStepOf(*Call.mpi());
  if (Does == WindowStep::None || Does == WindowStep::Access)
    return;
  SymbolRef Window = symbolOf(Call.valueOf(
      Path, {int(*Call.parameter(Operand::Window)), Does == WindowStep::Free}));
  forgetAll(Path, [&](const Operation &Own) {
    if (!Own.Window || Own.Window != Window)
      return Own.Window && !(Path.handles().lookup(Window) &&
                             Path.handles().lookup(Own.Window));
    return PathState(Path).assume(
        Path.values().evalEQ(Path.state(), Call.operand(Operand::Rank),
                             Own.Target),
        true);
  });
}

void PendingBufferChecker::checkPreCall(const CallEvent &Event,
                                        CheckerContext &C) const {
  PathState Path(Shared, C);
  const link::CallEffects *Does =
      Shared.Code.resolve(dyn_cast_or_null<FunctionDecl>(Event.getDecl()))
          .Effects;
  bool Starts = Does && !Does->Wraps && Does->leavesPending();
  if (!Starts && Path.state()->get<Operations>().isEmpty())
    return;
  CallSite Call(Event, Shared.Code);
  const Expr *Site = Call.expression();
  if (Starts && Site)
    for (const Transfer &Each : transfersOf(Path, Call))
      if (Each.Summary)
        Path.setState(Path.state()->add<Foreseen>(Shared.keep(Each)));
  checkScopes(Path, Site);
  for (const Transfer &Each : usesOf(Path, Call))
    touch(Path, Each.Memory, *Site,
          Each.Unnamed ? "is used by another call" : "");
  checkContainers(Path, Call);
  if (Site)
    for (SVal Memory : Call.deallocated(Path))
      release(Path, Memory, *Site);
  if (Call.mpi() && !model::communicationOf(*Call.mpi()).Persistent) {
    for (const Transfer &Each : transfersOf(Path, Call))
      touch(Path, Each.spanOn(Path), *Site, "is used by another call");
    synchronize(Path, Call);
    // It may tell the program that the operation is complete.
    if (Call.parameter(Operand::Flag))
      forgetAll(Path, [&](const Operation &Own) {
        return Own.Request &&
               Own.Request == symbolOf(Call.operand(Operand::Requests));
      });
  }
  C.addTransition(Path.state());
}

void PendingBufferChecker::start(PathState &Path, const CallSite &Call) const {
  SymbolRef Request = nullptr, Window = nullptr;
  const MemRegion *Place = nullptr;
  for (const link::Effect &One : Call.callee().Effects->Effects)
    if (One.Does == link::Action::Creates &&
        One.Kind == model::HandleKind::Request) {
      bool IsResult = One.On.Argument == link::Slot::Result;
      Request = symbolOf(IsResult ? Path.valueOf(*Call.expression())
                                  : Call.valueOf(Path, One.On));
      Place = IsResult ? nullptr : Call.placeOf(Path, One.On);
    }
  if (Call.mpi() && model::windowStepOf(*Call.mpi()) == WindowStep::Access)
    Window = symbolOf(Call.operand(Operand::Window));
  if (!Request && (!Window || Call.parameter(Operand::NewRequest)) &&
      (Call.mpi() || !Call.callee().Effects->leavesPending()))
    return;
  forgetAll(Path, [&](const Operation &Own) {
    const Handle *Known =
        Own.Request ? Path.handles().lookup(Own.Request) : nullptr;
    return !isPending(Path, Own) &&
           !(Known && Known->Persistent && Known->Owned);
  });
  for (Transfer Each : transfersStartedBy(Path, Call)) {
    if (!Request && !Window && !Each.Unnamed)
      continue;
    const MemRegion *Container = Each.Memory.InElements
                                     ? Each.Memory.Start
                                     : containerOf(Path, Each.Memory.Start);
    const MemRegion *Owner =
        Container ? Container : Each.Memory.Start->getBaseRegion();
    const auto *Local = dyn_cast<VarRegion>(Owner->getBaseRegion());
    Each.Memory = amongElements(Path, Each.Memory);
    Path.setState(Path.state()->add<Operations>(Shared.keep(Operation{
        Each, Call.expression(), Path.frame(), Path.lastStep(),
        Each.Unnamed ? nullptr : Request, Window, Call.operand(Operand::Target),
        Owner, Container != nullptr, Local ? scopeOf(*Local) : nullptr,
        isFromUnseenCall(Place), containerOf(Path, Place)})));
  }
}

/// All that stays known of such a buffer is when its scope ends.
void PendingBufferChecker::blurRedirected(PathState &Path,
                                          const CallSite &Call) const {
  for (const Operation *Each : Path.state()->get<Operations>()) {
    if (!isPending(Path, *Each) || !mayRedirect(Path, Call, *Each))
      continue;
    Operation Blurred = *Each;
    Blurred.Memory.Bytes = 0;
    ProgramStateRef Rest = Path.state()->remove<Operations>(Each);
    Path.setState(Each->Scope ? Rest->add<Operations>(Shared.keep(Blurred))
                              : Rest);
  }
}

void PendingBufferChecker::checkPostCall(const CallEvent &Event,
                                         CheckerContext &C) const {
  PathState Path(Shared, C);
  CallSite Call(Event, Shared.Code);
  if (!C.wasInlined) {
    blurRedirected(Path, Call);
    forgetAll(Path, [&](const Operation &Own) {
      return Own.Unnamed ? mayCompleteUnnamed(Call)
                         : Own.Pooled && mayDrainPool(Call, Own);
    });
    noteElements(Path, Call);
  }
  if (C.wasInlined) {
    checkScopes(Path, nullptr);
  } else if (const CXXMethodDecl *Member = methodOfContainer(Call)) {
    if (const MemRegion *This = Call.arguments()[0].getAsRegion();
        This && facts::methodOf(*Member) == Method::Reserve)
      Path.setState(Path.state()->add<Reserved>(This));
  } else {
    forgetAll(Path, [&](const Operation &Own) {
      return Own.Window && Call.maySynchronize(Path, Own.Window);
    });
    if (Call.callee().Effects && Call.expression())
      start(Path, Call);
  }
  C.addTransition(Path.state()->remove<Foreseen>());
}

void PendingBufferChecker::checkLocation(SVal Place, bool IsLoad,
                                         const Stmt *At,
                                         CheckerContext &C) const {
  PathState Path(Shared, C);
  const MemRegion *Region = Place.getAsRegion();
  QualType Type;
  if (const auto *Typed = dyn_cast_or_null<TypedValueRegion>(Region))
    Type = Typed->getValueType();
  else if (const auto *Pointee = dyn_cast_or_null<SymbolicRegion>(Region))
    Type = Pointee->getPointeeStaticType();
  if (Type.isNull() || !At || Path.state()->get<Operations>().isEmpty() ||
      !Type->isScalarType())
    return;
  checkScopes(Path, At);
  touch(
      Path,
      {Region, Shared.Context.getTypeSizeInChars(Type).getQuantity(), !IsLoad},
      *At);
  C.addTransition(Path.state());
}

void PendingBufferChecker::checkBranchCondition(const Stmt *Condition,
                                                CheckerContext &C) const {
  PathState Path(Shared, C);
  checkScopes(Path, Condition);
  forgetAll(Path, [&](const Operation &Own) {
    return Own.Unnamed && mayAskAboutOperation(Path, *Condition);
  });
  C.addTransition(Path.state());
}

void PendingBufferChecker::checkPreStmt(const CXXDeleteExpr *Deletion,
                                        CheckerContext &C) const {
  PathState Path(Shared, C);
  release(Path, Path.valueOf(*Deletion->getArgument()), *Deletion);
  C.addTransition(Path.state());
}

/// The request leaves the function, and its buffer does not.
void PendingBufferChecker::checkPreStmt(const ReturnStmt *Return,
                                        CheckerContext &C) const {
  PathState Path(Shared, C);
  if (!Return->getRetValue() || !C.inTopFrame() ||
      Path.state()->get<Operations>().isEmpty())
    return;
  Reach Returned = Path.reachableFrom(Path.valueOf(*Return->getRetValue()));
  reportAll(
      Path,
      [&](const Operation &Own) {
        return Own.Scope && !Own.InContainer &&
               Returned.Symbols.contains(Own.Request);
      },
      "goes out of scope", nullptr);
  C.addTransition(Path.state());
}

void PendingBufferChecker::endPath(const PathState &Path) const {
  PathState Last = Path;
  // After an error, programs give up on their communication.
  if (!cast<FunctionDecl>(Path.frame()->getDecl())->isMain() &&
      !returnsError(Path, Path.frame()))
    reportAll(
        Last,
        [](const Operation &Own) { return Own.Scope && !Own.InContainer; },
        "goes out of scope", nullptr);
}

uint64_t PendingBufferChecker::hashOf(const PathState &Path) const {
  // The state of a request's handle already tells most paths apart.
  uint64_t Sum = 0;
  for (const Operation *Each : Path.state()->get<Operations>())
    if (isPending(Path, *Each))
      Sum |=
          Each->Request ? 1 : uint64_t(2) << llvm::hash_value(Each->Call) % 62;
  return Sum;
}

} // namespace

void registerPendingBufferChecker(CheckerManager &Checkers, Session &Shared) {
  Shared.Keepers.push_back(
      Checkers.registerChecker<PendingBufferChecker>(Shared));
}

} // namespace mpilint::path
