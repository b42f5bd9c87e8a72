#include "checkers/path/Callees.h"

#include "checkers/facts/lower/StandardTypes.h"

#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mpilint::path {
namespace {

using link::Action;
using link::Frequency;

/// Limits in AST nodes. Accessors and checks are so small that entering them
/// is cheaper than being wrong about their results.
constexpr unsigned TinyBody = 40;
constexpr unsigned LargestBodyEntered = 1200;
/// How far to look through callees that have no summary.
constexpr unsigned DeepestCallRead = 6;

Activity activityOfEffects(const link::CallEffects &Summary) {
  Activity Result = Activity::None;
  if (Summary.NeedsMpi != Frequency::Never || !Summary.Effects.empty())
    Result |= Activity::UsesMpi;
  if (Summary.Finalizes != Frequency::Never || Summary.leavesPending())
    Result |= Activity::Changes;
  if (Summary.Synchronizes && !Summary.ByConvention &&
      llvm::any_of(Summary.Effects, [](const link::Effect &One) {
        return One.Kind == model::HandleKind::Window;
      }))
    Result |= Activity::Changes;
  if (!Summary.Touches.empty())
    Result |= Activity::Changes | Activity::Releases | Activity::ChangesShared;
  if (Summary.TouchesAnything)
    Result |= Activity::CallsUnknown;
  for (const link::Effect &One : Summary.Effects) {
    if (One.Does != Action::Uses)
      Result |= Activity::Changes;
    if (One.Does == Action::Releases || One.Does == Action::Completes)
      Result |= Activity::Releases;
  }
  return Result;
}

/// It calls no MPI and names no handle, so it can only move memory about, as
/// the functions of a container do.
bool isBlindToHandles(const FunctionDecl &Function,
                      const link::CallEffects &Summary) {
  bool Blind =
      Summary.NeedsMpi == Frequency::Never &&
      Summary.Finalizes == Frequency::Never && !Summary.Wraps &&
      !isa<CXXMethodDecl>(Function) &&
      !leadsToHandle(Function.getReturnType()) &&
      llvm::none_of(Summary.Effects,
                    [](const link::Effect &One) { return One.Kind; }) &&
      llvm::none_of(Function.parameters(), [](const ParmVarDecl *Each) {
        return leadsToHandle(Each->getType());
      });
  if (Blind)
    forEachStmt(Function.getBody(), [&](const Stmt &Part) {
      Blind &= !namedBy(Part) || !leadsToHandle(cast<Expr>(Part).getType());
    });
  return Blind;
}

/// The standard library's plain ways to move and index values.
bool isTransparent(const FunctionDecl &Function) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
  if (Method)
    return facts::holderOf(Method->getParent()) == model::Holder::Array ||
           Method->getParent()->getName() == "__array_traits";
  model::Helper Does = facts::helperOf(Function);
  return Does >= model::Helper::Identity && Does <= model::Helper::Exchange;
}

bool isDescribedByUser(const FunctionDecl &Function) {
  auto Describes = [](const Decl *Declaration) {
    return llvm::any_of(Declaration->specific_attrs<AnnotateAttr>(),
                        [](const AnnotateAttr *Note) {
                          return Note->getAnnotation().starts_with("mpilint:");
                        });
  };
  return Describes(&Function) || llvm::any_of(Function.parameters(), Describes);
}

/// Clang does not count the body of an OpenMP directive among its children.
void appendParts(const Stmt &Whole, SmallVectorImpl<const Stmt *> &Parts) {
  if (const auto *Outlined = dyn_cast<CapturedStmt>(&Whole))
    Parts.push_back(Outlined->getCapturedStmt());
  else
    llvm::append_range(Parts, Whole.children());
}

} // namespace

void forEachStmt(const Stmt *Root,
                 llvm::function_ref<void(const Stmt &)> Visit) {
  SmallVector<const Stmt *, 32> Pending = {Root};
  while (!Pending.empty())
    if (const Stmt *Next = Pending.pop_back_val()) {
      Visit(*Next);
      appendParts(*Next, Pending);
    }
}

