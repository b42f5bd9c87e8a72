#include "checkers/path/explore/Slice.h"

#include "clang/AST/Attr.h"

namespace mpilint::path {
namespace {

using MarkerMap = llvm::DenseMap<const Expr *, const OMPExecutableDirective *>;

/// Only the function's statements that name it can see what it holds, or get
/// its address.
bool isPlain(const Decl *Declared, const Decl &Function) {
  const auto *Variable = dyn_cast<VarDecl>(Declared);
  if (!Variable || !Variable->hasLocalStorage() ||
      Variable->hasAttr<CleanupAttr>() || leadsToHandle(Variable->getType()))
    return false;
  const DeclContext *Home = Variable->getDeclContext();
  while (isa<CapturedDecl>(Home))
    Home = Home->getParent();
  QualType Type =
      Variable->getASTContext().getBaseElementType(Variable->getType());
  return cast<Decl>(Home) == &Function && Type->isScalarType() &&
         !Type.isVolatileQualified();
}

/// The variable within which an lvalue lies. Null if a pointer leads there.
const VarDecl *rootOf(const Expr &Place) {
  const Expr *Core = Place.IgnoreParens();
  if (const auto *Named = dyn_cast<DeclRefExpr>(Core))
    return dyn_cast<VarDecl>(Named->getDecl());
  if (const auto *Member = dyn_cast<MemberExpr>(Core))
    return Member->isArrow() ? nullptr : rootOf(*Member->getBase());
  const auto *Element = dyn_cast<ArraySubscriptExpr>(Core);
  const Expr *Array = Element ? Element->getBase()->IgnoreImpCasts() : nullptr;
  return Array && Array->getType()->isArrayType() ? rootOf(*Array) : nullptr;
}

/// The child is a statement of its own, and no part of its parent's head.
bool isNested(const Stmt &Parent, const Stmt *Child) {
  if (const auto *If = dyn_cast<IfStmt>(&Parent))
    return Child == If->getThen() || Child == If->getElse();
  if (isa<DoStmt>(Parent))
    return Child == *Parent.child_begin();
  if (isa<ForStmt, WhileStmt, CXXForRangeStmt, SwitchStmt, SwitchCase,
          LabelStmt, AttributedStmt, CXXCatchStmt>(Parent))
    return Child == llvm::to_vector(Parent.children()).back();
  return isa<CompoundStmt, CXXTryStmt>(Parent);
}

/// Edits the function's tree, and undoes that when it dies.
class Slicer {
public:
  Slicer(AnalysisDeclContext &Whole, Callees &Code, MarkerMap &Markers)
      : Function(*Whole.getDecl()), Body(Whole.getBody()),
        Context(Whole.getASTContext()), Code(Code), Markers(Markers) {
    add(Body, /*Parent=*/0, {});
    while (!Pending.empty())
      keep(Pending.pop_back_val());
    for (Statement &Each : Statements)
      if (!Each.Kept && !isa<CompoundStmt, NullStmt>(*Each.Slot))
        replace(*Each.Slot,
                new (Context) NullStmt((*Each.Slot)->getBeginLoc()));
  }

  Slicer(const Slicer &) = delete;

  ~Slicer() {
    for (auto [Slot, Original] : llvm::reverse(Replaced))
      *Slot = Original;
  }

private:
  using Id = unsigned;

  struct Statement {
    Stmt **Slot;
    Id Parent;
    SmallVector<const Decl *, 4> Names;
    /// The jumps and labels that must stay if it does.
    SmallVector<Id, 0> Dependents;
    bool Kept = false;
  };

  struct Targets {
    Id Break = 0, Continue = 0, Switch = 0;
  };

  void replace(Stmt *&Slot, Stmt *Other) {
    Replaced.emplace_back(&Slot, std::exchange(Slot, Other));
  }

  void keep(Id Which) {
    Statement &Own = Statements[Which];
    if (std::exchange(Own.Kept, true))
      return;
    Pending.push_back(Own.Parent);
    Pending.append(Own.Dependents);
    for (const Decl *Each : Own.Names)
      Pending.append(std::exchange(Writers[Each], {}));
  }

