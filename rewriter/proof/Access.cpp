#include "rewriter/proof/Access.h"

#include "rewriter/unseen/Conduct.h"
#include "rewriter/unseen/Dispatch.h"
#include "rewriter/unseen/Fates.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

std::optional<int64_t> constantOf(const Expr &Index, ASTContext &Context) {
  std::optional<llvm::APSInt> Value = Index.getIntegerConstantExpr(Context);
  return Value ? Value->tryExtValue() : std::nullopt;
}

bool isSequence(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Class && Class->isInStdNamespace() &&
         (Class->getName() == "vector" || Class->getName() == "array");
}

const CXXOperatorCallExpr *asSequenceElement(const Stmt *Part) {
  const auto *Call = dyn_cast<CXXOperatorCallExpr>(Part);
  return Call && Call->getOperator() == OO_Subscript &&
                 isSequence(Call->getArg(0)->getType())
             ? Call
             : nullptr;
}

/// Follows one mention of a variable outwards, to the expression that uses it.
class Climber {
public:
  Climber(const FlowGraph &Flow, const DeclRefExpr &Mention, bool IntoPointee)
      : Flow(Flow), Current(&Mention), IntoPointee(IntoPointee) {
    Result.Where.Root = cast<VarDecl>(Mention.getDecl())->getCanonicalDecl();
    Result.Written = &Mention;
    if (std::optional<NodeId> Id = Flow.nodeOf(Mention))
      Result.At = *Id;
    else if (isCaptured(Mention))
      ignore();
    else
      finish(Touch::Exposed);
  }

  std::optional<Access> run() {
    while (!Done) {
      Parent = Flow.parentOf(*Current);
      if (!Parent)
        finish(Touch::Exposed);
      else if (!isa<ParenExpr, FullExpr, MaterializeTemporaryExpr>(Parent))
        climb();
      if (Done)
        break;
      Current = cast<Expr>(Parent);
      if (Holding == Form::Object || Holding == Form::Address)
        Result.Written = Current;
    }
    return Harmless ? std::nullopt : std::optional(Result);
  }

private:
  /// What Current is to the place.
  enum class Form : uint8_t { Object, Address, Value, Pointee };

  /// The capture is another mention, which says what the lambda may do.
  bool isCaptured(const DeclRefExpr &Mention) const {
    const Stmt *Outer = Flow.parentOf(Mention);
    if (isa_and_nonnull<CapturedStmt>(Outer))
      return true;
    while (Outer && !isa<LambdaExpr>(Outer))
      Outer = Flow.parentOf(*Outer);
    return Outer && Mention.refersToEnclosingVariableOrCapture();
  }

  void climb() {
    const auto *Cast = dyn_cast<CastExpr>(Parent);
    if (Flow.isStatement(*Current) && !isa<StmtExpr>(grandparent()))
      return ignore();
    if (Cast && Cast->getCastKind() == CK_ToVoid)
      return ignore();
    if (Holding == Form::Object && climbSequence())
      return;
    if (std::optional<unsigned> Index = argumentIndex()) {
      bool ByAddress = Holding == Form::Object || Holding == Form::Address;
      Result.As = {static_cast<int>(*Index), ByAddress ? 1U : 0U};
      return finish(Touch::Passed, Parent);
    }
    switch (Holding) {
    case Form::Object:
      return fromObject();
    case Form::Address:
      return fromAddress();
    case Form::Value:
      return fromValue();
    case Form::Pointee:
      return fromPointee();
    }
  }

  const Stmt &grandparent() const {
    const Stmt *Outer = Flow.parentOf(*Parent);
    return Outer ? *Outer : *Parent;
  }

  std::optional<unsigned> argumentIndex() const {
    std::optional<NodeId> Id = Flow.nodeOf(*Parent);
    if (!Id || !Flow[*Id].Call)
      return std::nullopt;
    const auto &Arguments = Flow[*Id].Call->Arguments;
    const auto *Found = llvm::find(Arguments, Current);
    if (Found == Arguments.end())
      return std::nullopt;
    return Found - Arguments.begin();
  }

