// Works out which MPI library a command will use, without running it.

#ifndef MPILINT_DRIVER_RUNLIBRARY_H
#define MPILINT_DRIVER_RUNLIBRARY_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace mpilint::driver {

struct ProgramNeeds {
  /// "mpich", "openmpi", or empty if nothing tells.
  std::string Library;
  /// A sanitizer's runtime, which insists on being loaded first.
  std::string Sanitizer;
};

/// Fails for a program that no shim can be put in front of.
llvm::Expected<ProgramNeeds> inspectProgram(llvm::StringRef Path);

/// The library whose mpiexec started this process, or nothing.
llvm::StringRef launchersLibrary();

} // namespace mpilint::driver

#endif
