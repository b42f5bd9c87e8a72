#include "driver/Parse.h"

#include "BuildInfo.h"
#include "checkers/config/Compatibility.h"
#include "checkers/config/SummaryStore.h"
#include "driver/WatchedFiles.h"

#include "clang/Basic/DiagnosticLex.h"
#include "clang/Driver/Compilation.h"
#include "clang/Driver/Driver.h"
#include "clang/Driver/ToolChain.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace clang;

namespace mpilint::driver {
namespace {

class ErrorLog : public TextDiagnosticPrinter {
public:
  using TextDiagnosticPrinter::TextDiagnosticPrinter;

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Each) override {
    if (Each.getID() == diag::err_pp_file_not_found && Missing.empty())
      Missing = Each.getArgStdStr(0);
    if (Level >= DiagnosticsEngine::Error &&
        Each.getID() != diag::fatal_too_many_errors)
      TextDiagnosticPrinter::HandleDiagnostic(Level, Each);
  }

  std::string advice() const {
    if (Missing == "mpi.h")
      return "mpi.h was not found; load your MPI so that the build's mpicc is "
             "on "
             "the PATH, or add its folder: -- -I/path/to/mpi/include";
    if (!Missing.empty())
      return Missing + " was not found; build the project first if it is "
                       "generated, or add its folder: -- -I/path/to/include";
    return "it does not compile; mend it, or give the flags that its build "
           "uses";
  }

private:
  std::string Missing;
};

class Consumer : public ASTConsumer {
public:
  Consumer(AstReader Read, Preprocessor &Macros) : Read(Read), Macros(Macros) {}

  void HandleTranslationUnit(ASTContext &Context) override {
    if (!Context.getDiagnostics().hasErrorOccurred())
      Read(Context, Macros);
  }

  /// No analysis looks into the standard library's plain functions. Its
  /// templates stay, since they instantiate the user's.
  bool shouldSkipFunctionBody(Decl *Function) override {
    return !Function->isTemplated() &&
           Function->getDeclContext()
               ->getEnclosingNamespaceContext()
               ->isStdNamespace() &&
           Macros.getSourceManager().isInSystemHeader(Function->getLocation());
  }

private:
  AstReader Read;
  Preprocessor &Macros;
};

class Action : public ASTFrontendAction {
public:
  explicit Action(AstReader Read) : Read(Read) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    return std::make_unique<Consumer>(Read, Compiler.getPreprocessor());
  }

  AstReader Read;
};

} // namespace

static constexpr llvm::StringLiteral BorrowedFolder = "/mpilint-gcc-headers";

/// GCC ships these, and Clang's packages may not.
static void borrowGccHeaders(const clang::driver::ToolChain &Tools,
                             vfs::InMemoryFileSystem &Into) {
  if (Tools.getFilePaths().empty())
    return;
  for (StringRef Name :
       {"omp.h", "openacc.h", "quadmath.h", "ISO_Fortran_binding.h"}) {
    std::string Path =
        (Tools.getFilePaths().front() + "/include/" + Name).str();
    // Clang's malloc attribute takes no arguments.
    std::string Text = "#define __malloc__(...) __malloc__\n#include \"" +
                       Path + "\"\n#undef __malloc__\n";
    if (sys::fs::exists(Path))
      Into.addFile(BorrowedFolder + "/" + Name, 0,
                   MemoryBuffer::getMemBufferCopy(Text));
  }
}

