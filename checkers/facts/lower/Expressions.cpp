// Values and addresses: from expressions to statements and pure expressions.

#include "checkers/facts/lower/FunctionLowering.h"

#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace mpilint::facts {
namespace {

/// Facts keep integers, pointers, and records and arrays that may hold them.
bool isTracked(QualType Type) {
  return !Type->isFloatingType() && !Type->isVectorType() &&
         !Type->isAnyComplexType() && !Type->isVoidType();
}

Operator operatorOf(BinaryOperatorKind Op) {
  static constexpr std::pair<BinaryOperatorKind, Operator> Table[] = {
      {BO_Add, Operator::Add},        {BO_Sub, Operator::Subtract},
      {BO_Mul, Operator::Multiply},   {BO_Div, Operator::Divide},
      {BO_Rem, Operator::Remainder},  {BO_Shl, Operator::ShiftLeft},
      {BO_Shr, Operator::ShiftRight}, {BO_And, Operator::BitAnd},
      {BO_Or, Operator::BitOr},       {BO_Xor, Operator::BitXor},
      {BO_EQ, Operator::Equal},       {BO_NE, Operator::NotEqual},
      {BO_LT, Operator::Less},        {BO_LE, Operator::LessEqual},
      {BO_GT, Operator::Greater},     {BO_GE, Operator::GreaterEqual}};
  for (auto [From, To] : Table)
    if (From == Op)
      return To;
  return Operator::None;
}

} // namespace

const clang::Expr *FunctionLowering::unwrap(const clang::Expr *E) {
  while (true) {
    E = E->IgnoreParens();
    if (const auto *Full = dyn_cast<ExprWithCleanups>(E))
      E = Full->getSubExpr();
    else if (const auto *Bound = dyn_cast<CXXBindTemporaryExpr>(E))
      E = Bound->getSubExpr();
    else if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
      E = Default->getExpr();
    else if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(E))
      E = Default->getExpr();
    else if (const auto *Filled = dyn_cast<SubstNonTypeTemplateParmExpr>(E))
      E = Filled->getReplacement();
    else if (const auto *Rewritten = dyn_cast<CXXRewrittenBinaryOperator>(E))
      E = Rewritten->getSemanticForm();
    else
      return E;
  }
}

ExprId FunctionLowering::value(const clang::Expr *E) {
  Nesting Within(*this);
  if (!E || !Within)
    return UnknownExpr;
  if (E->containsErrors() || E->isInstantiationDependent()) {
    Result.Opaque = true;
    return UnknownExpr;
  }
  E = unwrap(E);
  if (E->isPRValue() && E->getType()->isRecordType())
    return Out.load(materialize(*E, Temporaries), sizeOf(*E));
  if (isa<IntegerLiteral, UnaryOperator, ExplicitCastExpr>(E) &&
      E->getExprLoc().isMacroID() && Shared.Names.constantOf(*E))
    return constant(*E);
  ExprId Value = compute(*E);
  return E->isGLValue() || isTracked(E->getType()) ? Value : UnknownExpr;
}

