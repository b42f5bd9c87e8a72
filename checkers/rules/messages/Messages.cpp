// Three analyses, each over one program at a time:
//
//   Survey  no envelope could match, at any rank or size
//   Counts  runs at small sizes leave a message or a receive over
//   Tokens  a message is always passed on, so the last one is left over

#include "checkers/rules/messages/Messages.h"

#include "checkers/ranks/Counts.h"
#include "checkers/ranks/Incidents.h"
#include "checkers/ranks/Reasons.h"
#include "checkers/rules/messages/Wording.h"

namespace mpilint::rules {
namespace {

using link::Database;
using link::Program;
using report::Obstacle;
using report::Verdict;

/// The steps, of about a statement each, that all programs may spend on one
/// kind of work. Each has an allowance for the size of its own code, and takes
/// the rest from a pool, so many executables do not each pay for one library.
class Budget {
public:
  Budget(uint64_t PerProgram, uint64_t PerOwnStatement)
      : PerProgram(PerProgram), PerOwnStatement(PerOwnStatement),
        Pool(2 * PerProgram) {}

  uint64_t available(uint64_t OwnSize) const {
    return std::min(PerProgram, OwnSize * PerOwnStatement + Pool);
  }

  template <typename Task> void spend(Job &Code, uint64_t OwnSize, Task Work) {
    uint64_t Free = Code.spent() + OwnSize * PerOwnStatement;
    Code.grant(available(OwnSize));
    Work();
    Pool -= std::min(Pool, std::max(Code.spent(), Free) - Free);
  }

private:
  const uint64_t PerProgram, PerOwnStatement;
  uint64_t Pool;
};

struct Budgets {
  Budget Survey{2'000'000, 30}, Matching{2'000'000, 30};
  Budget Runs{8'000'000, 1'000}, Tokens{1'000'000, 100};
  Budget Incidents{2'000'000, 1'000};
};

/// The statements and blocks that a survey would read.
uint64_t reachableSizeOf(const Project &All, const Program &Whole) {
  uint64_t Total = 0;
  for (const facts::Function *Code : Whole.Reachable)
    Total += All.Does.isIdle(*Code) ? 0 : All.Does.sizeOf(*Code);
  return Total;
}

/// Of the file that holds main, or of a whole library.
uint64_t ownSizeOf(const Project &All, const Program &Whole) {
  if (!Whole.Main)
    return reachableSizeOf(All, Whole);
  uint64_t Total = 0;
  for (const facts::Function &Code : All.Linked.unitOf(*Whole.Main).Functions)
    Total += All.Does.sizeOf(Code);
  return Total;
}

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

  void giveUp(const Program &Whole, report::Results &Out) {
    for (const facts::Function *Code : Users)
      if (Whole.Reachable.contains(Code) && GivenUp.insert(Code).second)
        for (report::Location &Where : callsIn(*Code))
          Out.Verdicts.push_back(Verdict::undecided(
              report::Subject::Message, std::move(Where),
              Obstacle::budget("the program that holds '" + Code->Name.str() +
                               "' is too large to follow")));
  }

  /// So that no call goes uncounted.
  void decideTheRest(const Database &Linked, report::Results &Out) const {
    std::set<report::Location> Decided;
    for (const report::Verdict &Each : Out.Verdicts)
      if (Each.About == report::Subject::Message)
        Decided.insert(Each.Where);
    for (const facts::Function *Code : Users) {
      bool Runs = llvm::any_of(Linked.programs(), [&](const Program &Whole) {
        return Whole.Reachable.contains(Code);
      });
      std::string Reason = Runs ? "no path through '" + Code->Name.str() +
                                      "' was seen to reach it with a peer"
                                : "no program calls '" + Code->Name.str() + "'";
      for (report::Location &Where : callsIn(*Code))
        if (!Decided.contains(Where))
          Out.Verdicts.push_back(Verdict::undecided(report::Subject::Message,
                                                    std::move(Where),
                                                    Obstacle::unknown(Reason)));
    }
  }

private:
  static std::vector<report::Location> callsIn(const facts::Function &Code) {
    std::vector<report::Location> Calls;
    for (const facts::Block &Part : Code.Blocks)
      for (const facts::Stmt &Step : Part.Statements)
        if (Step.From == facts::Origin::Mpi &&
            isTransfer(model::findCall(Code.calleeOf(Step).text())))
          Calls.push_back(Step.Where.location());
    return Calls;
  }

  llvm::SetVector<const facts::Function *> Users;
  llvm::DenseSet<const facts::Function *> GivenUp;
};

/// Whether a call that has no counterpart sends, and its tag.
using LooseEnd = std::pair<bool, std::optional<int64_t>>;

/// What is found in one program, which may turn out to be part of a larger job.
struct Examination {
  report::Results Results;
  std::vector<Incident> Incidents;
  std::vector<LooseEnd> LooseEnds;
  llvm::DenseSet<const facts::Stmt *> Settled;

