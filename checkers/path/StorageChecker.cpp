// Follows handles into and out of variables, fields and the heap.

#include "checkers/path/Leaks.h"
#include "checkers/path/PathState.h"

#include "clang/AST/ParentMap.h"

namespace mpilint::path {
namespace {

class StorageChecker
    : public Checker<check::Bind, check::Location, check::PointerEscape,
                     check::PreStmt<ReturnStmt>, check::PreStmt<CXXDeleteExpr>,
                     check::PreStmt<BinaryOperator>,
                     check::PostStmt<ExplicitCastExpr>,
                     check::PostStmt<CXXDefaultInitExpr>,
                     check::PostStmt<BinaryOperator>> {
public:
  explicit StorageChecker(Session &Shared) : Shared(Shared) {}

  void checkBind(SVal Target, SVal Value, const Stmt *At,
                 MPILINT_BIND_EXTRAS CheckerContext &C) const;
  void checkLocation(SVal Target, bool IsLoad, const Stmt *At,
                     CheckerContext &C) const;
  ProgramStateRef checkPointerEscape(ProgramStateRef State,
                                     const InvalidatedSymbols &Escaped,
                                     const CallEvent *,
                                     PointerEscapeKind How) const;
  void checkPreStmt(const ReturnStmt *Return, CheckerContext &C) const;
  void checkPreStmt(const CXXDeleteExpr *Deletion, CheckerContext &C) const;
  void checkPostStmt(const ExplicitCastExpr *Cast, CheckerContext &C) const;
  void checkPostStmt(const CXXDefaultInitExpr *Default,
                     CheckerContext &C) const;
  void checkPostStmt(const BinaryOperator *Access, CheckerContext &C) const;

  void checkPreStmt(const BinaryOperator *Operation, CheckerContext &) const {
    Comparing = Operation->isEqualityOp();
  }

private:
  Session &Shared;
  /// The analyzer lets the operands escape if it cannot compare them, as it
  /// cannot Open MPI's handles.
  mutable bool Comparing = false;
};

bool initializesStatic(const Stmt *At, const MemRegion *Place) {
  return isa_and_nonnull<DeclStmt>(At) &&
         isa<GlobalsSpaceRegion>(spaceOf(Place));
}

/// A loop over it reaches handles that the path cannot name.
bool isTableOfPointers(const MemRegion *Place) {
  const auto *Table = dyn_cast<TypedValueRegion>(arrayOf(Place));
  const ArrayType *Array =
      Table ? Table->getValueType()->getAsArrayTypeUnsafe() : nullptr;
  return Array && !facts::handleKindOf(Array->getElementType()) &&
         Array->getElementType()->isPointerType() &&
         leadsToHandle(Array->getElementType());
}

void noteBulkCopy(PathState &Path, SVal Value) {
  if (!Path.ownsAny())
    return;
  for (SymbolRef Symbol : Path.reachableFrom(Value).Symbols)
    Path.update(Symbol, [](Handle &Record) { Record.CopiedInBulk = true; });
}

void StorageChecker::checkBind(SVal Target, SVal Value, const Stmt *At,
                               MPILINT_BIND_EXTRAS CheckerContext &C) const {
  PathState Path(Shared, C);
  const MemRegion *Region = Target.getAsRegion();
  bool IsHandle = Path.find(Value) != nullptr;
  const MemRegion *Place = nullptr;
  if (const auto *Assigned = dyn_cast_or_null<Expr>(At))
    Place = scalarAt(Path, Region, Assigned->getType());
  else
    Place = scalarAt(Path, Region, QualType());
  if (isa<nonloc::LazyCompoundVal, nonloc::CompoundVal>(Value)) {
    Place = nullptr;
    noteBulkCopy(Path, Value);
  }

  if (Place && !(initializesStatic(At, Place) && !IsHandle))
    Path.noteStore(Place, Value, At);
  if (!(Place && IsHandle) && !Value.isConstant() &&
      (!Region || Path.isShared(Region) || isTableOfPointers(Region)))
    Path.share(Path.reachableFrom(Value));
  // Another name for the same memory would release it out of sight.
  if (Place && IsHandle && isa<FieldRegion>(Place) &&
      cast<FieldRegion>(Place)->getDecl()->getParent()->isUnion())
    Path.giveUp(symbolOf(Value));
  C.addTransition(Path.state());
}

void StorageChecker::checkLocation(SVal Target, bool IsLoad, const Stmt *,
                                   CheckerContext &C) const {
  PathState Path(Shared, C);
  const auto *Place = dyn_cast_or_null<TypedValueRegion>(Target.getAsRegion());
  // Memory that is used is there, whatever later code tests.
  if (Place && isa<HeapSpaceRegion>(spaceOf(Place)))
    Path.assume(loc::MemRegionVal(Place->getBaseRegion()), true);
  if (!IsLoad || !Place || Path.homes().isEmpty() || Path.homeAt(Place))
    return (void)C.addTransition(Path.state());
  // An element with an unknown index may be a copy of any of the others.
  RegionOffset Loaded = Place->getAsOffset();
  QualType Type = Place->getValueType();
  for (auto [Other, Held] : Path.homes()) {
    if (Other->getBaseRegion() != Place->getBaseRegion())
      continue;
    RegionOffset Known = Other->getAsOffset();
    bool MayOverlap =
        (Loaded.hasSymbolicOffset() && isWithin(Other, Loaded.getRegion())) ||
        (Known.hasSymbolicOffset() && isWithin(Place, Known.getRegion()));
    if (MayOverlap &&
        (Type->isRecordType() ||
         Shared.Context.hasSameUnqualifiedType(
             Type, cast<TypedValueRegion>(Other)->getValueType())))
      Path.giveUp(symbolOf(Held.Value));
  }
  C.addTransition(Path.state());
}

ProgramStateRef StorageChecker::checkPointerEscape(
    ProgramStateRef State, const InvalidatedSymbols &Escaped, const CallEvent *,
    PointerEscapeKind How) const {
  // Stores are followed above. This is for what the analyzer does not model.
  if (Comparing || How == PSK_EscapeOnBind || How == PSK_EscapeOutParameters)
    return State;
  PathState Path(
      Shared, State,
      State->getStateManager().getOwningEngine().getRootLocationContext());
  for (SymbolRef Symbol : Escaped)
    Path.giveUp(Symbol);
  return Path.state();
}

/// The call whose result it is, or was put in a macro's own variable.
const CallExpr *callBehind(const Expr *Value) {
  Value = Value ? Value->IgnoreParenCasts() : nullptr;
  if (const auto *Choice = dyn_cast_or_null<ConditionalOperator>(Value))
    Value = Choice->getTrueExpr()->IgnoreParenCasts();
  if (const auto *Reference = dyn_cast_or_null<DeclRefExpr>(Value))
    if (const auto *Local = dyn_cast<VarDecl>(Reference->getDecl());
        Local && Local->hasInit() && Local->getLocation().isMacroID())
      Value = Local->getInit()->IgnoreParenCasts();
  return dyn_cast_or_null<CallExpr>(Value);
}

/// A checking macro's `if (failed) return handler(...)`, where the handler is
/// not all in sight and so may end the program.
bool raisesError(const ReturnStmt &Return, const StackFrameContext &Frame,
                 Callees &Code) {
  const CallExpr *Handler = callBehind(Return.getRetValue());
  if (!Handler || !Return.getReturnLoc().isMacroID() ||
      !has(Code.activityOfCall(Handler->getDirectCallee()),
           Activity::CallsUnknown))
    return false;
  // The call that is checked comes before the test, and the handler after it.
  const ParentMap &Parents = Frame.getParentMap();
  auto GuardOf = [&](const Stmt *Part) {
    while (Part && !isa<IfStmt>(Part))
      Part = Parents.getParent(Part);
    return Part;
  };
  return GuardOf(Handler) == GuardOf(&Return) &&
         isConditional({Step::Returns, &Return, &Frame});
}

void StorageChecker::checkPreStmt(const ReturnStmt *Return,
                                  CheckerContext &C) const {
  PathState Path(Shared, C);
  if (raisesError(*Return, *Path.frame(), Shared.Code)) {
    C.generateSink(C.getState(), C.getPredecessor());
    return;
  }
  if (const Expr *Result = Return->getRetValue(); Result && C.inTopFrame())
    Path.giveUp(Path.reachableFrom(Path.valueOf(*Result)));
  Path.addStep(Step::Returns, Return);
  C.addTransition(Path.state());
}

void StorageChecker::checkPreStmt(const CXXDeleteExpr *Deletion,
                                  CheckerContext &C) const {
  PathState Path(Shared, C);
  if (const MemRegion *Object =
          Path.valueOf(*Deletion->getArgument()).getAsRegion())
    Path.freeMemory(Object, *Deletion);
  C.addTransition(Path.state());
}

void StorageChecker::checkPostStmt(const ExplicitCastExpr *Cast,
                                   CheckerContext &C) const {
  PathState Path(Shared, C);
  if (Cast->getType()->isVoidType())
    return;
  std::optional<model::HandleKind> Kind = facts::handleKindOf(Cast->getType());
  SVal Result = Path.valueOf(*Cast);
  if (Kind && Cast->getBeginLoc().isMacroID() && !Result.isUnknownOrUndef() &&
      !symbolOf(Result) && !Path.constantOf(Result))
    if (const model::Constant *Constant = Shared.Names.constantOf(*Cast);
        Constant && Constant->Kind)
      Shared.Current->Constants.push_back({Result, Constant});

  // A handle that is made a number or a plain pointer goes out of sight.
  SVal Operand = Path.valueOf(*Cast->getSubExpr());
  if (const Handle *Known = Path.find(Operand);
      Known && !Kind &&
      (Known->Kind != model::HandleKind::Memory ||
       !Cast->getType()->isPointerType())) {
    Path.giveUp(symbolOf(Operand));
    C.addTransition(Path.state());
  }
}

/// The analyzer takes only numbers from a member's default initializer, and
/// Open MPI's constants are addresses.
void StorageChecker::checkPostStmt(const CXXDefaultInitExpr *Default,
                                   CheckerContext &C) const {
  const Expr *Given = Default->getExpr()->IgnoreParenCasts();
  if (const auto *List = dyn_cast<InitListExpr>(Given);
      List && List->getNumInits() == 1)
    Given = List->getInit(0)->IgnoreParenCasts();
  const auto *Address = dyn_cast<UnaryOperator>(Given);
  if (!Address || Address->getOpcode() != UO_AddrOf ||
      !facts::handleKindOf(Default->getType()) ||
      !Shared.Names.constantOf(*Address))
    return;
  const auto *Object = dyn_cast_or_null<VarDecl>(
      namedBy(*Address->getSubExpr()->IgnoreParens()));
  if (!Object)
    return;
  PathState Path(Shared, C);
  SVal Place = Path.state()->getLValue(Object, Path.frame());
  Path.setValue(*Default, Path.values().evalCast(Place, Default->getType(),
                                                 Shared.Context.VoidPtrTy));
  C.addTransition(Path.state());
}

/// A pointer to a member may pick any of the object's handles.
void StorageChecker::checkPostStmt(const BinaryOperator *Access,
                                   CheckerContext &C) const {
  Comparing = false;
  PathState Path(Shared, C);
  if (const MemRegion *Object =
          Access->isPtrMemOp() && Access->isGLValue()
              ? Path.valueOf(*Access->getLHS()).getAsRegion()
              : nullptr;
      Object && Path.forgetHomes([&](const MemRegion *Place, const Home &) {
        return Place->getBaseRegion() == Object->getBaseRegion();
      }))
    C.addTransition(Path.state());
}

} // namespace

void registerStorageChecker(CheckerManager &Checkers, Session &Shared) {
  Checkers.registerChecker<StorageChecker>(Shared);
}

} // namespace mpilint::path
