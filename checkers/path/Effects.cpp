// Applies a call's effects to the handles of a path, and finds their misuse.

#include "checkers/model/Communication.h"
#include "checkers/path/CallSite.h"
#include "checkers/path/IgnoredArguments.h"
#include "checkers/path/Lifecycle.h"
#include "checkers/path/Reporter.h"
#include "checkers/path/Requests.h"
#include "checkers/path/Windows.h"

#include "clang/AST/ParentMap.h"

namespace mpilint::path {
namespace {

using link::Action;
using link::Effect;
using model::HandleKind;

QualType typeAt(const MemRegion *Place) {
  return cast<TypedValueRegion>(Place)->getValueType();
}

/// Null stands for "no hints" wherever MPI takes hints, and for "no request".
bool acceptsNull(const CallSite &Call, const Effect &Use) {
  if (!Call.mpi() || (Use.Kind == HandleKind::Request && !Use.Generalized))
    return true;
  return Call.mpi()->Parameters[Use.On.Argument].Info >=
         model::InfoUse::Communicator;
}

/// Attributes keep their key alive, and may be deleted after it is freed. A
/// generalized request lives until the program says that it is complete.
bool outlivesRelease(const Handle &Record, const Effect &Use) {
  return Record.Kind == HandleKind::Keyval ||
         ((Record.Generalized || Use.Generalized) && Record.Event &&
          Record.Event->What == Step::Frees);
}

void use(PathState &Path, const CallSite &Call, const Effect &Use, SVal Value) {
  const Handle *Known = Path.find(Value);
  if (!Known || !Use.Always || mayIgnore(Path, Call, Use, *Known))
    return;
  Handle Record = *Known;
  Reporter &Reports = Path.session().Reports;
  if (Record.State == Handle::Live) {
    if (Use.NeedsCommit && Record.Uncommitted) {
      Reports.uncommittedType(Path, Call, Use.On.Argument, Record);
      Record.Uncommitted = false;
    }
    Record.Unsure = Handle::Certain;
    return Path.set(symbolOf(Value), Record);
  }
  bool Stale = Record.State == Handle::Freed ? !outlivesRelease(Record, Use)
                                             : !acceptsNull(Call, Use);
  if (Stale && Record.Event) {
    Reports.useAfterFree(Path, Call, Use.On.Argument, Record, /*Frees=*/false);
    Path.forget(Value);
  }
}

/// Uses, commits or starts each handle that the effect names.
void touch(PathState &Path, const CallSite &Call, const Effect &One) {
  auto Change = [&](Handle &Record) {
    Record.Uncommitted &= One.Does != Action::Commits;
    Record.Started |= One.Does == Action::Starts && Record.Persistent;
  };
  SmallVector<SVal> Values;
  if (One.On.Depth == 0) {
    Values.push_back(Call.valueOf(Path, One.On));
  } else if (auto Places = elementsOf(Path, Call, One)) {
    for (const MemRegion *Place : *Places)
      Values.push_back(Path.read(Place));
  }
  for (SVal Value : Values) {
    use(Path, Call, One, Value);
    Path.update(symbolOf(Value), Change);
  }
  // What the path cannot name may be any of the handles within reach.
  // But the wait for one such request would end none of them.
  if (One.Does != Action::Uses &&
      (Values.empty() ||
       (One.Does == Action::Commits && !Path.find(Values[0]))))
    for (SymbolRef Symbol :
         Path.reachableFrom(Call.valueOf(Path, {One.On.Argument, 0})).Symbols)
      Path.update(Symbol, Change);
}

/// Reports a release of what is not a live handle that may be freed.
bool checkRelease(PathState &Path, const CallSite &Call, const Effect &Release,
                  SVal Value, const MemRegion *Place) {
  Reporter &Reports = Path.session().Reports;
  int Argument = Release.On.Argument;
  if (const Handle *Known = Path.find(Value)) {
    if (Known->State == Handle::Live) {
      if (!Call.mpi() || !Known->Unfreeable ||
          (Known->Persistent && !Known->Started))
        return true;
      Reports.unfreeableFreed(Path, Call, Argument, *Known);
      // A request is not reported as a leak too.
      return Known->Owned;
    }
    // A project's function may well test for null first.
    if (Known->State == Handle::Null && !Call.mpi())
      return false;
    if (Known->Event)
      Reports.useAfterFree(Path, Call, Argument, *Known, /*Frees=*/true);
    else if (Known->Unsure != Handle::OnlySurplusRanks)
      Reports.nullFreed(Path, Call, Argument, *Known);
    return false;
  }
  const model::Constant *Constant = Path.constantOf(Value);
  if (!Constant)
    return true;
  const Home *Held = Place ? Path.homeAt(Place) : nullptr;
  // What shared memory starts with says nothing about what it holds by now.
  bool Trusted = Held || (Place && !Path.isShared(Place));
  bool Tolerated = Constant->Class == model::ConstantClass::PredefinedHandle &&
                   model::traitsOf(*Constant->Kind).ReleasesPredefinedResults;
  if (Call.mpi() && Trusted && !Tolerated && Constant->Kind == Release.Kind)
    Reports.constantFreed(Path, Call, Argument, *Constant,
                          Held ? Held->When : nullptr);
  return false;
}

/// So it may be the very index that a wait has given.
bool hasVariableIndex(const Expr *Address) {
  bool Found = false;
  forEachStmt(Address, [&](const Stmt &Part) {
    const auto *Index = dyn_cast_or_null<VarDecl>(namedBy(Part));
    Found |= Index && Index->getType()->isIntegerType() &&
             !Index->getType().isConstQualified();
  });
  return Found;
}

void release(PathState &Path, const CallSite &Call, const Effect &Release) {
  const MemRegion *Place = Call.placeOf(Path, Release.On);
  SVal Value = Call.valueOf(Path, Release.On);
  bool Direct = Release.On.Depth == 0 ? symbolOf(Value) || Value.isConstant()
                                      : Place != nullptr;
  if (!Release.Always || Release.Array || !Direct || !Release.Kind)
    return forgetArgument(Path, Call, Release.On.Argument);
  if ((Place && !hasVariableIndex(Call.argument(Release.On.Argument)) &&
       doubtFirstRequest(Path, Place)) ||
      !checkRelease(Path, Call, Release, Value, Place))
    return;

  const Handle *Known = Path.find(Value);
  Handle Record = Known ? *Known : Handle{*Release.Kind};
  if (Record.Origin)
    Path.session().Reports.noteRelease(*Record.Origin);
  if (!Known)
    giveUpAliases(Path, Record.Kind);
  Record.State = Handle::Freed;
  Record.Owned = Record.Uncommitted = false;
  Record.Unsure = Handle::Certain;
  Record.Event = Path.addStep(Step::Frees, Call.expression());
  if (SymbolRef Symbol = symbolOf(Value))
    Path.set(Symbol, Record);
  if (!Place)
    return;
  SVal Null = Path.fresh(typeAt(Place));
  Record.State = Handle::Null;
  if (SymbolRef Symbol = symbolOf(Null);
      Symbol && Record.Kind != HandleKind::Memory)
    Path.set(Symbol, Record);
  Path.store(Place, Null, Call.expression());
}

void adopt(PathState &Path, const CallSite &Call, link::Slot Slot) {
  if (Slot.Argument < 0 || Slot.Argument >= std::ssize(Call.arguments()))
    return;
  SVal Argument = Call.arguments()[Slot.Argument];
  const MemRegion *Place = Call.placeOf(Path, {Slot.Argument, 1});
  if (Place && Path.find(Path.read(Place)) && !isa<ElementRegion>(Place))
    Path.giveUp(symbolOf(Path.read(Place)));
  else
    Path.giveUp(Path.reachableFrom(Argument));
  Path.share(Path.reachableFrom(Argument));
}

bool mentionsUndefined(const PathState &Path) {
  bool Found = false;
  forEachStmt(Path.frame()->getDecl()->getBody(), [&](const Stmt &Part) {
    if (!Found && isa<UnaryOperator>(Part) && Part.getBeginLoc().isMacroID())
      if (auto *Constant = Path.session().Names.constantOf(cast<Expr>(Part)))
        Found = Constant->Class == model::ConstantClass::Undefined;
  });
  return Found;
}

/// Every rank is in the group of a communicator that it holds.
bool takesOwnGroup(const PathState &Path, const CallSite &Call) {
  auto Index = model::communicationOf(*Call.mpi()).find(model::Operand::Group);
  const Handle *Group = Index ? Path.find(Call.arguments()[*Index]) : nullptr;
  const auto *Made = Group && Group->Origin
                         ? dyn_cast<CallExpr>(Group->Origin->Call)
                         : nullptr;
  const model::Call *Source =
      Made ? Path.session().Code.resolve(Made->getDirectCallee()).mpi()
           : nullptr;
  return Source &&
         model::communicationOf(*Source).Does == model::Meaning::GroupOf;
}

/// Decides whether a call that can give a null handle does so here.
void judgeMembership(const PathState &Path, const CallSite &Call,
                     Handle &Record) {
  Record.Unsure = Handle::OnlyMembers;
  if (!Call.mpi())
    return;
  std::optional<unsigned> Color = Call.parameter(
      Call.parameter(Operand::Color) ? Operand::Color : Operand::SplitType);
  if (!Color) {
    if (Call.parameter(Operand::Flag) || takesOwnGroup(Path, Call))
      Record.Unsure = Handle::Certain;
    else if (Call.parameter(Operand::Reorder))
      Record.Unsure = Handle::OnlySurplusRanks;
    return;
  }
  // The undefined colour is far below zero, and -1 only stands for "not found".
  SVal Value = Call.arguments()[*Color];
  std::optional<int64_t> Number = Path.integerOf(Value);
  SymbolRef Symbol = Value.getAsSymbol();
  bool Computed = Symbol && (!isa<SymbolData>(Symbol) ||
                             Path.session().Current->Ranks.contains(Symbol));
  if (Number && *Number < -1) {
    Record.State = Handle::Null;
    Record.Owned = false;
  } else if (!mentionsUndefined(Path)) {
    Record.Unsure = Number || Computed ? Handle::Certain : Handle::OnlyMembers;
    Record.Status = Symbol;
  }
}

void create(PathState &Path, const CallSite &Call, const Effect &Made) {
  const Expr *Site = Call.expression();
  bool Returned = Made.On.Argument == link::Slot::Result;
  const MemRegion *Place = Call.placeOf(Path, Made.On);
  bool MayBeLent = Made.MayBePredefined && Made.Kind &&
                   !model::traitsOf(*Made.Kind).ReleasesPredefinedResults;
  if (!Site || !Made.Kind || Made.Array || MayBeLent ||
      (Returned ? Made.On.Depth > 0 || Site->isGLValue() : !Place))
    return forgetArgument(Path, Call, Made.On.Argument);
  SVal Value = Path.fresh(Returned ? Site->getType() : typeAt(Place));
  if (!symbolOf(Value) || (Returned && !Site->getType()->isScalarType()))
    return;

  Handle Record{*Made.Kind};
  Record.Owned = true;
  Record.Uncommitted =
      Record.Kind == HandleKind::Datatype && !Made.MayBeCommitted;
  // A duplicate is committed if its original is.
  if (const Handle *Original = Path.find(Call.valueOf(Path, {0, 0}));
      Original && Made.MayBeCommitted && Call.mpi())
    Record.Uncommitted = Original->Uncommitted;
  // Other code has the address of this variable.
  Record.Uncommitted &=
      !Place || !isa<StackSpaceRegion>(spaceOf(Place)) || !Path.isShared(Place);
  Record.Persistent = Made.Persistent;
  Record.Unfreeable = Made.Unfreeable && Made.Always;
  Record.Generalized = Made.Generalized;
  Record.MayBePredefined = Made.MayBePredefined;
  SymbolRef Status = Returned ? nullptr : Path.valueOf(*Site).getAsSymbol();
  if (!Made.Always) {
    Record.Unsure = Handle::MayNotExist;
    Record.Uncommitted = false;
    Record.MayBePredefined = true;
    if (Place)
      Path.giveUp(symbolOf(Path.read(Place)));
  } else if (Made.MayBeNull) {
    judgeMembership(Path, Call, Record);
  } else if (Status) {
    Record.Unsure = Handle::MayHaveFailed;
    Record.Status = Status;
  }
  Record.Origin = Path.session().keep(Creation{
      Site, Path.frame(), Returned ? nullptr : Call.argument(Made.On.Argument),
      Place, Path.addStep(Step::Creates, Site), Path.loops()});
  Path.set(symbolOf(Value), Record);
  noteDerivation(Path, Call, symbolOf(Value), Record.Kind);
  if (Record.Kind == HandleKind::Window)
    noteWindowBase(Path, Call, symbolOf(Value));
  if (Record.Unsure == Handle::Certain)
    Path.assume(Value, true);
  if (Returned)
    Path.setValue(*Site, Value);
  else
    Path.store(Place, Value, Site);
}

void overwrite(PathState &Path, const CallSite &Call, const Effect &Write) {
  const MemRegion *Place = Call.placeOf(Path, Write.On);
  if (!Place || !Write.Always || Write.Array || !Call.mpi())
    return forgetArgument(Path, Call, Write.On.Argument);
  SVal Value = Path.fresh(typeAt(Place));
  if (Write.Unfreeable && symbolOf(Value))
    Path.set(symbolOf(Value),
             {.Kind = *Write.Kind,
              .Unfreeable = true,
              .Event = Path.addStep(Step::Assigns, Call.expression())});
  Path.store(Place, Value, Call.expression());
}

/// The path on which the call creates nothing, if a program can expect that.
/// Other errors abort by default, or are too rare to warn about.
std::optional<PathState> withoutCreation(PathState Path, const CallSite &Call,
                                         const Effect &Made) {
  const Expr *Site = Call.expression();
  if (!Call.mpi() || !Site)
    return std::nullopt;
  if (Call.parameter(Operand::Flag)) {
    Call.answer(Path, Operand::Flag, 0);
  } else if (Made.Kind == HandleKind::File &&
             Path.frame()->getParentMap().isConsumedExpr(Site)) {
    SVal Error = Path.fresh(Site->getType());
    Path.assume(Error, true);
    Path.setValue(*Site, Error);
    Path.addStep(Step::AssumesFailure, Site);
  } else {
    return std::nullopt;
  }
  forgetArgument(Path, Call, Made.On.Argument);
  return Path;
}

} // namespace

Continuations applyEffects(PathState Path, const CallSite &Call) {
  ArrayRef<Effect> Effects = Call.callee().Effects->Effects;
  auto Each = [&](Action Wanted) {
    return llvm::make_filter_range(
        Effects, [Wanted](const Effect &One) { return One.Does == Wanted; });
  };
  // A callee reads its handles before it writes any.
  for (Action Does : {Action::Commits, Action::Uses, Action::Starts})
    for (const Effect &One : Each(Does))
      touch(Path, Call, One);
  for (const Effect &One : Each(Action::Adopts))
    if (!One.OnlyRemembers || !Path.find(Call.valueOf(Path, One.On)))
      adopt(Path, Call, One.On);
  for (const Effect &One : Each(Action::Copies)) {
    adopt(Path, Call, One.On);
    forgetArgument(Path, Call, One.To.Argument);
  }
  for (const Effect &One : Each(Action::Completes)) {
    Continuations Results = completeRequests(Path, Call, One);
    if (Results.size() > 1)
      return Results;
    Path = Results.front();
  }
  for (const Effect &One : Each(Action::Releases))
    release(Path, Call, One);
  for (const Effect &One : Each(Action::Writes))
    overwrite(Path, Call, One);
  if (Call.mpi())
    answerWindowBase(Path, Call);

  Continuations Results;
  for (const Effect &One : Each(Action::Creates)) {
    if (std::optional<PathState> Without = withoutCreation(Path, Call, One))
      Results.push_back(*Without);
    Call.answer(Path, Operand::Flag, 1);
    create(Path, Call, One);
  }
  Results.push_back(Path);
  return Results;
}

} // namespace mpilint::path
