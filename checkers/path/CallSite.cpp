#include "checkers/path/CallSite.h"

namespace mpilint::path {
namespace {

/// More elements than this are treated as a whole.
constexpr int64_t MostElements = 32;

const FunctionDecl *calleeOf(const CallEvent &Event) {
  const auto *Named = dyn_cast_or_null<FunctionDecl>(Event.getDecl());
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Named);
  if (!Method || !Method->isVirtual() || !isa<CXXInstanceCall>(Event))
    return Named;
  RuntimeDefinition Runs = Event.getRuntimeDefinition();
  if (Runs.getDecl() && !Runs.mayHaveOtherDefinitions())
    return dyn_cast<FunctionDecl>(Runs.getDecl());
  // The type of an object that the language destroys is the one declared.
  return Event.getOriginExpr() ? nullptr : Named;
}

bool pointsToMutable(QualType Type) {
  QualType Pointee = Type->getPointeeType();
  return !Pointee.isNull() && !Pointee.isConstQualified() &&
         !Pointee->isFunctionType();
}

} // namespace

CallSite::CallSite(const CallEvent &Event, Callees &Code)
    : Event(Event), Function(calleeOf(Event)), Target(Code.resolve(Function)) {
  std::optional<SVal> This;
  if (const auto *Instance = dyn_cast<CXXInstanceCall>(&Event))
    This = Instance->getCXXThisVal();
  else if (const auto *Constructor = dyn_cast<AnyCXXConstructorCall>(&Event))
    This = Constructor->getCXXThisVal();
  if (This) {
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Event.getDecl());
    Values.push_back(*This);
    Expressions.push_back(nullptr);
    Writable.push_back(!Method || !Method->isConst());
  }
  ArrayRef<ParmVarDecl *> Parameters = Event.parameters();
  for (unsigned Index = 0; Index < Event.getNumArgs(); ++Index) {
    const Expr *Argument = Event.getArgExpr(Index);
    Values.push_back(Event.getArgSVal(Index));
    Expressions.push_back(Argument);
    Writable.push_back(pointsToMutable(Index < Parameters.size()
                                           ? Parameters[Index]->getType()
                                           : Argument->getType()));
  }
  if (Target.mpi() && Target.mpi()->Parameters.size() <= Values.size())
    Mpi = Target.mpi();
}

const MemRegion *CallSite::placeOf(const PathState &Path,
                                   link::Slot Slot) const {
  if (Slot.Argument < 0 || Slot.Argument >= std::ssize(Values) ||
      !Expressions[Slot.Argument])
    return nullptr;
  const Expr *Argument = Expressions[Slot.Argument];
  ASTContext &Context = Path.session().Context;
  QualType Type = Argument->getType();
  if (Argument->isGLValue())
    Type = Context.getPointerType(Type);
  else if (Type->isVoidPointerType())
    Type = Argument->IgnoreParenCasts()->getType();

  SVal Pointer = Values[Slot.Argument];
  const MemRegion *Place = nullptr;
  for (unsigned Depth = 0; Depth < Slot.Depth; ++Depth) {
    if (Place)
      Pointer = Path.read(Place);
    const ArrayType *Array = Context.getAsArrayType(Type);
    Type = Array ? Array->getElementType() : Type->getPointeeType();
    Place = scalarAt(Path, Pointer.getAsRegion(), Type);
    if (!Place || Type.isNull())
      return nullptr;
  }
  return Place;
}

SVal CallSite::valueOf(const PathState &Path, link::Slot Slot) const {
  if (Slot.Argument < 0 || Slot.Argument >= std::ssize(Values))
    return UnknownVal();
  if (Slot.Depth == 0)
    return Values[Slot.Argument];
  const MemRegion *Place = placeOf(Path, Slot);
  return Place ? Path.read(Place) : UnknownVal();
}

model::LibraryRole CallSite::libraryRole() const {
  return Function && Target.From != facts::Origin::Program &&
                 !isa<CXXMethodDecl>(Function) && Function->getIdentifier() &&
                 !Values.empty()
             ? model::libraryRoleOf(Function->getName())
             : model::LibraryRole::None;
}

SmallVector<SVal, 1> CallSite::deallocated(const PathState &Path) const {
  SmallVector<SVal, 1> Pointers;
  if (libraryRole() == model::LibraryRole::Deallocates ||
      libraryRole() == model::LibraryRole::Reallocates)
    Pointers.push_back(Values.front());
  else if (Target.Effects)
    for (link::Slot Memory : Target.Effects->Deallocates)
      Pointers.push_back(valueOf(Path, {Memory.Argument, Memory.Depth - 1}));
  return Pointers;
}

bool CallSite::maySynchronize(const PathState &Path, SymbolRef Window) const {
  if (Mpi || Target.From == facts::Origin::Inert)
    return false;
  if (Target.Effects && !Target.Effects->TouchesAnything)
    return Target.Effects->Synchronizes;
  if (Path.reachableFrom(Values).Symbols.contains(Window))
    return true;
  const Handle *Known = Path.handles().lookup(Window);
  return Target.From == facts::Origin::Program &&
         (!Known || !Known->Owned ||
          llvm::any_of(Path.homes(), [&](auto &Entry) {
            return symbolOf(Entry.second.Value) == Window &&
                   Path.isShared(Entry.first);
          }));
}

void CallSite::answer(PathState &Path, Operand Which, int64_t Value) const {
  if (std::optional<unsigned> Index = parameter(Which))
    if (const MemRegion *Place = placeOf(Path, {static_cast<int>(*Index), 1}))
      Path.write(Place,
                 Path.values().makeIntVal(Value, Path.session().Context.IntTy));
}

std::optional<SmallVector<const MemRegion *>>
elementsOf(const PathState &Path, const CallSite &Call,
           const link::Effect &Effect) {
  const MemRegion *First = Call.placeOf(Path, Effect.On);
  if (!First)
    return std::nullopt;
  if (!Effect.Array)
    return {{First}};
  std::optional<unsigned> Counter = Call.parameter(Operand::Count);
  std::optional<int64_t> Count =
      Counter ? Path.integerOf(Call.arguments()[*Counter]) : std::nullopt;
  if (Count == 1)
    return {{First}};
  const auto *Element = dyn_cast<ElementRegion>(First);
  const auto *Whole =
      Element ? dyn_cast<TypedValueRegion>(Element->getSuperRegion()) : nullptr;
  if (!Count || *Count > MostElements || !Element ||
      (Whole && Whole->getValueType()->isRecordType()) ||
      !Element->getIndex().isConstant())
    return std::nullopt;
  SmallVector<const MemRegion *> Places;
  for (int64_t Index = 0; Index < *Count; ++Index)
    Places.push_back(Path.state()
                         ->getLValue(Element->getElementType(),
                                     Path.values().makeArrayIndex(Index),
                                     loc::MemRegionVal(First))
                         .getAsRegion());
  if (llvm::is_contained(Places, nullptr))
    return std::nullopt;
  return Places;
}

} // namespace mpilint::path
