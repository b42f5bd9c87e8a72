// Examines each program as a whole: finds sends that nothing receives, and
// receives that nothing sends to.

#ifndef MPILINT_RULES_MESSAGES_MESSAGES_H
#define MPILINT_RULES_MESSAGES_MESSAGES_H

#include "checkers/rules/Findings.h"

namespace mpilint::rules {

/// Returns what else goes wrong in the simulated runs.
std::vector<Incident> examinePrograms(Findings &Out, const Observer &Watch);

} // namespace mpilint::rules

#endif
