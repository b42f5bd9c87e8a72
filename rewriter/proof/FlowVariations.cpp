// Attaches what other configurations have, and what the graph cannot show, to
// the nodes of a function's flow graph.

#include "rewriter/proof/FlowGraph.h"
#include "rewriter/unseen/Alternatives.h"
#include "rewriter/unseen/HiddenCode.h"

#include "clang/AST/StmtOpenMP.h"

using namespace clang;

namespace mpilint::rewriter {

class VariationPlacer {
public:
  explicit VariationPlacer(FlowGraph &Flow)
      : Flow(Flow), Unit(Flow.Unit), Nodes(Flow.Nodes) {}

  void run() {
    for (auto [Id, Each] : llvm::enumerate(Nodes)) {
      for (const Edge &Step : Each.Out)
        if (Nodes[Step.To].Room)
          IntoGap[Step.To].push_back(Id);
      if (!Each.Within || Each.Room)
        continue;
      const auto *Value = dyn_cast<Expr>(Each.Within);
      Each.MayVanish = Unit.alternatives().mayVanish(
          Value ? Value->getExprLoc() : Each.Within->getBeginLoc());
      const Stmt *Whole = Flow.parentOf(*Each.Within);
      NodesOf[isa<DeclStmt>(Each.Within) && isa<DeclStmt>(Whole) ? Whole
                                                                 : Each.Within]
          .push_back(Id);
    }
    for (NodeId Id = 0, Count = Nodes.size(); Id < Count; ++Id)
      addBypass(Id);
    forEachEvaluated(&Flow.Body, [&](const Stmt &Part) {
      noteConstruct(Part);
      return true;
    });
    for (const Pragma &Each : Flow.Varied.Pragmas)
      if (Spot At = locate(Each.Offset); !At.Between || At.Next)
        Flow.Obscure.push_back(
            {Each.Defers ? Obscurity::Deferred : Obscurity::InPlace,
             At.Between ? At.Next : At.In, Each.Offset});
    for (const HiddenText &Each : Flow.Varied.Hidden)
      place(Each);
  }

private:
  /// The innermost statement around an offset. In a block, its neighbours.
  struct Spot {
    const Stmt *In = nullptr;
    bool Between = false;
    const Stmt *Next = nullptr;
    ArrayRef<const Stmt *> Earlier, Later;
  };

  unsigned beginOf(const Stmt &Part) const {
    return Unit.offsetOf(Part.getBeginLoc());
  }

  /// The statements in it that the file shows apart from it.
  ArrayRef<const Stmt *> partsOf(const Stmt &Whole) {
    auto [Known, IsNew] = Parts.try_emplace(&Whole);
    if (IsNew && !isa<Expr>(Whole))
      for (const Stmt *Each : Whole.children())
        if (Each &&
            (Flow.isStatement(*Each) || isa<CompoundStmt, CXXCatchStmt>(Each) ||
             isa<AttributedStmt>(Whole)) &&
            (Whole.getBeginLoc().isFileID() || beginOf(*Each) > beginOf(Whole)))
          Known->second.push_back(Each);
    return Known->second;
  }

  Spot locate(unsigned Offset) {
    for (const Stmt *In = &Flow.Body;;) {
      ArrayRef<const Stmt *> All = partsOf(*In);
      size_t Count =
          llvm::partition_point(
              All, [&](const Stmt *Each) { return beginOf(*Each) <= Offset; }) -
          All.begin();
      if (Count > 0 && Offset < Unit.endOffsetOf(*All[Count - 1])) {
        In = All[Count - 1];
        continue;
      }
      const auto *Case = dyn_cast<SwitchCase>(In);
      bool Between = In->getBeginLoc().isFileID() &&
                     (isa<CompoundStmt, LabelStmt>(In) ||
                      (Case && Offset > Unit.offsetOf(Case->getColonLoc())));
      return {In, Between, Count < All.size() ? All[Count] : nullptr,
              All.take_front(Count), All.drop_front(Count)};
    }
  }