static std::shared_ptr<CompilerInvocation>
invocationFor(const Source &Input, DiagnosticsEngine &Diagnostics,
              IntrusiveRefCntPtr<vfs::FileSystem> Disk,
              vfs::InMemoryFileSystem &Memory) {
  std::vector<const char *> Words;
  for (const std::string &Each : Input.Arguments)
    Words.push_back(Each.c_str());
  // -Wno-everything also lifts the errors that GCC only warns of.
  append_range(Words,
               std::array{"-fsyntax-only", "-Wno-everything", "-w",
                          "-fno-spell-checking", "-fno-caret-diagnostics",
                          "-resource-dir=" MPILINT_CLANG_RESOURCE_DIR,
                          "-idirafter", BorrowedFolder.data()});
  clang::driver::Driver Planner(MPILINT_LLVM_TOOLS_DIR "/clang",
                                sys::getDefaultTargetTriple(), Diagnostics,
                                "mpilint", Disk);
  Planner.setCheckInputsExist(false);
  Planner.setProbePrecompiled(false);
  std::unique_ptr<clang::driver::Compilation> Plan(
      Planner.BuildCompilation(Words));
  if (!Plan || Plan->getJobs().empty() || Diagnostics.hasErrorOccurred())
    return nullptr;
  borrowGccHeaders(Plan->getDefaultToolChain(), Memory);
  auto Invocation = std::make_shared<CompilerInvocation>();
  if (!CompilerInvocation::CreateFromArgs(
          *Invocation, Plan->getJobs().begin()->getArguments(), Diagnostics))
    return nullptr;
  Invocation->getFrontendOpts().DisableFree = false;
  Invocation->getFrontendOpts().SkipFunctionBodies = true;
  Invocation->getDependencyOutputOpts() = {};
  Invocation->getDiagnosticOpts().ErrorLimit = 5;
  return Invocation;
}

static void recordFiles(SourceManager &Sources, Reading &Record) {
  std::map<std::string, std::string> Hashes;
  for (const auto &[File, Contents] :
       make_range(Sources.fileinfo_begin(), Sources.fileinfo_end())) {
    SmallString<256> Path = File.getName();
    Sources.getFileManager().makeAbsolutePath(Path);
    std::optional<StringRef> Text = Contents->getBufferDataIfLoaded();
    if (Text && !Path.starts_with(BorrowedFolder))
      Hashes[Path.str().str()] = config::hashContents(*Text);
  }
  for (auto &[Path, Hash] : Hashes) {
    Record.Needs.Files.push_back(Path);
    Record.Hashes.push_back(std::move(Hash));
  }
}

Error parse(const Source &Input, const Overlays &Edited, AstReader Read,
            Reading *Record) {
  if (std::error_code Problem =
          sys::fs::access(Input.File, sys::fs::AccessMode::Exist))
    return createStringError(Problem.message() +
                             "; check the path, or build the project first if "
                             "the file is generated");
  IntrusiveRefCntPtr<vfs::FileSystem> Disk = vfs::createPhysicalFileSystem();
  if (std::error_code Problem =
          Disk->setCurrentWorkingDirectory(Input.Directory))
    return createStringError("cannot enter " + Input.Directory + ": " +
                             Problem.message() +
                             "; make the compilation database again");
  auto Watched = makeIntrusiveRefCnt<WatchedFiles>(Disk, Edited);
  auto Memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  auto Files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(Watched);
  Files->pushOverlay(Memory);

  std::string Errors;
  raw_string_ostream ErrorStream(Errors);
  config::DiagnosticStyle Style;
  Style->IgnoreWarnings = true;
  ErrorLog Log(ErrorStream, Style.get());
  auto Failure = [&] {
    return createStringError(Log.advice() + "\n" + StringRef(Errors).rtrim());
  };
  DiagnosticsEngine Early(new DiagnosticIDs, Style.get(), &Log,
                          /*ShouldOwnClient=*/false);
  std::shared_ptr<CompilerInvocation> Invocation =
      invocationFor(Input, Early, Disk, *Memory);
  if (!Invocation)
    return Failure();

  auto Compiler = config::makeCompiler(std::move(Invocation), Files, Log);
  bool Compiled = false;
  auto RecordAndRead = [&](ASTContext &Context, Preprocessor &Macros) {
    Compiled = true;
    if (Record) {
      recordFiles(Context.getSourceManager(), *Record);
      Watched->fill(Record->Needs);
    }
    Read(Context, Macros);
  };
  Action Parsing(RecordAndRead);
  Compiler->ExecuteAction(Parsing);
  return Compiled ? Error::success() : Failure();
}

} // namespace mpilint::driver
