#include "rewriter/owners/UseReader.h"

#include "checkers/model/Lifetimes.h"
#include "rewriter/proof/LeakedPlace.h"
#include "rewriter/unseen/Conduct.h"
#include "rewriter/unseen/Fates.h"
#include "rewriter/unseen/HiddenCode.h"

using namespace clang;
using mpilint::facts::Symbol;
using mpilint::link::Action;
using mpilint::model::HandleKind;

namespace mpilint::rewriter {

UseReader::UseReader(const FunctionDecl &Function, Inventory &Into,
                     UnitView &Unit)
    : Function(Function), Into(Into), Unit(Unit), Parents(Function.getBody()) {
  HasWindow = llvm::any_of(Into.Owners, [](const auto &Entry) {
    return Entry.second.Kind == HandleKind::Window;
  });
}

void UseReader::read() {
  std::vector<const Stmt *> Parts;
  auto Collect = [&](const Stmt &Part) {
    Parts.push_back(&Part);
    if (const auto *Reference = dyn_cast<DeclRefExpr>(&Part))
      References[Reference->getDecl()].push_back(Reference);
    return true;
  };
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function))
    for (const CXXCtorInitializer *Each : Constructor->inits()) {
      Parents.addStmt(Each->getInit());
      Initialized[Each->getInit()] = Each->getAnyMember();
      forEachEvaluated(Each->getInit(), Collect);
    }
  forEachEvaluated(Function.getBody(), Collect);
  forEachWithin(Function.getBody(), [&](const Stmt &Part) {
    if (const auto *Lambda = dyn_cast<LambdaExpr>(&Part))
      for (const Expr *Each : Lambda->capture_inits())
        Captures.insert(Each);
  });
  for (auto [Value, Field] : Initialized)
    if (Field && notesOf(*Field))
      store(*Value, *Value, {Field});
  for (const Stmt *Part : Parts)
    start(*Part);
  // A move takes the handle from another object, and resets that one.
  for (auto [Key, From] : Taken)
    Into.Usages[Key].Copied |=
        llvm::none_of(Reset, [&, From = From](const Expr *Emptied) {
          return Emptied == From ||
                 (Expr::isSameComparisonOperand(Emptied, From) &&
                  Unit.offsetOf(Emptied->getBeginLoc()) >
                      Unit.offsetOf(From->getBeginLoc()));
        });
}

OwnerNotes *UseReader::notesOf(const NamedDecl &Named) {
  auto Found = Into.Owners.find(keyOf(Named, Unit));
  return Found == Into.Owners.end() ? nullptr : &Found->second;
}

std::optional<int> UseReader::depthOf(QualType Type,
                                      const OwnerNotes *Notes) const {
  Type = Type.getNonReferenceType();
  bool IsMemory = Notes ? Notes->Kind == HandleKind::Memory : HasWindow;
  QualType Element = Type->isArrayType()
                         ? Unit.Context.getAsArrayType(Type)->getElementType()
                         : Type->getPointeeType();
  if (facts::handleKindOf(Type))
    return 0;
  if (!Element.isNull() && facts::handleKindOf(Element))
    return 1;
  if (IsMemory && Type->isPointerType() && !Element->isPointerType())
    return 0;
  if (!Notes)
    return std::nullopt;
  // A template's argument has lost the name of its type.
  if (Type->isRecordType() || Type->isArrayType())
    return 1;
  return Type->isPointerType() && !Element->isRecordType();
}

