#include "checkers/facts/lower/StandardTypes.h"

#include "checkers/facts/lower/Naming.h"

#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace mpilint::facts {

using model::Holder;

Holder holderOf(const CXXRecordDecl *Class) {
  return Class && Class->getIdentifier() && isInStandardNamespace(*Class)
             ? model::holderOf(Class->getName())
             : Holder::None;
}

model::Method methodOf(const CXXMethodDecl &Method) {
  StringRef Name = Method.getIdentifier() ? Method.getName() : "";
  if (Method.isOverloadedOperator())
    Name = getOperatorSpelling(Method.getOverloadedOperator());
  else if (isa<CXXConversionDecl>(Method))
    Name = Method.getReturnType()->isBooleanType() ? "bool" : "convert";
  return model::methodOf(holderOf(Method.getParent()), Name);
}

model::Helper helperOf(const FunctionDecl &Function) {
  if (!Function.getIdentifier() || isa<CXXMethodDecl>(Function))
    return model::Helper::None;
  StringRef Name = Function.getName();
  return Name.consume_front("__builtin_") || isInStandardNamespace(Function)
             ? model::helperOf(Name)
             : model::Helper::None;
}

SmallVector<QualType, 2> typesIn(QualType Holder) {
  SmallVector<QualType, 2> Types;
  auto Add = [&](const TemplateArgument &Each) {
    if (Each.getKind() == TemplateArgument::Type)
      Types.push_back(Each.getAsType());
  };
  if (const auto *Instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(
          Holder->getAsCXXRecordDecl()))
    for (const TemplateArgument &Each : Instance->getTemplateArgs().asArray())
      llvm::for_each(Each.getKind() == TemplateArgument::Pack
                         ? Each.pack_elements()
                         : llvm::ArrayRef(Each),
                     Add);
  return Types;
}

QualType elementOf(QualType Type) {
  Holder Is = holderOf(Type);
  // A map's allocator is its last argument.
  if (Is == Holder::Map)
    if (auto Allocated = typesIn(typesIn(Type).back()); !Allocated.empty())
      return Allocated[0];
  if (const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
      Is == Holder::Iterator && Class->hasDefinition())
    for (const CXXMethodDecl *Each : Class->methods())
      if (Each->getOverloadedOperator() == OO_Star)
        return Each->getReturnType().getNonReferenceType();
  return typesIn(Type).front();
}

int64_t lengthOf(QualType Array) {
  return cast<ClassTemplateSpecializationDecl>(Array->getAsCXXRecordDecl())
      ->getTemplateArgs()[1]
      .getAsIntegral()
      .getExtValue();
}

const CXXMethodDecl *callOperatorOf(QualType Type) {
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition())
    return nullptr;
  DeclContextLookupResult Found = Class->lookup(
      Class->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call));
  const auto *Only =
      Found.isSingleResult() ? dyn_cast<CXXMethodDecl>(Found.front()) : nullptr;
  return Only && Only->isImplicitObjectMemberFunction() && !Only->isVirtual()
             ? Only
             : nullptr;
}

ArrayRef<const clang::Expr *>
withoutDefaults(ArrayRef<const clang::Expr *> Arguments) {
  return Arguments.take_until(
      [](const clang::Expr *Each) { return isa<CXXDefaultArgExpr>(Each); });
}

std::optional<model::Algorithm> algorithmOf(const CallExpr &Call) {
  const FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || !Callee->getIdentifier() || !Callee->isInStdNamespace())
    return std::nullopt;
  return model::algorithmOf(Callee->getName(), Call.getNumArgs());
}

const clang::Expr *containerAsked(const clang::Expr &Iterator,
                                  model::Method By) {
  const auto *Call =
      dyn_cast<CXXMemberCallExpr>(Iterator.IgnoreUnlessSpelledInSource());
  return Call && Call->getMethodDecl() && methodOf(*Call->getMethodDecl()) == By
             ? Call->getImplicitObjectArgument()
             : nullptr;
}

bool isPassedByAddress(QualType Type) {
  return Type.isDestructedType() == QualType::DK_cxx_destructor &&
         holderOf(Type) == model::Holder::None;
}

} // namespace mpilint::facts
