// Control flow: from statements to blocks.

#include "checkers/facts/lower/FunctionLowering.h"
#include "checkers/facts/lower/StandardTypes.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace mpilint::facts {

/// The operator behind the function that a lambda converts to, whose own body
/// Clang leaves empty.
static const FunctionDecl *operatorInvokedBy(const CXXMethodDecl *Method) {
  if (!Method || !Method->isLambdaStaticInvoker())
    return nullptr;
  CXXMethodDecl *Operator = Method->getParent()->getLambdaCallOperator();
  FunctionTemplateDecl *Generic = Operator->getDescribedFunctionTemplate();
  void *Unused = nullptr;
  return Generic
             ? Generic->findSpecialization(
                   Method->getTemplateSpecializationArgs()->asArray(), Unused)
             : Operator;
}

void FunctionLowering::lowerDefinition(const FunctionDecl &Definition) {
  const clang::Stmt *Body = WholeBody = Definition.getBody();
  Result.Opaque = Definition.isInvalidDecl();
  ScopeEnd = Shared.Names.positionOf(Body->getEndLoc());
  Out.Here = Result.Where;

  const auto *Method = dyn_cast<CXXMethodDecl>(&Definition);
  if (Method && Method->isImplicitObjectMemberFunction())
    This = Out.load(Out.variable({Symbol("this"), PointerSize, ScopeEnd}),
                    PointerSize);
  for (const ParmVarDecl *Parameter : Definition.parameters()) {
    bool Indirect = isPassedByAddress(Parameter->getType());
    ExprId Own = Out.variable(
        {Symbol(Parameter->getName()),
         Indirect ? PointerSize : sizeOf(Parameter->getType()), ScopeEnd});
    Storage[Parameter] = Indirect ? Out.load(Own, PointerSize) : Own;
  }
  Result.ParameterCount = Result.Locals.size();

  if (Method && Method->getParent()->isLambda()) {
    FieldDecl *CapturedThis = nullptr;
    Method->getParent()->getCaptureFields(Captures, CapturedThis);
    Closure = This;
    This = CapturedThis ? member(Closure, *CapturedThis) : UnknownExpr;
    if (CapturedThis && CapturedThis->getType()->isPointerType())
      This = Out.load(This, PointerSize);
  }
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Definition))
    initializeMembers(*Constructor);
  else if (isa<CXXDestructorDecl>(Definition))
    scheduleMemberDestruction(*Method->getParent());

  if (const FunctionDecl *Operator = operatorInvokedBy(Method)) {
    Stmt Call = callTo(*Operator);
    Call.Arguments.push_back({Out.temporary(1)});
    passParameters(Call, 0);
    uint32_t Size = Call.Size = sizeOf(Definition.getReturnType());
    ExprId Target = Call.Target = Size ? Out.temporary(Size) : UnknownExpr;
    emitCall(std::move(Call), Operator);
    Out.leave(ExitKind::Return, Out.load(Target, Size));
  }
  statement(Body);
  Out.Here = ScopeEnd;
  runCleanups(0);
  finish();
  if (Result.Opaque)
    listMentions(*Body);
}

