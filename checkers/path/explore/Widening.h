// Takes a path through a loop of any length in a few passes.
//
// A short counted loop runs in full. Any other runs its first passes exactly,
// and then once more after forgetting what the loop writes, which stands for
// all later passes. A loop that has nothing to do with MPI is stepped over.

#ifndef MPILINT_PATH_EXPLORE_WIDENING_H
#define MPILINT_PATH_EXPLORE_WIDENING_H

#include "checkers/path/PathState.h"
#include "checkers/path/explore/FunctionShape.h"

namespace mpilint::path {

/// Updates the path for its move to a block. Returns the block at which it goes
/// on, or null if its further passes would show nothing new.
const CFGBlock *followLoops(PathState &Path, const FunctionShape &Shape,
                            const CFGBlock &To);

/// Tells apart the passes that are worth exploring separately.
unsigned passKeyOf(const ActiveLoop &Active);

} // namespace mpilint::path

#endif
