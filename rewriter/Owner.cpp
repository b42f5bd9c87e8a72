#include "rewriter/Owner.h"

#include "rewriter/Conditions.h"
#include "rewriter/Layout.h"

#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

/// Says what a creating function knew in terms that its teardown has too.
class Restater {
public:
  Restater(OwnerUse Into, const FlowGraph &Flow)
      : Into(Into), Flow(Flow), Unit(Flow.Unit) {}

  /// Empty if it cannot be said.
  std::string restate(const Expr &Value) const {
    const Expr *Core = Value.IgnoreImpCasts();
    if (Core->isIntegerConstantExpr(Unit.Context) ||
        Unit.Names.constantOf(*Core))
      return mentionsLocal(*Core) ? "" : Unit.textOf(Core->getSourceRange());
    if (std::string Name = nameOf(Core); !Name.empty())
      return Name;
    if (const VarDecl *Local =
            isa<DeclRefExpr>(Core) ? variableOf(Core) : nullptr)
      return keeperOf(
          [&](const Expr &Stored) { return variableOf(&Stored) == Local; });
    if (const auto *Group = dyn_cast<ParenExpr>(Core))
      return join("(", restate(*Group->getSubExpr()), ")");
    if (const auto *Not = dyn_cast<UnaryOperator>(Core);
        Not && Not->getOpcode() == UO_LNot)
      return join("!", restate(*Not->getSubExpr()), "");
    const auto *Binary = dyn_cast<BinaryOperator>(Core);
    std::string Left = Binary ? restate(*Binary->getLHS()) : "";
    if (Left.empty() || Binary->isAssignmentOp())
      return {};
    return join(Left + " " + Binary->getOpcodeStr().str() + " ",
                restate(*Binary->getRHS()), "");
  }

  /// A flag that is raised beside the creation: `s->owns_comm = 1`.
  std::string flagIn(const Stmt &Block) const {
    for (const Stmt *Each : Block.children()) {
      const auto *Sets = dyn_cast_or_null<BinaryOperator>(Each);
      if (!Sets || Sets->getOpcode() != BO_Assign ||
          !isNumber(*Sets->getRHS(), 1))
        continue;
      std::string Name = nameOf(Sets->getLHS());
      if (!Name.empty() &&
          (Sets->getType()->isBooleanType() || !Into.Member ||
           keeperOf([&](const Expr &V) { return isNumber(V, 0); }, Name) ==
               Name))
        return Name;
    }
    return {};
  }

  bool isNumber(const Expr &Value, int64_t Number) const {
    auto Known = Value.getIntegerConstantExpr(Unit.Context);
    return Known && Known->tryExtValue() == Number;
  }

  /// `if (!halo) return;` says nothing about the objects that exist.
  bool onlyTestsObject(const Expr &Condition) const {
    const VarDecl *Object =
        Into.Member ? variableOf(Into.Member->getBase()) : nullptr;
    return Object && !anyWithin(&Condition, [&](const Stmt &Part) {
             return isa<MemberExpr, CallExpr>(Part) ||
                    (isa<DeclRefExpr>(Part) &&
                     variableOf(cast<Expr>(&Part)) != Object);
           });
  }

private:
  static std::string join(StringRef Before, StringRef Text, StringRef After) {
    return Text.empty() ? "" : (Before + Text + After).str();
  }

  static bool mentionsLocal(const Expr &Value) {
    return anyWithin(&Value, [](const Stmt &Part) {
      const auto *Reference = dyn_cast<DeclRefExpr>(&Part);
      return Reference && Reference->getDecl()->getParentFunctionOrMethod();
    });
  }

  /// Of another field of the same record, or another global.
  std::string nameOf(const Expr *Object) const {
    OwnerUse Other = ownerOf(Object);
    if (!Other || Other.Index || Other.home() != Into.home() ||
        Other.Declared == Into.Declared ||
        Other.Declared->getParentFunctionOrMethod())
      return {};
    return (Other.Member ? "@" : "") + Other.Declared->getNameAsString();
  }

