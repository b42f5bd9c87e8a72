// mpilint-tidy: stock clang-tidy with the plugin loaded, and the commands of
// `mpilint check`.

#include "checkers/config/Commands.h"
#include "checkers/config/Compilers.h"
#include "checkers/config/Configuration.h"
#include "checkers/config/MpiWrapper.h"
#include "tidy/Checks.h"
#include "tidy/EditorCommand.h"
#include "tidy/MpiHeader.h"

#include "clang/Driver/Types.h"
#include "clang/Tooling/CompilationDatabase.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace mpilint;
using clang::tooling::CompilationDatabase;
using clang::tooling::CompileCommand;

namespace {

constexpr char StockTidy[] = MPILINT_LLVM_TOOLS_DIR "/clang-tidy";

/// What mpilint-tidy needs to know of clang-tidy's command line.
struct Invocation {
  /// All of it but --checks, which clang-tidy takes only once, -p and Flags.
  std::vector<std::string> Others;
  std::string Checks;
  /// The text of --config or --config-file.
  std::string Config;
  std::string BuildFolder;
  std::vector<std::string> Sources;
  /// What follows "--". CMake starts it with the compiler.
  std::optional<std::vector<std::string>> Flags;
};

} // namespace

static int fail(const Twine &Message) {
  WithColor::error(errs(), "mpilint-tidy") << Message << '\n';
  return 2;
}

static bool isSource(StringRef Path) {
  namespace types = clang::driver::types;
  return types::isDerivedFromC(
      types::lookupTypeForExtension(sys::path::extension(Path).substr(1)));
}

static Invocation readInvocation(ArrayRef<const char *> Words) {
  Invocation Given;
  while (!Words.empty() && StringRef(Words.front()) != "--") {
    StringRef Word = Words.front();
    auto [Name, Value] = Word.ltrim('-').split('=');
    size_t Length = 1;
    if (!Word.starts_with("-")) {
      Name = "";
      if (isSource(Word))
        Given.Sources.push_back(config::absolutePath(Word));
    } else if (is_contained({"checks", "config", "config-file", "p"}, Name) &&
               !Word.contains('=') && Words.size() > 1) {
      Value = Words[Length++];
    }
    if (Name == "p")
      Given.BuildFolder = Value;
    if (Name == "config")
      Given.Config = Value;
    if (Name == "config-file")
      if (auto File = MemoryBuffer::getFile(Value))
        Given.Config = (*File)->getBuffer();
    if (Name == "checks")
      Given.Checks = Value;
    else if (Name != "p")
      append_range(Given.Others, Words.take_front(Length));
    Words = Words.drop_front(Length);
  }
  if (!Words.empty())
    Given.Flags.emplace(Words.begin() + 1, Words.end());
  return Given;
}

/// Empty if there is no database. clang-tidy will then say what is wrong.
static std::vector<CompileCommand> commandsOf(const Invocation &Given) {
  std::vector<CompileCommand> Commands;
  if (Given.Flags) {
    std::vector<std::string> Words = *Given.Flags;
    if (Words.empty() || Words.front().starts_with('-') ||
        Words.front().starts_with('@'))
      Words.insert(Words.begin(), "gcc");
    for (const std::string &File : Given.Sources) {
      Commands.emplace_back(config::resolvePath("."), File, Words, "");
      if (none_of(Words, [&](StringRef Each) {
            return config::absolutePath(Each) == File;
          }))
        Commands.back().CommandLine.push_back(File);
    }
  } else if (std::string Ignored; !Given.Sources.empty()) {
    if (auto Database = Given.BuildFolder.empty()
                            ? CompilationDatabase::autoDetectFromSource(
                                  Given.Sources.front(), Ignored)
                            : CompilationDatabase::autoDetectFromDirectory(
                                  Given.BuildFolder, Ignored))
      for (const std::string &File : Given.Sources)
        append_range(Commands, Database->getCompileCommands(File));
  }
  erase_if(Commands,
           [](const CompileCommand &Each) { return Each.CommandLine.empty(); });
  // A database cannot hold other bytes.
  auto IsText = [](const CompileCommand &Each) {
    return json::isUTF8(Each.Directory + Each.Filename +
                        join(Each.CommandLine, " "));
  };
  if (!all_of(Commands, IsText))
    Commands.clear();
  return Commands;
}