  bool climbSequence() {
    if (!isSequence(Current->getType()))
      return false;
    if (const CXXOperatorCallExpr *Element = asSequenceElement(Parent)) {
      Result.Where.Steps.push_back(indexBy(*Element->getArg(1)));
      return true;
    }
    const auto *Method = dyn_cast<MemberExpr>(Parent);
    if (!Method || !Method->getMemberDecl()->getIdentifier() ||
        !isa<CallExpr>(grandparent()))
      return false;
    StringRef Name = Method->getMemberDecl()->getName();
    Parent = &grandparent();
    if (Name == "data")
      spread();
    else if (Name == "size" || Name == "empty" || Name == "reserve")
      ignore();
    else if (Name == "resize" || Name == "clear" || Name == "assign")
      finish(Touch::Assigned, Parent);
    else
      finish(Touch::Exposed);
    return true;
  }

  void fromObject() {
    if (const auto *Member = dyn_cast<MemberExpr>(Parent))
      return enter(*Member);
    if (isCast(CK_ArrayToPointerDecay))
      return spread();
    if (isCast(CK_LValueToRValue)) {
      if (IntoPointee && Result.Where.Steps.empty() &&
          Current->getType()->isPointerType())
        return spread();
      Holding = Form::Value;
    } else if (isUnary(UO_AddrOf)) {
      Holding = Form::Address;
    } else if (isModified()) {
      const auto *Binary = dyn_cast<BinaryOperator>(Parent);
      if (Binary && Binary->getOpcode() == BO_Assign)
        Result.Value = Binary->getRHS();
      finish(Touch::Assigned, Parent);
    } else if (isa<ConditionalOperator>(Parent)) {
      Result.Spreads = true;
    } else if (!isCast(CK_NoOp)) {
      finish(Touch::Exposed);
    }
  }