  void add(Stmt *&Slot, Id Parent, Targets Around) {
    Id Own = Statements.size();
    Statements.push_back({&Slot, Parent});
    if (auto *Directive = dyn_cast<OMPExecutableDirective>(Slot))
      replace(Slot, unwrap(*Directive));
    Stmt &Whole = *Slot;
    if (isa<BreakStmt>(Whole))
      return Statements[Around.Break].Dependents.push_back(Own);
    if (isa<ContinueStmt>(Whole))
      return Statements[Around.Continue].Dependents.push_back(Own);
    if (isa<Expr>(Whole) && Markers.contains(cast<Expr>(&Whole)))
      return Statements[Parent].Dependents.push_back(Own);
    if (isa<Expr, DeclStmt>(Whole))
      return read(&Whole, Own);
    if (isa<SwitchCase>(Whole))
      Statements[Around.Switch].Dependents.push_back(Own);
    else if (!onlyGroups(Whole))
      Pending.push_back(Own);
    if (isa<SwitchStmt>(Whole))
      Around.Break = Around.Switch = Own;
    if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Whole))
      Around.Break = Around.Continue = Own;
    for (Stmt *&Child : Whole.children())
      if (Child && isNested(Whole, Child))
        add(Child, Own, Around);
      else
        read(Child, Own);
  }

  /// A loop that does not count may wait for something, or never end.
  bool onlyGroups(const Stmt &Whole) const {
    if (const auto *For = dyn_cast<ForStmt>(&Whole))
      return For->getCond() && For->getInc();
    bool Repeats = true;
    if (const auto *Do = dyn_cast<DoStmt>(&Whole))
      return Do->getCond()->EvaluateAsBooleanCondition(Repeats, Context) &&
             !Repeats;
    return isa<CompoundStmt, IfStmt, SwitchStmt, AttributedStmt, NullStmt>(
        Whole);
  }

  void read(const Stmt *Head, Id Own) {
    bool Matters = false;
    forEachStmt(Head, [&](const Stmt &Part) {
      Matters |= !onlyComputes(Part);
      if (const auto *Named = dyn_cast<DeclRefExpr>(&Part))
        Statements[Own].Names.push_back(Named->getDecl());
      if (const auto *Declares = dyn_cast<DeclStmt>(&Part))
        for (const Decl *Each : Declares->decls()) {
          Matters |= !isPlain(Each, Function);
          Writers[Each].push_back(Own);
        }
      if (const Expr *Place = placeWrittenBy(Part))
        Matters |= !noteWrite(*Place, Own);
    });
    if (Matters)
      Pending.push_back(Own);
  }

  /// False if other functions may see it.
  bool noteWrite(const Expr &Place, Id Own) {
    const VarDecl *Root = rootOf(Place);
    // To the analyzer, all real numbers that have been set are alike.
    if (Place.getType()->isFloatingType() &&
        (!Root || !Root->isLocalVarDecl() || Root->hasInit()))
      return true;
    if (Root)
      Writers[Root].push_back(Own);
    return Root && isPlain(Root, Function);
  }

  bool onlyComputes(const Stmt &Part) {
    if (const auto *Call = dyn_cast<CallExpr>(&Part))
      return isHarmless(*Call);
    return Code.ownActivityOf(Part) == Activity::None &&
           isa<DeclStmt, DeclRefExpr, MemberExpr, ArraySubscriptExpr, CastExpr,
               ParenExpr, UnaryOperator, BinaryOperator, ConditionalOperator,
               IntegerLiteral, FloatingLiteral, CharacterLiteral, StringLiteral,
               CXXBoolLiteralExpr, CXXThisExpr, PredefinedExpr, FullExpr,
               UnaryExprOrTypeTraitExpr, MaterializeTemporaryExpr,
               SubstNonTypeTemplateParmExpr>(Part);
  }

