// Finds the leaks of one object among several: a handle that no release ever
// gets, though others from the same field, array or call are released.

#ifndef MPILINT_RULES_LOSTHANDLES_H
#define MPILINT_RULES_LOSTHANDLES_H

#include "checkers/ownership/Plan.h"
#include "checkers/rules/Findings.h"

namespace mpilint::rules {

void findLostHandles(Findings &Out, const ownership::Analysis &Owned,
                     const link::Summaries &Declared);

} // namespace mpilint::rules

#endif
