#include "checkers/path/Members.h"

namespace mpilint::path {
namespace {

using link::Action;

/// The calls that are not inside any branch or loop of the function.
SmallVector<const CallExpr *> unconditionalCalls(const FunctionDecl &Function,
                                                 Callees &Code) {
  SmallVector<const CallExpr *> Calls;
  if (const auto *Body = dyn_cast_or_null<CompoundStmt>(Function.getBody()))
    for (const Stmt *Each : Body->body()) {
      if (const auto *Value = dyn_cast<Expr>(Each))
        if (const auto *Call = dyn_cast<CallExpr>(Value->IgnoreParenCasts()))
          Calls.push_back(Call);
      if (has(Code.activityOf(Each), Activity::Jumps))
        break;
    }
  return Calls;
}

/// The f of `&this->f`.
const FieldDecl *memberAddressed(const Expr &Argument) {
  const auto *Address = dyn_cast<UnaryOperator>(Argument.IgnoreParenCasts());
  const auto *Member =
      Address && Address->getOpcode() == UO_AddrOf
          ? dyn_cast<MemberExpr>(Address->getSubExpr()->IgnoreParens())
          : nullptr;
  return Member && isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts())
             ? dyn_cast<FieldDecl>(Member->getMemberDecl())
             : nullptr;
}

struct Filling {
  const FunctionDecl *Constructor;
  const CallExpr *Call;
  const link::Effect *Creates;
};

std::optional<Filling> fillingOf(const FieldDecl &Field,
                                 const FunctionDecl &Constructor,
                                 Callees &Code) {
  for (const CallExpr *Call : unconditionalCalls(Constructor, Code))
    if (Callee Target = Code.resolve(Call->getDirectCallee()); Target.mpi())
      for (const link::Effect &One : Target.Effects->Effects)
        if (One.Does == Action::Creates && !One.MayBeNull &&
            One.Kind != model::HandleKind::Request &&
            One.On.Argument < static_cast<int>(Call->getNumArgs()) &&
            memberAddressed(*Call->getArg(One.On.Argument)) == &Field)
          return Filling{&Constructor, Call, &One};
  return std::nullopt;
}

/// The method may leave the field without a live handle, for all that is known.
bool mayEmpty(const FunctionDecl &Method, const FieldDecl &Field,
              Callees &Code) {
  bool Names = false;
  forEachStmt(Method.getBody(), [&](const Stmt &Part) {
    const auto *Member = dyn_cast<MemberExpr>(&Part);
    Names |= Member && Member->getMemberDecl() == &Field;
  });
  return Names && (has(Code.activityInside(Method),
                       Activity::Releases | Activity::CallsUnknown) ||
                   Method.getReturnType()->isReferenceType() ||
                   (Method.getReturnType()->isPointerType() &&
                    !facts::handleKindOf(Method.getReturnType())));
}

bool delegatesHandles(const FunctionDecl &Caller, const CXXRecordDecl &Class,
                      Callees &Code) {
  bool Found = false;
  forEachStmt(Caller.getBody(), [&](const Stmt &Part) {
    const auto *Call = dyn_cast<CXXMemberCallExpr>(&Part);
    Found |= Call && Call->getRecordDecl() == &Class &&
             has(Code.ownActivityOf(*Call), Activity::Changes);
  });
  return Found;
}

std::optional<Filling> invariantOf(const FieldDecl &Field,
                                   const CXXMethodDecl &Explored,
                                   Callees &Code) {
  const CXXRecordDecl &Class = *Explored.getParent();
  std::optional<Filling> Found;
  for (const CXXMethodDecl *Method : Class.methods()) {
    if (Method->isDeleted() || isa<CXXDestructorDecl>(Method) ||
        Method->getCanonicalDecl() == Explored.getCanonicalDecl())
      continue;
    const auto *Constructor = dyn_cast<CXXConstructorDecl>(Method);
    if (!Method->isUserProvided() &&
        (!Constructor || Constructor->isCopyOrMoveConstructor()))
      continue;
    const FunctionDecl *Definition = nullptr;
    if (!Method->hasBody(Definition) || mayEmpty(*Definition, Field, Code))
      return std::nullopt;
    if (!Constructor)
      continue;
    std::optional<Filling> Own = fillingOf(Field, *Definition, Code);
    if (!Own || delegatesHandles(*Definition, Class, Code))
      return std::nullopt;
    Found = Found ? Found : Own;
  }
  return Found;
}

} // namespace

