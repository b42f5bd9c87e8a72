// Finds handles that can reach no release, on any path.

#ifndef MPILINT_OWNERSHIP_LEAKS_H
#define MPILINT_OWNERSHIP_LEAKS_H

#include "checkers/link/Options.h"
#include "checkers/ownership/LazySetups.h"
#include "checkers/ownership/Owners.h"
#include "checkers/report/Statistics.h"

namespace mpilint::ownership {

/// Returns the calls in the function that need no path analysis: those whose
/// handles are never released, whether or not the options let them be reported,
/// and those whose handles MPI carries away.
std::vector<report::Location> findLeaks(Flows &All, const Owners &Known,
                                        const FunctionFlow &Flow,
                                        Repetition Runs, LazySetups &Setups,
                                        const Options &Settings,
                                        report::Results &Out);

} // namespace mpilint::ownership

#endif
