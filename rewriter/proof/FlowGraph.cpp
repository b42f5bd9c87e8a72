#include "rewriter/proof/FlowGraph.h"

#include "rewriter/unseen/Alternatives.h"
#include "rewriter/unseen/Conduct.h"
#include "rewriter/unseen/Dispatch.h"
#include "rewriter/unseen/HiddenCode.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

/// Only what no configuration can change: `while (0)`, but not `if (N > 1)`.
std::optional<bool> literalTruth(const Expr &Condition, const Stmt &Branches,
                                 UnitView &Unit) {
  const Expr *Core = Condition.IgnoreParenCasts();
  const auto *Number = dyn_cast<IntegerLiteral>(Core);
  const auto *Truth = dyn_cast<CXXBoolLiteralExpr>(Core);
  // The `while (0)` of a macro comes and goes with its loop.
  bool Together = Core->getBeginLoc().isMacroID() &&
                  Unit.Sources.getFileID(Core->getBeginLoc()) ==
                      Unit.Sources.getFileID(Branches.getBeginLoc());
  if ((!Number && !Truth) ||
      !(Together || Unit.alternatives().isFixed(Condition)))
    return std::nullopt;
  return Number ? !Number->getValue().isZero() : Truth->getValue();
}

const Expr *deallocatedAt(const Node &At, const FlowGraph &Flow) {
  if (const auto *Delete = dyn_cast_or_null<CXXDeleteExpr>(At.Evaluates))
    return Delete->getArgument();
  const FunctionDecl *Callee = At.Call ? At.Call->Callee : nullptr;
  if (!Callee || At.Call->Arguments.empty() || Callee->param_empty() ||
      isa<CXXMethodDecl>(Callee) ||
      !Callee->getParamDecl(0)->getType()->isVoidPointerType())
    return nullptr;
  const auto *Ownership = Callee->getAttr<OwnershipAttr>();
  bool Frees = At.Call->libraryRole() == model::LibraryRole::Deallocates ||
               (Ownership && Ownership->isTakes()) ||
               (At.Call->From == facts::Origin::Program &&
                Flow.fateOf(*Callee, 0).Bits & Fate::Deallocated);
  return Frees ? At.Call->Arguments[0] : nullptr;
}

} // namespace

bool isLoop(const Stmt &Statement) {
  return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Statement);
}

FlowGraph::FlowGraph(UnitView &Unit, const FunctionDecl &Function)
    : Unit(Unit), Function(Function), Body(*Function.getBody()),
      Varied(variationsIn(Function, Unit)),
      Given(Unit.alternatives().switchesOf(Function)),
      Parents(Function.getBody()) {
  if (const FunctionDecl *Pattern = Function.getTemplateInstantiationPattern())
    forEachWithin(Pattern->getBody(), [&](const Stmt &Part) {
      if (const auto *Call = dyn_cast<CallExpr>(&Part);
          Call && (Call->isTypeDependent() || !Call->getDirectCallee()))
        Dependent.insert(Call->getRParenLoc());
    });
  forEachWithin(&Body, [&](const Stmt &Part) {
    Order.try_emplace(&Part, Order.size());
    if (const auto *Declares = dyn_cast<DeclStmt>(&Part))
      for (const Decl *Each : Declares->decls())
        if (const auto *Named = dyn_cast<NamedDecl>(Each);
            Named && !isa<TagDecl>(Named))
          Declarers[Named->getDeclName()].emplace_back(Declares, Named);
    HasLabels |= isa<LabelStmt>(Part);
    if (const auto *Reference = dyn_cast<DeclRefExpr>(&Part))
      References[Reference->getDecl()->getCanonicalDecl()].push_back(Reference);
  });
  CFG::BuildOptions Options;
  Options.setAllAlwaysAdd();
  Options.AddImplicitDtors = true;
  Options.PruneTriviallyFalseEdges = false;
  Cfg = CFG::buildCFG(&Function, Function.getBody(), &Unit.Context, Options);
  if (!Cfg) {
    Invalid = "the function's flow of control is not understood";
    return;
  }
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
  addVariations();
  addThrows();
  Incoming.resize(Nodes.size());
  for (auto [Id, Each] : llvm::enumerate(Nodes))
    for (const Edge &Step : Each.Out)
      Incoming[Step.To].push_back(Id);
}

/// Another instantiation, in any file, may call another function.
CallView FlowGraph::viewOfTemplate(const Stmt &Part, CallView Call) const {
  const auto *Plain = dyn_cast<CallExpr>(&Part);
  return Plain && Call.From == facts::Origin::Program &&
                 Dependent.contains(Plain->getRParenLoc())
             ? CallView{.Arguments = Call.Arguments}
             : Call;
}

