#include "driver/Parse.h"

#include "clang/Frontend/TextDiagnosticPrinter.h"

using namespace llvm;
using namespace clang;

namespace mpilint::driver {
namespace {

struct Consumer : ASTConsumer {
  Consumer(AstReader Read, Preprocessor &Macros) : Read(Read), Macros(Macros) {}
  void HandleTranslationUnit(ASTContext &Context) override {
    if (!Context.getDiagnostics().hasErrorOccurred())
      Read(Context, Macros);
  }
  AstReader Read;
  Preprocessor &Macros;
};

struct Action : ASTFrontendAction {
  explicit Action(AstReader Read) : Read(Read) {}
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    return std::make_unique<Consumer>(Read, Compiler.getPreprocessor());
  }
  AstReader Read;
};

} // namespace

Error parse(const Source &Input, const Overlays &Edited, AstReader Read) {
  auto Memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  auto Both =
      makeIntrusiveRefCnt<vfs::OverlayFileSystem>(vfs::getRealFileSystem());
  Both->pushOverlay(Memory);
  for (const auto &[Path, Contents] : Edited)
    Memory->addFile(Path, 0, MemoryBuffer::getMemBuffer(Contents));
  auto Files = makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), Both);
  tooling::ToolInvocation Run(Input.Arguments, std::make_unique<Action>(Read),
                              Files.get());
  if (!Run.run())
    return createStringError("it does not compile");
  return Error::success();
}

} // namespace mpilint::driver
