// Where the rules put their findings, and the wording that they share.

#ifndef MPILINT_RULES_FINDINGS_H
#define MPILINT_RULES_FINDINGS_H

#include "checkers/link/Options.h"
#include "checkers/ranks/Incident.h"
#include "checkers/report/Statistics.h"

namespace mpilint::rules {

using namespace ranks;

class Findings {
public:
  Findings(Project &All, const link::Options &Settings,
           report::Results &Results)
      : All(All), Settings(Settings), Results(Results) {}

  Project &All;
  const link::Options &Settings;
  report::Results &Results;
  /// The collective calls that all their members met in, in a simulated run.
  llvm::DenseSet<const facts::Stmt *> Met;
  std::vector<Leftover> Leftovers;
  /// The sends and receives whose counterparts were all in view, or are in
  /// another program.
  llvm::DenseSet<const facts::Stmt *> Settled;

  /// It stands at one of the calls, with notes that lead on to the last.
  report::Finding &add(report::Rule Id, const Chain &Calls, const StmtIn &At,
                       std::string Message);
  /// For a handle that the last call makes at that position, and At owns. How
  /// has a slot for the word for its release. Null if the options silence it.
  report::Finding *addLeak(const Chain &Calls, const StmtIn &At,
                           const model::Call &By, unsigned Position,
                           const char *How, bool Repeats, bool Once);
  /// The rule has a finding at one of the calls.
  bool has(report::Rule Id, const Chain &Calls) const;

  /// For an incident, at the innermost call of one party that is no thin
  /// wrapper.
  report::Finding &add(report::Rule Id, const Party &Who, std::string Message);
  StmtIn placeOf(const Party &Who) const;
  /// Adds the party's column to the drawing.
  void draw(report::Finding &Found, const Party &Who, std::string Action) const;
  /// A note and a column for each rank of a cycle.
  void describeCycle(report::Finding &Found, const Incident &Stall) const;

  /// "'halo::exchange'", for the function that the statement calls.
  std::string calleeOf(const StmtIn &Call) const;

  /// The unit expects calls to fail, and looks at the result of this one.
  bool expectsFailure(const MpiCall &Call);

private:
  llvm::DenseSet<std::pair<unsigned, const facts::Stmt *>> Places;
  llvm::DenseMap<const facts::Unit *, bool> Lenient;
};

/// "the count 'n'", as the call that chose the argument spells it.
std::string nameOf(llvm::StringRef Noun, const MpiCall &Call,
                   unsigned Position);
/// The same for what a pointer leads to: "the buffer 'x'" for `&x`.
std::string nameOfMemory(llvm::StringRef Noun, const MpiCall &Call,
                         unsigned Position);

} // namespace mpilint::rules

#endif
