// The standard classes that hold one thing. An optional is its value and a
// flag, and a smart pointer is a plain one. A std::function is a function, or
// else a method and its object.

#include "checkers/facts/lower/FunctionLowering.h"
#include "checkers/facts/lower/StandardTypes.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace mpilint::facts {
namespace {

using model::Holder;
using model::Method;

constexpr uint32_t MethodInCallable = PointerSize;
constexpr uint32_t ObjectInCallable = 2 * PointerSize;
constexpr uint32_t CallableSize = 3 * PointerSize;

bool deletesByDefault(QualType Owner) {
  const CXXRecordDecl *Deleter = typesIn(Owner)[1]->getAsCXXRecordDecl();
  return Deleter && isInStandardNamespace(*Deleter);
}

/// A pointer to it converts to one to any of its bases without moving.
bool startsWithItsBases(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || !Class->getNumBases())
    return true;
  const CXXBaseSpecifier &Base = *Class->bases_begin();
  const CXXRecordDecl *Part = Base.getType()->getAsCXXRecordDecl();
  return Class->getNumBases() == 1 && !Base.isVirtual() && Part &&
         Part->isDynamicClass() == Class->isDynamicClass() &&
         startsWithItsBases(Base.getType());
}

const CXXNewExpr *findNew(const clang::Stmt *Code) {
  if (!Code || isa<CXXNewExpr>(Code))
    return cast_or_null<CXXNewExpr>(Code);
  for (const clang::Stmt *Child : Code->children())
    if (const CXXNewExpr *Found = findNew(Child))
      return Found;
  return nullptr;
}

/// The parameters of a function, or of an object's one call operator.
const FunctionProtoType *signatureOf(QualType Callable) {
  if (const CXXMethodDecl *Operator = callOperatorOf(Callable))
    return Operator->getType()->getAs<FunctionProtoType>();
  return (Callable->isPointerType() ? Callable->getPointeeType() : Callable)
      ->getAs<FunctionProtoType>();
}

} // namespace

uint32_t FunctionLowering::offsetInTuple(QualType Type, size_t Index) const {
  // A pair's members can be named, so they keep their real places.
  const CXXRecordDecl &Class = *Type->getAsCXXRecordDecl();
  if (size_t(llvm::range_size(Class.fields())) == 2)
    return Context.getFieldOffset(*std::next(Class.field_begin(), Index)) / 8;
  uint32_t Offset = 0;
  SmallVector<QualType, 2> Parts = typesIn(Type);
  for (QualType Earlier : ArrayRef(Parts).take_front(Index))
    Offset += sizeOf(Earlier);
  return Offset;
}

ExprId FunctionLowering::flagOf(ExprId Optional, QualType Type) {
  return Optional
             ? Out.field(Optional, Symbol(CountField), sizeOf(elementOf(Type)))
             : UnknownExpr;
}

std::optional<ExprId> FunctionLowering::modelOptional(const Invocation &Call,
                                                      Method Does,
                                                      QualType Type) {
  if (Does == Method::Begin || Does == Method::Value) {
    if (!Call.Callee->isOverloadedOperator())
      noteMayThrow(*Call.Callee);
    return value(Call.Object);
  }
  if (Does == Method::HasValue)
    return Out.load(flagOf(value(Call.Object), Type), 1);
  if (Does != Method::Reset || !canBuild(elementOf(Type), Call.Arguments))
    return std::nullopt;
  ExprId Self = value(Call.Object);
  bool Holds = !Call.Whole.getType()->isVoidType();
  if (Holds)
    build(Self, elementOf(Type), Call.Arguments);
  Out.store(flagOf(Self, Type), Out.integer(Holds), 1);
  return Self;
}

std::optional<ExprId> FunctionLowering::modelAtomic(const Invocation &Call,
                                                    Method Does,
                                                    QualType Type) {
  QualType Item = elementOf(Type);
  if (!Item->isIntegerType() || (Does != Method::Load && Does != Method::Store))
    return std::nullopt;
  ExprId Self = value(Call.Object);
  if (Does == Method::Store)
    Out.store(Self, read(*Call.Arguments[0]), sizeOf(Item));
  return Out.flagged(Out.load(Self, sizeOf(Item)), &Expr::Volatile);
}

