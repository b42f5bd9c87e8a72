#include "driver/Inputs.h"

#include "checkers/config/MpiWrapper.h"
#include "checkers/config/SummaryStore.h"
#include "checkers/report/Json.h"
#include "checkers/report/Text.h"

#include "clang/Tooling/JSONCompilationDatabase.h"
#include "llvm/Support/Threading.h"

using namespace llvm;
using clang::tooling::CompileCommand;

namespace mpilint::driver {

using Words = std::vector<std::string>;

static constexpr StringLiteral DatabaseName = "compile_commands.json";
static constexpr StringLiteral HowToMakeOne =
    "make one with 'cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON' or 'bear -- "
    "make'";

bool isUnder(StringRef Path, StringRef Folder) {
  return Path.consume_front(Folder.rtrim('/')) &&
         (Path.empty() || Path.starts_with("/"));
}

bool Project::selects(StringRef Path) const {
  return Selection.empty() ||
         any_of(Selection, [&](StringRef Each) { return isUnder(Path, Each); });
}

std::string projectRoot() {
  std::string Current = resolvePath(".");
  for (StringRef Folder = Current; !Folder.empty();
       Folder = sys::path::parent_path(Folder))
    if (sys::fs::exists(Folder + "/.git"))
      return Folder.str();
  return Current;
}

static Expected<std::vector<CompileCommand>> readDatabase(StringRef Build) {
  SmallString<256> Path = Build;
  if (!sys::fs::is_regular_file(Path) && !Path.ends_with(".json"))
    sys::path::append(Path, DatabaseName);
  auto Buffer = MemoryBuffer::getFile(Path);
  if (!Buffer)
    return createStringError("cannot read " + Path + ": " +
                             Buffer.getError().message() + "; " + HowToMakeOne);
  auto Malformed = [&](const Twine &Why) {
    return createStringError(Path + " is not a valid compilation database: " +
                             Why + "; " + HowToMakeOne);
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
    return createStringError(Path + " lists no files; if bear made it, run "
                                    "'make clean' and then 'bear -- make'");
  for (CompileCommand &Each : Commands)
    Each.Directory = resolvePath(Each.Directory, sys::path::parent_path(Path));
  return Commands;
}

/// Looks in each folder from Start up, and in its build/.
static std::string findDatabase(StringRef Start) {
  for (StringRef Folder = Start; !Folder.empty();
       Folder = sys::path::parent_path(Folder)) {
    for (StringRef Within : {"/", "/build/"})
      if (std::string Path = (Folder + Within + DatabaseName).str();
          sys::fs::exists(Path))
        return Path;
    if (sys::fs::exists(Folder + "/.git"))
      break;
  }
  return "";
}

static Project projectOf(ArrayRef<CompileCommand> Commands,
                         const Words &Extra) {
  Project Result;
  std::set<std::pair<std::string, Words>> Seen;
  for (const CompileCommand &Each : Commands) {
    Words Command = Each.CommandLine;
    // The build's compiler starts these itself, and bear sees them.
    if (is_contained(Command, "-cc1"))
      continue;
    Command.insert(find(Command, "--"), Extra.begin(), Extra.end());
    Expected<Translation> Made =
        translate(Each.Filename, Each.Directory, Command);
    if (!Made) {
      Result.Unusable.push_back({resolvePath(Each.Filename, Each.Directory),
                                 toString(Made.takeError())});
      continue;
    }
    Source &Input = Made->Command;
    if (Input.Output.empty() && !Each.Output.empty())
      Input.Output = resolvePath(Each.Output, Each.Directory);
    // Libtool compiles each file twice, with and without these.
    Words Essence = Input.Arguments;
    erase_if(Essence, [](StringRef Flag) {
      return is_contained({"-fPIC", "-fpic", "-DPIC", "PIC", "-D"}, Flag);
    });
    Essence.push_back(Input.Directory);
    if (!Seen.insert({Input.File, std::move(Essence)}).second)
      continue;
    if (Made->Written == Language::COrCxx)
      Result.Sources.push_back(std::move(Input));
    else if (Made->Written != Language::Header)
      ++Result.Skipped;
    Result.SkippedAccelerator += Made->Written == Language::Accelerator;
  }
  stable_sort(Result.Sources,
              [](const Source &A, const Source &B) { return A.File < B.File; });
  return Result;
}

static Error addFilesUnder(StringRef Folder, Words &Files) {
  std::error_code Problem;
  for (sys::fs::recursive_directory_iterator
           Each(Folder, Problem, /*follow_symlinks=*/false),
       End;
       !Problem && Each != End; Each.increment(Problem)) {
    StringRef Name = sys::path::filename(Each->path());
    if (Name.starts_with(".") || Name == "CMakeFiles")
      Each.no_push();
    else if (is_contained({Language::COrCxx, Language::Accelerator},
                          languageOfFile(Name)))
      Files.push_back(Each->path());
  }
  return Problem ? createFileError(Folder, Problem) : Error::success();
}

/// The first of the paths that has sources, though the project lists none
/// there.
static const std::string *firstStranger(const Project &Listed,
                                        const Words &Paths) {
  StringSet<> Covered;
  for (const Source &Each : Listed.Sources)
    for (StringRef Path = Each.File;
         !Path.empty() && Covered.insert(Path).second;)
      Path = sys::path::parent_path(Path);
  for (const Failure &Each : Listed.Unusable)
    Covered.insert(Each.File);
  for (const std::string &Path : Paths) {
    if (Covered.contains(Path))
      continue;
    Words Files = {Path};
    consumeError(addFilesUnder(Path, Files));
    if (any_of(Files, [](StringRef Each) {
          return languageOfFile(Each) == Language::COrCxx;
        }))
      return &Path;
  }
  return nullptr;
}

static Expected<Project> projectOfFiles(const Words &Paths,
                                        const Words &Flags) {
  if (Flags.empty())
    if (Error Problem = config::wrapperFlags("mpicc", "").takeError())
      return createStringError(
          "cannot find mpi.h: " + toString(std::move(Problem)) +
          "; put MPI's mpicc on the PATH, name a build folder with -p, or give "
          "flags: mpilint check FILE -- -I/path/to/mpi/include");
  Words Files;
  for (const std::string &Path : Paths)
    if (!sys::fs::is_directory(Path))
      Files.push_back(Path);
    else if (Error Problem = addFilesUnder(Path, Files))
      return Problem;
  std::vector<CompileCommand> Commands;
  for (const std::string &File : Files)
    Commands.emplace_back(resolvePath("."), File,
                          Words{Flags.empty() ? "mpicc" : "cc"}, "");
  return projectOf(Commands, Flags);
}

InputOptions::InputOptions(CommandLine &Line)
    : Line(Line), Paths(cl::Positional, cl::desc("[PATH...] [-- FLAGS]"),
                        cl::sub(Line.Options)),
      Build(
          "p", cl::value_desc("BUILD"),
          cl::desc("The folder that holds compile_commands.json, or the file"),
          cl::sub(Line.Options)),
      Jobs("j", cl::value_desc("N"), cl::Prefix,
           cl::desc("Analyse N files at once (default: one for each core)"),
           cl::sub(Line.Options)),
      Timeout(
          "timeout", cl::value_desc("SECONDS"), cl::init(300),
          cl::desc("Give up on a file after this long (default 300; 0: never)"),
          cl::sub(Line.Options)),
      MemoryLimit(
          "memory-limit", cl::value_desc("MIB"), cl::init(4096),
          cl::desc(
              "Give up on a file that needs more (default 4096; 0: never)"),
          cl::sub(Line.Options)),
      NoCache("no-cache", cl::desc("Neither read nor write the cache"),
              cl::sub(Line.Options)),
      CacheFolder("cache-dir", cl::value_desc("FOLDER"),
                  cl::desc("Keep the cache here (default ~/.cache/mpilint)"),
                  cl::sub(Line.Options)) {}

Expected<Project> InputOptions::loadSources() const {
  Words Named, Resolved;
  for (const std::string &Path : Paths) {
    if (std::error_code Problem =
            sys::fs::access(Path, sys::fs::AccessMode::Exist);
        Problem && !Build.empty())
      return createFileError(Path, Problem);
    Named.push_back(Path);
    Resolved.push_back(resolvePath(Path));
  }
  std::optional<Words> Flags = Line.afterDashes();
  std::string Database = Build;
  if (Database.empty() && (!Flags || Named.empty()))
    Database =
        findDatabase(Named.empty() ? resolvePath(".") : Resolved.front());
  if (Database.empty() && Named.empty())
    return createStringError(
        "there is no " + DatabaseName +
        " here or in build/; name its folder with -p, name "
        "the files to check, or " +
        HowToMakeOne);
  if (Database.empty())
    return projectOfFiles(Named, Flags.value_or(Words()));

  auto Commands = readDatabase(Database);
  if (!Commands)
    return Commands.takeError();
  Project Listed = projectOf(*Commands, Flags.value_or(Words()));
  const std::string *Stranger = firstStranger(Listed, Resolved);
  if (Stranger && Build.empty())
    return projectOfFiles(Named, {});
  if (Stranger)
    return createStringError(report::displayPath(*Stranger) +
                             " is not in the compilation database; make that "
                             "again, or check it without -p");
  Listed.Selection = std::move(Resolved);
  return Listed;
}

Expected<Project> InputOptions::load() const {
  prepareForAnalysis();
  Expected<Project> Result = loadSources();
  if (!Result)
    return Result;
  if (Result->Sources.empty() && Result->Unusable.empty())
    return createStringError(
        "there is no C or C++ source file to check; headers "
        "are checked through the files that include them");
  Result->Workers = {Jobs ? Jobs
                          : hardware_concurrency().compute_thread_count(),
                     Timeout, MemoryLimit};
  if (!NoCache)
    Result->CacheFolder = CacheFolder.empty() ? config::defaultCacheDirectory()
                                              : CacheFolder.getValue();
  return Result;
}

} // namespace mpilint::driver
