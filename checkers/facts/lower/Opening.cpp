#include "checkers/facts/lower/Opening.h"

#include "checkers/facts/lower/StandardTypes.h"
#include "checkers/model/CLibrary.h"
#include "checkers/model/Communication.h"
#include "checkers/model/Lifetimes.h"
#include "checkers/model/Requirements.h"

#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/RecordLayout.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace mpilint::facts {
namespace {

using model::Holder;
using model::Method;
using model::Operand;
using Node = clang::Expr;

constexpr unsigned MostNodes = 400;
constexpr size_t MostSteps = 16;

const VarDecl *localNamedBy(const Node &Place) {
  const auto *Named = dyn_cast<DeclRefExpr>(Place.IgnoreParens());
  const auto *Variable = Named ? dyn_cast<VarDecl>(Named->getDecl()) : nullptr;
  return Variable && Variable->hasLocalStorage() &&
                 !Variable->getType()->isReferenceType()
             ? Variable
             : nullptr;
}

/// Writing it cannot make a pointer lead elsewhere.
bool holdsNumbers(QualType Type) {
  return Type->getBaseElementTypeUnsafe()->isArithmeticType() ||
         handleKindOf(Type);
}

/// It points into one of the function's own variables.
bool isOwn(const Node *Address) {
  while (true) {
    Address = Address->IgnoreParenCasts();
    if (const VarDecl *Local = localNamedBy(*Address))
      return !Local->getType()->isPointerType();
    if (!isa<UnaryOperator, BinaryOperator, ArraySubscriptExpr, MemberExpr>(
            Address))
      return !isa<DeclRefExpr, CXXThisExpr>(Address);
    Address = cast<Node>(*Address->child_begin());
  }
}

/// A number that is positive just if the comparison holds.
Route marginOf(BinaryOperatorKind Op, const Route &Left, const Route &Right) {
  if (Op == BO_GT || Op == BO_GE)
    return marginOf(BinaryOperator::reverseComparisonOp(Op), Right, Left);
  return Left.number() ? Right.plus((Op == BO_LE) - *Left.number()) : Route();
}

class OpeningReader {
public:
  explicit OpeningReader(UnitLowering &Shared) : Shared(Shared) {}

  Opening run(const FunctionDecl &Definition);

private:
  void statement(const clang::Stmt *S);
  void declare(const VarDecl &Variable);
  void branch(const IfStmt &If);
  bool leavesIfEmpty(const Node &Condition);
  void loop(const Node *Test, const clang::Stmt *Body, const Node *Step);
  void loopOverElements(const CXXForRangeStmt &Loop);
  void firstPass(ArrayRef<Route> Margins, llvm::function_ref<void()> Body);
  void perhaps(const clang::Stmt *S) {
    llvm::SaveAndRestore Doubt(Sure, false);
    statement(S);
  }

  /// The address of a glvalue, and the value of anything else.
  Route value(const Node *E);
  /// The product is positive if all of these are.
  std::vector<Route> factorsOf(const Node &E);
  Route constant(const Node &E) const;
  Route convert(const CastExpr &Cast);
  Route member(const MemberExpr &Access);
  Route unary(const UnaryOperator &E);
  Route binary(const BinaryOperator &E);
  Route moved(const Route &Start, const Route &By, QualType Type,
              bool Down = false) const;
  Route read(const Node &Place);
  /// These two return what was there.
  Route write(const Node &Place, const Route &New);
  Route set(const VarDecl &Variable, const Route &New);

  Route call(const CallExpr &E);
  Route callHolder(const CallExpr &E, const CXXMethodDecl &Member,
                   ArrayRef<Route> Given);
  void callMpi(const CallExpr &E, const model::Call &Mpi,
               ArrayRef<Route> Given);
  void callAlgorithm(const CallExpr &E, model::Algorithm Does,
                     ArrayRef<Route> Given);
  void callLibrary(const CallExpr &E, ArrayRef<Route> Given);

  void note(BufferUse Use);
  void add(OpeningStep Step);
  Route stop() {
    Stopped = true;
    return {};
  }