const Activity &FlowGraph::activityOf(NodeId Id) const {
  static const Activity Nothing;
  const Node &At = Nodes[Id];
  if (!At.Evaluates && !At.Call)
    return Nothing;
  if (auto Known = Activities.find(&At); Known != Activities.end())
    return Known->second;
  Activity Own;
  // A summary is reason enough to be careful, and spares a parse.
  if (At.Call && At.Call->Effects && At.Call->Effects->TouchesAnything &&
      !At.Call->Callee->hasBody())
    Own.raise(Risk::Pointer);
  else if (At.Evaluates && (!At.Call || At.Call->Callee))
    noteActivity(*At.Evaluates, Own, Unit);
  else
    noteCallee(At.Call->Callee, Own, Unit);
  // Clang's CFG has no node for these, or has it too early.
  const Stmt *Parent = At.Evaluates ? parentOf(*At.Evaluates) : nullptr;
  while (isa_and_nonnull<ParenExpr, CXXBindTemporaryExpr,
                         MaterializeTemporaryExpr>(Parent))
    Parent = parentOf(*Parent);
  if (isa_and_nonnull<ExprWithCleanups>(Parent))
    forEachEvaluated(Parent, [&](const Stmt &Part) {
      if (isa<CXXBindTemporaryExpr>(Part))
        noteActivity(Part, Own, Unit);
      return true;
    });
  if (At.Call)
    for (const Expr *Argument : At.Call->Arguments)
      if (isa_and_nonnull<CXXDefaultArgExpr>(Argument))
        forEachEvaluated(Argument, [&](const Stmt &Part) {
          noteActivity(Part, Own, Unit);
          return true;
        });
  Own = Unit.conduct().resolve(std::move(Own));
  if (!std::ranges::includes(Given, Own.Needs)) {
    Own.raise(Risk::Finalizes);
    Own.Varies = true;
  }
  return Activities[&At] = std::move(Own);
}

const Activity &FlowGraph::activityOf(const HiddenText &Code) const {
  if (auto Known = Activities.find(&Code); Known != Activities.end())
    return Known->second;
  Activity Own;
  noteHiddenActivity(Code.Text, Function, Own, Unit);
  return Activities[&Code] = Unit.conduct().resolve(std::move(Own));
}

Fate FlowGraph::fateOf(const FunctionDecl &Callee, int Slot) const {
  return Unit.conduct().fateOf(Callee, Slot, Given);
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
  Next.Deallocates = deallocatedAt(Next, *this);
  if (Next.Deallocates)
    Deallocations.push_back(Id);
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
      if (!isWithin(Part, Body))
        continue;
      std::optional<CallView> Call = sureViewOf(*Part, Unit);
      add({.Within = Part,
           .Evaluates = Part,
           .Call = Call ? viewOfTemplate(*Part, *Call) : Call});
    } else if (auto Dies = Element.getAs<CFGAutomaticObjDtor>()) {
      const auto *Destructor = Dies->getDestructorDecl(Unit.Context);
      add({.Within = Dies->getTriggerStmt(),
           .Call = Destructor ? Unit.viewOf(*Destructor) : CallView()});
    } else if (auto Cleanup = Element.getAs<CFGCleanupFunction>()) {
      // Clang does not say which jump runs it.
      const Stmt *Jump = Block.getTerminatorStmt();
      if (Nodes.size() > First && isa<ReturnStmt>(Nodes.back().Within))
        Jump = Nodes.back().Within;
      if (!Jump || !isJump(*Jump))
        for (auto [Declares, Each] :
             Declarers[Cleanup->getVarDecl()->getDeclName()])
          Jump = Each == Cleanup->getVarDecl() ? parentOf(*Declares) : Jump;
      add({.Within = Jump, .Call = Unit.viewOf(*Cleanup->getFunctionDecl())});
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
    // People switch `if (0)` on.
    bool Dead =
        Condition && literalTruth(*Condition, *Terminator, Unit) == !Holds;
    if (Dead && isLoop(*Terminator))
      continue;
    const CFGBlock *Next = Adjacent.getReachableBlock();
    // A switch over every enumerator can still be given another value.
    if (!Next && isa_and_nonnull<SwitchStmt>(Terminator))
      Next = Adjacent.getPossiblyUnreachableBlock();
    while (Next && !Spans[Next->getBlockID()])
      Next = Next->succ_empty() ? nullptr
                                : Next->succ_begin()->getReachableBlock();
    if (Next)
      connect(Own->Last, {.To = Spans[Next->getBlockID()]->First,
                          .Condition = Dead ? nullptr : Condition,
                          .Holds = Holds,
                          .Aside = Dead});
  }
}

void FlowGraph::addThrows() {
  for (Node &Each : Nodes) {
    // An MPI call throws if its error handler does.
    if (Each.Call ? Each.Call->From == facts::Origin::Inert
                  : Each.Hidden.empty() &&
                        !isa_and_nonnull<CXXNewExpr, CXXDynamicCastExpr>(
                            Each.Evaluates))
      continue;
    for (const Stmt *Inner = Each.Within; Inner; Inner = parentOf(*Inner)) {
      const auto *Try = dyn_cast_or_null<CXXTryStmt>(parentOf(*Inner));
      if (!Try || Try->getTryBlock() != Inner)
        continue;
      for (unsigned Index = 0; Index < Try->getNumHandlers(); ++Index)
        if (std::optional<NodeId> Handler = nodeOf(*Try->getHandler(Index)))
          Each.Out.push_back({.To = *Handler, .Throws = true, .Aside = true});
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
  // Of the declarations that enclose the gap, the last is the innermost.
  if (auto Same = Declarers.find(Variable.getDeclName());
      Same != Declarers.end())
    for (auto [Declares, Each] : Same->second) {
      const Stmt *Scope = parentOf(*Declares);
      while (isa<LabelStmt, SwitchCase>(Scope))
        Scope = parentOf(*Scope);
      bool AtItsEnd = Room.Where == Side::End && Room.Of == Scope;
      bool Earlier = orderOf(*Declares) < orderOf(*Room.Of) ||
                     (Room.Where == Side::After && Room.Of == Declares);
      if (AtItsEnd || (Earlier && isWithin(Room.Of, *Scope)))
        Found = Each;
    }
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
