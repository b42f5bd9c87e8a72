// What makes a path give up on an operation that it has seen start.

#ifndef MPILINT_PATH_DOUBTS_H
#define MPILINT_PATH_DOUBTS_H

#include "checkers/path/Transfers.h"

namespace mpilint::path {

/// These two are for an operation whose request only the callees see.
bool mayCompleteUnnamed(const CallSite &Call);
/// A callee may have left word of it in what the condition reads.
bool mayAskAboutOperation(const PathState &Path, const Stmt &Condition);

/// The callee may swap a pointer to the buffer for another. The path would not
/// see that, since it keeps what records hold while it owns a handle.
bool mayRedirect(const PathState &Path, const CallSite &Call,
                 const Transfer &Own);

/// The source may be MPI_PROC_NULL, and the path has since singled out some
/// ranks, as code that sets a boundary's values does.
bool mayBeAtBoundary(const PathState &Path, const Transfer &Own,
                     const Step *Start);

} // namespace mpilint::path

#endif
