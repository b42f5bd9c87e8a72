#include "checkers/path/PathAnalysis.h"

#include "checkers/path/Reporter.h"
#include "checkers/path/explore/Explorer.h"

#include "clang/AST/ODRHash.h"
#include "clang/CrossTU/CrossTranslationUnit.h"

namespace mpilint::path {
namespace {

/// In statements evaluated, for one function.
constexpr unsigned LargestBudget = 160'000, BudgetWhileTyping = 16'000,
                   BudgetForRetry = 4'000;

/// It stays the same when the function moves.
size_t digestOf(const FunctionDecl &Function) {
  ODRHash Digest;
  Digest.AddFunctionDecl(&Function);
  Digest.AddStmt(Function.getBody());
  return Digest.CalculateHash();
}

/// The analyzer's options, by way of its own parser, which fills the defaults.
std::shared_ptr<CompilerInvocation> makeInvocation(DiagnosticsEngine &Errors) {
  std::vector<const char *> Arguments = {
      "-analyze", "-analyzer-disable-all-checks",
      // The explorer bounds loops and merges paths. Dead variables must keep
      // their values, and sweeping them up would be most of the cost.
      "-analyzer-purge=none", "-analyzer-max-loop", "256",
      "-analyzer-disable-retry-exhausted", "-analyzer-inline-max-stack-depth",
      "16",
      // Without this, Clang 20 and later never assume a third pass of a loop.
      "-analyzer-config", "widen-loops=true"};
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
                             const ownership::UnitPlan &Plan,
                             const link::Options &Settings, Pace Wanted) {
  if (Plan.Questions.empty() ||
      Context.getDiagnostics().hasUncompilableErrorOccurred())
    return {};
  facts::Naming Names(Context);
  Callees Code(Names, Plan.Callees);
  Reporter Reports(Context, Names, Plan, Settings);
  Definitions Unit(Context);
  if (Settings.enabled(report::Rule::PendingBuffer))
    for (const FunctionDecl *Function : Unit.functions())
      if (Reports.questionAbout(*Function))
        Code.noteBufferUses(*Function);
  SmallVector<const FunctionDecl *> Asked;
  for (const FunctionDecl *Function : Unit.functions())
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
  Session Shared{Context, Names, Unit, Code, Reports};
  CheckerManager Checkers(Context, Options, Macros);
  // These come first, to see a call or a return before it changes the handles.
  if (Settings.enabled(report::Rule::RmaEpoch))
    registerRmaEpochChecker(Checkers, Shared);
  if (Settings.enabled(report::Rule::PendingBuffer))
    registerPendingBufferChecker(Checkers, Shared);
  registerCallChecker(Checkers, Shared);
  registerConditionChecker(Checkers, Shared);
  registerStorageChecker(Checkers, Shared);
  registerThreadChecker(Checkers, Shared);
  AnalysisManager Manager(Context, Macros, {}, CreateRegionStoreManager,
                          CreateRangeConstraintManager, &Checkers, Options);

  // The digest of each function that used up its budget and showed nothing.
  // clangd has a thread for each open file.
  static thread_local llvm::DenseMap<facts::Symbol, size_t> Fruitless;
  bool Typing = Wanted == Pace::Typing;
  for (const FunctionDecl *Function : Asked) {
    facts::Symbol Id = Names.symbolOf(*Function);
    unsigned Budget = Typing ? BudgetWhileTyping : LargestBudget;
    size_t Digest = Typing ? digestOf(*Function) : 0;
    if (auto Last = Fruitless.find(Id); Typing && Last != Fruitless.end()) {
      if (Last->second == Digest)
        continue;
      Fruitless.erase(Last);
      Budget = BudgetForRetry;
    }
    size_t FoundBefore = Reports.findingCount();
    Shared.Current.emplace();
    ExprEngine Engine(OtherUnits, Manager, nullptr, &Shared.Inlining,
                      ExprEngine::Inline_Regular);
    bool Complete = Explorer(Shared, Engine).explore(*Function, Budget);
    for (const StateKeeper *Each : Shared.Keepers)
      Each->endFunction(Complete);
    Reports.finishFunction(*Function, Code, Complete);
    if (Typing && !Complete && Reports.findingCount() == FoundBefore)
      Fruitless[Id] = Digest;
  }
  return Reports.takeResults();
}

} // namespace mpilint::path
