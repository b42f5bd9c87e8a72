// Gives clang-tidy and clangd the command that `mpilint check` would use.

#ifndef MPILINT_TIDY_EDITORCOMMAND_H
#define MPILINT_TIDY_EDITORCOMMAND_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace mpilint::tidy {

/// mpilint-tidy gives clang-tidy a database of its own. This variable then
/// holds the folder of the user's, which is empty if it was looked for, or else
/// "-".
constexpr char DatabaseVariable[] = "MPILINT_TIDY_DATABASE";

/// A command that cannot be translated only gains the folders of mpi.h.
std::vector<std::string> editorCommand(llvm::StringRef File,
                                       llvm::StringRef Directory,
                                       llvm::ArrayRef<std::string> Command);

} // namespace mpilint::tidy

#endif
