#include "rewriter/proof/Recorder.h"

#include "rewriter/unseen/Conduct.h"
#include "rewriter/unseen/HiddenCode.h"

using namespace clang;
using mpilint::model::HandleKind;

namespace mpilint::rewriter {

/// States keep a bit for each.
constexpr size_t MaxHolders = 32;

Recorder::Recorder(const LeakedPlace &Handle, const Certainty &Builds,
                   const FlowGraph &Flow)
    : Result{Builds}, Handle(Handle), Flow(Flow), Unit(Flow.Unit) {
  Result.Holders.push_back({Handle.Owner});
}

std::optional<unsigned> Recorder::holderOf(const Place &Where,
                                           Holder::Role Is) {
  if (Where.overlap(Handle.Owner) != Overlap::None || !isPrivate(Where, Flow))
    return std::nullopt;
  for (auto [Index, Known] : llvm::enumerate(Result.Holders))
    if (Known.Where == Where)
      return Index;
  if (Result.Holders.size() == MaxHolders)
    return std::nullopt;
  Result.Holders.push_back({Where, Is});
  return Result.Holders.size() - 1;
}

llvm::Error Recorder::recordHolders() {
  for (const Creation &Leak : Handle.Leaks) {
    std::optional<NodeId> At = Flow.nodeOf(*Leak.Call);
    if (!At || !Flow[*At].Call->Effects)
      return refuse("another instantiation or configuration may not create '" +
                    Handle.Name + "'");
    if (Result.Builds.obscurityAt(*At))
      return refuse("'" + Handle.Name +
                    "' is created in a statement whose flow is not understood");
    if (Result.Builds.isOptional(*At))
      return refuse("another configuration may not create '" + Handle.Name +
                    "'");
  }
  for (Current = 0; Current < Result.Holders.size(); ++Current) {
    Place Where = Result.Holders[Current].Where;
    recordHolder(Where);
    recordHidden(Where);
  }
  return Refusal.empty() ? llvm::Error::success() : refuse(Refusal);
}

void Recorder::recordHolder(const Place &Where) {
  if (std::optional<NodeId> Declared = Flow.nodeOf(*Where.Root))
    declare(*Declared, Where);
  // The project's own function may not free it, and may do more.
  auto IsPlainFree = [&](const Node &At) {
    return deallocatedBy(At) == Where.Root &&
           !(At.Call && At.Call->From == facts::Origin::Program &&
             Unit.conduct().isDefined(*At.Call->Callee));
  };
  for (const Access &One :
       accessesOf(*Where.Root, Flow, !Where.Steps.empty())) {
    const Obscurity *Unclear = Result.Builds.obscurityAt(One.At);
    if (Unclear && Unclear->Is == Obscurity::Deferred)
      Refusal = "'" + Where.Root->getName().str() +
                "' is used by code that may run at any later time";
    else if (Unclear && Unclear->Is == Obscurity::Tangled)
      Refusal = "an #if or a macro cuts across the statements that use '" +
                Where.Root->getName().str() + "'";
    if (Where.Steps.empty() ||
        !(IsPlainFree(Flow[One.At]) || onlyDiscards(One.At, Where)))
      record(One, Where);
  }
  if (Where.Steps.empty())
    return;
  for (NodeId Id : Flow.deallocations())
    if (deallocatedBy(Flow[Id]) == Where.Root)
      add(Id, {IsPlainFree(Flow[Id]) ? Verb::Write : Verb::Discard, Current});
}

bool Recorder::onlyDiscards(NodeId Id, const Place &Where) const {
  const Node &At = Flow[Id];
  return deallocatedBy(At) == Where.Root && At.Call &&
         At.Call->Arguments.size() == 1 && At.Call->Effects &&
         At.Call->Effects->NeedsMpi == link::Frequency::Never &&
         !mayTouch(*At.Call->Effects, Where) && !Flow.activityOf(Id).Varies &&
         Flow.fateOf(*At.Call->Callee, 0).Bits == Fate::Deallocated;
}

void Recorder::recordHidden(const Place &Where) {
  const auto *Field =
      llvm::find_if(Where.Steps, [](Step Each) { return Each.Field; });
  Spelt Object{Where.Root->getName(),
               Field == Where.Steps.end() ? "" : Field->Field->getName()};
  const Stmt &Scope = Flow.scopeOf(*Where.Root);
  unsigned Begin = Where.Root->isLocalVarDecl()
                       ? Unit.offsetOf(Where.Root->getLocation())
                       : 0;
  llvm::SmallPtrSet<const HiddenText *, 4> Users;
  for (const HiddenText &Code : Flow.Varied.Hidden) {
    if (Code.End < Begin || Code.Begin > Unit.endOffsetOf(Scope) ||
        !Result.Builds.applies(Code) || !mentions(Code.Text, Object))
      continue;
    Users.insert(&Code);
    Fate Own;
    noteHiddenFate(Code.Text, Object, 0, Own, Unit);
    unsigned Harmless = Fate::Stubbed;
    if (Where.Steps.empty())
      Harmless |= Fate::ContentKept;
    if ((Unit.conduct().resolve(Own, Flow.Given).Bits & ~Harmless &&
         Result.Holders[Current].Is != Holder::Counter) ||
        llvm::any_of(Flow.obscurities(), [&](const Obscurity &Each) {
          return Each.Offset == Code.Begin && Each.Is != Obscurity::InPlace;
        }))
      Refusal = "code that this configuration leaves out may free, replace or "
                "keep '" +
                Object.Variable.str() + "'";
  }
  if (Users.empty())
    return;
  for (auto [Id, Each] : llvm::enumerate(Flow.nodes()))
    if (llvm::any_of(Each.Hidden,
                     [&](auto *Code) { return Users.contains(Code); }))
      add(Id, {Verb::Use, Current, /*Certain=*/false});
}

void Recorder::doubt(NodeId At, Verb Does, const Twine &Why) {
  add(At, {Does, Current});
  Result.Doubts.try_emplace(At, Why.str());
}

bool Recorder::holdsMemory() const {
  const Holder &Each = Result.Holders[Current];
  return Each.Is == Holder::Copy &&
         (Handle.Kind == HandleKind::Memory || Each.InWindow);
}

void Recorder::declare(NodeId At, const Place &Where) {
  const Expr *Value = Where.Root->getInit();
  add(At, {Verb::Declare, Current});
  if (!Value && Where.Steps.empty())
    return;
  for (Step Part : Where.Steps) {
    const auto *List = dyn_cast_or_null<InitListExpr>(Value);
    const CXXRecordDecl *Class =
        List ? List->getType()->getAsCXXRecordDecl() : nullptr;
    std::optional<int64_t> Index =
        Part.Field ? Part.Field->getFieldIndex() : Part.Index;
    Value = List && Index && *Index >= 0 && *Index < List->getNumInits() &&
                    !(Class && Class->getNumBases())
                ? List->getInit(*Index)
                : nullptr;
  }
  write(At, Value, /*Direct=*/false);
}

void Recorder::write(NodeId At, const Expr *Value, bool Direct) {
  if (auto Moved = Handle.MovesIn.find(At);
      Current == 0 && Moved != Handle.MovesIn.end())
    return create(At, Handle.Leaks[Moved->second], Direct, /*Moved=*/true);
  if (Value && Current == 0)
    for (const Creation &One :
         creationsBy(*Value->IgnoreParenCasts(), Handle.Kind, Unit))
      if (One.Made.On == link::Slot())
        return create(At, One, Direct);
  const model::Constant *Named =
      Value ? Unit.Names.constantOf(*Value) : nullptr;
  if (Value && Handle.Kind == HandleKind::Memory &&
      Value->IgnoreParenCasts()->isNullPointerConstant(
          Unit.Context, Expr::NPC_NeverValueDependent))
    Named = nullOf(Handle.Kind);
  add(At, {.Does = Verb::Write,
           .Holder = Current,
           .Direct = Direct,
           .Named =
               Named && Unit.alternatives().isFixed(*Value) ? Named : nullptr});
}

void Recorder::create(NodeId At, Creation One, bool Direct, bool Moved) {
  bool Reported = llvm::any_of(Handle.Leaks, [&](const Creation &Leak) {
    return Leak.Call == One.Call && Leak.Made.On == One.Made.On;
  });
  bool ByAddress = !Moved && One.Made.On != link::Slot();
  add(At, {.Does = Verb::Create,
           .Certain = One.Made.Always || !ByAddress,
           .Direct = Direct,
           .To = static_cast<unsigned>(Result.Sites.size())});
  Result.Sites.push_back({One, Reported, ByAddress && isUsed(*One.Call)});
  if (std::string Why = checkMaker(Result.Sites.back()); !Why.empty())
    doubt(At, Verb::Leave, Why);
  if (!ByAddress && !One.Made.Always)
    add(At, {Verb::Leave});
  // Another definition of a macro may put something else in its place.
  if (!ByAddress && !Moved && One.Call->getBeginLoc().isMacroID() &&
      !Flow[At].Hidden.empty())
    doubt(At, Verb::Leave,
          "another configuration may not create '" + Handle.Name + "'");
  if (const link::Effect *Pending = One.View.pendingOn();
      Pending && Pending->Kind == HandleKind::Request &&
      Handle.Kind != HandleKind::Request)
    bind(At, One.View.argumentOf(*Pending), Holder::Operation);
}

bool Recorder::isUsed(const Expr &Value) const {
  const Stmt *Outer = &Value;
  while (isa_and_nonnull<ParenExpr, FullExpr>(Flow.parentOf(*Outer)))
    Outer = Flow.parentOf(*Outer);
  const auto *Cast = dyn_cast_or_null<CastExpr>(Flow.parentOf(*Outer));
  if (Cast && Cast->getCastKind() == CK_ToVoid)
    return false;
  return !Flow.isStatement(*Outer) ||
         isa_and_nonnull<StmtExpr>(Flow.parentOf(*Flow.parentOf(*Outer)));
}

void Recorder::bind(NodeId At, const Expr *Argument, Holder::Role Is,
                    bool Active) {
  const Expr *Object = Argument ? pointeeOf(*Argument) : nullptr;
  std::optional<Place> Where =
      Argument ? placeOf(Object ? *Object : *Argument, Unit) : std::nullopt;
  // It is a pointer to the holder, or an array that starts with it.
  if (Where && !Object && !facts::handleKindOf(Argument->getType())) {
    bool Follows = Where->Steps.empty() ||
                   Argument->IgnoreParenImpCasts()->getType()->isArrayType();
    Where->Steps.push_back({.Index = 0});
    Where = Follows ? Where : std::nullopt;
  }
  std::optional<unsigned> To = Where ? holderOf(*Where, Is) : std::nullopt;
  if (!To)
    return doubt(At, Verb::Leave,
                 "what depends on '" + Handle.Name + "' outlives the function");
  Result.Holders[*To].InWindow |= Is == Holder::Copy;
  add(At,
      {.Does = Verb::Bind, .Holder = Current, .Certain = Active, .To = *To});
}

void Recorder::record(Access One, const Place &Where) {
  const std::optional<CallView> &Call = Flow[One.At].Call;
  bool Passed = One.Does == Touch::Passed;
  // MPI says which of its parameters are arrays.
  if (Passed && Call->mpi() && !One.Where.Steps.empty() &&
      !One.Where.Steps.back().Field)
    for (const link::Effect &Each : Call->effects())
      if (Each.On == One.As && One.As.Depth == 1)
        One.Spreads = Each.Array;
  Access Written = One;
  if (One.Spreads && !One.Where.Steps.empty() && !One.Where.Steps.back().Field)
    One.Where.Steps.back().Index.reset();
  Overlap Meets = Where.overlap(One.Where);
  if (Meets == Overlap::None)
    return;
  bool Exact = Meets == Overlap::Exact && !One.Spreads;
  bool Whole = One.Where.Steps.size() < Where.Steps.size();

  if (One.Does == Touch::Assigned && One.Value &&
      (Exact || (Whole && One.Where.isDefinite()))) {
    write(One.At, Exact ? One.Value : nullptr, Exact);
    if (isUsed(*cast<Expr>(Flow[One.At].Evaluates)))
      add(One.At, {Verb::Leave, Current});
  } else if (One.Does == Touch::Assigned) {
    add(One.At, {One.Value ? Verb::Write : Verb::Escape, Current, false});
  } else if (One.Does == Touch::Read ||
             Result.Holders[Current].Is == Holder::Counter) {
    add(One.At, {Verb::Use, Current});
  } else if (Passed) {
    pass(Written, *Call, Exact, Whole ? &Where : nullptr);
  } else if (One.Does == Touch::Copied && !Whole) {
    copy(One);
  } else {
    doubt(One.At, One.Does == Touch::Exposed ? Verb::Expose : Verb::Escape,
          "'" + Handle.Name + "' may be kept or freed elsewhere");
  }
}

void Recorder::copy(const Access &One) {
  if (Handle.MovesOut.contains(One.At))
    return add(One.At, {Verb::Escape, Current});
  std::optional<unsigned> To;
  if (Result.Holders[Current].Is == Holder::Copy)
    To = holderOf(One.To, Holder::Copy);
  if (!To)
    return doubt(One.At, Verb::Escape,
                 "'" + Handle.Name + "' is copied into '" +
                     One.To.Root->getName() + "', which other code can reach");
  Result.Holders[*To].InWindow |= Result.Holders[Current].InWindow;
  add(One.At, {.Does = Verb::Copy,
               .Holder = Current,
               .Certain = !One.Spreads,
               .To = *To});
}

} // namespace mpilint::rewriter