void assumeLiveMembers(PathState &Path) {
  const auto *Method = dyn_cast<CXXMethodDecl>(Path.frame()->getDecl());
  if (!Method || Method->isStatic() ||
      isa<CXXConstructorDecl, CXXDestructorDecl>(Method) ||
      Method->getParent()->hasFriends())
    return;
  Session &Shared = Path.session();
  const auto *This = dyn_cast_or_null<SymbolicRegion>(
      Path.state()
          ->getSVal(Path.values().getCXXThis(Method, Path.frame()))
          .getAsRegion());
  for (const FieldDecl *Field : Method->getParent()->fields()) {
    std::optional<Filling> Filled;
    if (This && Field->getAccess() == AS_private &&
        facts::handleKindOf(Field->getType()))
      Filled = invariantOf(*Field, *Method, Shared.Code);
    if (!Filled)
      continue;
    const MemRegion *Place = fieldOf(Path, This, *Field);
    SVal Value = Path.fresh(Field->getType());
    Handle Record{*Filled->Creates->Kind};
    Record.Owned = true;
    Record.Origin = Shared.keep(Creation{
        Filled->Call,
        Path.frame()->getAnalysisDeclContext()->getManager()->getStackFrame(
            Filled->Constructor),
        Filled->Call->getArg(Filled->Creates->On.Argument), Place,
        Path.addStep(Step::Creates, Filled->Call), nullptr});
    Path.set(symbolOf(Value), Record);
    Path.store(Place, Value, nullptr);
  }
}

const CXXDestructorDecl *destructorBehind(const VarDecl &Pointer) {
  const auto *Class = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
      Pointer.getType()->getAsCXXRecordDecl());
  const auto *Owner = dyn_cast<FunctionDecl>(Pointer.getDeclContext());
  if (!Class || !Class->isInStdNamespace() || !Owner || !Pointer.hasInit() ||
      (Class->getName() != "unique_ptr" && Class->getName() != "shared_ptr"))
    return nullptr;
  bool Filled = false;
  forEachStmt(Pointer.getInit(), [&](const Stmt &Part) {
    const auto *Call = dyn_cast<CallExpr>(&Part);
    const FunctionDecl *Maker = Call ? Call->getDirectCallee() : nullptr;
    Filled |= isa<CXXNewExpr>(Part) ||
              (Maker && Maker->isInStdNamespace() && Maker->getIdentifier() &&
               llvm::is_contained({"make_unique", "make_shared",
                                   "make_unique_for_overwrite",
                                   "make_shared_for_overwrite"},
                                  Maker->getName()));
  });
  // Every mention of it must be an `->` or a `*`.
  int OtherUses = 0;
  auto IsPointer = [&](const Stmt *Part) {
    const auto *Reference = dyn_cast<DeclRefExpr>(Part);
    return Reference && Reference->getDecl() == &Pointer;
  };
  forEachStmt(Owner->getBody(), [&](const Stmt &Part) {
    OtherUses += IsPointer(&Part);
    if (const auto *Call = dyn_cast<CXXOperatorCallExpr>(&Part);
        Call &&
        (Call->getOperator() == OO_Arrow || Call->getOperator() == OO_Star))
      OtherUses -= IsPointer(Call->getArg(0)->IgnoreParenImpCasts());
  });
  const CXXRecordDecl *Owned =
      Class->getTemplateArgs()[0].getAsType()->getAsCXXRecordDecl();
  return Filled && !OtherUses && Owned && Owned->hasDefinition()
             ? Owned->getDestructor()
             : nullptr;
}

const CallExpr *firstMpiCall(const FunctionDecl &Function, Callees &Code) {
  for (const CallExpr *Call : unconditionalCalls(Function, Code))
    if (const auto *Summary = Code.resolve(Call->getDirectCallee()).Effects;
        Summary && Summary->NeedsMpi == link::Frequency::Always)
      return Call;
  return nullptr;
}

} // namespace mpilint::path
