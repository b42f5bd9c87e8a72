// From a build's compile commands to commands that Clang's front end takes.

#ifndef MPILINT_DRIVER_COMMANDS_H
#define MPILINT_DRIVER_COMMANDS_H

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace mpilint::driver {

/// One way to compile one file. Its paths are absolute.
struct Source {
  /// With symbolic links resolved, as in findings.
  std::string File;
  std::string Directory;
  /// Empty if the command names none.
  std::string Output;
  /// A command that Clang accepts, from the compiler's name on.
  std::vector<std::string> Arguments;
};

enum class Language : uint8_t {
  COrCxx,
  Header,
  /// CUDA and HIP. mpilint cannot read them, yet they share the types and
  /// globals of the files that it reads.
  Accelerator,
  Other,
};

Language languageOfFile(llvm::StringRef Path);

/// Absolute, and with symbolic links resolved if the file exists.
std::string resolvePath(llvm::StringRef Path, llvm::StringRef Directory = "");

struct Translation {
  Language Written = Language::Other;
  Source Command;
};

/// Command starts with the compiler, and may hold response files.
llvm::Expected<Translation> translate(llvm::StringRef File,
                                      llvm::StringRef Directory,
                                      llvm::ArrayRef<std::string> Command);

} // namespace mpilint::driver

#endif
