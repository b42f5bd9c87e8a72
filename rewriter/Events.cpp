#include "rewriter/Events.h"

#include "rewriter/Layout.h"

using namespace clang;
using mpilint::model::HandleKind;
using mpilint::program::Action;

namespace mpilint::rewriter {
namespace {

/// States keep a bit for each.
constexpr size_t MaxHolders = 32;

class Recorder {
public:
  Recorder(const Subject &Handle, const FlowGraph &Flow)
      : Handle(Handle), Flow(Flow), Unit(Flow.Unit) {
    Result.Events.resize(Flow.nodes().size());
    Result.Holders.push_back({Handle.Owner});
  }

  Timeline Result;

  void add(NodeId At, Event One) { Result.Events[At].push_back(One); }

  /// None if the place may be read or written out of sight.
  std::optional<unsigned> holderOf(const Place &Where, Holder::Role Is) {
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

  void recordHolders() {
    for (Current = 0; Current < Result.Holders.size(); ++Current) {
      Place Where = Result.Holders[Current].Where;
      if (std::optional<NodeId> Declared = Flow.nodeOf(*Where.Root))
        declare(*Declared, Where);
      for (const Access &One :
           accessesOf(*Where.Root, Flow, !Where.Steps.empty()))
        if (Where.Steps.empty() || deallocatedBy(Flow[One.At]) != Where.Root)
          record(One, Where);
      if (!Where.Steps.empty())
        for (auto [Id, Each] : llvm::enumerate(Flow.nodes()))
          if (deallocatedBy(Each) == Where.Root)
            add(Id, {Verb::Write, Current});
    }
  }

private:
  void declare(NodeId At, const Place &Where) {
    const Expr *Value = Where.Root->getInit();
    add(At, {Verb::Declare, Current});
    if (!Value && Where.Steps.empty())
      return;
    for (Step Part : Where.Steps) {
      const auto *List = dyn_cast_or_null<InitListExpr>(Value);
      std::optional<int64_t> Index =
          Part.Field ? Part.Field->getFieldIndex() : Part.Index;
      Value = List && Index && *Index >= 0 && *Index < List->getNumInits()
                  ? List->getInit(*Index)
                  : nullptr;
    }
    write(At, Value, /*Direct=*/false);
  }

  void write(NodeId At, const Expr *Value, bool Direct) {
    if (auto Moved = Handle.MovesIn.find(At);
        Current == 0 && Moved != Handle.MovesIn.end())
      return create(At, Handle.Leaks[Moved->second], Direct, /*Moved=*/true);
    if (Value && Current == 0)
      for (const Creation &One :
           creationsBy(*Value->IgnoreParenCasts(), Handle.Kind, Unit))
        if (One.Made.On == program::Slot())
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
             .Named = Named});
  }

  void create(NodeId At, const Creation &One, bool Direct, bool Moved = false) {
    bool Reported = llvm::any_of(Handle.Leaks, [&](const Creation &Leak) {
      return Leak.Call == One.Call && Leak.Made.On == One.Made.On;
    });
    bool ByAddress = !Moved && One.Made.On != program::Slot();
    add(At, {.Does = Verb::Create,
             .Certain = One.Made.Always || !ByAddress,
             .Direct = Direct,
             .To = static_cast<unsigned>(Result.Sites.size())});
    Result.Sites.push_back({One, Reported, ByAddress && isUsed(*One.Call)});
    if (!ByAddress && !One.Made.Always)
      add(At, {Verb::Leave});
    if (const program::Effect *Pending = One.View.pendingOn();
        Pending && Pending->Kind == HandleKind::Request &&
        Handle.Kind != HandleKind::Request)
      bind(At, One.View.argumentOf(*Pending), Holder::Operation);
  }

  bool isUsed(const Expr &Value) const {
    const Stmt *Outer = &Value;
    while (isa_and_nonnull<ParenExpr, FullExpr>(Flow.parentOf(*Outer)))
      Outer = Flow.parentOf(*Outer);
    return !Flow.isStatement(*Outer);
  }

  void bind(NodeId At, const Expr *Argument, Holder::Role Is) {
    const Expr *Object = Argument ? pointeeOf(*Argument) : nullptr;
    Object = Object ? Object : Argument;
    std::optional<Place> Where = Object ? placeOf(*Object, Unit) : std::nullopt;
    std::optional<unsigned> To = Where ? holderOf(*Where, Is) : std::nullopt;
    add(At, {To ? Verb::Bind : Verb::Leave, Current, true, false, nullptr,
             To.value_or(0)});
  }

