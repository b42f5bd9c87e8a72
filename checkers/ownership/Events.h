// What a call does to a handle, in relation to its home and to other calls.

#ifndef MPILINT_OWNERSHIP_EVENTS_H
#define MPILINT_OWNERSHIP_EVENTS_H

#include "checkers/ownership/Flows.h"

namespace mpilint::ownership {

/// The field or global that the call's argument names. None for a result.
facts::Symbol homeOf(const facts::Function &In, const Event &Each);

/// It is the kind of event that ends what the creation or start began.
bool ends(const Event &Later, const Event &Origin);

/// The first comes earlier in the function, and a path leads from it to the
/// second without entering the block Stop.
bool leadsTo(const facts::Function &In, const Outline &Shape,
             const Event &First, const Event &Second, facts::BlockId Stop);

} // namespace mpilint::ownership

#endif