void FunctionLowering::listMentions(const clang::Stmt &Body) {
  for (llvm::SmallVector<const clang::Stmt *> Pending = {&Body};
       !Pending.empty();) {
    const clang::Stmt *Node = Pending.pop_back_val();
    if (!Node)
      continue;
    const Decl *Named = nullptr;
    if (const auto *Reference = dyn_cast<DeclRefExpr>(Node))
      Named = Reference->getDecl();
    else if (const auto *Access = dyn_cast<MemberExpr>(Node))
      Named = Access->getMemberDecl();
    else if (const auto *Construction = dyn_cast<CXXConstructExpr>(Node))
      Named = Construction->getConstructor();
    if (const auto *Callee = dyn_cast_or_null<FunctionDecl>(Named);
        Callee && !Callee->isTemplated() && !Callee->isInvalidDecl())
      Result.Mentions.push_back({Shared.Names.symbolOf(*Callee),
                                 Shared.Names.positionOf(Node->getBeginLoc())});
    if (const auto *Field = dyn_cast_or_null<FieldDecl>(Named)) {
      Shared.mention(*Field->getParent());
      Result.MentionedData.push_back(Shared.Names.symbolOf(*Field));
    }
    if (const auto *Variable = dyn_cast_or_null<VarDecl>(Named);
        Variable && Variable->hasGlobalStorage() && !Variable->isTemplated() &&
        !Variable->isInvalidDecl() && !Variable->isStaticLocal())
      Result.MentionedData.push_back(Shared.mention(*Variable));
    llvm::append_range(Pending, Node->children());
  }
}

void FunctionLowering::finish() {
  Out.leave(ExitKind::Return,
            Result.Kind == FunctionKind::Main ? Out.integer(0) : UnknownExpr);
  if (Result.Opaque) {
    ExprId Why = Out.named(ExprKind::Unknown, Symbol(Obstacle));
    Result.Blocks.assign(1, {.Value = Why, .Where = Result.Where});
    Result.Locals.resize(Result.ParameterCount);
  }
  Out.finish();
}

void FunctionLowering::statement(const clang::Stmt *S) {
  Nesting Within(*this);
  if (!S || !Within)
    return;
  if (const auto *E = dyn_cast<clang::Expr>(S)) {
    moveTo(E->getBeginLoc());
    Discarded = unwrap(E);
    return fullExpression([&] { value(E); });
  }
  switch (S->getStmtClass()) {
  case clang::Stmt::NullStmtClass:
    return;
  case clang::Stmt::CompoundStmtClass:
    return scope(S->getEndLoc(), [&] {
      for (const clang::Stmt *Child : S->children())
        statement(Child);
    });
  case clang::Stmt::DeclStmtClass:
    for (const Decl *Each : cast<DeclStmt>(S)->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Each))
        declareLocal(*Variable);
    return;
  case clang::Stmt::IfStmtClass:
    return scope(S->getEndLoc(), [&] { lowerIf(*cast<IfStmt>(S)); });
  case clang::Stmt::ForStmtClass:
  case clang::Stmt::CXXForRangeStmtClass:
  case clang::Stmt::WhileStmtClass:
  case clang::Stmt::DoStmtClass:
    return scope(S->getEndLoc(), [&] { lowerLoop(*S); });
  case clang::Stmt::SwitchStmtClass:
    return scope(S->getEndLoc(), [&] { lowerSwitch(*cast<SwitchStmt>(S)); });
  case clang::Stmt::CaseStmtClass:
  case clang::Stmt::DefaultStmtClass:
    for (; isa<SwitchCase>(S); S = cast<SwitchCase>(S)->getSubStmt())
      Out.fallInto(blockOf(S));
    return statement(S);
  case clang::Stmt::LabelStmtClass:
    CleanupsAt[cast<LabelStmt>(S)->getDecl()] = Cleanups.size();
    Out.fallInto(blockOf(cast<LabelStmt>(S)->getDecl()));
    return statement(cast<LabelStmt>(S)->getSubStmt());
  case clang::Stmt::GotoStmtClass:
    moveTo(S->getBeginLoc());
    return lowerGoto(*cast<GotoStmt>(S)->getLabel());
  case clang::Stmt::BreakStmtClass:
  case clang::Stmt::ContinueStmtClass:
    moveTo(S->getBeginLoc());
    if (auto &Targets = isa<BreakStmt>(S) ? Breaks : Continues; Targets.empty())
      Result.Opaque = true;
    else
      leaveTo(Targets.back());
    return;
  case clang::Stmt::ReturnStmtClass:
    return lowerReturn(*cast<ReturnStmt>(S));
  case clang::Stmt::CXXTryStmtClass:
    return lowerTry(*cast<CXXTryStmt>(S));
  case clang::Stmt::AttributedStmtClass:
    return statement(cast<AttributedStmt>(S)->getSubStmt());
  default:
    return lowerOther(*S);
  }
}

