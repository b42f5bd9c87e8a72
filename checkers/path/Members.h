// What a class's own code proves about its objects, without following paths.

#ifndef MPILINT_PATH_MEMBERS_H
#define MPILINT_PATH_MEMBERS_H

#include "checkers/path/PathState.h"

namespace mpilint::path {

/// At the start of a method, gives `this` the handles that every constructor
/// creates and that only the destructor releases.
void assumeLiveMembers(PathState &Path);

/// The destructor of what a smart pointer surely still owns when it dies.
const CXXDestructorDecl *destructorBehind(const VarDecl &Pointer);

/// The first call that the function always makes, and that needs MPI running.
const CallExpr *firstMpiCall(const FunctionDecl &Function, Callees &Code);

} // namespace mpilint::path

#endif
