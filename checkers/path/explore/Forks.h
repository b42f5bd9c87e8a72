// Where the analyzer thinks that a condition can go either way, the program may
// know better. These rules give up the handles that such a fork puts in doubt.

#ifndef MPILINT_PATH_EXPLORE_FORKS_H
#define MPILINT_PATH_EXPLORE_FORKS_H

#include "checkers/path/PathState.h"

namespace mpilint::path {

/// What its variables lead to, or those in the parts with some activity.
Reach mentionedBy(const PathState &Path, const Stmt *Code,
                  std::optional<Activity> Wanted = std::nullopt);

/// Guarded is what happens in the code that the condition runs or skips.
void weighFork(PathState &Path, const Expr &Condition, Activity Guarded);

/// Gives up the handles whose guard the condition may restate; see Guards.h.
void doubtRestatedGuards(PathState &Path, const Expr &Condition,
                         Activity Guarded, bool Repeated);

/// `if (n) release(n, array)` is skipped only when there is nothing to release.
void weighCount(PathState &Path, const Expr &Condition);

/// A loop that releases a handle is taken to have something to do. Whether its
/// count can be zero, its callers know and the path does not.
void assumeNotEmpty(PathState &Path, const Expr &Condition, Activity Guarded);

/// A path that skips the uses of a handle may be a rank that has none.
void weighSkip(PathState &Path, const Expr &Condition, bool Outcome);

/// Marks the uncommitted datatypes that the condition may let a rank commit.
void weighCommit(PathState &Path, const Expr &Condition, Activity Guarded);

/// Gives the condition's static variables that nothing writes their first
/// value.
void assumeUnwrittenStatics(PathState &Path, SVal Condition);

} // namespace mpilint::path

#endif
