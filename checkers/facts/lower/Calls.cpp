// Calls, with `this` as their first argument.

#include "checkers/facts/lower/FunctionLowering.h"
#include "checkers/facts/lower/StandardTypes.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace mpilint::facts {
namespace {

bool isDispatched(const CallExpr &E, const CXXMethodDecl &Method,
                  const clang::Expr &Object) {
  const auto *Access = dyn_cast<MemberExpr>(E.getCallee()->IgnoreParens());
  return Method.isVirtual() && !(Access && Access->hasQualifier()) &&
         Method.getDevirtualizedMethod(&Object, /*IsAppleKext=*/false) !=
             &Method;
}

/// Of `(object.*method)()`, the pointer to the member.
const clang::Expr *pointerCalledBy(const CallExpr &E) {
  if (!isa<CXXMemberCallExpr>(E))
    return E.getCallee();
  const auto *Bound = dyn_cast<BinaryOperator>(E.getCallee()->IgnoreParens());
  return Bound && Bound->isPtrMemOp() ? Bound->getRHS() : nullptr;
}

/// What a standard template may call on the objects that it is given.
bool isCalledByTemplates(const FunctionDecl &Member) {
  return (isa<CXXConstructorDecl, CXXDestructorDecl, CXXConversionDecl>(
              Member) ||
          Member.isOverloadedOperator()) &&
         Member.isUsed() && !Member.isTrivial();
}

} // namespace

ExprId FunctionLowering::call(const CallExpr &E, ExprId Target) {
  if (E.isUnevaluatedBuiltinCall(Context))
    return constant(E);
  if (isa<CXXPseudoDestructorExpr>(E.getCallee()->IgnoreParens()))
    return UnknownExpr;
  Invocation Call{
      E, E.getDirectCallee(), nullptr, {E.getArgs(), E.getNumArgs()}};
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call.Callee);
  if (const auto *OnObject = dyn_cast<CXXMemberCallExpr>(&E)) {
    Call.Object = OnObject->getImplicitObjectArgument();
  } else if (Method && isa<CXXOperatorCallExpr>(E) &&
             !Method->isExplicitObjectMemberFunction()) {
    Call.Object = Method->isStatic() ? nullptr : Call.Arguments.front();
    Call.Arguments = Call.Arguments.drop_front();
  }
  if (Method && Method->isTrivial()) {
    ExprId Source =
        Call.Arguments.empty() ? UnknownExpr : value(Call.Arguments[0]);
    ExprId Object = value(Call.Object);
    uint32_t Size = sizeOf(Method->getFunctionObjectParameterType());
    if (!Call.Arguments.empty()) {
      noteOverwrite(Method->getFunctionObjectParameterType());
      Out.store(Object, Out.load(Source, Size), Size);
    }
    return Object;
  }

  bool Library =
      Call.Callee && Shared.Names.originOf(*Call.Callee) >= Origin::Inert;
  std::optional<ExprId> Modelled;
  if (Library)
    Modelled = Call.Object ? modelMethod(Call) : modelFunction(Call);
  // A model gives a whole record as a load of it, or else its first pointer.
  if (Modelled && Target)
    Out.store(Target, *Modelled,
              Out[*Modelled].Kind == ExprKind::Load &&
                      Out[*Modelled].Value == sizeOf(E)
                  ? sizeOf(E)
                  : std::min(sizeOf(E), PointerSize));
  if (Modelled)
    return *Modelled;

  Stmt New = Call.Callee ? callTo(*Call.Callee)
                         : Stmt{.Kind = StmtKind::Call,
                                .Value = value(pointerCalledBy(E))};
  if (Call.Object) {
    New.Arguments.push_back(argument(*Call.Object));
    New.Virtual = Method && isDispatched(E, *Method, *Call.Object);
  }
  if (Library && Method &&
      holderOf(Method->getParent()) == model::Holder::String)
    New.From = Origin::Inert;
  for (const clang::Expr *Each : Call.Arguments)
    New.Arguments.push_back(argument(*Each));
  New.Size = sizeOf(E);
  if (!Target && New.Size && &E != Discarded)
    Target = Out.temporary(New.Size);
  New.Target = Target;
  // Since Clang 21, CallExpr::getBeginLoc skips the left operand of an
  // operator.
  moveTo(E.getSourceRange().getBegin());
  emitCall(std::move(New), Call.Callee);
  return Out.load(Target, sizeOf(E));
}