void FunctionLowering::lowerOther(const clang::Stmt &S) {
  if (const auto *Assembly = dyn_cast<AsmStmt>(&S)) {
    for (const clang::Expr *Output : Assembly->outputs())
      Out.store(value(Output), UnknownExpr, sizeOf(Output->getType()));
  } else if (const auto *Directive = dyn_cast<OMPExecutableDirective>(&S)) {
    if (!Directive->hasAssociatedStmt())
      return;
    OpenMPDirectiveKind Kind = Directive->getDirectiveKind();
    bool Divides = isa<OMPMasterDirective, OMPMaskedDirective>(S) ||
                   (isOpenMPWorksharingDirective(Kind) &&
                    !isOpenMPParallelDirective(Kind));
    llvm::SaveAndRestore Team(Out.BySomeThreads, Out.BySomeThreads || Divides);
    SmallVector<std::pair<const clang::Expr *, ExprId>> Shadowed;
    for (const auto *Clause : Directive->getClausesOfKind<OMPPrivateClause>())
      for (const clang::Stmt *Listed : Clause->children())
        if (const auto *Name = cast<clang::Expr>(Listed);
            handleKindOf(Name->getType()))
          Shadowed.emplace_back(
              Name, Out.snapshot(Out.load(value(Name), sizeOf(Name->getType())),
                                 sizeOf(Name->getType())));
    // Every thread of a parallel region runs its body.
    if (isa<OMPParallelDirective>(S))
      Out.repeat([&] { statement(Directive->getRawStmt()); });
    else
      statement(Directive->getRawStmt());
    // The body wrote the threads' own copies of these.
    for (auto [Name, Before] : Shadowed)
      Out.store(value(Name), Before, sizeOf(Name->getType()));
    auto Forget = [&](const auto *Clause) {
      for (const clang::Stmt *Listed : Clause->children())
        if (const auto *Name = cast<clang::Expr>(Listed);
            Name->getType()->isIntegerType() && !handleKindOf(Name->getType()))
          Out.store(value(Name), UnknownExpr, sizeOf(Name->getType()));
    };
    llvm::for_each(Directive->getClausesOfKind<OMPPrivateClause>(), Forget);
    for (const auto *Clause :
         Directive->getClausesOfKind<OMPFirstprivateClause>())
      if (!Clause->isImplicit())
        Forget(Clause);
  } else {
    Obstacle = isa<IndirectGotoStmt>(S) ? "has a computed goto"
               : isa<CoroutineBodyStmt>(S)
                   ? "is a coroutine"
                   : "has a statement of an unusual kind";
    Result.Opaque = true;
  }
}

void FunctionLowering::scope(SourceLocation End,
                             llvm::function_ref<void()> Body) {
  size_t Outer = Cleanups.size();
  Position OuterEnd = std::exchange(ScopeEnd, Shared.Names.positionOf(End));
  Body();
  Out.Here = ScopeEnd;
  runCleanups(Outer);
  Cleanups.resize(Outer);
  ScopeEnd = OuterEnd;
}

void FunctionLowering::runCleanups(size_t Remaining, ExprId Except) {
  for (size_t Index = Cleanups.size(); Index-- > Remaining;)
    if (Cleanups[Index].Address != Except)
      destroy(Cleanups[Index]);
}

void FunctionLowering::fullExpression(llvm::function_ref<void()> Body) {
  size_t Outer = Temporaries.size();
  Body();
  for (; Temporaries.size() > Outer; Temporaries.pop_back())
    destroy(Temporaries.back());
}

void FunctionLowering::leaveTo(Landing Target) {
  runCleanups(Target.CleanupCount);
  Out.jump(Target.Block);
}