  /// A function of the standard libraries that gets only numbers and text, or
  /// that picks a real number from a container.
  bool isHarmless(const CallExpr &Call) {
    const FunctionDecl *Callee = Call.getDirectCallee();
    facts::Origin From = Code.resolve(Callee).From;
    if ((From != facts::Origin::Inert && From != facts::Origin::Standard) ||
        Code.neverReturns(Callee) || isa<CXXMemberCallExpr>(Call))
      return false;
    if (Callee->getOverloadedOperator() == OO_Subscript)
      return Call.getType()->isFloatingType();
    return llvm::all_of(Call.arguments(), [](const Expr *Each) {
      QualType Type = Each->getType();
      return Type->isPointerType()
                 ? isa<StringLiteral, PredefinedExpr>(Each->IgnoreParenCasts())
                 : Type->isArithmeticType() &&
                       (Each->isPRValue() || Type.isConstQualified());
    });
  }

  /// The body would overwrite a handle of which each thread has its own copy.
  bool shadowsHandle(const OMPExecutableDirective &Directive) const {
    llvm::SmallDenseMap<const Decl *, int> NamedOutside;
    for (const VarDecl *Each : privateVariablesOf(Directive))
      if (leadsToHandle(Each->getType()))
        NamedOutside[Each] = 0;
    if (NamedOutside.empty())
      return false;
    auto Count = [&](const Stmt *Within, int Step) {
      forEachStmt(Within, [&](const Stmt &Part) {
        if (const auto *Named = dyn_cast<DeclRefExpr>(&Part);
            Named && NamedOutside.contains(Named->getDecl()))
          NamedOutside[Named->getDecl()] += Step;
      });
    };
    Count(Body, 1);
    Count(&Directive, -1);
    return llvm::any_of(NamedOutside,
                        [](const auto &Entry) { return Entry.second > 0; });
  }

  Stmt *unwrap(OMPExecutableDirective &Directive) {
    SourceLocation Begin = Directive.getBeginLoc(), End = Directive.getEndLoc();
    SmallVector<Stmt *, 3> Parts;
    if (Directive.hasAssociatedStmt() && !Directive.isStandaloneDirective()) {
      Stmt *Raw = Directive.getRawStmt();
      End = Raw->getEndLoc();
      auto Mark = [&](bool Ends) {
        auto *Marker = IntegerLiteral::Create(
            Context, Context.MakeIntValue(Ends, Context.IntTy), Context.IntTy,
            Ends ? End : Begin);
        Markers[Marker] = &Directive;
        Parts.push_back(Marker);
      };
      Mark(/*Ends=*/false);
      if (!has(Code.activityOf(Raw), Activity::Changes) ||
          !shadowsHandle(Directive))
        Parts.push_back(Raw);
      else
        Pending.push_back(Statements.size() - 1);
      Mark(/*Ends=*/true);
    }
    return CompoundStmt::Create(Context, Parts, {}, Begin, End);
  }

  const Decl &Function;
  Stmt *Body;
  ASTContext &Context;
  Callees &Code;
  MarkerMap &Markers;
  std::vector<Statement> Statements;
  llvm::DenseMap<const Decl *, SmallVector<Id, 2>> Writers;
  SmallVector<Id> Pending = {0};
  std::vector<std::pair<Stmt **, Stmt *>> Replaced;
};

} // namespace

SmallVector<const VarDecl *>
privateVariablesOf(const OMPExecutableDirective &Directive) {
  SmallVector<const VarDecl *> Found;
  for (const OMPClause *Clause : Directive.clauses())
    if (isa_and_nonnull<OMPPrivateClause, OMPFirstprivateClause>(Clause))
      for (const Stmt *Listed : Clause->children())
        if (const auto *Named = dyn_cast_or_null<DeclRefExpr>(Listed);
            Named && isa<VarDecl>(Named->getDecl()))
          Found.push_back(cast<VarDecl>(Named->getDecl()));
  return Found;
}

void Slices::prepare(AnalysisDeclContext &Function) {
  if (!Prepared.insert(Function.getDecl()).second || !Function.getBody())
    return;
  // Clang's hook for another body passes over constructors and operators.
  Slicer Edited(Function, Code, Markers);
  Function.getCFG();
  Function.getParentMap();
}

} // namespace mpilint::path
