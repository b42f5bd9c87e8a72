// Reads which objects a build links together, where it says so.

#ifndef MPILINT_DRIVER_LINKLINES_H
#define MPILINT_DRIVER_LINKLINES_H

#include "checkers/link/Linking.h"
#include "driver/Commands.h"

namespace mpilint::driver {

/// Whether a file is an object or a library, by its name.
bool isLinkerInput(llvm::StringRef Path);

/// Takes a command of a compiler that links, or of ar.
void addLinkCommand(llvm::ArrayRef<std::string> Command,
                    llvm::StringRef Directory, link::LinkLines &Lines);

/// Takes CMake's link.txt files, and the build.ninja of CMake and Meson.
void addGeneratedLinkLines(llvm::ArrayRef<Source> Sources,
                           link::LinkLines &Lines);

} // namespace mpilint::driver

#endif
