// What each unit needs of the others, and where two would get in each other's
// way if they were analysed together.

#ifndef MPILINT_LINK_LINKAGE_H
#define MPILINT_LINK_LINKAGE_H

#include "checkers/facts/Unit.h"

#include <set>

namespace mpilint::link {

/// Indices of units, in order.
using UnitList = std::vector<size_t>;

/// The field or global that an expression is, points to, or is an element of.
facts::Symbol homeIn(const facts::Function &In, facts::ExprId Id);

struct Linkage {
  struct OfUnit {
    bool HasMain = false;
    /// The units made of the same source file, with this one.
    const UnitList *Variants = nullptr;
    /// For each symbol that it lacks, the units that define it. No list is
    /// there twice.
    llvm::SetVector<const UnitList *> Needs;
    /// The globals and fields that it gives MPI as handles, and those of them
    /// that it releases.
    llvm::DenseSet<facts::Symbol> Holds, Releases;
    /// A digest of each header's function that calls MPI.
    llvm::DenseMap<facts::Symbol, size_t> Inlined;
  };

  explicit Linkage(llvm::ArrayRef<facts::Unit> Facts);
  Linkage(const Linkage &) = delete;

  std::vector<OfUnit> Units;
  /// The units that release each global or field.
  llvm::DenseMap<facts::Symbol, UnitList> Releasers;
  /// For a header's function that the flags change, the units of each digest.
  llvm::DenseMap<facts::Symbol, std::map<size_t, UnitList>> Copies;

private:
  std::set<UnitList> Lists;
};

} // namespace mpilint::link

#endif
