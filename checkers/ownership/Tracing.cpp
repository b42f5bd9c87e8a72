// From a function's statements to edges and marks.

#include "checkers/ownership/Flows.h"

#include "checkers/facts/Arithmetic.h"
#include "checkers/link/Linkage.h"
#include "checkers/model/Communication.h"
#include "checkers/ownership/Indirect.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

/// The contents of Holder, or else the address of Pointee.
struct Value {
  NodeId Holder = NoNode;
  NodeId Pointee = NoNode;
};

/// A guard's condition, as far as the arguments of one call decide it.
class GuardEvaluator {
public:
  GuardEvaluator(const Function &Callee, const Function &Caller,
                 const Stmt &Call)
      : Callee(Callee), Caller(Caller), Call(Call) {}

  std::optional<int64_t> evaluate(ExprId Id, unsigned Depth = 0) const {
    const Expr &E = bound(Id);
    if (E.Kind == ExprKind::Integer)
      return E.Value;
    if (&E != &Callee[Id] || Depth > 8 || E.Kind < ExprKind::Unary)
      return std::nullopt;
    const Expr &A = bound(E.Left), &B = bound(E.Right);
    if (A.Kind == ExprKind::Constant && B.Kind == ExprKind::Constant)
      return apply(E.Op, A.Name != B.Name, 0);
    std::optional<int64_t> Left = evaluate(E.Left, Depth + 1);
    std::optional<int64_t> Right =
        E.Kind == ExprKind::Unary ? E.Value : evaluate(E.Right, Depth + 1);
    return Left && Right ? apply(E.Op, *Left, *Right) : std::nullopt;
  }

private:
  const Expr &bound(ExprId Id) const {
    const Expr &E = Callee[Id], &Address = Callee[E.Left];
    if (E.Kind == ExprKind::Load && Address.Kind == ExprKind::Local &&
        Address.Value <
            std::min<int64_t>(Callee.ParameterCount, Call.Arguments.size()))
      return Caller[Call.Arguments[Address.Value].Value];
    return E;
  }

  const Function &Callee, &Caller;
  const Stmt &Call;
};

/// `p[-1]`, where an allocator keeps what it knows of the block at p.
bool isHeader(const Function &In, const Expr &Address) {
  return Address.Kind == ExprKind::Index &&
         In[Address.Right].Kind == ExprKind::Integer &&
         In[Address.Right].Value < 0;
}

/// The block from whose header the pointer was read, or else the pointer.
ExprId blockBehind(const Function &In, ExprId Pointer) {
  if (In[Pointer].Kind != ExprKind::Load)
    return Pointer;
  const Expr *Place = &In[In[Pointer].Left];
  if (Place->Kind == ExprKind::Local)
    for (const Block &Part : In.Blocks)
      for (const Stmt &Step : Part.Statements)
        if (const Expr &Target = In[Step.Target], &Read = In[Step.Value];
            Target.Kind == ExprKind::Local && Target.Value == Place->Value &&
            Read.Kind == ExprKind::Load && isHeader(In, In[Read.Left]))
          return In[Read.Left].Left;
  return isHeader(In, *Place) ? Place->Left : Pointer;
}

class GraphBuilder {
public:
  GraphBuilder(Flows &All, FunctionFlow &Flow)
      : All(All), Graph(All.Graph), Flow(Flow), In(*Flow.Definition),
        Locals(Flow.Locals = Flow.Parameters) {
    Locals.resize(In.Locals.size());
    Flow.Statuses.resize(In.Locals.size());
  }

  void run() {
    if (In.Opaque)
      return giveUp();
    evaluateExpressions();
    for (Here = 0; Here < In.Blocks.size(); ++Here) {
      const Block &Each = In.Blocks[Here];
      for (const Stmt &S : Each.Statements)
        statement(S);
      if (Each.Exit == ExitKind::Return && Each.Value)
        store(Flow.Result, Each.Value, /*Size=*/0);
    }
    // Only a window holds on to it, from which other code can get it back.
    for (NodeId Base : LocalWindowBases)
      if (Graph.reach(Base, Flow.Number).size() == 1)
        Graph.mark(Base, Carried);
  }

private:
  void giveUp() {
    for (NodeId Parameter : Flow.Parameters)
      Graph.mark(Parameter, Escaped);
    Graph.mark(Flow.Result, Escaped);
    for (Symbol Home : In.MentionedData)
      Graph.mark(All.nodeOf(Home), Escaped);
    Flow.CallsUnseenByName = Flow.Summary.TouchesAnything = true;
  }

