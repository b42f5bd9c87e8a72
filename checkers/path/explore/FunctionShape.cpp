#include "checkers/path/explore/FunctionShape.h"

#include "clang/AST/ParentMap.h"
#include "clang/Basic/Builtins.h"

namespace mpilint::path {
namespace {

/// Marks the block and all that lead to it, stopping at those already marked.
void markBackwards(const CFGBlock &From, llvm::BitVector &Marked) {
  SmallVector<const CFGBlock *> Pending = {&From};
  while (!Pending.empty())
    if (const CFGBlock *Block = Pending.pop_back_val();
        Block && !Marked[Block->getBlockID()]) {
      Marked.set(Block->getBlockID());
      llvm::append_range(Pending, Block->preds());
    }
}

void forEachVariable(const Stmt *Value,
                     llvm::function_ref<void(const ValueDecl *)> Visit) {
  llvm::SmallPtrSet<const Stmt *, 4> Bases;
  forEachStmt(Value, [&](const Stmt &Part) {
    if (Bases.contains(&Part))
      return;
    if (const auto *Member = dyn_cast<MemberExpr>(&Part)) {
      Bases.insert(Member->getBase()->IgnoreParenImpCasts());
      Visit(Member->getMemberDecl());
    } else if (const auto *Reference = dyn_cast<DeclRefExpr>(&Part);
               Reference && isa<VarDecl>(Reference->getDecl())) {
      Visit(Reference->getDecl());
    }
  });
}

bool deallocates(const CallExpr &Call, Callees &Code) {
  const link::CallEffects *Summary =
      Code.resolve(Call.getDirectCallee()).Effects;
  return Call.getBuiltinCallee() == Builtin::BIfree ||
         (Summary && !Summary->Deallocates.empty());
}

} // namespace

Activity activityGuardedBy(const Expr &Condition, const ParentMap &Parents,
                           Callees &Code) {
  Activity Result = Activity::None;
  const Stmt *Inner = &Condition;
  for (const Stmt *Outer; (Outer = Parents.getParent(Inner)); Inner = Outer) {
    if (const auto *If = dyn_cast<IfStmt>(Outer))
      return Result | Code.activityOf(If->getThen()) |
             Code.activityOf(If->getElse());
    if (isa<ForStmt, WhileStmt, DoStmt, SwitchStmt, CXXForRangeStmt>(Outer))
      return Result | Code.activityOf(Outer);
    if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(Outer))
      return Result | Code.activityOf(Choice->getTrueExpr()) |
             Code.activityOf(Choice->getFalseExpr());
    if (const auto *Logic = dyn_cast<BinaryOperator>(Outer);
        Logic && Logic->isLogicalOp() && Logic->getLHS() == Inner)
      Result |= Code.activityOf(Logic->getRHS());
    if (!isa<Expr>(Outer))
      break;
  }
  return Result;
}

bool advances(const Expr *Place, const Loop &Shape) {
  bool Found = false;
  forEachStmt(Place, [&](const Stmt &Part) {
    const auto *Used = dyn_cast<DeclRefExpr>(&Part);
    if (!Used || Shape.Declared.contains(Used->getDecl()))
      return;
    bool Counts = false, IsSet = false;
    for (const LoopWrite &Write : Shape.Writes)
      if (const auto *Written =
              dyn_cast<DeclRefExpr>(Write.Place->IgnoreParens());
          Written && !Write.Pointee && Written->getDecl() == Used->getDecl())
        (Write.How == LoopWrite::Rises || Write.How == LoopWrite::Falls
             ? Counts
             : IsSet) = true;
    Found |= Counts && !IsSet;
  });
  return Found;
}