  void fromAddress() {
    const auto *Binary = dyn_cast<BinaryOperator>(Parent);
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Parent)) {
      advance(*Element->getIdx());
      settle();
    } else if (Binary && Binary->getOpcode() == BO_Add) {
      advance(Binary->getLHS() == Current ? *Binary->getRHS()
                                          : *Binary->getLHS());
    } else if (isUnary(UO_Deref)) {
      settle();
    } else if (const auto *Member = dyn_cast<MemberExpr>(Parent)) {
      settle();
      enter(*Member);
    } else if (isTested() || isa<CXXDeleteExpr>(Parent)) {
      ignore();
    } else if (!isCast(CK_NoOp) && !isCast(CK_BitCast)) {
      finish(Touch::Exposed);
    } else if (isCast(CK_BitCast) && isa<ExplicitCastExpr>(Parent) &&
               !isa<CallExpr, CastExpr>(grandparent())) {
      // Its places are then no longer those of its type.
      finish(Touch::Exposed);
    }
  }

  void fromValue() {
    const auto *Binary = dyn_cast<BinaryOperator>(Parent);
    bool Pointer = Current->getType()->isPointerType();
    if (isTested())
      return finish(Touch::Read);
    Result.Spreads |= isa<ConditionalOperator>(Parent);
    if ((isa<CastExpr, ConditionalOperator>(Parent) &&
         !isCast(CK_ConstructorConversion)) ||
        (Pointer && Binary && Binary->isAdditiveOp()))
      return;
    if (Pointer &&
        (isa<ArraySubscriptExpr, MemberExpr>(Parent) || isUnary(UO_Deref))) {
      Holding = Form::Pointee;
      return;
    }
    if (Binary && Binary->getOpcode() == BO_Assign && Flow.isStatement(*Binary))
      if (std::optional<Place> To = placeOf(*Binary->getLHS(), Flow.Unit)) {
        Result.To = *To;
        return finish(Touch::Copied, Parent);
      }
    if (!copyIntoInitializer())
      finish(Touch::Leaves);
  }

  bool copyIntoInitializer() {
    const Stmt *Part = Current, *Outer = Parent;
    auto &Steps = Result.To.Steps;
    for (; isa<InitListExpr>(Outer);
         Part = std::exchange(Outer, Flow.parentOf(*Outer))) {
      const auto *List = cast<InitListExpr>(Outer);
      int64_t Index = llvm::find(List->inits(), Part) - List->inits().begin();
      const RecordDecl *Record = List->getType()->getAsRecordDecl();
      const auto *Class = dyn_cast_or_null<CXXRecordDecl>(Record);
      if (List->getType()->isArrayType())
        Steps.insert(Steps.begin(), {.Index = Index});
      else if (!Record || isSequence(List->getType()))
        continue;
      else if (Record->isUnion() || (Class && Class->getNumBases()) ||
               llvm::any_of(Record->fields(), [](const FieldDecl *Each) {
                 return Each->isUnnamedBitField();
               }))
        return false;
      else
        Steps.insert(Steps.begin(),
                     {.Field = *std::next(Record->field_begin(), Index)});
    }
    if (const auto *Declares = dyn_cast<DeclStmt>(Outer))
      for (const Decl *Each : Declares->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Each);
            Variable && Variable->getInit() == Part && Flow.nodeOf(*Variable)) {
          Result.To.Root = Variable;
          Result.At = *Flow.nodeOf(*Variable);
          finish(Touch::Copied);
        }
    return Done;
  }

  void fromPointee() {
    if (isUnary(UO_AddrOf) || isCast(CK_ArrayToPointerDecay))
      Holding = Form::Value;
    else if (isCast(CK_LValueToRValue) || isModified())
      finish(Touch::Read, Parent);
    else if (!isa<MemberExpr>(Parent) && !isCast(CK_NoOp))
      finish(Touch::Leaves);
  }

  bool isCast(CastKind Kind) const {
    const auto *Cast = dyn_cast<CastExpr>(Parent);
    return Cast && Cast->getCastKind() == Kind;
  }

  bool isUnary(UnaryOperatorKind Kind) const {
    const auto *Unary = dyn_cast<UnaryOperator>(Parent);
    return Unary && Unary->getOpcode() == Kind;
  }

  bool isModified() const {
    if (const auto *Unary = dyn_cast<UnaryOperator>(Parent))
      return Unary->isIncrementDecrementOp();
    const auto *Binary = dyn_cast<BinaryOperator>(Parent);
    return Binary && Binary->isAssignmentOp() && Binary->getLHS() == Current;
  }

  bool isTested() const {
    if (const auto *Binary = dyn_cast<BinaryOperator>(Parent))
      return Binary->isComparisonOp() || Binary->isLogicalOp();
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Parent))
      return Choice->getCond() == Current;
    return isUnary(UO_LNot) || isCast(CK_PointerToBoolean) ||
           isa<IfStmt, SwitchStmt>(Parent) || isLoop(*Parent);
  }

  Step indexBy(const Expr &Index) const {
    return {.Index = constantOf(Index, Flow.Unit.Context)};
  }

  void enter(const MemberExpr &Member) {
    const auto *Field = dyn_cast<FieldDecl>(Member.getMemberDecl());
    if (Field && !Field->getParent()->isUnion())
      return Result.Where.Steps.push_back({.Field = Field});
    if (!isa<CXXMemberCallExpr>(grandparent()))
      return finish(Touch::Exposed);
    Result.As = {0, 1};
    finish(Touch::Passed, &grandparent());
  }

  void spread() {
    Result.Where.Steps.push_back({.Index = 0});
    Result.Spreads = true;
    Holding = Form::Address;
  }

  void settle() {
    Result.Spreads = false;
    Holding = Form::Object;
  }

  void advance(const Expr &Distance) {
    auto &Steps = Result.Where.Steps;
    if (Steps.empty() || Steps.back().Field)
      return finish(Touch::Exposed);
    std::optional<int64_t> &Index = Steps.back().Index,
                           By = indexBy(Distance).Index;
    Index = Index && By ? std::optional(*Index + *By) : std::nullopt;
  }

  void finish(Touch Does, const Stmt *At = nullptr) {
    Result.Does = Does;
    if (At)
      Result.At = Flow.nodeOf(*At).value_or(Result.At);
    Done = true;
  }

  void ignore() { Done = Harmless = true; }

  const FlowGraph &Flow;
  const Expr *Current;
  const Stmt *Parent = nullptr;
  bool IntoPointee;
  Form Holding = Form::Object;
  Access Result;
  bool Done = false, Harmless = false;
};

