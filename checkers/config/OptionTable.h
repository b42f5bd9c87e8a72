// The CheckOptions that mpilint reads.

#ifndef MPILINT_CONFIG_OPTIONTABLE_H
#define MPILINT_CONFIG_OPTIONTABLE_H

#include "checkers/config/Configuration.h"

namespace mpilint::config {

/// In full: "mpilint-handle-leak.Kinds", "mpilint.Releases".
std::vector<llvm::StringRef> optionNames();

/// Replaces what the option held. Relative paths start at Folder.
llvm::Error setOption(Configuration &Into, llvm::StringRef Name,
                      llvm::StringRef Value, llvm::StringRef Folder);

} // namespace mpilint::config

#endif
