// Tests that look into a text before it is passed on. A trace does not know
// their results, so it cannot tell which texts get through.

#ifndef MPILINT_RULES_HINTS_INSPECTIONS_H
#define MPILINT_RULES_HINTS_INSPECTIONS_H

#include "checkers/engine/MpiCall.h"

namespace mpilint::rules {

/// Such a test guards the call, or that of a wrapper on the argument's way.
bool isInspected(const engine::MpiCall &Call, unsigned Position,
                 link::Outlines &Shapes);

} // namespace mpilint::rules

#endif