  void record(Access One, const Place &Where) {
    const std::optional<CallView> &Call = Flow[One.At].Call;
    bool Passed = One.Does == Touch::Passed;
    // MPI says which of its parameters are arrays.
    if (Passed && Call->mpi() && !One.Where.Steps.empty() &&
        !One.Where.Steps.back().Field)
      for (const program::Effect &Each : Call->effects())
        if (Each.On == One.As && One.As.Depth == 1)
          One.Spreads = Each.Array;
    if (One.Spreads && !One.Where.Steps.empty() &&
        !One.Where.Steps.back().Field)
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
      pass(One, *Call, Exact, Whole ? &Where : nullptr);
    } else if (One.Does == Touch::Copied && !Whole) {
      copy(One);
    } else {
      add(One.At,
          {One.Does == Touch::Exposed ? Verb::Expose : Verb::Escape, Current});
    }
  }

  void copy(const Access &One) {
    std::optional<unsigned> To;
    if (!Handle.MovesOut.contains(One.At) &&
        Result.Holders[Current].Is == Holder::Copy)
      To = holderOf(One.To, Holder::Copy);
    add(One.At, {To ? Verb::Copy : Verb::Escape, Current, true, false, nullptr,
                 To.value_or(0)});
  }

  /// Inner is the holder, if the argument is a record around it.
  void pass(const Access &One, const CallView &Call, bool Exact,
            const Place *Inner) {
    bool ByAddress = One.As.Depth == 1;
    auto Add = [&](Verb Does, bool Certain = true) {
      add(One.At, {Does, Current, Certain, Exact && !ByAddress});
    };
    if (Call.From == facts::Origin::Inert)
      return Add(ByAddress ? Verb::Escape : Verb::Use);
    if (!Call.Effects)
      return Add(ByAddress ? Verb::Expose : Verb::Escape);
    if (Inner && mayTouch(*Call.Effects, *Inner))
      Add(Verb::Escape);

    bool Described = false;
    for (const program::Effect &Each : Call.effects()) {
      if (Each.Does == Action::Copies && Each.To == One.As)
        Add(Verb::Write, Exact && Each.Always);
      if (Each.On.Argument != One.As.Argument)
        continue;
      Described = true;
      if (Each.On == One.As && !Inner)
        apply(Each, One, Call, Exact);
      else if (Each.Does == Action::Uses)
        Add(Verb::Use);
      else
        Add(Each.On.Depth < One.As.Depth ? Verb::Expose : Verb::Escape);
    }
    if (!Described)
      Add(ByAddress && Call.mpi() && Current == 0 ? Verb::Escape : Verb::Use);
    if (Result.Holders[Current].Is == Holder::Copy)
      noteDependents(One, Call);
  }

  bool mayTouch(const program::CallEffects &Effects, const Place &Where) const {
    const FieldDecl *Field = Where.Steps.back().Field;
    return Effects.TouchesAnything || !Field ||
           llvm::is_contained(Effects.Touches, Unit.Names.symbolOf(*Field));
  }

  void apply(const program::Effect &Each, const Access &One,
             const CallView &Call, bool Exact) {
    auto Add = [&](Verb Does, bool Certain = true) {
      add(One.At, {Does, Current, Certain, Exact});
    };
    switch (Each.Does) {
    case Action::Creates:
      if (const auto *Plain = dyn_cast<CallExpr>(Flow[One.At].Evaluates);
          Plain && Exact && Current == 0 && Each.Kind == Handle.Kind)
        return create(One.At, {Plain, Call, Each}, /*Direct=*/true);
      [[fallthrough]];
    case Action::Writes:
      return Add(Verb::Write, Exact && Each.Always);
    case Action::Uses:
      // A call with two communicators may ignore one.
      return Add(Exact && Each.Kind == HandleKind::Communicator && Call.mpi() &&
                         llvm::count_if(Call.effects(),
                                        [&](const program::Effect &Other) {
                                          return Other.Kind == Each.Kind &&
                                                 Other.Does == Each.Does;
                                        }) == 1
                     ? Verb::Require
                     : Verb::Use);
    case Action::Commits:
      return Add(Exact && Each.Always ? Verb::Require : Verb::Use);
    case Action::Starts:
      return Add(Verb::Start);
    case Action::Completes:
      return Add(Verb::Complete, Each.Always);
    case Action::Releases:
      // Only MPI's own free is sure to leave the null handle behind.
      return Add(Verb::Release, Exact && Call.mpi() && One.As.Depth == 1);
    case Action::Adopts:
      return Add(One.As.Depth == 1 ? Verb::Expose : Verb::Escape);
    case Action::Copies:
      return Add(Verb::Escape);
    }
  }

