// From a traced function to what its callers need to know.

#include "checkers/link/Forwarding.h"
#include "checkers/ownership/ControlFlow.h"
#include "checkers/ownership/Flows.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

constexpr unsigned MaxDepth = 3;
/// Past this many blocks times calls, effects are only said to be possible.
constexpr size_t MaxControlFlowWork = 20'000'000;

std::vector<BlockId> deadEndsOf(const FunctionFlow &Flow) {
  std::vector<BlockId> Blocks;
  for (const FunctionFlow::Step &Each : Flow.Steps)
    if (Each.Callee->NeverReturns && Each.Certain)
      Blocks.push_back(Each.Block);
  return Blocks;
}

class Summarizer {
public:
  Summarizer(Flows &All, FunctionFlow &Flow)
      : Graph(All.Graph), Flow(Flow), In(*Flow.Definition),
        Control(In, Flow.Statuses, deadEndsOf(Flow)) {}

  void run() {
    collectPorts();
    for (Event &Each : Flow.Events)
      if (Each.Did.Does == Action::Creates && Each.Node)
        passUp(Each);
    SetVector<NodeId> Incoming = Graph.reach(Flow.Inflows, Flow.Number);
    for (const Port &Each : Ports)
      describe(Each, Incoming.contains(Each.Node));
    append_range(Flow.Summary.Effects, Flow.Effects);
    describeSteps();
    findDestroyedRecords();
    findDeallocations();
    Flow.Inflows = {};
    Flow.Accesses = {};
    Flow.Summarized = true;
  }

private:
  struct Port {
    Slot At;
    NodeId Node;

    /// The caller sees what is written there.
    bool isOutput() const {
      return At.Argument == Slot::Result || At.Depth > 0;
    }
  };

  bool isPrivate(NodeId Node) { return Graph.isPrivateTo(Node, Flow.Number); }

  void collectPorts() {
    auto Add = [&](int Argument, NodeId Node) {
      Node = Graph.find(Node);
      for (unsigned Depth = 0; Node; ++Depth, Node = Graph.knownPointee(Node)) {
        if (Depth == MaxDepth)
          Graph.mark(Node, Escaped);
        Ports.push_back({{Argument, Depth}, Node});
        if (!isPrivate(Node) || (Graph.marksOf(Node) & Escaped))
          break;
      }
    };
    for (auto [Index, Parameter] : enumerate(Flow.Parameters))
      Add(Index, Parameter);
    Add(Slot::Result, Flow.Result);
  }

  unsigned marksIn(const SetVector<NodeId> &Nodes) {
    unsigned Marks = 0;
    for (NodeId Node : Nodes)
      Marks |= isPrivate(Node) ? Graph.marksOf(Node) : Shared;
    return Marks;
  }

  bool isUnavoidable(ArrayRef<BlockId> Blocks) const {
    return isSmall() && Control.isUnavoidable(Blocks);
  }

  bool isSmall() const {
    return In.Blocks.size() * Flow.Events.size() <= MaxControlFlowWork;
  }

  /// The handle is released only on the way to other returns, as after an
  /// error, and never before it is created.
  bool survivesReleases(const Event &Creation, const SetVector<NodeId> &Held) {
    std::vector<BlockId> Ends;
    for (const Event &Each : Flow.Events)
      if ((Each.Did.Does == Action::Releases ||
           Each.Did.Does == Action::Completes) &&
          Held.contains(Graph.find(Each.Node)))
        Ends.push_back(Each.Block);
    BitVector Later = Control.reach(Creation.Block),
              Ended = Control.reach(Ends);
    return !Ended.test(Creation.Block) &&
           all_of(Ends, [&](BlockId Id) { return Later.test(Id); }) &&
           Control.exitsIn(Later).reset(Ended).any();
  }

