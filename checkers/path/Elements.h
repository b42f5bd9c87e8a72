// Which container a pointer came from. The analyzer gives each call of `data()`
// or `[]` memory of its own, so it does not see that they are the same.

#ifndef MPILINT_PATH_ELEMENTS_H
#define MPILINT_PATH_ELEMENTS_H

#include "checkers/path/Transfers.h"

namespace mpilint::path {

/// Null unless it is a method of a vector, a string or a unique pointer.
const CXXMethodDecl *methodOfContainer(const CallSite &Call);

/// The call may give the container other elements, as a swap does.
bool mayMoveElements(const CallSite &Call, const MemRegion *Container);

/// For each call that has not been entered, after it.
void noteElements(PathState &Path, const CallSite &Call);

/// Null if it is not known to be in one.
const MemRegion *containerOf(const PathState &Path, const MemRegion *Place);

/// The same bytes, counted from their container's first if that is known.
Span amongElements(const PathState &Path, Span Bytes);

} // namespace mpilint::path

#endif