const Expr *placeWrittenBy(const Stmt &Part) {
  if (const auto *Binary = dyn_cast<BinaryOperator>(&Part))
    return Binary->isAssignmentOp() ? Binary->getLHS() : nullptr;
  const auto *Unary = dyn_cast<UnaryOperator>(&Part);
  return Unary && Unary->isIncrementDecrementOp() ? Unary->getSubExpr()
                                                  : nullptr;
}

const ValueDecl *namedBy(const Stmt &Part) {
  if (const auto *Member = dyn_cast<MemberExpr>(&Part))
    return Member->getMemberDecl();
  const auto *Reference = dyn_cast<DeclRefExpr>(&Part);
  return Reference ? Reference->getDecl() : nullptr;
}

bool leadsToHandle(QualType Type) {
  while (!Type.isNull() && !facts::handleKindOf(Type)) {
    const ArrayType *Array = Type->getAsArrayTypeUnsafe();
    Type = Array ? Array->getElementType() : Type->getPointeeType();
  }
  return !Type.isNull();
}

Callee Callees::resolve(const FunctionDecl *Function) {
  if (!Function)
    return {};
  auto [Entry, IsNew] = Resolved.try_emplace(Function->getCanonicalDecl());
  Callee &Result = Entry->second;
  if (!IsNew)
    return Result;
  Result.From = Names.originOf(*Function);
  if (const model::Call *Mpi = facts::mpiCallOf(*Function))
    Result.Effects = &link::effectsOf(*Mpi, Names.isBeforeMpi4());
  else if (Result.From == facts::Origin::Program)
    Result.Effects = Summaries.effectsOf(Names.symbolOf(*Function));
  return Result;
}

bool Callees::neverReturns(const FunctionDecl *Function) {
  const link::CallEffects *Summary = resolve(Function).Effects;
  return (Summary && Summary->NeverReturns) ||
         (Function && Function->isNoReturn());
}

Activity Callees::activityOfCall(const FunctionDecl *Function) {
  if (!Function)
    return Activity::CallsUnknown;
  if (Function->isTrivial())
    return Activity::None;
  if (auto Known = Calls.find(Function); Known != Calls.end())
    return Known->second;
  Callee Target = resolve(Function);
  const FunctionDecl *Definition = nullptr;
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  bool IsLambda = Method && Method->getParent()->isLambda();
  Activity Result = Activity::None;
  if (Target.Effects && !IsLambda) {
    Result = activityOfEffects(*Target.Effects);
    if (has(Result, Activity::Changes) &&
        isBlindToHandles(*Function, *Target.Effects))
      Result =
          Target.Effects->TouchesAnything ||
                  llvm::any_of(Function->parameters(),
                               [](const ParmVarDecl *Each) {
                                 return !Each->getType()->isArithmeticType();
                               })
              ? Activity::CallsUnknown
              : Activity::None;
  } else if (Target.From == facts::Origin::Program) {
    Result = Activity::CallsUnknown;
    if (Depth < DeepestCallRead && Function->hasBody(Definition)) {
      llvm::SaveAndRestore Deeper(Depth, Depth + 1);
      Result = activityInside(*Definition) &
               ~(Activity::Jumps | Activity::Loops | Activity::UsesBuffer);
      if (has(Result, Activity::Changes))
        Result |= Activity::ChangesShared;
    }
  }
  return Calls[Function] = Result;
}

Activity Callees::activityOfDestroying(QualType Type) {
  const CXXRecordDecl *Class =
      Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || Class->hasTrivialDestructor())
    return Activity::None;
  return activityOfCall(Class->getDestructor());
}

Activity Callees::ownActivityOf(const Stmt &Code) {
  if (const auto *Call = dyn_cast<CallExpr>(&Code))
    return activityOfCall(Call->getDirectCallee());
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(&Code))
    return activityOfCall(Construction->getConstructor()) |
           activityOfDestroying(Construction->getType());
  if (const auto *Temporary = dyn_cast<CXXBindTemporaryExpr>(&Code))
    return activityOfDestroying(Temporary->getType());
  if (const auto *Deletion = dyn_cast<CXXDeleteExpr>(&Code))
    return Deletion->getDestroyedType().isNull()
               ? Activity::None
               : activityOfDestroying(Deletion->getDestroyedType());
  if (isa<ReturnStmt, CXXThrowExpr, GotoStmt, BreakStmt, ContinueStmt>(Code))
    return Activity::Jumps;
  if (isa<ForStmt, WhileStmt, CXXForRangeStmt>(Code))
    return Activity::Loops;
  if (isa<DeclRefExpr, MemberExpr>(Code) &&
      leadsToHandle(cast<Expr>(Code).getType()))
    return Activity::UsesMpi;
  return BufferUses.contains(&Code) ? Activity::UsesBuffer : Activity::None;
}

