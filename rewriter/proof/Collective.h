// Whether all the ranks that created a handle free it together.

#ifndef MPILINT_REWRITER_PROOF_COLLECTIVE_H
#define MPILINT_REWRITER_PROOF_COLLECTIVE_H

#include "rewriter/proof/Trace.h"

namespace mpilint::rewriter {

/// Any branch may differ between ranks, unless the program is right only if it
/// does not. Where one decides between frees, no rank may go without its free,
/// or wait for another on the way to it. States has the new frees in it.
/// Where the free Blocks, a rank that has left for an error must not meet it.
bool ranksFreeTogether(const Trace &States, const Timeline &Line,
                       const FlowGraph &Flow, const std::set<NodeId> &Frees,
                       bool Blocks);

} // namespace mpilint::rewriter

#endif
