// Runs once for each compiler command of a build under `mpilint scan-build`.

#include "checkers/config/Flags.h"
#include "driver/ScanBuild.h"
#include "tidy/ScanJournal.h"

#include "clang/Driver/Types.h"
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

/// As -x spells it. Empty for what is not a C or C++ source file.
static StringRef languageOf(StringRef File, StringRef Compiler,
                            StringRef Forced) {
  namespace types = clang::driver::types;
  types::ID Type =
      Forced.empty()
          ? types::lookupTypeForExtension(sys::path::extension(File).substr(1))
          : types::lookupTypeForTypeSpecifier(Forced.str().c_str());
  StringRef Name = sys::path::filename(Compiler);
  if (Type == types::TY_C && Forced.empty() &&
      (Name.contains("++") || Name.contains("icp")))
    return "c++";
  return Type == types::TY_C || Type == types::TY_CXX ? types::getTypeName(Type)
                                                      : "";
}

static void runAnalyzer(StringRef File, StringRef Language,
                        ArrayRef<std::string> Flags) {
  // ccc-analyzer first runs the real compiler, which here runs by itself.
  setenv("CCC_CC", "true", /*replace=*/1);
  setenv("CCC_CXX", "true", /*replace=*/1);
  // Clang's driver applies these edits, silently because of the #.
  if (!std::getenv(StockCheckersVariable))
    setenv("CCC_OVERRIDE_OPTIONS", "# +--analyzer-no-default-checks",
           /*replace=*/1);
  std::string Analyzer = llvmPath(Language == "c" ? "libexec/ccc-analyzer"
                                                  : "libexec/c++-analyzer");
  SmallVector<StringRef> Command = {Analyzer, "-c", "-x", Language};
  append_range(Command, Flags);
  Command.push_back(File);
  std::string Problem;
  if (sys::ExecuteAndWait(Analyzer, Command, std::nullopt, {}, 0, 0, &Problem) <
      0)
    fail("cannot run " + Analyzer + ": " + Problem);
}

ExitStatus analyseCommand(ArrayRef<std::string> Command) {
  const char *Reports = std::getenv("CCC_ANALYZER_HTML");
  if (Command.empty() || !Reports)
    return fail(Twine(tidy::HookOption) + " is for mpilint's own use");
  BumpPtrAllocator Memory;
  SmallVector<const char *> Words;
  for (const std::string &Each : Command.drop_front())
    Words.push_back(Each.c_str());
  if (Error Problem = cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                          .expandResponseFiles(Words))
    return fail(std::move(Problem));
  std::vector<std::string> Flags(Words.begin(), Words.end());
  if (!compiles(Flags))
    return Clean;

  config::SortedFlags Sorted = config::sortFlags(Flags);
  for (const std::string &File : Sorted.Inputs) {
    StringRef Language = languageOf(File, Command.front(), Sorted.Language);
    if (Language.empty() || !sys::fs::is_regular_file(File) || isProbe(File))
      continue;
    std::error_code Problem = record(tidy::Event::Compiled, File);
    if (!Problem)
      Problem = record(tidy::Event::ReportsIn, Reports);
    if (Problem)
      return fail("cannot record the analysis of " + File + ": " +
                  Problem.message());
    runAnalyzer(File, Language, Sorted.Kept);
  }
  return Clean;
}

} // namespace mpilint::driver
