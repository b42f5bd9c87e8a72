// The life of objects: initialisation, construction and destruction.

#include "checkers/facts/lower/FunctionLowering.h"
#include "checkers/facts/lower/StandardTypes.h"

#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace mpilint::facts {

void FunctionLowering::initializeGlobal(const VarDecl &Variable) {
  if (!Variable.hasInit() ||
      (Variable.isStaticLocal() && !Variable.hasConstantInitialization()))
    return;
  moveTo(Variable.getLocation());
  ExprId Address = Out.named(ExprKind::Global, Shared.mention(Variable));
  fullExpression([&] { initialize(Address, Variable.getInit()); });
}

void FunctionLowering::destroyGlobal(const VarDecl &Variable) {
  if (!Variable.getType().isDestructedType())
    return;
  moveTo(Variable.getLocation());
  destroy({Out.named(ExprKind::Global, Shared.mention(Variable)),
           Variable.getType()});
}

ExprId FunctionLowering::materialize(const clang::Expr &E,
                                     std::vector<Cleanup> &Lifetime) {
  ExprId Address = Out.temporary(sizeOf(E));
  initialize(Address, &E);
  if (E.getType().isDestructedType())
    Lifetime.push_back({Address, E.getType()});
  return Address;
}

void FunctionLowering::initialize(ExprId Address, const clang::Expr *Init) {
  Nesting Within(*this);
  if (!Init || !Within)
    return;
  Result.Opaque |= Init->containsErrors() || Init->isInstantiationDependent();
  if (Result.Opaque)
    return;
  const clang::Expr &E = *unwrap(Init);
  QualType Type = E.getType();
  if (isa<StringLiteral>(E))
    return Out.store(Address, Out.load(compute(E), sizeOf(Type)), sizeOf(Type));
  if (E.isGLValue() || !(Type->isRecordType() || Type->isArrayType())) {
    ExprId Value = value(&E);
    if (Value || !(Type->isFloatingType() || Type->isVoidType()))
      Out.store(Address, Value, sizeOf(E));
    return;
  }

  if (const auto *Construction = dyn_cast<CXXConstructExpr>(&E))
    return construct(Address, *Construction);
  if (const auto *List = dyn_cast<InitListExpr>(&E))
    return initializeList(Address, *List);
  if (const auto *Lambda = dyn_cast<LambdaExpr>(&E))
    return initializeClosure(Address, *Lambda);
  if (const auto *Call = dyn_cast<CallExpr>(&E))
    return (void)call(*Call, Address);
  if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(&E))
    return choose(*Choice,
                  [&](const clang::Expr *Arm) { initialize(Address, Arm); });
  if (const auto *Cast = dyn_cast<CastExpr>(&E);
      Cast && Cast->getSubExpr()->isPRValue())
    return initialize(Address, Cast->getSubExpr());
  if (const auto *Literal = dyn_cast<CompoundLiteralExpr>(&E))
    return initialize(Address, Literal->getInitializer());
  if (const auto *List = dyn_cast<CXXStdInitializerListExpr>(&E))
    return Out.store(Address, value(List->getSubExpr()), PointerSize);
  if (const auto *Copy = dyn_cast<ArrayInitLoopExpr>(&E)) {
    ExprId Source = value(Copy->getCommonExpr()->getSourceExpr());
    return Out.store(Address, Out.load(Source, sizeOf(E)), sizeOf(E));
  }
  if (const auto *Inherited = dyn_cast<CXXInheritedCtorInitExpr>(&E)) {
    Stmt Call = callTo(*Inherited->getConstructor());
    Call.Arguments.push_back({Address});
    passParameters(Call, 1);
    return emitCall(std::move(Call), Inherited->getConstructor());
  }
  Out.store(Address, compute(E), sizeOf(E));
}

