// What MPI and the program's types promise about numbers.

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

/// A broadcast leaves the root's buffer as it is.
bool isRootOfBroadcast(const PathState &Path, const CallSite &Call);

/// The class of a code says that all went well if the code does.
void classifyError(PathState &Path, const CallSite &Call);

/// An enumeration that chooses between releases holds one of its enumerators.
void assumeEnumerator(PathState &Path, const Expr &Condition);

/// What is compared with MPI_PROC_NULL or MPI_UNDEFINED is that, or else not
/// negative. A test of a rank for MPI_UNDEFINED also says who is a member.
void assumeRankOrNone(PathState &Path, const Expr &Condition);

} // namespace mpilint::path

#endif
