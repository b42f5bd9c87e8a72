#include "rewriter/FlowGraph.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

/// Only what no configuration can change: `while (0)`, but not `if (N > 1)`.
std::optional<bool> literalTruth(const Expr &Condition) {
  const Expr *Core = Condition.IgnoreParenCasts();
  if (const auto *Number = dyn_cast<IntegerLiteral>(Core))
    return !Number->getValue().isZero();
  if (const auto *Truth = dyn_cast<CXXBoolLiteralExpr>(Core))
    return Truth->getValue();
  return std::nullopt;
}

bool declaresName(const Stmt *Statement, const VarDecl &Variable,
                  const Decl *&Found) {
  const auto *Declares = dyn_cast_or_null<DeclStmt>(Statement);
  if (!Declares)
    return false;
  for (const Decl *Each : Declares->decls())
    if (const auto *Named = dyn_cast<NamedDecl>(Each);
        Named && !isa<TagDecl>(Named) &&
        Named->getDeclName() == Variable.getDeclName())
      Found = Each;
  return Found != nullptr;
}

} // namespace

bool isLoop(const Stmt &Statement) {
  return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Statement);
}

FlowGraph::FlowGraph(UnitView &Unit, const FunctionDecl &Function)
    : Unit(Unit), Function(Function), Body(*Function.getBody()),
      Parents(Function.getBody()) {
  forEachWithin(&Body, [&](const Stmt &Part) {
    HasLabels |= isa<LabelStmt>(Part);
    if (const auto *Reference = dyn_cast<DeclRefExpr>(&Part))
      References[Reference->getDecl()->getCanonicalDecl()].push_back(Reference);
  });
  CFG::BuildOptions Options;
  Options.setAllAlwaysAdd();
  Options.AddImplicitDtors = true;
  Options.PruneTriviallyFalseEdges = false;
  Cfg = CFG::buildCFG(&Function, Function.getBody(), &Unit.Context, Options);
  if (!Cfg)
    return;
  for (auto [Part, Whole] : Cfg->synthetic_stmts())
    Parents.setParent(Part, Whole);
  Nodes.resize(2);
  std::vector<std::optional<Span>> Spans(Cfg->getNumBlockIDs());
  for (const CFGBlock *Block : *Cfg)
    Spans[Block->getBlockID()] = addBlock(*Block);
  Spans[Cfg->getEntry().getBlockID()] = {Entry, Entry};
  Spans[Cfg->getExit().getBlockID()] = {Exit, Exit};
  for (const CFGBlock *Block : *Cfg)
    addBranches(*Block, Spans);
  addThrows();
  Incoming.resize(Nodes.size());
  for (auto [Id, Each] : llvm::enumerate(Nodes))
    for (const Edge &Step : Each.Out)
      Incoming[Step.To].push_back(Id);
  findQuietEnds();
}

void FlowGraph::findQuietEnds() {
  MayEndQuietly.resize(Nodes.size());
  SmallVector<NodeId> Pending;
  for (auto [Id, Each] : llvm::enumerate(Nodes))
    if (Each.Out.empty())
      Pending.push_back(Id);
  while (!Pending.empty()) {
    NodeId Id = Pending.pop_back_val();
    const std::optional<CallView> &Call = Nodes[Id].Call;
    if (MayEndQuietly.test(Id) ||
        (Call && Call->Effects &&
         Call->Effects->NeedsMpi == program::Frequency::Always))
      continue;
    MayEndQuietly.set(Id);
    llvm::append_range(Pending, Incoming[Id]);
  }
}

NodeId FlowGraph::add(Node Next) {
  NodeId Id = Nodes.size();
  if (Next.Evaluates)
    Evaluations[Next.Evaluates] = Id;
  if (const auto *Declares = dyn_cast_or_null<DeclStmt>(Next.Evaluates))
    for (const Decl *Each : Declares->decls())
      Declarations[Each] = Id;
  Next.Stops |=
      Next.Call && Next.Call->Effects && Next.Call->Effects->NeverReturns;
  Nodes.push_back(std::move(Next));
  return Id;
}

std::optional<FlowGraph::Span> FlowGraph::addBlock(const CFGBlock &Block) {
  NodeId First = Nodes.size();
  if (const Stmt *Label = Block.getLabel())
    add({.Within = Label, .Evaluates = Label});
  for (const CFGElement &Element : Block) {
    if (auto Plain = Element.getAs<CFGStmt>()) {
      const Stmt *Part = Plain->getStmt();
      if (isWithin(Part, Body))
        add({.Within = Part, .Evaluates = Part, .Call = Unit.viewOf(*Part)});
    } else if (auto Dies = Element.getAs<CFGAutomaticObjDtor>()) {
      if (const auto *Destructor = Dies->getDestructorDecl(Unit.Context))
        add({.Within = Dies->getTriggerStmt(),
             .Call = Unit.viewOf(*Destructor)});
    }
  }
  if (Block.hasNoReturnElement() && First != Nodes.size())
    Nodes.back().Stops = true;
  else if (const Stmt *Terminator = Block.getTerminatorStmt())
    add({.Within = Terminator});
  if (First == Nodes.size())
    return std::nullopt;
  return Span{First, static_cast<NodeId>(Nodes.size() - 1)};
}

