// Finds mpi.h for tools that take a compilation database as it stands.

#ifndef MPILINT_TIDY_MPIHEADER_H
#define MPILINT_TIDY_MPIHEADER_H

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace mpilint::tidy {

/// The folders that an MPI wrapper adds, or none if that cannot be learnt.
/// Editors call this on projects that nobody has vetted, so it never runs a
/// wrapper that is not on the PATH.
std::vector<std::string> includeFoldersOf(llvm::StringRef Wrapper);

} // namespace mpilint::tidy

#endif