  /// The field or global in which the function stores such a value.
  std::string keeperOf(llvm::function_ref<bool(const Expr &)> Matches,
                       StringRef Wanted = "") const {
    std::string Found;
    auto Consider = [&](std::string Name, const Expr &Value) {
      if (Found.empty() && (Wanted.empty() || Wanted == Name) && Matches(Value))
        Found = std::move(Name);
    };
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Flow.Function))
      for (const CXXCtorInitializer *Each : Constructor->inits())
        if (Each->getMember() && Each->getMember()->getParent() == Into.home())
          Consider("@" + Each->getMember()->getNameAsString(),
                   *Each->getInit());
    forEachWithin(&Flow.Body, [&](const Stmt &Part) {
      if (const auto *Sets = dyn_cast<BinaryOperator>(&Part);
          Sets && Sets->getOpcode() == BO_Assign)
        Consider(nameOf(Sets->getLHS()), *Sets->getRHS());
    });
    return Found;
  }

  OwnerUse Into;
  const FlowGraph &Flow;
  UnitView &Unit;
};

/// The bound of `for (i = 0; i < bound; ...)`, if Index is its counter.
const Expr *countOf(const Stmt &Loop, const Expr *Index,
                    const Restater &Terms) {
  const auto *For = dyn_cast<ForStmt>(&Loop);
  const VarDecl *Counter = variableOf(Index);
  const auto *Test =
      dyn_cast_or_null<BinaryOperator>(For ? For->getCond() : nullptr);
  if (!Counter || !Test || Test->getOpcode() != BO_LT ||
      variableOf(Test->getLHS()) != Counter ||
      !isa_and_nonnull<UnaryOperator>(For->getInc()))
    return nullptr;
  const auto *Sets = dyn_cast_or_null<BinaryOperator>(For->getInit());
  const Expr *First = Sets ? Sets->getRHS() : Counter->getInit();
  return For->getInit() && First && Terms.isNumber(*First, 0) ? Test->getRHS()
                                                              : nullptr;
}

/// Whether the function may return, with no error, before the statement.
bool mayReturnBefore(const Stmt &Creates, OwnerUse Into, const Restater &Terms,
                     const FlowGraph &Flow) {
  UnitView &Unit = Flow.Unit;
  return anyWithin(&Flow.Body, [&](const Stmt &Part) {
    const auto *Return = dyn_cast<ReturnStmt>(&Part);
    if (!Return || Unit.offsetOf(Return->getBeginLoc()) >=
                       Unit.offsetOf(Creates.getBeginLoc()))
      return false;
    const Stmt *Outer = Return;
    while (Outer && !isa<IfStmt>(Outer))
      Outer = Flow.parentOf(*Outer);
    if (Outer && Terms.onlyTestsObject(*cast<IfStmt>(Outer)->getCond()))
      return false;
    const Expr *Value = Return->getRetValue();
    return !Value ||
           (!Value->getType()->isBooleanType() && Terms.isNumber(*Value, 0)) ||
           (Into.Member && variableOf(Value) &&
            variableOf(Value) == variableOf(Into.Member->getBase()));
  });
}

/// Finds the objects that have one field, however deeply.
class ObjectSurvey {
public:
  ObjectSurvey(facts::Symbol Field, OwnerNotes &Notes, UnitView &Unit)
      : Field(Field), Notes(Notes), Unit(Unit) {}

