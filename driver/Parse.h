// Runs Clang's front end on one source file.

#ifndef MPILINT_DRIVER_PARSE_H
#define MPILINT_DRIVER_PARSE_H

#include "checkers/config/Silence.h"
#include "driver/Commands.h"
#include "driver/store/Records.h"

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace mpilint::driver {

using config::Overlays;

using AstReader =
    llvm::function_ref<void(clang::ASTContext &, clang::Preprocessor &)>;

/// What a parse read.
struct Reading {
  Manifest Needs;
  /// Of the contents of each of the manifest's files.
  std::vector<std::string> Hashes;
  bool HadPrelude = false;
};

/// Calls Read if the file compiles, and else gives the compiler's errors. It
/// uses the prelude only if the file includes all of that anyway.
llvm::Error parse(const Source &Input, const Overlays &Edited, AstReader Read,
                  Reading *Record = nullptr, const Prelude *Shared = nullptr);

/// Empty if the file cannot be preprocessed.
std::vector<LibraryFile> scanLibrary(const Source &Input,
                                     const Overlays &Edited);

/// For files with the flags of that one.
llvm::Expected<Prelude> precompile(const Source &Like, const Overlays &Edited,
                                   llvm::ArrayRef<std::string> Headers);

} // namespace mpilint::driver

#endif