void FlowGraph::addBranches(const CFGBlock &Block,
                            ArrayRef<std::optional<Span>> Spans) {
  std::optional<Span> Own = Spans[Block.getBlockID()];
  if (!Own)
    return;
  for (NodeId Id = Own->First; Id < Own->Last; ++Id)
    connect(Id, {Id + 1});
  const Stmt *Terminator = Block.getTerminatorStmt();
  const Expr *Condition = nullptr;
  if (Terminator && Block.succ_size() == 2 &&
      !isa<SwitchStmt, CXXTryStmt, GCCAsmStmt>(Terminator))
    Condition = Block.getLastCondition();
  for (auto [Index, Adjacent] : llvm::enumerate(Block.succs())) {
    bool Holds = Index == 0;
    if (Condition && literalTruth(*Condition) == !Holds)
      continue;
    const CFGBlock *Next = Adjacent.getReachableBlock();
    // A switch over every enumerator can still be given another value.
    if (!Next && isa_and_nonnull<SwitchStmt>(Terminator))
      Next = Adjacent.getPossiblyUnreachableBlock();
    while (Next && !Spans[Next->getBlockID()])
      Next = Next->succ_empty() ? nullptr
                                : Next->succ_begin()->getReachableBlock();
    if (Next)
      connect(Own->Last, {Spans[Next->getBlockID()]->First, Condition, Holds});
  }
}

void FlowGraph::addThrows() {
  for (Node &Each : Nodes) {
    if (!Each.Call || Each.Call->From == facts::Origin::Mpi ||
        Each.Call->From == facts::Origin::Inert)
      continue;
    for (const Stmt *Inner = Each.Within; Inner; Inner = parentOf(*Inner)) {
      const auto *Try = dyn_cast_or_null<CXXTryStmt>(parentOf(*Inner));
      if (!Try || Try->getTryBlock() != Inner)
        continue;
      for (unsigned Index = 0; Index < Try->getNumHandlers(); ++Index)
        if (std::optional<NodeId> Handler = nodeOf(*Try->getHandler(Index)))
          Each.Out.push_back({.To = *Handler, .Throws = true});
    }
  }
}

std::vector<Gap> FlowGraph::gapsBetween(const Node &From,
                                        const Node &To) const {
  SmallVector<const Stmt *, 16> Left, Entered;
  for (const Stmt *Part = From.Within; Part; Part = parentOf(*Part))
    Left.push_back(Part);
  for (const Stmt *Part = To.Within; Part; Part = parentOf(*Part))
    Entered.push_back(Part);
  while (!Left.empty() && !Entered.empty() && Left.back() == Entered.back()) {
    Left.pop_back();
    Entered.pop_back();
  }

  std::vector<Gap> Crossed;
  const Stmt *Origin = From.Within;
  if (isa_and_nonnull<ReturnStmt, GotoStmt, IndirectGotoStmt, ContinueStmt,
                      CXXThrowExpr, CXXTryStmt>(Origin))
    return Crossed;
  bool Breaking = isa_and_nonnull<BreakStmt>(Origin);
  for (const Stmt *Part : Left) {
    Breaking = Breaking && !isLoop(*Part) && !isa<SwitchStmt>(Part);
    if (Breaking)
      continue;
    if (isa<CompoundStmt>(Part) && Part != Origin)
      Crossed.push_back({Side::End, Part});
    if (const auto *If = dyn_cast<IfStmt>(Part);
        If && !If->getElse() && !isWithin(Origin, *If->getThen()))
      Crossed.push_back({Side::Else, Part});
    if (isStatement(*Part))
      Crossed.push_back({Side::After, Part});
  }
  // What runs at a closing brace is a destructor.
  if (isa_and_nonnull<CompoundStmt>(To.Within) && !Left.empty() &&
      Entered.empty())
    Crossed.push_back({Side::End, To.Within});
  if (!isa_and_nonnull<SwitchStmt>(Origin) || !Left.empty())
    for (const Stmt *Part : llvm::reverse(Entered))
      if (isStatement(*Part))
        Crossed.push_back({Side::Before, Part});
  if (isa_and_nonnull<ReturnStmt>(To.Evaluates) && Entered.empty())
    Crossed.push_back({Side::Result, To.Evaluates});
  return Crossed;
}

