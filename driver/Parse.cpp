#include "driver/Parse.h"

#include "BuildInfo.h"
#include "checkers/config/Compatibility.h"
#include "checkers/config/SummaryStore.h"
#include "driver/WatchedFiles.h"

#include "clang/Basic/DiagnosticLex.h"
#include "clang/Driver/Compilation.h"
#include "clang/Driver/Driver.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "llvm/Support/FileUtilities.h"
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

  std::string advice(const Source &Input) const {
    if (StringRef Advice = config::adviceOnToolkit(Input.Kernels, Missing);
        !Advice.empty())
      return Advice.str();
    if (!Missing.empty() && !Input.WrapperProblem.empty())
      return Input.WrapperProblem + ", so " + Missing +
             " was not found; load the build's MPI, or add the header's "
             "folder: -- -I/path/to/include";
    if (Missing == "mpi.h")
      return "mpi.h was not found; load your MPI so that the build's mpicc is "
             "on the PATH, or add its folder: -- -I/path/to/mpi/include";
    if (!Missing.empty())
      return Missing + " was not found; build the project first if it is "
                       "generated, or add its folder: -- -I/path/to/include";
    return "it does not compile; mend it, or give the flags that its build "
           "uses";
  }

private:
  std::string Missing;
};

/// The marks are those of config/headers/mpilint-device.h.
bool runsOnlyOnDevice(const Decl &Declared) {
  const Decl *Function = Declared.getAsFunction();
  if (!Function)
    return false;
  auto IsMarked = [&](StringRef Mark) {
    return any_of(Function->specific_attrs<AnnotateAttr>(),
                  [&](const AnnotateAttr *Each) {
                    return Each->getAnnotation() == Mark;
                  });
  };
  return Function->hasAttr<CUDAGlobalAttr>() ||
         (IsMarked("mpilint-device") && !IsMarked("mpilint-host"));
}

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
    if (Macros.getLangOpts().CUDA && runsOnlyOnDevice(*Function))
      return true;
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

/// Leaves the bodies of the standard library's templates unparsed until they
/// are instantiated, which few are.
class LazyLibrary : public PPCallbacks {
public:
  explicit LazyLibrary(CompilerInstance &Compiler) : Compiler(Compiler) {}

  void FileChanged(SourceLocation Where, FileChangeReason,
                   SrcMgr::CharacteristicKind Kind, FileID) override {
    Compiler.getLangOpts().DelayedTemplateParsing =
        SrcMgr::isSystem(Kind) &&
        Compiler.getSourceManager().getFilename(Where).contains(
            "/include/c++/");
  }

private:
  CompilerInstance &Compiler;
};

class Action : public ASTFrontendAction {
public:
  explicit Action(AstReader Read) : Read(Read) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    // Clang does not support late parsing beside concepts and modules.
    if (const LangOptions &Language = Compiler.getLangOpts();
        Language.CPlusPlus && !Language.CPlusPlus20 &&
        !Language.DelayedTemplateParsing)
      Compiler.getPreprocessor().addPPCallbacks(
          std::make_unique<LazyLibrary>(Compiler));
    return std::make_unique<Consumer>(Read, Compiler.getPreprocessor());
  }

  AstReader Read;
};

} // namespace

static constexpr llvm::StringLiteral ModuleFolder = "/mpilint-modules";

static std::shared_ptr<CompilerInvocation>
invocationFor(ArrayRef<std::string> Arguments, DiagnosticsEngine &Diagnostics,
              IntrusiveRefCntPtr<vfs::FileSystem> Disk) {
  std::vector<const char *> Words;
  for (const std::string &Each : Arguments)
    Words.push_back(Each.c_str());
  // -Wno-everything also lifts the errors that GCC only warns of.
  append_range(Words,
               std::array{"-fsyntax-only", "-Wno-everything", "-w",
                          "-fno-spell-checking", "-fno-caret-diagnostics",
                          "-resource-dir=" MPILINT_CLANG_RESOURCE_DIR});
  clang::driver::Driver Planner(MPILINT_LLVM_TOOLS_DIR "/clang",
                                sys::getDefaultTargetTriple(), Diagnostics,
                                "mpilint", Disk);
  Planner.setCheckInputsExist(false);
  Planner.setProbePrecompiled(false);
  std::unique_ptr<clang::driver::Compilation> Plan(
      Planner.BuildCompilation(Words));
  if (!Plan || Plan->getJobs().empty() || Diagnostics.hasErrorOccurred())
    return nullptr;
  auto Invocation = std::make_shared<CompilerInvocation>();
  if (!CompilerInvocation::CreateFromArgs(
          *Invocation, Plan->getJobs().begin()->getArguments(), Diagnostics))
    return nullptr;
  Invocation->getFrontendOpts().DisableFree = false;
  Invocation->getDependencyOutputOpts() = {};
  Invocation->getDiagnosticOpts().ErrorLimit = 5;
  return Invocation;
}

namespace {

/// Compiles a source, and before it the modules that it imports.
class FrontEnd {
public:
  FrontEnd(const Source &Input, const Overlays &Edited)
      : Input(Input), Watched(makeIntrusiveRefCnt<WatchedFiles>(Disk, Edited)),
        Files(makeIntrusiveRefCnt<vfs::OverlayFileSystem>(Watched)) {
    Files->pushOverlay(Memory);
    Style->IgnoreWarnings = true;
    Log.emplace(ErrorStream, Style.get());
  }

