// From the command line to the files of a project and how each compiles.

#ifndef MPILINT_DRIVER_INPUTS_H
#define MPILINT_DRIVER_INPUTS_H

#include "driver/Subcommand.h"

namespace mpilint::driver {

/// One way to compile one file. Its paths are absolute.
struct Source {
  std::string File;
  std::string Directory;
  /// Empty if the command names none.
  std::string Output;
  /// A command that Clang accepts, from the compiler's name on.
  std::vector<std::string> Arguments;
};

struct Project {
  std::vector<Source> Sources;
};

/// The options of every subcommand that reads source files:
/// [-p BUILD] [PATH...] [-- FLAGS], workers and the cache.
class InputOptions {
public:
  explicit InputOptions(CommandLine &Line);

  /// Call it once the command line is parsed.
  llvm::Expected<Project> load() const;

private:
  CommandLine &Line;
  llvm::cl::list<std::string> Paths;
};

} // namespace mpilint::driver

#endif
