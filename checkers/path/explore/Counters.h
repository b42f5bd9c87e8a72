// What is still known of a loop's counter once a path has forgotten its value.

#ifndef MPILINT_PATH_EXPLORE_COUNTERS_H
#define MPILINT_PATH_EXPLORE_COUNTERS_H

#include "checkers/path/PathState.h"
#include "checkers/path/explore/FunctionShape.h"

namespace mpilint::path {

/// Says that a counter has gone on from where it was, and has not overflowed.
void continueCount(PathState &Path, const TypedValueRegion &Counter,
                   SVal Before, bool Rises);

/// A search that ends at `k < n` leaves k at n at most, as `k == n` then asks.
void keepWithinBound(PathState &Path, const Loop &Shape,
                     const TypedValueRegion &Counter, SVal Before, bool Rises);

/// A loop that always leaves at `i == 5` never gets further.
void capCounter(PathState &Path, const Loop &Shape);

const VarDecl *variableIn(const Expr &Value);

} // namespace mpilint::path

#endif
