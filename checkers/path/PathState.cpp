#include "checkers/path/PathState.h"

using mpilint::path::PathState;

REGISTER_TRAIT_WITH_PROGRAMSTATE(Handles, PathState::HandleMap)
REGISTER_TRAIT_WITH_PROGRAMSTATE(Homes, PathState::HomeMap)
REGISTER_SET_WITH_PROGRAMSTATE(SharedObjects, const clang::ento::MemRegion *)
REGISTER_MAP_WITH_PROGRAMSTATE(Decisions, uint64_t,
                               const mpilint::path::Decision *)
REGISTER_TRAIT_WITH_PROGRAMSTATE(OpenDecision, const mpilint::path::Decision *)
REGISTER_TRAIT_WITH_PROGRAMSTATE(LastStep, const mpilint::path::Step *)
REGISTER_TRAIT_WITH_PROGRAMSTATE(Finalization, const mpilint::path::Step *)
REGISTER_TRAIT_WITH_PROGRAMSTATE(InnermostLoop,
                                 const mpilint::path::ActiveLoop *)
REGISTER_TRAIT_WITH_PROGRAMSTATE(PassedGuard, bool)

namespace mpilint::path {
namespace {

/// Far above the block counts with which the analyzer tells its symbols apart.
constexpr unsigned FirstSymbolId = 1U << 20;

struct Collector final : SymbolVisitor {
  Reach Found;