void UseReader::start(const Stmt &Part) {
  const NamedDecl *Named = nullptr;
  QualType Type;
  Link Is = Link::Named;
  if (const auto *List = dyn_cast<InitListExpr>(&Part)) {
    if (const RecordDecl *Record = List->getType()->getAsRecordDecl())
      for (auto [Field, Value] : llvm::zip(Record->fields(), List->inits()))
        if (Value && notesOf(*Field))
          store(*Value, Part, {Field});
  } else if (isa<MemberExpr, DeclRefExpr>(Part)) {
    if (const ValueDecl *Declared = ownerOf(cast<Expr>(&Part)).Declared)
      std::tie(Named, Type) = std::pair(Declared, Declared->getType());
  } else if (auto Call = Unit.viewOf(Part);
             isa<CallExpr>(Part) && Call->Callee &&
             Call->From == facts::Origin::Program) {
    std::tie(Named, Type) =
        std::pair(Call->Callee, Call->Callee->getReturnType());
    Is = cast<Expr>(Part).isGLValue() ? Link::Alias : Link::Copy;
  }
  if (std::optional<int> Depth =
          Named ? depthOf(Type, notesOf(*Named)) : std::nullopt)
    climb(cast<Expr>(Part),
          {keyOf(*Named, Unit), *Depth,
           Is == Link::Copy && *Depth > 0 ? Link::Alias : Is});
}

void UseReader::climb(const Expr &From, Trail Now) {
  Into.Usages[Now.Key];
  for (const Expr *Current = &From; Current;) {
    const Stmt *Parent = Parents.getParent(Current);
    if (Parent && !Captures.contains(Current))
      Current = step(*Current, *Parent, Now) ? cast<Expr>(Parent) : nullptr;
    else
      return keepIn(Initialized.lookup(Current), *Current, Now);
  }
}

bool UseReader::givesPlace(const Expr &Current, const Trail &Now) {
  return Now.Is != Link::Copy &&
         (Now.Depth > 0 || (Now.Depth == 0 && Current.isGLValue()));
}

bool UseReader::lose(const Expr &Current, const Trail &Now) {
  Usage &Used = Into.Usages[Now.Key];
  bool Writable = givesPlace(Current, Now) &&
                  (Now.Depth > 0 || !Current.getType().isConstQualified());
  (Writable ? Used.Exposed : Used.Lent) = true;
  return false;
}

void UseReader::keepIn(const ValueDecl *Home, const Expr &Current,
                       const Trail &Now) {
  const auto *Getter = dyn_cast_or_null<FunctionDecl>(Home);
  Symbol Key = Home ? keyOf(*Home, Unit) : Symbol();
  if (Key == Now.Key && !Getter && Now.Depth == 0) {
    if (!Now.Feeds)
      Taken.emplace_back(Key, Current.IgnoreParenImpCasts());
  } else if (Home && !notesOf(*Home) &&
             depthOf(Getter ? Getter->getReturnType() : Home->getType(),
                     nullptr) == Now.Depth &&
             (Getter || givesPlace(Current, Now))) {
    Into.Usages[Now.Key].Heirs.insert({Key, givesPlace(Current, Now)});
  } else {
    lose(Current, Now);
  }
}

bool UseReader::step(const Expr &Current, const Stmt &Parent, Trail &Now) {
  const auto *Unary = dyn_cast<UnaryOperator>(&Parent);
  const auto *Choice = dyn_cast<ConditionalOperator>(&Parent);
  if (isa<ParenExpr, FullExpr, MaterializeTemporaryExpr>(Parent))
    return true;
  if (const auto *Cast = dyn_cast<CastExpr>(&Parent))
    return convert(Cast->getCastKind(), Now);
  if (const auto *Member = dyn_cast<MemberExpr>(&Parent)) {
    Now.Depth -= Member->isArrow();
    return Now.Depth < 0 || callMethod(Current, *Member, Now);
  }
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(&Parent)) {
    if (Element->getBase() != &Current && Now.Depth == 0)
      return lose(Current, Now);
    --Now.Depth;
    return Element->getBase() == &Current;
  }
  if (Unary && llvm::is_contained({UO_AddrOf, UO_Deref}, Unary->getOpcode())) {
    Now.Depth += Unary->getOpcode() == UO_AddrOf ? 1 : -1;
    return true;
  }
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Parent))
    return combine(Current, *Binary, Now);
  if (std::optional<CallView> Call = Unit.viewOf(Parent))
    return pass(Current, *Call, cast<Expr>(Parent), Now);
  if (const auto *Declares = dyn_cast<DeclStmt>(&Parent)) {
    for (const Decl *Each : Declares->decls())
      if (const auto *Local = dyn_cast<VarDecl>(Each);
          Local && Local->getInit() == &Current)
        return follow(*Local, Current, Now);
  } else if (isa<ReturnStmt>(Parent)) {
    keepIn(&Function, Current, Now);
    return false;
  } else if (Choice && Choice->getCond() != &Current) {
    Now.Is = Now.Is == Link::Named ? Link::Alias : Now.Is;
    return true;
  } else if (Choice || isa<IfStmt, WhileStmt, DoStmt>(Parent) ||
             (Unary && Unary->getOpcode() == UO_LNot)) {
    return testForZero(Now);
  } else if (isa<CXXDeleteExpr>(Parent)) {
    return rebind(Parent, Now);
  } else if (isa<UnaryExprOrTypeTraitExpr, ForStmt, CXXForRangeStmt, SwitchCase,
                 LabelStmt>(Parent) ||
             (isa<CompoundStmt>(Parent) &&
              !isa_and_nonnull<StmtExpr>(Parents.getParent(&Parent))) ||
             (Unary && Unary->isIncrementDecrementOp() &&
              (Now.Depth < 0 || Now.Is != Link::Named) &&
              isa<ForStmt, CXXForRangeStmt, CompoundStmt>(
                  Parents.getParent(&Parent)))) {
    return false;
  }
  return lose(Current, Now);
}

