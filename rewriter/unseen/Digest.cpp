#include "rewriter/unseen/Digest.h"

#include "checkers/model/CLibrary.h"
#include "checkers/model/Lifetimes.h"
#include "rewriter/unseen/Conduct.h"
#include "rewriter/unseen/Dispatch.h"
#include "rewriter/unseen/Fates.h"
#include "rewriter/unseen/HiddenCode.h"

#include "clang/AST/ExprConcepts.h"
#include "clang/AST/StmtOpenMP.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

bool isStream(QualType Type) {
  const CXXRecordDecl *Class = Type.getNonReferenceType()->getAsCXXRecordDecl();
  return Class && Class->hasDefinition() &&
         facts::isInStandardNamespace(*Class) &&
         (Class->getName() == "ios_base" ||
          llvm::any_of(Class->bases(), [](const CXXBaseSpecifier &Base) {
            return isStream(Base.getType());
          }));
}

/// The parser leaves out the bodies of the library's plain functions.
bool isSkipped(const FunctionDecl &Function) {
  return llvm::any_of(Function.redecls(), [](const FunctionDecl *Each) {
    return Each->hasSkippedBody();
  });
}

/// Whether anything that the function is given can lead it to other code.
bool mayCallBack(const FunctionDecl &Function) {
  llvm::SetVector<const Type *> Reached;
  auto Add = [&](QualType Next) {
    Reached.insert(Next.getCanonicalType().getTypePtr());
  };
  for (const ParmVarDecl *Each : Function.parameters())
    Add(Each->getType());
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Function);
      Method && Method->isInstance())
    Add(Method->getThisType());
  for (size_t Index = 0; Index < Reached.size(); ++Index) {
    const Type &Next = *Reached[Index];
    const CXXRecordDecl *Class = Next.getAsCXXRecordDecl();
    if (Next.isFunctionType() || Next.isVoidType() ||
        (Class && (!Class->hasDefinition() || Class->isDynamicClass())))
      return true;
    if (!Next.getPointeeType().isNull())
      Add(Next.getPointeeType());
    if (const Type *Element = Next.getArrayElementTypeNoTypeQual())
      Add(QualType(Element, 0));
    if (!Class)
      continue;
    for (const FieldDecl *Field : Class->fields())
      Add(Field->getType());
    for (const CXXBaseSpecifier &Base : Class->bases())
      Add(Base.getType());
  }
  return false;
}

void noteDestructor(QualType Type, bool Dynamic, Activity &To, UnitView &Unit) {
  const CXXRecordDecl *Class =
      Type.isNull() ? nullptr
                    : Type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || Class->hasTrivialDestructor())
    return;
  const CXXDestructorDecl *Destructor = Class->getDestructor();
  noteCallee(Dynamic && Destructor && Destructor->isVirtual() ? nullptr
                                                              : Destructor,
             To, Unit);
}

void noteCall(const CallView &Call, Activity &To, UnitView &Unit) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call.Callee);
  noteCallee(Method && Method->isVirtual() ? nullptr : Call.Callee, To, Unit);
  if (Call.From != facts::Origin::Standard)
    return;
  // The library's compiled part may call the functions that it is given.
  for (const Expr *Argument : Call.Arguments)
    if (Argument && Argument->getType()->isFunctionPointerType()) {
      const auto *Named = dyn_cast<DeclRefExpr>(Argument->IgnoreParenCasts());
      noteCallee(Named ? dyn_cast<FunctionDecl>(Named->getDecl()) : nullptr, To,
                 Unit);
    }
}

/// Whether the process ends in the block, whatever happens there.
bool endsProcess(const Stmt &Part, UnitView &Unit) {
  const auto *Block = dyn_cast<CompoundStmt>(&Part);
  if (!Block || Block->body_empty())
    return false;
  std::optional<CallView> Last = Unit.viewOf(*Block->body_back());
  bool Ends =
      Last &&
      (Last->From == facts::Origin::Mpi
           ? Last->Effects->NeverReturns
           : Last->From == facts::Origin::Inert && Last->Callee->isNoReturn() &&
                 Last->libraryRole() != model::LibraryRole::JumpsBack);
  return Ends && !anyWithin(Block, isJump);
}