ExprId FunctionLowering::compute(const clang::Expr &E) {
  if (const auto *Cast = dyn_cast<CastExpr>(&E))
    return convert(*Cast);
  if (const auto *Reference = dyn_cast<DeclRefExpr>(&E))
    return isa<EnumConstantDecl>(Reference->getDecl())
               ? constant(E)
               : addressOf(*Reference->getDecl());
  if (const auto *Literal = dyn_cast<IntegerLiteral>(&E))
    return number(Literal->getValue().getLimitedValue(), E.getType());
  if (const auto *Operation = dyn_cast<BinaryOperator>(&E))
    return binary(*Operation);
  if (const auto *Operation = dyn_cast<UnaryOperator>(&E))
    return unary(*Operation);
  if (const auto *Call = dyn_cast<CallExpr>(&E))
    return call(*Call);
  if (const auto *Access = dyn_cast<MemberExpr>(&E)) {
    const clang::Expr &Base = *Access->getBase();
    ExprId Object = Base.isPRValue() && !Access->isArrow()
                        ? materialize(Base, Temporaries)
                        : value(&Base);
    const auto *Field = dyn_cast<FieldDecl>(Access->getMemberDecl());
    if (!Field)
      return isa<EnumConstantDecl>(Access->getMemberDecl())
                 ? constant(E)
                 : addressOf(*Access->getMemberDecl());
    ExprId Address = member(Object, *Field);
    if (Field->getType()->isReferenceType())
      return Out.load(Address, PointerSize);
    return E.isGLValue() ? Address : Out.load(Address, sizeOf(E));
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&E)) {
    ExprId Base = value(Element->getBase());
    ExprId Address =
        Out.index(Base, value(Element->getIdx()), sizeOf(E.getType()));
    return E.isGLValue() ? Address : UnknownExpr;
  }
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(&E)) {
    ExprId Chosen = Out.temporary(sizeOf(E));
    choose(*Choice, [&](const clang::Expr *Arm) { initialize(Chosen, Arm); });
    return Out.load(Chosen, sizeOf(E));
  }
  if (const auto *Text = dyn_cast<StringLiteral>(&E)) {
    // So that the store of a table's entry has that entry's line.
    moveTo(E.getBeginLoc());
    return Text->getCharByteWidth() == 1
               ? Out.named(ExprKind::String, Symbol(Text->getString()))
               : UnknownExpr;
  }
  if (isa<CXXThisExpr>(E))
    return This;
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, ImplicitValueInitExpr,
          CXXScalarValueInitExpr>(E))
    return Out.integer(0);
  if (isa<FloatingLiteral, PredefinedExpr, VAArgExpr, CXXTypeidExpr>(E))
    return UnknownExpr;
  if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(&E)) {
    std::vector<Cleanup> Forever;
    StorageDuration Lives = Temporary->getStorageDuration();
    return materialize(*Temporary->getSubExpr(),
                       Lives == SD_FullExpression ? Temporaries
                       : Lives == SD_Automatic    ? Cleanups
                                                  : Forever);
  }
  if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(&E)) {
    ExprId Address = materialize(*Literal->getInitializer(), Temporaries);
    return E.isGLValue() ? Address : Out.load(Address, sizeOf(E));
  }
  if (const auto *List = dyn_cast<InitListExpr>(&E);
      List && !E.getType()->isArrayType() && List->getNumInits() <= 1)
    return List->getNumInits() ? value(List->getInit(0)) : Out.integer(0);
  if (const auto *New = dyn_cast<CXXNewExpr>(&E))
    return lowerNew(*New);
  if (const auto *Block = dyn_cast<StmtExpr>(&E))
    return statementValue(*Block);
  if (const auto *Opaque = dyn_cast<OpaqueValueExpr>(&E))
    return Storage.lookup(Opaque);
  if (const auto *Delete = dyn_cast<CXXDeleteExpr>(&E)) {
    lowerDelete(*Delete);
    return UnknownExpr;
  }
  if (const auto *Throw = dyn_cast<CXXThrowExpr>(&E)) {
    fullExpression([&] { giveAway({value(Throw->getSubExpr())}, "throw"); });
    moveTo(E.getBeginLoc());
    lowerThrow();
    return UnknownExpr;
  }
  if (ExprId Folded = E.isPRValue() ? constant(E) : UnknownExpr)
    return Folded;
  if (const auto *Folded = dyn_cast<ConstantExpr>(&E))
    return value(Folded->getSubExpr());
  return isa<UnaryExprOrTypeTraitExpr>(E) ? UnknownExpr : notUnderstood(E);
}

ExprId FunctionLowering::notUnderstood(const clang::Expr &E) {
  llvm::SmallVector<ExprId> Operands;
  for (const clang::Stmt *Child : E.children())
    Operands.push_back(value(dyn_cast_or_null<clang::Expr>(Child)));
  giveAway(Operands);
  return UnknownExpr;
}

