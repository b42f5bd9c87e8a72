// mpilint-clangd: clangd, linked from LLVM's static libraries with the checks.
//
// clangd installs no headers and has no hooks for what it must do differently
// here. So this file declares what it needs of clangd, and the linker's --wrap
// sends three of clangd's own calls through it. A change in their signatures
// is a link error.

#include "checkers/config/Compatibility.h"
#include "checkers/config/Configuration.h"
#include "tidy/EditorCommand.h"

#include "clang-tidy/ClangTidyOptions.h"

using namespace llvm;
using clang::tidy::ClangTidyOptions;

namespace clang::clangd {

int clangdMain(int Count, char **Words);

class SymbolIndex {
public:
  virtual ~SymbolIndex() = default;
};

namespace remote {
/// As in a clangd built without the remote index, which needs gRPC.
std::unique_ptr<SymbolIndex> getClient(StringRef, StringRef) {
  errs() << "mpilint-clangd cannot use a remote index\n";
  return nullptr;
}
} // namespace remote
} // namespace clang::clangd

namespace mpilint::tidy {

using Invocation = std::unique_ptr<clang::CompilerInvocation>;
using TidyProvider = function_ref<void(ClangTidyOptions &, StringRef)>;

#define MPILINT_WRAP(Result, Name, Symbol, ...)                                \
  Result stock##Name(__VA_ARGS__) asm("__real_" Symbol);                       \
  Result wrapped##Name(__VA_ARGS__) asm("__wrap_" Symbol)

MPILINT_WRAP(Invocation, CreateInvocation, MPILINT_CREATE_INVOCATION,
             ArrayRef<const char *>, clang::CreateInvocationOptions);
MPILINT_WRAP(std::optional<bool>, IsFastCheck, MPILINT_IS_FAST_CHECK,
             StringRef);
MPILINT_WRAP(ClangTidyOptions, TidyOptions, MPILINT_TIDY_OPTIONS, TidyProvider,
             StringRef);

/// clangd puts the file last.
Invocation wrappedCreateInvocation(ArrayRef<const char *> Command,
                                   clang::CreateInvocationOptions Options) {
  ErrorOr<std::string> Directory =
      (Options.VFS ? Options.VFS : vfs::getRealFileSystem())
          ->getCurrentWorkingDirectory();
  std::vector<std::string> Given(Command.begin(), Command.end());
  std::vector<std::string> Made =
      editorCommand(Command.back(), Directory ? *Directory : "", Given);
  // The compiler's place leads to its standard library.
  std::vector<const char *> Words = {Command.front()};
  for (const std::string &Each : drop_begin(Made))
    Words.push_back(Each.c_str());
  return stockCreateInvocation(Words, std::move(Options));
}

/// By default clangd runs only the checks that are on its list of fast ones.
std::optional<bool> wrappedIsFastCheck(StringRef Name) {
  if (Name.starts_with("mpilint-"))
    return true;
  return stockIsFastCheck(Name);
}

/// Turns on the rules that `mpilint check` would, less any that clangd's own
/// configuration removes.
ClangTidyOptions wrappedTidyOptions(TidyProvider Provider, StringRef File) {
  ClangTidyOptions Options = stockTidyOptions(Provider, File);
  std::string Checks = Options.Checks.value_or("");
  std::set<report::Rule> Disabled = config::rulesDisabledBy(Checks);
  if (!config::namesRule(Checks)) {
    config::Configurations OnDisk;
    // The checks themselves report a faulty file.
    if (auto Nearest = OnDisk.forFile(File))
      Disabled = Nearest->Analysis.DisabledRules;
    else
      consumeError(Nearest.takeError());
  }
  for (const report::RuleTraits &Each : report::allRules())
    Checks += (Disabled.contains(Each.Id) ? ",-" : ",") + Each.Name.str();
  Options.Checks = Checks;
  return Options;
}

} // namespace mpilint::tidy

int main(int Count, char **Words) {
  std::vector<char *> Command(Words, Words + Count);
  // clangd would look for Clang's own headers next to this executable.
  char Resources[] = "--resource-dir=" MPILINT_CLANG_RESOURCE_DIR;
  if (none_of(Command, [](StringRef Word) {
        return Word.ltrim('-').starts_with("resource-dir");
      }))
    Command.insert(Command.begin() + 1, Resources);
  Command.push_back(nullptr);
  return clang::clangd::clangdMain(Command.size() - 1, Command.data());
}
