// Reads a function's opening, as facts/BufferUse.h defines it.

#ifndef MPILINT_FACTS_LOWER_OPENING_H
#define MPILINT_FACTS_LOWER_OPENING_H

#include "checkers/facts/lower/UnitLowering.h"

namespace mpilint::facts {

Opening openingOf(const clang::FunctionDecl &Definition, UnitLowering &Shared);

} // namespace mpilint::facts

#endif