/// What the compiler can work out, with mpi.h's constants kept by name.
ExprId FunctionLowering::constant(const clang::Expr &E) {
  if (E.isValueDependent())
    return UnknownExpr;
  clang::Expr::EvalResult Evaluated;
  std::optional<int64_t> Number;
  if (E.getType()->isIntegralOrEnumerationType() &&
      E.EvaluateAsInt(Evaluated, Context))
    Number = Evaluated.Val.getInt().extOrTrunc(64).getSExtValue();
  const auto *Reference = dyn_cast<DeclRefExpr>(&E);
  const auto *Enumerator =
      Reference ? dyn_cast<EnumConstantDecl>(Reference->getDecl()) : nullptr;
  if (const model::Constant *Named = Shared.Names.constantOf(
          Enumerator && Enumerator->getInitExpr() && !Shared.Names.constantOf(E)
              ? *Enumerator->getInitExpr()->IgnoreImplicit()
              : E))
    return Out.named(ExprKind::Constant, Symbol(Named->Name),
                     Number.value_or(0));
  return Number ? number(*Number, E.getType()) : UnknownExpr;
}

ExprId FunctionLowering::number(int64_t Value, QualType Type) {
  return Out.add({.Kind = ExprKind::Integer,
                  .AsUnsigned = Value < 0 && Type->isUnsignedIntegerType() &&
                                sizeOf(Type) == sizeof Value,
                  .Value = Value});
}

ExprId FunctionLowering::addressOf(const ValueDecl &Declaration) {
  if (const auto *Callee = dyn_cast<FunctionDecl>(&Declaration))
    return Out.named(ExprKind::Function, Shared.mention(*Callee));
  ExprId Address = Storage.lookup(&Declaration);
  QualType Type = Declaration.getType();
  if (Address)
    return Type->isReferenceType() ? Out.load(Address, PointerSize) : Address;
  if (const FieldDecl *Capture = Captures.lookup(&Declaration)) {
    Address = member(Closure, *Capture);
    Type = Capture->getType();
  } else if (const auto *Part = dyn_cast<BindingDecl>(&Declaration)) {
    return value(Part->getBinding());
  } else if (const auto *Variable = dyn_cast<VarDecl>(&Declaration)) {
    if (Variable->hasGlobalStorage())
      Address = Out.named(ExprKind::Global, Shared.mention(*Variable));
  } else if (const auto *Field = dyn_cast<FieldDecl>(&Declaration)) {
    // A pointer to a member reaches it in any object.
    giveAway({member(UnknownExpr, *Field)});
  }
  return Type->isReferenceType() ? Out.load(Address, PointerSize) : Address;
}

ExprId FunctionLowering::member(ExprId Object, const FieldDecl &Field) {
  const RecordDecl &Parent = *Field.getParent();
  if (Field.isBitField() || Parent.isInvalidDecl() || Field.isInvalidDecl())
    return UnknownExpr;
  int64_t Offset = Context.getFieldOffset(&Field) / 8;
  // Each std::pair is its own place, and not one field for the whole program.
  if (Shared.isStandard(Parent))
    return Out.offset(Object, Offset);
  Shared.mention(Parent);
  return Out.field(Object, Shared.Names.symbolOf(Field), Offset);
}

ExprId FunctionLowering::baseOf(ExprId Object, const CXXRecordDecl &Derived,
                                const CXXBaseSpecifier &Base) {
  if (Base.isVirtual() || Derived.isInvalidDecl())
    return Out.index(Object, UnknownExpr, 1);
  return Out.offset(
      Object, Context.getASTRecordLayout(&Derived)
                  .getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
                  .getQuantity());
}

