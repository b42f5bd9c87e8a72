// Runs Clang's front end on one source file.

#ifndef MPILINT_DRIVER_PARSE_H
#define MPILINT_DRIVER_PARSE_H

#include "driver/Inputs.h"

#include <map>

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace mpilint::driver {

/// Contents that stand in for those on disk, by absolute path.
using Overlays = std::map<std::string, std::string>;

using AstReader =
    llvm::function_ref<void(clang::ASTContext &, clang::Preprocessor &)>;

/// Calls Read if the file compiles, and else gives the compiler's errors.
llvm::Error parse(const Source &Input, const Overlays &Edited, AstReader Read);

} // namespace mpilint::driver

#endif
