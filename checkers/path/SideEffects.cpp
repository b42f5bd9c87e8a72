// What a callee that is not entered does to memory.
//
// The analyzer's own answer is that it changes all that it can reach. That
// breaks `if (s->split) create(); work(s); if (s->split) free();`, so once a
// path has handles at stake, it assumes that such conditions keep their value.
// That only ever removes paths.

#include "checkers/path/CallSite.h"
#include "checkers/path/Vectors.h"

namespace mpilint::path {
namespace {

using facts::Origin;

bool holdsOnlyReals(const MemRegion *Place, const Expr *Argument) {
  QualType Type;
  if (const auto *Typed = dyn_cast<TypedValueRegion>(Place))
    Type = Typed->getValueType();
  else if (Argument)
    Type = Argument->IgnoreParenCasts()->getType()->getPointeeType();
  // The analyzer knows nothing of floating-point values anyway.
  return !Type.isNull() && Type->getBaseElementTypeUnsafe()->isFloatingType();
}

bool isRecord(const MemRegion *Place) {
  const auto *Typed = dyn_cast<TypedValueRegion>(Place);
  return Typed && Typed->getValueType()->isRecordType();
}

/// The memory that the call may write through one argument.
const MemRegion *outputOf(const CallSite &Call, unsigned Index) {
  const MemRegion *Place = Call.arguments()[Index].getAsRegion();
  if (!Place || !Call.isWritable(Index))
    return nullptr;
  Place = arrayOf(Place);
  if (!isa<SubRegion>(Place) || isa<CodeTextRegion, StringRegion>(Place) ||
      holdsOnlyReals(Place, Call.argument(Index)))
    return nullptr;
  return Place;
}

bool hasEffectOn(const CallSite &Call, unsigned Index) {
  const program::CallEffects *Summary = Call.callee().Effects;
  return Summary && llvm::any_of(Summary->Effects, [&](auto &Effect) {
           return Effect.On.Argument == static_cast<int>(Index);
         });
}

void overwrite(PathState &Path, ArrayRef<const MemRegion *> Outputs) {
  Path.forgetHomes([&](const MemRegion *Place, const Home &) {
    return llvm::any_of(
        Outputs, [&](const MemRegion *Area) { return isWithin(Place, Area); });
  });
  Path.scramble(Outputs);
}

void applyMpiOutputs(PathState &Path, const CallSite &Call) {
  SmallVector<const MemRegion *> Outputs;
  for (auto [Index, Parameter] : llvm::enumerate(Call.mpi()->Parameters))
    if (Parameter.Use == model::Role::Output)
      if (const MemRegion *Place = outputOf(Call, Index))
        Outputs.push_back(Place);
  overwrite(Path, Outputs);
}

void applyInertCall(PathState &Path, const CallSite &Call) {
  SmallVector<const MemRegion *> Outputs;
  for (auto [Index, Value] : llvm::enumerate(Call.arguments())) {
    const MemRegion *Pointee = Value.getAsRegion();
    if (!Pointee)
      continue;
    // It may copy the handles that it is pointed at.
    for (auto [Place, Held] : Path.homes())
      if (isWithin(Place, arrayOf(Pointee)))
        Path.giveUp(symbolOf(Held.Value));
    if (const MemRegion *Place = outputOf(Call, Index))
      Outputs.push_back(Place);
  }
  overwrite(Path, Outputs);
}

/// The field or global that holds the place.
const NamedDecl *ownerOf(const MemRegion *Place) {
  Place = arrayOf(Place);
  if (const auto *Field = dyn_cast<FieldRegion>(Place))
    return Field->getDecl();
  const auto *Variable = dyn_cast<VarRegion>(Place);
  return Variable && Variable->getDecl()->hasGlobalStorage()
             ? Variable->getDecl()
             : nullptr;
}

bool isLambda(const CallSite &Call) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call.function());
  return Method && Method->getParent()->isLambda();
}

bool passesCode(const CallSite &Call) {
  for (unsigned Index = 0; Index < Call.arguments().size(); ++Index)
    if (const Expr *Argument = Call.argument(Index)) {
      QualType Type = Argument->getType();
      const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
      if (Type->isFunctionPointerType() || Type->isFunctionType() ||
          (Class && Class->isLambda()))
        return true;
    }
  return false;
}

/// Returns whether any home was among it.
bool escapeToUnknown(PathState &Path, const CallSite &Call) {
  Reach Reached = Path.reachableFrom(Call.arguments());
  Path.giveUp(Reached);
  Path.share(Reached);
  bool SeesShared = Call.callee().From == Origin::Program || passesCode(Call);
  return Path.forgetHomes([&](const MemRegion *Place, const Home &) {
    return Reached.Objects.contains(Place->getBaseRegion()) ||
           (SeesShared && Path.isShared(Place));
  });
}

