// The handles that a call does not look at: off the root, or in place.

#ifndef MPILINT_PATH_IGNOREDARGUMENTS_H
#define MPILINT_PATH_IGNOREDARGUMENTS_H

#include "checkers/path/CallSite.h"

namespace mpilint::path {

/// Whether every rank that has the handle in this state may ignore it here.
bool mayIgnore(const PathState &Path, const CallSite &Call,
               const link::Effect &Use, const Handle &Record);

} // namespace mpilint::path

#endif