void FunctionLowering::initializeList(ExprId Address,
                                      const InitListExpr &List) {
  constexpr unsigned MaxTableLength = 256;
  if (List.isTransparent() || List.isStringLiteralInit())
    return initialize(Address, List.getInit(0));
  QualType Type = List.getType();
  if (const RecordDecl *Aggregate = Type->getAsRecordDecl()) {
    if (const FieldDecl *Chosen = List.getInitializedFieldInUnion())
      return initialize(member(Address, *Chosen),
                        List.getNumInits() ? List.getInit(0) : nullptr);
    return initializeAggregate(Address, *Aggregate, List.inits());
  }

  QualType Element = Context.getAsArrayType(Type)->getElementType();
  if (List.getNumInits() > MaxTableLength && Element->isArithmeticType() &&
      !List.HasSideEffects(Context))
    return Out.store(Address, UnknownExpr, sizeOf(Type));
  if (const clang::Expr *Filler = List.getArrayFiller()) {
    if (isa<ImplicitValueInitExpr>(Filler))
      Out.store(Address, Out.integer(0), sizeOf(Type));
    else
      Out.repeat([&] {
        initialize(Out.index(Address, UnknownExpr, sizeOf(Element)), Filler);
      });
  }
  for (auto [Index, Init] : llvm::enumerate(List.inits()))
    initialize(Out.index(Address, Out.integer(Index), sizeOf(Element)), Init);
}

void FunctionLowering::initializeAggregate(
    ExprId Address, const RecordDecl &Type,
    ArrayRef<const clang::Expr *> Inits) {
  auto Next = [&]() -> const clang::Expr * {
    if (Inits.empty())
      return nullptr;
    return std::exchange(Inits, Inits.drop_front()).front();
  };
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&Type))
    for (const CXXBaseSpecifier &Base : Class->bases())
      initialize(baseOf(Address, *Class, Base), Next());
  for (const FieldDecl *Field : Type.fields())
    if (Field->isBitField() && !Field->isUnnamedBitField())
      value(Next());
    else if (!Field->isBitField())
      initialize(member(Address, *Field), Next());
}

void FunctionLowering::initializeClosure(ExprId Address,
                                         const LambdaExpr &Lambda) {
  for (auto [Field, Init] :
       llvm::zip(Lambda.getLambdaClass()->fields(), Lambda.capture_inits()))
    initialize(member(Address, *Field), Init);
  // Whoever is given the closure can call it.
  auto TakeAddress = [&](const FunctionDecl &Body) {
    Out.store(Out.temporary(PointerSize), addressOf(Body), PointerSize);
  };
  if (const FunctionTemplateDecl *Generic = Lambda.getDependentCallOperator())
    for (const FunctionDecl *Instance : Generic->specializations())
      TakeAddress(*Instance);
  else
    TakeAddress(*Lambda.getCallOperator());
}

void FunctionLowering::initializeMembers(
    const CXXConstructorDecl &Constructor) {
  const CXXRecordDecl &Class = *Constructor.getParent();
  for (const CXXCtorInitializer *Init : Constructor.inits()) {
    ExprId Address = This;
    if (const IndirectFieldDecl *Nested = Init->getIndirectMember())
      for (const NamedDecl *Step : Nested->chain())
        Address = member(Address, *cast<FieldDecl>(Step));
    else if (Init->isMemberInitializer())
      Address = member(This, *Init->getMember());
    else if (Init->isBaseInitializer())
      for (const CXXBaseSpecifier &Base : Class.bases())
        if (Context.hasSameUnqualifiedType(Base.getType(),
                                           QualType(Init->getBaseClass(), 0)))
          Address = baseOf(This, Class, Base);
    if (Init->isWritten())
      moveTo(Init->getSourceLocation());
    fullExpression([&] {
      if (Address)
        initialize(Address, Init->getInit());
      else
        value(Init->getInit());
    });
  }
}

void FunctionLowering::scheduleMemberDestruction(const CXXRecordDecl &Class) {
  for (const CXXBaseSpecifier &Base : Class.bases())
    if (Base.getType().isDestructedType())
      Cleanups.push_back({baseOf(This, Class, Base), Base.getType()});
  if (!Class.isUnion())
    for (const FieldDecl *Field : Class.fields())
      if (Field->getType().isDestructedType())
        Cleanups.push_back({member(This, *Field), Field->getType()});
}

