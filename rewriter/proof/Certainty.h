// What can be counted on in every build that has one leaked place's creation.

#ifndef MPILINT_REWRITER_PROOF_CERTAINTY_H
#define MPILINT_REWRITER_PROOF_CERTAINTY_H

#include "rewriter/proof/Conditions.h"
#include "rewriter/proof/LeakedPlace.h"

namespace mpilint::rewriter {

class Certainty {
public:
  /// What sets one leaked place apart from the others of its function.
  struct Setting {
    /// The branches around every creation.
    std::vector<const Branch *> Shared;
    /// The worst obscurity of each statement that has one which matters.
    std::map<const clang::Stmt *, const Obscurity *> Statements;

    Setting(const LeakedPlace &Handle, const FlowGraph &Flow);
    auto operator<=>(const Setting &) const = default;
    bool isShared(const Branch &Each) const;
    bool applies(const Branch *Under) const;
  };

  Certainty(const Setting &Given, const FlowGraph &Flow);

  /// Some such build, or some thread, does not run the node.
  bool isOptional(NodeId Id) const { return Optional.test(Id); }
  /// The obscure statement that holds the node, of those that matter.
  const Obscurity *obscurityAt(NodeId Id) const { return Obscure.lookup(Id); }
  /// False for code that no such build has.
  bool applies(const HiddenText &Code) const {
    return Given.applies(Code.Under);
  }
  /// Every path from the node makes a call that needs MPI to be running.
  bool leadsToMpiCall(NodeId Id) const { return !MayEndQuietly.test(Id); }

private:
  void findObscure(const FlowGraph &Flow);
  void findQuietEnds(const FlowGraph &Flow);

  Setting Given;
  llvm::BitVector Optional, MayEndQuietly;
  llvm::DenseMap<NodeId, const Obscurity *> Obscure;
};

/// What the leaked places of one function share.
class Groundwork {
public:
  explicit Groundwork(const FlowGraph &Flow) : Flow(Flow), Terms(Flow) {}

  const Certainty &certaintyFor(const LeakedPlace &Handle);

  const FlowGraph &Flow;
  Conditions Terms;

private:
  std::map<Certainty::Setting, Certainty> Certainties;
};

} // namespace mpilint::rewriter

#endif