Activity Callees::activityOf(const Stmt *Code) {
  if (auto Known = Statements.find(Code); Known != Statements.end())
    return Known->second;
  // Inner branches first, so that no code is read twice however deep they nest.
  SmallVector<const Stmt *> Roots = {Code};
  forEachStmt(Code, [&](const Stmt &Part) {
    if (const auto *If = dyn_cast<IfStmt>(&Part))
      Roots.append({If->getThen(), If->getElse()});
  });
  for (const Stmt *Root : llvm::reverse(Roots)) {
    Activity Result = Activity::None;
    for (SmallVector<const Stmt *, 32> Pending = {Root}; !Pending.empty();) {
      const Stmt *Part = Pending.pop_back_val();
      if (auto Known = Statements.find(Part); Known != Statements.end()) {
        Result |= Known->second;
      } else if (Part) {
        Result |= ownActivityOf(*Part);
        appendParts(*Part, Pending);
      }
    }
    Statements[Root] = Result;
  }
  return Statements.lookup(Code);
}

Activity Callees::activityInside(const FunctionDecl &Definition) {
  // A recursive call adds nothing to what the outer one finds.
  if (auto [Known, IsNew] = Bodies.try_emplace(&Definition); !IsNew)
    return Known->second;
  Activity Result = activityOf(Definition.getBody());
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Definition))
    for (const CXXCtorInitializer *Initializer : Constructor->inits())
      Result |= activityOf(Initializer->getInit());
  if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(&Definition)) {
    for (const FieldDecl *Field : Destructor->getParent()->fields())
      Result |= activityOfDestroying(Field->getType());
    for (const CXXBaseSpecifier &Base : Destructor->getParent()->bases())
      Result |= activityOfDestroying(Base.getType());
  }
  return Bodies[&Definition] = Result;
}

unsigned Callees::sizeOf(const FunctionDecl &Definition) {
  auto [Entry, IsNew] = Sizes.try_emplace(&Definition);
  unsigned &Size = Entry->second;
  if (IsNew)
    forEachStmt(Definition.getBody(), [&](const Stmt &) { ++Size; });
  return Size;
}

bool Callees::worthEntering(const FunctionDecl &Definition, bool Finalized) {
  Callee Target = resolve(&Definition);
  if (Target.mpi() || Definition.isVariadic() || isDescribedByUser(Definition))
    return false;
  // Clang leaves the body empty of the function that a lambda converts to.
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Definition);
      Method && Method->isLambdaStaticInvoker())
    return false;
  if (Target.From != facts::Origin::Program)
    return isTransparent(Definition);
  unsigned Size = sizeOf(Definition);
  if (Size > LargestBodyEntered)
    return false;
  Activity Outside = activityOfCall(&Definition);
  if (has(Outside, Activity::Changes) ||
      (Finalized && has(Outside, Activity::UsesMpi)))
    return true;
  // Only what hands back or sets a scalar, or deals in handles can decide a
  // path.
  Activity Inside = activityInside(Definition);
  QualType Result = Definition.getReturnType();
  bool Decides = Result->isIntegralOrEnumerationType() ||
                 has(Inside, Activity::UsesMpi | Activity::Jumps);
  if (Size > TinyBody || has(Inside, Activity::Loops))
    return false;
  // A guard's constructor sets what its destructor tests.
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Definition))
    Decides |=
        has(activityOfDestroying(Constructor->getFunctionObjectParameterType()),
            Activity::Changes);
  forEachStmt(Definition.getBody(), [&](const Stmt &Part) {
    const Expr *Place = placeWrittenBy(Part);
    Decides |= Place && Place->getType()->isIntegralOrEnumerationType();
  });
  return Decides;
}

} // namespace mpilint::path
