// Compares what is sent with what is received, over runs at several sizes.
//
// A program need not be right at every size, or for every value of an input. A
// site is wrong only if no run that was tried suits it, and more ranks or a
// larger input would not help.

#ifndef MPILINT_PROGRAM_MESSAGES_COUNTS_H
#define MPILINT_PROGRAM_MESSAGES_COUNTS_H

#include "checkers/program/messages/Network.h"
#include "checkers/program/messages/Survey.h"

namespace mpilint::program::messages {

struct Counts {
  /// Each is Absent, Matched, Undecided or Unmatched.
  Outcomes Sites;
  /// The budget ran out, and left some sites Undecided.
  bool OverBudget = false;
  /// The program accepted some size.
  bool Ran = false;
};

Counts countMessages(Survey &Envelopes, llvm::ArrayRef<Traffic> Wanted);

} // namespace mpilint::program::messages

#endif