bool UseReader::testForZero(const Trail &Now) {
  Into.Usages[Now.Key].TestedForZero |= Now.Depth == 0;
  return false;
}

bool UseReader::rebind(const Stmt &By, const Trail &Now) {
  if (Now.Depth > 0)
    Into.Usages[Now.Key].Rebinds.push_back(
        Unit.Names.positionOf(By.getBeginLoc()));
  return false;
}

bool UseReader::convert(CastKind Kind, Trail &Now) {
  if (Kind == CK_PointerToBoolean || Kind == CK_IntegralToBoolean)
    return testForZero(Now);
  if (Kind == CK_ArrayToPointerDecay && Now.Depth < 0)
    ++Now.Depth;
  if (Kind == CK_LValueToRValue && Now.Depth == 0)
    Now.Is = Link::Copy;
  return Kind != CK_ToVoid && (Kind != CK_LValueToRValue || Now.Depth >= 0);
}

bool UseReader::callMethod(const Expr &Current, const MemberExpr &Method,
                           const Trail &Now) {
  const auto *Call = dyn_cast_or_null<CallExpr>(Parents.getParent(&Method));
  const auto *Callee = dyn_cast<CXXMethodDecl>(Method.getMemberDecl());
  if (!Call || !Callee || !facts::isInStandardNamespace(*Callee))
    return lose(Current, Now);
  if (Call->getType()->isPointerType()) {
    climb(*Call, {Now.Key, Now.Depth, Link::Alias});
    return false;
  }
  if (Callee->isConst() && Call->isPRValue() &&
      Call->getType()->isIntegralType(Unit.Context))
    return false;
  // What changes the size may fill with a constant, and with nothing else.
  if (!Call->getType()->isVoidType() || Call->getNumArgs() > 2 ||
      (Call->getNumArgs() && !Call->getArg(0)->isPRValue()))
    return lose(Current, Now);
  if (OwnerUse Array = ownerOf(&Current);
      Array && notesOf(*Array.Declared) && Call->getNumArgs() == 2)
    store(*Call->getArg(1), *Call, Array);
  return rebind(*Call, Now);
}