  bool holds(QualType Type) {
    const CXXRecordDecl *Class =
        Type.isNull() ? nullptr
                      : Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    Class = Class ? Class->getDefinition() : nullptr;
    if (!Class)
      return false;
    if (auto [Entry, IsNew] = Known.try_emplace(Class, false); !IsNew)
      return Entry->second;
    bool Has = false;
    if (Unit.Sources.isInSystemHeader(Class->getLocation())) {
      if (const auto *Container =
              dyn_cast<ClassTemplateSpecializationDecl>(Class))
        for (const TemplateArgument &Each :
             Container->getTemplateArgs().asArray())
          Has |= Each.getKind() == TemplateArgument::Type &&
                 holds(Each.getAsType());
      return Known[Class] = Has;
    }
    for (const CXXBaseSpecifier &Base : Class->bases())
      Has |= holds(Base.getType());
    for (const FieldDecl *Each : Class->fields())
      Has |= holds(Each->getType());
    if (const CXXDestructorDecl *Destructor = Class->getDestructor();
        Has && Destructor)
      if (const program::CallEffects *Effects =
              Unit.viewOf(*Destructor).Effects)
        Notes.ObjectsOutliveMpi |=
            Effects->Finalizes != program::Frequency::Never;
    if (llvm::any_of(Class->fields(), [&](const FieldDecl *Each) {
          return Unit.Names.symbolOf(*Each) == Field;
        })) {
      Has = true;
      Notes.ObjectsCopied |= llvm::any_of(Class->methods(), copiesBlindly);
    }
    return Known[Class] = Has;
  }

  void add(const FunctionDecl &Function) {
    bool Finalized = false;
    forEachWithin(Function.getBody(), [&](const Stmt &Part) {
      Finalized |= finalizes(Part, Unit);
      if (const auto *Value = dyn_cast<Expr>(&Part))
        holds(Value->getType());
      if (const auto *Delete = dyn_cast<CXXDeleteExpr>(&Part))
        Notes.ObjectsOutliveMpi |=
            Finalized && holds(Delete->getDestroyedType());
      bool Alive = false;
      if (isa<CompoundStmt>(Part))
        for (const Stmt *Each : Part.children()) {
          Notes.ObjectsOutliveMpi |=
              Alive && anyWithin(Each, [&](const Stmt &Inner) {
                return finalizes(Inner, Unit);
              });
          if (const auto *Declares = dyn_cast<DeclStmt>(Each))
            for (const Decl *Declared : Declares->decls())
              if (const auto *Variable = dyn_cast<VarDecl>(Declared))
                Alive |= holds(Variable->getType());
        }
    });
  }

private:
  static bool copiesBlindly(const CXXMethodDecl *Method) {
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(Method);
    return Method->isUsed() && Method->isDefaulted() &&
           (Constructor ? Constructor->isCopyOrMoveConstructor()
                        : Method->isCopyAssignmentOperator() ||
                              Method->isMoveAssignmentOperator());
  }

  facts::Symbol Field;
  OwnerNotes &Notes;
  UnitView &Unit;
  llvm::DenseMap<const CXXRecordDecl *, bool> Known;
};

} // namespace

bool anyWithin(const Stmt *Root, llvm::function_ref<bool(const Stmt &)> Test) {
  bool Found = false;
  forEachWithin(Root, [&](const Stmt &Part) { Found = Found || Test(Part); });
  return Found;
}

bool finalizes(const Stmt &Part, UnitView &Unit) {
  std::optional<CallView> Call = Unit.viewOf(Part);
  return Call && Call->Effects &&
         Call->Effects->Finalizes != program::Frequency::Never &&
         !Call->Effects->NeverReturns;
}

OwnerUse ownerOf(const Expr *Object) {
  if (!Object)
    return {};
  OwnerUse Use;
  Object = Object->IgnoreParenImpCasts();
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(Object);
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Object)) {
    Use.Index = Element->getIdx();
    Object = Element->getBase()->IgnoreParenImpCasts();
  } else if (Call && Call->getOperator() == OO_Subscript) {
    Use.Index = Call->getArg(1);
    Object = Call->getArg(0)->IgnoreParenImpCasts();
  }
  const auto *Member = dyn_cast<MemberExpr>(Object);
  const auto *Reference = dyn_cast<DeclRefExpr>(Object);
  const ValueDecl *Named = Member      ? Member->getMemberDecl()
                           : Reference ? Reference->getDecl()
                                       : nullptr;
  if (isa_and_nonnull<FieldDecl>(Named) && Member)
    return {Named, Member, Use.Index};
  const auto *Variable = dyn_cast_or_null<VarDecl>(Named);
  if (Variable && Variable->hasGlobalStorage())
    return {Variable->getCanonicalDecl(), nullptr, Use.Index};
  return {};
}