  UnitLowering &Shared;
  Opening Result;
  /// What each scalar local holds, and where each reference leads.
  llvm::SmallDenseMap<const VarDecl *, Route, 8> Locals;
  llvm::SmallPtrSet<const VarDecl *, 4> Lent;
  SmallVector<const VarDecl *> Assigned;
  std::vector<Route> Needs;
  const clang::Stmt *Last = nullptr;
  unsigned Nodes = 0;
  bool Sure = true, Stopped = false;
};

Opening OpeningReader::run(const FunctionDecl &Definition) {
  const auto *Body = dyn_cast<CompoundStmt>(Definition.getBody());
  const auto *Member = dyn_cast<CXXMethodDecl>(&Definition);
  if (!Body || isa<CXXConstructorDecl, CXXDestructorDecl>(Definition) ||
      (Member && Member->getParent()->isLambda()))
    return {};
  int32_t Index = Member && Member->isImplicitObjectMemberFunction();
  for (const ParmVarDecl *Each : Definition.parameters())
    Locals[Each] = {Index++, {}, {0}};
  Last = Body->body_back();
  statement(Body);
  Result.Whole = !Stopped;
  return std::move(Result);
}

void OpeningReader::statement(const clang::Stmt *S) {
  if (!S || (Stopped |= ++Nodes > MostNodes) || isa<NullStmt>(S))
    return;
  if (const auto *E = dyn_cast<Node>(S)) {
    value(E);
  } else if (isa<CompoundStmt, AttributedStmt>(S)) {
    for (const clang::Stmt *Each : S->children())
      statement(Each);
  } else if (const auto *Declares = dyn_cast<DeclStmt>(S)) {
    for (const Decl *Each : Declares->decls())
      if (const auto *Variable = dyn_cast<VarDecl>(Each))
        declare(*Variable);
  } else if (const auto *If = dyn_cast<IfStmt>(S)) {
    branch(*If);
  } else if (const auto *For = dyn_cast<ForStmt>(S)) {
    statement(For->getInit());
    loop(For->getCond(), For->getBody(), For->getInc());
  } else if (const auto *While = dyn_cast<WhileStmt>(S)) {
    loop(While->getCond(), While->getBody(), nullptr);
  } else if (const auto *Do = dyn_cast<DoStmt>(S)) {
    firstPass({}, [&] {
      statement(Do->getBody());
      value(Do->getCond());
    });
  } else if (const auto *Range = dyn_cast<CXXForRangeStmt>(S)) {
    loopOverElements(*Range);
  } else if (isa<OMPParallelForDirective, OMPParallelForSimdDirective,
                 OMPSimdDirective>(S)) {
    statement(cast<OMPExecutableDirective>(S)->getRawStmt());
  } else if (S == Last && isa<ReturnStmt>(S)) {
    value(cast<ReturnStmt>(S)->getRetValue());
  } else {
    stop();
  }
}

void OpeningReader::declare(const VarDecl &Variable) {
  if (Variable.hasAttr<CleanupAttr>() ||
      Variable.needsDestruction(Shared.Context))
    stop();
  else if (Variable.hasLocalStorage())
    set(Variable, value(Variable.getInit()));
  else
    perhaps(Variable.getInit());
}

void OpeningReader::branch(const IfStmt &If) {
  statement(If.getInit());
  statement(If.getConditionVariableDeclStmt());
  const clang::Stmt *Then = If.getThen();
  if (const auto *Braces = dyn_cast<CompoundStmt>(Then);
      Braces && Braces->size() == 1)
    Then = Braces->body_back();
  if (const auto *Return = dyn_cast<ReturnStmt>(Then);
      Return && Sure && !If.getElse() && leavesIfEmpty(*If.getCond()))
    return perhaps(Return->getRetValue());
  value(If.getCond());
  perhaps(Then);
  perhaps(If.getElse());
}

/// As in `if (!data || n <= 0) return`. A flag in a field does not count: it
/// may be just what keeps the function away from a pending buffer.
bool OpeningReader::leavesIfEmpty(const Node &Condition) {
  const Node *Test = Condition.IgnoreParenImpCasts(), *Tested = nullptr;
  const auto *Two = dyn_cast<BinaryOperator>(Test);
  const auto *One = dyn_cast<UnaryOperator>(Test);
  if ((Stopped |= ++Nodes > MostNodes))
    return false;
  if (Two && Two->getOpcode() == BO_LOr)
    return leavesIfEmpty(*Two->getLHS()) && leavesIfEmpty(*Two->getRHS());
  std::optional<int64_t> Most = 0;
  if (One && One->getOpcode() == UO_LNot) {
    Tested = One->getSubExpr();
  } else if (Two && Two->getOpcode() == BO_EQ) {
    if (Two->getRHS()->IgnoreParenImpCasts()->isNullPointerConstant(
            Shared.Context, Node::NPC_ValueDependentIsNotNull))
      Tested = Two->getLHS();
  } else if (Two && (Two->getOpcode() == BO_LE || Two->getOpcode() == BO_LT)) {
    Tested = Two->getLHS();
    Most = constant(*Two->getRHS()).plus(-(Two->getOpcode() == BO_LT)).number();
  }
  const VarDecl *Variable =
      Tested ? localNamedBy(*Tested->IgnoreParenImpCasts()) : nullptr;
  Route Given = Locals.lookup(Variable);
  if (!Most || Given.Offsets.size() != 1)
    return false;
  Needs.push_back(Given.plus(-*Most));
  return true;
}

void OpeningReader::loop(const Node *Test, const clang::Stmt *Body,
                         const Node *Step) {
  const auto *Bound =
      dyn_cast_or_null<BinaryOperator>(Test ? Test->IgnoreParens() : nullptr);
  std::vector<Route> Margins = {Route()};
  if (Bound && Bound->isRelationalOp() &&
      Bound->getLHS()->getType()->isIntegerType()) {
    Route Left = value(Bound->getLHS());
    if (Bound->getOpcode() == BO_LT && Left.number() == 0)
      Margins = factorsOf(*Bound->getRHS());
    else
      Margins = {marginOf(Bound->getOpcode(), Left, value(Bound->getRHS()))};
  } else {
    value(Test);
  }
  firstPass(Margins, [&] {
    statement(Body);
    value(Step);
  });
}

void OpeningReader::loopOverElements(const CXXForRangeStmt &Loop) {
  const VarDecl &Element = *Loop.getLoopVariable();
  QualType Type = Loop.getRangeInit()->getType();
  Holder Is = holderOf(Type);
  QualType Item =
      Type->isArrayType() ? QualType(Type->getArrayElementTypeNoTypeQual(), 0)
      : Is == Holder::Vector || Is == Holder::Array ? elementOf(Type)
                                                    : QualType();
  if (Loop.getInit() || Item.isNull() || !Item->isArithmeticType()) {
    stop();
    return;
  }
  Route First = value(Loop.getRangeInit());
  if (Is == Holder::Vector)
    First = First.loaded();
  firstPass(Is == Holder::Vector ? First : Route::to(1), [&] {
    if (Element.getType()->isReferenceType())
      set(Element, First);
    else
      note({First, Shared.sizeOf(Item)});
    statement(Loop.getBody());
  });
}

void OpeningReader::firstPass(ArrayRef<Route> Margins,
                              llvm::function_ref<void()> Body) {
  size_t Earlier = Assigned.size();
  llvm::SaveAndRestore Doubt(
      Sure, Sure && llvm::all_of(Margins, [](const Route &Each) {
              return Each && Each.number().value_or(1) > 0;
            }));
  llvm::SaveAndRestore Outside(Needs);
  llvm::copy_if(Margins, std::back_inserter(Needs),
                [](const Route &Each) { return !Each.number(); });
  Body();
  for (const VarDecl *Each : llvm::drop_begin(Assigned, Earlier))
    Locals.erase(Each);
}

Route OpeningReader::value(const Node *E) {
  if (!E || (Stopped |= ++Nodes > MostNodes))
    return {};
  E = E->IgnoreParens();
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return convert(*Cast);
  if (const auto *Named = dyn_cast<DeclRefExpr>(E)) {
    const auto *Variable = dyn_cast<VarDecl>(Named->getDecl());
    if (!Variable)
      return isa<BindingDecl>(Named->getDecl()) ? stop() : constant(*E);
    if (Variable->getType()->isReferenceType())
      return Locals.lookup(Variable);
    if (Variable->hasGlobalStorage())
      return {-1, Shared.Names.symbolOf(*Variable), {0}};
    Lent.insert(Variable);
    Locals.erase(Variable);
    return {};
  }
  if (const auto *Operation = dyn_cast<BinaryOperator>(E))
    return binary(*Operation);
  if (const auto *Operation = dyn_cast<UnaryOperator>(E))
    return unary(*Operation);
  if (const auto *Access = dyn_cast<MemberExpr>(E))
    return member(*Access);
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(E)) {
    Route Base = value(Element->getBase());
    return moved(Base, value(Element->getIdx()), Element->getBase()->getType());
  }
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return call(*Call);
  if (isa<CXXThisExpr>(E))
    return {0, {}, {0}};
  if (const auto *Full = dyn_cast<FullExpr>(E))
    return value(Full->getSubExpr());
  if (isa<IntegerLiteral, CharacterLiteral, CXXBoolLiteralExpr,
          UnaryExprOrTypeTraitExpr, SubstNonTypeTemplateParmExpr>(E))
    return constant(*E);
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    value(Choice->getCond());
    perhaps(Choice->getTrueExpr());
    perhaps(Choice->getFalseExpr());
    return {};
  }
  if (!isa<FloatingLiteral, StringLiteral, PredefinedExpr, GNUNullExpr,
           CXXNullPtrLiteralExpr, MaterializeTemporaryExpr, InitListExpr,
           ImplicitValueInitExpr>(E))
    return stop();
  for (const clang::Stmt *Each : E->children())
    statement(Each);
  return {};
}

