// The order in which functions are summarised.

#ifndef MPILINT_LINK_CALLORDER_H
#define MPILINT_LINK_CALLORDER_H

#include "checkers/facts/Function.h"

#include "llvm/ADT/DenseMap.h"

namespace mpilint::link {

struct CallEdge {
  const facts::Function *Callee;
  /// A pointer to writable memory may go in or come out.
  bool SharesMemory;
};

using CallEdges =
    llvm::DenseMap<const facts::Function *, std::vector<CallEdge>>;

bool sharesMemory(const facts::Stmt &Call);

/// Puts callees before their callers. One call of each cycle has to do without
/// a summary, so where it can, that is one that shares no memory.
std::vector<const facts::Function *>
calleesFirst(llvm::ArrayRef<const facts::Function *> Functions,
             CallEdges Calls);

} // namespace mpilint::link

#endif
