// What a datatype is made of, as far as its constructors' arguments are known.

#ifndef MPILINT_ENGINE_TYPEMAP_H
#define MPILINT_ENGINE_TYPEMAP_H

#include "checkers/model/Datatypes.h"

#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace mpilint::engine {

class MpiCall;

struct TypeMap {
  /// Items of one predefined datatype.
  struct Run {
    const model::Datatype *Item;
    std::optional<int64_t> Count;
    /// Of the first, if the others follow it directly.
    std::optional<int64_t> Offset;
  };

  static TypeMap of(const model::Datatype &Predefined);

  llvm::SmallVector<Run, 1> Runs;
  /// How often the runs repeat. It is one where there is a single run.
  std::optional<int64_t> Repeats = 1;
  /// From one item to the next, and up to the last byte that an item touches.
  std::optional<int64_t> Extent, End;
  bool Derived = false;

  /// The bytes of memory that so many items reach to.
  std::optional<int64_t> spanOf(int64_t Count) const;
};

/// The datatype that a constructor makes.
std::optional<TypeMap> composeType(const MpiCall &Call);

/// The predefined items that a message has, with neighbours merged.
using Signature =
    llvm::SmallVector<std::pair<const model::Datatype *, int64_t>, 1>;

std::optional<Signature> signatureOf(const TypeMap &Type, int64_t Count);

/// Whether one is another name for the other, or either is raw bytes.
bool areAlike(const model::Datatype &A, const model::Datatype &B);

enum class Agreement : uint8_t { Same, Shorter, Longer, OtherItems };

/// How the first message compares with the second.
Agreement compare(const Signature &First, const Signature &Second);

/// "3 MPI_INT", or "1 MPI_INT, 2 MPI_DOUBLE, ...".
std::string spell(const Signature &Items);

} // namespace mpilint::engine

#endif
