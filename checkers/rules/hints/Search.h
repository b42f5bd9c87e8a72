// Finds info keys that nothing reads, and values that their key rejects.

#ifndef MPILINT_RULES_HINTS_SEARCH_H
#define MPILINT_RULES_HINTS_SEARCH_H

#include "checkers/engine/Context.h"
#include "checkers/link/Options.h"
#include "checkers/report/Statistics.h"

namespace mpilint::rules {

void findIneffectiveHints(engine::Project &All, const link::Options &Settings,
                          report::Results &Out);

} // namespace mpilint::rules

#endif
