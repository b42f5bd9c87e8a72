// From a build's compile commands to commands that Clang's front end takes.

#ifndef MPILINT_CONFIG_COMMANDS_H
#define MPILINT_CONFIG_COMMANDS_H

#include "checkers/config/OwnHeaders.h"

#include "llvm/Support/Error.h"

#include <memory>
#include <string>
#include <vector>

namespace mpilint::config {

/// A C++ module or partition, and how the unit that exports it compiles.
struct ModuleInterface {
  std::string Name;
  std::string Directory;
  std::vector<std::string> Arguments;
};

/// One way to compile one file. Its paths are absolute.
struct Source {
  /// With symbolic links resolved, as in findings.
  std::string File;
  std::string Directory;
  /// What each of the build's commands with these flags writes, if it says.
  std::vector<std::string> Outputs;
  /// A command that Clang accepts, from the compiler's name to the file's.
  std::vector<std::string> Arguments;
  /// The real paths of those that the command was read from.
  std::vector<std::string> ResponseFiles;
  /// However indirectly; each comes after those that it imports.
  std::vector<std::shared_ptr<const ModuleInterface>> Imports;
  /// Why the command lacks the flags of its MPI wrapper, if it does.
  std::string WrapperProblem;
  /// The command parses such a file as C++, and lacks only its kernel launches.
  Toolkit Kernels = Toolkit::None;
};

/// CUDA and HIP count as C++.
enum class Language : uint8_t { COrCxx, Header, Other };

Language languageOfFile(llvm::StringRef Path);

/// Links stay as they are. Without a directory, it starts at the current one.
std::string absolutePath(llvm::StringRef Path, llvm::StringRef Directory = "");

/// Absolute, and with symbolic links resolved if the file exists.
std::string resolvePath(llvm::StringRef Path, llvm::StringRef Directory = "");

struct Translation {
  Language Written = Language::Other;
  Source Command;
};

/// An editor opens headers too, runs no wrapper for a project that nobody has
/// vetted, and adds ExtraArgs and reads CUDA in its own way.
enum class Reader : uint8_t { Mpilint, Editor };

/// Command starts with the compiler, and may hold response files. A file that
/// the reader should leave alone gets no arguments.
llvm::Expected<Translation> translate(llvm::StringRef File,
                                      llvm::StringRef Directory,
                                      llvm::ArrayRef<std::string> Command,
                                      Reader For = Reader::Mpilint);

} // namespace mpilint::config

#endif