  NodeId objectAt(Value Address) {
    return Address.Pointee ? Address.Pointee : Graph.pointee(Address.Holder);
  }

  void evaluateExpressions() {
    Values.resize(In.Expressions.size());
    for (auto [E, Result] : zip(In.Expressions, Values))
      switch (E.Kind) {
      case ExprKind::Local:
        if (!Locals[E.Value])
          Locals[E.Value] = Graph.add(Flow.Number);
        Result.Pointee = Locals[E.Value];
        break;
      case ExprKind::Field:
        if (Values[E.Left].Holder)
          Flow.Accesses.emplace_back(E.Name, Values[E.Left].Holder);
        [[fallthrough]];
      case ExprKind::Global:
        Result.Pointee = All.nodeOf(E.Name);
        break;
      case ExprKind::Constant:
        Constants.insert(model::findConstant(E.Name.text()));
        break;
      case ExprKind::Load:
        Result.Holder = objectAt(Values[E.Left]);
        break;
      case ExprKind::Unary:
        if (E.Op < Operator::ToSigned)
          break;
        [[fallthrough]];
      case ExprKind::Index:
        Result = Values[E.Left];
        break;
      default:
        break;
      }
  }

  void escape(Value Lost) {
    Graph.mark(Lost.Holder, Escaped);
    Graph.mark(Lost.Pointee, Escaped);
  }

  void touch(ExprId Id) {
    if (Symbol Home = link::homeIn(In, Id))
      Flow.Touches.insert(Home);
  }

  void copy(NodeId Target, Value Source, bool MayBePointer = true) {
    if (!Target)
      return escape(Source);
    if (Graph.find(Target) == Graph.find(Source.Holder))
      return Graph.mark(Target, Shifted);
    Graph.mark(Target, Written | Replaced);
    Graph.connect(Source.Holder, Target);
    if (Source.Holder && !Graph.isPrivateTo(Source.Holder, Flow.Number))
      Flow.Inflows.push_back(Target);
    if (MayBePointer && (Source.Holder || Source.Pointee))
      Graph.merge(Graph.pointee(Target), objectAt(Source));
  }

  void store(NodeId Target, ExprId Source, uint32_t Size) {
    const Expr &E = In[Source];
    bool MayBePointer = Size == 0 || Size >= sizeof(void *);
    touch(Source);
    if (E.Kind == ExprKind::Constant) {
      bool Null = model::findConstant(E.Name.text())->Class ==
                  model::ConstantClass::NullHandle;
      return Graph.mark(
          Target, Written | (Null ? HoldsNull : HoldsPredefined | Replaced));
    }
    if (E.Kind == ExprKind::Integer)
      return Graph.mark(Target, Written | HoldsNull);
    copy(Target, Values[Source], MayBePointer);
    if (Size == sizeof(void *) &&
        (E.Kind == ExprKind::Unknown || E.Kind == ExprKind::Binary))
      Graph.mark(Graph.pointee(Target), Escaped);
  }

  void deallocate(NodeId Memory, ExprId Pointer) {
    Graph.mark(Memory, Deallocated);
    bool IsNamed = In[Pointer].Kind == ExprKind::Load &&
                   In[In[Pointer].Left].Kind != ExprKind::Index;
    if (Memory)
      Flow.Disposals.push_back(
          {Call, Here, Memory, IsNamed ? link::homeIn(In, Pointer) : Symbol()});
  }

  void noteStatus(ExprId Target) {
    if (In[Target].Kind == ExprKind::Local)
      Flow.Statuses.set(In[Target].Value);
  }

