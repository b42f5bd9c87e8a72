// Three analyses, each over one program at a time:
//
//   Survey  no envelope could match, at any rank or size
//   Counts  runs at small sizes leave a message or a receive over
//   Tokens  a message is always passed on, so the last one is left over

#include "checkers/program/messages/Messages.h"

#include "checkers/program/messages/Counts.h"
#include "checkers/program/messages/Wording.h"

namespace mpilint::program {
namespace {

using namespace messages;
using report::Outcome;

/// The budgets of one program, in steps of about a statement each.
constexpr uint64_t SurveySteps = 2'000'000;
constexpr uint64_t MatchingSteps = 2'000'000;
constexpr uint64_t SimulationSteps = 8'000'000;
constexpr uint64_t TokenSteps = 1'000'000;

bool isTransfer(const model::Call *Model) {
  if (!Model)
    return false;
  Meaning Does = model::communicationOf(*Model).Does;
  return Does == Meaning::Transfer || Does == Meaning::Claim;
}

/// The sends and receives that each function names.
class Transfers {
public:
  explicit Transfers(const Database &Linked) {
    for (const facts::Function *Code : Linked.functions())
      for (const facts::Expr &Node : Code->Expressions)
        if (Node.Kind == facts::ExprKind::Function &&
            isTransfer(model::findCall(Node.Name.text())))
          Users.insert(Code);
  }

  bool areIn(const Program &Whole) const {
    return llvm::any_of(Users, [&](const facts::Function *Code) {
      return Whole.Reachable.contains(Code);
    });
  }

  void giveUp(const Program &Whole, report::Results &Out) const {
    for (const facts::Function *Code : Users)
      for (const facts::Block &Part : Code->Blocks)
        for (const facts::Stmt &Step : Part.Statements)
          if (Step.From == facts::Origin::Mpi &&
              Whole.Reachable.contains(Code) &&
              isTransfer(model::findCall(Code->calleeOf(Step).text())))
            Out.Verdicts.push_back({report::Subject::Message,
                                    Outcome::OverBudget, Step.Where.location(),
                                    "the program is too large to follow"});
  }

private:
  llvm::SetVector<const facts::Function *> Users;
};

class Checker {
public:
  Checker(Survey &Envelopes, const Options &Settings, report::Results &Out)
      : Envelopes(Envelopes), Code(Envelopes.Code), Settings(Settings),
        Out(Out) {}

  void check();

private:
  void matchEnvelopes();
  void judge(const Traffic &One, Counts &Runs);
  void decide(const Traffic &One, Outcome Result, std::string Reason = {});
  void report(const Traffic &One, report::Finding Found);

  Survey &Envelopes;
  Subject &Code;
  const Options &Settings;
  report::Results &Out;

  /// The sites whose every counterpart is here.
  std::vector<Traffic> Closed;
  llvm::DenseSet<SiteId> Alone, Reported, Cleared;
};

void Checker::decide(const Traffic &One, Outcome Result, std::string Reason) {
  Out.Verdicts.push_back({report::Subject::Message, Result,
                          Code.site(One.From).Call->Where.location(),
                          std::move(Reason)});
}

void Checker::report(const Traffic &One, report::Finding Found) {
  Reported.insert(One.From);
  decide(One, Outcome::Reported);
  if (Settings.enabled(Found.Id))
    Out.Findings.push_back(std::move(Found));
}

void Checker::matchEnvelopes() {
  Code.grant(MatchingSteps);
  for (const Traffic &One : Envelopes.traffic()) {
    if (Envelopes.sideOf(One) == Side::Probe)
      continue;
    if (std::string Why = Envelopes.exposureOf(One); !Why.empty()) {
      decide(One, Outcome::LostToUnknown, Why);
    } else if (!Code.spend(1)) {
      decide(One, Outcome::OverBudget, "there are too many calls to compare");
    } else {
      Closed.push_back(One);
      if (Envelopes.counterpartsOf(One).empty() && !Envelopes.isOptional(One))
        Alone.insert(One.From);
    }
  }
}

void Checker::judge(const Traffic &One, Counts &Runs) {
  const messages::Outcome &Seen = Runs.Sites[One.From];
  if (Seen.Is == Standing::Matched)
    Cleared.insert(One.From);
  // It would hang if it ever ran, so it is most likely for a command not in
  // use.
  if (Seen.Is == Standing::Absent && Runs.Ran &&
      Envelopes.sideOf(One) == Side::Receive)
    Alone.erase(One.From);
  if (Seen.Is == Standing::Unmatched &&
      (Seen.Evidence.Total || !Alone.contains(One.From)))
    report(One, describeRun(Envelopes, One, Seen.Evidence));
  else if (Seen.Is == Standing::Matched)
    decide(One, Outcome::Proved);
  else if (Alone.contains(One.From))
    report(One, describeEnvelope(Envelopes, One));
  else if (Runs.OverBudget)
    decide(One, Outcome::OverBudget, "the program runs too long to follow");
  else if (Code.isOpen())
    decide(One, Outcome::LostToUnknown, "the order of calls is not known");
  else if (Seen.Is == Standing::Absent)
    decide(One, Outcome::LostToUnknown, "no run that was tried reaches it");
  else
    decide(One, Outcome::LostToUnknown,
           "its peer, tag or count depends on unknown data");
}

void Checker::check() {
  matchEnvelopes();
  if (Closed.empty())
    return;
  Code.grant(SimulationSteps);
  Counts Runs = Code.isOpen() ? Counts() : countMessages(Envelopes, Closed);
  for (const Traffic &One : Closed)
    judge(One, Runs);
  Code.grant(TokenSteps);
  for (const LastHop &Hop : findLastHops(Envelopes, Reported))
    // A run matches it only by ignoring a deadlock, in which it is never sent.
    if (!Cleared.contains(Hop.Send->From))
      report(*Hop.Send, describeLastHop(Envelopes, Hop));
}

} // namespace

void findUnmatchedMessages(const Database &Linked, const Options &Settings,
                           report::Results &Out) {
  if (!Settings.enabled(report::Rule::UnmatchedSend) &&
      !Settings.enabled(report::Rule::UnmatchedRecv))
    return;
  Transfers Named(Linked);
  std::optional<Outlines> Shapes;
  for (const Program &Whole : Linked.programs()) {
    if (!Named.areIn(Whole))
      continue;
    if (!Shapes)
      Shapes.emplace(Linked);
    Subject Code(Linked, Whole, *Shapes);
    Code.grant(SurveySteps);
    Survey Envelopes(Code);
    if (Envelopes.run())
      Checker(Envelopes, Settings, Out).check();
    else
      Named.giveUp(Whole, Out);
  }
}

} // namespace mpilint::program