void FunctionLowering::construct(ExprId Address, const CXXConstructExpr &E) {
  const CXXConstructorDecl &Constructor = *E.getConstructor();
  if (E.isElidable())
    if (const auto *Source =
            dyn_cast<MaterializeTemporaryExpr>(E.getArg(0)->IgnoreImpCasts()))
      return initialize(Address, Source->getSubExpr());
  if (E.requiresZeroInitialization())
    Out.store(Address, Out.integer(0), sizeOf(E));
  // Only a copy of an optional is trivial, but its first value may be too.
  if (Constructor.isTrivial() &&
      (E.getNumArgs() || holderOf(E.getType()) != model::Holder::Optional)) {
    if (E.getNumArgs())
      Out.store(Address, Out.load(value(E.getArg(0)), sizeOf(E)), sizeOf(E));
    return;
  }

  auto ConstructOne = [&](ExprId Object) {
    if ((Shared.isStandard(Constructor) ||
         Constructor.isInheritingConstructor()) &&
        modelConstruction(Object, E))
      return;
    Stmt Call = callTo(Constructor);
    Call.Arguments.push_back({Object, Shared.recordIn(E.getType())});
    for (const clang::Expr *Each : E.arguments())
      Call.Arguments.push_back(argument(*Each));
    moveTo(E.getBeginLoc());
    emitCall(std::move(Call), &Constructor);
  };
  if (!E.getType()->isArrayType())
    return ConstructOne(Address);
  Out.repeat([&] { ConstructOne(Out.index(Address, UnknownExpr, 1)); });
}

void FunctionLowering::destroy(const Cleanup &Object, bool Virtual) {
  QualType Type = Context.getBaseElementType(Object.Type);
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  const FunctionDecl *Callee = Object.Handler;
  if (!Callee && Class && Class->hasDefinition() &&
      !Class->hasTrivialDestructor() && !isPlain(Type))
    Callee = Class->getDestructor();
  if (!Callee)
    return;
  auto DestroyOne = [&](ExprId Address) {
    if (!Object.Handler && modelDestruction(Address, Type))
      return;
    Stmt Call = callTo(*Callee);
    Call.Virtual = Virtual && cast<CXXMethodDecl>(Callee)->isVirtual();
    Call.Arguments.push_back({Address, Shared.recordIn(Type)});
    emitCall(std::move(Call), Callee);
  };
  if (Object.Handler || !Object.Type->isArrayType())
    return DestroyOne(Object.Address);
  Out.repeat([&] { DestroyOne(Out.index(Object.Address, UnknownExpr, 1)); });
}

void FunctionLowering::noteOverwrite(QualType Type) {
  const RecordDecl *Core = Type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (!Core || !(Core = Core->getDefinition()))
    return;
  Symbol Id = Shared.Names.symbolOf(*Core);
  if (llvm::is_contained(Result.Overwrites, Id))
    return;
  Result.Overwrites.push_back(Id);
  for (const FieldDecl *Field : Core->fields())
    noteOverwrite(Field->getType());
  if (const auto *Class = dyn_cast<CXXRecordDecl>(Core))
    for (const CXXBaseSpecifier &Base : Class->bases())
      noteOverwrite(Base.getType());
}

ExprId FunctionLowering::lowerNew(const CXXNewExpr &E) {
  ExprId Extent = Out.integer(sizeOf(E.getAllocatedType()));
  if (std::optional<const clang::Expr *> Count = E.getArraySize())
    Extent = Out.binary(Operator::Multiply, value(*Count), Extent);
  ExprId Memory = UnknownExpr;
  for (const clang::Expr *Each : E.placement_arguments())
    Memory = value(Each);
  if (!E.getOperatorNew() ||
      !E.getOperatorNew()->isReservedGlobalPlacementOperator()) {
    if (E.getOperatorNew())
      noteMayThrow(*E.getOperatorNew());
    Memory = Out.allocate(/*Zeroed=*/false, Extent);
  }
  initialize(Memory, E.getInitializer());
  return Memory;
}

void FunctionLowering::lowerDelete(const CXXDeleteExpr &E) {
  ExprId Pointer = Out.snapshot(value(E.getArgument()), PointerSize);
  moveTo(E.getBeginLoc());
  QualType Type = E.getDestroyedType();
  if (!Type.isNull() && Type.isDestructedType())
    Out.when(Pointer, [&] {
      if (!E.isArrayForm())
        return destroy({Pointer, Type}, /*Virtual=*/true);
      Out.repeat([&] { destroy({Out.index(Pointer, UnknownExpr, 1), Type}); });
    });
  Out.deallocate(Pointer);
}

} // namespace mpilint::facts