bool FunctionLowering::canOwn(QualType Type, Operands Sources) const {
  QualType Deleter = typesIn(Type)[1], Item = elementOf(Type);
  bool Stateless =
      deletesByDefault(Type)
          ? !Item->isArrayType() || !Item.isDestructedType()
          : callOperatorOf(Deleter) && Deleter->getAsCXXRecordDecl()->isEmpty();
  if (!Stateless || Sources.empty())
    return Stateless;
  QualType First = Sources[0]->getType();
  return Sources.size() == 1 &&
         (First->isPointerType() || First->isNullPtrType() ||
          (holderOf(First) == Holder::UniquePointer &&
           Sources[0]->isGLValue() && startsWithItsBases(elementOf(First))));
}

ExprId FunctionLowering::takePointer(const clang::Expr &Source) {
  if (holderOf(Source.getType()) != Holder::UniquePointer)
    return Source.getType()->isNullPtrType() ? Out.integer(0) : read(Source);
  ExprId Owner = value(&Source);
  ExprId Pointer = Out.snapshot(Out.load(Owner, PointerSize), PointerSize);
  Out.store(Owner, Out.integer(0), PointerSize);
  return Pointer;
}

void FunctionLowering::deleteOwned(ExprId Owner, ExprId Pointer,
                                   QualType Type) {
  Out.when(Pointer, [&] {
    if (deletesByDefault(Type)) {
      if (elementOf(Type).isDestructedType())
        destroy({Pointer, elementOf(Type)}, /*Virtual=*/true);
      return Out.deallocate(Pointer);
    }
    const CXXMethodDecl &Deleter = *callOperatorOf(typesIn(Type)[1]);
    ExprId Given = Pointer;
    if (Deleter.getNumParams() &&
        Deleter.getParamDecl(0)->getType()->isReferenceType())
      Given = Owner;
    Stmt Call = callTo(Deleter);
    Call.Arguments = {{Out.temporary(1)},
                      {Given, Shared.recordIn(elementOf(Type))}};
    emitCall(std::move(Call), &Deleter);
  });
}

std::optional<ExprId> FunctionLowering::modelPointer(const Invocation &Call,
                                                     Method Does,
                                                     QualType Type) {
  auto Pointer = [&] { return Out.load(value(Call.Object), PointerSize); };
  Operands Given = withoutDefaults(Call.Arguments);
  switch (Does) {
  case Method::Begin:
  case Method::Value:
    return Pointer();
  case Method::At:
    return Out.index(Pointer(), value(Given[0]), sizeOf(Call.Whole.getType()));
  case Method::HasValue:
    return Out.binary(Operator::NotEqual, Pointer(), Out.integer(0));
  default:
    break;
  }
  if (holderOf(Type) != Holder::UniquePointer ||
      (Does != Method::Reset && Does != Method::Release) ||
      !canOwn(Type, Given))
    return std::nullopt;
  ExprId Self = value(Call.Object);
  ExprId New = Given.empty()
                   ? Out.integer(0)
                   : Out.snapshot(takePointer(*Given[0]), PointerSize);
  ExprId Old = Out.snapshot(Out.load(Self, PointerSize), PointerSize);
  if (Does == Method::Reset)
    deleteOwned(Self, Old, Type);
  Out.store(Self, New, PointerSize);
  return Does == Method::Release ? Old : Self;
}

std::optional<ExprId> FunctionLowering::makePointer(const Invocation &Call) {
  QualType Item = elementOf(Call.Whole.getType());
  if (canBuild(Item, Call.Arguments)) {
    noteMayThrow(*Call.Callee);
    ExprId Memory = Out.allocate(/*Zeroed=*/false, Out.integer(sizeOf(Item)));
    build(Memory, Item, Call.Arguments);
    return Memory;
  }
  // The library's own `new` knows which constructor the arguments choose.
  const FunctionDecl *Definition = nullptr;
  const CXXNewExpr *New =
      holderOf(Call.Whole.getType()) == Holder::UniquePointer
          ? findNew(Call.Callee->getBody(Definition))
          : nullptr;
  if (!New || Definition->getNumParams() != Call.Arguments.size())
    return std::nullopt;
  SmallVector<ExprId> Given;
  for (const clang::Expr *Each : Call.Arguments) {
    Given.push_back(Out.temporary(sizeOf(*Each)));
    initialize(Given.back(), Each);
  }
  for (auto [Parameter, Place] : llvm::zip(Definition->parameters(), Given))
    Storage[Parameter] = Place;
  moveTo(Call.Whole.getBeginLoc());
  llvm::SaveAndRestore Pinned(InLibrary, true);
  return value(New);
}

