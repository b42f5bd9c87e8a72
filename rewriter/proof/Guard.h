// The test that lets a free run in just the states that own the handle.

#ifndef MPILINT_REWRITER_PROOF_GUARD_H
#define MPILINT_REWRITER_PROOF_GUARD_H

#include "rewriter/proof/Trace.h"

namespace mpilint::rewriter {

struct Guard {
  std::vector<std::string> Conditions;
  /// What the variable may hold instead.
  llvm::SmallSetVector<const model::Constant *, 2> Excluded;
  /// The declaration must set the variable to the null handle.
  bool NeedsInitializer = false;
  /// The conditions may be evaluated only if it holds none of those.
  bool ValueFirst = false;
  /// Some paths come here without having created the handle.
  bool Mixed = false;
};

/// Where the initialiser of a variable that has none can be written.
std::optional<unsigned> initializerOffset(const clang::VarDecl &Variable,
                                          UnitView &Unit);

/// None if nothing tells the states apart. Without a Room in which to evaluate
/// conditions, only the handle's value is tested.
std::optional<Guard> guardAt(NodeId At, std::optional<Gap> Room,
                             const Trace &States, const LeakedPlace &Handle,
                             const FlowGraph &Flow, const Conditions &Terms);

} // namespace mpilint::rewriter

#endif