  bool meets(const LooseEnd &Other) const {
    return llvm::any_of(LooseEnds, [&](const LooseEnd &Own) {
      return Own.first != Other.first &&
             (!Own.second || !Other.second || Own.second == Other.second);
    });
  }
};

/// The executables that only make sense together: each loose end of one is met
/// by another of them.
llvm::DenseSet<const Examination *>
findPartners(llvm::ArrayRef<Examination> All) {
  llvm::DenseSet<const Examination *> Partners;
  for (const Examination &Each : All)
    if (!Each.LooseEnds.empty())
      Partners.insert(&Each);
  auto IsCompleted = [&](const Examination &Own) {
    return llvm::all_of(Own.LooseEnds, [&](const LooseEnd &End) {
      return llvm::any_of(Partners, [&](const Examination *Other) {
        return Other != &Own && Other->meets(End);
      });
    });
  };
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const Examination &Each : All)
      if (Partners.contains(&Each) && !IsCompleted(Each))
        Changed = Partners.erase(&Each);
  return Partners;
}

class Checker {
public:
  Checker(Survey &Envelopes, Examination &Found)
      : Envelopes(Envelopes), Code(Envelopes.Code), Found(Found),
        Out(Found.Results) {}

  void check(Simulator &Simulated, Budgets &Steps, uint64_t OwnSize);

private:
  void matchEnvelopes();
  void judge(const Traffic &One, Counts &Runs);
  void judgeMatched(const Traffic &One);
  report::Location placeOf(const Traffic &One) const {
    return Code.endpoint(One.From).Call->Where.location();
  }
  void giveUp(const Traffic &One, Obstacle Why);
  void report(const Traffic &One, report::Finding New);

  Survey &Envelopes;
  Job &Code;
  Examination &Found;
  report::Results &Out;