  /// With Own, not those of the statements that it shows apart.
  std::vector<NodeId> nodesIn(const Stmt &Whole, bool Own) {
    std::vector<NodeId> Found;
    ArrayRef<const Stmt *> Apart =
        Own ? partsOf(Whole) : ArrayRef<const Stmt *>();
    forEachEvaluated(&Whole, [&](const Stmt &Part) {
      if (llvm::is_contained(Apart, &Part))
        return false;
      llvm::append_range(Found, NodesOf.lookup(&Part));
      return true;
    });
    return Found;
  }

  void noteConstruct(const Stmt &Part) {
    const auto *If = dyn_cast<IfStmt>(&Part);
    const auto *Call = dyn_cast<CallExpr>(&Part);
    if (If && If->isConstexpr() && Flow.Function.isTemplateInstantiation())
      Flow.Obscure.push_back({Obscurity::InPlace, If, beginOf(*If)});
    if (isUnderstood(Part) || isa<CapturedStmt>(Part) ||
        (isa<OMPExecutableDirective>(Part) && Part.getBeginLoc().isFileID()))
      return;
    if (Call && !isa<CUDAKernelCallExpr>(Call))
      Flow.Invalid = "the function calls setjmp, so its flow is not known";
    else if (isa<IndirectGotoStmt, AddrLabelExpr, CoroutineBodyStmt>(Part))
      Flow.Invalid = "the function's flow of control is not understood";
    else if (const Stmt *Whole = Flow.statementOf(Part))
      Flow.Obscure.push_back({Obscurity::Deferred, Whole, beginOf(*Whole)});
  }

  /// Where a jump that some configuration lacks would not be taken.
  void addBypass(NodeId Id) {
    const Stmt *Jump = Nodes[Id].Room ? nullptr : Nodes[Id].Within;
    if (!Jump || !(Nodes[Id].Stops || (isJump(*Jump) && !Nodes[Id].Call)))
      return;
    const Branch *Under = Flow.Varied.branchAt(beginOf(*Jump));
    bool InMacro = Nodes[Id].MayVanish;
    if (!Under && !InMacro)
      return;
    NodeId To = FlowGraph::Exit;
    for (const Stmt *Part = Flow.statementOf(*Jump); Part;
         Part = Flow.parentOf(*Part)) {
      if (std::optional<NodeId> After = Flow.nodeOf({Side::After, Part})) {
        // The way past it is there already.
        if (Flow.Varied.branchAt(beginOf(*Part)) == Under &&
            (!InMacro || Unit.alternatives().mayVanish(Part->getBeginLoc())))
          return;
        To = *After;
        break;
      }
      const Stmt *Parent = Flow.parentOf(*Part);
      if (const Stmt *Next = Parent ? nextWithNodes(*Part, *Parent) : nullptr) {
        Nodes[Id].CannotBeLeftOut = !isa<LabelStmt, SwitchCase>(Next);
        To = Nodes[Id].CannotBeLeftOut ? To : *Flow.nodeOf(*Next);
        break;
      }
      Nodes[Id].CannotBeLeftOut |= Parent && isLoop(*Parent);
    }
    link(Id, {.To = To, .Aside = true, .Bypasses = true});
  }

  const Stmt *nextWithNodes(const Stmt &Part, const Stmt &Parent) {
    if (!isa<CompoundStmt>(Parent))
      return nullptr;
    auto Siblings = Parent.children();
    for (const Stmt *Each : llvm::make_range(
             std::next(llvm::find(Siblings, &Part)), Siblings.end()))
      if (!nodesIn(*Each, /*Own=*/false).empty())
        return Each;
    return nullptr;
  }

  void link(NodeId From, Edge Step) {
    Nodes[From].Out.push_back(Step);
    if (Nodes[Step.To].Room)
      IntoGap[Step.To].push_back(From);
  }

