// clangd skips the bodies of the functions in headers, and with them the helper
// that creates or frees a handle. This keeps them where a header may have one.

#include "clang/Frontend/FrontendPluginRegistry.h"

using namespace llvm;
using namespace clang;

namespace mpilint::tidy {
namespace {

class BodyKeeper : public ASTConsumer {
public:
  explicit BodyKeeper(const SourceManager &Sources) : Sources(Sources) {}

  /// A body is skipped only if every consumer agrees.
  bool shouldSkipFunctionBody(Decl *Function) override {
    SourceLocation Where = Sources.getExpansionLoc(Function->getLocation());
    if (Where.isInvalid() || Sources.isInSystemHeader(Where))
      return true;
    FileID Header = Sources.getFileID(Where);
    auto [Entry, IsNew] = MentionsMpi.try_emplace(Header);
    if (IsNew)
      Entry->second = Sources.getBufferData(Header).contains("MPI_");
    return !Entry->second;
  }

private:
  const SourceManager &Sources;
  DenseMap<FileID, bool> MentionsMpi;
};

struct KeepBodies : PluginASTAction {
  ActionType getActionType() override { return AddAfterMainAction; }

  bool ParseArgs(const CompilerInstance &Compiler,
                 const std::vector<std::string> &) override {
    // The preamble, and not the index or code completion.
    return Compiler.getFrontendOpts().ProgramAction == frontend::GeneratePCH;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    return std::make_unique<BodyKeeper>(Compiler.getSourceManager());
  }
};

} // namespace

static FrontendPluginRegistry::Add<KeepBodies>
    Registration("mpilint-header-bodies", "parses MPI helpers in headers");

} // namespace mpilint::tidy