void noteParts(const CXXRecordDecl &Class, Activity &To, UnitView &Unit) {
  for (const FieldDecl *Field : Class.fields())
    noteDestructor(Field->getType(), /*Dynamic=*/false, To, Unit);
  for (const CXXBaseSpecifier &Base : Class.bases())
    noteDestructor(Base.getType(), /*Dynamic=*/false, To, Unit);
}

} // namespace

const VarDecl *automaticRootOf(const Expr &Object) {
  const Expr *Core = Object.IgnoreParenImpCasts();
  if (const auto *Member = dyn_cast<MemberExpr>(Core))
    return Member->isArrow() ||
                   Member->getMemberDecl()->getType()->isReferenceType()
               ? nullptr
               : automaticRootOf(*Member->getBase());
  if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Core)) {
    const Expr *Array = Element->getBase()->IgnoreParenImpCasts();
    return Array->getType()->isArrayType() ? automaticRootOf(*Array) : nullptr;
  }
  const auto *Reference = dyn_cast<DeclRefExpr>(Core);
  const auto *Variable =
      Reference ? dyn_cast<VarDecl>(Reference->getDecl()) : nullptr;
  return Variable && Variable->hasLocalStorage() &&
                 !Variable->getType()->isReferenceType() &&
                 !Reference->refersToEnclosingVariableOrCapture()
             ? Variable
             : nullptr;
}

bool mayPoll(const Stmt &Part) {
  if (const auto *Load = dyn_cast<ImplicitCastExpr>(&Part))
    return Load->getCastKind() == CK_AtomicToNonAtomic ||
           (Load->getCastKind() == CK_LValueToRValue &&
            Load->getSubExpr()->getType().isVolatileQualified());
  const auto *Call = dyn_cast<CallExpr>(&Part);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  if (!Callee || !Callee->getIdentifier())
    return isa<AtomicExpr>(Part);
  // The compiler's older atomic operations are functions.
  return model::pauses(Callee->getName()) ||
         (Callee->getBuiltinID() && Callee->getName().starts_with("__sync_"));
}

bool isUnderstood(const Stmt &Part) {
  if (const auto *Declares = dyn_cast<DeclStmt>(&Part))
    return llvm::none_of(Declares->decls(), [](const Decl *Each) {
      return Each->hasAttr<BlocksAttr>();
    });
  if (!isa<Expr>(Part))
    return isa<CompoundStmt, IfStmt, ForStmt, WhileStmt, DoStmt, SwitchStmt,
               SwitchCase, BreakStmt, ContinueStmt, ReturnStmt, GotoStmt,
               LabelStmt, NullStmt, AttributedStmt, CXXTryStmt, CXXCatchStmt,
               CXXForRangeStmt>(Part);
  if (const auto *Call = dyn_cast<CallExpr>(&Part))
    return !isa<CUDAKernelCallExpr>(Call) &&
           !(Call->getDirectCallee() &&
             Call->getDirectCallee()->hasAttr<ReturnsTwiceAttr>());
  return isa<IntegerLiteral, FloatingLiteral, CharacterLiteral, StringLiteral,
             ImaginaryLiteral, CXXBoolLiteralExpr, CXXNullPtrLiteralExpr,
             GNUNullExpr, PredefinedExpr, SourceLocExpr>(Part) ||
         isa<DeclRefExpr, ParenExpr, UnaryOperator, BinaryOperator, CastExpr,
             AbstractConditionalOperator, MemberExpr, ArraySubscriptExpr,
             InitListExpr, ImplicitValueInitExpr, CompoundLiteralExpr,
             UnaryExprOrTypeTraitExpr, OffsetOfExpr, FullExpr, StmtExpr,
             VAArgExpr, OpaqueValueExpr, AtomicExpr, GenericSelectionExpr,
             ChooseExpr>(Part) ||
         isa<CXXThisExpr, CXXConstructExpr, CXXInheritedCtorInitExpr,
             CXXNewExpr, CXXDeleteExpr, CXXThrowExpr, CXXBindTemporaryExpr,
             MaterializeTemporaryExpr, CXXDefaultArgExpr, CXXDefaultInitExpr,
             LambdaExpr, CXXScalarValueInitExpr, CXXStdInitializerListExpr,
             SubstNonTypeTemplateParmExpr, SizeOfPackExpr, TypeTraitExpr,
             CXXNoexceptExpr, CXXTypeidExpr, CXXRewrittenBinaryOperator,
             CXXPseudoDestructorExpr, ArrayInitLoopExpr, ArrayInitIndexExpr,
             CXXParenListInitExpr, ConceptSpecializationExpr, RequiresExpr>(
             Part);
}