BlockId FunctionLowering::blockOf(const void *Label) {
  auto [Entry, IsNew] = Labels.try_emplace(Label);
  if (IsNew)
    Entry->second = Out.newBlock();
  return Entry->second;
}

void FunctionLowering::condition(const clang::Expr *Test, BlockId Then,
                                 BlockId Else) {
  Nesting Within(*this);
  if (!Test || !Within)
    return Out.jump(Then);
  const clang::Expr *Core = Test->IgnoreParens();
  if (const auto *Not = dyn_cast<UnaryOperator>(Core);
      Not && Not->getOpcode() == UO_LNot)
    return condition(Not->getSubExpr(), Else, Then);
  if (const auto *Both = dyn_cast<BinaryOperator>(Core);
      Both && Both->isLogicalOp()) {
    BlockId Second = Out.newBlock();
    if (Both->getOpcode() == BO_LAnd)
      condition(Both->getLHS(), Second, Else);
    else
      condition(Both->getLHS(), Then, Second);
    Out.continueAt(Second);
    return condition(Both->getRHS(), Then, Else);
  }
  ExprId Value = UnknownExpr;
  moveTo(Test->getExprLoc());
  fullExpression([&] {
    size_t Before = Temporaries.size();
    Value = value(Test);
    if (Temporaries.size() > Before)
      Value = Out.snapshot(Value, sizeOf(*Test));
  });
  Out.branch(Value, Then, Else);
}

void FunctionLowering::declareLocal(const VarDecl &Variable) {
  Result.Opaque |= Variable.isInvalidDecl();
  if (Result.Opaque || Variable.hasExternalStorage())
    return;
  moveTo(Variable.getLocation());
  if (Variable.isStaticLocal()) {
    Symbol Id = Shared.mention(Variable);
    if (!Variable.hasInit() || Variable.hasConstantInitialization())
      return;
    // C++ runs this initialiser on the first pass only.
    ExprId Done = Out.named(ExprKind::Global, Shared.guardOf(Variable));
    return Out.when(Out.unary(Operator::Not, Out.load(Done, 1)), [&] {
      Out.store(Done, Out.integer(1), 1);
      fullExpression([&] {
        initialize(Out.named(ExprKind::Global, Id), Variable.getInit());
      });
    });
  }

  ExprId Address = Out.variable(
      {Symbol(Variable.getName()), sizeOf(Variable.getType()), ScopeEnd});
  Storage[&Variable] = Address;
  if (Variable.hasInit() && Variable.getType()->isReferenceType())
    Bound = unwrap(Variable.getInit());
  if (hidesWrites(Variable))
    Out.store(Address, UnknownExpr, sizeOf(Variable.getType()));
  fullExpression([&] { initialize(Address, Variable.getInit()); });
  if (Variable.hasInit() && isLentReal(Variable))
    Out.store(Address, derivedFromReals(*Variable.getInit()),
              sizeOf(Variable.getType()));
  if (const auto *Attribute = Variable.getAttr<CleanupAttr>())
    Cleanups.push_back(
        {Address, Variable.getType(), Attribute->getFunctionDecl()});
  else if (Variable.getType().isDestructedType())
    Cleanups.push_back({Address, Variable.getType()});
  if (const auto *Parts = dyn_cast<DecompositionDecl>(&Variable))
    for (const BindingDecl *Part : Parts->bindings())
      if (const VarDecl *Holder = Part->getHoldingVar())
        declareLocal(*Holder);
}

