#include "tidy/FileAnalysis.h"

#include "checkers/config/Silence.h"
#include "checkers/config/SummaryStore.h"
#include "checkers/facts/lower/Lowering.h"
#include "checkers/report/Text.h"
#include "checkers/rules/Analysis.h"
#include "rewriter/Rewriter.h"
#include "tidy/HostBuild.h"

using namespace llvm;
using namespace clang;

namespace mpilint::tidy {

std::string mainFilePath(const SourceManager &Sources) {
  SmallString<256> Path = Sources.getFilename(
      Sources.getLocForStartOfFile(Sources.getMainFileID()));
  Sources.getFileManager().makeAbsolutePath(Path);
  sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  return Path.str().str();
}

Expected<config::Configuration> configurationOf(const SourceManager &Sources) {
  // Read afresh, since an editor outlives changes to the files.
  config::Configurations OnDisk;
  auto Found = OnDisk.forFile(mainFilePath(Sources));
  if (!Found)
    return Found.takeError();
  return *Found;
}

static void addFixes(ASTContext &Context, Preprocessor &Macros,
                     const facts::Unit &Facts, const ownership::UnitPlan &Plan,
                     Fixes Wanted, MutableArrayRef<report::Finding> Findings) {
  auto Attach = [&](MutableArrayRef<report::Finding> Group) {
    rewriter::attachFixes(Context, Macros, Plan, {.Units = Facts},
                          report::Safety::Safe, Group);
  };
  if (Wanted == Fixes::Together && !Findings.empty())
    Attach(Findings);
  if (Wanted == Fixes::Separately)
    for (report::Finding &Each : Findings)
      Attach(Each);
}

Expected<report::Results> analyzeFile(ASTContext &Context, Preprocessor &Macros,
                                      const config::Configuration &Settings,
                                      Fixes Wanted, Counts Tally,
                                      path::Pace Speed) {
  report::Results All;
  std::vector<report::Finding> &Findings = All.Findings;
  if (Context.getDiagnostics().hasUncompilableErrorOccurred())
    return All;

  facts::Unit Facts = facts::lowerUnit(Context);
  link::Options Asked = Settings.Analysis;
  Asked.ProvesSites = Tally == Counts::Wanted;
  ownership::Analysis Whole = rules::analyze(
      Facts, link::View::Partial, Asked,
      config::freshSummaries(Facts, hostBuildOf(Macros, Facts.File.text())));
  All = std::move(Whole.Results);
  const ownership::UnitPlan &Plan = Whole.Plans.front();
  if (!Plan.Questions.empty()) {
    report::Results OnPaths =
        path::analyzePaths(Context, Macros, Plan, Settings.Analysis, Speed);
    append_range(Findings, OnPaths.Findings);
    append_range(All.Verdicts, OnPaths.Verdicts);
  }
  report::sortAndMerge(Findings);

  // Before the fixes, or one that is shared would mend a silenced finding too.
  erase_if(Findings, [&](const report::Finding &Each) {
    return !config::isWanted(Each, Settings);
  });
  if (Findings.empty())
    return All;
  const SourceManager &Sources = Context.getSourceManager();
  config::Overlays Unsaved = {
      {Facts.File.str(), Sources.getBufferData(Sources.getMainFileID()).str()}};
  if (Error Problem = config::dropNoLint(Findings, Unsaved,
                                         config::findMacroCalls(Context)))
    return Problem;

  addFixes(Context, Macros, Facts, Plan, Wanted, Findings);
  return All;
}

SourceLocation startOf(StringRef Path, const SourceManager &Sources) {
  OptionalFileEntryRef File = Sources.getFileManager().getOptionalFileRef(Path);
  if (!File)
    return {};
  return Sources.getLocForStartOfFile(Sources.translateFile(*File));
}

SourceLocation locate(const report::Location &Where,
                      const SourceManager &Sources) {
  SourceLocation Start = startOf(Where.File, Sources);
  if (Start.isInvalid() || !Where.Line)
    return {};
  return Sources.translateLineCol(Sources.getFileID(Start), Where.Line,
                                  std::max(Where.Column, 1u));
}

std::string textOf(const report::Note &Step, SourceLocation Shown) {
  if (Shown.isValid() || Step.Where.File.empty())
    return report::oneLine(Step.Message);
  return report::oneLine(formatv("{0} (at {1}:{2})", Step.Message,
                                 Step.Where.File, Step.Where.Line)
                             .str());
}

} // namespace mpilint::tidy
