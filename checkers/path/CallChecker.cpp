// Decides which calls the analyzer enters, and evaluates the others from their
// effects. MPI calls succeed, since by default an error aborts the program.

#include "checkers/facts/lower/StandardTypes.h"
#include "checkers/model/CLibrary.h"
#include "checkers/path/CallSite.h"
#include "checkers/path/Leaks.h"
#include "checkers/path/Lifecycle.h"
#include "checkers/path/Numbers.h"
#include "checkers/path/Reporter.h"
#include "checkers/path/Vectors.h"

#include "clang/AST/Attr.h"
#include "clang/Basic/Builtins.h"

namespace mpilint::path {
namespace {

using link::Frequency;
using model::LibraryRole;

constexpr unsigned DeepestFrame = 6;

class CallChecker
    : public Checker<check::PreCall, eval::Call, check::PostCall> {
public:
  explicit CallChecker(Session &Shared) : Shared(Shared) {}

  void checkPreCall(const CallEvent &Event, CheckerContext &C) const;
  bool evalCall(const CallEvent &Event, CheckerContext &C) const;
  void checkPostCall(const CallEvent &Event, CheckerContext &C) const;

private:
  Session &Shared;
};

bool isTrivialCopy(const CallSite &Call) {
  return Call.function() && Call.function()->isTrivial() &&
         Call.event().getNumArgs() == 1;
}

/// The definition to enter, or null to use what is known from outside.
const FunctionDecl *bodyToEnter(const PathState &Path, const CallSite &Call) {
  const FunctionDecl *Definition = nullptr;
  if (!Call.function() || !Call.function()->hasBody(Definition) ||
      Definition->isTrivial() || isa<CXXAllocatorCall>(Call.event()))
    return nullptr;
  unsigned Depth = 0;
  for (const LocationContext *Frame = Path.frame(); Frame;
       Frame = Frame->getParent())
    if (Frame->getDecl() == Definition || ++Depth >= DeepestFrame)
      return nullptr;
  bool Worth =
      Path.session().Code.worthEntering(*Definition, Path.finalization());
  return Worth ? Definition : nullptr;
}

/// The analyzer lets checkers evaluate neither of these.
bool isLeftToAnalyzer(const CallEvent &Event) {
  return isa<CXXDestructorCall, CXXAllocatorCall, CXXDeallocatorCall>(Event) ||
         !Event.getOriginExpr();
}

bool neverReturns(const CallSite &Call, Callees &Code) {
  if (Code.neverReturns(Call.function()))
    return true;
  const auto *Through = dyn_cast_or_null<CallExpr>(Call.expression());
  return Through &&
         getFunctionExtInfo(Through->getCallee()->getType()).getNoReturn();
}

/// A wrapper around malloc, as its attributes or its body show.
bool isAllocator(const CallSite &Call) {
  const FunctionDecl *Function = Call.function();
  if (!Function || !Function->getReturnType()->isVoidPointerType() ||
      isa<CXXMethodDecl>(Function))
    return false;
  for (unsigned Index = 0; Index < Call.arguments().size(); ++Index)
    if (Call.isWritable(Index))
      return false;
  const link::CallEffects *Summary = Call.callee().Effects;
  if (Summary && (!Summary->Effects.empty() || !Summary->Touches.empty()))
    return false;
  return Function->hasAttr<RestrictAttr>() ||
         Function->hasAttr<AllocSizeAttr>() || (Summary && Summary->Allocates);
}

/// A wrapper around free. It may clear the pointer, but counts no users in the
/// memory, and returns no copy of it.
bool onlyDeallocates(const CallSite &Call) {
  const link::CallEffects *Summary = Call.callee().Effects;
  return Summary && Summary->Touches.empty() &&
         !Call.expression()->getType()->isPointerType() &&
         llvm::all_of(Summary->Effects, [&](const link::Effect &One) {
           return One.Does == link::Action::Writes &&
                  llvm::is_contained(
                      Summary->Deallocates,
                      link::Slot{One.On.Argument, One.On.Depth + 1});
         });
}

/// Evaluates the few functions of the compiler and the C library that matter.
bool evalLibraryCall(PathState &Path, const CallSite &Call) {
  const Expr &Site = *Call.expression();
  switch (Call.function() ? Call.function()->getBuiltinID() : 0) {
  case Builtin::BI__builtin_expect:
  case Builtin::BI__builtin_expect_with_probability:
  case Builtin::BI__builtin_assume_aligned:
  case Builtin::BI__builtin_addressof:
  case Builtin::BI__builtin_launder:
  case Builtin::BI__addressof:
  case Builtin::BIaddressof:
  case Builtin::BIas_const:
  case Builtin::BIforward:
  case Builtin::BImove:
  case Builtin::BImove_if_noexcept:
    Path.setValue(Site, Call.arguments().front());
    return true;
  default:
    break;
  }
  // A path ends where it throws.
  if (Call.function() &&
      facts::helperOf(*Call.function()) == model::Helper::CountExceptions) {
    Path.setValue(Site, Path.values().makeZeroVal(Site.getType()));
    return true;
  }
  LibraryRole Role = Call.libraryRole();
  bool Zeroed = Role == LibraryRole::AllocatesZeroed;
  if (Zeroed || Role == LibraryRole::Allocates || isAllocator(Call)) {
    SVal Memory = Path.freshHeapMemory();
    Path.setValue(Site, Memory);
    if (Zeroed)
      Path.zero(Memory);
    return true;
  }
  if (Role == LibraryRole::AllocatesInto) {
    const MemRegion *Pointer = pointeeOfCast(Path, Call.arguments().front());
    if (!Pointer)
      return false;
    Path.store(Pointer, Path.freshHeapMemory(), &Site);
    Path.setValue(Site, Path.fresh(Site.getType()));
    return true;
  }
  if (Role == LibraryRole::Deallocates || onlyDeallocates(Call))
    for (SVal Memory : Call.deallocated(Path))
      if (const MemRegion *Object = Memory.getAsRegion())
        Path.freeMemory(Object, Site);
  return Role == LibraryRole::Deallocates;
}

void setResult(PathState &Path, const CallSite &Call) {
  const Expr &Site = *Call.expression();
  QualType Type = Call.event().getResultType();
  if (isa<AnyCXXConstructorCall>(Call.event())) {
    if (auto This = Call.arguments().front().getAs<Loc>())
      Path.setValue(Site, Path.state()->getSVal(*This));
  } else if (Call.mpi() && !Call.mpi()->ReturnsValue && Type->isIntegerType()) {
    Path.setValue(Site, Path.values().makeZeroVal(Type));
  } else if (!Type->isVoidType()) {
    Path.setValue(Site, Path.fresh(Type));
  }
}

void answerLifecycleQuery(PathState &Path, const CallSite &Call) {
  if (Call.mpi()->Asks == model::Query::Finalized) {
    Call.answer(Path, Operand::Flag, endOfWorld(Path) != nullptr);
    // Code that asks has chosen to leave its handles to MPI_Finalize.
    if (endOfWorld(Path))
      for (auto [Symbol, Record] : Path.handles())
        Path.giveUp(Symbol);
  } else if (Call.mpi()->Asks == model::Query::Initialized &&
             (endOfWorld(Path) || hasStartedWorld(Path) ||
              (Path.ownsAny() && !usesSessions(Path)))) {
    Call.answer(Path, Operand::Flag, 1);
  }
}

/// Remembers the results from which a program may tell whether it owns a
/// handle.
void noteInspection(PathState &Path, const CallSite &Call) {
  SymbolRef Result = nullptr;
  if (std::optional<unsigned> Index = Call.parameter(Operand::Kinship))
    Result = Call.valueOf(Path, {static_cast<int>(*Index), 1}).getAsSymbol();
  else if (!Call.mpi())
    Result = Path.valueOf(*Call.expression()).getAsSymbol();
  if (Result)
    for (SVal Argument : Call.arguments())
      if (Path.find(Argument) || Path.constantOf(Argument))
        Path.session().Current->Inspections[Result].push_back(
            {Argument, Call.mpi() != nullptr});
}

/// Moves creations up to this call, if it hands their handles to the caller.
void receiveCreations(PathState &Path, const CallSite &Call) {
  const Expr *Site = Call.expression();
  for (auto [Symbol, Known] : Path.handles()) {
    const Creation *Inner = Known.Origin;
    if (!Site || !Inner || Inner->Frame->getParent() != Path.frame() ||
        Inner->Frame->getCallSite() != Site)
      continue;
    std::optional<Creation> Outer;
    bool Kept = false;
    for (auto [Place, Held] : Path.homes()) {
      if (symbolOf(Held.Value) != Symbol)
        continue;
      Kept |= Path.isShared(Place) || isa<FieldRegion>(arrayOf(Place));
      if (const MemRegion *Result = Path.valueOf(*Site).getAsRegion();
          Result && !Path.isShared(Place) &&
          (arrayOf(Result) == arrayOf(Place) ||
           (isa<HeapSpaceRegion>(spaceOf(Place)) &&
            Result->getBaseRegion() == Place->getBaseRegion())))
        Outer = {Site, Path.frame(), nullptr, Place};
      for (int Index = 0; Index < std::ssize(Call.arguments()); ++Index)
        if (const MemRegion *Slot = Call.placeOf(Path, {Index, 1});
            Slot && arrayOf(Slot) == arrayOf(Place))
          Outer = {Site, Path.frame(), Call.argument(Index), Place};
    }
    if (!Outer && !Kept && symbolOf(Path.valueOf(*Site)) == Symbol)
      Outer = {Site, Path.frame(), nullptr, nullptr};
    if (!Outer)
      continue;
    Outer->When = Inner->When;
    Outer->Loops = Inner->Loops;
    Outer->Inner = Inner;
    Handle Record = Known;
    Record.Origin = Path.session().keep(*Outer);
    Path.set(Symbol, Record);
  }
}

/// Destroying it runs none of the program's code, yet the analyzer forgets the
/// whole object around it.
bool isPlainMember(const CallSite &Destruction) {
  const auto *Member = dyn_cast_or_null<FieldRegion>(
      Destruction.arguments().front().getAsRegion());
  model::Holder Is =
      Member ? facts::holderOf(Member->getValueType()) : model::Holder::None;
  return Is == model::Holder::String ||
         ((Is == model::Holder::Vector || Is == model::Holder::Sequence) &&
          !facts::elementOf(Member->getValueType()).isDestructedType());
}

ProgramStateRef stateBefore(const ExplodedNode &AfterDestructor) {
  const ExplodedNode *Node = &AfterDestructor;
  while (!Node->getLocationAs<PreImplicitCall>() && Node->getFirstPred())
    Node = Node->getFirstPred();
  return Node->getState();
}

void CallChecker::checkPreCall(const CallEvent &Event,
                               CheckerContext &C) const {
  PathState Path(Shared, C);
  CallSite Call(Event, Shared.Code);
  if (const FunctionDecl *Definition = bodyToEnter(Path, Call);
      Definition && !neverReturns(Call, Shared.Code)) {
    Shared.Bodies.prepare(
        *C.getAnalysisManager().getAnalysisDeclContext(Definition));
    return Shared.Inlining.markMayInline(Definition);
  }
  if (const Decl *Runs = Event.getRuntimeDefinition().getDecl())
    Shared.Inlining.markShouldNotInline(Runs);

  if (neverReturns(Call, Shared.Code)) {
    if (Call.libraryRole() == LibraryRole::Exits &&
        Path.integerOf(Call.arguments().front()) == 0)
      checkLeaksAtExit(Path, *Call.expression());
    C.generateSink(C.getState(), C.getPredecessor());
    return;
  }
  if (isa<CXXDestructorCall>(Event)) {
    const MemRegion *Object = Call.arguments().front().getAsRegion();
    if (const auto *Local = dyn_cast_or_null<VarRegion>(Object);
        Local && Path.finalization())
      checkOwnedObject(Path, *Local);
    detachElements(Path, Object);
    // With a tag there is a node for stateBefore, even if nothing has changed.
    static const SimpleProgramPointTag BeforeDestructor("mpilint",
                                                        "destructor");
    C.addTransition(Path.state(), &BeforeDestructor);
  }
  const link::CallEffects *Summary = Call.callee().Effects;
  if (!Path.finalization())
    return checkDerivedHandles(Path, Call);
  if (Summary && Summary->NeedsMpi == Frequency::Always) {
    if (callerMayKnowBetter(Path, *Path.finalization()) ||
        !Shared.Reports.callAfterFinalize(Path, Call))
      C.generateSink(C.getState(), C.getPredecessor());
  } else if (!Summary && Call.callee().From == facts::Origin::Program &&
             Call.expression() && isConditional(*Path.finalization())) {
    // After finalizing in a branch, an unknown function is likely to exit.
    C.generateSink(C.getState(), C.getPredecessor());
  }
}

bool CallChecker::evalCall(const CallEvent &Event, CheckerContext &C) const {
  PathState Path(Shared, C);
  CallSite Call(Event, Shared.Code);
  if (isLeftToAnalyzer(Event) || isTrivialCopy(Call))
    return false;
  if (evalLibraryCall(Path, Call) || evalVectorCall(Path, Call)) {
    C.addTransition(Path.state());
    return true;
  }
  if (bodyToEnter(Path, Call))
    return false;

  if (!Call.function() || !Call.function()->isTrivial())
    applySideEffects(Path, Call);
  setResult(Path, Call);
  if (Call.mpi()) {
    repeatAnswer(Path, Call);
    classifyError(Path, Call);
    boundReduction(Path, PathState(Shared, C), Call);
    answerLifecycleQuery(Path, Call);
  }
  noteInspection(Path, Call);
  noteLifecycle(Path, Call);
  for (const PathState &Next :
       Call.callee().Effects ? applyEffects(Path, Call) : Continuations{Path})
    C.addTransition(Next.state());
  return true;
}

void CallChecker::checkPostCall(const CallEvent &Event,
                                CheckerContext &C) const {
  PathState Path(Shared, C);
  CallSite Call(Event, Shared.Code);
  if (C.wasInlined) {
    receiveCreations(Path, Call);
  } else if (isa<CXXDestructorCall>(Event)) {
    if (isPlainMember(Call))
      Path.setState(stateBefore(*C.getPredecessor()));
    Path.checkHomes();
    noteLifecycle(Path, Call);
  } else if (!isLeftToAnalyzer(Event) && bodyToEnter(Path, Call)) {
    // The analyzer declined to enter it.
    escapeArguments(Path, Call);
    noteLifecycle(Path, Call);
  }
  C.addTransition(Path.state());
}

} // namespace

void registerCallChecker(CheckerManager &Checkers, Session &Shared) {
  Checkers.registerChecker<CallChecker>(Shared);
}

} // namespace mpilint::path