void FunctionLowering::lowerIf(const IfStmt &If) {
  if (If.isConsteval())
    return statement(If.isNegatedConsteval() ? If.getThen() : If.getElse());
  // A chain of else-ifs is walked, so that its length is no nesting.
  BlockId After = Out.newBlock();
  for (const IfStmt *Link = &If; Link;) {
    statement(Link->getInit());
    statement(Link->getConditionVariableDeclStmt());
    BlockId Then = Out.newBlock(), Else = Out.newBlock();
    condition(Link->getCond(), Then, Else);
    Out.continueAt(Then);
    scope(Link->getThen()->getEndLoc(), [&] { statement(Link->getThen()); });
    Out.jump(After);
    Out.continueAt(Else);
    const clang::Stmt *Rest = Link->getElse();
    Link = dyn_cast_or_null<IfStmt>(Rest);
    if (Link &&
        (Link->isConsteval() || Link->getInit() || Link->hasVarStorage()))
      Link = nullptr;
    if (Rest && !Link)
      scope(Rest->getEndLoc(), [&] { statement(Rest); });
  }
  Out.fallInto(After);
}

void FunctionLowering::lowerLoop(const clang::Stmt &Loop) {
  const clang::Stmt *TestVariable = nullptr, *Element = nullptr, *Body;
  const clang::Expr *Test, *Step = nullptr;
  if (const auto *For = dyn_cast<ForStmt>(&Loop)) {
    statement(For->getInit());
    TestVariable = For->getConditionVariableDeclStmt();
    Test = For->getCond(), Step = For->getInc(), Body = For->getBody();
  } else if (const auto *Range = dyn_cast<CXXForRangeStmt>(&Loop)) {
    statement(Range->getInit());
    statement(Range->getRangeStmt());
    statement(Range->getBeginStmt());
    statement(Range->getEndStmt());
    Element = Range->getLoopVarStmt();
    Test = Range->getCond(), Step = Range->getInc(), Body = Range->getBody();
  } else if (const auto *While = dyn_cast<WhileStmt>(&Loop)) {
    TestVariable = While->getConditionVariableDeclStmt();
    Test = While->getCond(), Body = While->getBody();
  } else {
    Test = cast<DoStmt>(Loop).getCond(), Body = cast<DoStmt>(Loop).getBody();
  }

  BlockId Head = Out.newBlock(), Inside = Out.newBlock();
  BlockId Next = Step ? Out.newBlock() : Head, After = Out.newBlock();
  Out.jump(isa<DoStmt>(Loop) ? Inside : Head);
  Out.continueAt(Head);
  statement(TestVariable);
  condition(Test, Inside, After);

  Out.continueAt(Inside);
  Breaks.push_back({After, Cleanups.size()});
  Continues.push_back({Next, Cleanups.size()});
  scope(Body->getEndLoc(), [&] {
    statement(Element);
    statement(Body);
  });
  Breaks.pop_back();
  Continues.pop_back();
  if (Step) {
    Out.fallInto(Next);
    statement(Step);
  }
  Out.jump(Head);
  Out.continueAt(After);
}

void FunctionLowering::lowerSwitch(const SwitchStmt &Switch) {
  statement(Switch.getInit());
  statement(Switch.getConditionVariableDeclStmt());
  const clang::Expr &Selector = *Switch.getCond();
  moveTo(Selector.getExprLoc());
  ExprId Value = UnknownExpr;
  fullExpression([&] { Value = value(&Selector); });

  BlockId After = Out.newBlock(), Otherwise = After;
  llvm::SmallVector<const CaseStmt *> Cases;
  for (const SwitchCase *Each = Switch.getSwitchCaseList(); Each;
       Each = Each->getNextSwitchCase())
    if (const auto *Case = dyn_cast<CaseStmt>(Each))
      Cases.push_back(Case);
    else
      Otherwise = blockOf(Each);
  for (const CaseStmt *Case : llvm::reverse(Cases)) {
    ExprId Low = constant(*Case->getLHS());
    ExprId Matches =
        Case->getRHS()
            ? Out.binary(Operator::BitAnd,
                         Out.binary(Operator::GreaterEqual, Value, Low),
                         Out.binary(Operator::LessEqual, Value,
                                    constant(*Case->getRHS())))
            : Out.binary(Operator::Equal, Value, Low);
    BlockId Next = Out.newBlock();
    Out.branch(Matches, blockOf(Case), Next);
    Out.continueAt(Next);
  }
  Out.jump(Otherwise);

  Breaks.push_back({After, Cleanups.size()});
  statement(Switch.getBody());
  Breaks.pop_back();
  Out.fallInto(After);
}