/// Slots have their own effects. This is about the handles that lie deeper.
bool escapeToSummarised(PathState &Path, const CallSite &Call) {
  const program::CallEffects &Summary = *Call.callee().Effects;
  llvm::SmallPtrSet<const MemRegion *, 4> Slots;
  llvm::SmallPtrSet<SymbolRef, 4> Given;
  for (auto [Index, Value] : llvm::enumerate(Call.arguments())) {
    Given.insert(symbolOf(Value));
    if (const MemRegion *Place = Call.placeOf(Path, {int(Index), 1})) {
      Slots.insert(arrayOf(Place));
      Given.insert(symbolOf(Path.read(Place)));
    }
  }
  Reach Reached = Path.reachableFrom(Call.arguments());
  bool Disturbs = Summary.TouchesAnything || !Summary.Touches.empty() ||
                  leadsToHandle(Call.event().getResultType());
  for (auto [Symbol, Record] : Path.handles()) {
    auto Holds = [&, Wanted = Symbol](auto &Entry) {
      return symbolOf(Entry.second.Value) == Wanted &&
             Reached.Objects.contains(Entry.first->getBaseRegion());
    };
    if (Disturbs && Reached.Symbols.contains(Symbol) &&
        !Given.contains(Symbol) && llvm::none_of(Path.homes(), Holds))
      Path.giveUp(Symbol);
  }
  // A summary does not say which pointers to structures the callee keeps.
  for (const MemRegion *Object : Reached.Objects)
    if (isa<AnyCXXConstructorCall>(Call.event())
            ? Call.arguments()[0].getAsRegion() != Object
            : isa<HeapSpaceRegion>(spaceOf(Object)) && !Slots.contains(Object))
      Path.share(Object);

  return Path.forgetHomes([&](const MemRegion *Place, const Home &) {
    if (Slots.contains(arrayOf(Place)) && !ownerOf(Place))
      return false;
    bool InReach = Reached.Objects.contains(Place->getBaseRegion());
    const NamedDecl *Owner = ownerOf(Place);
    if (Owner && llvm::binary_search(Summary.Touches,
                                     Path.session().Names.symbolOf(*Owner)))
      return true;
    if (Slots.contains(arrayOf(Place)))
      return false;
    if (InReach && leadsToHandle(Call.event().getResultType()))
      return true;
    return (InReach || Path.isShared(Place)) &&
           (Summary.TouchesAnything || (!Owner && Disturbs));
  });
}

} // namespace

void giveUpAliases(PathState &Path, model::HandleKind Kind) {
  for (auto [Place, Held] : Path.homes())
    if (const Handle *Alias = Path.find(Held.Value);
        Alias && Alias->Kind == Kind &&
        (Path.isShared(Place) || isAppended(Path, Place)))
      Path.giveUp(symbolOf(Held.Value));
  for (auto [Symbol, Alias] : Path.handles())
    if (Alias.Kind == Kind && Alias.CopiedInBulk)
      Path.giveUp(Symbol);
}

void forgetArgument(PathState &Path, const CallSite &Call, int Index) {
  if (Index < 0 || Index >= std::ssize(Call.arguments()))
    return;
  SVal Argument = Call.arguments()[Index];
  const MemRegion *Place = Call.placeOf(Path, {Index, 1});
  if (Place && !Path.find(Argument) && Call.mpi()) {
    Path.giveUp(symbolOf(Path.read(Place)));
    // Handles that are neighbouring fields are passed as an array too.
    const auto *Field = dyn_cast<FieldRegion>(Place);
    bool IsArray = Call.mpi()->Parameters[Index].Array;
    const MemRegion *Area =
        Field && IsArray ? Field->getSuperRegion() : arrayOf(Place);
    // An initializer list puts handles there without making homes.
    for (SymbolRef Symbol : Path.reachableFrom(Argument).Symbols)
      if (const Handle *Known = Path.handles().lookup(Symbol);
          Known && Known->CopiedInBulk)
        Path.giveUp(Symbol);
    overwrite(Path, Area);
    return;
  }
  Reach Reached = Path.reachableFrom(Argument);
  Path.giveUp(Reached);
  Path.forgetHomes([&](const MemRegion *Each, const Home &) {
    return Reached.Objects.contains(Each->getBaseRegion());
  });
  if (const MemRegion *Output = outputOf(Call, Index);
      Output && !Path.find(Argument))
    Path.scramble(Output);
}

void escapeArguments(PathState &Path, const CallSite &Call) {
  if (Call.callee().From != Origin::Inert)
    escapeToUnknown(Path, Call);
}

void applySideEffects(PathState &Path, const CallSite &Call) {
  const Callee &Target = Call.callee();
  if (Call.mpi())
    return applyMpiOutputs(Path, Call);
  if (Target.From == Origin::Inert)
    return applyInertCall(Path, Call);

  bool Disturbed = Target.Effects && !isLambda(Call)
                       ? escapeToSummarised(Path, Call)
                       : escapeToUnknown(Path, Call);
  // Whatever changes a handle may also change the flags that describe it.
  if (Target.Effects && Target.Effects->Finalizes != program::Frequency::Never)
    Disturbed = true;
  bool ChangesAll = Disturbed || (!Path.passedGuard() && !Path.ownsAny());
  bool Constructs = isa<AnyCXXConstructorCall>(Call.event());
  SmallVector<const MemRegion *> Outputs;
  for (unsigned Index = 0; Index < Call.arguments().size(); ++Index) {
    const MemRegion *Place = outputOf(Call, Index);
    if (!Place || (hasEffectOn(Call, Index) && !isRecord(Place)))
      continue;
    bool Described = isRecord(Place) || isa<SymbolicRegion>(Place);
    if (ChangesAll || !Described || (Constructs && Index == 0) ||
        (!Path.passedGuard() && isa<StackSpaceRegion>(spaceOf(Place))))
      Outputs.push_back(Place);
  }
  bool ChangesGlobals = ChangesAll && Target.From == Origin::Program;
  Path.scramble(Outputs, ChangesGlobals ? &Call.event() : nullptr);
}

} // namespace mpilint::path
