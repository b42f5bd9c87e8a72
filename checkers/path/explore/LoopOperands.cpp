#include "checkers/path/explore/LoopOperands.h"

namespace mpilint::path {

bool LoopOperands::moves(const Expr &Pointer) const {
  const auto *Reference = dyn_cast<DeclRefExpr>(Pointer.IgnoreParenCasts());
  return Reference && (Shape.Declared.contains(Reference->getDecl()) ||
                       llvm::any_of(Shape.Writes, [&](const LoopWrite &Write) {
                         const auto *Other =
                             dyn_cast<DeclRefExpr>(Write.Place->IgnoreParens());
                         return !Write.Pointee &&
                                Write.How != LoopWrite::None && Other &&
                                Other->getDecl() == Reference->getDecl();
                       }));
}

SVal LoopOperands::value(const Expr &Value) {
  const Expr *Core = Value.IgnoreParenCasts();
  if (isa<CXXThisExpr>(Core))
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Path.frame()->getDecl());
        Method && !Method->getParent()->isLambda())
      return Path.state()->getSVal(
          Path.values().getCXXThis(Method, Path.frame()));
  if (Expr::EvalResult Constant;
      Core->EvaluateAsInt(Constant, Path.session().Context))
    return Path.values().makeIntVal(Constant.Val.getInt());
  if (const auto *Sum = dyn_cast<BinaryOperator>(Core);
      Sum && (Sum->isAdditiveOp() || Sum->getOpcode() == BO_Mul) &&
      Sum->getType()->isIntegerType()) {
    SVal Left = value(*Sum->getLHS()), Right = value(*Sum->getRHS());
    if (isa<nonloc::ConcreteInt>(Left) && isa<nonloc::ConcreteInt>(Right))
      return Path.values().evalBinOp(Path.state(), Sum->getOpcode(), Left,
                                     Right, Sum->getType());
  }
  const auto *Place = dyn_cast_or_null<TypedValueRegion>(place(*Core));
  return Place && Place->getValueType()->isScalarType() ? Path.read(Place)
                                                        : UnknownVal();
}

const MemRegion *LoopOperands::pointee(const Expr &Pointer) {
  const Expr *Core = Pointer.IgnoreParenCasts();
  const auto *Unary = dyn_cast<UnaryOperator>(Core);
  if (Unary && Unary->getOpcode() == UO_AddrOf)
    return place(*Unary->getSubExpr());
  if (Unary && Unary->isIncrementDecrementOp())
    return pointee(*Unary->getSubExpr());
  const MemRegion *Found = nullptr;
  if (const auto *Sum = dyn_cast<BinaryOperator>(Core);
      Sum && Sum->isAdditiveOp())
    Found = pointee(*Sum->getLHS());
  else if (Core->getType()->isArrayType())
    Found = place(*Core);
  else if (Found = value(*Core).getAsRegion(); !moves(*Core))
    return Found;
  Spread = true;
  return Found ? arrayOf(Found) : nullptr;
}

const MemRegion *LoopOperands::place(const Expr &Value) {
  const Expr *Core = Value.IgnoreParenImpCasts();
  if (const auto *Reference = dyn_cast<DeclRefExpr>(Core)) {
    const auto *Variable = dyn_cast<VarDecl>(Reference->getDecl());
    if (!Variable || Reference->refersToEnclosingVariableOrCapture())
      return nullptr;
    const MemRegion *Own = Path.state()->getRegion(Variable, Path.frame());
    if (!Variable->getType()->isReferenceType())
      return Own;
    const MemRegion *Referent = Path.read(Own).getAsRegion();
    if (!Referent || !Shape.Declared.contains(Variable))
      return Referent;
    Spread = true;
    return arrayOf(Referent);
  }
  if (const auto *Member = dyn_cast<MemberExpr>(Core)) {
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    const MemRegion *Object = Member->isArrow() ? pointee(*Member->getBase())
                                                : place(*Member->getBase());
    if (!Object || !Field || Spread)
      return Object;
    return fieldOf(Path, Object, *Field);
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Core)) {
    const MemRegion *Array = pointee(*Element->getBase());
    Spread = true;
    return Array ? arrayOf(Array) : nullptr;
  }
  const auto *Unary = dyn_cast<UnaryOperator>(Core);
  if (!Unary || Unary->getOpcode() != UO_Deref)
    return nullptr;
  const MemRegion *Target = pointee(*Unary->getSubExpr());
  const MemRegion *Scalar = scalarAt(Path, Target, Core->getType());
  return Scalar && !Spread ? Scalar : Target;
}

} // namespace mpilint::path