OwnerUse ownerOf(const CallView &Call, const program::Effect &One) {
  const Expr *Argument = Call.argumentOf(One);
  if (!Argument || One.On.Depth > 1)
    return {};
  return ownerOf(One.On.Depth == 0 ? Argument->IgnoreParenCasts()
                                   : pointeeOf(*Argument));
}

Making describeMaking(const Stmt &Creates, OwnerUse Into,
                      const FlowGraph &Flow) {
  UnitView &Unit = Flow.Unit;
  Restater Terms(Into, Flow);
  Making Result{.Function = Unit.Names.symbolOf(Flow.Function),
                .IsElement = Into.Index != nullptr};
  const VarDecl *Object =
      Into.Member ? variableOf(Into.Member->getBase()) : nullptr;
  Result.Builds = Flow.Function.isMain() ||
                  (Into.Member && isa<CXXConstructorDecl>(Flow.Function)) ||
                  (Object && Object->isLocalVarDecl());
  if (Into.Index && Into.Index->isIntegerConstantExpr(Unit.Context))
    Result.Index = Terms.restate(*Into.Index);

  const Stmt *Statement = writtenStatementOf(Creates, Flow);
  Statement = Statement ? Statement : &Creates;
  bool Known = !mayReturnBefore(Creates, Into, Terms, Flow);
  std::vector<std::string> Tests;
  for (const Stmt *Inner = Statement, *Outer; (Outer = Flow.parentOf(*Inner));
       Inner = Outer) {
    const auto *If = dyn_cast<IfStmt>(Outer);
    if (If && Flow.isStatement(*Inner) &&
        !Terms.onlyTestsObject(*If->getCond())) {
      std::string Test = Terms.restate(*If->getCond());
      bool Compound = isa<BinaryOperator>(If->getCond()->IgnoreImpCasts());
      Known &= !Test.empty();
      if (Compound &&
          (Inner != If->getThen() || StringRef(Test).contains("||")))
        Test = "(" + Test + ")";
      Tests.insert(Tests.begin(), (Inner == If->getThen() ? "" : "!") + Test);
    } else if (const Expr *Count = countOf(*Outer, Into.Index, Terms)) {
      Result.Count = Terms.restate(*Count);
    } else if (isLoop(*Outer) || isa<SwitchStmt>(Outer)) {
      Known = false;
    }
  }
  Result.Conditional = !Known || !Tests.empty();
  const Stmt *Block = Flow.parentOf(*Statement);
  if (Result.Conditional && Block)
    Result.Condition = Terms.flagIn(*Block);
  if (Result.Condition.empty() && Known)
    Result.Condition = llvm::join(Tests, " && ");

  bool Earlier = true;
  forEachWithin(&Flow.Body, [&](const Stmt &Part) {
    Earlier &= &Part != Statement;
    std::optional<CallView> Call = Unit.viewOf(Part);
    const Stmt *Own = Call ? writtenStatementOf(Part, Flow) : nullptr;
    if (!Own)
      return;
    for (const program::Effect &One : Call->effects())
      if (OwnerUse Other = ownerOf(*Call, One);
          Other && One.Does == program::Action::Creates) {
        facts::Symbol Id = Unit.Names.symbolOf(*Other.Declared);
        if (Earlier)
          Result.Earlier.insert(Id);
        if (Flow.parentOf(*Own) == Block && isa<CompoundStmt>(Block))
          Result.Together.insert(Id);
      }
  });
  return Result;
}

void surveyObjects(facts::Symbol Field, OwnerNotes &Notes, UnitView &Unit) {
  if (!Unit.Context.getLangOpts().CPlusPlus)
    return;
  ObjectSurvey Objects(Field, Notes, Unit);
  for (const VarDecl *Global : Unit.globals())
    Notes.ObjectsOutliveMpi |= Objects.holds(Global->getType());
  for (const FunctionDecl *Function : Unit.definitions())
    Objects.add(*Function);
}

} // namespace mpilint::rewriter
