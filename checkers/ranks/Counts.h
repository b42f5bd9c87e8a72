// Compares what is sent with what is received, over runs at several sizes.
//
// A program need not be right at every size, or for every value of an input. An
// endpoint is wrong only if no run that was tried suits it, and more ranks or a
// larger input would not help.

#ifndef MPILINT_RANKS_COUNTS_H
#define MPILINT_RANKS_COUNTS_H

#include "checkers/ranks/Simulation.h"
#include "checkers/ranks/Survey.h"

namespace mpilint::ranks {

struct Counts {
  /// Each is Absent, Matched, Undecided or Unmatched.
  Balances Endpoints;
  /// The budget ran out, and left some endpoints Undecided.
  bool OverBudget = false;
  /// The program accepted some size.
  bool Ran = false;
};

Counts countMessages(Survey &Envelopes, Simulator &Runs,
                     llvm::ArrayRef<Traffic> Wanted);

} // namespace mpilint::ranks

#endif
