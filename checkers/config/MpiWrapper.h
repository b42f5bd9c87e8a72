// Asks mpicc and its kin, and nvcc, for the flags that find their headers.

#ifndef MPILINT_CONFIG_MPIWRAPPER_H
#define MPILINT_CONFIG_MPIWRAPPER_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace mpilint::config {

/// Whether a compiler's name or path is that of a wrapper that finds mpi.h for
/// C or C++: "mpicc", "/opt/mpi/bin/mpicxx.mpich", Cray's "cc", and Spack's.
bool isMpiWrapper(llvm::StringRef Compiler);

/// Whether the wrapper compiles every file as C++.
bool isCxxWrapper(llvm::StringRef Compiler);

bool isNvcc(llvm::StringRef Compiler);

/// Splits a command as a shell would.
std::vector<std::string> wordsOf(llvm::StringRef Command);

/// Which programs may be run. An editor opens projects that nobody has vetted,
/// so it runs only wrappers in a folder of the PATH.
enum class Trust : uint8_t { AnyWrapper, OnPath };

/// The preprocessor flags that the wrapper adds to a command that runs in
/// Directory. A wrapper that is missing or not trusted gives way to the one of
/// its name on the PATH. Each is run once; threads may share this.
llvm::Expected<std::vector<std::string>>
wrapperFlags(llvm::StringRef Compiler, llvm::StringRef Directory,
             Trust Allowed = Trust::AnyWrapper);

} // namespace mpilint::config

#endif