  /// What else lives or dies with the handle, as a result of the call.
  void noteDependents(const Access &One, const CallView &Call) {
    const model::Call *Mpi = Call.mpi();
    if (Handle.Kind == HandleKind::Memory) {
      if (const program::Effect *Pending = Call.pendingOn())
        bind(One.At, Call.argumentOf(*Pending), Holder::Operation);
      else if (!Mpi && Call.Effects->NeedsMpi != program::Frequency::Never)
        Result.Judgement = "MPI may still be using the memory";
    } else if (Mpi && Mpi->find(model::Role::Escapes) &&
               Handle.Kind != HandleKind::Keyval) {
      Result.Judgement = "freeing it runs the callbacks of its attributes";
    }
    if (Handle.Kind != HandleKind::Window || Current != 0)
      return;
    for (const Expr *Argument : Call.Arguments) {
      QualType Type = Argument ? Argument->IgnoreParenCasts()->getType()
                               : Unit.Context.VoidTy;
      if (!Type->isPointerType() || facts::handleKindOf(Type) ||
          facts::handleKindOf(Type->getPointeeType()))
        continue;
      if (Type->getPointeeType()->isPointerType())
        bind(One.At, Argument, Holder::Copy);
      else if (const VarDecl *Buffer = variableOf(Argument))
        for (auto [Id, Each] : llvm::enumerate(Flow.nodes()))
          if (deallocatedBy(Each) == Buffer)
            add(Id, {Verb::Expire});
    }
  }

  const Subject &Handle;
  const FlowGraph &Flow;
  UnitView &Unit;
  unsigned Current = 0;
};

/// An array counts as one handle, which its loop as a whole creates.
llvm::Error gatherSweep(Recorder &Notes, const Subject &Array,
                        const FlowGraph &Flow, Conditions &Known) {
  const Sweep &Elements = *Array.Elements;
  const Stmt &Loop = *Elements.Fills;
  const Creation &Fills = Array.Leaks.front();
  auto Before = Flow.nodeOf({Side::Before, &Loop}),
       After = Flow.nodeOf({Side::After, &Loop});
  bool Clear = Before && After;
  std::vector<std::pair<NodeId, Event>> Moved;
  for (auto [Id, Events] : llvm::enumerate(Notes.Result.Events))
    for (const Event &One : Events) {
      const Stmt *Within = Flow[Id].Within;
      if (One.Holder != 0 || !Clear)
        continue;
      if (!Flow.isWithin(Within, Loop)) {
        for (; Within && !Flow.isWithin(&Loop, *Within);
             Within = Flow.parentOf(*Within))
          if (auto Start = Flow.nodeOf({Side::Before, Within});
              Start && isLoop(*Within) &&
              (One.Does == Verb::Release || One.Does == Verb::Escape))
            Moved.push_back({*Start, {Verb::Escape}});
      } else if (One.Does == Verb::Copy || One.Does == Verb::Bind) {
        Moved.push_back({*After, {.Does = Verb::Bind, .To = One.To}});
      } else if (One.Does == Verb::Start) {
        Clear = false;
      } else if (One.Does == Verb::Write) {
        Clear = Within == Fills.Call || !Elements.Others.empty() ||
                Flow.isWithin(Fills.Call, *Flow.statementOf(*Within)) ||
                !Elements.Conditions.empty() ||
                Flow.Unit.offsetOf(Within->getBeginLoc()) <
                    Flow.Unit.offsetOf(Fills.Call->getBeginLoc());
      } else {
        Clear = One.Does < Verb::Release;
      }
    }
  if (!Clear)
    return refuse("the loop that fills '" + Array.Owner.Root->getName() +
                  "' also frees, replaces or gives away its elements");
  for (auto [At, One] : Moved)
    Notes.add(At, One);
  Notes.add(*Before, {Verb::Write});
  Notes.add(*After, {.Does = Verb::Create,
                     .To = static_cast<unsigned>(Notes.Result.Sites.size())});
  Notes.Result.Sites.push_back({Fills, /*Reported=*/true});
  for (const VarDecl *Variable : Elements.Reads) {
    if (const std::vector<NodeId> *Writes = Known.writesOf(*Variable))
      for (NodeId Id : *Writes)
        Notes.add(Id, {Verb::Expire});
    for (auto [Id, Each] : llvm::enumerate(Flow.nodes()))
      if (deallocatedBy(Each) == Variable && Variable != Array.Owner.Root)
        Notes.add(Id, {Verb::Expire});
  }
  Notes.Result.Judgement = "it needs a loop over the array";
  return llvm::Error::success();
}

