// Chooses the gaps in which a local handle is freed. From each place where the
// handle is lost, it walks back to the nearest gap in which a free is provably
// right, and then follows the function again with those frees in it.

#ifndef MPILINT_REWRITER_PROOF_PLACEMENT_H
#define MPILINT_REWRITER_PROOF_PLACEMENT_H

#include "rewriter/proof/GapJudge.h"

namespace mpilint::rewriter {

struct Placement {
  std::vector<Release> Frees;
  /// Where a field or element is set to the null handle, if a guard needs that.
  std::optional<Gap> FirstMention;
  report::Safety Level = report::Safety::Safe;
};

/// Fails unless the handle is then lost on no path that `check` follows.
llvm::Expected<Placement> place(const LeakedPlace &Handle, Groundwork &Common,
                                report::Safety Limit);

/// The nodes at which the handle is handed on for good to one other variable,
/// which is then its owner.
std::vector<std::pair<NodeId, Place>> movesOf(const LeakedPlace &Handle,
                                              Groundwork &Common);

/// The MPI call that frees what the call creates. Null if a free will not do.
const model::Call *releaseCallOf(model::HandleKind Kind,
                                 const model::Call *Creates, bool Persistent);

} // namespace mpilint::rewriter

#endif
