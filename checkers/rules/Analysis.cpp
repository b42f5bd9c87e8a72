#include "checkers/rules/Analysis.h"

#include "checkers/link/Declared.h"
#include "checkers/rules/FactRule.h"
#include "checkers/rules/LeftoverHandles.h"
#include "checkers/rules/LostHandles.h"
#include "checkers/rules/hints/Search.h"
#include "checkers/rules/messages/Messages.h"

#include "llvm/Support/FormatVariadic.h"

namespace mpilint::rules {
namespace {

class RuleSet {
public:
  explicit RuleSet(Findings &Out) : Out(Out) {
    for (auto Make : {makeInvalidArgument, makeBufferTypeMismatch,
                      makeCollectiveMismatch, makeMessageMismatch, makeDeadlock,
                      makeBufferingHazard, makeLonelyMessages})
      Rules.push_back(Make(Out));
  }

  void run();

private:
  using Objection = std::pair<report::Rule, Complaint>;

  std::optional<Objection> check(const MpiCall &Call, const Situation &Given);
  report::Finding *report(const Objection &Made, const Chain &Calls,
                          const StmtIn &At);
  void checkTrace(Itinerary &Traced);

  Findings &Out;
  std::vector<std::unique_ptr<FactRule>> Rules;
  std::set<std::pair<const facts::Function *, std::string>> Variables;
};

std::optional<RuleSet::Objection> RuleSet::check(const MpiCall &Call,
                                                 const Situation &Given) {
  if (Call.Step.Arguments.size() == Call.Model.Parameters.size())
    for (const auto &Rule : Rules)
      if (std::optional<Complaint> Made = Rule->checkCall(Call, Given);
          Made && Out.Settings.enabled(Rule->Id) && !Out.expectsFailure(Call))
        return Objection(Rule->Id, std::move(*Made));
  return std::nullopt;
}

report::Finding *RuleSet::report(const Objection &Made, const Chain &Calls,
                                 const StmtIn &At) {
  const auto &[Id, Said] = Made;
  if (Out.has(Id, Calls) ||
      (Said.InVariable && !Variables.emplace(At.In, Said.Message).second))
    return nullptr;
  report::Finding &Found = Out.add(Id, Calls, At, Said.Message);
  llvm::append_range(Found.Notes, Said.Notes);
  Found.Level = Said.Level;
  return &Found;
}

void RuleSet::checkTrace(Itinerary &Traced) {
  for (const Waypoint &At : Traced.waypoints()) {
    if (!At.Mpi)
      continue;
    Situation Given = situationOf(Traced, At);
    // Its callees' own traces found nothing, so the fault is in this function.
    if (std::optional<Objection> Made = check(Traced.callAt(At), Given)) {
      Chain Calls = Traced.chainOf(At);
      report(*Made, Calls, Calls.front());
    }
  }
  for (const auto &Rule : Rules)
    Rule->checkFunction(Traced);
  if (Exchanges Traffic(Traced); !Traffic.All.empty() || Traffic.Cancels)
    for (const auto &Rule : Rules)
      Rule->checkExchanges(Traced, Traffic);
}

void RuleSet::run() {
  std::vector<Objection> Objections;
  std::vector<Incident> Incidents =
      examinePrograms(Out, [&](const RankCall &Call) -> std::optional<size_t> {
        std::optional<Objection> Made = check(Call, situationOf(Call));
        if (!Made)
          return std::nullopt;
        Objections.push_back(std::move(*Made));
        return Objections.size() - 1;
      });
  forEachItinerary(Out.All, [&](Itinerary &Traced) { checkTrace(Traced); });
  for (const auto &Rule : Rules)
    Rule->finish();
  for (const Incident &Each : Incidents) {
    const Party &Who = Each.Parties[0];
    if (Each.Is != Incident::Objection) {
      for (const auto &Rule : Rules)
        Rule->checkIncident(Each);
    } else if (const Objection &Made = Objections[Each.Key];
               report::Finding *Found =
                   report(Made, Who.Start,
                          chooserOf(Who.Start, Made.second.Arguments))) {
      Found->Notes.push_back(
          {Found->Where,
           llvm::formatv("so it is on rank {0} of {1}, and on some "
                         "rank at every size that was tried",
                         Who.Rank, Each.Size)});
    }
  }
  for (const auto &Rule : Rules)
    Rule->finishAfterRuns();
}

} // namespace

ownership::Analysis analyze(llvm::ArrayRef<facts::Unit> Units,
                            link::View Extent, const link::Options &Settings,
                            const link::Summaries &Outside) {
  link::Database Linked(Units, Extent);
  link::Summaries Declared = link::declaredEffects(Linked, Settings);
  ownership::Analysis Found =
      ownership::analyze(Linked, Declared, Settings, Outside);
  Project All(Linked);
  Findings Out(All, Settings, Found.Results);
  findLostHandles(Out, Found, Declared);
  findIneffectiveHints(All, Settings, Found.Results);
  RuleSet(Out).run();
  reportLeftoverHandles(Out, Found, Declared);
  llvm::erase_if(Found.Results.Findings, [&](const report::Finding &Each) {
    return !Settings.enabled(Each.Id);
  });
  return Found;
}

void printTraces(llvm::ArrayRef<facts::Unit> Units, llvm::raw_ostream &Out) {
  link::Database Linked(Units, link::View::Whole);
  Project All(Linked);
  forEachItinerary(All, [&](Itinerary &Traced) { Traced.print(Out); });
  for (const ownership::UnitPlan &Plan :
       ownership::analyze(Linked, {}, {}, {}).Plans)
    print(Plan.Callees, Out);
}

} // namespace mpilint::rules
