#include "rewriter/edit/QuietCheck.h"

#include "rewriter/proof/Access.h"
#include "rewriter/unseen/Alternatives.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

/// Runs a check with a status of zero. It knows only the few steps that a check
/// needs to find that out.
class Rehearsal {
public:
  Rehearsal(const CallExpr &Checked, UnitView &Unit)
      : Checked(Checked), Unit(Unit) {}

  bool isQuiet(const Stmt *Part) {
    if (!Part || isa<NullStmt>(Part) || Returned)
      return true;
    if (const auto *Value = dyn_cast<Expr>(Part))
      return valueOf(*Value).has_value();
    if (isa<CompoundStmt>(Part))
      return llvm::all_of(Part->children(),
                          [&](const Stmt *Each) { return isQuiet(Each); });
    if (const auto *Do = dyn_cast<DoStmt>(Part))
      return isQuiet(Do->getBody()) && valueOf(*Do->getCond()) == 0;
    if (const auto *If = dyn_cast<IfStmt>(Part)) {
      std::optional<int64_t> Test =
          isQuiet(If->getInit()) && isQuiet(If->getConditionVariableDeclStmt())
              ? valueOf(*If->getCond())
              : std::nullopt;
      return Test && isQuiet(*Test ? If->getThen() : If->getElse());
    }
    if (const auto *Return = dyn_cast<ReturnStmt>(Part))
      return Returned = InCallee && !Return->getRetValue();
    const auto *Declares = dyn_cast<DeclStmt>(Part);
    return Declares && llvm::all_of(Declares->decls(), [&](const Decl *Each) {
             const auto *Variable = dyn_cast<VarDecl>(Each);
             return Variable && Variable->hasLocalStorage() &&
                    !Variable->hasAttrs() &&
                    Variable->getType().isTrivialType(Unit.Context) &&
                    declare(*Variable, Variable->getInit());
           });
  }

private:
  bool declare(const VarDecl &Variable, const Expr *Value) {
    std::optional<int64_t> Known = Value ? valueOf(*Value) : std::nullopt;
    Own[&Variable] = Known;
    return Known || !Value || !Value->HasSideEffects(Unit.Context);
  }

  /// None if it is not known, or does more than compute.
  std::optional<int64_t> valueOf(const Expr &Value) {
    const Expr *Core = Value.IgnoreImplicit()->IgnoreParenCasts();
    if (Core == &Checked)
      return 0;
    if (auto Found = Own.find(variableOf(Core)); Found != Own.end())
      return Found->second;
    if (const auto *Call = dyn_cast<CallExpr>(Core))
      return call(*Call);
    if (const auto *Not = dyn_cast<UnaryOperator>(Core);
        Not && Not->getOpcode() == UO_LNot) {
      std::optional<int64_t> Inner = valueOf(*Not->getSubExpr());
      return Inner ? std::optional<int64_t>(!*Inner) : std::nullopt;
    }
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Core)) {
      std::optional<int64_t> Test = valueOf(*Choice->getCond());
      return Test ? valueOf(*Test ? *Choice->getTrueExpr()
                                  : *Choice->getFalseExpr())
                  : std::nullopt;
    }
    if (const auto *Binary = dyn_cast<BinaryOperator>(Core))
      return combine(*Binary);
    auto Number = Core->getIntegerConstantExpr(Unit.Context);
    return Number ? Number->tryExtValue() : std::nullopt;
  }

  std::optional<int64_t> combine(const BinaryOperator &Binary) {
    std::optional<int64_t> Right = valueOf(*Binary.getRHS());
    if (auto Target = Own.find(variableOf(Binary.getLHS()));
        Binary.getOpcode() == BO_Assign)
      return Target == Own.end() ? std::nullopt : Target->second = Right;
    std::optional<int64_t> Left = valueOf(*Binary.getLHS());
    if (!Left || !Right || !Binary.isEqualityOp())
      return std::nullopt;
    return (*Left == *Right) == (Binary.getOpcode() == BO_EQ);
  }

  std::optional<int64_t> call(const CallExpr &Call) {
    if (Call.getBuiltinCallee() == Builtin::BI__builtin_expect)
      return valueOf(*Call.getArg(0));
    const FunctionDecl *Callee = Call.getDirectCallee();
    const Stmt *Body = Callee ? Callee->getBody(Callee) : nullptr;
    if (!Body || InCallee || isa<CXXMethodDecl>(Callee) ||
        Call.getNumArgs() != Callee->getNumParams() ||
        !variationsIn(*Callee, Unit).Hidden.empty() ||
        !Unit.alternatives().hiddenTwinsOf(*Callee).empty())
      return std::nullopt;
    for (auto [Parameter, Given] :
         llvm::zip(Callee->parameters(), Call.arguments()))
      if (!declare(*Parameter, Given))
        return std::nullopt;
    InCallee = true;
    bool Quiet = isQuiet(Body) && Call.getType()->isVoidType();
    InCallee = Returned = false;
    return Quiet ? std::optional<int64_t>(0) : std::nullopt;
  }

  const CallExpr &Checked;
  UnitView &Unit;
  /// The check's own variables, with their values where those are known.
  llvm::DenseMap<const VarDecl *, std::optional<int64_t>> Own;
  bool InCallee = false, Returned = false;
};

} // namespace

bool isQuietOnSuccess(const Stmt &Check, const CallExpr &Checked,
                      const FlowGraph &Flow) {
  unsigned Begin = Flow.Unit.offsetOf(Check.getBeginLoc());
  return llvm::none_of(Flow.Varied.Hidden,
                       [&](const HiddenText &Each) {
                         return Each.Begin == Begin && !Each.Under;
                       }) &&
         Rehearsal(Checked, Flow.Unit).isQuiet(&Check);
}

} // namespace mpilint::rewriter
