// A clang-tidy check for each static rule. They share one analysis of the file.

#include "tidy/Checks.h"
#include "checkers/config/OptionTable.h"
#include "checkers/report/Text.h"
#include "tidy/FileAnalysis.h"

#include "clang-tidy/ClangTidyCheck.h"
#include "clang-tidy/ClangTidyModule.h"
#if LLVM_VERSION_MAJOR < 22
#include "clang-tidy/ClangTidyModuleRegistry.h"
#endif

using namespace llvm;
using namespace clang;
using namespace clang::tidy;

namespace mpilint::tidy {
namespace {

/// What the checks of one file share.
struct Session {
  std::set<report::Rule> Enabled;
  Preprocessor *Macros = nullptr;
  bool Analysed = false;
  std::vector<report::Finding> Findings;
};

class RuleCheck : public ClangTidyCheck {
public:
  RuleCheck(report::Rule Id, StringRef Name, ClangTidyContext *Host)
      : ClangTidyCheck(Name, Host), Id(Id), Host(*Host) {}

  void registerPPCallbacks(const SourceManager &, Preprocessor *Macros,
                           Preprocessor *) override;
  void registerMatchers(ast_matchers::MatchFinder *Finder) override {
    Finder->addMatcher(ast_matchers::translationUnitDecl(), this);
  }
  void check(const ast_matchers::MatchFinder::MatchResult &Result) override;
  void storeOptions(ClangTidyOptions::OptionMap &Stored) override;

private:
  Expected<config::Configuration> settings(const SourceManager &Sources) const;
  Error analyse(ASTContext &Context);
  void show(const report::Finding &Found, const SourceManager &Sources);

  report::Rule Id;
  ClangTidyContext &Host;
  std::shared_ptr<Session> Shared;
};

struct Module : ClangTidyModule {
  void addCheckFactories(ClangTidyCheckFactories &Factories) override {
    for (const report::RuleTraits &Each : report::allRules())
      if (Each.Static)
        Factories.registerCheckFactory(
            Each.Name, [Id = Each.Id](StringRef Name, ClangTidyContext *Host) {
              return std::make_unique<RuleCheck>(Id, Name, Host);
            });
  }

  /// Loading the plugin is enough, unless the user's list starts with -*.
  ClangTidyOptions getModuleOptions() override {
    ClangTidyOptions Defaults;
    Defaults.Checks = "mpilint-*";
    return Defaults;
  }
};

} // namespace

static ClangTidyModuleRegistry::Add<Module>
    Registration("mpilint-module", "Adds mpilint's checks for MPI programs.");

void RuleCheck::registerPPCallbacks(const SourceManager &, Preprocessor *Macros,
                                    Preprocessor *) {
  // A host sets up all the checks of one file in a row, on one thread.
  static thread_local std::weak_ptr<Session> Latest;
  Shared = Latest.lock();
  if (!Shared || Shared->Macros != Macros || Shared->Analysed) {
    Latest = Shared = std::make_shared<Session>();
    Shared->Macros = Macros;
  }
  Shared->Enabled.insert(Id);
}

// --dump-config and --verify-config know only the options that checks store.
void RuleCheck::storeOptions(ClangTidyOptions::OptionMap &Stored) {
  for (StringRef Name : config::optionNames())
    if (Host.getOptions().CheckOptions.contains(Name))
      Stored[Name] = Host.getOptions().CheckOptions.lookup(Name);
}

/// The host's command line and its own files lie over the .clang-tidy.
Expected<config::Configuration>
RuleCheck::settings(const SourceManager &Sources) const {
  Expected<config::Configuration> Result = configurationOf(Sources);
  if (!Result)
    return Result;
  const ClangTidyOptions &Given = Host.getOptions();
  if (Error Problem = config::checkRuleNames(Given.Checks.value_or("")))
    return Problem;
  SmallString<256> Folder;
  sys::fs::current_path(Folder);
  for (const auto &[Name, Option] : Given.CheckOptions) {
    auto Written = Result->Written.find(Name.str());
    if (Name.starts_with("mpilint") &&
        (Written == Result->Written.end() || Written->second != Option.Value))
      if (Error Problem =
              config::setOption(*Result, Name, Option.Value, Folder))
        return Problem;
  }

  std::set<report::Rule> &Disabled = Result->Analysis.DisabledRules;
  if (!std::getenv(RulesByDefaultVariable))
    Disabled.clear();
  for (const report::RuleTraits &Each : report::allRules())
    if (!Shared->Enabled.contains(Each.Id))
      Disabled.insert(Each.Id);
  return Result;
}

Error RuleCheck::analyse(ASTContext &Context) {
  Expected<config::Configuration> Settings =
      settings(Context.getSourceManager());
  if (!Settings)
    return Settings.takeError();
  bool InEditor = areDiagsSelfContained();
  auto Found = analyzeFile(
      Context, *Shared->Macros, *Settings,
      InEditor ? Fixes::Separately : Fixes::Together, Counts::Unwanted,
      InEditor ? path::Pace::Typing : path::Pace::Thorough);
  if (!Found)
    return Found.takeError();
  Shared->Findings = std::move(Found->Findings);
  return Error::success();
}

void RuleCheck::check(const ast_matchers::MatchFinder::MatchResult &Result) {
  const SourceManager &Sources = *Result.SourceManager;
  if (!std::exchange(Shared->Analysed, true))
    if (Error Problem = analyse(*Result.Context))
      diag(Sources.getLocForStartOfFile(Sources.getMainFileID()), "%0",
           DiagnosticIDs::Error)
          << report::plainLines(toString(std::move(Problem)));
  for (const report::Finding &Found : Shared->Findings)
    if (Found.Id == Id)
      show(Found, Sources);
}

/// Empty unless every edit can be made. Edits that touch become one, since
/// clang-tidy refuses two insertions at one place.
static std::vector<FixItHint> hintsFor(const report::Fix &Repair,
                                       const SourceManager &Sources) {
  std::vector<FixItHint> Hints;
  for (const report::Edit &Each : Repair.Edits) {
    SourceLocation Start = startOf(Each.File, Sources);
    if (Start.isInvalid())
      return {};
    SourceLocation Begin = Start.getLocWithOffset(Each.Offset);
    SourceLocation End = Begin.getLocWithOffset(Each.Length);
    if (Hints.empty() || Hints.back().RemoveRange.getEnd() != Begin)
      Hints.push_back(FixItHint::CreateInsertion(Begin, ""));
    Hints.back().RemoveRange.setEnd(End);
    Hints.back().CodeToInsert += Each.Text;
  }
  return Hints;
}

void RuleCheck::show(const report::Finding &Found,
                     const SourceManager &Sources) {
  SourceLocation Where = locate(Found.Where, Sources);
  if (Where.isInvalid())
    return;
  // Messages hold the user's text, so they are never format strings.
  diag(Where, "%0") << report::oneLine(Found.Message)
                    << (Found.Repair ? hintsFor(*Found.Repair, Sources)
                                     : std::vector<FixItHint>());
  for (const report::Note &Step : Found.Notes) {
    SourceLocation At = locate(Step.Where, Sources);
    diag(At.isValid() ? At : Where, "%0", DiagnosticIDs::Note)
        << textOf(Step, At);
  }
}

} // namespace mpilint::tidy