void FlowGraph::connect(NodeId From, Edge Step) {
  if (Nodes[From].Stops)
    return;
  NodeId To = Step.To;
  auto Link = [&](NodeId Next) {
    Step.To = Next;
    if (!Nodes[From].Room ||
        llvm::none_of(Nodes[From].Out, [&](Edge E) { return E.To == Next; }))
      Nodes[From].Out.push_back(Step);
    From = Next;
    Step = {};
  };
  for (Gap Room : gapsBetween(Nodes[From], Nodes[To])) {
    auto [Known, IsNew] = Gaps.try_emplace(Room, Nodes.size());
    bool Inside = Room.Where != Side::Before && Room.Where != Side::After;
    if (IsNew)
      add({.Within = Inside ? Room.Of : parentOf(*Room.Of), .Room = Room});
    Link(Known->second);
  }
  Link(To);
}

template <typename Table, typename Key>
static std::optional<NodeId> lookUp(const Table &Known, const Key &Wanted) {
  auto Found = Known.find(Wanted);
  return Found == Known.end() ? std::nullopt : std::optional(Found->second);
}

std::optional<NodeId> FlowGraph::nodeOf(const Stmt &Evaluated) const {
  return lookUp(Evaluations, &Evaluated);
}

std::optional<NodeId> FlowGraph::nodeOf(Gap Room) const {
  return lookUp(Gaps, Room);
}

std::optional<NodeId> FlowGraph::nodeOf(const VarDecl &Declared) const {
  return lookUp(Declarations, &Declared);
}

bool FlowGraph::isWithin(const Stmt *Inner, const Stmt &Outer) const {
  while (Inner && Inner != &Outer)
    Inner = parentOf(*Inner);
  return Inner != nullptr;
}

bool FlowGraph::isStatement(const Stmt &Part) const {
  const Stmt *Parent = parentOf(Part);
  if (!Parent)
    return false;
  if (const auto *If = dyn_cast<IfStmt>(Parent))
    return &Part == If->getThen() || &Part == If->getElse();
  if (const auto *Do = dyn_cast<DoStmt>(Parent))
    return &Part == Do->getBody();
  if (const auto *Case = dyn_cast<SwitchCase>(Parent))
    return &Part == Case->getSubStmt();
  if (isLoop(*Parent))
    return &Part == llvm::to_vector(Parent->children()).back();
  return isa<CompoundStmt, LabelStmt>(Parent);
}

const Stmt *FlowGraph::statementOf(const Stmt &Part) const {
  const Stmt *Outer = &Part;
  while (Outer && !isStatement(*Outer))
    Outer = parentOf(*Outer);
  return Outer;
}

const Stmt &FlowGraph::scopeOf(const VarDecl &Variable) const {
  std::optional<NodeId> Declared = nodeOf(Variable);
  const Stmt *Scope = Declared ? Nodes[*Declared].Within : nullptr;
  while (isa_and_nonnull<DeclStmt, LabelStmt, SwitchCase>(Scope))
    Scope = parentOf(*Scope);
  return Scope ? *Scope : Body;
}

bool FlowGraph::isVisible(const VarDecl &Variable, Gap Room) const {
  const Decl *Found = nullptr;
  const Stmt *Child = Room.Where == Side::End ? nullptr : Room.Of;
  if (Room.Where == Side::After)
    declaresName(Child, Variable, Found);
  for (const Stmt *Scope = Child ? parentOf(*Child) : Room.Of; Scope && !Found;
       Child = std::exchange(Scope, parentOf(*Scope)))
    for (const Stmt *Earlier : Scope->children())
      if ((Child && Earlier == Child) || declaresName(Earlier, Variable, Found))
        break;
  for (const ParmVarDecl *Parameter : Function.parameters())
    if (!Found && Parameter->getDeclName() == Variable.getDeclName())
      Found = Parameter;
  if (Found)
    return Found->getCanonicalDecl() == Variable.getCanonicalDecl();
  return Variable.isFileVarDecl() &&
         Unit.Sources.isBeforeInTranslationUnit(
             Variable.getCanonicalDecl()->getLocation(), Body.getBeginLoc());
}

bool FlowGraph::isBypassed(const VarDecl &Variable) const {
  const Stmt &Scope = scopeOf(Variable);
  auto InScope = [&](const Stmt *Part) {
    return isWithin(Part, Scope) &&
           Unit.Sources.isBeforeInTranslationUnit(Variable.getLocation(),
                                                  Part->getBeginLoc());
  };
  return llvm::any_of(Nodes, [&](const Node &Each) {
    return !Each.Room &&
           isa_and_nonnull<GotoStmt, IndirectGotoStmt, SwitchStmt>(
               Each.Within) &&
           !InScope(Each.Within) && llvm::any_of(Each.Out, [&](Edge Step) {
             const Stmt *Label = Nodes[Step.To].Evaluates;
             return isa_and_nonnull<LabelStmt, SwitchCase>(Label) &&
                    InScope(Label);
           });
  });
}

ArrayRef<const DeclRefExpr *>
FlowGraph::referencesTo(const VarDecl &Variable) const {
  auto Found = References.find(Variable.getCanonicalDecl());
  if (Found == References.end())
    return {};
  return Found->second;
}

} // namespace mpilint::rewriter
