#include "driver/Inputs.h"

#include "BuildInfo.h"

using namespace llvm;

namespace mpilint::driver {

InputOptions::InputOptions(CommandLine &Line)
    : Line(Line), Paths(cl::Positional, cl::desc("[PATH...] [-- FLAGS]"),
                        cl::sub(Line.Options)) {}

Expected<Project> InputOptions::load() const {
  Project Result;
  SmallString<256> Directory;
  sys::fs::current_path(Directory);
  for (const std::string &Path : Paths) {
    SmallString<256> File(Path);
    sys::fs::make_absolute(File);
    sys::path::remove_dots(File, true);
    Source Each{File.str().str(), Directory.str().str()};
    Each.Arguments = {"clang", "-fsyntax-only", "-w",
                      "-resource-dir=" MPILINT_CLANG_RESOURCE_DIR};
    append_range(Each.Arguments,
                 Line.afterDashes().value_or(std::vector<std::string>()));
    Each.Arguments.push_back(Each.File);
    Result.Sources.push_back(std::move(Each));
  }
  if (Result.Sources.empty())
    return createStringError("no files to check");
  return Result;
}

} // namespace mpilint::driver