  /// A new node on every way into the gap.
  NodeId nodeBefore(NodeId Gap) {
    auto [Known, IsNew] = BeforeGap.try_emplace(Gap, Nodes.size());
    if (!IsNew)
      return Known->second;
    for (NodeId From : IntoGap[Gap])
      for (Edge &Step : Nodes[From].Out)
        Step.To = Step.To == Gap ? Known->second : Step.To;
    return Flow.add({.Within = Nodes[Gap].Within, .Out = {{Gap}}});
  }

  /// The nodes at which code that stands between statements would run.
  std::vector<NodeId> nodesAt(const Spot &At) {
    for (const Stmt *Each : llvm::reverse(At.Earlier)) {
      if (Flow.nodeOf({Side::After, Each}))
        break;
      // Only another configuration gets past that statement.
      if (std::vector<NodeId> Found = nodesIn(*Each, false); !Found.empty())
        return Found;
    }
    for (const Stmt *Each : At.Later)
      if (std::optional<NodeId> Gap = Flow.nodeOf({Side::Before, Each}))
        return {nodeBefore(*Gap)};
    if (std::optional<NodeId> Gap = Flow.nodeOf({Side::End, At.In}))
      return {nodeBefore(*Gap)};
    return nodesFor(*At.In);
  }

  /// Its own, or else those that run where it stands.
  std::vector<NodeId> nodesFor(const Stmt &Whole) {
    std::vector<NodeId> Found = nodesIn(Whole, /*Own=*/true);
    // A free may come between the value and the return.
    if (const auto *Return = dyn_cast<ReturnStmt>(&Whole);
        Return && Return->getRetValue() && Whole.getBeginLoc().isFileID())
      Found = nodesIn(*Return->getRetValue(), /*Own=*/false);
    const Stmt *Parent = Flow.parentOf(Whole);
    if (!Found.empty() || !Parent)
      return Found;
    if (!isa<CompoundStmt>(Parent) || Parent->getBeginLoc().isMacroID())
      return nodesFor(*Parent);
    ArrayRef<const Stmt *> All = partsOf(*Parent);
    size_t Index = llvm::find(All, &Whole) - All.begin();
    return nodesAt({Parent, true, nullptr, All.take_front(Index),
                    All.drop_front(Index + 1)});
  }

  void place(const HiddenText &Code) {
    Spot At = locate(Code.Begin);
    bool Simple = partsOf(*At.In).empty();
    bool Heads = !Simple && At.In->getBeginLoc().isMacroID();
    bool Fits =
        At.Between ? Code.Fits.BetweenStatements
        : Simple || (isa<IfStmt>(At.In) && beginOf(*At.In) == Code.Begin)
            ? Code.Fits.Balanced
            : Code.Fits.InExpression;
    if (!Fits || (Heads && beginOf(*At.In) == Code.Begin))
      Flow.Obscure.push_back(
          {Obscurity::Tangled, At.In, Code.Begin, Code.Under});
    if (Code.Text.empty())
      return;
    std::vector<NodeId> Hosts = !Fits        ? nodesIn(*At.In, /*Own=*/false)
                                : At.Between ? nodesAt(At)
                                             : nodesFor(*At.In);
    // A macro can be several statements.
    const Stmt *Parent = Flow.parentOf(*At.In);
    if (Parent && Simple && At.In->getBeginLoc().isMacroID())
      for (const Stmt *Each : twinsOf(*At.In, *Parent))
        llvm::append_range(Hosts, nodesIn(*Each, /*Own=*/true));
    if (Hosts.empty() && !Fits)
      Hosts = nodesFor(*At.In);
    std::vector<NodeId> Targets = jumpsOf(Code, *At.In);
    for (NodeId Id : Hosts) {
      Nodes[Id].Hidden.push_back(&Code);
      for (NodeId To : Targets)
        link(Id, {.To = To, .Aside = true, .By = &Code});
    }
    // It may run later, with the lambda that holds it.
    if (Simple)
      forEachWithin(At.In, [&](const Stmt &Part) {
        if (isa<LambdaExpr>(Part) && beginOf(Part) < Code.Begin &&
            Code.Begin < Unit.endOffsetOf(Part) &&
            cast<LambdaExpr>(Part).getCaptureDefault() != LCD_None)
          Flow.Obscure.push_back({Obscurity::Deferred, At.In, Code.Begin});
      });
  }

