// A loop may create a handle in one pass only, though a path can take the
// creation's condition to hold in two.

#ifndef MPILINT_PATH_EXPLORE_SINGLEPASS_H
#define MPILINT_PATH_EXPLORE_SINGLEPASS_H

#include "checkers/path/PathState.h"

namespace mpilint::path {

/// The loop has made the handle, and may make no other while this one lives.
bool mayBeMadeOnce(const PathState &Path, SymbolRef Made, const Handle &Record,
                   const ActiveLoop &Active);

/// The creation stands in one loop, under a test that surely holds in only one
/// pass: `i == k`, or a flag that the branch clears.
bool isMadeInOnePass(const Creation &Made, const ASTContext &Context);

} // namespace mpilint::path

#endif