  void passUp(Event &Creation) {
    SetVector<NodeId> Held = Graph.reach(Creation.Node, Flow.Number);
    SmallVector<const Port *> Outputs;
    for (const Port &Each : Ports)
      if (Each.isOutput() && Held.contains(Each.Node))
        Outputs.push_back(&Each);
    if (Outputs.empty())
      return;
    unsigned Marks = marksIn(Held);
    // Code that takes a datatype apart hands out its predefined parts alone.
    bool Sifted = Creation.Did.Array && Creation.Did.MayBePredefined &&
                  Outputs.front()->Node != Graph.find(Creation.Node);
    if (Outputs.size() > 1 || Sifted ||
        (Marks & (Shared | Escaped | Carried)) || !isSmall() ||
        ((Marks & endsOf(Creation.Did)) && !survivesReleases(Creation, Held))) {
      // It stays this function's creation, but a caller may still release it.
      for (const Port *Each : Outputs)
        Flow.Inflows.push_back(Each->Node);
      return;
    }
    Creation.PassedUp = true;
    const Port &Output = *Outputs.front();
    Effect Made = Creation.Did;
    Made.On = Output.At;
    Made.Reads = parameterGiven(*Creation.Call, Made.Reads);
    Made.Fills = parameterGiven(*Creation.Call, Made.Fills);
    Made.MayBeCommitted |= (Marks & Committed) != 0;
    if (Output.Node != Graph.find(Creation.Node)) {
      Made.MayBeNull |= (Marks & HoldsNull) != 0;
      Made.Always &= !(Marks & HoldsPredefined) && !Made.Array;
    }
    if (Marks & HoldsPredefined) {
      Made.Predefined =
          Made.MayBePredefined ? nullptr : onlyPredefined(Made.Kind);
      Made.MayBePredefined = true;
    }
    Made.Array |= Output.At.Depth > 0 && isIndexed(Output);
    Created[Output.At].emplace_back(Made, Creation.Block);
  }

  /// The parameter that the call gets unchanged as an argument, or -1.
  int parameterGiven(const Stmt &Call, int Argument) {
    std::optional<unsigned> Parameter =
        Argument < 0 ? std::nullopt : forwarded(In, Call, Argument);
    return Parameter && !(Graph.marksOf(Flow.Parameters[*Parameter]) & Written)
               ? static_cast<int>(*Parameter)
               : -1;
  }

  /// The one predefined handle of the kind that the function stores or returns.
  const model::Constant *
  onlyPredefined(std::optional<model::HandleKind> Kind) const {
    SmallPtrSet<const model::Constant *, 2> Found;
    auto Note = [&](ExprId Id) {
      const model::Constant *Named =
          In[Id].Kind == ExprKind::Constant
              ? model::findConstant(In[Id].Name.text())
              : nullptr;
      if (Named && Named->Kind == Kind &&
          Named->Class == model::ConstantClass::PredefinedHandle)
        Found.insert(Named);
    };
    for (const Block &Each : In.Blocks) {
      for (const Stmt &S : Each.Statements)
        Note(S.Value);
      Note(Each.Value);
    }
    return Found.size() == 1 ? *Found.begin() : nullptr;
  }

  bool isIndexed(const Port &At) const {
    return any_of(In.Expressions, [&](const Expr &E) {
      const Expr &Base = In[In[E.Left].Left];
      return isLaterElement(In, E) && Base.Kind == ExprKind::Local &&
             Base.Value == At.At.Argument;
    });
  }

