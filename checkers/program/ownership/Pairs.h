// Finds an opening call whose closing call is nowhere in the program.

#ifndef MPILINT_PROGRAM_OWNERSHIP_PAIRS_H
#define MPILINT_PROGRAM_OWNERSHIP_PAIRS_H

#include "checkers/program/Options.h"
#include "checkers/program/ownership/Owners.h"
#include "checkers/report/Statistics.h"

namespace mpilint::program::ownership {

void findUnclosedPairs(Flows &All, const Owners &Known, const Options &Settings,
                       report::Results &Out);

} // namespace mpilint::program::ownership

#endif
