// Finds the handles that a path has lost when it ends. A path that aborts never
// gets here, so nothing on it is reported.

#ifndef MPILINT_PATH_LEAKS_H
#define MPILINT_PATH_LEAKS_H

#include "checkers/path/PathState.h"

namespace mpilint::path {

/// The explored function returns.
void checkLeaksAtEnd(PathState Path);

/// The program exits with success.
void checkLeaksAtExit(PathState Path, const Expr &Exit);

void checkLeaksAtThrow(PathState Path, const CXXThrowExpr &Throw);

/// The variable dies after MPI_Finalize, and the path cannot enter the
/// destructor that it runs.
void checkUnseenDestructor(const PathState &Path, const VarRegion &Variable,
                           const CXXDestructorDecl &Destructor);

/// The same, if the variable is a smart pointer.
void checkOwnedObject(const PathState &Path, const VarRegion &Variable);

/// The step is inside a branch of its function.
bool isConditional(const Step &Taken);

/// The block at whose end the local variable's life ends.
const Stmt *scopeOf(const VarRegion &Variable);

/// A condition has sent the path to a return of an error from that frame.
bool returnsError(const PathState &Path, const StackFrameContext *Frame);

} // namespace mpilint::path

#endif