bool FunctionLowering::storeCallable(ExprId Address, QualType Type,
                                     Operands Sources) {
  if (Sources.size() != 1 || sizeOf(Type) < CallableSize)
    return false;
  const clang::Expr &Source = *Sources[0];
  QualType Given = Source.getType();
  if (Context.hasSameUnqualifiedType(Given, Type) && Source.isGLValue()) {
    Out.store(Address, Out.load(value(&Source), CallableSize), CallableSize);
    return true;
  }
  // With other parameters, the library would convert the arguments.
  const FunctionProtoType *Own = signatureOf(Given);
  const FunctionProtoType *Wanted = signatureOf(elementOf(Type));
  const CXXMethodDecl *Operator = callOperatorOf(Given);
  auto Same = [&](QualType A, QualType B) { return Context.hasSameType(A, B); };
  if (!Own || !Wanted || !Same(Own->getReturnType(), Wanted->getReturnType()) ||
      !std::ranges::equal(Own->param_types(), Wanted->param_types(), Same) ||
      (Operator && !Given.isTriviallyCopyableType(Context)))
    return false;
  ExprId Held = Given->isFunctionType() ? value(&Source) : read(Source);
  ExprId Object = Out.integer(0);
  if (Operator) {
    Object = Out.allocate(/*Zeroed=*/false);
    Out.store(Object, Held, sizeOf(Given));
  }
  Out.store(Address, Operator ? Out.integer(0) : Held, PointerSize);
  Out.store(Out.offset(Address, MethodInCallable),
            Operator ? addressOf(*Operator) : Out.integer(0), PointerSize);
  Out.store(Out.offset(Address, ObjectInCallable), Object, PointerSize);
  return true;
}

std::optional<ExprId> FunctionLowering::invoke(const Invocation &Call) {
  ExprId Self = value(Call.Object);
  auto Part = [&](uint32_t Offset) {
    return Out.load(Out.offset(Self, Offset), PointerSize);
  };
  Stmt Plain{
      .Kind = StmtKind::Call, .Value = Part(0), .Size = sizeOf(Call.Whole)};
  for (const clang::Expr *Each : Call.Arguments)
    Plain.Arguments.push_back(argument(*Each));
  if (Plain.Size)
    Plain.Target = Out.temporary(Plain.Size);
  Stmt OnObject = Plain;
  OnObject.Value = Part(MethodInCallable);
  OnObject.Arguments.insert(OnObject.Arguments.begin(),
                            Argument{Part(ObjectInCallable)});

  moveTo(Call.Whole.getSourceRange().getBegin());
  BlockId Then = Out.newBlock(), Else = Out.newBlock(), After = Out.newBlock();
  Out.branch(Part(ObjectInCallable), Then, Else);
  Out.continueAt(Then);
  Out.emit(std::move(OnObject));
  Out.jump(After);
  Out.continueAt(Else);
  Out.emit(Plain);
  Out.fallInto(After);
  return Out.load(Plain.Target, Plain.Size);
}

/// Only for a function that takes its arguments as they are, by value.
bool FunctionLowering::startThread(const CXXConstructExpr &E) {
  if (E.getNumArgs() < 2)
    return false;
  const auto *Named = dyn_cast<DeclRefExpr>(E.getArg(0)->IgnoreParenImpCasts());
  const auto *Body = Named ? dyn_cast<FunctionDecl>(Named->getDecl()) : nullptr;
  Operands Given = Operands(E.getArgs(), E.getNumArgs()).drop_front();
  if (!Body || !std::ranges::equal(
                   Body->parameters(), Given,
                   [&](const ParmVarDecl *Formal, const clang::Expr *Actual) {
                     return Formal->getType()->isScalarType() &&
                            Context.hasSameUnqualifiedType(Formal->getType(),
                                                           Actual->getType());
                   }))
    return false;
  Stmt Call = callTo(*Body);
  Call.InNewThread = true;
  for (const clang::Expr *Each : Given)
    Call.Arguments.push_back({read(*Each), Shared.recordIn(Each->getType()),
                              !Each->getType()->isPointerType()});
  moveTo(E.getBeginLoc());
  // It may run at any time from now on.
  Stmt Start = callTo(*E.getConstructor());
  Start.Arguments.push_back({.Value = addressOf(*Body), .ReadOnly = true});
  Out.emit(std::move(Start));
  Out.emit(std::move(Call));
  return true;
}

} // namespace mpilint::facts
