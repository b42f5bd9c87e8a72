// Tests for a failed allocation. Any rank may run out of memory, and programs
// seldom agree on that first, so what follows is held to be an abort.

#ifndef MPILINT_RANKS_SHORTAGES_H
#define MPILINT_RANKS_SHORTAGES_H

#include "checkers/link/Outline.h"

namespace mpilint::ranks {

/// Where the block goes on if the memory that it tests for is not there, or
/// NoBlock if it is no such test.
facts::BlockId shortageAfter(const link::Database &Linked,
                             const facts::Function &In,
                             const link::Outline &Shape, facts::BlockId At);

} // namespace mpilint::ranks

#endif
