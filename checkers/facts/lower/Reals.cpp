// Facts keep no real numbers. They do say when a local one is written and read,
// if its address goes to MPI and nowhere else.

#include "checkers/facts/lower/FunctionLowering.h"

using namespace clang;

namespace mpilint::facts {
namespace {

const VarDecl *variableIn(const clang::Expr &Place) {
  const auto *Named = dyn_cast<DeclRefExpr>(Place.IgnoreParens());
  return Named ? dyn_cast<VarDecl>(Named->getDecl()) : nullptr;
}

bool holdsReals(const clang::Type &Whole) {
  const clang::Type &Item = *Whole.getBaseElementTypeUnsafe();
  const RecordDecl *Record = Item.getAsRecordDecl();
  return Item.isFloatingType() ||
         (Record && llvm::any_of(Record->fields(), [](const FieldDecl *Each) {
            return holdsReals(*Each->getType());
          }));
}

void forEachPart(const clang::Stmt *Root,
                 llvm::function_ref<void(const clang::Stmt &)> Visit) {
  for (SmallVector<const clang::Stmt *, 32> Pending = {Root}; !Pending.empty();)
    if (const clang::Stmt *Next = Pending.pop_back_val()) {
      Visit(*Next);
      llvm::append_range(Pending, Next->children());
    }
}

} // namespace

bool FunctionLowering::isLentReal(const clang::Expr &Place) {
  const VarDecl *Variable = variableIn(Place);
  return Variable && isLentReal(*Variable);
}

FunctionLowering::RealUses FunctionLowering::usesOf(const VarDecl &Variable) {
  if (UsesOfReals)
    return UsesOfReals->lookup(&Variable);
  UsesOfReals.emplace();
  auto UsesAt = [&](const clang::Expr *Place) {
    const VarDecl *Named = variableIn(*Place);
    return Named && Named->getType()->isRealFloatingType()
               ? &(*UsesOfReals)[Named]
               : nullptr;
  };
  forEachPart(WholeBody, [&](const clang::Stmt &Part) {
    const clang::Expr *Plain = nullptr;
    if (const auto *Named = dyn_cast<DeclRefExpr>(&Part)) {
      if (RealUses *Own = UsesAt(Named))
        ++Own->Other;
    } else if (const auto *Cast = dyn_cast<ImplicitCastExpr>(&Part)) {
      if (Cast->getCastKind() == CK_LValueToRValue)
        Plain = Cast->getSubExpr();
    } else if (const auto *Operation = dyn_cast<BinaryOperator>(&Part)) {
      if (Operation->isAssignmentOp())
        Plain = Operation->getLHS();
    } else if (const auto *Call = dyn_cast<CallExpr>(&Part);
               Call && Call->getDirectCallee() &&
               mpiCallOf(*Call->getDirectCallee())) {
      for (const clang::Expr *Given : Call->arguments())
        if (const auto *Address =
                dyn_cast<UnaryOperator>(Given->IgnoreParenCasts());
            Address && Address->getOpcode() == UO_AddrOf)
          if (RealUses *Own = UsesAt(Address->getSubExpr()))
            *Own = {Own->Other - 1, true};
    }
    if (RealUses *Own = Plain ? UsesAt(Plain) : nullptr)
      --Own->Other;
  });
  return UsesOfReals->lookup(&Variable);
}

bool FunctionLowering::isLentReal(const VarDecl &Variable) {
  return Variable.getType()->isRealFloatingType() &&
         Storage.contains(&Variable) && usesOf(Variable).ByMpi &&
         !usesOf(Variable).Other;
}

bool FunctionLowering::hidesWrites(const VarDecl &Variable) {
  QualType Type = Variable.getType();
  if (Type->isRealFloatingType())
    return usesOf(Variable).Other;
  return sizeOf(Type) > 0 && sizeOf(Type) <= int64_t(sizeof(double)) &&
         holdsReals(*Type);
}

ExprId FunctionLowering::derivedFromReals(const clang::Expr &E) {
  ExprId Sources = UnknownExpr;
  forEachPart(&E, [&](const clang::Stmt &Part) {
    if (const auto *Named = dyn_cast<DeclRefExpr>(&Part);
        Named && isLentReal(*Named))
      Sources = Out.derived(Sources, Out.load(Storage.lookup(Named->getDecl()),
                                              sizeOf(Named->getType())));
  });
  return Sources;
}

} // namespace mpilint::facts
