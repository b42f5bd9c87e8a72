#include "checkers/facts/lower/Getters.h"

#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace mpilint::facts {
namespace {

/// How many functions one answer may look at. It also ends recursion.
constexpr unsigned MostGetters = 16;

bool isGetterWithin(const FunctionDecl &Callee, unsigned &Budget) {
  const FunctionDecl *Definition = nullptr;
  const auto *Body = dyn_cast_or_null<CompoundStmt>(Callee.getBody(Definition));
  if (!Budget || !Body || Definition->isWeak())
    return false;
  --Budget;
  const auto *First = llvm::find_if_not(Body->body(), llvm::IsaPred<NullStmt>);
  const auto *Return =
      First == Body->body_end() ? nullptr : dyn_cast<ReturnStmt>(*First);
  return Return && Return->getRetValue() &&
         onlyReads(*Return->getRetValue(), Callee.getASTContext(),
                   [&](const FunctionDecl &Inner) {
                     return isGetterWithin(Inner, Budget);
                   });
}

bool isVirtual(const FunctionDecl &Callee) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  return Method && Method->isVirtual();
}

} // namespace

bool onlyReads(const clang::Expr &Value, const ASTContext &Context,
               llvm::function_ref<bool(const FunctionDecl &)> IsGetter) {
  for (SmallVector<const clang::Stmt *> Pending = {&Value}; !Pending.empty();) {
    const auto *Part = dyn_cast_or_null<clang::Expr>(Pending.pop_back_val());
    if (!Part || Part->containsErrors())
      return false;
    const auto *Unary = dyn_cast<UnaryOperator>(Part);
    const auto *Binary = dyn_cast<BinaryOperator>(Part);
    if (const auto *Call = dyn_cast<CallExpr>(Part)) {
      const FunctionDecl *Callee = Call->getDirectCallee();
      if (!Callee || isVirtual(*Callee) ||
          !(Callee->hasAttr<ConstAttr>() || Callee->hasAttr<PureAttr>() ||
            IsGetter(*Callee)))
        return false;
    } else if (!Unary && !Binary &&
               !isa<ParenExpr, ImplicitCastExpr, CStyleCastExpr,
                    CXXStaticCastExpr, CXXFunctionalCastExpr, MemberExpr,
                    ArraySubscriptExpr, ConditionalOperator>(Part)) {
      if (Part->getType().isVolatileQualified() ||
          Part->HasSideEffects(Context))
        return false;
      continue;
    }
    if (Part->getType().isVolatileQualified() ||
        Part->getType()->isAtomicType() ||
        (Unary && Unary->isIncrementDecrementOp()) ||
        (Binary && Binary->isAssignmentOp()))
      return false;
    llvm::append_range(Pending, Part->children());
  }
  return true;
}

bool isGetter(const FunctionDecl &Callee) {
  unsigned Budget = MostGetters;
  return isGetterWithin(Callee, Budget);
}

} // namespace mpilint::facts