/// The command may name the folder itself, so this is no error yet.
static void noteFailedWrapper(StringRef Compiler) {
  if (config::isMpiWrapper(Compiler) &&
      tidy::includeFoldersOf(Compiler).empty())
    if (Error Problem =
            config::wrapperFlags(Compiler, "/", config::Trust::OnPath)
                .takeError())
      WithColor::note(errs(), "mpilint-tidy")
          << "cannot ask where mpi.h is: " << toString(std::move(Problem))
          << '\n';
}

static Error writeDatabase(ArrayRef<CompileCommand> Commands, StringRef Path) {
  json::Array Entries;
  for (const CompileCommand &Each : Commands)
    Entries.push_back(json::Object{
        {"directory", Each.Directory},
        {"file", Each.Filename},
        {"arguments", tidy::editorCommand(Each.Filename, Each.Directory,
                                          Each.CommandLine)}});
  return writeToOutput(Path, [&](raw_ostream &Out) {
    Out << json::Value(std::move(Entries));
    return Error::success();
  });
}

static int runStockTidy(ArrayRef<std::string> Command) {
  std::string Problem;
  int Status = sys::ExecuteAndWait(StockTidy, to_vector_of<StringRef>(Command),
                                   std::nullopt, {}, 0, 0, &Problem);
  return Status < 0 ? fail(Twine(StockTidy) + " failed: " + Problem) : Status;
}

static int runOnCommands(const Invocation &Given,
                         std::vector<std::string> Command) {
  std::vector<CompileCommand> Commands = commandsOf(Given);
  if (Commands.empty()) {
    if (!Given.BuildFolder.empty())
      Command.push_back("-p=" + Given.BuildFolder);
    if (Given.Flags) {
      Command.emplace_back("--");
      append_range(Command, *Given.Flags);
    }
    return runStockTidy(Command);
  }
  noteFailedWrapper(
      config::withoutLaunchers(Commands.front().CommandLine).front());
  SmallString<128> Folder;
  if (std::error_code Problem =
          sys::fs::createUniqueDirectory("mpilint-tidy", Folder))
    return fail("cannot make a folder in TMPDIR: " + Problem.message());
  std::string Database = (Folder + "/compile_commands.json").str();
  sys::RemoveFileOnSignal(Database);
  std::string Own =
      Given.BuildFolder.empty() ? "" : config::resolvePath(Given.BuildFolder);
  setenv(tidy::DatabaseVariable, Given.Flags ? "-" : Own.c_str(),
         /*replace=*/1);
  Command.push_back(("-p=" + Folder).str());
  Error Problem = writeDatabase(Commands, Database);
  int Status =
      Problem ? fail(toString(std::move(Problem))) : runStockTidy(Command);
  std::ignore = sys::fs::remove_directories(Folder);
  return Status;
}

/// clang-tidy goes on without a plugin that it cannot load. Asked to list no
/// checks, it fails.
static bool loads(StringRef LoadOption) {
  return sys::ExecuteAndWait(StockTidy,
                             {StockTidy, LoadOption, "--config={}",
                              "--checks=-*,mpilint-*", "--list-checks"},
                             std::nullopt, {"", "", std::nullopt}) == 0;
}

int main(int Count, char **Words) {
  std::string Self =
      sys::fs::getMainExecutable(Words[0], reinterpret_cast<void *>(&fail));
  std::string Plugin =
      sys::path::parent_path(sys::path::parent_path(Self)).str() +
      "/lib/mpilint/mpilint-plugin.so";
  if (!sys::fs::can_execute(StockTidy))
    return fail(Twine(StockTidy) + " is missing; install clang-tidy " +
                Twine(LLVM_VERSION_MAJOR));
  if (!loads("--load=" + Plugin))
    return fail(Twine(StockTidy) + " cannot load " + Plugin +
                "; build or install mpilint again");

  BumpPtrAllocator Memory;
  SmallVector<const char *> Expanded(Words + 1, Words + Count);
  if (Error Problem = cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                          .expandResponseFiles(Expanded))
    return fail(toString(std::move(Problem)));
  Invocation Given = readInvocation(Expanded);
  if (Error Problem = config::checkRuleNames(Given.Checks))
    return fail(toString(std::move(Problem)));

  // Unless the command line names rules, they are those of `mpilint check`.
  if (!config::namesRule(config::checksIn(Given.Config)) &&
      !config::namesRule(Given.Checks)) {
    Given.Checks = "mpilint-*," + Given.Checks;
    setenv(tidy::RulesByDefaultVariable, "1", /*replace=*/1);
  }
  std::vector<std::string> Command = {StockTidy, "--load=" + Plugin,
                                      "--checks=" + Given.Checks};
  append_range(Command, Given.Others);
  return runOnCommands(Given, std::move(Command));
}