bool allocates(const Expr *Value, UnitView &Unit) {
  if (!Value || isNewMemory(*Value, Unit))
    return Value;
  std::optional<CallView> Call = sureViewOf(*Value->IgnoreParenCasts(), Unit);
  return Call && Call->Effects && Call->From == facts::Origin::Program &&
         !(Unit.conduct().fateOf(*Call->Callee, link::Slot::Result).Bits &
           (Fate::Kept | Fate::Foreign | Fate::Varies));
}

bool startsFromSiblings(const FieldDecl *Field) {
  return anyWithin(Field->getInClassInitializer(),
                   [](const Stmt &Part) { return isa<CXXThisExpr>(Part); });
}

/// Whether an object of the class is out of reach when no call gets it.
bool staysPrivate(const CXXRecordDecl &Class, UnitView &Unit) {
  const CXXDestructorDecl *Destructor = Class.getDestructor();
  return !(Destructor && Destructor->isUserProvided()) &&
         !endVaries(Class, Unit) &&
         llvm::none_of(Class.fields(), startsFromSiblings) &&
         llvm::all_of(Class.bases(),
                      [&](const CXXBaseSpecifier &Base) {
                        return staysPrivate(
                            *Base.getType()->getAsCXXRecordDecl(), Unit);
                      }) &&
         llvm::none_of(Class.ctors(), [&](const CXXConstructorDecl *Each) {
           return Each->isUsed() && !Each->isTrivial() &&
                  Unit.conduct().fateOf(*Each, 0).Bits & Fate::Kept;
         });
}

/// Of each object on the way to the place.
bool staysPrivate(const Place &Where, UnitView &Unit) {
  QualType Type = Where.Root->getType();
  for (size_t Index = 0;; ++Index) {
    const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
    if (Class && !isSequence(Type) &&
        (!staysPrivate(*Class, Unit) ||
         typeVaries(*Where.Root, Where.Root->getLocation(), Unit)))
      return false;
    if (Index == Where.Steps.size())
      return true;
    if (const FieldDecl *Field = Where.Steps[Index].Field)
      Type = Field->getType();
    else if (const auto *Sequence =
                 dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class))
      Type = Sequence->getTemplateArgs()[0].getAsType();
    else
      Type = QualType(Type->getPointeeOrArrayElementType(), 0);
    if (Type->isReferenceType() || Type.isVolatileQualified())
      return false;
  }
}

} // namespace

bool Place::isDefinite() const {
  return llvm::all_of(Steps, [](Step S) { return S.Field || S.Index; });
}

Overlap Place::overlap(const Place &Other) const {
  if (Root != Other.Root)
    return Overlap::None;
  for (auto [Mine, Theirs] : llvm::zip(Steps, Other.Steps))
    if (Mine != Theirs &&
        ((Mine.Field && Theirs.Field) || (Mine.Index && Theirs.Index)))
      return Overlap::None;
  return Steps == Other.Steps && isDefinite() ? Overlap::Exact : Overlap::Maybe;
}

const VarDecl *variableOf(const Expr *Value) {
  const auto *Reference =
      Value ? dyn_cast<DeclRefExpr>(Value->IgnoreParenCasts()) : nullptr;
  const auto *Variable =
      Reference ? dyn_cast<VarDecl>(Reference->getDecl()) : nullptr;
  return Variable ? Variable->getCanonicalDecl() : nullptr;
}

