// When MPI ends on a path. MPI_Finalize ends the world model, and each session
// ends by itself; with the last of them, MPI is finalized.

#ifndef MPILINT_PATH_LIFECYCLE_H
#define MPILINT_PATH_LIFECYCLE_H

#include "checkers/path/CallSite.h"

namespace mpilint::path {

/// The program that runs the explored function has sessions.
bool usesSessions(const PathState &Path);

/// The path has called MPI_Init.
bool hasStartedWorld(const PathState &Path);

/// The call of MPI_Finalize, whether or not a session outlives it.
const Step *endOfWorld(const PathState &Path);

/// A helper has finalized after a test of a real number or of text, whose
/// outcome the path has only assumed.
bool callerMayKnowBetter(const PathState &Path, const Step &End);

/// For a call that is not entered, before its effects are applied.
void noteLifecycle(PathState &Path, const CallSite &Call);

/// A new handle belongs to the session, or the world, that it is made from.
void noteDerivation(PathState &Path, const CallSite &Call, SymbolRef Made,
                    model::HandleKind Kind);

/// Reports a handle whose session or world has ended while MPI still runs.
void checkDerivedHandles(const PathState &Path, const CallSite &Call);

} // namespace mpilint::path

#endif
