// Mends the leaks of one function's own variables.

#ifndef MPILINT_REWRITER_LOCALS_H
#define MPILINT_REWRITER_LOCALS_H

#include "rewriter/edit/Patch.h"
#include "rewriter/proof/LeakedPlace.h"

namespace mpilint::rewriter {

/// A creating call, and the index of the finding that reports it.
struct Reported {
  size_t Finding;
  Creation Leak;
  /// It goes to a global that the function uses as if it were a local.
  bool ActsAsLocal = false;
};

/// What is done about some findings together.
struct Remedy {
  std::set<size_t> Findings;
  Patch Changes;
  report::Safety Level = report::Safety::Safe;
  /// Why a leak remains, if one does.
  std::string Shortfall;
};

std::vector<Remedy> mendLocals(llvm::ArrayRef<Reported> Leaks,
                               const FlowGraph &Flow, report::Safety Limit);

} // namespace mpilint::rewriter

#endif
