// What MPI promises about the numbers that its calls give.

#ifndef MPILINT_PATH_NUMBERS_H
#define MPILINT_PATH_NUMBERS_H

#include "checkers/path/CallSite.h"

namespace mpilint::path {

/// A communicator's rank and size are the same each time they are asked for,
/// and the rank is the smaller.
void repeatAnswer(PathState &Path, const CallSite &Call);

/// The rank's own number goes into the result of a reduction. Before is the
/// path as it was before the call.
void boundReduction(PathState &Path, const PathState &Before,
                    const CallSite &Call);

/// What is compared with MPI_PROC_NULL or MPI_UNDEFINED is that, or else not
/// negative.
void assumeRankOrNone(PathState &Path, const Expr &Condition);

} // namespace mpilint::path

#endif