  void describeCreation(ArrayRef<std::pair<Effect, BlockId>> Ways,
                        unsigned Marks) {
    Effect Made = Ways.front().first;
    std::vector<BlockId> Blocks, Certain;
    for (const auto &[Each, Block] : Ways) {
      if (Each.MayBePredefined && Each.Predefined != Made.Predefined)
        Made.Predefined = Made.MayBePredefined ? nullptr : Each.Predefined;
      for (bool Effect::*Flag :
           {&Effect::Array, &Effect::MayBeNull, &Effect::MayBePredefined,
            &Effect::MayBeCommitted, &Effect::Generalized})
        Made.*Flag |= Each.*Flag;
      Made.Reads = Made.Reads == Each.Reads ? Made.Reads : -1;
      Made.Fills = Made.Fills == Each.Fills ? Made.Fills : -1;
      Made.Persistent &= Each.Persistent;
      Made.Unfreeable &= Each.Unfreeable;
      Blocks.push_back(Block);
      if (Each.Always)
        Certain.push_back(Block);
    }
    Made.Always = isUnavoidable(Certain);
    Made.MayBeNull |= !Made.Always && (Marks & HoldsNull);
    Flow.Effects.push_back(Made);
    if (Made.Always || In.Blocks.size() * In.Blocks.size() > MaxControlFlowWork)
      return;
    auto Leads = [&](BlockId From, BlockId Around) {
      BitVector Reached = Control.reach(From, Around);
      return any_of(
          Blocks, [&](BlockId Id) { return Id != Around && Reached.test(Id); });
    };
    for (auto [Id, Each] : enumerate(In.Blocks))
      if (Each.Exit == ExitKind::Branch && !is_contained(Blocks, Id) &&
          !Leads(0, Id))
        if (bool Then = Leads(Each.Successors[0], Id);
            Then != Leads(Each.Successors[1], Id))
          Flow.Guards.emplace_back(Made.On, Guard{Each.Value, Then});
  }

  /// The event can only see the new handle, and not what the caller gave.
  bool followsCreationIn(const Port &At, const Event &Later) {
    std::vector<BlockId> Blocks;
    for (const Event &Each : Flow.Events)
      if (Each.PassedUp && Graph.find(Each.Node) == At.Node) {
        if (Each.Block == Later.Block)
          return Each.Call < Later.Call;
        Blocks.push_back(Each.Block);
      }
    return !Blocks.empty() && !Control.reach({0}, Blocks).test(Later.Block);
  }

  /// Adds the action if it may happen to the value that the caller gave.
  void describeAction(const Port &At, const SetVector<NodeId> &Held,
                      Action Does) {
    std::optional<Effect> Merged;
    std::vector<BlockId> Certain;
    for (const Event &Each : Flow.Events) {
      NodeId Node = Graph.find(Each.Node);
      if (Each.Did.Does != Does || !Held.contains(Node) || !isPrivate(Node) ||
          followsCreationIn(At, Each))
        continue;
      if (!Merged)
        Merged = Each.Did;
      Merged->Array |= Each.Did.Array;
      Merged->NeedsCommit &= Each.Did.NeedsCommit;
      Merged->Generalized |= Each.Did.Generalized;
      Merged->OnlyAtRoot &= Each.Did.OnlyAtRoot;
      if (Merged->IgnoredWith != Each.Did.IgnoredWith)
        Merged->IgnoredWith = nullptr;
      if (Each.Did.Always && Node == At.Node)
        Certain.push_back(Each.Block);
    }
    if (!Merged)
      return;
    Merged->On = At.At;
    Merged->Array &= At.At.Depth > 0;
    Merged->NeedsCommit &= !(marksIn(Held) & (Committed | Escaped | Shared));
    Merged->Always = !(Graph.marksOf(At.Node) & Replaced) &&
                     !(Merged->Array && isIndexed(At)) && !isAliased(At) &&
                     isUnavoidable(Certain);
    Flow.Effects.push_back(*Merged);
  }

  /// Its pointer may have been made to point somewhere else.
  bool isAliased(const Port &At) {
    return any_of(Ports, [&](const Port &Other) {
      return Other.At.Argument == At.At.Argument
                 ? Other.At.Depth < At.At.Depth &&
                       (Graph.marksOf(Other.Node) & Replaced)
                 : Other.Node == At.Node;
    });
  }

