// Follows a route of a callee's summary through its caller's memory.

#ifndef MPILINT_PATH_ROUTES_H
#define MPILINT_PATH_ROUTES_H

#include "checkers/path/CallSite.h"

namespace mpilint::path {

/// Where a route ends.
struct Reached {
  SVal Start = UnknownVal();
  int64_t Offset = 0;
  /// Start is a container, and the offset counts in its elements.
  bool InElements = false;
  /// The last field or global on the way.
  facts::Symbol Holder;
};

Reached follow(const PathState &Path, const CallSite &Call,
               const facts::Route &Way);

/// For a handle or a number.
SVal valueAt(const PathState &Path, const CallSite &Call,
             const facts::Route &Way);

/// The path does not rule out what the use needs.
bool mayHappen(const PathState &Path, const CallSite &Call,
               const facts::BufferUse &Use);

} // namespace mpilint::path

#endif
