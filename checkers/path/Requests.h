// What other calls need to know of the Wait and Test families.

#ifndef MPILINT_PATH_REQUESTS_H
#define MPILINT_PATH_REQUESTS_H

#include "checkers/path/PathState.h"

namespace mpilint::path {

/// A program that still uses the request which the path took to complete first
/// knows that it was another. Forgets the array then, and says so.
bool doubtFirstRequest(PathState &Path, const MemRegion *Place);

} // namespace mpilint::path

#endif