  void describe(const Port &At, bool Inflow) {
    unsigned Own = Graph.marksOf(At.Node);
    if (!isPrivate(At.Node)) {
      Flow.Links.push_back({At.At, Link::Same, At.Node});
      if (At.At.Argument != Slot::Result && !leavesEarlier(At))
        Flow.Summary.Effects.push_back({Action::Adopts, At.At});
      return;
    }
    if (Own & Deallocated)
      Flow.Links.push_back({At.At, Link::Deallocates, NoNode});
    if (Inflow && At.isOutput())
      Flow.Links.push_back({At.At, Link::Out, At.Node});

    SetVector<NodeId> Held = Graph.reach(At.Node, Flow.Number);
    unsigned Marks = marksIn(Held);
    auto Creation = Created.find(At.At);
    if (Marks & Escaped)
      Flow.Effects.push_back(
          {.Does = Action::Adopts, .On = At.At, .Always = false});
    if (At.At.Argument != Slot::Result) {
      if (Marks & Shared) {
        Flow.Links.push_back({At.At, Link::In, At.Node});
        Flow.Summary.Effects.push_back(
            {.Does = Action::Adopts, .On = At.At, .Always = false});
      }
      for (Action Does : {Action::Uses, Action::Commits, Action::Starts,
                          Action::Completes, Action::Releases})
        describeAction(At, Held, Does);
      describeCopies(At, Held);
    }
    if (Creation != Created.end())
      describeCreation(Creation->second, Own);
    else if ((Own & Written) && At.At.Depth > 0 &&
             At.At.Argument != Slot::Result &&
             ((Own & Replaced) || !(Marks & Released)))
      Flow.Effects.push_back(
          {.Does = Action::Writes, .On = At.At, .Always = false});
  }

  /// The pointer that leads to it is itself adopted.
  bool leavesEarlier(const Port &At) const {
    return any_of(Flow.Summary.Effects, [&](const Effect &Each) {
      return Each.On.Argument == At.At.Argument;
    });
  }

  void describeCopies(const Port &From, const SetVector<NodeId> &Held) {
    for (const Port &To : Ports) {
      // Copying a pointer already makes what lies behind it the same.
      auto Implies = [&](const Effect &Each) {
        auto Above = [](Slot A, Slot B) {
          return A.Argument == B.Argument && A.Depth < B.Depth;
        };
        return Each.Does == Action::Copies &&
               ((Above(Each.On, From.At) && Above(Each.To, To.At)) ||
                (Above(Each.To, From.At) && Above(Each.On, To.At)));
      };
      if (&To != &From && To.isOutput() && Held.contains(To.Node) &&
          isPrivate(To.Node) && none_of(Flow.Effects, Implies))
        Flow.Effects.push_back({.Does = Action::Copies,
                                .On = From.At,
                                .To = To.At,
                                .Always = false});
    }
  }

  Frequency frequencyOf(Frequency CallEffects::*What) const {
    std::vector<BlockId> Certain;
    bool Possible = false;
    for (const FunctionFlow::Step &Each : Flow.Steps) {
      // What a caller's own paths go on to see excludes calls that end them.
      if (Each.Callee->NeverReturns && !Flow.Summary.NeverReturns)
        continue;
      Possible |= Each.Callee->*What != Frequency::Never;
      if (Each.Certain && Each.Callee->*What == Frequency::Always)
        Certain.push_back(Each.Block);
    }
    if (!Possible)
      return Frequency::Never;
    return !Flow.Summary.NeverReturns && Control.isUnavoidable(Certain)
               ? Frequency::Always
               : Frequency::Sometimes;
  }

  bool returnsNewMemory() {
    NodeId Memory = Graph.knownPointee(Flow.Result);
    return Memory && isPrivate(Memory) &&
           (Graph.marksOf(Memory) & (Allocated | Escaped)) == Allocated &&
           count_if(Ports,
                    [&](const Port &Each) { return Each.Node == Memory; }) == 1;
  }

