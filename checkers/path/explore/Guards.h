// A program may create a handle under one condition, and release it under
// another that means the same, as `n > 0` and `!v.empty()` may. Where the two
// are computed from the same things, and the analyzer has not followed how,
// the path cannot tell whether they agree.

#ifndef MPILINT_PATH_EXPLORE_GUARDS_H
#define MPILINT_PATH_EXPLORE_GUARDS_H

#include "checkers/path/PathState.h"

namespace mpilint::path {

/// The test may be decided by how the path came to create the handle. Releases
/// says that it guards the handle's release, and not only a jump. A Repeated
/// test goes as it went before, which is right unless the creation has left a
/// mark for it.
bool mayRestateGuard(const PathState &Path, const Expr &Test, SymbolRef Made,
                     bool Releases, bool Repeated);

/// A recent branch that changes handles, and whose condition may decide the
/// test.
const Stmt *restatedBranch(const PathState &Path, const Expr &Test);

/// The branch or loop that the condition belongs to, or its whole expression.
const Stmt *ruledBy(const StackFrameContext &Frame, const Stmt &Condition);

bool isLoop(const Stmt *Code);

/// It only asks about an object that it cannot change.
bool isQuery(const FunctionDecl *Function);

} // namespace mpilint::path

#endif