  /// The earlier statements that come from the same use of a macro.
  ArrayRef<const Stmt *> twinsOf(const Stmt &Last, const Stmt &Parent) {
    ArrayRef<const Stmt *> All = partsOf(Parent);
    All = All.drop_front(llvm::partition_point(All,
                                               [&](const Stmt *Each) {
                                                 return beginOf(*Each) <
                                                        beginOf(Last);
                                               }) -
                         All.begin());
    return All.take_until([&](const Stmt *Each) { return Each == &Last; });
  }

  std::vector<NodeId> jumpsOf(const HiddenText &Code, const Stmt &In) {
    llvm::SetVector<NodeId, std::vector<NodeId>> Targets;
    for (auto [Index, Word] : llvm::enumerate(Code.Text)) {
      std::optional<NodeId> To;
      if (Word == "return" || Word == "throw")
        To = FlowGraph::Exit;
      else if (Word == "goto")
        To = labelFor(wordAt(Code.Text, Index + 1), Code.Text);
      else if (Word == "break" || Word == "continue")
        To = leaves(In, Word == "break");
      else
        continue;
      if (To)
        Targets.insert(*To);
      else
        Flow.Invalid = "code that this configuration leaves out jumps to a "
                       "place that is not known";
    }
    return Targets.takeVector();
  }

  std::optional<NodeId> labelFor(StringRef Name, WordSpan Text) {
    for (const NamedDecl *Each : Unit.lookUp(Name, &Flow.Function))
      if (const auto *Label = dyn_cast<LabelDecl>(Each);
          Label && Label->getStmt())
        return Flow.nodeOf(*Label->getStmt());
    for (auto [Index, Word] : llvm::enumerate(Text))
      if (Word == Name && wordAt(Text, Index + 1) == ":")
        return FlowGraph::Exit;
    return std::nullopt;
  }

  /// The exit if nothing is there to leave: the text then has its own loop.
  std::optional<NodeId> leaves(const Stmt &In, bool Breaks) {
    for (const Stmt *Part = &In; Part; Part = Flow.parentOf(*Part)) {
      if (!isLoop(*Part) && !(Breaks && isa<SwitchStmt>(Part)))
        continue;
      const auto *Do = dyn_cast<DoStmt>(Part);
      const Stmt *Body =
          Do ? Do->getBody() : llvm::to_vector(Part->children()).back();
      return Flow.nodeOf({Side::After, Breaks ? Part : Body});
    }
    return FlowGraph::Exit;
  }

  FlowGraph &Flow;
  UnitView &Unit;
  std::vector<Node> &Nodes;
  llvm::DenseMap<const Stmt *, std::vector<NodeId>> NodesOf;
  std::map<const Stmt *, std::vector<const Stmt *>> Parts;
  llvm::DenseMap<NodeId, std::vector<NodeId>> IntoGap;
  llvm::DenseMap<NodeId, NodeId> BeforeGap;
};

void FlowGraph::addVariations() {
  if (!Varied.Readable)
    Invalid = "an included file or a macro hides what the function does in "
              "other configurations";
  else
    VariationPlacer(*this).run();
}

bool FlowGraph::hidesJump(const Stmt &Part) const {
  unsigned Begin = Unit.offsetOf(Part.getBeginLoc()),
           End = Unit.endOffsetOf(Part);
  return llvm::any_of(Varied.Hidden, [&](const HiddenText &Each) {
    return Each.Begin < End && Each.End > Begin && hasJump(Each.Text);
  });
}

} // namespace mpilint::rewriter
