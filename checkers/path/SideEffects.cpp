// What a callee that is not entered does to memory.
//
// The analyzer's own answer is that it changes all that it can reach. That
// breaks `if (s->split) create(); work(s); if (s->split) free();`, so once a
// path has handles at stake, it assumes that such conditions keep their value.
// That only ever removes paths.

#include "checkers/model/Requirements.h"
#include "checkers/path/CallSite.h"
#include "checkers/path/Numbers.h"
#include "checkers/path/Reporter.h"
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
  const link::CallEffects *Summary = Call.callee().Effects;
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
  for (const model::Buffer &Each : model::requirementsOf(*Call.mpi()).Buffers)
    if (const MemRegion *Used = Call.arguments()[Each.Address].getAsRegion();
        Used && !Each.OnlyAtRoot && isa<HeapSpaceRegion>(spaceOf(Used)))
      Path.assume(loc::MemRegionVal(Used->getBaseRegion()), true);
  if (isRootOfBroadcast(Path, Call))
    return;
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

bool isListedAsTouched(const PathState &Path, const CallSite &Call,
                       const MemRegion *Place) {
  const NamedDecl *Owner = ownerOf(Place);
  const link::CallEffects *Summary = Call.callee().Effects;
  return Owner && Summary &&
         llvm::binary_search(Summary->Touches,
                             Path.session().Names.symbolOf(*Owner));
}

/// The unknown code that the call may run leaves the handle there alone.
bool isSpared(const PathState &Path, const CallSite &Call,
              const MemRegion *Place) {
  const NamedDecl *Owner = ownerOf(Place);
  const ownership::Question *Asked =
      Owner ? Path.session().Reports.questionAbout(Path.explored()) : nullptr;
  return Asked && !Asked->OwnHomes.empty() &&
         llvm::is_contained(Asked->OwnHomes,
                            Path.session().Names.symbolOf(*Owner)) &&
         !isListedAsTouched(Path, Call, Place);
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

/// Its further arguments follow a text, so it only prints them.
bool takesFormat(const FunctionDecl &Callee) {
  QualType Last = Callee.param_empty()
                      ? QualType()
                      : Callee.parameters().back()->getType()->getPointeeType();
  return !Last.isNull() && Last->isCharType();
}

/// Returns whether any home was among it.
bool escapeToUnknown(PathState &Path, const CallSite &Call) {
  Reach Reached = Path.reachableFrom(Call.arguments());
  Path.giveUp(Reached);
  Path.share(Reached);
  bool SeesShared = Call.callee().From == Origin::Program || passesCode(Call);
  return Path.forgetHomes([&](const MemRegion *Place, const Home &) {
    return Reached.Objects.contains(Place->getBaseRegion()) ||
           (SeesShared && Path.isShared(Place) &&
            !(Call.function() && isSpared(Path, Call, Place)));
  });
}

/// The global or field that points to the record in which the handle was made,
/// as `head` does in `&head->request`.
const ValueDecl *cursorOf(const Handle *Record) {
  const ValueDecl *Cursor = nullptr;
  forEachStmt(Record && Record->Origin ? Record->Origin->Argument : nullptr,
              [&](const Stmt &Part) {
                const auto *Access = dyn_cast<MemberExpr>(&Part);
                const ValueDecl *Named =
                    Access && Access->isArrow()
                        ? namedBy(*Access->getBase()->IgnoreParenCasts())
                        : nullptr;
                const auto *Variable = dyn_cast_or_null<VarDecl>(Named);
                if (!Cursor && (isa_and_nonnull<FieldDecl>(Named) ||
                                (Variable && Variable->hasGlobalStorage())))
                  Cursor = Named;
              });
  return Cursor;
}

/// The path would not see it move, and would take the next record for the same.
bool mayMove(const PathState &Path, const CallSite &Call,
             const ValueDecl &Cursor) {
  const Stmt *Body = Call.function()->getBody();
  if (!Body) {
    const auto *Field = dyn_cast<FieldDecl>(&Cursor);
    for (unsigned Index = 0; Field && Index < Call.arguments().size(); ++Index)
      if (const Expr *Given = Call.argument(Index);
          Call.isWritable(Index) &&
          (!Given || Given->getType()
                             ->getPointeeOrArrayElementType()
                             ->getAsRecordDecl() == Field->getParent()))
        return true;
    return !Field;
  }
  bool Moves = false;
  forEachStmt(Body, [&](const Stmt &Part) {
    const Expr *Place = placeWrittenBy(Part);
    const auto *Inner = dyn_cast<CallExpr>(&Part);
    const ValueDecl *Written =
        Place ? namedBy(*Place->IgnoreParens()) : nullptr;
    Moves |=
        Written
            ? Written->getCanonicalDecl() == Cursor.getCanonicalDecl()
            : Inner &&
                  Path.session().Code.resolve(Inner->getDirectCallee()).From ==
                      Origin::Program;
  });
  return Moves;
}

/// Slots have their own effects. This is about the handles that lie deeper.
bool escapeToSummarised(PathState &Path, const CallSite &Call) {
  const link::CallEffects &Summary = *Call.callee().Effects;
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

  return Path.forgetHomes([&](const MemRegion *Place, const Home &Held) {
    if (Slots.contains(arrayOf(Place)) && !ownerOf(Place))
      return false;
    if (const ValueDecl *Cursor = cursorOf(Path.find(Held.Value));
        Cursor && !Slots.contains(arrayOf(Place)) &&
        mayMove(Path, Call, *Cursor))
      return true;
    bool InReach = Reached.Objects.contains(Place->getBaseRegion());
    const NamedDecl *Owner = ownerOf(Place);
    if (isListedAsTouched(Path, Call, Place))
      return true;
    if (Slots.contains(arrayOf(Place)))
      return false;
    if (InReach && leadsToHandle(Call.event().getResultType()))
      return true;
    return (InReach || Path.isShared(Place)) && !isSpared(Path, Call, Place) &&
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

  // A summary says nothing of the arguments that follow the parameters.
  if (const FunctionDecl *Callee = Call.function();
      Callee && Callee->isVariadic() && !takesFormat(*Callee))
    for (size_t Index = Call.arguments().size() -
                        (Call.event().getNumArgs() - Callee->getNumParams());
         Index < Call.arguments().size(); ++Index)
      forgetArgument(Path, Call, Index);
  bool Disturbed = Target.Effects && !isLambda(Call)
                       ? escapeToSummarised(Path, Call)
                       : escapeToUnknown(Path, Call);
  // Whatever changes a handle may also change the flags that describe it.
  if (Target.Effects && Target.Effects->Finalizes != link::Frequency::Never)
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
