// Lets folders with different .clang-tidy files share one analysis of the whole
// program, unless one's settings would change what is found in another.

#ifndef MPILINT_CONFIG_POOLING_H
#define MPILINT_CONFIG_POOLING_H

#include "checkers/config/Configuration.h"
#include "checkers/facts/Unit.h"

namespace mpilint::config {

struct Pools {
  /// Each may find more than its folders want; isWanted drops that.
  std::vector<link::Options> Settings;
  /// The index of the settings for each Configuration::key.
  llvm::StringMap<size_t> ByKey;
};

/// Each unit has the configuration at its own index.
Pools poolSettings(llvm::ArrayRef<facts::Unit> Units,
                   llvm::ArrayRef<const Configuration *> Configured);

} // namespace mpilint::config

#endif