  bool VisitSymbol(SymbolRef Symbol) override {
    Found.Symbols.insert(Symbol);
    return true;
  }
  bool VisitMemRegion(const MemRegion *Region) override {
    if (!isa<MemSpaceRegion>(Region))
      Found.Objects.insert(Region->getBaseRegion());
    return true;
  }
};

QualType typeOf(const MemRegion *Place) {
  const auto *Typed = dyn_cast<TypedValueRegion>(Place);
  return Typed ? Typed->getValueType() : QualType();
}

bool isScalar(const MemRegion *Place) {
  QualType Type = typeOf(Place);
  return !Type.isNull() && Type->isScalarType();
}

bool isLocalMemory(const MemRegion *Place) {
  return isa<StackSpaceRegion, HeapSpaceRegion>(spaceOf(Place));
}

bool sameHandle(SVal A, SVal B) {
  if (SymbolRef Symbol = symbolOf(A))
    return Symbol == symbolOf(B);
  if (const MemRegion *Region = A.getAsRegion())
    return B.getAsRegion() &&
           Region->getBaseRegion() == B.getAsRegion()->getBaseRegion();
  const llvm::APSInt *Left = A.getAsInteger(), *Right = B.getAsInteger();
  return Left && Right && llvm::APSInt::isSameValue(*Left, *Right);
}

} // namespace

const MemRegion *arrayOf(const MemRegion *Place) {
  while (const auto *Element = dyn_cast<ElementRegion>(Place))
    Place = Element->getSuperRegion();
  return Place;
}

const MemRegion *fieldOf(const PathState &Path, const MemRegion *Object,
                         const FieldDecl &Field) {
  // The analyzer reaches the fields behind a pointer through element 0.
  if (const auto *Unknown = dyn_cast<SymbolicRegion>(Object))
    Object =
        Path.state()->getStateManager().getStoreManager().GetElementZeroRegion(
            Unknown, Unknown->getPointeeStaticType());
  return Path.state()
      ->getLValue(&Field, loc::MemRegionVal(Object))
      .getAsRegion();
}

const MemRegion *scalarAt(const PathState &Path, const MemRegion *Region,
                          QualType Type) {
  if (!Region || isScalar(Region))
    return Region;
  const auto *Whole = dyn_cast<SubRegion>(Region);
  if (!Whole || Type.isNull() || !Type->isScalarType() ||
      (!typeOf(Region).isNull() && !typeOf(Region)->isArrayType()))
    return nullptr;
  return Path.state()->getStateManager().getStoreManager().GetElementZeroRegion(
      Whole, Type);
}

const MemRegion *pointeeOfCast(const PathState &Path, SVal Address) {
  const MemRegion *Place = Address.getAsRegion();
  return Place ? scalarAt(Path, Place->StripCasts(), QualType()) : nullptr;
}

SValBuilder &PathState::values() const {
  return State->getStateManager().getSValBuilder();
}

const Decl &PathState::explored() const {
  ExprEngine &Engine = State->getStateManager().getOwningEngine();
  return *Engine.getRootLocationContext()->getDecl();
}

SVal PathState::fresh(QualType Type) const {
  return conjure(values(), Type, Frame,
                 FirstSymbolId + Shared->Current->SymbolsMade++);
}

SVal PathState::freshHeapMemory() const {
  SymbolRef Address = fresh(Shared->Context.VoidPtrTy).getAsSymbol();
  return loc::MemRegionVal(
      values().getRegionManager().getSymbolicHeapRegion(Address));
}

SVal PathState::read(const MemRegion *Place) const {
  return State->getRawSVal(loc::MemRegionVal(Place), typeOf(Place));
}

std::optional<int64_t> PathState::integerOf(SVal Value) const {
  const llvm::APSInt *Known = values().getKnownValue(State, Value);
  return Known ? Known->tryExtValue() : std::nullopt;
}

const model::Constant *PathState::constantOf(SVal Value) const {
  for (auto [Known, Constant] : Shared->Current->Constants)
    if (sameHandle(Known, Value))
      return Constant;
  return nullptr;
}

Reach PathState::reachableFrom(ArrayRef<SVal> Values) const {
  Collector Visitor;
  ScanReachableSymbols Scanner(State, Visitor);
  for (SVal Value : Values)
    Scanner.scan(Value);
  return std::move(Visitor.Found);
}

void PathState::setValue(const Expr &Of, SVal Value) {
  State = State->BindExpr(&Of, Frame, Value);
}

void PathState::write(const MemRegion *Place, SVal Value) {
  State = State->bindLoc(loc::MemRegionVal(Place), Value, Frame,
                         /*notifyChanges=*/false);
}

void PathState::zero(SVal Memory) {
  State = State->bindDefaultInitial(
      Memory, values().makeZeroVal(Shared->Context.CharTy), Frame);
}

bool PathState::assume(SVal Condition, bool Truth) {
  auto Defined = Condition.getAs<DefinedSVal>();
  if (!Defined)
    return true;
  ProgramStateRef Next = State->assume(*Defined, Truth);
  if (Next)
    State = Next;
  return Next != nullptr;
}

SVal PathState::compare(SVal Number, BinaryOperatorKind Op,
                        int64_t Limit) const {
  QualType Type = Number.getType(Shared->Context);
  if (Type.isNull() || !Type->isIntegerType())
    return UnknownVal();
  return values().evalBinOp(State, Op, Number, values().makeIntVal(Limit, Type),
                            values().getConditionType());
}

void PathState::assumeCount(SVal Number, int64_t Floor) {
  constexpr int64_t FarFromOverflow = 1 << 30;
  assume(compare(Number, BO_GE, Floor), true);
  if (SymbolRef Symbol = Number.getAsSymbol();
      Symbol && Shared->Context.getIntWidth(Symbol->getType()) >= 32)
    assume(compare(Number, BO_LT, FarFromOverflow), true);
}

void PathState::scramble(ArrayRef<const MemRegion *> Places,
                         const CallEvent *Call) {
  SmallVector<const MemRegion *> Areas;
  RegionAndSymbolInvalidationTraits Traits;
  for (const MemRegion *Place : Places) {
    if (isScalar(Place)) {
      if (homeAt(Place))
        continue;
      // What it pointed to may now be reached under another name.
      if (Loc::isLocType(typeOf(Place)))
        share(reachableFrom(read(Place)));
      write(Place, fresh(typeOf(Place)));
      continue;
    }
    Areas.push_back(Place);
    if (Place != Place->getBaseRegion() && !isa<ElementRegion>(Place))
      Traits.setTrait(
          Place,
          RegionAndSymbolInvalidationTraits::TK_DoNotInvalidateSuperRegion);
  }
  if (Areas.empty() && !Call)
    return;

  checkHomes();
  State = State->invalidateRegions(
      Areas, placeIn(Frame), FirstSymbolId + Shared->Current->SymbolsMade++,
      Frame, /*CausesPointerEscape=*/false, nullptr, Call, &Traits);
  // A local that was reached through a pointer has lost that pointer too.
  for (auto [Place, Held] : homes()) {
    const MemRegion *Object = Place->getBaseRegion();
    bool Named = llvm::any_of(Areas, [&](const MemRegion *Area) {
      return Area->getBaseRegion() == Object;
    });
    if ((Named || !isLocalMemory(Place)) &&
        !sameHandle(Held.Value, read(Place)))
      write(Place, Held.Value);
  }
}

PathState::HandleMap PathState::handles() const {
  return State->get<Handles>();
}

const Handle *PathState::find(SVal Value) const {
  SymbolRef Symbol = symbolOf(Value);
  return Symbol ? State->get<Handles>(Symbol) : nullptr;
}

void PathState::set(SymbolRef Symbol, const Handle &Record) {
  State = State->set<Handles>(Symbol, Record);
}

bool PathState::ownsAny() const {
  return llvm::any_of(handles(),
                      [](auto &Entry) { return Entry.second.Owned; });
}

void PathState::update(SymbolRef Symbol,
                       llvm::function_ref<void(Handle &)> Change) {
  const Handle *Known = Symbol ? State->get<Handles>(Symbol) : nullptr;
  if (!Known)
    return;
  Handle Record = *Known;
  Change(Record);
  if (Record != *Known)
    set(Symbol, Record);
}

void PathState::giveUp(SymbolRef Symbol) {
  update(Symbol, [](Handle &Record) {
    Record.Owned = Record.Uncommitted = Record.Unfreeable = false;
  });
}

void PathState::giveUp(const Reach &Reached) {
  for (auto [Symbol, Record] : handles())
    if (Reached.Symbols.contains(Symbol))
      giveUp(Symbol);
}

void PathState::forget(SVal Value) {
  forgetHomes([&](const MemRegion *, const Home &Held) {
    return sameHandle(Held.Value, Value);
  });
  if (SymbolRef Symbol = symbolOf(Value))
    State = State->remove<Handles>(Symbol);
}

PathState::HomeMap PathState::homes() const { return State->get<Homes>(); }

const Home *PathState::homeAt(const MemRegion *Place) const {
  return State->get<Homes>(Place);
}

void PathState::noteStore(const MemRegion *Place, SVal Value, const Stmt *At) {
  if (const Home *Old = homeAt(Place)) {
    SVal Lost = Old->Value;
    const Handle *Known = find(Lost);
    if (!sameHandle(Lost, read(Place))) {
      giveUp(symbolOf(Lost));
    } else if (Known && Known->Owned && !sameHandle(Lost, Value)) {
      Handle Record = *Known;
      Record.Event = addStep(Step::Overwrites, At);
      set(symbolOf(Lost), Record);
    }
    State = State->remove<Homes>(Place);
  }
  if (find(Value)) {
    State = State->set<Homes>(Place, {Value, nullptr});
    // Memory that takes a handle is there, whatever later code tests.
    assume(loc::MemRegionVal(Place->getBaseRegion()), true);
  } else if (constantOf(Value) && !Value.isZeroConstant()) {
    const Step *When = addStep(Step::Assigns, At);
    State = State->set<Homes>(Place, {Value, When});
  }
}

void PathState::store(const MemRegion *Place, SVal Value, const Stmt *At) {
  noteStore(Place, Value, At);
  write(Place, Value);
}

void PathState::checkHomes() {
  for (auto [Place, Held] : homes())
    if (!sameHandle(Held.Value, read(Place))) {
      giveUp(symbolOf(Held.Value));
      State = State->remove<Homes>(Place);
    }
}

bool PathState::forgetHomes(HomeFilter Chosen) {
  bool Any = false;
  for (auto [Place, Held] : homes())
    if (Chosen(Place, Held)) {
      Any = true;
      giveUp(symbolOf(Held.Value));
      State = State->remove<Homes>(Place);
      write(Place, fresh(typeOf(Place)));
    }
  return Any;
}

void PathState::freeMemory(const MemRegion *Object, const Stmt &At) {
  checkHomes();
  for (auto [Place, Held] : homes()) {
    if (Place->getBaseRegion() != Object->getBaseRegion())
      continue;
    dropHome(Place);
    if (const Handle *Known = find(Held.Value); Known && Known->Owned) {
      Handle Record = *Known;
      Record.Event = addStep(Step::FreesMemory, &At);
      set(symbolOf(Held.Value), Record);
    }
  }
}

void PathState::dropHome(const MemRegion *Place) {
  State = State->remove<Homes>(Place);
  write(Place, UnknownVal());
}

bool PathState::isShared(const MemRegion *Place) const {
  return !isLocalMemory(Place) ||
         State->contains<SharedObjects>(Place->getBaseRegion());
}

void PathState::share(const MemRegion *Object) {
  if (!isShared(Object))
    State = State->add<SharedObjects>(Object->getBaseRegion());
}

void PathState::share(const Reach &Reached) {
  for (const MemRegion *Object : Reached.Objects)
    share(Object);
  // A handle with no home there came along in a copy of a whole structure.
  for (auto [Symbol, Record] : handles()) {
    auto Holds = [&, Wanted = Symbol](auto &Entry) {
      return symbolOf(Entry.second.Value) == Wanted &&
             Reached.Objects.contains(Entry.first->getBaseRegion());
    };
    if (Reached.Symbols.contains(Symbol) && llvm::none_of(homes(), Holds))
      giveUp(Symbol);
  }
}

const Step *PathState::lastStep() const { return State->get<LastStep>(); }

const Step *PathState::addStep(Step::Kind What, const Stmt *At,
                               SymbolRef Assumed) {
  const Step *Next = Shared->keep(Step{What, At, Frame, lastStep(), Assumed});
  State = State->set<LastStep>(Next);
  return Next;
}

const Step *PathState::finalization() const {
  return State->get<Finalization>();
}

void PathState::setFinalization(const Step *When) {
  if (When != finalization())
    State = State->set<Finalization>(When);
}

const ActiveLoop *PathState::loops() const {
  return State->get<InnermostLoop>();
}

void PathState::setLoops(const ActiveLoop *Innermost) {
  if (Innermost != loops())
    State = State->set<InnermostLoop>(Innermost);
}

const Decision *PathState::decisionOn(uint64_t Fingerprint) const {
  const Decision *const *Made = State->get<Decisions>(Fingerprint);
  return Made ? *Made : nullptr;
}

void PathState::openDecision(const Decision &Open) {
  State = State->set<OpenDecision>(Shared->keep(Open));
}

void PathState::closeDecision(bool Outcome) {
  const Decision *Open = State->get<OpenDecision>();
  if (!Open)
    return;
  Decision Made = *Open;
  Made.Outcome = Outcome != Made.Negated;
  State = State->set<OpenDecision>(nullptr)->set<Decisions>(Made.Fingerprint,
                                                            Shared->keep(Made));
  if (Made.Forks)
    addStep(Outcome ? Step::AssumesTrue : Step::AssumesFalse, Made.Condition,
            valueOf(*Made.Condition).getAsSymbol());
  if (Made.GuardsHandles)
    State = State->set<PassedGuard>(true);
}

bool PathState::passedGuard() const { return State->get<PassedGuard>(); }

} // namespace mpilint::path
