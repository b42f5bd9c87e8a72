// Runs once for each compiler command of a build under `mpilint scan-build`.

#include "BuildInfo.h"
#include "checkers/config/Compilers.h"
#include "checkers/config/Flags.h"
#include "driver/Commands.h"
#include "driver/OutputFile.h"
#include "driver/ScanBuild.h"
#include "tidy/ScanJournal.h"

#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace mpilint::driver {

static bool compiles(ArrayRef<std::string> Flags) {
  return none_of(Flags, [](StringRef Flag) {
    return is_contained({"-E", "-M", "-MM", "-###", "-cc1", "--analyze"}, Flag);
  });
}

/// A program that configure, CMake or Meson compiles to test the compiler.
static bool isProbe(StringRef File) {
  static const Regex Probe(
      "/(conftest[^/]*|CMakeFiles/(CMakeTmp|CMakeScratch|FindMPI|[0-9.]+)/.*|"
      "Modules/(CMake[^/]*|FindMPI/.*)|meson-private/.*)$");
  SmallString<256> Path = File;
  sys::fs::make_absolute(Path);
  SmallString<256> Folder;
  sys::fs::current_path(Folder);
  return Probe.match(Path) || Probe.match((Folder + "/").str());
}

static void runAnalyzer(const Source &Input) {
  // ccc-analyzer first runs the real compiler, which here runs by itself.
  setenv("CCC_CC", "true", /*replace=*/1);
  setenv("CCC_CXX", "true", /*replace=*/1);
  // Clang's driver applies these edits, silently because of the #.
  if (!std::getenv(StockCheckersVariable))
    setenv("CCC_OVERRIDE_OPTIONS", "# +--analyzer-no-default-checks",
           /*replace=*/1);
  std::string Analyzer = MPILINT_LLVM_TOOLS_DIR "/../libexec/";
  Analyzer +=
      Input.Arguments.front() == "clang" ? "ccc-analyzer" : "c++-analyzer";
  SmallVector<StringRef> Command = {Analyzer, "-c"};
  append_range(Command, drop_begin(Input.Arguments));
  // This also lifts the errors that GCC only warns of.
  Command.push_back("-Wno-everything");
  std::string Problem;
  if (sys::ExecuteAndWait(Analyzer, Command, std::nullopt, {}, 0, 0, &Problem) <
      0)
    fail("cannot run " + Analyzer + ": " + Problem);
}

static ExitStatus noteCompiled(StringRef File, StringRef Reports) {
  tidy::JournalEntries Entries;
  Entries.addPath(tidy::Event::Compiled, File);
  Entries.addPath(tidy::Event::ReportsIn, Reports);
  if (std::error_code Problem = Entries.record())
    return fail("cannot record the analysis of " + File + ": " +
                Problem.message());
  return Clean;
}

ExitStatus analyseCommand(ArrayRef<std::string> Given) {
  const char *Reports = std::getenv(tidy::ReportsVariable);
  if (Given.empty() || !Reports)
    return fail(Twine(tidy::HookOption) + " is for mpilint's own use");
  for (const std::string &Each : Given)
    if (Each.starts_with('@') && isStream(StringRef(Each).drop_front())) {
      fail(Each + " is a pipe, which only the compiler can read");
      return noteCompiled(Each, Reports);
    }
  std::vector<std::string> Command;
  if (Error Problem = config::expandResponseFiles(Given, resolvePath("."))
                          .moveInto(Command))
    return fail(std::move(Problem));
  if (!compiles(Command))
    return Clean;

  config::SortedFlags Sorted =
      config::sortFlags(ArrayRef(Command).drop_front());
  for (const std::string &File : Sorted.Inputs) {
    if ((Sorted.Language.empty() && languageOfFile(File) != Language::COrCxx) ||
        !sys::fs::is_regular_file(File) || isProbe(File))
      continue;
    Expected<Translation> Translated = config::translate(File, ".", Command);
    if (!Translated)
      return fail(Translated.takeError());
    if (Translated->Written != Language::COrCxx ||
        Translated->Command.Kernels != config::Toolkit::None)
      continue;
    if (noteCompiled(File, Reports) != Clean)
      return Failed;
    runAnalyzer(Translated->Command);
  }
  return Clean;
}

} // namespace mpilint::driver