std::vector<Route> OpeningReader::factorsOf(const Node &E) {
  const auto *Product = dyn_cast<BinaryOperator>(E.IgnoreParenCasts());
  if (!Product || Product->getOpcode() != BO_Mul || ++Nodes > MostNodes)
    return {value(&E)};
  std::vector<Route> All = factorsOf(*Product->getLHS());
  llvm::append_range(All, factorsOf(*Product->getRHS()));
  return All;
}

Route OpeningReader::constant(const Node &E) const {
  Node::EvalResult Known;
  return !E.isValueDependent() && E.getType()->isIntegralOrEnumerationType() &&
                 E.EvaluateAsInt(Known, Shared.Context)
             ? Route::to(0).plus(Known.Val.getInt().tryExtValue())
             : Route();
}

Route OpeningReader::convert(const CastExpr &Cast) {
  const Node &Operand = *Cast.getSubExpr();
  if (Cast.getCastKind() == CK_LValueToRValue)
    return read(Operand);
  Route Given = value(&Operand);
  switch (Cast.getCastKind()) {
  case CK_NoOp:
  case CK_BitCast:
  case CK_ArrayToPointerDecay:
    return Given;
  case CK_IntegralCast:
    return Shared.sizeOf(Cast.getType()) >= sizeof(int) ? Given : Route();
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase: {
    const CXXRecordDecl *Class =
        Operand.getType()->isPointerType()
            ? Operand.getType()->getPointeeCXXRecordDecl()
            : Operand.getType()->getAsCXXRecordDecl();
    for (const CXXBaseSpecifier *Step : Cast.path()) {
      if (Step->isVirtual() || Class->isInvalidDecl())
        return {};
      const ASTRecordLayout &Layout = Shared.Context.getASTRecordLayout(Class);
      Class = Step->getType()->getAsCXXRecordDecl();
      Given = Given.plus(Layout.getBaseClassOffset(Class).getQuantity());
    }
    return Given;
  }
  default:
    return {};
  }
}

