// The analyzer's solver relates neither two unknowns nor products, quotients
// and remainders, so it lets a path contradict itself. This looks for numbers
// that make all of a path's assumptions true at once.

#ifndef MPILINT_PATH_EXPLORE_WITNESS_H
#define MPILINT_PATH_EXPLORE_WITNESS_H

#include "checkers/path/PathState.h"

namespace mpilint::path {

/// The way that the condition must go, if numbers are found for that way only.
/// With Counts, they are not negative unless the condition asks for that.
std::optional<bool> onlyWitnessedOutcome(const PathState &Path,
                                         SymbolRef Condition, bool Counts);

/// The unknowns from which the value, which may be null, is computed.
SmallVector<SymbolRef> atomsOf(SymbolRef Value);

} // namespace mpilint::path

#endif
