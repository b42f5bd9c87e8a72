#include "driver/BuildFolder.h"

#include "checkers/report/Json.h"
#include "checkers/report/Text.h"
#include "driver/Inputs.h"

#include "clang/Tooling/JSONCompilationDatabase.h"

using namespace llvm;
using clang::tooling::CompileCommand;

namespace mpilint::driver {

static bool isCheckout(StringRef Folder) {
  return sys::fs::exists(Folder + "/.git");
}

std::string findDatabase(StringRef Start) {
  for (StringRef Folder = Start; !Folder.empty();
       Folder = sys::path::parent_path(Folder)) {
    for (StringRef Within : {"/", "/build/"})
      if (std::string Path = (Folder + Within + DatabaseName).str();
          sys::fs::exists(Path))
        return Path;
    if (isCheckout(Folder))
      break;
  }
  return "";
}

std::string databaseOf(StringRef Build) {
  SmallString<256> Path = Build;
  if (!sys::fs::is_regular_file(Path) && !Path.ends_with(".json"))
    sys::path::append(Path, DatabaseName);
  return Path.str().str();
}

namespace {
/// The real paths that a command names.
struct Entry {
  std::string File;
  /// Empty if it is relative: it moves with the database, so it proves nothing.
  std::string Directory;
};
} // namespace

/// The tree that Folder is a copy of, or empty. The signs are that most of what
/// the database lists there is in Folder too, and that both have a database in
/// the same place. One is enough unless the database also speaks of Folder, as
/// it does after `bear --append`.
static std::string originalOf(StringRef Folder, StringRef Database,
                              ArrayRef<Entry> Entries) {
  struct Count {
    size_t Listed = 0, Copied = 0;
  };
  std::map<std::string, Count> Trees;
  bool SpeaksOfFolder = false;
  for (const auto &[File, Directory] : Entries) {
    if (isUnder(File, Folder) ||
        (!Directory.empty() && isUnder(Directory, Folder))) {
      SpeaksOfFolder = true;
      continue;
    }
    for (StringRef Tree = sys::path::parent_path(File); Tree.size() > 1;
         Tree = sys::path::parent_path(Tree)) {
      std::string Twin = Folder.str() + File.substr(Tree.size());
      Count &Files = Trees[Tree.str()];
      ++Files.Listed;
      Files.Copied +=
          sys::fs::is_regular_file(Twin) && resolvePath(Twin) != File;
    }
  }
  auto Best = max_element(Trees, [](const auto &A, const auto &B) {
    return A.second.Copied < B.second.Copied;
  });
  if (Best == Trees.end() || Best->second.Copied == 0)
    return "";
  const auto &[Tree, Files] = *Best;
  bool HasTwin = isUnder(Database, Folder) &&
                 sys::fs::exists(Tree + Database.drop_front(Folder.size()));
  bool HasMost = 2 * Files.Copied >= Files.Listed;
  return (SpeaksOfFolder ? HasTwin && HasMost : HasTwin || HasMost) ? Tree : "";
}

static Error refuseCopy(StringRef Path, ArrayRef<CompileCommand> Commands) {
  auto Refusal = [&](StringRef Original, StringRef Copy) {
    return createStringError(report::oneLine(
        formatv("{0} describes the files in {1}, not their copies in {2}; "
                "configure the build again for this tree, or run mpilint in "
                "that one",
                Path, Original, Copy)
            .str()));
  };
  // As it is spelled: the database, or its folder, may be a link out of the
  // copy.
  SmallString<256> Spelled = Path;
  sys::fs::make_absolute(Spelled);
  sys::path::remove_dots(Spelled, /*remove_dot_dot=*/true);
  std::string Here = projectRoot();
  std::string Database = resolvePath(sys::path::parent_path(Path)) + "/" +
                         sys::path::filename(Path).str();
  std::vector<Entry> Entries;
  for (const CompileCommand &Each : Commands) {
    std::string Directory =
        resolvePath(Each.Directory, sys::path::parent_path(Database));
    Entries.push_back(
        {resolvePath(Each.Filename, Directory),
         sys::path::is_absolute(Each.Directory) ? Directory : ""});
  }
  for (StringRef Above = sys::path::parent_path(Spelled); Above.size() > 1;
       Above = sys::path::parent_path(Above)) {
    std::string Folder = resolvePath(Above);
    if (std::string Tree = originalOf(Folder, Database, Entries); !Tree.empty())
      return Refusal(Tree, Folder);
    if (isCheckout(Folder))
      break;
  }
  // Two checkouts may share a build folder that lies outside both. Whoever
  // names one inside the other checkout means that checkout.
  if (isCheckout(Here))
    if (std::string Tree = originalOf(Here, Database, Entries);
        !Tree.empty() && isCheckout(Tree) && !isUnder(Spelled, Tree))
      return Refusal(Tree, Here);
  return Error::success();
}

Expected<std::vector<CompileCommand>> readDatabase(StringRef Path) {
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return createStringError("cannot read " + report::oneLine(Path) + ": " +
                             Buffer.getError().message() + "; " + HowToMakeOne);
  auto Malformed = [&](const Twine &Why) {
    return createStringError(report::oneLine(Path) +
                             " is not a valid compilation database: " + Why +
                             "; " + HowToMakeOne);
  };
  // Clang reads it as YAML, and takes a file that is cut short for a whole one.
  if (Error Problem = report::parseJson((*Buffer)->getBuffer()).takeError())
    return Malformed(toString(std::move(Problem)));
  std::string Why;
  auto Database = clang::tooling::JSONCompilationDatabase::loadFromBuffer(
      (*Buffer)->getBuffer(), Why, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!Database)
    return Malformed(StringRef(Why).rtrim('.'));
  std::vector<CompileCommand> Commands = Database->getAllCompileCommands();
  if (Commands.empty())
    return createStringError(report::oneLine(Path) +
                             " lists no files; if bear made it, run "
                             "'make clean' and then 'bear -- make'");
  if (Error Problem = refuseCopy(Path, Commands))
    return Problem;
  for (CompileCommand &Each : Commands)
    Each.Directory = resolvePath(Each.Directory, sys::path::parent_path(Path));
  return Commands;
}

} // namespace mpilint::driver
