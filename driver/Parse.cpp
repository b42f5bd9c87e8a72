#include "driver/Parse.h"

#include "BuildInfo.h"
#include "checkers/config/Compatibility.h"
#include "checkers/config/SummaryStore.h"
#include "driver/IncludeOrder.h"
#include "driver/LibraryScan.h"
#include "driver/ParseActions.h"
#include "driver/WatchedFiles.h"

#include "clang/Basic/DiagnosticLex.h"
#include "clang/Driver/Compilation.h"
#include "clang/Driver/Driver.h"
#include "clang/Frontend/TextDiagnosticPrinter.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/TargetParser/Host.h"

#include <sys/mman.h>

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

} // namespace

/// It exists only in memory.
static constexpr llvm::StringLiteral MadeFolder = "/mpilint-made";
static constexpr llvm::StringLiteral PreludeSource = "/mpilint-made/prelude.h",
                                     PreludeBinary =
                                         "/mpilint-made/prelude.pch";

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
  std::vector<LibraryFile> scan();
  Expected<Prelude> precompile(ArrayRef<std::string> Headers);
  /// False, without a call of Read, if the file must be parsed by itself.
  bool readAfter(const Prelude &Shared, AstReader Read, Reading *Record);

private:
  Expected<std::unique_ptr<CompilerInstance>>
  compilerFor(StringRef Directory, ArrayRef<std::string> Arguments);
  void hashFiles(SourceManager &Sources);
  Reading reading() const;
  Expected<std::unique_ptr<MemoryBuffer>> generate(CompilerInstance &Compiler,
                                                   FrontendAction &Action,
                                                   const Twine &Purpose);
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
  std::shared_ptr<IncludeOrder> ScanOrder = std::make_shared<IncludeOrder>();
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
    if (Text && !Path.starts_with(MadeFolder))
      Hashes[Path.str().str()] = config::hashContents(*Text);
  }
}

Reading FrontEnd::reading() const {
  Reading Record;
  append_range(Record.Needs.Files, make_first_range(Hashes));
  append_range(Record.Hashes, make_second_range(Hashes));
  Watched->fill(Record.Needs);
  return Record;
}

Expected<std::unique_ptr<MemoryBuffer>>
FrontEnd::generate(CompilerInstance &Compiler, FrontendAction &Action,
                   const Twine &Purpose) {
  // Clang writes an AST only to a path. This one goes with a killed worker.
  int Descriptor = memfd_create("ast", MFD_CLOEXEC);
  if (Descriptor < 0)
    return createFileError(Purpose, errnoAsErrorCode());
  raw_fd_ostream Closer(Descriptor, /*shouldClose=*/true);
  std::string Written = "/proc/self/fd/" + itostr(Descriptor);
  Compiler.getFrontendOpts().OutputFile = Written;
  Compiler.getFrontendOpts().UseTemporary = false;
  if (!Compiler.ExecuteAction(Action))
    return failure();
  hashFiles(Compiler.getSourceManager());
  auto Buffer = MemoryBuffer::getFile(Written);
  if (!Buffer)
    return createFileError(Written, Buffer.getError());
  return std::move(*Buffer);
}

Error FrontEnd::import(const ModuleInterface &Module) {
  auto Compiler = compilerFor(Module.Directory, Module.Arguments);
  if (!Compiler)
    return Compiler.takeError();
  GenerateReducedModuleInterfaceAction Generating;
  auto Buffer =
      generate(**Compiler, Generating, "importing '" + Module.Name + "'");
  if (!Buffer)
    return Buffer.takeError();
  std::string &Path = Modules[Module.Name];
  Path = formatv("{0}/{1}.pcm", MadeFolder, Modules.size());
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
      *Record = reading();
    }
    Read(Context, Macros);
  };
  ReadAction Parsing(RecordAndRead);
  (*Compiler)->ExecuteAction(Parsing);
  return Compiled ? Error::success() : failure();
}

std::vector<LibraryFile> FrontEnd::scan() {
  auto Compiler =
      expectedToOptional(compilerFor(Input.Directory, Input.Arguments));
  if (!Compiler)
    return {};
  (*Compiler)->addDependencyCollector(ScanOrder);
  ScanAction Scanning;
  if (!(*Compiler)->ExecuteAction(Scanning))
    return {};
  hashFiles((*Compiler)->getSourceManager());
  return std::move(Scanning.Files);
}