bool UseReader::combine(const Expr &Current, const BinaryOperator &Binary,
                        Trail &Now) {
  bool Left = Binary.getLHS() == &Current;
  const Expr &Other = *(Left ? Binary.getRHS() : Binary.getLHS());
  if (Binary.isLogicalOp() ||
      (Binary.isComparisonOp() && !Unit.Names.constantOf(Other) &&
       Other.IgnoreParenCasts()->isNullPointerConstant(
           Unit.Context, Expr::NPC_NeverValueDependent)))
    return testForZero(Now);
  if (Binary.isComparisonOp() || (Left && Now.Depth < 0))
    return false;
  if (Binary.isCommaOp())
    return !Left;
  if (Binary.isAdditiveOp() && Binary.getType()->isPointerType()) {
    Now.Is = Now.Is == Link::Named ? Link::Alias : Now.Is;
    return true;
  }
  if (Binary.getOpcode() != BO_Assign)
    return lose(Current, Now);
  if (Left) {
    assign(Current, Binary, Now);
  } else if (const VarDecl *Local = automaticRootOf(Other);
             Local && isa<DeclRefExpr>(Other.IgnoreParens())) {
    follow(*Local, Current, Now);
  } else {
    keepIn(ownerOf(&Other).Declared, Current, Now);
  }
  return true;
}

void UseReader::assign(const Expr &Target, const BinaryOperator &Sets,
                       Trail &Now) {
  OwnerUse Own = ownerOf(&Target);
  if (Now.Depth > 0 && Now.Is == Link::Named) {
    rebind(Sets, Now);
    Into.Usages[Now.Key].Exposed |= !isNewMemory(*Sets.getRHS(), Unit);
  } else if (Now.Depth == 0 && Now.Is != Link::Copy) {
    write(Now, Own);
    if (Own && Now.Is == Link::Named && notesOf(*Own.Declared))
      store(*Sets.getRHS(), Sets, Own);
  }
}

void UseReader::write(const Trail &Now, OwnerUse Own) {
  Into.Usages[Now.Key].Written = true;
  Into.Usages[Now.Key].Exposed |= Now.Is != Link::Named || !Own;
}

bool UseReader::follow(const VarDecl &Local, const Expr &Value, Trail Now) {
  if (!Local.hasLocalStorage() || !diesQuietly(Local) ||
      isa<DecompositionDecl>(Local) || Local.getType()->isRecordType())
    return lose(Value, Now);
  Now.Is = givesPlace(Value, Now) ? Link::Alias : Link::Copy;
  if (!Followed.insert({&Local, Now}).second)
    return false;
  Span Held = spanOf(Value, Unit);
  for (const DeclRefExpr *Each : References.lookup(&Local)) {
    // A loop that does not make the copy anew may use it in a later pass.
    const Stmt *Last = Each;
    for (const Stmt *Outer = Each; Outer; Outer = Parents.getParent(Outer))
      if (isLoop(*Outer) &&
          !spanOf(*Outer, Unit)
               .holds(Unit.Names.positionOf(Local.getLocation())))
        Last = Outer;
    Span Used = spanOf(*Last, Unit);
    Held.From = std::min(Held.From, Used.From, isBefore);
    Held.To = std::max(Held.To, Used.To, isBefore);
    climb(*Each, Now);
  }
  if (!Varied)
    Varied = variationsIn(Function, Unit);
  for (const HiddenText &Each : Varied->Hidden)
    if (Spelt Name{Local.getName()}; mentions(Each.Text, Name)) {
      Usage &Used = Into.Usages[Now.Key];
      noteHiddenFate(Each.Text, Name, Now.Depth, Used.Value, Unit);
      Used.Hidden = true;
      Held.To = spanOf(*Function.getBody(), Unit).To;
    }
  Into.Usages[Now.Key].Copies.push_back(Held);
  return false;
}

bool UseReader::isResetAfter(const Stmt &Frees, Symbol Key) const {
  const Stmt *Statement = &Frees, *Block = Parents.getParent(Statement);
  while (Block && !isa<CompoundStmt>(Block))
    Block = Parents.getParent(Statement = Block);
  bool After = false;
  for (const Stmt *Each : Block ? Block->children() : Frees.children()) {
    const auto *Sets = dyn_cast_or_null<BinaryOperator>(Each);
    OwnerUse Own = Sets ? ownerOf(Sets->getLHS()) : OwnerUse();
    if (After && Own && keyOf(*Own.Declared, Unit) == Key)
      return true;
    if (After && anyWithin(Each, isJump))
      return false;
    After |= Each == Statement;
  }
  return false;
}