void FunctionLowering::lowerTry(const CXXTryStmt &Try) {
  BlockId Body = Out.newBlock(), Caught = Out.newBlock();
  BlockId After = Out.newBlock();
  moveTo(Try.getBeginLoc());
  // The name tells this branch from one on a value that is not tracked. Its
  // number tells the locals inside the block from those around it.
  Out.branch(Out.named(ExprKind::Unknown, Symbol("try"), Result.Locals.size()),
             Body, Caught);
  Out.continueAt(Body);
  Handlers.push_back({Caught, Cleanups.size()});
  BlockId Outer = std::exchange(Out.Handler, Caught);
  statement(Try.getTryBlock());
  Handlers.pop_back();
  Out.jump(After);
  Out.Handler = Outer;

  Out.continueAt(Caught);
  for (unsigned Index = 0; Index < Try.getNumHandlers(); ++Index) {
    const CXXCatchStmt &Catch = *Try.getHandler(Index);
    BlockId Handler = Out.newBlock(), Next = Out.newBlock();
    Out.branch(Index + 1 < Try.getNumHandlers() ? UnknownExpr : Out.integer(1),
               Handler, Next);
    Out.continueAt(Handler);
    statement(Catch.getHandlerBlock());
    Out.jump(After);
    Out.continueAt(Next);
  }
  Out.continueAt(After);
}

void FunctionLowering::lowerGoto(const LabelDecl &Label) {
  if (auto Earlier = CleanupsAt.find(&Label); Earlier != CleanupsAt.end())
    return leaveTo({blockOf(&Label), Earlier->second});
  Position Target =
      Label.getStmt() ? Shared.Names.positionOf(Label.getStmt()->getBeginLoc())
                      : Position();
  auto EndsBefore = [&](const Cleanup &Each) {
    const Expr &Object = Out[Each.Address];
    if (Object.Kind != ExprKind::Local)
      return false;
    Position End = Result.Locals[Object.Value].ScopeEnd;
    return End.Line && End.File == Target.File &&
           std::tie(End.Line, End.Column) <
               std::tie(Target.Line, Target.Column);
  };
  leaveTo({blockOf(&Label),
           size_t(llvm::find_if(Cleanups, EndsBefore) - Cleanups.begin())});
}

void FunctionLowering::lowerThrow() {
  if (!Handlers.empty())
    return leaveTo(Handlers.back());
  runCleanups(0);
  Out.leave(ExitKind::Throw);
}

void FunctionLowering::lowerReturn(const ReturnStmt &Return) {
  moveTo(Return.getBeginLoc());
  const clang::Expr *Operand = Return.getRetValue();
  const VarDecl *Elided = Return.getNRVOCandidate();
  ExprId Value = UnknownExpr, Object = UnknownExpr;
  fullExpression([&] {
    if (!Operand)
      return;
    uint32_t Size = sizeOf(*Operand);
    if (Elided && Elided->isNRVOVariable()) {
      Object = Storage.lookup(Elided);
      Value = Out.load(Object, Size);
    } else if (Operand->isPRValue() && Operand->getType()->isRecordType()) {
      // The caller destroys it.
      Object = Out.temporary(Size);
      initialize(Object, Operand);
      Value = Out.load(Object, Size);
    } else {
      Value = value(Operand);
      if (!Cleanups.empty() || !Temporaries.empty())
        Value = Out.snapshot(Value, Size);
    }
  });
  moveTo(Return.getBeginLoc());
  runCleanups(0, Object);
  Out.leave(ExitKind::Return, Value);
}

} // namespace mpilint::facts