ExprId FunctionLowering::read(const clang::Expr &Place) {
  if (Place.isPRValue())
    return value(&Place);
  const auto *Reference = dyn_cast<DeclRefExpr>(Place.IgnoreParens());
  const auto *Variable =
      Reference ? dyn_cast<VarDecl>(Reference->getDecl()) : nullptr;
  if (Variable && Variable->getType().isConstQualified() &&
      !Variable->getType().isVolatileQualified() &&
      !isa<ParmVarDecl>(Variable) && !Storage.contains(Variable))
    if (const clang::Expr *Init = Variable->getAnyInitializer()) {
      Nesting Within(*this);
      const clang::Expr &Core = *Init->IgnoreParenImpCasts();
      if (isa<StringLiteral>(Core))
        return value(&Core);
      if (Within && isa<DeclRefExpr>(Core) && Core.isGLValue() &&
          Core.getType().isConstQualified() &&
          Context.hasSameUnqualifiedType(Core.getType(), Place.getType()))
        return read(Core);
      if (ExprId Known = constant(*Init))
        return Known;
    }
  QualType Type = Place.getType();
  ExprId Loaded = Out.load(value(&Place), sizeOf(Type));
  return Type.isVolatileQualified() || Type->isAtomicType()
             ? Out.flagged(Loaded, &Expr::Volatile)
             : Loaded;
}

ExprId FunctionLowering::wrap(ExprId Value, QualType Type) {
  if (Type->isBooleanType())
    return Out.binary(Operator::NotEqual, Value, Out.integer(0));
  uint32_t Bits = sizeOf(Type) * 8;
  if (!Type->isIntegralOrEnumerationType() || Bits >= 64 ||
      Out[Value].Kind == ExprKind::Constant)
    return Value;
  return Out.unary(Type->isUnsignedIntegerOrEnumerationType()
                       ? Operator::ToUnsigned
                       : Operator::ToSigned,
                   Value, Bits);
}

/// C programs derive one record from another by repeating its first fields.
void FunctionLowering::noteCommonFields(QualType From, QualType To) {
  const RecordDecl *First = From->getAsRecordDecl(),
                   *Second = To->getAsRecordDecl();
  if (!First || !Second || First == Second || !sizeOf(From) || !sizeOf(To))
    return;
  for (auto [Own, Other] : llvm::zip(First->fields(), Second->fields()))
    if (handleKindOf(Context.getBaseElementType(Own->getType())) &&
        Context.hasSameType(Own->getType(), Other->getType()))
      giveAway({member(UnknownExpr, *Own), member(UnknownExpr, *Other)},
               "a cast between records");
}

ExprId FunctionLowering::convert(const CastExpr &Cast) {
  const clang::Expr &Operand = *Cast.getSubExpr();
  QualType From = Operand.getType(), To = Cast.getType();
  if (ExprId Converted = conversionMacro(Cast))
    return Converted;
  switch (Cast.getCastKind()) {
  case CK_LValueToRValue:
    return read(Operand);
  case CK_ArrayToPointerDecay:
    return Operand.isGLValue() ? value(&Operand)
                               : materialize(Operand, Temporaries);
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean:
    return wrap(value(&Operand), To);
  case CK_IntegralCast: {
    bool Unsigned = From->isUnsignedIntegerOrEnumerationType();
    bool SameSign = Unsigned == To->isUnsignedIntegerOrEnumerationType();
    bool Fits = SameSign ? sizeOf(To) >= sizeOf(From)
                         : Unsigned && sizeOf(To) > sizeOf(From);
    ExprId Value = Fits ? value(&Operand) : wrap(value(&Operand), To);
    return !Unsigned && !SameSign && sizeOf(To) >= sizeof(uint64_t)
               ? Out.flagged(Value, &Expr::AsUnsigned)
               : Value;
  }
  case CK_BitCast:
    if (From->isPointerType() && To->isPointerType() &&
        !To->getPointeeType().isConstQualified())
      noteOverwrite(From->getPointeeType());
    if (From->isPointerType() && To->isPointerType() &&
        (To->isVoidPointerType() || To->getPointeeType()->isCharType()))
      return Out.typed(value(&Operand),
                       Shared.bufferTypeOf(From->getPointeeType()));
    if (From->isPointerType() && To->isPointerType())
      noteCommonFields(From->getPointeeType(), To->getPointeeType());
    return value(&Operand);
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase: {
    ExprId Object = value(&Operand);
    const CXXRecordDecl *Class = From->isPointerType()
                                     ? From->getPointeeCXXRecordDecl()
                                     : From->getAsCXXRecordDecl();
    for (const CXXBaseSpecifier *Step : Cast.path()) {
      Object = baseOf(Object, *Class, *Step);
      Class = Step->getType()->getAsCXXRecordDecl();
    }
    return Object;
  }
  case CK_Dynamic:
    // A cast to a reference may throw.
    if (Cast.isGLValue())
      Out.emit({.Kind = StmtKind::Call,
                .From = Origin::Standard,
                .Value = Out.named(ExprKind::Unknown, Symbol("dynamic_cast"))});
    return Out.index(value(&Operand), UnknownExpr, 1);
  default:
    return value(&Operand);
  }
}