void UseReader::applyEffects(const Expr &Current, const CallView &Call,
                             const Expr &Whole, link::Slot As,
                             const Trail &Now) {
  Usage &Used = Into.Usages[Now.Key];
  bool InPlace = givesPlace(Current, Now);
  for (const link::Effect &One : Call.effects()) {
    if (One.On != As)
      continue;
    OwnerUse Own = ownerOf(Call, One);
    if (One.Does == Action::Releases) {
      Used.Released = true;
      Used.ReleasedInPlace |= bool(Own);
      Used.Stale |= !InPlace && !isResetAfter(Whole, Now.Key);
    }
    if (!InPlace || (One.Does != Action::Creates && One.Does != Action::Writes))
      continue;
    write(Now, Own);
    Used.Exposed |= One.Array && Now.Depth > 0 && !Own;
    if (Own && Now.Is == Link::Named && notesOf(*Own.Declared))
      give(Call, One, Whole, Own);
  }
}

bool UseReader::pass(const Expr &Current, const CallView &Call,
                     const Expr &Whole, Trail &Now) {
  Usage &Used = Into.Usages[Now.Key];
  size_t Index = llvm::find(Call.Arguments, &Current) - Call.Arguments.begin();
  const auto *Operator = dyn_cast<CXXOperatorCallExpr>(&Whole);
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call.Callee);
  int Depth = Now.Depth + Current.isGLValue();
  bool Writable =
      givesPlace(Current, Now) && !Current.getType().isConstQualified();
  if (Index == Call.Arguments.size() || !Call.Callee)
    return lose(Current, Now);
  if (Depth < 0)
    return false;
  if (Call.From == facts::Origin::Standard) {
    if (Operator && Operator->getOperator() == OO_Subscript && Now.Depth == 1)
      return --Now.Depth, true;
    // A swap or an exchange, which is read where its result is stored.
    if (Now.Depth == 0 && Now.Is == Link::Named && Call.Arguments.size() == 2 &&
        Writable && movesBetweenObjects(Call, Whole, Now.Key))
      return !Whole.getType()->isVoidType() && (Now.Is = Link::Copy, true);
    return lose(Current, Now);
  }
  if (Call.From == facts::Origin::Inert) {
    if (Call.libraryRole() == model::LibraryRole::Deallocates)
      return rebind(Whole, Now);
    if (Depth > 0 ||
        (!facts::handleKindOf(Current.getType()) && !Call.keepsNoPointer()))
      return lose(Current, Now);
    return Whole.getType()->isPointerType();
  }
  applyEffects(Current, Call, Whole,
               {static_cast<int>(Index), static_cast<unsigned>(Depth)}, Now);
  if (Call.From == facts::Origin::Mpi) {
    passToMpi(Current, *Call.mpi(), Index, Depth, Writable, Used);
  } else if (Method && Method->isVirtual()) {
    lose(Current, Now);
  } else {
    (Writable ? Used.Place : Used.Value)
        .Passes.push_back({Unit.conduct().name(*Call.Callee),
                           static_cast<int>(Index), Depth, Writable});
    if (llvm::none_of(Call.effects(), [&](const link::Effect &One) {
          return One.Does == Action::Creates && One.On.Argument == int(Index);
        }))
      Used.Copies.push_back(spanOf(Whole, Unit));
  }
  return false;
}

void UseReader::passToMpi(const Expr &Current, const model::Call &Mpi,
                          size_t Index, int Depth, bool Writable, Usage &Used) {
  bool IsHandle = Index < Mpi.Parameters.size() && Mpi.Parameters[Index].Kind;
  // A new window's memory is followed as the window is.
  if (Depth == 1 && model::givesWindowMemory(Mpi) &&
      Mpi.find(model::Role::Creates))
    return;
  Fate Given;
  Given.giveToMpi(Mpi, Index, Depth, Writable, Unit);
  // The course of the program shows the epochs that name the owner.
  if (ownerOf(&Current))
    Given.Bits &= ~(Fate::OpensEpoch | Fate::Started);
  (Writable && !IsHandle ? Used.Place : Used.Value).Bits |= Given.Bits;
}

} // namespace mpilint::rewriter
