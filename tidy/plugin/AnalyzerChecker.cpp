// The findings are complete before the analyzer hears of them, so they go
// straight to its writers of HTML, SARIF and text.

#include "tidy/plugin/AnalyzerChecker.h"
#include "checkers/report/Text.h"
#include "tidy/FileAnalysis.h"
#include "tidy/ScanJournal.h"

#include "clang/Analysis/IssueHash.h"
#include "clang/Rewrite/Core/HTMLRewrite.h"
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

/// The same in every file that includes the finding.
static std::string identityOf(const report::Finding &Found) {
  return formatv("{0} {1}:{2}:{3} {4}", report::traitsOf(Found.Id).Name,
                 Found.Where.File, Found.Where.Line, Found.Where.Column,
                 Found.Leaked ? static_cast<int>(Found.Leaked->Kind) : -1);
}

/// Whether scan-build's folder has that page, and for another hash.
static bool isPageOfAnother(StringRef Prefix, StringRef Hash) {
  const char *Folder = std::getenv(ReportsVariable);
  if (!Folder)
    return false;
  auto Page = MemoryBuffer::getFile(Folder + ("/report-" + Prefix) + ".html");
  // One that is still being written is most likely this finding's.
  return Page && (*Page)->getBuffer().contains("<!-- BUGMETAEND -->") &&
         !(*Page)->getBuffer().contains(Hash);
}

/// The writer of HTML names a page by six digits of a hash, which leaves out
/// the file and the line, and drops the report if that page exists. The
/// checker's name is in the hash and not on the page, so it can set them apart.
static std::string checkerNameForPage(const report::Finding &Found,
                                      FullSourceLoc Where, const Decl *Function,
                                      const LangOptions &Language,
                                      StringSet<> &Taken) {
  for (std::string Name = identityOf(Found);; Name += '+') {
    SmallString<32> Hash = getIssueHash(
        Where, Name, report::traitsOf(Found.Id).Name, Function, Language);
    StringRef Prefix = Hash.substr(0, 6);
    if (!isPageOfAnother(Prefix, Hash) && Taken.insert(Prefix).second)
      return Name;
  }
}

static std::unique_ptr<PathDiagnostic>
describe(const report::Finding &Found, SourceLocation Where,
         const TranslationUnitDecl &Unit, const PathDiagnosticConsumer &Writer,
         StringSet<> &Pages) {
  const SourceManager &Sources = Unit.getASTContext().getSourceManager();
  StringRef Rule = report::traitsOf(Found.Id).Name;
  const Decl *Function = functionAt(Where, Unit);
  std::string Checker = Rule.str(), Message = report::oneLine(Found.Message),
              Heading = Message;
  // It escapes the text of a step, but nothing in a page's heading.
  bool IsHtml = Writer.getName() == "HTMLDiagnostics";
  if (IsHtml) {
    Checker = checkerNameForPage(Found, FullSourceLoc(Where, Sources), Function,
                                 Unit.getLangOpts(), Pages);
    Heading = html::EscapeText(Message);
  }
  auto Report = std::make_unique<PathDiagnostic>(
      Checker, Function, Rule, Heading, Message, "MPI",
      PathDiagnosticLocation(), nullptr, Function,
      std::make_unique<FilesToLineNumsMap>());
  auto Place = [&](SourceLocation At) {
    Report->getExecutedLines()[Sources.getFileID(At)].insert(
        Sources.getSpellingLineNumber(At));
    return PathDiagnosticLocation(At, Sources);
  };

  for (const report::Note &Step : Found.Notes) {
    SourceLocation At = locate(Step.Where, Sources);
    // Such a writer would drop the whole report.
    if (!Writer.supportsCrossFileDiagnostics() && At.isValid() &&
        Sources.getFileID(At) != Sources.getFileID(Where))
      At = {};
    PathDiagnosticLocation Shown = Place(At.isValid() ? At : Where);
    std::string Text = textOf(Step, At);
    // A note is in the heading too, and a step is not.
    if (Found.NotesArePath ||
        (IsHtml && Text.find_first_of("<&") != std::string::npos))
      Report->getMutablePieces().push_back(
          std::make_shared<PathDiagnosticEventPiece>(Shown, Text));
    else
      Report->getMutablePieces().push_back(
          std::make_shared<PathDiagnosticNotePiece>(Shown, Text));
  }
  Report->setEndOfPath(
      std::make_shared<PathDiagnosticEventPiece>(Place(Where), Message));
  return Report;
}

static Error analyse(const TranslationUnitDecl &Unit, AnalysisManager &Manager,
                     Preprocessor &Macros) {
  const SourceManager &Sources = Manager.getSourceManager();
  Expected<config::Configuration> Settings = configurationOf(Sources);
  if (!Settings)
    return Settings.takeError();
  auto Results = analyzeFile(Manager.getASTContext(), Macros, *Settings,
                             Fixes::None, Counts::Wanted, path::Pace::Thorough);
  if (!Results)
    return Results.takeError();
  JournalEntries Entries;
  StringSet<> Pages;
  for (const report::Finding &Found : Results->Findings) {
    SourceLocation Where = locate(Found.Where, Sources);
    if (Where.isInvalid())
      continue;
    Entries.add(Event::Found, identityOf(Found));
    for (const auto &Writer : Manager.getPathDiagnosticConsumers())
      Writer->HandlePathDiagnostic(
          describe(Found, Where, Unit, *Writer, Pages));
  }
  for (const report::Verdict &Each : Results->Verdicts)
    Entries.add(Event::Judged,
                formatv("{0}{1}{2}:{3}:{4}", static_cast<int>(Each.About),
                        static_cast<int>(Each.Result), Each.Where.File,
                        Each.Where.Line, Each.Where.Column));
  Entries.addPath(
      Event::Analysed,
      Sources.getFileEntryRefForID(Sources.getMainFileID())->getName());
  return errorCodeToError(Entries.record());
}

void RulesChecker::checkASTDecl(const TranslationUnitDecl *Unit,
                                AnalysisManager &Manager, BugReporter &) const {
  DiagnosticsEngine &Engine = Manager.getASTContext().getDiagnostics();
  if (Error Problem = analyse(*Unit, Manager, Manager.getPreprocessor()))
    Engine.Report(Engine.getCustomDiagID(DiagnosticsEngine::Error, "%0"))
        << report::plainLines(toString(std::move(Problem)));
}

} // namespace mpilint::tidy

// The analyzer looks up these two names in each plugin.
extern "C" const char clang_analyzerAPIVersionString[] =
    CLANG_ANALYZER_API_VERSION_STRING;

extern "C" void clang_registerCheckers(CheckerRegistry &Registry) {
  Registry.addChecker<mpilint::tidy::RulesChecker>(
      mpilint::tidy::CheckerName,
      "Find hangs, wrong data, lost messages and leaks in MPI programs", "");
}
