// The findings are complete before the analyzer hears of them, so they go
// straight to its writers of HTML, SARIF and text.

#include "tidy/plugin/AnalyzerChecker.h"
#include "tidy/FileAnalysis.h"
#include "tidy/ScanJournal.h"

#include "clang/StaticAnalyzer/Core/PathSensitive/AnalysisManager.h"
#include "clang/StaticAnalyzer/Frontend/CheckerRegistry.h"

using namespace llvm;
using namespace clang;
using namespace clang::ento;

namespace mpilint::tidy {
namespace {

struct RulesChecker : Checker<check::ASTDecl<TranslationUnitDecl>> {
  void checkASTDecl(const TranslationUnitDecl *Unit, AnalysisManager &Manager,
                    BugReporter &Reporter) const;
};

} // namespace

/// Reports are told apart, and listed, by the function that they are in.
static const Decl *functionAt(SourceLocation Where, const DeclContext &Scope) {
  const SourceManager &Sources = Scope.getParentASTContext().getSourceManager();
  for (const Decl *Each : Scope.decls()) {
    if (!isa<DeclContext, RedeclarableTemplateDecl>(Each))
      continue;
    CharSourceRange Range = Sources.getExpansionRange(Each->getSourceRange());
    if (Range.isInvalid() ||
        !Sources.isPointWithin(Where, Range.getBegin(), Range.getEnd()))
      continue;
    if (const auto *Template = dyn_cast<RedeclarableTemplateDecl>(Each))
      Each = Template->getTemplatedDecl();
    if (isa<FunctionDecl>(Each))
      return Each;
    if (const auto *Inner = dyn_cast<DeclContext>(Each))
      if (const Decl *Found = functionAt(Where, *Inner))
        return Found;
  }
  return nullptr;
}

static std::unique_ptr<PathDiagnostic>
describe(const report::Finding &Found, SourceLocation Where,
         const TranslationUnitDecl &Unit) {
  const SourceManager &Sources = Unit.getASTContext().getSourceManager();
  StringRef Rule = report::traitsOf(Found.Id).Name;
  const Decl *Function = functionAt(Where, Unit);
  auto Report = std::make_unique<PathDiagnostic>(
      Rule, Function, Rule, Found.Message, Found.Message, "MPI",
      PathDiagnosticLocation(), nullptr, Function,
      std::make_unique<FilesToLineNumsMap>());
  auto Place = [&](SourceLocation At) {
    Report->getExecutedLines()[Sources.getFileID(At)].insert(
        Sources.getSpellingLineNumber(At));
    return PathDiagnosticLocation(At, Sources);
  };

  for (const report::Note &Step : Found.Notes) {
    SourceLocation At = locate(Step.Where, Sources);
    PathDiagnosticLocation Shown = Place(At.isValid() ? At : Where);
    std::string Text = textOf(Step, At);
    if (Found.NotesArePath)
      Report->getMutablePieces().push_back(
          std::make_shared<PathDiagnosticEventPiece>(Shown, Text));
    else
      Report->getMutablePieces().push_back(
          std::make_shared<PathDiagnosticNotePiece>(Shown, Text));
  }
  Report->setEndOfPath(
      std::make_shared<PathDiagnosticEventPiece>(Place(Where), Found.Message));
  return Report;
}

static Error analyse(const TranslationUnitDecl &Unit, AnalysisManager &Manager,
                     Preprocessor &Macros) {
  const SourceManager &Sources = Manager.getSourceManager();
  Expected<config::Configuration> Settings = configurationOf(Sources);
  if (!Settings)
    return Settings.takeError();
  auto Findings =
      analyzeFile(Manager.getASTContext(), Macros, *Settings, Fixes::None);
  if (!Findings)
    return Findings.takeError();
  for (const report::Finding &Found : *Findings)
    if (SourceLocation Where = locate(Found.Where, Sources); Where.isValid())
      for (const auto &Writer : Manager.getPathDiagnosticConsumers())
        Writer->HandlePathDiagnostic(describe(Found, Where, Unit));
  StringRef File =
      Sources.getFileEntryRefForID(Sources.getMainFileID())->getName();
  return errorCodeToError(record(Event::Analysed, File));
}

void RulesChecker::checkASTDecl(const TranslationUnitDecl *Unit,
                                AnalysisManager &Manager, BugReporter &) const {
  DiagnosticsEngine &Engine = Manager.getASTContext().getDiagnostics();
  if (Error Problem = analyse(*Unit, Manager, Manager.getPreprocessor()))
    Engine.Report(Engine.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
        << toString(std::move(Problem));
}

} // namespace mpilint::tidy

// The analyzer looks up these two names in each plugin.
extern "C" const char clang_analyzerAPIVersionString[] =
    CLANG_ANALYZER_API_VERSION_STRING;

extern "C" void clang_registerCheckers(CheckerRegistry &Registry) {
  Registry.addChecker<mpilint::tidy::RulesChecker>(
      mpilint::tidy::CheckerName,
      "Find leaked MPI handles, unreceived messages and unread info keys", "");
}