Argument FunctionLowering::argument(const clang::Expr &E) {
  QualType Seen = E.isGLValue() && !E.getType()->isPointerType()
                      ? E.getType()
                      : E.getType()->getPointeeType();
  bool Writable = (E.isGLValue() && !E.getType().isConstQualified()) ||
                  (!Seen.isNull() && !Seen.isConstQualified());
  ExprId Value = value(&E);
  if (E.isPRValue() && isPassedByAddress(E.getType())) {
    Value = Out[Value].Kind == ExprKind::Load ? Out[Value].Left : UnknownExpr;
    Writable = true;
  }
  // A cast to void * does not hide which record the callee gets.
  Symbol Record = Shared.recordIn(E.IgnoreParenCasts()->getType());
  return {Value, Record ? Record : Shared.recordIn(E.getType()), !Writable};
}

Stmt FunctionLowering::callTo(const FunctionDecl &Callee) {
  return {.Kind = StmtKind::Call,
          .From = Shared.Names.originOf(Callee),
          .Value = addressOf(Callee)};
}

void FunctionLowering::passParameters(Stmt &Call, uint32_t First) {
  for (uint32_t Index = First; Index < Result.ParameterCount; ++Index)
    Call.Arguments.push_back({Out.load(Out.named(ExprKind::Local, {}, Index),
                                       Result.Locals[Index].Size)});
}

void FunctionLowering::emitCall(Stmt Call, const FunctionDecl *Callee) {
  if (Callee && Call.From == Origin::Standard) {
    llvm::SetVector<const CXXRecordDecl *> Classes;
    Shared.findOwnClasses(*Callee, Classes);
    auto Pass = [&](const FunctionDecl *Member) {
      if (isCalledByTemplates(*Member))
        Call.Arguments.push_back(
            {.Value = addressOf(*Member), .ReadOnly = true});
    };
    for (const CXXRecordDecl *Class : Classes)
      for (const Decl *Member : Class->decls())
        if (const auto *Generic = dyn_cast<FunctionTemplateDecl>(Member))
          llvm::for_each(Generic->specializations(), Pass);
        else if (const auto *Plain = dyn_cast<FunctionDecl>(Member))
          Pass(Plain);
  }
  Out.emit(std::move(Call));
  const model::Call *Mpi = Callee ? mpiCallOf(*Callee) : nullptr;
  if (Callee &&
      (Callee->isNoReturn() || (Mpi && Mpi->Phase == model::Lifecycle::Aborts)))
    Out.leave(ExitKind::Stop);
}

void FunctionLowering::noteMayThrow(const FunctionDecl &Callee) {
  const auto *Type = Callee.getType()->getAs<FunctionProtoType>();
  if (Type && !isUnresolvedExceptionSpec(Type->getExceptionSpecType()) &&
      Type->isNothrow())
    return;
  Out.emit(
      {.Kind = StmtKind::Call,
       .From = Origin::Inert,
       .Value = Out.named(ExprKind::Function, Shared.Names.symbolOf(Callee))});
}

void FunctionLowering::giveAway(ArrayRef<ExprId> Values, StringRef Keyword) {
  Stmt Call{.Kind = StmtKind::Call, .From = Origin::Standard};
  if (!Keyword.empty())
    Call.Value = Out.named(ExprKind::Unknown, Symbol(Keyword));
  for (ExprId Each : Values)
    if (Each)
      Call.Arguments.push_back({Each});
  if (!Call.Arguments.empty())
    Out.emit(std::move(Call));
}

/// MPICH's conversions to and from Fortran are casts inside macros.
ExprId FunctionLowering::conversionMacro(const CastExpr &Cast) {
  if (!isa<ExplicitCastExpr>(Cast) || !Cast.getBeginLoc().isMacroID())
    return UnknownExpr;
  StringRef Name = Lexer::getImmediateMacroName(
      Cast.getBeginLoc(), Context.getSourceManager(), Context.getLangOpts());
  const model::Call *Conversion = model::findCall(Name);
  if (!Conversion || Conversion->Parameters.size() != 1)
    return UnknownExpr;
  uint32_t Size = sizeOf(Cast);
  ExprId Converted = Out.temporary(Size);
  Out.emit({.Kind = StmtKind::Call,
            .From = Origin::Mpi,
            .Target = Converted,
            .Value = Out.named(ExprKind::Function, Symbol(Name)),
            .Size = Size,
            .Arguments = {argument(*Cast.getSubExpr())}});
  return Out.load(Converted, Size);
}

} // namespace mpilint::facts
