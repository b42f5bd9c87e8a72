// Tells whether an #include could now find another file than it did.

#ifndef MPILINT_CONFIG_LISTINGS_H
#define MPILINT_CONFIG_LISTINGS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringSet.h"

namespace mpilint::config {

/// Lists each folder once.
class Listings {
public:
  /// A hash of which of the folders hold which of the names.
  std::string hashOf(llvm::ArrayRef<std::string> Folders,
                     llvm::ArrayRef<std::string> Names);

private:
  /// Gives the one copy of its name that holders refer to.
  llvm::StringRef list(llvm::StringRef Folder);

  llvm::StringSet<> Listed;
  /// The listed folders that hold each name, and whether it is a folder there.
  using Holder = std::pair<llvm::StringRef, bool>;
  llvm::StringMap<std::vector<Holder>> Holders;
};

} // namespace mpilint::config

#endif
