// Proves that what a call creates is released on all paths, or says what stands
// in the way. Nothing else calls a creation site proved.

#ifndef MPILINT_OWNERSHIP_PROOF_PROOF_H
#define MPILINT_OWNERSHIP_PROOF_PROOF_H

#include "checkers/ownership/Flows.h"
#include "checkers/report/Statistics.h"

namespace mpilint::ownership::proof {

/// Adds a verdict for each creation site that has none.
void decideRemainingSites(ownership::Flows &All,
                          std::vector<report::Verdict> &Verdicts);

} // namespace mpilint::ownership::proof

#endif