FunctionShape::FunctionShape(AnalysisDeclContext &Function, Callees &Code) {
  const CFG &Graph = *Function.getCFG();
  findLoops(Graph);
  for (Loop &Each : Loops)
    describeLoop(Each, Function, Code);
  findDecisive(Function, Code);

  MpiAhead.resize(Graph.getNumBlockIDs());
  auto Matters = [&](const CFGElement &Element) {
    std::optional<CFGStmt> Statement = Element.getAs<CFGStmt>();
    // Freeing memory may lose the handles in it.
    const Stmt *Part = Statement ? Statement->getStmt() : nullptr;
    if (const auto *Call = dyn_cast_or_null<CallExpr>(Part);
        isa_and_nonnull<CXXDeleteExpr>(Part) ||
        (Call && deallocates(*Call, Code)))
      return true;
    return Statement ? has(Code.ownActivityOf(*Statement->getStmt()),
                           Activity::UsesMpi | Activity::Changes)
                     : Element.getAs<CFGImplicitDtor>().has_value();
  };
  for (const CFGBlock *Block : Graph)
    if (!leadsToMpi(*Block) && llvm::any_of(*Block, Matters))
      markBackwards(*Block, MpiAhead);
}

void FunctionShape::findLoops(const CFG &Graph) {
  unsigned Size = Graph.getNumBlockIDs();
  llvm::BitVector Seen(Size), Open(Size);
  SmallVector<std::pair<const CFGBlock *, unsigned>> Stack;
  SmallVector<std::pair<const CFGBlock *, const CFGBlock *>> BackEdges;
  auto Enter = [&](const CFGBlock &Block) {
    Seen.set(Block.getBlockID());
    Open.set(Block.getBlockID());
    Stack.push_back({&Block, 0});
  };
  for (Enter(Graph.getEntry()); !Stack.empty();) {
    auto &[Block, Next] = Stack.back();
    if (Next == Block->succ_size()) {
      Open.reset(Block->getBlockID());
      Stack.pop_back();
    } else if (const CFGBlock *To = Block->succ_begin()[Next++]) {
      if (Open[To->getBlockID()])
        BackEdges.push_back({Block, To});
      else if (!Seen[To->getBlockID()])
        Enter(*To);
    }
  }
  for (auto [Latch, Head] : BackEdges) {
    Loop *&Found = Heads[Head];
    if (!Found) {
      Found = &Loops.emplace_back();
      Found->Head = Head;
      Found->Blocks.resize(Size);
      Found->Blocks.set(Head->getBlockID());
    }
    markBackwards(*Latch, Found->Blocks);
    Found->Blocks &= Seen;
  }
}

void FunctionShape::findDecisive(AnalysisDeclContext &Function, Callees &Code) {
  const CFG &Graph = *Function.getCFG();
  for (const CFGBlock *Block : Graph) {
    auto Mark = [&](const ValueDecl *Named) {
      llvm::BitVector &Ahead = TestedAhead[Named];
      Ahead.resize(Graph.getNumBlockIDs());
      markBackwards(*Block, Ahead);
    };
    for (const CFGElement &Element : *Block)
      if (std::optional<CFGStmt> Statement = Element.getAs<CFGStmt>())
        if (const auto *Return = dyn_cast<ReturnStmt>(Statement->getStmt());
            Return && Return->getRetValue() &&
            isa<DeclRefExpr>(Return->getRetValue()->IgnoreParenImpCasts()))
          forEachVariable(Return, Mark);
    if (const Expr *Condition = Block->getLastCondition())
      if (has(activityGuardedBy(*Condition, Function.getParentMap(), Code),
              Activity::Changes | Activity::Jumps))
        forEachVariable(Condition, Mark);
  }
}

SmallVector<const VarDecl *>
FunctionShape::decisiveVariablesAt(const CFGBlock &Block) const {
  SmallVector<const VarDecl *> Found;
  for (const auto &[Named, Ahead] : TestedAhead)
    if (const auto *Variable = dyn_cast<VarDecl>(Named);
        Variable && Variable->getType()->isScalarType() &&
        Ahead[Block.getBlockID()])
      Found.push_back(Variable);
  return Found;
}

bool FunctionShape::isTestedAgain(const Stmt &Condition,
                                  const CFGBlock &From) const {
  auto [Entry, IsNew] = TestedAgain.try_emplace(&Condition);
  llvm::BitVector &Ahead = Entry->second;
  if (IsNew)
    forEachVariable(&Condition, [&](const ValueDecl *Named) {
      if (auto *Tested = TestedAhead.find(Named); Tested != TestedAhead.end())
        Ahead |= Tested->second;
    });
  return !Ahead.empty() && Ahead[From.getBlockID()];
}

} // namespace mpilint::path