void forEachEvaluated(const Stmt *Root,
                      llvm::function_ref<bool(const Stmt &)> Visit) {
  for (SmallVector<const Stmt *> Pending = {Root}; !Pending.empty();) {
    const Stmt *Next = Pending.pop_back_val();
    if (!Next || !Visit(*Next) || isa<CXXNoexceptExpr>(Next))
      continue;
    if (const auto *Lambda = dyn_cast<LambdaExpr>(Next))
      llvm::append_range(Pending, Lambda->capture_inits());
    else
      llvm::append_range(Pending, Next->children());
    if (const auto *Region = dyn_cast<CapturedStmt>(Next))
      Pending.push_back(Region->getCapturedStmt());
    else if (const auto *Argument = dyn_cast<CXXDefaultArgExpr>(Next))
      Pending.push_back(Argument->getExpr());
    else if (const auto *Member = dyn_cast<CXXDefaultInitExpr>(Next))
      Pending.push_back(Member->getExpr());
    else if (const auto *List = dyn_cast<InitListExpr>(Next))
      Pending.push_back(List->getArrayFiller());
  }
}

void noteCallee(const FunctionDecl *Callee, Activity &To, UnitView &Unit) {
  if (!Callee)
    return To.raise(Risk::Pointer);
  if (const model::Call *Mpi = facts::mpiCallOf(*Callee))
    return noteMpiCall(*Mpi, To);
  facts::Origin From = Unit.Names.originOf(*Callee);
  if (From == facts::Origin::Inert || Callee->isTrivial())
    return;
  if (From == facts::Origin::Standard) {
    // A stream only formats and writes, whatever its virtual calls look like.
    if (isStream(Callee->getReturnType()))
      return;
    if (isSkipped(*Callee))
      return To.raise(mayCallBack(*Callee) ? Risk::Pointer : Risk::None);
    // What the C++ library has compiled knows nothing of the program.
    if (!Callee->hasBody())
      return To.raise(Callee->isExternC() ? Risk::Pointer : Risk::None);
  }
  To.Callees.push_back(Unit.conduct().name(*Callee));
}

void noteActivity(const Stmt &Part, Activity &To, UnitView &Unit) {
  const auto *Unary = dyn_cast<UnaryOperator>(&Part);
  const auto *Binary = dyn_cast<BinaryOperator>(&Part);
  const auto *Plain = dyn_cast<CallExpr>(&Part);
  To.PartsRanks |= mayPoll(Part);
  if (Plain && isa<CXXPseudoDestructorExpr>(Plain->getCallee()))
    return;
  if (std::optional<CallView> Call = sureViewOf(Part, Unit)) {
    noteCall(*Call, To, Unit);
    To.PartsRanks |= Call->libraryRole() == model::LibraryRole::JumpsBack;
    To.Writes |= Call->From != facts::Origin::Program &&
                 Call->From != facts::Origin::Mpi;
  } else if (const auto *Inherited =
                 dyn_cast<CXXInheritedCtorInitExpr>(&Part)) {
    noteCallee(Inherited->getConstructor(), To, Unit);
  } else if (const auto *Temporary = dyn_cast<CXXBindTemporaryExpr>(&Part)) {
    noteDestructor(Temporary->getType(), /*Dynamic=*/false, To, Unit);
  } else if (const auto *New = dyn_cast<CXXNewExpr>(&Part)) {
    if (!New->getOperatorNew()->isReservedGlobalPlacementOperator())
      noteCallee(New->getOperatorNew(), To, Unit);
  } else if (const auto *Delete = dyn_cast<CXXDeleteExpr>(&Part)) {
    noteDestructor(Delete->getDestroyedType(), /*Dynamic=*/true, To, Unit);
    noteCallee(Delete->getOperatorDelete(), To, Unit);
    To.Writes = true;
  } else if (Unary && Unary->isIncrementDecrementOp()) {
    To.Writes |= !automaticRootOf(*Unary->getSubExpr());
  } else if (Binary && Binary->isAssignmentOp()) {
    To.Writes |= !automaticRootOf(*Binary->getLHS());
  } else if (isa<AtomicExpr, VAArgExpr>(Part)) {
    To.Writes = true;
  } else if (isa<AsmStmt>(Part)) {
    To.raise(Risk::Library);
  } else if (!isUnderstood(Part) &&
             !isa<OMPExecutableDirective, CapturedStmt>(Part)) {
    To.raise(Risk::Finalizes);
  }
}

