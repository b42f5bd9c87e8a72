// The memory that an MPI call reads or writes, at once or until it completes.

#ifndef MPILINT_PATH_TRANSFERS_H
#define MPILINT_PATH_TRANSFERS_H

#include "checkers/path/CallSite.h"

namespace mpilint::path {

/// Bytes that are read or written.
struct Span {
  const MemRegion *Start;
  /// As many as are surely used. Zero if even the first may not be.
  int64_t Bytes = 0;
  bool Written = false;
  /// How far from Start they begin.
  int64_t Offset = 0;
  /// Start is a container, and the offset counts in its elements.
  bool InElements = false;

  /// From the start of the whole object, or of the elements.
  std::optional<int64_t> offset() const;
  bool overlaps(const Span &Other) const;
};

struct Transfer {
  Span Memory;
  const Expr *Argument;
  /// In a rooted collective: the root, and what the buffer is to which ranks.
  SVal Root = UnknownVal();
  enum : uint8_t { Everywhere, OnlyAtRoot, WrittenOffRoot } Used = Everywhere;
  /// For a receive.
  SVal Source = UnknownVal();
  /// For a callee's: what its summary says.
  const facts::BufferUse *Summary = nullptr;
  /// For a callee's: the field or global that it finds the buffer in, if any.
  facts::Symbol Holder;
  /// A callee starts it, and no request that the caller sees stands for it.
  bool Unnamed = false;

  /// The memory, for the rank that the path may be.
  Span spanOn(const PathState &Path) const;
};

/// Those of an MPI call, or those that a summarised callee leaves under way.
SmallVector<Transfer, 2> transfersOf(const PathState &Path,
                                     const CallSite &Call);

/// What a summarised callee, or a function of the standard libraries, is sure
/// to read and write. Those that start an operation are Unnamed.
SmallVector<Transfer, 2> usesOf(const PathState &Path, const CallSite &Call);

} // namespace mpilint::path

#endif