  void statement(const Stmt &S) {
    Call = &S;
    switch (S.Kind) {
    case StmtKind::Store:
      if (!S.Assigns && isHeader(In, In[S.Target]) &&
          (Graph.marksOf(objectAt(Values[S.Target])) & Allocated))
        return;
      touch(S.Target);
      if (const Expr &Source = In[In[S.Value].Left];
          In[S.Value].Kind == ExprKind::Load &&
          Source.Kind == ExprKind::Local && Flow.Statuses.test(Source.Value))
        noteStatus(S.Target);
      return store(objectAt(Values[S.Target]), S.Value, S.Size);
    case StmtKind::Allocate:
      return Graph.mark(Graph.pointee(objectAt(Values[S.Target])), Allocated);
    case StmtKind::Deallocate:
      return deallocate(objectAt(Values[blockBehind(In, S.Arguments[0].Value)]),
                        S.Arguments[0].Value);
    case StmtKind::Call:
      Result = S.Target ? objectAt(Values[S.Target]) : NoNode;
      return call();
    }
  }

  Value valueAt(Slot At) {
    Value Found;
    if (At.Argument == Slot::Result) {
      if (!Result)
        Result = Graph.add(Flow.Number);
      Found.Holder = Result;
    } else if (static_cast<size_t>(At.Argument) < Call->Arguments.size()) {
      Found = Values[Call->Arguments[At.Argument].Value];
    }
    for (unsigned Level = 0; Level < At.Depth; ++Level)
      Found = {objectAt(Found)};
    return Found;
  }

  ExprId expressionAt(Slot At) const {
    if (At.Argument == Slot::Result)
      return Call->Target;
    return static_cast<size_t>(At.Argument) < Call->Arguments.size()
               ? Call->Arguments[At.Argument].Value
               : UnknownExpr;
  }

  void hideArguments(size_t From = 0) {
    for (const Argument &Each : ArrayRef(Call->Arguments).drop_front(From)) {
      escape(Values[Each.Value]);
      touch(Each.Value);
      if (!Each.ReadOnly)
        Graph.mark(Values[Each.Value].Pointee, Written | Replaced);
    }
  }

  void hideResult() {
    if (Result && Call->Size >= sizeof(void *))
      Graph.mark(Graph.pointee(Result), Escaped);
  }

  /// As in `if (writing) access = MPI_File_write; ...; access(file, ...)`.
  bool callMpiThroughPointer(const Targets &Held) {
    ArrayRef<const model::Call *> Choices = Held.MpiThroughPointer;
    if (Choices.empty() || !Held.Definitions.empty() ||
        any_of(Choices, [](const model::Call *Mpi) {
          return any_of(effectsOf(*Mpi).Effects, [](const Effect &One) {
            return One.Does != Action::Uses;
          });
        }))
      return false;
    for (const model::Call *Mpi : Choices) {
      for (const Effect &One : effectsOf(*Mpi).Effects)
        applyEffect(One, /*Certain=*/false);
      noteStep(effectsOf(*Mpi), /*Certain=*/false);
    }
    return Flow.CallsOthers = true;
  }

  /// As in `driver->put(type)`. Functions that differ in what they create are
  /// no one interface, and the caller may know which of them it gets.
  bool callThroughPointer() {
    if (In.calleeOf(*Call))
      return false;
    Targets Resolved = All.Linked.targetsOf(In, *Call);
    if (!Resolved.MpiThroughPointer.empty())
      return callMpiThroughPointer(Resolved);
    ArrayRef<const Function *> Held = Resolved.Definitions;
    auto Creations = [&](const Function *Each) {
      SmallVector<Slot, 2> Slots;
      for (const Effect &One : All.of(*Each).Effects)
        if (One.Does == Action::Creates)
          Slots.push_back(One.On);
      return Slots;
    };
    if (Held.empty() || any_of(Held, [&](const Function *Each) {
          return !All.of(*Each).Summarized ||
                 Creations(Each) != Creations(Held.front());
        }))
      return false;
    for (const Function *Each : Held)
      enter(All.of(*Each), /*Certain=*/Held.size() == 1);
    // The call graph has no edge along which to list what they touch.
    Flow.CallsOthers = Flow.Summary.TouchesAnything = true;
    return true;
  }

