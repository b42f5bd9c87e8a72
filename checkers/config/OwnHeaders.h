// The flags that bring in the headers which are installed with mpilint.

#ifndef MPILINT_CONFIG_OWNHEADERS_H
#define MPILINT_CONFIG_OWNHEADERS_H

#include "llvm/ADT/ArrayRef.h"

#include <string>
#include <vector>

namespace mpilint::config {

/// Finds omp.h and the others that GCC ships, and Clang's packages may not.
llvm::ArrayRef<std::string> flagsForGccHeaders();

enum class Toolkit : uint8_t { None, Cuda, Hip };

/// Adds what makes the host code of a CUDA or HIP file parse as C++.
void addToolkit(Toolkit Which, llvm::StringRef Compiler,
                llvm::StringRef Directory, std::vector<std::string> &Flags);

/// What to do if that header is missing. Empty if it is not the toolkit's.
llvm::StringRef adviceOnToolkit(Toolkit Which, llvm::StringRef Header);

} // namespace mpilint::config

#endif
