// Reads from a loop's code what its passes may change.

#include "checkers/path/explore/FunctionShape.h"

#include "clang/AST/ParentMap.h"

namespace mpilint::path {
namespace {

using link::Action;

LoopWrite::Fate fateOf(Action Does) {
  switch (Does) {
  case Action::Uses:
  case Action::Creates:
  case Action::Starts:
    return LoopWrite::Kept;
  case Action::Commits:
    return LoopWrite::Committed;
  case Action::Completes:
    return LoopWrite::Completed;
  default:
    return LoopWrite::Lost;
  }
}

class WriteFinder {
public:
  WriteFinder(Loop &Shape, AnalysisDeclContext &Function, Callees &Code)
      : Shape(Shape), Parents(Function.getParentMap()),
        Context(Function.getASTContext()), Code(Code) {}

  void visit(const Stmt &Part);

private:
  void visitAssignment(const BinaryOperator &Assignment);
  void visitCall(const FunctionDecl *Function, const Expr *This,
                 ArrayRef<const Expr *> Arguments);
  void visitRead(const ImplicitCastExpr &Read);
  bool accompaniesCreation(const Expr &Assignment);
  void add(const LoopWrite &Write);

  Loop &Shape;
  const ParentMap &Parents;
  ASTContext &Context;
  Callees &Code;
};

void WriteFinder::add(const LoopWrite &Write) {
  QualType Type = Write.Place->getType();
  if (Write.Pointee)
    Type = Type->getPointeeType();
  if (!Type.isNull() && !Type->isFloatingType() && !Type->isFunctionType())
    Shape.Writes.push_back(Write);
}

bool WriteFinder::accompaniesCreation(const Expr &Assignment) {
  const auto *Block =
      dyn_cast_or_null<CompoundStmt>(Parents.getParent(&Assignment));
  return Block && isa_and_nonnull<IfStmt>(Parents.getParent(Block)) &&
         has(Code.activityOf(Block), Activity::Changes);
}

void WriteFinder::visitAssignment(const BinaryOperator &Assignment) {
  const Expr *Target = Assignment.getLHS(), *Value = Assignment.getRHS();
  LoopWrite Write{Target};
  Expr::EvalResult Constant;
  bool IsConstant = Value->EvaluateAsInt(Constant, Context);
  BinaryOperatorKind Op = Assignment.getOpcode();
  if (Op == BO_AddAssign || Op == BO_SubAssign) {
    // Sums in loops count things, unless they plainly do not.
    bool Negative = IsConstant && Constant.Val.getInt().isNegative();
    if (IsConstant || accompaniesCreation(Assignment))
      Write.How = Negative == (Op == BO_SubAssign) ? LoopWrite::Rises
                                                   : LoopWrite::Falls;
  } else if (leadsToHandle(Target->getType())) {
    Write.Handles = LoopWrite::Lost;
  } else if (((Op == BO_Assign || Op == BO_OrAssign) && IsConstant) ||
             accompaniesCreation(Assignment)) {
    Write.How = LoopWrite::Flag;
  }
  add(Write);
}

void WriteFinder::visitCall(const FunctionDecl *Function, const Expr *This,
                            ArrayRef<const Expr *> Arguments) {
  Callee Target = Code.resolve(Function);
  if (const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Function);
      Method && Method->getParent()->isLambda() && !Arguments.empty() &&
      has(Code.activityOfCall(Method), Activity::Changes))
    add({Arguments.front(), false, LoopWrite::None, LoopWrite::Lost});
  SmallVector<const Expr *> All;
  if (This || isa_and_nonnull<CXXConstructorDecl>(Function))
    All.push_back(This);
  llvm::append_range(All, Arguments);
  for (auto [Index, Argument] : llvm::enumerate(All)) {
    if (!Argument)
      continue;
    LoopWrite::Fate Handles =
        Target.Effects || Target.From == facts::Origin::Inert ? LoopWrite::Kept
                                                              : LoopWrite::Lost;
    bool Writes = !Target.mpi();
    if (Target.mpi() && Index < Target.mpi()->Parameters.size())
      Writes = Target.mpi()->Parameters[Index].Use == model::Role::Output;
    if (Target.Effects)
      for (const link::Effect &One : Target.Effects->Effects)
        if (One.On.Argument == static_cast<int>(Index)) {
          Writes |= One.On.Depth > 0 && One.Does != Action::Uses;
          Handles = std::max(Handles, fateOf(One.Does));
        }

    const Expr *Core = Argument->IgnoreParenCasts();
    bool IsPointer = !Argument->isGLValue() &&
                     Argument->getType()->isPointerType() &&
                     !facts::handleKindOf(Argument->getType());
    if (!Argument->isGLValue() && Handles != LoopWrite::Kept &&
        Core->isGLValue())
      add({Core, false, LoopWrite::None, Handles});
    if (!IsPointer && !Argument->isGLValue())
      continue;
    QualType Pointee =
        IsPointer ? Argument->getType()->getPointeeType() : Argument->getType();
    // As at the call itself, the conditions in a structure keep their values.
    if (Pointee.isConstQualified() ||
        (Pointee->isRecordType() && !Target.mpi()))
      Writes = false;
    if (Writes || Handles != LoopWrite::Kept)
      add({Argument, IsPointer, Writes ? LoopWrite::Any : LoopWrite::None,
           Handles});
  }
}

/// A handle that is copied may be released under its other name.
void WriteFinder::visitRead(const ImplicitCastExpr &Read) {
  if (!facts::handleKindOf(Read.getType()))
    return;
  const Stmt *User = Parents.getParentIgnoreParenCasts(&Read);
  const auto *Comparison = dyn_cast_or_null<BinaryOperator>(User);
  if (!isa_and_nonnull<CallExpr>(User) &&
      !(Comparison && Comparison->isEqualityOp()))
    add({Read.getSubExpr(), false, LoopWrite::None, LoopWrite::Lost});
}

void WriteFinder::visit(const Stmt &Part) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Part)) {
    if (Binary->isAssignmentOp())
      visitAssignment(*Binary);
  } else if (const auto *Unary = dyn_cast<UnaryOperator>(&Part)) {
    if (Unary->isIncrementDecrementOp())
      add({Unary->getSubExpr(), false,
           Unary->isIncrementOp() ? LoopWrite::Rises : LoopWrite::Falls});
    else if (Unary->getOpcode() == UO_AddrOf &&
             !isa_and_nonnull<CallExpr>(
                 Parents.getParentIgnoreParenCasts(Unary)))
      add({Unary->getSubExpr(), false, LoopWrite::None, LoopWrite::Lost});
  } else if (const auto *Method = dyn_cast<CXXMemberCallExpr>(&Part)) {
    visitCall(Method->getMethodDecl(), Method->getImplicitObjectArgument(),
              {Method->getArgs(), Method->getNumArgs()});
  } else if (const auto *Call = dyn_cast<CallExpr>(&Part)) {
    visitCall(Call->getDirectCallee(), nullptr,
              {Call->getArgs(), Call->getNumArgs()});
  } else if (const auto *Construction = dyn_cast<CXXConstructExpr>(&Part)) {
    visitCall(Construction->getConstructor(), nullptr,
              {Construction->getArgs(), Construction->getNumArgs()});
  } else if (const auto *Cast = dyn_cast<ImplicitCastExpr>(&Part)) {
    if (Cast->getCastKind() == CK_LValueToRValue)
      visitRead(*Cast);
  } else if (const auto *Declarations = dyn_cast<DeclStmt>(&Part)) {
    for (const Decl *Each : Declarations->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Each);
          Variable && Variable->hasLocalStorage())
        Shape.Declared.insert(Variable);
  }
}

} // namespace

