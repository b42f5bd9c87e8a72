// Links each executable by itself, as the build does. Executables are analysed
// together wherever that changes nothing, so most projects are one set.

#ifndef MPILINT_LINK_LINKING_H
#define MPILINT_LINK_LINKING_H

#include "checkers/facts/Unit.h"

#include "llvm/ADT/BitVector.h"

namespace mpilint::link {

/// One compilation by the build. Several may give the same unit.
struct Object {
  size_t Unit = 0;
  /// What it writes: an object file, or the executable itself.
  std::string Path;
  /// Sorted.
  std::vector<llvm::StringRef> Flags;
};

/// For an executable or a library, the files that its link line names.
using LinkLines = std::map<std::string, std::vector<std::string>>;

struct LinkSet {
  /// The units to analyse together.
  llvm::BitVector Units;
  /// Those that the set speaks for. The rest are there because they may be
  /// linked too, though nothing names them; what uses them may be missing.
  llvm::BitVector Members;
  /// It is a library, and the executables that may use it are in other sets.
  bool LacksUsers = false;
};

/// Every unit has an object, and becomes a member of at least one set.
std::vector<LinkSet> separatePrograms(llvm::ArrayRef<facts::Unit> Units,
                                      llvm::ArrayRef<Object> Objects,
                                      const LinkLines &Lines);

/// Among several definitions in one set, a use means that in the nearest unit.
std::pair<size_t, size_t> nearness(const facts::Unit &A, const facts::Unit &B);

} // namespace mpilint::link

#endif
