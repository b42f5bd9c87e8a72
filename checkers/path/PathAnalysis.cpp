#include "checkers/path/PathAnalysis.h"

#include "checkers/path/Explorer.h"
#include "checkers/path/Reporter.h"

#include "clang/AST/DeclFriend.h"
#include "clang/CrossTU/CrossTranslationUnit.h"

namespace mpilint::path {
namespace {

/// The definitions of a unit, outside the standard libraries.
class Definitions {
public:
  explicit Definitions(ASTContext &Context) {
    // An editor limits this scope to the open file.
    for (const Decl *Each : Context.getTraversalScope())
      visit(*Each);
  }

  llvm::SetVector<const FunctionDecl *> Functions;
  SmallVector<const VarDecl *> GlobalsWithDestructors;

private:
  void visit(const Decl &Declaration);
  void visitMembers(const DeclContext &Scope) {
    for (const Decl *Member : Scope.decls())
      visit(*Member);
  }
};

void Definitions::visit(const Decl &Declaration) {
  if (Declaration.isInvalidDecl())
    return;
  if (const auto *Function = dyn_cast<FunctionDecl>(&Declaration)) {
    // Its members are its variables, local classes and lambdas.
    if (Function->doesThisDeclarationHaveABody() && Function->getBody() &&
        !Function->isDependentContext() && Functions.insert(Function))
      visitMembers(*Function);
  } else if (const auto *Variable = dyn_cast<VarDecl>(&Declaration)) {
    if (Variable->isFileVarDecl() && Variable->getType()->isRecordType() &&
        Variable->needsDestruction(Variable->getASTContext()) ==
            QualType::DK_cxx_destructor)
      GlobalsWithDestructors.push_back(Variable);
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

/// The analyzer's options, by way of its own parser, which fills the defaults.
std::shared_ptr<CompilerInvocation> makeInvocation(DiagnosticsEngine &Errors) {
  std::vector<const char *> Arguments = {
      "-analyze", "-analyzer-disable-all-checks",
      // The explorer bounds loops and merges paths. Dead variables must keep
      // their values, and sweeping them up would be most of the cost.
      "-analyzer-purge=none", "-analyzer-max-loop", "256",
      "-analyzer-disable-retry-exhausted", "-analyzer-inline-max-stack-depth",
      "16"};
  for (const char *Setting :
       {"ipa=inlining", "eagerly-assume=false", "faux-bodies=false",
        "c++-container-inlining=true", "max-times-inline-large=100000",
        "graph-trim-interval=0", "cfg-expand-default-aggr-inits=true"})
    Arguments.insert(Arguments.end(), {"-analyzer-config", Setting});
  auto Invocation = std::make_shared<CompilerInvocation>();
  CompilerInvocation::CreateFromArgs(*Invocation, Arguments, Errors);
  return Invocation;
}

} // namespace

report::Results analyzePaths(ASTContext &Context, Preprocessor &Macros,
                             const program::UnitPlan &Plan,
                             const program::Options &Settings) {
  if (Plan.Questions.empty() ||
      Context.getDiagnostics().hasUncompilableErrorOccurred())
    return {};
  facts::Naming Names(Context);
  Callees Code(Names, Plan.Callees);
  Reporter Reports(Context, Names, Plan, Settings);
  Definitions Unit(Context);
  SmallVector<const FunctionDecl *> Asked;
  for (const FunctionDecl *Function : Unit.Functions)
    if (Reports.questionAbout(*Function) &&
        has(Code.activityInside(*Function), Activity::Changes))
      Asked.push_back(Function);
  if (Asked.empty())
    return {};

  std::unique_ptr<CompilerInstance> Compiler =
      makeCompiler(makeInvocation(Context.getDiagnostics()));
  Compiler->setASTContext(&Context);
  AnalyzerOptions &Options = Compiler->getAnalyzerOpts();
  cross_tu::CrossTranslationUnitContext OtherUnits(*Compiler);
  Session Shared{Context, Names, Code, Reports};
  CheckerManager Checkers(Context, Options, Macros);
  registerCallChecker(Checkers, Shared);
  registerConditionChecker(Checkers, Shared);
  registerStorageChecker(Checkers, Shared);
  AnalysisManager Manager(Context, Macros, {}, CreateRegionStoreManager,
                          CreateRangeConstraintManager, &Checkers, Options);

  for (const FunctionDecl *Function : Asked) {
    Shared.Current.emplace();
    ExprEngine Engine(OtherUnits, Manager, nullptr, &Shared.Inlining,
                      ExprEngine::Inline_Regular);
    bool Complete = Explorer(Shared, Engine, Unit.GlobalsWithDestructors)
                        .explore(*Function);
    Reports.finishFunction(*Function, Code, Complete);
  }
  return Reports.takeResults();
}

} // namespace mpilint::path