  Error import(const ModuleInterface &Module);
  Error read(AstReader Read, Reading *Record);

private:
  Expected<std::unique_ptr<CompilerInstance>>
  compilerFor(StringRef Directory, ArrayRef<std::string> Arguments);
  void hashFiles(SourceManager &Sources);
  Error failure() const {
    return createStringError(Log->advice(Input) + "\n" +
                             StringRef(Errors).rtrim());
  }

  const Source &Input;
  IntrusiveRefCntPtr<vfs::FileSystem> Disk = vfs::createPhysicalFileSystem();
  IntrusiveRefCntPtr<WatchedFiles> Watched;
  IntrusiveRefCntPtr<vfs::InMemoryFileSystem> Memory =
      makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  IntrusiveRefCntPtr<vfs::OverlayFileSystem> Files;

  std::string Errors;
  raw_string_ostream ErrorStream{Errors};
  config::DiagnosticStyle Style;
  std::optional<ErrorLog> Log;

  /// The path in memory of each module that is compiled.
  std::map<std::string, std::string, std::less<>> Modules;
  std::map<std::string, std::string> Hashes;
};

} // namespace

Expected<std::unique_ptr<CompilerInstance>>
FrontEnd::compilerFor(StringRef Directory, ArrayRef<std::string> Arguments) {
  if (std::error_code Problem = Files->setCurrentWorkingDirectory(Directory))
    return createStringError("cannot enter " + Directory + ": " +
                             Problem.message() +
                             "; make the compilation database again");
  DiagnosticsEngine Early(new DiagnosticIDs, Style.get(), &*Log,
                          /*ShouldOwnClient=*/false);
  std::shared_ptr<CompilerInvocation> Invocation =
      invocationFor(Arguments, Early, Disk);
  if (!Invocation)
    return failure();
  Invocation->getHeaderSearchOpts().PrebuiltModuleFiles = Modules;
  // Through the driver, this would bring in headers that fit few toolkits.
  if (Input.Kernels != config::Toolkit::None) {
    Invocation->getLangOpts().CUDA = true;
    Invocation->getLangOpts().CUDAHostDeviceConstexpr = false;
  }
  return config::makeCompiler(std::move(Invocation), Files, *Log);
}

void FrontEnd::hashFiles(SourceManager &Sources) {
  for (const auto &[File, Contents] :
       make_range(Sources.fileinfo_begin(), Sources.fileinfo_end())) {
    SmallString<256> Path = File.getName();
    Sources.getFileManager().makeAbsolutePath(Path);
    std::optional<StringRef> Text = Contents->getBufferDataIfLoaded();
    if (Text && !Path.starts_with(ModuleFolder))
      Hashes[Path.str().str()] = config::hashContents(*Text);
  }
}

Error FrontEnd::import(const ModuleInterface &Module) {
  auto Compiler = compilerFor(Module.Directory, Module.Arguments);
  if (!Compiler)
    return Compiler.takeError();
  // Clang writes a module only to the disk.
  SmallString<128> Written;
  if (std::error_code Problem =
          sys::fs::createTemporaryFile("mpilint", "pcm", Written))
    return createStringError(
        "importing '" + Module.Name +
        "' needs a temporary file in TMPDIR: " + Problem.message());
  FileRemover Cleanup(Written);
  (*Compiler)->getFrontendOpts().OutputFile = Written.str();
  GenerateReducedModuleInterfaceAction Generating;
  if (!(*Compiler)->ExecuteAction(Generating))
    return failure();
  hashFiles((*Compiler)->getSourceManager());
  auto Buffer = MemoryBuffer::getFile(Written);
  if (!Buffer)
    return createFileError(Written, Buffer.getError());
  std::string &Path = Modules[Module.Name];
  Path = formatv("{0}/{1}.pcm", ModuleFolder, Modules.size());
  Memory->addFile(Path, 0, std::move(*Buffer));
  return Error::success();
}

Error FrontEnd::read(AstReader Read, Reading *Record) {
  auto Compiler = compilerFor(Input.Directory, Input.Arguments);
  if (!Compiler)
    return Compiler.takeError();
  (*Compiler)->getFrontendOpts().SkipFunctionBodies = true;
  bool Compiled = false;
  auto RecordAndRead = [&](ASTContext &Context, Preprocessor &Macros) {
    Compiled = true;
    if (Record) {
      hashFiles(Context.getSourceManager());
      append_range(Record->Needs.Files, make_first_range(Hashes));
      append_range(Record->Hashes, make_second_range(Hashes));
      Watched->fill(Record->Needs);
    }
    Read(Context, Macros);
  };
  Action Parsing(RecordAndRead);
  (*Compiler)->ExecuteAction(Parsing);
  return Compiled ? Error::success() : failure();
}

Error parse(const Source &Input, const Overlays &Edited, AstReader Read,
            Reading *Record) {
  if (std::error_code Problem =
          sys::fs::access(Input.File, sys::fs::AccessMode::Exist))
    return createStringError(Problem.message() +
                             "; check the path, or build the project first if "
                             "the file is generated");
  FrontEnd Compiling(Input, Edited);
  for (const auto &Module : Input.Imports)
    if (Error Problem = Compiling.import(*Module))
      return Problem;
  return Compiling.read(Read, Record);
}

} // namespace mpilint::driver