/// A field of a fresh record can be set to the null handle, as a variable can
/// be initialised: before the first statement that does anything with it.
void noteFirstMention(Recorder &Notes, const Subject &Handle,
                      const FlowGraph &Flow) {
  const VarDecl &Root = *Handle.Owner.Root;
  const Stmt &Scope = Flow.scopeOf(Root);
  const auto *Default = dyn_cast_or_null<CXXConstructExpr>(Root.getInit());
  if (!isa<CompoundStmt>(Scope) || Flow.hasLabels() || !Root.isLocalVarDecl() ||
      !Root.hasLocalStorage() ||
      (Root.getInit() && !Root.getType()->isPointerType() &&
       !(Default && Default->getConstructor()->isTrivial() &&
         !Default->getNumArgs())))
    return;
  for (const Stmt *Each : Scope.children()) {
    bool Mentions = false, Fresh = true;
    forEachWithin(Each, [&](const Stmt &Part) {
      if (std::optional<NodeId> Id = Flow.nodeOf(Part);
          Id && !isa<DeclStmt>(Part))
        for (const Event &One : Notes.Result.Events[*Id]) {
          Mentions |= One.Holder == 0;
          Fresh &= One.Holder != 0 || One.Does != Verb::Write || One.Direct ||
                   deallocatedBy(Flow[*Id]);
        }
    });
    if (!Mentions)
      continue;
    Gap Room{Side::Before, Each};
    if (std::optional<NodeId> Id = Flow.nodeOf(Room);
        Id && Fresh && !Flow.isBypassed(Root) && offsetOf(Room, Flow)) {
      Notes.Result.FirstMention = Room;
      Notes.add(*Id, {Verb::Declare});
    }
    return;
  }
}

void computeLiveness(Timeline &Line, const FlowGraph &Flow) {

  for (auto [Index, Each] : llvm::drop_begin(llvm::enumerate(Line.Holders))) {
    auto Has = [&, Index = Index](NodeId Id, bool (Event::*Test)() const) {
      return llvm::any_of(Line.Events[Id], [&](const Event &One) {
        return One.Holder == Index && (One.*Test)();
      });
    };
    Each.Live.resize(Flow.nodes().size());
    std::vector<NodeId> Pending;
    for (NodeId Id = 0; Id < Flow.nodes().size(); ++Id) {
      if (Has(Id, &Event::reads))
        Pending.push_back(Id);
      // Through its address, it may be read anywhere.
      for (const Event &One : Line.Events[Id])
        if (One.Holder == Index && One.Does == Verb::Expose)
          Each.Live.set();
    }
    while (!Pending.empty()) {
      NodeId Id = Pending.back();
      Pending.pop_back();
      if (Each.Live.test(Id))
        continue;
      Each.Live.set(Id);
      for (NodeId Earlier : Flow.predecessorsOf(Id))
        if (!Has(Earlier, &Event::replaces))
          Pending.push_back(Earlier);
    }
  }
}

} // namespace

llvm::Expected<Timeline> timelineOf(const Subject &Handle,
                                    const FlowGraph &Flow, Conditions &Known) {
  Recorder Notes(Handle, Flow);
  if (Handle.Elements)
    for (const VarDecl *Counter : Handle.Elements->Counters)
      Notes.holderOf({Counter}, Holder::Counter);
  Notes.recordHolders();
  if (!Notes.Result.Events[FlowGraph::Entry].empty())
    return refuse("'" + Handle.Name +
                  "' is used in a way that is not understood");
  if (Handle.Elements)
    if (llvm::Error Problem = gatherSweep(Notes, Handle, Flow, Known))
      return Problem;
  if (!Handle.Elements && !Handle.Owner.Steps.empty())
    noteFirstMention(Notes, Handle, Flow);
  for (auto &Events : Notes.Result.Events)
    llvm::stable_sort(Events, [](Event A, Event B) { return A.Does < B.Does; });
  computeLiveness(Notes.Result, Flow);
  return std::move(Notes.Result);
}

} // namespace mpilint::rewriter
