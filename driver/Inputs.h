// From the command line to the files of a project and how each compiles.

#ifndef MPILINT_DRIVER_INPUTS_H
#define MPILINT_DRIVER_INPUTS_H

#include "checkers/link/Linking.h"
#include "checkers/report/Formats.h"
#include "driver/Commands.h"
#include "driver/Subcommand.h"
#include "driver/Workers.h"

namespace mpilint::driver {

using report::Failure;

struct Project {
  /// Sorted by file. All of them are linked.
  std::vector<Source> Sources;
  /// The files and folders whose findings are reported. Empty for all.
  llvm::StringSet<> Selection;
  /// The source files and headers that the paths on the command line stand for,
  /// by each path. Whatever of them no parse reads goes unchecked.
  std::map<std::string, std::vector<std::string>> Named;
  /// The real path of the compilation database. Empty if there is none.
  std::string Database;
  /// Whether the command line adds flags to those of the database.
  bool AddsFlags = false;
  link::LinkLines Links;
  /// Files whose command could not be read.
  std::vector<Failure> Unusable;
  /// Those in other languages.
  llvm::StringSet<> SkippedFiles;

  WorkerLimits Workers;
  /// Empty for no cache.
  std::string CacheFolder;

  bool selects(llvm::StringRef Path) const;
};

/// Whether Path is Folder, or is somewhere in it.
bool isUnder(llvm::StringRef Path, llvm::StringRef Folder);

/// The top of the Git checkout that holds the current folder, or else that
/// folder.
std::string projectRoot();

/// The options of every subcommand that reads source files:
/// [-p BUILD] [PATH...] [-- FLAGS], workers and the cache.
class InputOptions {
public:
  explicit InputOptions(CommandLine &Line);

  /// Call it once the command line is parsed.
  llvm::Expected<Project> load() const;

private:
  llvm::Expected<Project> loadSources() const;

  CommandLine &Line;
  llvm::cl::list<std::string> Paths;
  llvm::cl::opt<std::string> Build;
  llvm::cl::opt<unsigned> Jobs;
  llvm::cl::opt<unsigned> Timeout;
  llvm::cl::opt<unsigned> MemoryLimit;
  llvm::cl::opt<bool> NoCache;
  llvm::cl::opt<std::string> CacheFolder;
};

} // namespace mpilint::driver

#endif
