// Says when a statement gives an owner its value, in terms that a teardown has.

#include "rewriter/edit/Layout.h"
#include "rewriter/owners/Owner.h"
#include "rewriter/unseen/Alternatives.h"

using namespace clang;
using mpilint::facts::Symbol;

namespace mpilint::rewriter {
namespace {

/// An assignment to another field of the same object, or to another global.
struct Write {
  const ValueDecl *To;
  /// Null unless it is a plain assignment.
  const Expr *Value;
  /// Null for a constructor's initialiser.
  const Stmt *By;
};

SmallVector<StringRef> wordsOf(StringRef Text) {
  SmallVector<StringRef> Found;
  llvm::SplitString(Text, Found, " @()[]<>=!&|+-*/%^~?:,.");
  llvm::erase_if(Found, [](StringRef Word) { return !isName(Word); });
  return Found;
}

class Describer {
public:
  Describer(const Stmt &Sets, OwnerUse Into, const FlowGraph &Flow)
      : Sets(Sets), Into(Into), Flow(Flow), Unit(Flow.Unit),
        Statement(Flow.statementOf(Sets)), Whole(Statement) {
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Flow.Function))
      for (const CXXCtorInitializer *Each : Constructor->inits())
        if (Each->getMember() && Each->getMember()->getParent() == Into.home())
          Writes.push_back({Each->getMember(), Each->getInit(), nullptr});
    forEachWithin(&Flow.Body, [&](const Stmt &Part) {
      const auto *Binary = dyn_cast<BinaryOperator>(&Part);
      if (const ValueDecl *Other = neighbourAt(changedBy(Part)))
        Writes.push_back({Other,
                          Binary && Binary->getOpcode() == BO_Assign
                              ? Binary->getRHS()
                              : nullptr,
                          &Part});
    });
  }

  Setting describe() {
    Result.At = Unit.Names.positionOf(Sets.getBeginLoc());
    Result.Function = {Unit.Names.positionOf(Flow.Function.getLocation()),
                       spanOf(Flow.Body, Unit).To};
    Result.IsElement = Into.Index != nullptr;
    Result.InMethod = Into.home() == Flow.Function.getDeclContext();
    if (Into.Index && Into.Index->isIntegerConstantExpr(Unit.Context))
      Result.Index = restate(*Into.Index);
    if (!Statement)
      return Result;
    Result.Under = branchesAround(Statement->getBeginLoc(), Unit);
    // No #if can be spelt like this, so no free is ever under it.
    if (Unit.alternatives().mayVanish(Sets.getBeginLoc()))
      Result.Under.insert("");
    for (const Write &Each : Writes)
      if (isNumber(Each.Value, 0) && (!Each.By || isBeside(*Each.By)))
        Result.Lowered.insert(keyOf(*Each.To, Unit));
    readSurroundings();
    Result.Whole = spanOf(*Whole, Unit);
    Result.Since = Result.Whole.From;
    for (const Stmt *Each : Involved)
      Result.Since = std::min(Result.Since, spanOf(*Each, Unit).From, isBefore);
    noteEarlier();
    for (const std::string *Text :
         {&Result.Condition, &Result.Count, &Result.Index})
      for (StringRef Word : wordsOf(*Text))
        if (llvm::none_of(Result.Terms, [&](Symbol Term) {
              return plainNameOf(Term) == Word;
            }))
          Result.Constants[Word.str()] =
              meaningOf(Word, Statement->getBeginLoc(), Flow.Function, Unit);
    return Result;
  }

private:
  static const Expr *changedBy(const Stmt &Part) {
    if (const auto *Binary = dyn_cast<BinaryOperator>(&Part))
      return Binary->isAssignmentOp() ? Binary->getLHS() : nullptr;
    const auto *Unary = dyn_cast<UnaryOperator>(&Part);
    return Unary && (Unary->isIncrementDecrementOp() ||
                     Unary->getOpcode() == UO_AddrOf)
               ? Unary->getSubExpr()
               : nullptr;
  }

