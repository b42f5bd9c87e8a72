// Reports the handles that are still live at the end of a simulated run.

#ifndef MPILINT_RULES_LEFTOVERHANDLES_H
#define MPILINT_RULES_LEFTOVERHANDLES_H

#include "checkers/ownership/Plan.h"
#include "checkers/rules/Findings.h"

namespace mpilint::rules {

/// It leaves to the other analyses of leaks all that they report.
void reportLeftoverHandles(Findings &Out, const ownership::Analysis &Owned,
                           const link::Summaries &Declared);

} // namespace mpilint::rules

#endif
