#include "tidy/HostBuild.h"

#include "checkers/config/SummaryStore.h"
#include "tidy/EditorCommand.h"

#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace llvm;
using namespace clang;

namespace mpilint::tidy {

/// No host tells a check where its flags came from, but its command line does.
/// Empty if it looks for a database, and nothing if it reads none.
static std::optional<std::string> readDatabaseFolder() {
  if (const char *Told = std::getenv(DatabaseVariable))
    return StringRef(Told) == "-" ? std::nullopt
                                  : std::optional<std::string>(Told);
  auto Line = MemoryBuffer::getFileAsStream("/proc/self/cmdline");
  SmallString<256> Folder;
  bool IsValue = false;
  for (StringRef Word : split(Line ? (*Line)->getBuffer() : "", '\0')) {
    if (Word == "--" || Word == "-cc1")
      return std::nullopt;
    auto [Name, Value] = Word.ltrim('-').split('=');
    if (std::exchange(IsValue, false)) {
      sys::fs::real_path(Word, Folder);
    } else if (Word.starts_with("-") &&
               (Name == "p" || Name == "compile-commands-dir")) {
      IsValue = Value.empty();
      sys::fs::real_path(Value, Folder);
    }
  }
  return Folder.str().str();
}

/// Read on loading, before clang-tidy enters the folder of a command.
static const std::optional<std::string> GivenFolder = readDatabaseFolder();

static std::string databaseHash(StringRef MainFile) {
  if (!GivenFolder)
    return "";
  StringRef Start = *GivenFolder;
  for (StringRef Folder = Start.empty() ? sys::path::parent_path(MainFile)
                                        : Start;
       !Folder.empty(); Folder = sys::path::parent_path(Folder)) {
    for (StringRef Name : {"/compile_commands.json", "/compile_flags.txt",
                           "/build/compile_commands.json"})
      if (auto File = MemoryBuffer::getFile(Folder + Name)) {
        // One that does not name the file has no say in how it is built.
        StringRef Text = (*File)->getBuffer();
        return Text.contains(sys::path::filename(MainFile))
                   ? config::hashContents(Text)
                   : "";
      }
  }
  return "";
}

config::HostBuild hostBuildOf(Preprocessor &Macros, StringRef MainFile) {
  config::HostBuild Host;
  Host.DatabaseHash = databaseHash(MainFile);
  for (const auto &[Text, Undefines] : Macros.getPreprocessorOpts().Macros)
    Host.Macros.add(Text, Undefines);
  Host.ModesHash = config::hashOfModes(Macros.getLangOpts().OpenMP,
                                       Macros.getPreprocessorOpts().Includes);
  for (const HeaderSearchOptions::Entry &Each :
       Macros.getHeaderSearchInfo().getHeaderSearchOpts().UserEntries) {
    if (Each.Group != frontend::Angled && Each.Group != frontend::Quoted)
      continue;
    SmallString<256> Path(Each.Path), Real;
    Macros.getFileManager().makeAbsolutePath(Path);
    if (!sys::fs::real_path(Path, Real) && !sys::fs::exists(Real + "/mpi.h") &&
        !sys::fs::exists(Real + "/../mpi.h"))
      Host.Folders.push_back(Real.str().str());
  }
  return Host;
}

} // namespace mpilint::tidy
