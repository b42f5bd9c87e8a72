// Finds an opening call whose closing call is nowhere in the program.

#ifndef MPILINT_OWNERSHIP_PAIRS_H
#define MPILINT_OWNERSHIP_PAIRS_H

#include "checkers/link/Options.h"
#include "checkers/ownership/Owners.h"
#include "checkers/report/Statistics.h"

namespace mpilint::ownership {

void findUnclosedPairs(Flows &All, const Owners &Known, const Options &Settings,
                       report::Results &Out);

} // namespace mpilint::ownership

#endif