ExprId FunctionLowering::unary(const UnaryOperator &E) {
  const clang::Expr &Operand = *E.getSubExpr();
  QualType Type = Operand.getType();
  ExprId Value = value(&Operand);
  auto Wrapped = [&](ExprId Exact) {
    return Type->isUnsignedIntegerType() ? wrap(Exact, Type) : Exact;
  };
  switch (E.getOpcode()) {
  case UO_Deref:
  case UO_AddrOf:
  case UO_Plus:
  case UO_Extension:
    return Value;
  case UO_Minus:
    return Wrapped(Out.unary(Operator::Negate, Value));
  case UO_Not:
    return Wrapped(Out.unary(Operator::Complement, Value));
  case UO_LNot:
    return Out.unary(Operator::Not, Value);
  default:
    if (!E.isIncrementDecrementOp() || !isTracked(Type))
      return UnknownExpr;
  }
  auto Stepped = [&](ExprId From, bool Up) {
    return Wrapped(arithmetic(Up ? BO_Add : BO_Sub, From, Type, Out.integer(1),
                              Context.IntTy));
  };
  ExprId Now = Out.load(Value, sizeOf(Type));
  ExprId Before =
      E.isPostfix() && &E != Discarded ? Out.snapshot(Now, sizeOf(Type)) : Now;
  Out.store(Value, Stepped(Now, E.isIncrementOp()), sizeOf(Type));
  return E.isGLValue() ? Value : Before;
}

ExprId FunctionLowering::arithmetic(BinaryOperatorKind Op, ExprId Left,
                                    QualType LeftType, ExprId Right,
                                    QualType RightType) {
  if (!isTracked(LeftType) || !isTracked(RightType))
    return UnknownExpr;
  if (BinaryOperator::isAdditiveOp(Op) && RightType->isPointerType())
    return LeftType->isPointerType()
               ? UnknownExpr
               : arithmetic(Op, Right, RightType, Left, LeftType);
  if (BinaryOperator::isAdditiveOp(Op) && LeftType->isPointerType())
    return Out.index(
        Left, Op == BO_Sub ? Out.unary(Operator::Negate, Right) : Right,
        LeftType->isVoidPointerType() ? 1 : sizeOf(LeftType->getPointeeType()));
  Operator Known = operatorOf(Op);
  return Known == Operator::None ? UnknownExpr : Out.binary(Known, Left, Right);
}

ExprId FunctionLowering::binary(const BinaryOperator &E) {
  if (E.isAssignmentOp())
    return assign(E);
  if (E.isLogicalOp()) {
    ExprId Truth = Out.temporary(sizeOf(E));
    BlockId Then = Out.newBlock(), After = Out.newBlock();
    Out.store(Truth, Out.integer(0), sizeOf(E));
    condition(&E, Then, After);
    Out.continueAt(Then);
    Out.store(Truth, Out.integer(1), sizeOf(E));
    Out.fallInto(After);
    return Out.load(Truth, sizeOf(E));
  }
  ExprId Left = value(E.getLHS()), Right = value(E.getRHS());
  if (E.isCommaOp())
    return Right;
  if (E.isPtrMemOp())
    giveAway({Left}, E.getOpcodeStr());
  if (E.isComparisonOp() && E.getLHS()->getType()->isFloatingType())
    return derivedFromReals(E);
  ExprId Exact = arithmetic(E.getOpcode(), Left, E.getLHS()->getType(), Right,
                            E.getRHS()->getType());
  return !E.isComparisonOp() && E.getType()->isUnsignedIntegerType()
             ? wrap(Exact, E.getType())
             : Exact;
}