  void call() {
    if (Call->From == Origin::Standard)
      hideArguments();
    if (Call->From >= Origin::Inert)
      return hideResult();
    if (callThroughPointer())
      return;
    Targets Found = All.Linked.namedTargetsOf(In, *Call);
    Symbol Callee = In.calleeOf(*Call);
    const CallEffects *Known =
        Found.Mpi ? &effectsOf(*Found.Mpi, All.Linked.unitOf(In).BeforeMpi4)
                  : All.Declared.effectsOf(Callee);
    if (!Known && Found.Definitions.empty() && !Call->Virtual)
      if ((Known = All.Outside.effectsOf(Callee)))
        for (Symbol Home : Known->Touches)
          Graph.mark(All.nodeOf(Home), Escaped);
    if (Known) {
      for (const Effect &One : Known->Effects)
        applyEffect(One, /*Certain=*/true);
      if (Found.Mpi)
        markCarried(*Found.Mpi);
      else if (Found.Definitions.empty())
        hideResult();
      if (Known->ByConvention && Known->TouchesAnything)
        callUnseenByName();
      return noteStep(*Known, /*Certain=*/true);
    }
    for (const Function *Definition : Found.Definitions)
      enter(All.of(*Definition),
            Found.Definitions.size() == 1 && !Found.Unseen);
    if (!Found.Unseen)
      return;
    hideArguments();
    hideResult();
    Flow.CallsOthers = Flow.Summary.TouchesAnything = true;
    // A call through a pointer runs functions that are traced on their own.
    if (!Callee && All.Linked.view() == View::Whole)
      return;
    callUnseenByName();
  }

  void callUnseenByName() {
    Flow.CallsUnseenByName |= static_cast<bool>(In.calleeOf(*Call));
    for (const Argument &Each : Call->Arguments)
      All.expose(Each.Record);
  }

  void markCarried(const model::Call &Mpi) {
    markWindowBase(model::communicationOf(Mpi));
    if (auto Sent =
            model::communicationOf(Mpi).find(model::Operand::SendBuffer))
      Graph.mark(valueAt({static_cast<int>(*Sent)}).Pointee, Carried);
    if (auto Keyval = keyvalOfReleasingCallback(All.Linked, In, *Call, Mpi))
      Graph.mark(valueAt({static_cast<int>(*Keyval), 1}).Holder, Carried);
    for (Symbol Field : neighboursTaken(All.Linked, In, *Call, Mpi))
      Graph.mark(All.nodeOf(Field), Carried);
  }

  /// MPI_WIN_BASE is another name for the memory of a new window.
  void markWindowBase(const model::Communication &Means) {
    std::optional<int> Base = Means.find(model::Operand::Exposed);
    std::optional<int> Window = Means.find(model::Operand::NewWindow);
    NodeId Memory = Base && Window ? valueAt({*Base}).Holder : NoNode;
    if (!Memory)
      return;
    const Expr &Variable = In[In[expressionAt({*Base})].Left];
    if (All.Usage.freesWindowBases(In))
      Graph.mark(Memory, Escaped);
    else if (All.Usage.hasUnseenCallers(In) &&
             Variable.Kind == ExprKind::Local &&
             Variable.Value >= In.ParameterCount &&
             In[expressionAt({*Window})].Kind != ExprKind::Local)
      LocalWindowBases.push_back(Memory);
  }

  void noteStep(const CallEffects &Callee, bool Certain) {
    if (Callee.NeedsMpi != Frequency::Never || Callee.NeverReturns ||
        Callee.Finalizes != Frequency::Never ||
        Callee.OpensSession != Frequency::Never || Callee.Wraps)
      Flow.Steps.push_back({Call, Here, &Callee, Certain});
    if (Callee.Allocates && Result)
      Graph.mark(Graph.pointee(Result), Allocated);
    Flow.CallsOthers |= !Callee.Wraps;
    Flow.Summary.TouchesAnything |= Callee.TouchesAnything;
    if (Callee.Wraps && !Callee.Wraps->ReturnsValue)
      noteStatus(Call->Target);
  }

  void enter(FunctionFlow &Callee, bool Certain) {
    hideArguments(std::min(Callee.Parameters.size(), Call->Arguments.size()));
    if (!Callee.Summarized)
      return enterRecursively(Callee);
    for (const Effect &One : Callee.Effects)
      if (One.Does != Action::Creates || guardsAllow(Callee, One.On))
        applyEffect(One, Certain);
    for (const Link &Each : Callee.Links)
      applyLink(Each);
    noteStep(Callee.Summary, Certain);
  }

