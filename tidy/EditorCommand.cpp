#include "tidy/EditorCommand.h"

#include "checkers/config/Commands.h"
#include "checkers/config/Compilers.h"
#include "checkers/config/MpiWrapper.h"
#include "tidy/MpiHeader.h"

using namespace llvm;

namespace mpilint::tidy {

/// Flags that change nothing for `check`, but do for a person at an editor.
static bool servesEditor(StringRef Flag) {
  return any_of(
      std::array{"-resource-dir=", "-ferror-limit=", "-fparse-all-comments",
                 "-fcomment-block-commands=", "-fno-spell-checking"},
      [&](StringRef Each) { return Flag.starts_with(Each); });
}

/// Only the build's own command says where its compiled modules are.
static bool namesModules(StringRef Flag) {
  return Flag.ends_with(".modmap") || Flag.starts_with("-fmodule") ||
         Flag.starts_with("-fprebuilt-module");
}

static std::vector<std::string> translated(StringRef File, StringRef Directory,
                                           ArrayRef<std::string> Command) {
  std::optional<config::Translation> Made = expectedToOptional(
      config::translate(File, Directory, Command, config::Reader::Editor));
  if (!Made || Made->Command.Arguments.empty() || any_of(Command, namesModules))
    return Command;
  std::vector<std::string> &Words = Made->Command.Arguments;
  std::vector<std::string> Added = {"-Wno-unknown-warning-option"};
  copy_if(Command, std::back_inserter(Added), servesEditor);
  // GCC only warns of these, and an error would stop the checks.
  for (StringRef Name :
       {"implicit-function-declaration", "implicit-int", "int-conversion",
        "incompatible-pointer-types", "incompatible-function-pointer-types",
        "return-mismatch", "c++11-narrowing", "register"})
    Added.push_back("-Wno-error=" + Name.str());
  Words.insert(Words.begin() + 1, Added.begin(), Added.end());
  return Words;
}

std::vector<std::string> editorCommand(StringRef File, StringRef Directory,
                                       ArrayRef<std::string> Command) {
  std::vector<std::string> Words = translated(File, Directory, Command);
  StringRef Compiler = config::withoutLaunchers(Command).front();
  bool Wrapped = config::isMpiWrapper(Compiler);
  // Without a wrapper, the mpicc on the PATH is the last resort.
  auto Place = find(Words, "--");
  for (const std::string &Folder :
       includeFoldersOf(Wrapped ? Compiler : "mpicc"))
    Place =
        Words.insert(Place, (Wrapped ? "-isystem" : "-idirafter") + Folder) + 1;
  return Words;
}

} // namespace mpilint::tidy
