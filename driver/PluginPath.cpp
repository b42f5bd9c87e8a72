// mpilint plugin-path

#include "driver/Subcommand.h"

using namespace llvm;

namespace mpilint::driver {

static ExitStatus printPluginPath(CommandLine &Line) {
  if (!Line.parse())
    return Failed;
  Expected<std::string> Path = pluginPath();
  if (!Path)
    return fail(Path.takeError());
  outs() << *Path << '\n';
  return Clean;
}

static Subcommand PluginPath("plugin-path",
                             "print the path of the clang-tidy plugin", R"EOF(
EXAMPLES:
  clang-tidy --load "$(mpilint plugin-path)" -checks='mpilint-*' -p build halo.c
)EOF",
                             printPluginPath);

} // namespace mpilint::driver
