// Whether a free of the handle is right in one gap, and what test it needs.

#ifndef MPILINT_REWRITER_PROOF_GAPJUDGE_H
#define MPILINT_REWRITER_PROOF_GAPJUDGE_H

#include "rewriter/edit/Layout.h"
#include "rewriter/proof/Guard.h"

namespace mpilint::rewriter {

struct Release {
  Gap Room;
  Guard When;
  /// The #if branches of the creation, which the free must repeat.
  std::vector<const Branch *> Under;
  /// The last of the calls that may have created the handle.
  Creation Of;
  /// Some configuration has a stand-in for one of them.
  bool Stubbed = false;
  /// Room is before a macro that leaves if this holds.
  std::string MacroTest;
  /// Room is after a statement that reads the handle and overwrites it, so the
  /// free is of a copy that is taken before.
  bool Saved = false;
  /// That statement may leave the variable as it was.
  bool MayStay = false;
  /// Room is before a return statement, and after its value would do as well.
  bool MayFollowResult = false;
};

/// What stands against a free, from the least telling to the most.
enum class Obstacle : uint8_t {
  None,
  Used,
  Obscure,
  Configuration,
  Indistinct,
  Macro,
  Copied,
  Pending,
  Expired,
  UnknownCode,
  Finalized,
  Ranks,
  Scattered,
};

std::string describe(Obstacle Why, llvm::StringRef Name);

struct Verdict {
  Obstacle Why = Obstacle::None;
  Release Free;
  /// It rests on a judgement that only --unsafe makes.
  bool Bold = false;
};

class GapJudge {
public:
  GapJudge(const LeakedPlace &Handle, const Timeline &Line,
           const Trace &Original, const FlowGraph &Flow, Conditions &Terms,
           report::Safety Level)
      : Handle(Handle), Line(Line), Original(Original), Flow(Flow),
        Terms(Terms), Level(Level) {}

  const Verdict &verdictOn(NodeId At);
  /// For a node that reads and overwrites the handle, as
  /// `MPI_Type_create_resized(t, ..., &t)` does.
  std::optional<Release> saveAround(NodeId At);

protected:
  const LeakedPlace &Handle;
  const Timeline &Line;
  const Trace &Original;
  const FlowGraph &Flow;
  Conditions &Terms;
  report::Safety Level;

private:
  Verdict judgeGap(NodeId At) const;
  Obstacle checkState(const State &Now, NodeId At, report::Safety Daring) const;
  Obstacle checkBranches(NodeId At, unsigned Offset, Release &Free) const;
  /// Whether the handle would be lost in that statement, had it no free.
  bool losesAt(Gap Room) const;
  bool seesAll(Gap Room) const;
  /// The macro that holds the test is the same in every configuration.
  bool isPlainMacro(const clang::Expr &Test) const;
  bool readsHandle(const clang::Expr &Test) const;

  std::map<NodeId, Verdict> Verdicts;
};

} // namespace mpilint::rewriter

#endif
