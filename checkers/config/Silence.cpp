#include "checkers/config/Silence.h"

#include "clang-tidy/NoLintDirectiveHandler.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Tooling/Core/Diagnostic.h"

using namespace llvm;
using namespace clang;

namespace mpilint::config {
namespace {

/// clang-tidy's handler judges only a diagnostic that is being reported.
class NoLintJudge : DiagnosticConsumer {
public:
  NoLintJudge(StringRef Path, StringRef Text) : File(Path, Text) {
    File.get().getDiagnostics().setClient(this, /*ShouldOwnClient=*/false);
  }

  bool silences(const report::Finding &Found) {
    SourceManager &Sources = File.get();
    DiagnosticsEngine &Engine = Sources.getDiagnostics();
    Rule = report::traitsOf(Found.Id).Name;
    Engine.Report(Sources.translateLineCol(Sources.getMainFileID(),
                                           Found.Where.Line, /*Col=*/1),
                  Engine.getCustomDiagID(DiagnosticsEngine::Warning, "probe"));
    return Silenced;
  }

  Error takeMistakes() {
    Error All = Error::success();
    SourceManager &Sources = File.get();
    for (const tooling::Diagnostic &Each : Mistakes)
      All = joinErrors(std::move(All),
                       createStringError(formatv(
                           "{0}:{1}: {2}", Each.Message.FilePath,
                           Sources.getLineNumber(Sources.getMainFileID(),
                                                 Each.Message.FileOffset),
                           Each.Message.Message)));
    return All;
  }

private:
  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Probe) override {
    Silenced = Handler.shouldSuppress(Level, Probe, Rule, Mistakes,
                                      /*AllowIO=*/true,
                                      /*EnableNoLintBlocks=*/true);
  }

  SourceManagerForFile File;
  tidy::NoLintDirectiveHandler Handler;
  SmallVector<tooling::Diagnostic, 0> Mistakes;
  StringRef Rule;
  bool Silenced = false;
};

struct ScannedFile {
  std::string Text;
  /// Null for a file with no NOLINT in it.
  std::unique_ptr<NoLintJudge> Judge;
};

} // namespace

bool isWanted(const report::Finding &Found, const Configuration &Settings) {
  if (Found.Leaked &&
      Settings.Analysis.IgnoredKinds.contains(Found.Leaked->Kind))
    return false;
  return Settings.Analysis.enabled(Found.Id) &&
         !Settings.excludes(Found.Where.File);
}

Error dropNoLint(std::vector<report::Finding> &Findings,
                 const Overlays &Edited) {
  std::map<std::string, ScannedFile> Files;
  erase_if(Findings, [&](const report::Finding &Found) {
    const std::string &Path = Found.Where.File;
    auto [Entry, IsNew] = Files.try_emplace(Path);
    ScannedFile &File = Entry->second;
    if (IsNew) {
      if (auto Overlay = Edited.find(Path); Overlay != Edited.end())
        File.Text = Overlay->second;
      else if (auto Buffer = MemoryBuffer::getFile(Path))
        File.Text = (*Buffer)->getBuffer();
      if (StringRef(File.Text).contains("NOLINT"))
        File.Judge = std::make_unique<NoLintJudge>(Path, File.Text);
    }
    return File.Judge && Found.Where.Line && File.Judge->silences(Found);
  });
  Error Mistakes = Error::success();
  for (auto &[Path, File] : Files)
    if (File.Judge)
      Mistakes = joinErrors(std::move(Mistakes), File.Judge->takeMistakes());
  return Mistakes;
}

} // namespace mpilint::config
