#include "checkers/path/Definitions.h"

#include "checkers/path/Callees.h"

#include "clang/AST/DeclFriend.h"

namespace mpilint::path {

Definitions::Definitions(ASTContext &Context) {
  // An editor limits this scope to the open file.
  for (const Decl *Each : Context.getTraversalScope())
    visit(*Each);
}

void Definitions::visitMembers(const DeclContext &Scope) {
  for (const Decl *Member : Scope.decls())
    visit(*Member);
}

void Definitions::visit(const Decl &Declaration) {
  if (Declaration.isInvalidDecl())
    return;
  if (const auto *Function = dyn_cast<FunctionDecl>(&Declaration)) {
    // Its members are its variables, local classes and lambdas.
    if (Function->doesThisDeclarationHaveABody() && Function->getBody() &&
        !Function->isDependentContext() && Functions.insert(Function))
      visitMembers(*Function);
  } else if (const auto *Variable = dyn_cast<VarDecl>(&Declaration)) {
    if (Variable->isFileVarDecl())
      Globals.push_back(Variable);
  } else if (const auto *Generic =
                 dyn_cast<FunctionTemplateDecl>(&Declaration)) {
    for (const FunctionDecl *Instance : Generic->specializations())
      if (const FunctionDecl *Definition = Instance->getDefinition())
        visit(*Definition);
  } else if (const auto *Class = dyn_cast<ClassTemplateDecl>(&Declaration)) {
    if (Class->isCanonicalDecl())
      for (const CXXRecordDecl *Instance : Class->specializations())
        visitMembers(*Instance);
  } else if (const auto *Friend = dyn_cast<FriendDecl>(&Declaration)) {
    if (isa_and_nonnull<FunctionDecl>(Friend->getFriendDecl()))
      visit(*Friend->getFriendDecl());
  } else if (const auto *Scope = dyn_cast<DeclContext>(&Declaration)) {
    if (!Scope->isStdNamespace() && !Scope->isDependentContext())
      visitMembers(*Scope);
  }
}

bool Definitions::isOnlyRead(const VarDecl &Global) {
  auto Count = [&](const Stmt &Part) {
    const auto *Read = dyn_cast<ImplicitCastExpr>(&Part);
    bool IsRead = Read && Read->getCastKind() == CK_LValueToRValue;
    const auto *Reference = dyn_cast<DeclRefExpr>(
        IsRead ? Read->getSubExpr()->IgnoreParens() : &Part);
    if (Reference && Reference->getDecl()->getDeclContext()->isFileContext())
      (*OtherUses)[Reference->getDecl()->getCanonicalDecl()] += IsRead ? -1 : 1;
  };
  if (!OtherUses) {
    OtherUses.emplace();
    for (const FunctionDecl *Function : Functions)
      forEachStmt(Function->getBody(), Count);
    for (const VarDecl *Variable : Globals)
      forEachStmt(Variable->getInit(), Count);
  }
  return OtherUses->lookup(Global.getCanonicalDecl()) == 0;
}

} // namespace mpilint::path
