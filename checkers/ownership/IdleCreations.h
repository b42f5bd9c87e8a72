// Creating calls that give only a null or a predefined handle.

#ifndef MPILINT_OWNERSHIP_IDLECREATIONS_H
#define MPILINT_OWNERSHIP_IDLECREATIONS_H

#include "checkers/ownership/Flows.h"

namespace mpilint::ownership {

/// It splits by MPI_UNDEFINED, or takes apart a datatype whose parts the
/// function shows to be predefined.
bool makesNothingToFree(Flows &All, const FunctionFlow &Flow,
                        const Event &Creation);

} // namespace mpilint::ownership

#endif