Route OpeningReader::member(const MemberExpr &Access) {
  Route Object = value(Access.getBase());
  const auto *Field = dyn_cast<FieldDecl>(Access.getMemberDecl());
  if (!Field || !Object || Field->isBitField() || Field->isInvalidDecl() ||
      Field->getParent()->isInvalidDecl())
    return {};
  Route Place = Object.plus(Shared.Context.getFieldOffset(Field) / 8);
  return Field->getType()->isReferenceType() ? Place.loaded() : Place;
}

Route OpeningReader::moved(const Route &Start, const Route &By, QualType Type,
                           bool Down) const {
  int64_t Stride = Type->isPointerType() ? Shared.sizeOf(Type->getPointeeType())
                                         : Type->isIntegerType();
  if (!By.number() || (!Stride && By.number() != 0))
    return {};
  return Start.plus(*By.number() * (Down ? -Stride : Stride));
}

Route OpeningReader::unary(const UnaryOperator &E) {
  const Node &Operand = *E.getSubExpr();
  if (E.isIncrementDecrementOp()) {
    Route New = moved(Locals.lookup(localNamedBy(Operand)), Route::to(1),
                      Operand.getType(), E.isDecrementOp());
    Route Old = write(Operand, New);
    return E.isGLValue() ? Route() : E.isPrefix() ? New : Old;
  }
  Route Given = value(&Operand);
  if (E.getOpcode() == UO_Minus)
    return moved(Route::to(0), Given, E.getType(), /*Down=*/true);
  return E.getOpcode() == UO_Deref || E.getOpcode() == UO_AddrOf ? Given
                                                                 : Route();
}