  void describeSteps() {
    CallEffects &Summary = Flow.Summary;
    Summary.NeverReturns = Control.exitsIn(Control.reach({0})).none();
    Summary.Getter = In.Getter;
    Summary.Allocates = returnsNewMemory();
    Summary.Finalizes = frequencyOf(&CallEffects::Finalizes);
    Summary.OpensSession = frequencyOf(&CallEffects::OpensSession);
    Summary.NeedsMpi = frequencyOf(&CallEffects::NeedsMpi);
    Summary.Collective = any_of(Flow.Steps, [](const FunctionFlow::Step &Each) {
      return Each.Callee->Collective;
    });
    Summary.Synchronizes =
        any_of(Flow.Steps, [](const FunctionFlow::Step &Each) {
          return Each.Callee->Synchronizes;
        });
    if (Flow.Steps.size() == 1 && !Flow.CallsOthers && wraps(Flow.Steps[0]))
      Summary.Wraps = Flow.Steps[0].Callee->Wraps;
  }

  bool wraps(const FunctionFlow::Step &Only) {
    const Stmt &Call = *Only.Call;
    auto IsParameter = [&](const auto &Numbered) {
      ExprId Id = Numbered.value().Value;
      if (In[Id].Op >= Operator::ToSigned)
        Id = In[Id].Left;
      const Expr &Address = In[In[Id].Left];
      return In[Id].Kind == ExprKind::Load && Address.Kind == ExprKind::Local &&
             static_cast<size_t>(Address.Value) == Numbered.index();
    };
    return Call.Target && Call.Arguments.size() == In.ParameterCount &&
           all_of(enumerate(Call.Arguments), IsParameter) &&
           Control.isUnavoidable(Only.Block) &&
           all_of(In.Blocks, [&](const Block &Each) {
             const Expr &Address = In[In[Each.Value].Left];
             return Each.Exit != ExitKind::Return ||
                    (Address.Kind == ExprKind::Local &&
                     Flow.Statuses.test(Address.Value));
           });
  }

  /// As a wrapper of free does. What looks into the memory may count its users.
  void findDeallocations() {
    if (!Flow.Destroys.empty() || !Flow.Events.empty())
      return;
    for (const Link &Each : Flow.Links)
      if (Each.Way == Link::Deallocates && Each.At.Argument >= 0 &&
          (Each.At.Depth == 1 || (Each.At.Depth == 2 && Flow.Accesses.empty() &&
                                  !isIndexed({Each.At, NoNode}))))
        Flow.Summary.Deallocates.push_back(Each.At);
  }

  void findDestroyedRecords() {
    DenseMap<NodeId, Symbol> Gone;
    for (const Disposal &Each : Flow.Disposals)
      Gone.try_emplace(Graph.find(Each.Memory));
    for (auto [Field, Pointer] : Flow.Accesses) {
      NodeId Object = Graph.knownPointee(Pointer);
      if (auto Entry = Gone.find(Object); Entry != Gone.end())
        Flow.Discards.insert(Entry->second = recordOf(Field));
      if ((Graph.marksOf(Object) & Deallocated) && isPrivate(Object) &&
          any_of(Ports,
                 [&](const Port &Each) {
                   return Each.Node == Object &&
                          Each.At.Argument != Slot::Result;
                 }) &&
          none_of(Ports, [&](const Port &Each) {
            return Each.Node == Object && Each.At.Argument == Slot::Result;
          }))
        Flow.Destroys.insert(recordOf(Field));
    }
    for (Disposal &Each : Flow.Disposals)
      Each.Record = Gone[Graph.find(Each.Memory)];
    erase_if(Flow.Disposals,
             [](const Disposal &Each) { return !Each.Array || !Each.Record; });
  }

  FlowGraph &Graph;
  FunctionFlow &Flow;
  const Function &In;
  ControlFlow Control;
  SmallVector<Port, 16> Ports;
  std::map<Slot, std::vector<std::pair<Effect, BlockId>>> Created;
};

} // namespace

void summarize(Flows &All, FunctionFlow &Flow) { Summarizer(All, Flow).run(); }

} // namespace mpilint::ownership
