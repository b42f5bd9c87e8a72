// What functions with no source do to handles: what users say in configuration
// and in annotations, or else what is usual.

#ifndef MPILINT_LINK_DECLARED_H
#define MPILINT_LINK_DECLARED_H

#include "checkers/link/Database.h"
#include "checkers/link/Effects.h"
#include "checkers/link/Options.h"

namespace mpilint::link {

Summaries declaredEffects(const Database &Linked, const Options &Settings);

} // namespace mpilint::link

#endif