Route OpeningReader::binary(const BinaryOperator &E) {
  if (E.isAssignmentOp()) {
    Route New = value(E.getRHS());
    write(*E.getLHS(), E.isCompoundAssignmentOp() ? Route() : New);
    return {};
  }
  Route Left = value(E.getLHS());
  if (E.isLogicalOp()) {
    perhaps(E.getRHS());
    return {};
  }
  Route Right = value(E.getRHS());
  if (E.getOpcode() == BO_Add && Left.number() &&
      E.getLHS()->getType()->isIntegerType())
    return moved(Right, Left, E.getType());
  if (E.isAdditiveOp() && E.getRHS()->getType()->isIntegerType())
    return moved(Left, Right, E.getType(), E.getOpcode() == BO_Sub);
  if (E.getOpcode() != BO_Mul)
    return {};
  if (Left.number() && Right.number())
    return Route::to(*Left.number() * *Right.number());
  return Left.number() == 0 ? Left : Right.number() == 0 ? Right : Route();
}

Route OpeningReader::read(const Node &Place) {
  QualType Type = Place.getType();
  if (const VarDecl *Local = localNamedBy(Place))
    return Type->isScalarType() ? Locals.lookup(Local) : Route();
  bool IsNamed = isa<DeclRefExpr, MemberExpr>(Place.IgnoreParens());
  if (IsNamed && Type.isConstQualified() && Type->isIntegerType())
    if (Route Known = constant(Place))
      return Known;
  Route Address = value(&Place);
  // Nearly every function reads sizes from records, and they would crowd out
  // the rest.
  if (Type->isArithmeticType() && !handleKindOf(Type) &&
      !(isa<MemberExpr>(Place.IgnoreParens()) && Type->isIntegerType()))
    note({Address, Shared.sizeOf(Type)});
  return Type->isPointerType() || Type->isIntegerType() ? Address.loaded()
                                                        : Route();
}

Route OpeningReader::set(const VarDecl &Variable, const Route &New) {
  Assigned.push_back(&Variable);
  return std::exchange(Locals[&Variable],
                       Sure && !Lent.contains(&Variable) ? New : Route());
}

