// Runs before each file in any tool that loads the plugin, and closes two ways
// in which the stock tools would pass with nothing analysed.

#include "tidy/MpiHeader.h"
#include "tidy/plugin/AnalyzerChecker.h"

#include "clang/Frontend/FrontendPluginRegistry.h"
#include "clang/Lex/HeaderSearch.h"

using namespace llvm;
using namespace clang;

namespace mpilint::tidy {

/// A command that names mpicc does not say where mpi.h is. The folders go
/// last, so they change no file that would have compiled without them.
static void findMpiHeader(HeaderSearch &Headers) {
  FileManager &Files = Headers.getFileMgr();
  for (const DirectoryLookup &Each : Headers.search_dir_range())
    if (Files.getOptionalFileRef((Each.getName() + "/mpi.h").str()))
      return;
  for (const std::string &Path : includeFoldersOf("mpicc"))
    if (OptionalDirectoryEntryRef Folder = Files.getOptionalDirectoryRef(Path))
      Headers.AddSystemSearchPath(
          DirectoryLookup(*Folder, SrcMgr::C_System, /*isFramework=*/false));
}

/// First in the list, so that -disable-checker still has its say.
static void enableChecker(AnalyzerOptions &Analyzer) {
  Analyzer.CheckersAndPackages.emplace(Analyzer.CheckersAndPackages.begin(),
                                       CheckerName, true);
}

namespace {

struct SetUp : PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    findMpiHeader(Compiler.getPreprocessor().getHeaderSearchInfo());
    if (Compiler.getFrontendOpts().ProgramAction == frontend::RunAnalysis &&
        !Compiler.getFrontendOpts().Plugins.empty())
      enableChecker(Compiler.getAnalyzerOpts());
    return std::make_unique<ASTConsumer>();
  }
};

} // namespace

static FrontendPluginRegistry::Add<SetUp>
    Registration("mpilint", "finds mpi.h and enables mpilint's checker");

} // namespace mpilint::tidy
