// Turns each mention of a leaked place, and of every copy of it, into events. A
// use that it does not know lets the handle out of sight.

#ifndef MPILINT_REWRITER_PROOF_RECORDER_H
#define MPILINT_REWRITER_PROOF_RECORDER_H

#include "rewriter/proof/Events.h"

namespace mpilint::rewriter {

class Recorder {
public:
  Recorder(const LeakedPlace &Handle, const Certainty &Builds,
           const FlowGraph &Flow);

  Timeline Result;

  void add(NodeId At, Event One) { Result.Events[At].push_back(One); }
  /// None if the place may be read or written out of sight.
  std::optional<unsigned> holderOf(const Place &Where, Holder::Role Is);
  llvm::Error recordHolders();

private:
  void recordHolder(const Place &Where);
  /// The node calls a function that at most frees the memory around the place.
  bool onlyDiscards(NodeId Id, const Place &Where) const;
  void recordHidden(const Place &Where);
  void declare(NodeId At, const Place &Where);
  void write(NodeId At, const clang::Expr *Value, bool Direct);
  void create(NodeId At, Creation One, bool Direct, bool Moved = false);
  void bind(NodeId At, const clang::Expr *Argument, Holder::Role Is,
            bool Active = true);
  void record(Access One, const Place &Where);
  void copy(const Access &One);
  bool isUsed(const clang::Expr &Value) const;
  /// The current holder points to memory that dies with the handle.
  bool holdsMemory() const;
  /// Adds an event that lets the handle out of sight, and says why.
  void doubt(NodeId At, Verb Does, const llvm::Twine &Why);

  // In RecorderCalls.cpp.
  void pass(const Access &One, const CallView &Call, bool Exact,
            const Place *Inner);
  void passToLibrary(const Access &One, const CallView &Call, bool Exact);
  void apply(const link::Effect &Each, const Access &One, const CallView &Call,
             bool Exact);
  void passToMpi(const Access &One, const CallView &Call, bool Exact);
  void passToProject(const Access &One, const CallView &Call);
  /// Corrects the summary by what the callee's text shows. Gives why the result
  /// cannot be freed, if it cannot.
  std::string checkMaker(Site &Maker);
  bool mayTouch(const link::CallEffects &Effects, const Place &Where) const;
  bool isSurelyAmong(const Access &One, const CallView &Call) const;

  const LeakedPlace &Handle;
  const FlowGraph &Flow;
  UnitView &Unit;
  unsigned Current = 0;
  /// Why no free can be proved right, whatever the path.
  std::string Refusal;
};

} // namespace mpilint::rewriter

#endif