  /// The endpoints whose every counterpart is here.
  std::vector<Traffic> Closed;
  llvm::DenseSet<EndpointId> Alone, Optional, Reported, Cleared;
};

void Checker::giveUp(const Traffic &One, Obstacle Why) {
  Out.Verdicts.push_back(Verdict::undecided(report::Subject::Message,
                                            placeOf(One), std::move(Why)));
}

void Checker::report(const Traffic &One, report::Finding New) {
  Reported.insert(One.From);
  Out.Verdicts.push_back(
      Verdict::reported(report::Subject::Message, placeOf(One)));
  Out.Findings.push_back(std::move(New));
}

void Checker::matchEnvelopes() {
  for (const Traffic &One : Envelopes.traffic()) {
    if (Envelopes.sideOf(One) == Side::Probe)
      continue;
    if (std::string Why = Envelopes.exposureOf(One); !Why.empty()) {
      giveUp(One, Obstacle::unknown(Why));
      if (Code.connects() || Code.hasPartners())
        Found.Settled.insert(Code.endpoint(One.From).Call);
    } else if (!Code.spend(1)) {
      giveUp(One, Obstacle::budget(
                      "there are too many calls to compare with this one in " +
                      holderOf(Code, One.From)));
    } else {
      Closed.push_back(One);
      if (Envelopes.isOptional(One))
        Optional.insert(One.From);
      bool IsAlone = Envelopes.counterpartsOf(One).empty();
      // The survey may take any request to be cancelled, where a trace knows
      // better.
      if (IsAlone &&
          !(Optional.contains(One.From) &&
            Code.endpoint(One.From).Meaning->has(Operand::NewRequest)))
        Found.Settled.insert(Code.endpoint(One.From).Call);
      if (IsAlone && !Optional.contains(One.From)) {
        Alone.insert(One.From);
        Found.LooseEnds.emplace_back(Envelopes.sideOf(One) == Side::Send,
                                     One.Tag.number());
      }
    }
  }
}

/// A run proves a match only if it did not have to choose its way.
void Checker::judgeMatched(const Traffic &One) {
  if (Code.ArgumentTest)
    return giveUp(One, Obstacle::unknown(describeArgumentTest(Code)));
  std::vector<EndpointId> Parties;
  if (!Optional.empty())
    Parties = Envelopes.counterpartsOf(One);
  Parties.push_back(One.From);
  for (EndpointId Id : Parties)
    if (Optional.contains(Id))
      return giveUp(
          One,
          Obstacle::unknown("it is matched, but a probe or a cancel may skip "
                            "the call at line " +
                            std::to_string(Code.endpoint(Id).Call->Where.Line) +
                            " of " + holderOf(Code, Id)));
  Out.Verdicts.push_back(
      Verdict::proved(report::Subject::Message, placeOf(One)));
}

void Checker::judge(const Traffic &One, Counts &Runs) {
  const Balance &Seen = Runs.Endpoints[One.From];
  if (Seen.Is == Standing::Matched)
    Cleared.insert(One.From);
  // It would hang if it ever ran, so it is most likely for a command not in
  // use.
  if (Seen.Is == Standing::Absent && Runs.Ran &&
      Envelopes.sideOf(One) == Side::Receive)
    Alone.erase(One.From);
  // Only a run in which it is posted shows that it does not always fail.
  if (Code.survivesErrors() && Seen.Is != Standing::Matched &&
      !Seen.Evidence.Total &&
      (Code.Failing.contains(One.From) ||
       (Alone.contains(One.From) && One.Tag.mayBeUnknown())))
    return giveUp(One, Obstacle::unknown(
                           "it may fail in " + holderOf(Code, One.From) +
                           ", and the error handler lets the program go on"));
  if (Seen.Is == Standing::Unmatched &&
      (Seen.Evidence.Total || !Alone.contains(One.From)))
    report(One, describeRun(Envelopes, One, Seen.Evidence));
  else if (Seen.Is == Standing::Matched && !Seen.Partly)
    judgeMatched(One);
  else if (Seen.Is != Standing::Matched && Alone.contains(One.From))
    report(One, describeEnvelope(Envelopes, One));
  else if (Runs.OverBudget)
    giveUp(One, Obstacle::budget("the program that holds " +
                                 holderOf(Code, One.From) +
                                 " runs too long to follow"));
  else if (Code.isOpen())
    giveUp(One, Obstacle::unknown("callers outside the analysis decide when " +
                                  holderOf(Code, One.From) + " runs"));
  else if (Seen.Is == Standing::Absent)
    giveUp(One, Obstacle::unknown("no run that was tried decides it in " +
                                  holderOf(Code, One.From)));
  else
    giveUp(One, Obstacle::unknown(
                    describeUnknown(Code, One.From,
                                    Code.Doubted.contains(One.From)
                                        ? std::vector<EndpointId>()
                                        : Envelopes.counterpartsOf(One))));
}

void Checker::check(Simulator &Simulated, Budgets &Steps, uint64_t OwnSize) {
  Steps.Matching.spend(Code, OwnSize, [&] { matchEnvelopes(); });
  if (Closed.empty())
    return;
  Counts Runs;
  if (!Code.isOpen())
    Steps.Runs.spend(Code, OwnSize, [&] {
      Runs = countMessages(Envelopes, Simulated, Closed);
    });
  for (const Traffic &One : Closed)
    judge(One, Runs);
  std::vector<LastHop> Hops;
  Steps.Tokens.spend(Code, OwnSize,
                     [&] { Hops = findLastHops(Envelopes, Reported); });
  for (const LastHop &Hop : Hops)
    // A run matches it only by ignoring a deadlock, in which it is never sent.
    if (!Cleared.contains(Hop.Send->From))
      report(*Hop.Send, describeLastHop(Envelopes, Hop));
}

} // namespace

std::vector<Incident> examinePrograms(Findings &Out, const Observer &Watch) {
  const Database &Linked = Out.All.Linked;
  Transfers Named(Linked);
  Budgets Steps;
  std::vector<Examination> All;
  for (const Program &Whole : Linked.programs()) {
    bool Sends = Named.areIn(Whole);
    if (!Sends && !(Whole.Main && Out.All.Does.has(*Whole.Main, link::Unites)))
      continue;
    uint64_t OwnSize = ownSizeOf(Out.All, Whole);
    if (Unordered::LeastRounds * reachableSizeOf(Out.All, Whole) >
        Steps.Survey.available(OwnSize)) {
      Named.giveUp(Whole, Out.Results);
      continue;
    }
    Examination &Found = All.emplace_back();
    Job Code(Out.All, Whole);
    Simulator Runs(Code, Watch);
    Survey Envelopes(Code);
    bool Finished = false;
    if (Sends)
      Steps.Survey.spend(Code, OwnSize, [&] { Finished = Envelopes.run(); });
    if (Finished)
      Checker(Envelopes, Found).check(Runs, Steps, OwnSize);
    else
      Named.giveUp(Whole, Out.Results);
    if (!Code.isOpen() && !Code.hasPartners())
      Steps.Incidents.spend(Code, OwnSize, [&] {
        IncidentSearch Seen = findIncidents(
            Runs, Sends && Out.Settings.enabled(report::Rule::BufferingHazard));
        Found.Incidents = std::move(Seen.Found);
        Out.Met.insert(Seen.Met.begin(), Seen.Met.end());
        llvm::append_range(Out.Leftovers, Seen.Leftovers);
      });
  }

  std::vector<Incident> Incidents;
  llvm::DenseSet<const Examination *> Partners = findPartners(All);
  for (const Examination &Each : All) {
    Out.Settled.insert(Each.Settled.begin(), Each.Settled.end());
    if (Partners.contains(&Each)) {
      for (const Verdict &Own : Each.Results.Verdicts)
        Out.Results.Verdicts.push_back(Verdict::undecided(
            Own.About, Own.Where,
            Obstacle::unknown(
                "another executable seems to be part of the same job")));
      continue;
    }
    llvm::append_range(Out.Results.Findings, Each.Results.Findings);
    llvm::append_range(Out.Results.Verdicts, Each.Results.Verdicts);
    llvm::append_range(Incidents, Each.Incidents);
  }
  Named.decideTheRest(Linked, Out.Results);
  if (!Out.Settings.enabled(report::Rule::UnmatchedSend) &&
      !Out.Settings.enabled(report::Rule::UnmatchedRecv))
    llvm::erase_if(Out.Results.Verdicts, [](const Verdict &Each) {
      return Each.About == report::Subject::Message;
    });
  return Incidents;
}

} // namespace mpilint::rules