  bool isNumber(const Expr *Value, int64_t Number) const {
    Expr::EvalResult Known;
    return Value && Value->EvaluateAsInt(Known, Unit.Context) &&
           Known.Val.getInt().tryExtValue() == Number;
  }

  bool isBeside(const Stmt &Other) const {
    const Stmt *Written = writtenStatementOf(Sets, Flow);
    return Written && Flow.parentOf(Other) == Flow.parentOf(*Written) &&
           isa<CompoundStmt>(Flow.parentOf(Other));
  }

  const ValueDecl *neighbourAt(const Expr *Object) const {
    OwnerUse Other = ownerOf(Object);
    if (!Other || Other.Index || Other.home() != Into.home() ||
        Other.Declared == Into.Declared ||
        Other.Declared->getParentFunctionOrMethod() ||
        Other.Declared->getType().isVolatileQualified() ||
        Other.Declared->getType()->isReferenceType())
      return nullptr;
    return !Other.Member ||
                   (Into.Member &&
                    Expr::isSameComparisonOperand(Other.Member->getBase(),
                                                  Into.Member->getBase())) ||
                   (isThis(Other.Member) &&
                    (!Into.Member || isThis(Into.Member)))
               ? Other.Declared
               : nullptr;
  }

  static bool isThis(const MemberExpr *Member) {
    return isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts());
  }

  std::string name(const ValueDecl &Term) {
    Result.Terms.insert(keyOf(Term, Unit));
    return Into.home()                     ? "@" + Term.getNameAsString()
           : Term.isInAnonymousNamespace() ? Term.getNameAsString()
                                           : Term.getQualifiedNameAsString();
  }

  std::vector<Write> writesOf(const ValueDecl &Term) const {
    std::vector<Write> Own;
    llvm::copy_if(Writes, std::back_inserter(Own),
                  [&](const Write &Each) { return Each.To == &Term; });
    return Own;
  }

  /// It is only read, once it has been declared.
  bool isSteady(const VarDecl &Local, const Stmt *Within) const {
    return llvm::all_of(Flow.referencesTo(Local), [&](const DeclRefExpr *Each) {
      const Stmt *Parent = Flow.parentOf(*Each);
      while (isa_and_nonnull<ParenExpr>(Parent))
        Parent = Flow.parentOf(*Parent);
      const auto *Cast = dyn_cast_or_null<ImplicitCastExpr>(Parent);
      return (Cast && Cast->getCastKind() == CK_LValueToRValue) ||
             (Within && !Flow.isWithin(Each, *Within));
    });
  }

  /// The neighbour in which the function always stores the local variable.
  std::string keeperOf(const VarDecl &Local) {
    if (Local.getType()->isReferenceType() || !isSteady(Local, nullptr))
      return {};
    for (const Write &Each : Writes)
      if (variableOf(Each.Value) == &Local && writesOf(*Each.To).size() == 1 &&
          Unit.Context.hasSameUnqualifiedType(Each.To->getType(),
                                              Local.getType()) &&
          (!Each.By || Flow.parentOf(*Each.By) == &Flow.Body)) {
        Involved.push_back(Each.By ? Each.By : &Flow.Body);
        return name(*Each.To);
      }
    return {};
  }

  std::string restateTerm(const ValueDecl &Term) {
    for (const Write &Each : writesOf(Term))
      Involved.push_back(Each.By ? Each.By : &Flow.Body);
    Read.push_back(&Term);
    return name(Term);
  }

  /// Empty if it cannot be said.
  std::string restate(const Expr &Value) {
    auto Join = [](StringRef Before, StringRef Text, StringRef After) {
      return Text.empty() ? "" : (Before + Text + After).str();
    };
    const Expr *Core = Value.IgnoreImpCasts();
    if (Core->isIntegerConstantExpr(Unit.Context) ||
        Unit.Names.constantOf(*Core))
      return anyWithin(Core,
                       [](const Stmt &Part) {
                         const auto *Named = dyn_cast<DeclRefExpr>(&Part);
                         return Named &&
                                Named->getDecl()->getParentFunctionOrMethod();
                       })
                 ? ""
                 : Unit.textOf(Core->getSourceRange());
    if (const ValueDecl *Term = neighbourAt(Core))
      return restateTerm(*Term);
    if (const VarDecl *Local =
            isa<DeclRefExpr>(Core) ? variableOf(Core) : nullptr)
      return Local->hasLocalStorage() ? keeperOf(*Local) : "";
    if (const auto *Group = dyn_cast<ParenExpr>(Core))
      return Join("(", restate(*Group->getSubExpr()), ")");
    if (const auto *Not = dyn_cast<UnaryOperator>(Core);
        Not && Not->getOpcode() == UO_LNot)
      return Join("!", restate(*Not->getSubExpr()), "");
    const auto *Binary = dyn_cast<BinaryOperator>(Core);
    std::string Left = Binary ? restate(*Binary->getLHS()) : "";
    if (Left.empty() || Binary->isAssignmentOp() || Binary->isCommaOp())
      return {};
    return Join(Left + " " + Binary->getOpcodeStr().str() + " ",
                restate(*Binary->getRHS()), "");
  }

  /// `if (halo)` says nothing about the objects that exist.
  bool onlyTestsObject(const Expr &Condition) const {
    const VarDecl *Object =
        Into.Member ? variableOf(Into.Member->getBase()) : nullptr;
    return Object && variableOf(&Condition) == Object;
  }

  /// The bound of `for (i = 0; i < bound; i++)`, if the index is its counter.
  const Expr *countOf(const Stmt &Loop) const {
    const auto *For = dyn_cast<ForStmt>(&Loop);
    const VarDecl *Counter = variableOf(Into.Index);
    if (!For || !Counter || !For->getInit())
      return nullptr;
    const auto *Test = dyn_cast_or_null<BinaryOperator>(For->getCond());
    const auto *Next = dyn_cast_or_null<UnaryOperator>(For->getInc());
    const auto *Starts = dyn_cast<BinaryOperator>(For->getInit());
    bool FromZero = Starts ? Starts->getOpcode() == BO_Assign &&
                                 variableOf(Starts->getLHS()) == Counter &&
                                 isNumber(Starts->getRHS(), 0)
                           : &Flow.scopeOf(*Counter) == For &&
                                 isNumber(Counter->getInit(), 0);
    return FromZero && Test && Test->getOpcode() == BO_LT &&
                   variableOf(Test->getLHS()) == Counter && Next &&
                   Next->isIncrementOp() &&
                   variableOf(Next->getSubExpr()) == Counter &&
                   isSteady(*Counter, For->getBody())
               ? Test->getRHS()
               : nullptr;
  }

  /// A type that compares with the bound without a warning.
  std::string counterFor(const Expr &Count) const {
    QualType Type = Count.IgnoreImpCasts()->getType().getUnqualifiedType();
    if (Count.isIntegerConstantExpr(Unit.Context) ||
        !Type->isIntegralType(Unit.Context) ||
        Unit.Context.isPromotableIntegerType(Type))
      return "int";
    const auto *Alias = Type->getAs<TypedefType>();
    return (Alias && Alias->getDecl()->isDefinedOutsideFunctionOrMethod() &&
                    Unit.Sources.isInSystemHeader(
                        Alias->getDecl()->getLocation())
                ? Type
                : Type.getCanonicalType())
        .getAsString(Unit.Context.getPrintingPolicy());
  }

  /// Whether control can leave between the first and the last thing involved.
  bool mayLeave() const {
    unsigned First = Flow.orderOf(*Whole), Last = First;
    for (const Stmt *Each : Involved) {
      First = std::min(First, Flow.orderOf(*Each));
      Last = std::max(Last, Flow.orderOf(*Each));
    }
    if (Flow.hidesJump(*Whole))
      return true;
    return anyWithin(&Flow.Body, [&](const Stmt &Part) {
      unsigned At = Flow.orderOf(Part);
      return (isJump(Part) || isa<LabelStmt>(Part)) && At > First &&
             (At < Last || Flow.isWithin(&Part, *Whole));
    });
  }

  /// `s->owns_comm = 1` beside it, where only zeroes come before.
  const ValueDecl *flag() const {
    for (const Write &Each : Writes)
      if (Each.By && isBeside(*Each.By) && isNumber(Each.Value, 1) &&
          llvm::all_of(writesOf(*Each.To),
                       [&](const Write &Other) {
                         return Other.By == Each.By || isNumber(Other.Value, 0);
                       }) &&
          !anyWithin(Flow.parentOf(*Each.By), isJump))
        return Each.To;
    return nullptr;
  }

  void readSurroundings() {
    bool Known = !anyWithin(Statement, [&](const Stmt &Part) {
      const auto *Binary = dyn_cast<BinaryOperator>(&Part);
      return Flow.isWithin(&Sets, Part) &&
             (isLoop(Part) || isa<AbstractConditionalOperator>(Part) ||
              (Binary && Binary->isLogicalOp()));
    });
    std::vector<std::string> Tests;
    for (const Stmt *Inner = Statement, *Outer; (Outer = Flow.parentOf(*Inner));
         Inner = Outer) {
      const auto *If = dyn_cast<IfStmt>(Outer);
      const auto *Once = dyn_cast<DoStmt>(Outer);
      if (isa<CompoundStmt>(Outer) || (Once && isNumber(Once->getCond(), 0)) ||
          (If && Inner == If->getThen() && onlyTestsObject(*If->getCond())))
        continue;
      Whole = Outer;
      if (If && Flow.isStatement(*Inner)) {
        bool Holds = Inner == If->getThen();
        std::string Test = restate(*If->getCond());
        Known &= !Test.empty();
        if (isa<BinaryOperator>(If->getCond()->IgnoreImpCasts()) &&
            (!Holds || StringRef(Test).contains("||")))
          Test = "(" + Test + ")";
        Tests.insert(Tests.begin(), (Holds ? "" : "!") + Test);
        if (const Stmt *Other = Holds ? If->getElse() : If->getThen())
          Result.Opposite.push_back(spanOf(*Other, Unit));
      } else if (const Expr *Count = countOf(*Outer)) {
        Result.Count = restate(*Count);
        Result.CounterType = counterFor(*Count);
      } else {
        Known = false;
      }
    }
    if (const ValueDecl *Flag =
            Whole != Statement && !Into.Index ? flag() : nullptr) {
      Result.Terms.clear();
      Result.Condition = name(*Flag);
      Result.Flag = keyOf(*Flag, Unit);
      Result.Told = true;
      return;
    }
    // What the tests read must not change once they have been made.
    for (const ValueDecl *Term : Read)
      for (const Write &Each : writesOf(*Term))
        Known &= !Each.By || Flow.orderOf(*Each.By) < Flow.orderOf(*Whole);
    Result.Told = Known && !mayLeave();
    if (Result.Told)
      Result.Condition = llvm::join(Tests, " && ");
  }

  void noteEarlier() {
    forEachWithin(&Flow.Body, [&](const Stmt &Part) {
      CallView Call = Unit.viewOf(Part).value_or(CallView());
      for (const link::Effect &One : Call.effects())
        if (OwnerUse Other = ownerOf(Call, One);
            Other && One.Does == link::Action::Creates &&
            Flow.orderOf(Part) < Flow.orderOf(*Statement))
          Result.Earlier.insert(keyOf(*Other.Declared, Unit));
    });
  }

  const Stmt &Sets;
  const OwnerUse Into;
  const FlowGraph &Flow;
  UnitView &Unit;
  const Stmt *Statement, *Whole;
  std::vector<Write> Writes;
  /// The terms that are read as they are, and the statements that write any.
  std::vector<const ValueDecl *> Read;
  std::vector<const Stmt *> Involved;
  Setting Result;
};

} // namespace

Setting describeSetting(const Stmt &Sets, OwnerUse Into,
                        const FlowGraph &Flow) {
  return Describer(Sets, Into, Flow).describe();
}

} // namespace mpilint::rewriter