ExprId FunctionLowering::assign(const BinaryOperator &E) {
  QualType Type = E.getLHS()->getType();
  if (isLentReal(*E.getLHS())) {
    value(E.getRHS());
    Out.store(value(E.getLHS()),
              derivedFromReals(E.isCompoundAssignmentOp() ? cast<clang::Expr>(E)
                                                          : *E.getRHS()),
              sizeOf(Type));
    return UnknownExpr;
  }
  // Most of a numerical code is assignments that facts have no use for.
  if (!isTracked(Type) && !E.getLHS()->HasSideEffects(Context) &&
      !E.getRHS()->HasSideEffects(Context))
    return UnknownExpr;
  ExprId Value = value(E.getRHS()), Target = value(E.getLHS());
  if (E.getLHS()->refersToBitField())
    assignBits(*E.getLHS());
  if (!isTracked(Type) || E.getLHS()->refersToBitField())
    return UnknownExpr;
  ExprId Stored = Out.load(Target, sizeOf(Type));
  if (E.isCompoundAssignmentOp()) {
    Value =
        arithmetic(BinaryOperator::getOpForCompoundAssignment(E.getOpcode()),
                   Stored, Type, Value, E.getRHS()->getType());
    if (Type->isUnsignedIntegerType() || sizeOf(Type) < sizeOf(Context.IntTy))
      Value = wrap(Value, Type);
  }
  noteOverwrite(Type);
  Out.emit({.Assigns = handleKindOf(Type),
            .Target = Target,
            .Value = Value,
            .Size = sizeOf(Type)});
  return E.isGLValue() ? Target : Stored;
}

/// Bit-fields are not tracked, but other members of a union around them are.
void FunctionLowering::assignBits(const clang::Expr &Place) {
  if (Place.HasSideEffects(Context))
    return;
  for (const auto *Access = dyn_cast<MemberExpr>(Place.IgnoreParens()); Access;
       Access = dyn_cast<MemberExpr>(Access->getBase()->IgnoreParens()))
    if (const auto *Field = dyn_cast<FieldDecl>(Access->getMemberDecl());
        Field && Field->getParent()->isUnion()) {
      QualType Union = Access->getBase()->getType();
      return Out.store(
          value(Access->getBase()), UnknownExpr,
          sizeOf(Access->isArrow() ? Union->getPointeeType() : Union));
    }
}

void FunctionLowering::choose(
    const AbstractConditionalOperator &E,
    llvm::function_ref<void(const clang::Expr *)> Arm) {
  if (const auto *Elvis = dyn_cast<BinaryConditionalOperator>(&E)) {
    ExprId Common =
        Out.snapshot(value(Elvis->getCommon()), sizeOf(*Elvis->getCommon()));
    Storage[Elvis->getOpaqueValue()] = Common;
  }
  BlockId Then = Out.newBlock(), Else = Out.newBlock(), After = Out.newBlock();
  condition(E.getCond(), Then, Else);
  Out.continueAt(Then);
  fullExpression([&] { Arm(E.getTrueExpr()); });
  Out.jump(After);
  Out.continueAt(Else);
  fullExpression([&] { Arm(E.getFalseExpr()); });
  Out.fallInto(After);
}

ExprId FunctionLowering::statementValue(const StmtExpr &E) {
  const CompoundStmt &Body = *E.getSubStmt();
  ExprId Last = Out.temporary(sizeOf(E));
  scope(Body.getEndLoc(), [&] {
    for (const clang::Stmt *Each : Body.body())
      if (Each == Body.body_back() && isa<clang::Expr>(Each))
        fullExpression([&] { initialize(Last, cast<clang::Expr>(Each)); });
      else
        statement(Each);
  });
  return Out.load(Last, sizeOf(E));
}

} // namespace mpilint::facts