std::optional<Place> placeOf(const Expr &Object, UnitView &Unit) {
  const Expr *Core = Object.IgnoreParenImpCasts();
  if (isa<DeclRefExpr>(Core)) {
    const VarDecl *Variable = variableOf(Core);
    return Variable ? std::optional(Place{Variable}) : std::nullopt;
  }
  const Expr *Base = nullptr;
  SmallVector<Step, 2> More;
  if (const auto *Member = dyn_cast<MemberExpr>(Core)) {
    const auto *Field = dyn_cast<FieldDecl>(Member->getMemberDecl());
    if (!Field || Field->getParent()->isUnion())
      return std::nullopt;
    Base = Member->getBase();
    if (Member->isArrow())
      More.push_back({.Index = 0});
    More.push_back({.Field = Field});
  } else if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Core)) {
    Base = Element->getBase();
    More.push_back({.Index = constantOf(*Element->getIdx(), Unit.Context)});
  } else if (const auto *Call = asSequenceElement(Core)) {
    Base = Call->getArg(0);
    More.push_back({.Index = constantOf(*Call->getArg(1), Unit.Context)});
  } else if (const auto *Unary = dyn_cast<UnaryOperator>(Core);
             Unary && Unary->getOpcode() == UO_Deref) {
    Base = Unary->getSubExpr();
    More.push_back({.Index = 0});
  }
  std::optional<Place> Outer = Base ? placeOf(*Base, Unit) : std::nullopt;
  // Only a variable's own pointer is followed.
  if (!Outer || (!Outer->Steps.empty() &&
                 Base->IgnoreParenImpCasts()->getType()->isPointerType()))
    return std::nullopt;
  Outer->Steps.append(More);
  return Outer;
}

const Expr *pointeeOf(const Expr &Argument) {
  if (Argument.isGLValue())
    return Argument.IgnoreParenImpCasts();
  const auto *Address = dyn_cast<UnaryOperator>(Argument.IgnoreParenCasts());
  return Address && Address->getOpcode() == UO_AddrOf
             ? Address->getSubExpr()->IgnoreParens()
             : nullptr;
}

std::vector<Access> accessesOf(const VarDecl &Variable, const FlowGraph &Flow,
                               bool IntoPointee) {
  std::vector<Access> All;
  for (const DeclRefExpr *Mention : Flow.referencesTo(Variable))
    if (Mention->isNonOdrUse() != NOUR_Unevaluated)
      if (std::optional<Access> One =
              Climber(Flow, *Mention, IntoPointee).run())
        All.push_back(*One);
  return All;
}

const VarDecl *deallocatedBy(const Node &At) {
  return variableOf(deallocatedIn(At));
}

bool isPrivate(const Place &Where, const FlowGraph &Flow) {
  const VarDecl &Root = *Where.Root;
  if (!Root.hasLocalStorage() || Root.getType()->isReferenceType() ||
      Root.getType().isVolatileQualified() || Root.hasAttr<CleanupAttr>() ||
      Root.hasAttr<BlocksAttr>() || isa<DecompositionDecl>(Root) ||
      (!Flow.nodeOf(Root) &&
       !llvm::is_contained(Flow.Function.parameters(), &Root)))
    return false;
  if (!staysPrivate(Where, Flow.Unit))
    return false;
  if (Where.Steps.empty() || !Root.getType()->isPointerType())
    return true;
  if (isa<ParmVarDecl>(Root) ||
      (Root.getInit() && !allocates(Root.getInit(), Flow.Unit)))
    return false;
  return llvm::all_of(accessesOf(Root, Flow, false), [&](const Access &One) {
    return One.Does != Touch::Assigned || allocates(One.Value, Flow.Unit);
  });
}

} // namespace mpilint::rewriter
