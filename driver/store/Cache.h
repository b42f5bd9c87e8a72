// Results by the hash of all that they depend on. An entry appears whole or not
// at all and carries a checksum, so runs can share a folder with no lock, and a
// damaged entry is only a miss.

#ifndef MPILINT_DRIVER_STORE_CACHE_H
#define MPILINT_DRIVER_STORE_CACHE_H

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace mpilint::driver {

/// Builds a key from parts, so that no two lists of parts give the same one.
class KeyBuilder {
public:
  KeyBuilder &operator<<(llvm::StringRef Part);
  std::string key() const;

private:
  std::string Parts;
};

/// An entry as it is on disk, and back.
std::string seal(llvm::StringRef Key, llvm::StringRef Value);
std::optional<llvm::StringRef> unseal(llvm::StringRef Key,
                                      llvm::StringRef Entry);

/// Leaves the old file or the new one, whatever happens.
llvm::Error writeAtomically(llvm::StringRef Path, llvm::StringRef Bytes);

class Cache {
public:
  /// Without a folder, or if it cannot be written, entries last for this run.
  explicit Cache(std::string Folder) : Folder(std::move(Folder)) {}

  std::optional<std::string> get(llvm::StringRef Key) const;
  void put(llvm::StringRef Key, llvm::StringRef Value);

  /// For editors; see config::freshSummaries.
  void publishSummaries(llvm::StringRef Root, llvm::StringRef Summaries);

  /// Removes entries that are old, or too many.
  void prune() const;

  /// Why an entry could not be written, if one could not.
  const std::string &problem() const { return Problem; }

private:
  std::string pathOf(llvm::StringRef Key) const;
  bool write(llvm::StringRef Path, llvm::StringRef Bytes);

  std::string Folder;
  llvm::StringMap<std::string> Unwritten;
  std::string Problem;
};

} // namespace mpilint::driver

#endif