  /// With no summary yet, arguments flow straight into the parameters.
  void enterRecursively(FunctionFlow &Callee) {
    Flow.CallsOthers = true;
    bool Itself = &Callee == &Flow;
    auto JoinLater = [&](NodeId Port, Value Own) {
      if (Itself)
        return;
      Graph.mark(objectAt(Own), Shared);
      Callee.Joins.emplace_back(Graph.pointee(Port), objectAt(Own));
    };
    for (auto [Parameter, Given] : zip(Callee.Parameters, Call->Arguments)) {
      copy(Parameter, Values[Given.Value], /*MayBePointer=*/Itself);
      JoinLater(Parameter, Values[Given.Value]);
      touch(Given.Value);
    }
    copy(valueAt({}).Holder, {Callee.Result}, /*MayBePointer=*/Itself);
    JoinLater(Callee.Result, valueAt({}));
  }

  bool guardsAllow(const FunctionFlow &Callee, Slot Created) const {
    GuardEvaluator Evaluator(*Callee.Definition, In, *Call);
    return none_of(Callee.Guards, [&](const std::pair<Slot, Guard> &Each) {
      std::optional<int64_t> Truth = Evaluator.evaluate(Each.second.Condition);
      return Each.first == Created && Truth &&
             (*Truth != 0) != Each.second.Holds;
    });
  }

  void applyLink(const Link &Each) {
    NodeId Node = valueAt(Each.At).Holder;
    if (Each.Way == Link::Deallocates)
      return deallocate(Node, expressionAt(Each.At));
    touch(expressionAt(Each.At));
    if (Each.Way == Link::In)
      return Graph.connect(Node, Each.Node);
    if (!Node && In[expressionAt(Each.At)].Kind != ExprKind::Integer)
      return Graph.mark(Each.Node, Escaped);
    if (Each.Way == Link::Same)
      return Graph.merge(Node, Each.Node);
    if (Node)
      copy(Node, {Each.Node}, /*MayBePointer=*/false);
  }

  void applyEffect(Effect One, bool Certain) {
    ExprId Given = expressionAt(One.On);
    // A null pointer: the caller does not want this result.
    if (In[Given].Kind == ExprKind::Integer)
      return;
    Value Subject = valueAt(One.On);
    // A callee that only may do it can be stepping through an array.
    bool Whole = One.Array || (!One.Always && One.Does != Action::Creates &&
                               Call->From != Origin::Mpi);
    One.Always &= Certain && !Constants.contains(One.IgnoredWith);
    One.Array |= One.On.Depth > 0 && isLaterElement(In, In[Given]);
    if (One.Does != Action::Uses)
      touch(Given);
    switch (One.Does) {
    case Action::Adopts:
      return escape(Subject);
    case Action::Copies:
      touch(expressionAt(One.To));
      return copy(valueAt(One.To).Holder, Subject);
    case Action::Writes:
      return Graph.mark(Subject.Holder, Written | Replaced);
    case Action::Creates:
      Graph.mark(Subject.Holder, Written | Replaced);
      break;
    case Action::Releases:
      Graph.mark(Subject.Holder, Released);
      break;
    case Action::Completes:
      Graph.mark(Subject.Holder, Completed);
      break;
    case Action::Commits:
      Graph.mark(Subject.Holder, Committed);
      break;
    case Action::Starts:
      Graph.mark(Subject.Holder, Started);
      break;
    case Action::Uses:
      break;
    }
    Flow.Events.push_back({Call, Here, One, Subject.Holder, Whole});
  }

  Flows &All;
  FlowGraph &Graph;
  FunctionFlow &Flow;
  const Function &In;
  std::vector<NodeId> &Locals;
  std::vector<Value> Values;
  /// Those of mpi.h that the function names.
  SmallPtrSet<const model::Constant *, 8> Constants;
  std::vector<NodeId> LocalWindowBases;
  BlockId Here = 0;
  const Stmt *Call = nullptr;
  NodeId Result = NoNode;
};

} // namespace

void trace(Flows &All, FunctionFlow &Flow) { GraphBuilder(All, Flow).run(); }

} // namespace mpilint::ownership