Route OpeningReader::write(const Node &Place, const Route &New) {
  if (const VarDecl *Local = localNamedBy(Place))
    return set(*Local, New);
  Route Address = value(&Place);
  if (!holdsNumbers(Place.getType()))
    return stop();
  if (!handleKindOf(Place.getType()))
    note({Address, Shared.sizeOf(Place.getType()), /*Written=*/true});
  return {};
}

Route OpeningReader::call(const CallExpr &E) {
  const FunctionDecl *Callee = E.getDirectCallee();
  const auto *Member = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (!Callee || Callee->isNoReturn() || (Member && Member->isVirtual()) ||
      (Member && Member->isStatic() && isa<CXXOperatorCallExpr>(E)))
    return stop();
  // Such as __builtin_constant_p.
  if (E.isUnevaluatedBuiltinCall(Shared.Context))
    return {};
  std::vector<Route> Given;
  if (const auto *OnObject = dyn_cast<CXXMemberCallExpr>(&E))
    Given.push_back(value(OnObject->getImplicitObjectArgument()));
  for (const Node *Each : E.arguments())
    Given.push_back(value(Each));
  if (Stopped)
    return {};
  if (const model::Call *Mpi = mpiCallOf(*Callee))
    callMpi(E, *Mpi, Given);
  else if (Shared.Names.originOf(*Callee) == Origin::Program)
    add({.Callee = Shared.Names.symbolOf(*Callee),
         .Arguments = std::move(Given),
         .Sure = Sure});
  else if (Member)
    return callHolder(E, *Member, Given);
  else if (std::optional<model::Algorithm> Does = algorithmOf(E))
    callAlgorithm(E, *Does, Given);
  else
    callLibrary(E, Given);
  return {};
}

Route OpeningReader::callHolder(const CallExpr &E, const CXXMethodDecl &Member,
                                ArrayRef<Route> Given) {
  Holder Is = holderOf(Member.getParent());
  Method Does = methodOf(Member);
  if ((Is != Holder::Vector && Is != Holder::Array &&
       Is != Holder::UniquePointer) ||
      Does < Method::At || Does > Method::Inspect || Given.empty())
    return stop();
  Route First = Is == Holder::Array ? Given[0] : Given[0].loaded();
  if (Does == Method::At && E.isGLValue())
    return moved(First, Given[1], Shared.Context.getPointerType(E.getType()));
  if (Does == Method::Size && Is == Holder::Array)
    return Route::to(lengthOf(Member.getFunctionObjectParameterType()));
  return Does == Method::Front || Does == Method::Value ||
                 Does == Method::Begin || Does == Method::Size
             ? First
             : Route();
}

void OpeningReader::callMpi(const CallExpr &E, const model::Call &Mpi,
                            ArrayRef<Route> Given) {
  using model::WindowStep;
  const model::Communication &Means = model::communicationOf(Mpi);
  WindowStep Step = model::windowStepOf(Mpi);
  if (Given.size() != Mpi.Parameters.size() || Step > WindowStep::Access ||
      Mpi.Phase > model::Lifecycle::Initializes) {
    stop();
    return;
  }
  if (Means.has(Operand::Requests) && Means.Does != model::Meaning::Start)
    return add({.Completes = true});
  auto ConstantAt = [&](std::optional<unsigned> Position) {
    return Position ? Shared.Names.constantOf(*E.getArg(*Position)) : nullptr;
  };
  llvm::SaveAndRestore Outside(Needs);
  for (Operand Which :
       {Operand::Destination, Operand::Source, Operand::Target}) {
    std::optional<unsigned> Peer = Means.find(Which);
    const model::Constant *Named = ConstantAt(Peer);
    if (Named && Named->Class == model::ConstantClass::NoProcess)
      return;
    // MPI_PROC_NULL is negative.
    if (Peer && !Named && Given[*Peer])
      Needs.push_back(Given[*Peer].plus(1));
  }
  std::optional<unsigned> Request = Means.find(Operand::NewRequest),
                          Source = Means.find(Operand::Source);
  if (Step == WindowStep::Access)
    note({.Window = Given[*Means.find(Operand::Window)],
          .Target = Given[*Means.find(Operand::Target)]});
  for (const model::Buffer &Each : model::requirementsOf(Mpi).Buffers) {
    // Some operations ignore the origin of an accumulate.
    if (Means.Persistent || Means.Partitioned || Each.OnlyAtRoot ||
        !Each.Count ||
        (Step == WindowStep::Access && Means.has(Operand::Reduction)))
      continue;
    const model::Constant *Named = ConstantAt(Each.Type);
    const model::Datatype *Type =
        Named ? model::findDatatype(Named->Name) : nullptr;
    const Route &Count = Given[*Each.Count];
    note({.Start = Given[Each.Address],
          .Bytes = Type ? Type->Bytes * Count.number().value_or(1) : 0,
          .Written = Each.Written && Means.Moves != model::Pattern::Broadcast,
          .Lasts =
              Request ? !isOwn(E.getArg(*Request)) : Step == WindowStep::Access,
          .Target = Source ? Given[*Source] : Route(),
          .Needs = {Count ? Count : Route::to(1)}});
  }
}

