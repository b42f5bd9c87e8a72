// The calls that no analysis reads: those in opaque functions, those that reach
// MPI through a pointer, and those of libraries that create handles.

#ifndef MPILINT_OWNERSHIP_PROOF_UNREAD_H
#define MPILINT_OWNERSHIP_PROOF_UNREAD_H

#include "checkers/link/Options.h"
#include "checkers/ownership/Flows.h"
#include "checkers/report/Statistics.h"

namespace mpilint::ownership::proof {

/// Leaves each creation, message and key among them undecided.
void countUnreadCalls(ownership::Flows &All, const Options &Settings,
                      std::vector<report::Verdict> &Verdicts);

} // namespace mpilint::ownership::proof

#endif