Expected<Prelude> FrontEnd::precompile(ArrayRef<std::string> Headers) {
  Prelude Made;
  for (const std::string &Each : Headers)
    Made.Source += "#include <" + Each + ">\n";
  Memory->addFile(PreludeSource, 0,
                  MemoryBuffer::getMemBufferCopy(Made.Source));
  std::vector<std::string> Arguments = Input.Arguments;
  Arguments.back() = PreludeSource;
  auto Compiler = compilerFor(Input.Directory, Arguments);
  if (!Compiler)
    return Compiler.takeError();
  // Each unit reads these itself, after the prelude.
  (*Compiler)->getPreprocessorOpts().Includes.clear();
  (*Compiler)->getPreprocessorOpts().MacroIncludes.clear();
  (*Compiler)->getFrontendOpts().SkipFunctionBodies = true;
  (*Compiler)->getLangOpts().PCHInstantiateTemplates = true;
  PrecompileAction Generating;
  auto Buffer = generate(**Compiler, Generating, "a prelude");
  if (!Buffer)
    return Buffer.takeError();
  Made.Hashes = reading().Hashes;
  Made.Precompiled = (*Buffer)->getBuffer();
  return Made;
}

bool FrontEnd::readAfter(const Prelude &Shared, AstReader Read,
                         Reading *Record) {
  if (!fitsInto(Shared, scan()))
    return false;
  // The scan has read what a parse of the file by itself would.
  Reading Scanned = reading();
  Scanned.HadPrelude = true;
  DenseSet<StringRef> Before(Scanned.Hashes.begin(), Scanned.Hashes.end());

  auto Compiler =
      expectedToOptional(compilerFor(Input.Directory, Input.Arguments));
  if (!Compiler)
    return false;
  Memory->addFile(PreludeSource, 0, MemoryBuffer::getMemBuffer(Shared.Source));
  Memory->addFile(PreludeBinary, 0,
                  MemoryBuffer::getMemBuffer(Shared.Precompiled));
  PreprocessorOptions &Options = (*Compiler)->getPreprocessorOpts();
  Options.ImplicitPCHInclude = PreludeBinary;
  Options.DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;
  (*Compiler)->getFrontendOpts().SkipFunctionBodies = true;
  auto Order = std::make_shared<IncludeOrder>();
  (*Compiler)->addDependencyCollector(Order);
  bool Compiled = false;
  auto CompareAndRead = [&](ASTContext &Context, Preprocessor &Macros) {
    // A file may have been saved since the scan.
    Hashes.clear();
    hashFiles(Context.getSourceManager());
    Compiled = all_of(make_second_range(Hashes),
                      [&](StringRef Each) { return Before.contains(Each); }) &&
               !seesHeaderEarly(Context, *ScanOrder, *Order);
    if (!Compiled)
      return;
    if (Record)
      *Record = std::move(Scanned);
    // Or each walk would load all of the prelude.
    DeclContext::decl_range Own =
        Context.getTranslationUnitDecl()->noload_decls();
    Context.setTraversalScope({Own.begin(), Own.end()});
    Read(Context, Macros);
  };
  ReadAction Parsing(CompareAndRead);
  (*Compiler)->ExecuteAction(Parsing);
  return Compiled;
}

std::vector<LibraryFile> scanLibrary(const Source &Input,
                                     const Overlays &Edited) {
  return FrontEnd(Input, Edited).scan();
}

Expected<Prelude> precompile(const Source &Like, const Overlays &Edited,
                             ArrayRef<std::string> Headers) {
  return FrontEnd(Like, Edited).precompile(Headers);
}

Error parse(const Source &Input, const Overlays &Edited, AstReader Read,
            Reading *Record, const Prelude *Shared) {
  if (std::error_code Problem =
          sys::fs::access(Input.File, sys::fs::AccessMode::Exist))
    return createStringError(Problem.message() +
                             "; check the path, or build the project first if "
                             "the file is generated");
  if (Shared && FrontEnd(Input, Edited).readAfter(*Shared, Read, Record))
    return Error::success();
  FrontEnd Compiling(Input, Edited);
  for (const auto &Module : Input.Imports)
    if (Error Problem = Compiling.import(*Module))
      return Problem;
  return Compiling.read(Read, Record);
}

} // namespace mpilint::driver
