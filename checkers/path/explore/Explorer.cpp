#include "checkers/path/explore/Explorer.h"

#include "checkers/path/Leaks.h"
#include "checkers/path/Members.h"
#include "checkers/path/explore/Widening.h"

#include "clang/AST/ParentMap.h"

namespace mpilint::path {
namespace {

/// In statements evaluated. The budget grows with the size of the function, and
/// of each callee that it enters.
constexpr unsigned BaseBudget = 8000;
constexpr unsigned BudgetPerElement = 48;
constexpr unsigned MostBlocks = 3000;
/// How many paths may pass a join with a handle in the same state.
constexpr unsigned MostPathsForAssumptions = 3;
constexpr unsigned MostPathsForValues = 6;
/// How many of a path's latest steps can make it worth keeping.
constexpr unsigned StepsRemembered = 48;

/// The block finishes an expression whose value depends on the way there.
bool joinsValues(const CFGBlock &Block) {
  std::optional<CFGStmt> First =
      Block.empty() ? std::nullopt : Block.front().getAs<CFGStmt>();
  if (!First)
    return false;
  const auto *Logic = dyn_cast<BinaryOperator>(First->getStmt());
  return isa<AbstractConditionalOperator>(First->getStmt()) ||
         (Logic && Logic->isLogicalOp());
}

/// The block ends in a statement's branch, after which no expression of the
/// function is needed.
bool endsExpressions(const CFGBlock &Block, const ParentMap &Parents) {
  const Stmt *Branch = Block.getTerminatorStmt();
  if (!Block.getTerminator().isStmtBranch() ||
      !isa_and_nonnull<IfStmt, ForStmt, WhileStmt, DoStmt>(Branch))
    return false;
  // A GNU statement expression puts statements inside an expression.
  while (Branch && !isa<Expr>(Branch))
    Branch = Parents.getParent(Branch);
  return !Branch;
}

/// Each step costs more, the more values of expressions a state holds.
ProgramStateRef withoutExpressions(const ProgramStateRef &State,
                                   const ProgramState &Initial) {
  ProgramStateManager &States = State->getStateManager();
  ProgramState Lean(&States, Initial.getEnvironment(),
                    StoreRef(State->getStore(), States.getStoreManager()),
                    State->getGDM());
  return States.getPersistentState(Lean);
}

const CXXThrowExpr *throwAhead(const WorkListUnit &Unit) {
  const CFGBlock *Block = Unit.getBlock();
  unsigned Index = Unit.getIndex();
  if (auto Entrance = Unit.getNode()->getLocationAs<BlockEntrance>()) {
    Block = Entrance->getBlock();
    Index = 0;
  }
  if (!Block || Index >= Block->size() ||
      Unit.getNode()->getLocationAs<CallEnter>())
    return nullptr;
  std::optional<CFGStmt> Next = (*Block)[Index].getAs<CFGStmt>();
  return Next ? dyn_cast<CXXThrowExpr>(Next->getStmt()) : nullptr;
}

/// The same on all paths, though each has its own symbols for memory.
uint64_t hashOfPlace(const MemRegion *Place) {
  llvm::hash_code Hash = 0;
  for (; isa<SubRegion>(Place);
       Place = cast<SubRegion>(Place)->getSuperRegion())
    if (const auto *Named = dyn_cast<DeclRegion>(Place))
      Hash = llvm::hash_combine(Hash, Named->getDecl());
    else if (const auto *Element = dyn_cast<ElementRegion>(Place))
      Hash = llvm::hash_combine(Hash, Element->getIndex().getAsInteger());
  return Hash;
}

/// One statement constructs or destroys each element of an array in turn.
uint64_t hashOfObject(const PathState &Path, const StackFrameContext &Frame) {
  if (!isa<CXXConstructorDecl, CXXDestructorDecl>(Frame.getDecl()))
    return 0;
  Loc This =
      Path.values().getCXXThis(cast<CXXMethodDecl>(Frame.getDecl()), &Frame);
  const MemRegion *Object = Path.read(This.getAsRegion()).getAsRegion();
  return Object ? hashOfPlace(Object) : 0;
}

uint64_t hashOfPoint(const PathState &Path, const CFGBlock &Block) {
  llvm::hash_code Hash = llvm::hash_combine(&Block, !Path.finalization());
  for (const LocationContext *Frame = Path.frame(); Frame;
       Frame = Frame->getParent())
    if (const auto *Call = dyn_cast<StackFrameContext>(Frame))
      Hash = llvm::hash_combine(Hash, Call->getCallSiteBlock(),
                                Call->getIndex(), hashOfObject(Path, *Call));
  for (const ActiveLoop *Active = Path.loops(); Active; Active = Active->Outer)
    Hash = llvm::hash_combine(Hash, passKeyOf(*Active));
  return Hash;
}

/// Tells apart the paths that leave a callee from that block.
uint64_t hashOfResult(const PathState &Path, const CFGBlock &Last) {
  const auto *Function = dyn_cast<FunctionDecl>(Path.frame()->getDecl());
  if (Function && Function->getReturnType()->isVoidType())
    return 0;
  const Step *Exit = Path.lastStep();
  const auto *Return = Exit ? dyn_cast_or_null<ReturnStmt>(Exit->At) : nullptr;
  SVal Result = Return && Return->getRetValue() && Exit->Frame == Path.frame()
                    ? Path.valueOf(*Return->getRetValue())
                    : UnknownVal();
  return llvm::hash_combine(
      &Last, Path.integerOf(Result).value_or(-1),
      Result.getAsRegion() ? hashOfPlace(Result.getAsRegion()) : 0);
}

struct HandleFeature {
  uint64_t Hash;
  /// Only this function can release the handle.
  bool AtStake;
};

/// One for each thing that the path knows about a handle.
SmallVector<HandleFeature> handleFeatures(const PathState &Path) {
  llvm::SmallDenseMap<SymbolRef, HandleFeature, 8> HomesOf;
  SmallVector<HandleFeature> Features;
  for (auto [Place, Held] : Path.homes()) {
    bool Shared = Path.isShared(Place);
    uint64_t Where = llvm::hash_combine(hashOfPlace(Place), Shared);
    if (SymbolRef Symbol = symbolOf(Held.Value)) {
      HandleFeature &All =
          HomesOf.try_emplace(Symbol, HandleFeature{0, true}).first->second;
      All = {All.Hash + Where, All.AtStake && !Shared};
    } else {
      Features.push_back(
          {llvm::hash_combine(Where, Path.constantOf(Held.Value)), false});
    }
  }
  bool AnyAtStake = false;
  for (auto [Symbol, Record] : Path.handles()) {
    auto Held = HomesOf.find(Symbol);
    bool Homeless = Held == HomesOf.end();
    if (Homeless && !Record.Owned)
      continue;
    bool AtStake = Record.Owned && !Homeless && Held->second.AtStake;
    AnyAtStake |= AtStake;
    Features.push_back(
        {llvm::hash_combine(Record.Origin ? Record.Origin->Call : nullptr,
                            Record.flags(), Homeless ? 0 : Held->second.Hash),
         AtStake});
  }
  for (const StateKeeper *Each : Path.session().Keepers)
    if (uint64_t Hash = Each->hashOf(Path))
      Features.push_back({Hash, false});
  // A path with no handle yet may be the one that gets to create one.
  Features.push_back({AnyAtStake, true});
  return Features;
}

/// Unless this holds, a path that does no more with MPI has nothing to show.
bool mayLeak(const PathState &Path) {
  for (auto [Symbol, Record] : Path.handles())
    if (Record.Owned &&
        llvm::none_of(Path.homes(), [&, Wanted = Symbol](auto &Entry) {
          return symbolOf(Entry.second.Value) == Wanted &&
                 Path.isShared(Entry.first);
        }))
      return true;
  return false;
}

/// Adds one for the value of each variable that the conditions ahead test.
void addValueFeatures(const PathState &Path, const StackFrameContext &Frame,
                      const FunctionShape &Shape, const CFGBlock &Block,
                      SmallVectorImpl<uint64_t> &Features) {
  for (const VarDecl *Variable : Shape.decisiveVariablesAt(Block)) {
    SVal Value = Path.read(Path.state()->getRegion(Variable, &Frame));
    const llvm::APSInt *Number = Value.getAsInteger();
    Features.push_back(llvm::hash_combine(
        Variable, Number != nullptr,
        Number ? std::clamp<int64_t>(Number->tryExtValue().value_or(0), -2, 8)
               : 0));
  }
}

/// Adds one for each assumption about what the conditions ahead test.
void addAssumptionFeatures(const PathState &Path,
                           const StackFrameContext &Frame,
                           const FunctionShape &Shape, const CFGBlock &Block,
                           SmallVectorImpl<uint64_t> &Features) {
  unsigned Count = 0;
  for (const Step *Past = Path.lastStep(); Past && Count < StepsRemembered;
       Past = Past->Previous, ++Count)
    if (Past->isAssumption() && Past->Frame == &Frame &&
        Shape.isTestedAgain(*Past->At, Block))
      Features.push_back(llvm::hash_combine(Past->At, Past->What));
}

} // namespace

Explorer::Explorer(Session &Shared, ExprEngine &Engine)
    // The engine has no hook at the start of a block, nor at a throw, so its
    // work list is run from here.
    : Shared(Shared), Engine(Engine),
      Core(const_cast<CoreEngine &>(Engine.getCoreEngine())) {}

const FunctionShape &Explorer::shapeOf(const StackFrameContext &Frame) {
  std::unique_ptr<FunctionShape> &Shape = Shapes[Frame.getDecl()];
  if (!Shape)
    Shape = std::make_unique<FunctionShape>(*Frame.getAnalysisDeclContext(),
                                            Shared.Code);
  return *Shape;
}

bool Explorer::bringsNews(const PathState &Path, const CFGBlock &Block,
                          uint64_t Result) {
  uint64_t Point = llvm::hash_combine(hashOfPoint(Path, Block), Result);
  SmallVector<uint64_t> Values, Assumptions;
  // A join in a callee must not merge paths that its callers tell apart.
  const StackFrameContext *Frame = Path.frame();
  for (const CFGBlock *At = &Block; At;) {
    addValueFeatures(Path, *Frame, shapeOf(*Frame), *At, Values);
    addAssumptionFeatures(Path, *Frame, shapeOf(*Frame), *At, Assumptions);
    At = Frame->getCallSiteBlock();
    if (At)
      Frame = Frame->getParent()->getStackFrame();
  }
  bool News = false;
  for (auto [Hash, AtStake] : handleFeatures(Path)) {
    // The shifts keep clear of the tables' reserved keys.
    uint64_t Base = llvm::hash_combine(Point, Hash) >> 1;
    unsigned &Count = Arrivals[Base];
    bool IsNew = Count == 0;
    auto Try = [&](ArrayRef<uint64_t> Features, unsigned Limit) {
      if (AtStake && Count < Limit)
        for (uint64_t Feature : Features)
          IsNew |= Seen.insert(Base ^ (Feature >> 1)).second;
    };
    Try(Values, MostPathsForValues);
    Try(Assumptions, MostPathsForAssumptions);
    Count += IsNew;
    News |= IsNew;
  }
  return News;
}

void Explorer::destroyGlobals(const PathState &Path, ExplodedNode &Node) {
  llvm::SmallSetVector<const VarRegion *, 4> Dying;
  for (const VarDecl *Global : Shared.Unit.globals())
    if (Global->getType()->isRecordType() &&
        Global->getType().isDestructedType() == QualType::DK_cxx_destructor)
      Dying.insert(Path.state()->getRegion(Global, Path.frame()));
  // A function's static object exists only if the path has constructed it.
  for (auto [Place, Held] : Path.homes())
    if (const auto *Object = dyn_cast<VarRegion>(Place->getBaseRegion());
        Object && Object->getDecl()->isStaticLocal() &&
        Object->getValueType()->getAsCXXRecordDecl())
      Dying.insert(Object);
  for (const VarRegion *Object : Dying) {
    const FunctionDecl *Definition = nullptr;
    const CXXDestructorDecl *Destructor =
        Object->getValueType()->getAsCXXRecordDecl()->getDestructor();
    if (!Destructor ||
        !has(Shared.Code.activityOfCall(Destructor), Activity::UsesMpi))
      continue;
    if (!Destructor->hasBody(Definition)) {
      checkUnseenDestructor(Path, *Object, *Destructor);
      continue;
    }
    const StackFrameContext *Frame =
        Engine.getAnalysisDeclContextManager().getStackFrame(Definition);
    Shared.Bodies.prepare(*Frame->getAnalysisDeclContext());
    const CFG *Graph = Frame->getCFG();
    if (!Graph)
      continue;
    PathState Inside(Shared, Path.state(), Frame);
    Inside.write(Inside.values()
                     .getCXXThis(cast<CXXMethodDecl>(Definition), Frame)
                     .getRegion(),
                 loc::MemRegionVal(Object));
    const CFGBlock &Entry = Graph->getEntry();
    bool IsNew = false;
    ExplodedNode *Start = Engine.getGraph().getNode(
        BlockEdge(&Entry, *Entry.succ_begin(), Frame), Inside.state(),
        /*IsSink=*/false, &IsNew);
    Start->addPredecessor(&Node, Engine.getGraph());
    if (IsNew)
      Core.getWorkList()->enqueue(Start);
  }
}

void Explorer::endFunction(PathState &Path, ExplodedNode &Node) {
  if (Path.frame() != Engine.getRootLocationContext())
    return;
  checkLeaksAtEnd(Path);
  for (const StateKeeper *Each : Shared.Keepers)
    Each->endPath(Path);
  if (Path.finalization() &&
      cast<FunctionDecl>(Path.frame()->getDecl())->isMain())
    destroyGlobals(Path, Node);
}

ExplodedNode *Explorer::crossEdge(ExplodedNode &Node, const BlockEdge &Edge) {
  PathState Path(Shared, Node.getState(), Node.getLocationContext());
  Path.closeDecision(Edge.getDst() == *Edge.getSrc()->succ_begin());
  const FunctionShape &Shape = shapeOf(*Path.frame());
  const CFGBlock *To = followLoops(Path, Shape, *Edge.getDst());
  if (!To)
    return nullptr;
  bool Leaves = To == &To->getParent()->getExit();
  if (Path.frame()->inTopFrame()) {
    if (Leaves)
      endFunction(Path, Node);
    if (Leaves || (!Shape.leadsToMpi(*To) && !Path.finalization() &&
                   !mayLeak(Path) && !Shared.isWaiting(Path)))
      return nullptr;
  }
  if (Leaves ? !bringsNews(Path, *To, hashOfResult(Path, *Edge.getSrc()))
             : To->pred_size() > 1 && !joinsValues(*To) &&
                   !bringsNews(Path, *To, 0))
    return nullptr;
  ProgramStateRef State = Path.state();
  if (Path.frame()->inTopFrame() &&
      endsExpressions(*Edge.getSrc(), Path.frame()->getParentMap()))
    State = withoutExpressions(
        State, *Engine.getStateManager().getInitialState(Path.frame()));
  if (State == Node.getState() && To == Edge.getDst())
    return &Node;

  bool IsNew = false;
  ExplodedNode *Next =
      Engine.getGraph().getNode(BlockEdge(Edge.getSrc(), To, Path.frame()),
                                State, /*IsSink=*/false, &IsNew);
  if (!IsNew)
    return nullptr;
  Next->addPredecessor(&Node, Engine.getGraph());
  return Next;
}

bool Explorer::explore(const FunctionDecl &Function, unsigned LargestBudget) {
  const StackFrameContext *Top =
      Engine.getAnalysisDeclContextManager().getStackFrame(&Function);
  Shared.Bodies.prepare(*Top->getAnalysisDeclContext());
  if (!Top->getCFG() || Top->getCFG()->size() > MostBlocks)
    return false;
  unsigned Budget = BaseBudget;
  auto Grant = [&](const StackFrameContext &Frame) {
    for (const CFGBlock *Block : *Frame.getCFG())
      Budget =
          std::min(LargestBudget, Budget + BudgetPerElement * Block->size());
  };
  Grant(*Top);
  llvm::SmallPtrSet<const Stmt *, 8> Entered;

  PathState Start(Shared, Engine.getInitialState(Top), Top);
  assumeLiveMembers(Start);
  // One step makes the root of the graph, and enters the first block.
  Core.ExecuteWorkList(Top, 1, Start.state());
  WorkList &Work = *Core.getWorkList();
  for (unsigned Spent = 0; Work.hasWork(); ++Spent) {
    if (Spent == Budget)
      return false;
    WorkListUnit Unit = Work.dequeue();
    Work.setBlockCounter(Unit.getBlockCounter());
    ExplodedNode *Node = Unit.getNode();
    if (auto Call = Node->getLocationAs<CallEnter>();
        Call && Entered.insert(Call->getCallExpr()).second)
      Grant(*Call->getCalleeContext());
    if (auto Edge = Node->getLocationAs<BlockEdge>()) {
      Node = crossEdge(*Node, *Edge);
    } else if (const CXXThrowExpr *Throw = throwAhead(Unit)) {
      PathState Path(Shared, Node->getState(), Node->getLocationContext());
      checkLeaksAtThrow(Path, *Throw);
      continue;
    }
    if (Node)
      Core.dispatchWorkItem(Node, Node->getLocation(), Unit);
  }
  return !Core.wasBlocksExhausted() && !Core.wasBlockAborted();
}

} // namespace mpilint::path
