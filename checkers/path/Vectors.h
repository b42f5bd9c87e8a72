// A local std::vector of scalars, as a pointer to its elements. Only the
// methods that fill it or look at it are modelled. Any other use reaches the
// elements through that pointer, and so gives their handles up.

#ifndef MPILINT_PATH_VECTORS_H
#define MPILINT_PATH_VECTORS_H

#include "checkers/path/CallSite.h"

namespace mpilint::path {

/// False, and no change, unless it is such a call.
bool evalVectorCall(PathState &Path, const CallSite &Call);

/// Keeps the elements out of the reach of the vector's destructor.
void detachElements(PathState &Path, const MemRegion *Vector);

/// The element will be read back under another index.
bool isAppended(const PathState &Path, const MemRegion *Place);

/// Null unless the object is a modelled vector.
const MemRegion *elementsOfVector(const PathState &Path,
                                  const MemRegion *Vector);

} // namespace mpilint::path

#endif
