#include "rewriter/proof/LeakedPlace.h"

#include "rewriter/proof/Sweep.h"

using namespace clang;

namespace mpilint::rewriter {

const model::Constant *nullOf(model::HandleKind Kind) {
  static constexpr model::Constant NullPointer = {
      "NULL", model::ConstantClass::NullHandle, model::HandleKind::Memory};
  return Kind == model::HandleKind::Memory
             ? &NullPointer
             : model::findConstant(model::traitsOf(Kind).NullConstant);
}

bool pointsToQualified(QualType Pointer) {
  for (const ArrayType *Array; (Array = Pointer->getAsArrayTypeUnsafe());)
    Pointer = Array->getElementType();
  QualType Pointee = Pointer->getPointeeType();
  return !Pointee.isNull() && Pointee.getCanonicalType().hasQualifiers();
}

llvm::Error refuse(const llvm::Twine &Why) {
  return llvm::createStringError(Why);
}

SmallVector<Creation, 1> creationsBy(const Stmt &Part, model::HandleKind Kind,
                                     UnitView &Unit) {
  SmallVector<Creation, 1> All;
  const auto *Call = dyn_cast<CallExpr>(&Part);
  if (!Call)
    return All;
  CallView View = *Unit.viewOf(*Call);
  for (const link::Effect &One : View.effects())
    if (One.Does == link::Action::Creates && One.Kind == Kind)
      All.push_back({Call, View, One});
  return All;
}

llvm::Expected<LeakedPlace> subjectOf(const Creation &Leak,
                                      const FlowGraph &Flow, bool SoleUser) {
  LeakedPlace Result{.Kind = *Leak.Made.Kind, .Leaks = {Leak}};
  const Expr *Object = nullptr;
  std::optional<Place> Owner;

  if (const Expr *Argument = Leak.View.argumentOf(Leak.Made)) {
    Object = Leak.Made.On.Depth == 1 ? pointeeOf(*Argument) : nullptr;
  } else if (Leak.Made.On.Depth == 0) {
    const Stmt *Parent = Flow.parentOf(*Leak.Call);
    while (isa<ParenExpr, CastExpr, FullExpr>(Parent))
      Parent = Flow.parentOf(*Parent);
    const auto *Binary = dyn_cast<BinaryOperator>(Parent);
    if (Binary && Binary->getOpcode() == BO_Assign)
      Object = Binary->getLHS();
    if (const auto *Declares = dyn_cast<DeclStmt>(Parent))
      for (const Decl *Each : Declares->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Each);
            Variable && Variable->getInit() &&
            Variable->getInit()->IgnoreParenCasts() == Leak.Call)
          Owner = Place{Variable};
  }
  if (Object)
    Owner = placeOf(*Object, Flow.Unit);
  // A variable or field has room for only one.
  if (Leak.Made.Array &&
      (!Owner || (!Owner->Steps.empty() && !Owner->Steps.back().Field)))
    return refuse("it is not known how many handles the call creates");
  if (!Owner ||
      !(isPrivate(*Owner, Flow) || (SoleUser && Owner->Steps.empty())))
    return refuse(NotLocal);
  Result.Owner = *Owner;
  Result.Name = Owner->Steps.empty()
                    ? Owner->Root->getName().str()
                    : Flow.Unit.textOf(Object->getSourceRange());
  if (Result.Name.empty())
    return refuse("the handle is named only inside a macro");
  if (Owner->Steps.empty() && Owner->Root->getType().isConstQualified())
    return refuse("'" + Result.Name + "' is const, and a free would change it");
  if (Result.Kind == model::HandleKind::Memory &&
      pointsToQualified(Object ? Object->getType() : Owner->Root->getType()))
    return refuse("a free of '" + Result.Name + "' would need a cast");
  if (!Owner->isDefinite())
    if (llvm::Error Problem = planSweep(Result, *Object, Flow))
      return Problem;
  return Result;
}

} // namespace mpilint::rewriter