void OpeningReader::callAlgorithm(const CallExpr &E, model::Algorithm Does,
                                  ArrayRef<Route> Given) {
  for (const Node *Each : E.arguments()) {
    QualType Type = Each->getType();
    if (!holdsNumbers(Type->isPointerType() ? Type->getPointeeType()
                      : holderOf(Type) == Holder::Iterator ? elementOf(Type)
                                                           : Type))
      stop();
  }
  // Only a whole vector is known to be as long as its buffer.
  const Node *Whole = containerAsked(*E.getArg(1), Method::End);
  if (!Whole || holderOf(Whole->getType()) != Holder::Vector)
    return;
  for (std::optional<unsigned> Position : {Does.Reads, Does.Writes})
    if (Position)
      note({.Start = Given[*Position],
            .Bytes = 1,
            .Written = Position == Does.Writes,
            .Needs = {Given[0]}});
}

void OpeningReader::callLibrary(const CallExpr &E, ArrayRef<Route> Given) {
  using model::LibraryRole;
  const FunctionDecl &Callee = *E.getDirectCallee();
  LibraryRole Does = Callee.getIdentifier()
                         ? model::libraryRoleOf(Callee.getName())
                         : LibraryRole::None;
  bool IsInert = Shared.Names.originOf(Callee) == Origin::Inert;
  for (const Node *Each : E.arguments()) {
    QualType Type = Each->IgnoreParenImpCasts()->getType();
    if (IsInert && Type->isPointerType())
      Type = Type->getPointeeType();
    if (!holdsNumbers(Type))
      stop();
  }
  if (Does == LibraryRole::Deallocates || Does == LibraryRole::Reallocates)
    stop();
  if ((Does != LibraryRole::Copies && Does != LibraryRole::Fills) ||
      Given.size() < 3)
    return;
  BufferUse Use{.Start = Given[0],
                .Bytes = Given[2].number().value_or(1),
                .Written = true};
  if (E.getArg(2)->HasSideEffects(Shared.Context,
                                  /*IncludePossibleEffects=*/false))
    return;
  Use.Needs = factorsOf(*E.getArg(2));
  note(Use);
  Use.Start = Given[1];
  Use.Written = false;
  if (Does == LibraryRole::Copies)
    note(Use);
}

void OpeningReader::note(BufferUse Use) {
  if (Sure && (Use.Window || (Use.Start && !Use.Start.number())))
    add({std::move(Use)});
}

void OpeningReader::add(OpeningStep Step) {
  llvm::append_range(Step.Use.Needs, Needs);
  if (!Stopped && (Step.Callee || Step.Completes || Step.Use.Lasts ||
                   !llvm::is_contained(Result.Steps, Step)))
    Result.Steps.push_back(std::move(Step));
  Stopped |= Result.Steps.size() == MostSteps;
}

} // namespace

Opening openingOf(const FunctionDecl &Definition, UnitLowering &Shared) {
  return OpeningReader(Shared).run(Definition);
}

} // namespace mpilint::facts