void describeLoop(Loop &Shape, AnalysisDeclContext &Function, Callees &Code) {
  WriteFinder Finder(Shape, Function, Code);
  llvm::SmallPtrSet<const CFGBlock *, 2> Exits;
  for (const CFGBlock *Block : *Function.getCFG()) {
    if (!Shape.contains(*Block))
      continue;
    for (const CFGElement &Element : *Block)
      if (std::optional<CFGStmt> Statement = Element.getAs<CFGStmt>()) {
        Shape.Does |= Code.ownActivityOf(*Statement->getStmt());
        Finder.visit(*Statement->getStmt());
      }
    for (const CFGBlock *To : Block->succs()) {
      if (!To || Shape.contains(*To) || To->hasNoReturnElement())
        continue;
      // A bare break leads to the same place as the loop's condition.
      if (To->empty() && isa_and_nonnull<BreakStmt>(To->getTerminatorStmt()) &&
          *To->succ_begin())
        To = *To->succ_begin();
      Exits.insert(To);
    }
  }
  if (Exits.size() == 1)
    Shape.OnlyExit = *Exits.begin();
  if (isa_and_nonnull<ForStmt, WhileStmt, CXXForRangeStmt>(
          Shape.Head->getTerminatorStmt()))
    if (const auto *Condition =
            dyn_cast_or_null<Expr>(Shape.Head->getTerminatorCondition()))
      if (const auto *Comparison =
              dyn_cast<BinaryOperator>(Condition->IgnoreParenImpCasts());
          Comparison && Comparison->isComparisonOp())
        Shape.Bound = Comparison;
}

} // namespace mpilint::path
