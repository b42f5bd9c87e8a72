#include "driver/ParseActions.h"

#include "driver/LibraryScan.h"

#include "clang/Frontend/MultiplexConsumer.h"

using namespace llvm;
using namespace clang;

namespace mpilint::driver {
namespace {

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
    if (Read && !Context.getDiagnostics().hasErrorOccurred())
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
        isStandardHeader(Compiler.getSourceManager().getFilename(Where));
  }

private:
  CompilerInstance &Compiler;
};

} // namespace

std::unique_ptr<ASTConsumer>
ReadAction::CreateASTConsumer(CompilerInstance &Compiler, StringRef) {
  // Clang does not support late parsing beside concepts and modules.
  if (const LangOptions &Language = Compiler.getLangOpts();
      Language.CPlusPlus && !Language.CPlusPlus20 &&
      !Language.DelayedTemplateParsing)
    Compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<LazyLibrary>(Compiler));
  return std::make_unique<Consumer>(Read, Compiler.getPreprocessor());
}

std::unique_ptr<ASTConsumer>
PrecompileAction::CreateASTConsumer(CompilerInstance &Compiler,
                                    StringRef File) {
  std::vector<std::unique_ptr<ASTConsumer>> Both;
  if (!Both.emplace_back(GeneratePCHAction::CreateASTConsumer(Compiler, File)))
    return nullptr;
  Both.push_back(
      std::make_unique<Consumer>(nullptr, Compiler.getPreprocessor()));
  return std::make_unique<MultiplexConsumer>(std::move(Both));
}

void ScanAction::ExecuteAction() {
  const LibraryScan &Scan =
      LibraryScan::attachTo(getCompilerInstance().getPreprocessor());
  PreprocessOnlyAction::ExecuteAction();
  Files = Scan.files();
}

} // namespace mpilint::driver
