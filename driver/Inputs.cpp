#include "driver/Inputs.h"

#include "checkers/config/MpiWrapper.h"
#include "checkers/config/SummaryStore.h"
#include "checkers/report/Text.h"
#include "driver/BuildFolder.h"
#include "driver/LinkLines.h"
#include "driver/Modules.h"

#include "llvm/Support/Threading.h"

using namespace llvm;
using clang::tooling::CompileCommand;

namespace mpilint::driver {

using Words = std::vector<std::string>;

bool isUnder(StringRef Path, StringRef Folder) {
  return Path.consume_front(Folder.rtrim('/')) &&
         (Path.empty() || Path.starts_with("/"));
}

bool Project::selects(StringRef Path) const {
  for (; !Path.empty(); Path = sys::path::parent_path(Path))
    if (Selection.contains(Path))
      return true;
  return Selection.empty();
}

std::string projectRoot() {
  std::string Current = resolvePath(".");
  for (StringRef Folder = Current; !Folder.empty();
       Folder = sys::path::parent_path(Folder))
    if (sys::fs::exists(Folder + "/.git"))
      return Folder.str();
  return Current;
}

/// The same for commands that compile a file alike.
static std::pair<std::string, Words> essenceOf(const Source &Input) {
  Words Essence = Input.Arguments;
  // Libtool compiles each file twice, with and without these.
  erase_if(Essence, [](StringRef Flag) {
    return is_contained({"-fPIC", "-fpic", "-DPIC", "PIC", "-D"}, Flag);
  });
  Essence.push_back(Input.Directory);
  return {Input.File, std::move(Essence)};
}

static Project projectOf(ArrayRef<CompileCommand> Commands,
                         const Words &Extra) {
  Project Result;
  std::map<std::pair<std::string, Words>, size_t> Seen;
  for (const CompileCommand &Each : Commands) {
    Words Command = Each.CommandLine;
    // The build's compiler starts these itself, and bear sees them.
    if (is_contained(Command, "-cc1"))
      continue;
    if (isLinkerInput(Each.Filename)) {
      addLinkCommand(Command, Each.Directory, Result.Links);
      continue;
    }
    Command.insert(find(Command, "--"), Extra.begin(), Extra.end());
    Expected<Translation> Made =
        config::translate(Each.Filename, Each.Directory, Command);
    if (!Made) {
      Result.Unusable.push_back({resolvePath(Each.Filename, Each.Directory),
                                 toString(Made.takeError())});
      continue;
    }
    Source &Input = Made->Command;
    if (Made->Written != Language::COrCxx) {
      if (Made->Written != Language::Header)
        Result.SkippedFiles.insert(Input.File);
      continue;
    }
    if (Input.Outputs.empty() && !Each.Output.empty())
      Input.Outputs = {resolvePath(Each.Output, Each.Directory)};
    auto [Known, IsNew] = Seen.emplace(essenceOf(Input), Result.Sources.size());
    if (IsNew)
      Result.Sources.push_back(std::move(Input));
    else
      append_range(Result.Sources[Known->second].Outputs, Input.Outputs);
  }
  stable_sort(Result.Sources,
              [](const Source &A, const Source &B) { return A.File < B.File; });
  connectModules(Result.Sources);
  addGeneratedLinkLines(Result.Sources, Result.Links);
  return Result;
}

namespace {
/// What a path on the command line stands for.
struct Contents {
  bool IsFolder = false;
  /// Sources and headers, as they are spelled.
  Words Files;
  /// The real paths of itself, and of what the links in it lead to.
  StringSet<> Places;
  /// Folders that cannot be listed.
  std::vector<Failure> Unread;
};
} // namespace

static void addFolder(StringRef Folder, Contents &Into) {
  std::error_code Problem;
  Words Links;
  for (sys::fs::directory_iterator Each(Folder, Problem, false), End;
       !Problem && Each != End; Each.increment(Problem)) {
    const std::string &Path = Each->path();
    StringRef Name = sys::path::filename(Path);
    if (Name.starts_with(".") || Name == "CMakeFiles")
      continue;
    bool IsLink = Each->type() == sys::fs::file_type::symlink_file;
    if (Each->type() == sys::fs::file_type::directory_file) {
      addFolder(Path, Into);
    } else if (IsLink && sys::fs::is_directory(Path)) {
      Links.push_back(Path);
    } else if (languageOfFile(Name) != Language::Other) {
      Into.Files.push_back(Path);
      if (IsLink)
        Into.Places.insert(resolvePath(Path));
    }
  }
  if (Problem)
    Into.Unread.push_back({resolvePath(Folder), Problem.message()});
  // A link back up leads out of what was named, and round in a circle.
  for (const std::string &Link : Links)
    if (std::string Real = resolvePath(Link);
        !isUnder(resolvePath(Folder), Real) && Into.Places.insert(Real).second)
      addFolder(Link, Into);
}

static Contents contentsOf(const std::string &Path) {
  Contents Result{.IsFolder = sys::fs::is_directory(Path),
                  .Places = {resolvePath(Path)}};
  if (Result.IsFolder)
    addFolder(Path, Result);
  else
    Result.Files = {Path};
  return Result;
}

/// Whether a path has sources, though the project lists none of them.
static bool hasStranger(const Project &Listed, ArrayRef<Contents> Paths) {
  StringSet<> Known;
  for (const Source &Each : Listed.Sources)
    Known.insert(Each.File);
  for (const Failure &Each : Listed.Unusable)
    Known.insert(Each.File);
  return any_of(Paths, [&](const Contents &Path) {
    auto Sources = make_filter_range(Path.Files, [](StringRef Each) {
      return languageOfFile(Each) == Language::COrCxx;
    });
    return !Sources.empty() && none_of(Sources, [&](StringRef Each) {
      return Known.contains(resolvePath(Each));
    });
  });
}

static Expected<Project> projectOfFiles(ArrayRef<Contents> Paths,
                                        const Words &Flags) {
  if (Flags.empty())
    if (Error Problem = config::wrapperFlags("mpicc", "").takeError())
      return createStringError(
          "cannot find mpi.h: " + toString(std::move(Problem)) +
          "; put a working mpicc on the PATH, name a build folder with -p, or "
          "give flags: mpilint check FILE -- -I/path/to/mpi/include");
  std::vector<CompileCommand> Commands;
  std::vector<Failure> Unread;
  std::string Here = resolvePath(".");
  for (const Contents &Path : Paths) {
    append_range(Unread, Path.Unread);
    for (const std::string &File : Path.Files)
      if (std::error_code Problem =
              sys::fs::access(File, sys::fs::AccessMode::Exist))
        Unread.push_back({resolvePath(File), Problem.message()});
      // With -x among the flags, a folder's headers would pass for sources.
      else if (languageOfFile(File) != Language::Header || !Path.IsFolder)
        Commands.emplace_back(Here, File,
                              Words{Flags.empty() ? "mpicc" : "gcc"}, "");
  }
  Project Result = projectOf(Commands, Flags);
  append_range(Result.Unusable, Unread);
  return Result;
}

static void noteNamed(const Words &Paths, ArrayRef<Contents> Found,
                      Project &Into) {
  for (auto [Path, Held] : zip_equal(Paths, Found)) {
    if (Held.IsFolder)
      Into.Named.try_emplace(resolvePath(Path));
    for (const std::string &File : Held.Files)
      if (std::string Real = resolvePath(File);
          is_contained({Language::COrCxx, Language::Header},
                       languageOfFile(File)) &&
          !Into.SkippedFiles.contains(Real))
        Into.Named[resolvePath(Path)].push_back(std::move(Real));
  }
}

/// The path may be a link that leads out of its project.
static std::string findDatabaseFor(StringRef Path) {
  std::string Found = findDatabase(resolvePath(Path));
  SmallString<256> Spelled(absolutePath(Path));
  sys::path::remove_dots(Spelled, /*remove_dot_dot=*/true);
  return Found.empty() ? findDatabase(Spelled) : Found;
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
  Words Named(Paths.begin(), Paths.end());
  std::optional<Words> Flags = Line.afterDashes();
  std::string Database = Build.empty() ? "" : databaseOf(Build);
  if (Database.empty() && Named.empty())
    Database = findDatabase(resolvePath("."));
  else if (Database.empty() && !Flags)
    Database = findDatabaseFor(Named.front());
  if (Database.empty() && Named.empty())
    return createStringError(
        "there is no " + DatabaseName +
        " here or in build/; name its folder with -p, name "
        "the files to check, or " +
        HowToMakeOne);
  std::vector<Contents> Found;
  for (const std::string &Path : Named) {
    if (std::error_code Problem =
            sys::fs::access(Path, sys::fs::AccessMode::Exist);
        Problem && !Database.empty())
      return createFileError(report::oneLine(Path), Problem);
    Found.push_back(contentsOf(Path));
  }

  Project Result;
  if (!Database.empty()) {
    auto Commands = readDatabase(Database);
    if (!Commands)
      return Commands.takeError();
    Result = projectOf(*Commands, Flags.value_or(Words()));
    Result.Database = resolvePath(Database);
    Result.AddsFlags = Flags && !Flags->empty();
    for (const Contents &Each : Found)
      for (StringRef Place : Each.Places.keys())
        Result.Selection.insert(Place);
  }
  if (Database.empty() || (Build.empty() && hasStranger(Result, Found)))
    if (Error Problem =
            projectOfFiles(Found, Flags.value_or(Words())).moveInto(Result))
      return Problem;
  noteNamed(Named, Found, Result);
  return Result;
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