Digest digestOf(const FunctionDecl &Definition, UnitView &Unit) {
  Digest Result;
  Activity &Runs = Result.Runs;
  bool Own = !Unit.Sources.isInSystemHeader(Definition.getLocation());
  Variations Varied = Own && !Definition.isDefaulted()
                          ? variationsIn(Definition, Unit)
                          : Variations();
  Varied.Readable &= !Varied.HeadVaries;
  auto Visit = [&](const Stmt &Part) {
    noteActivity(Part, Runs, Unit);
    if (const auto *Declares = dyn_cast<DeclStmt>(&Part))
      for (const Decl *Each : Declares->decls()) {
        if (const auto *Cleanup = Each->getAttr<CleanupAttr>())
          noteCallee(Cleanup->getFunctionDecl(), Runs, Unit);
        if (const auto *Variable = dyn_cast<VarDecl>(Each))
          noteDestructor(Variable->getType(), /*Dynamic=*/false, Runs, Unit);
      }
    Runs.PartsRanks |= Own && isa<CXXThrowExpr>(Part);
    // No caller sees what comes before the end of the process.
    if (!Varied.Hidden.empty() || !endsProcess(Part, Unit))
      return true;
    forEachWithin(&Part, [&](const Stmt &Inner) {
      CallView Call = Unit.viewOf(Inner).value_or(CallView());
      Runs.PartsRanks |=
          Call.Effects && Call.Effects->Finalizes != link::Frequency::Never;
    });
    return false;
  };
  forEachEvaluated(Definition.getBody(), Visit);
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Definition))
    for (const CXXCtorInitializer *Each : Constructor->inits())
      forEachEvaluated(Each->getInit(), Visit);
  if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(&Definition))
    noteParts(*Destructor->getParent(), Runs, Unit);
  if (!Own)
    return Result;

  Runs.Varies = !Varied.Hidden.empty();
  if (!Varied.Readable)
    Runs.raise(Risk::Finalizes);
  for (const HiddenText &Each : Varied.Hidden)
    noteHiddenActivity(Each.Text, Definition, Runs, Unit);
  Alternatives &Others = Unit.alternatives();
  noteHiddenTwins(Others.hiddenTwinsOf(Definition), Definition, Runs, Unit);
  Result.Has = Others.switchesOf(Definition);
  if (Others.hiddenTwinsOf(Definition).empty() &&
      !Unit.viewOf(Definition).mpi())
    Runs.Needs = Others.switchesAt(Definition.getLocation());
  // Its twin would be among this unit's files, all of which are read.
  if (!Definition.isExternallyVisible() || Definition.isInlined() ||
      Definition.isTemplateInstantiation())
    std::erase_if(Runs.Needs, [](StringRef Each) {
      return !Each.starts_with(ComputedInclude);
    });
  Result.Traced = true;
  traceFates(Definition, Varied, Result, Unit);
  return Result;
}

} // namespace mpilint::rewriter
