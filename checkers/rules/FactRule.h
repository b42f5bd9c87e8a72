// What a rule that is decided from facts looks like. It overrides the events
// that it needs, and its file ends with the function that makes it.

#ifndef MPILINT_RULES_FACTRULE_H
#define MPILINT_RULES_FACTRULE_H

#include "checkers/ranks/Exchanges.h"
#include "checkers/ranks/Incident.h"
#include "checkers/rules/Findings.h"
#include "checkers/rules/Situation.h"

namespace mpilint::rules {

/// What is wrong with one MPI call, whatever the other ranks do.
struct Complaint {
  std::string Message;
  /// The warning stands at the call that chose these.
  llvm::SmallVector<unsigned, 2> Arguments;
  std::vector<report::Note> Notes;
  std::optional<report::Severity> Level;
  /// The fault is in a variable, so its function's other uses add nothing.
  bool InVariable = false;
};

class FactRule {
public:
  FactRule(report::Rule Id, Findings &Out) : Id(Id), Out(Out) {}
  FactRule(const FactRule &) = delete;
  virtual ~FactRule() = default;

  /// For each call of a trace, and of each simulated rank.
  virtual std::optional<Complaint> checkCall(const MpiCall &,
                                             const Situation &) {
    return std::nullopt;
  }
  /// For each function that has to do with MPI, callees first.
  virtual void checkFunction(Itinerary &) {}
  /// For each of those that sends, receives or cancels.
  virtual void checkExchanges(Itinerary &, const Exchanges &) {}
  /// After the last function.
  virtual void finish() {}
  /// Then, for what goes wrong in simulated runs.
  virtual void checkIncident(const Incident &) {}
  /// Last, for what a run would have told better.
  virtual void finishAfterRuns() {}

  const report::Rule Id;

protected:
  Findings &Out;
};

std::unique_ptr<FactRule> makeInvalidArgument(Findings &Out);
std::unique_ptr<FactRule> makeBufferTypeMismatch(Findings &Out);
std::unique_ptr<FactRule> makeCollectiveMismatch(Findings &Out);
std::unique_ptr<FactRule> makeMessageMismatch(Findings &Out);
std::unique_ptr<FactRule> makeDeadlock(Findings &Out);
std::unique_ptr<FactRule> makeBufferingHazard(Findings &Out);
std::unique_ptr<FactRule> makeLonelyMessages(Findings &Out);

} // namespace mpilint::rules

#endif
