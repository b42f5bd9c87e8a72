// One test of a request is no completion.

#ifndef MPILINT_OWNERSHIP_POLLING_H
#define MPILINT_OWNERSHIP_POLLING_H

#include "checkers/ownership/Owners.h"

namespace mpilint::ownership {

/// A test of the requests in those nodes, if the releasers only test them and
/// nothing repeats that until it succeeds.
const facts::Stmt *findLoneTest(Flows &All, const llvm::SetVector<NodeId> &Held,
                                const Functions &Releasers);

} // namespace mpilint::ownership

#endif
