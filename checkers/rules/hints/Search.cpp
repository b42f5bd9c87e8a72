// Each function that sets a key is traced by itself first. A hint that depends
// on the function's callers leaves it unfinished, and each caller is then
// traced with it inside. Only the trace of a whole executable follows globals.
//
// A key is reported only if it is unread in every context that sets it.

#include "checkers/rules/hints/Search.h"

#include "checkers/facts/Printing.h"
#include "checkers/link/Spelling.h"
#include "checkers/rules/hints/Wording.h"

using namespace mpilint::facts;
using mpilint::report::Finding;
using mpilint::report::Obstacle;
using mpilint::report::Verdict;

namespace mpilint::rules {
namespace {

/// Steps for all the traces of one function.
constexpr uint64_t BudgetPerFunction = 1'000'000;
constexpr unsigned MostTraces = 16;

/// A key, at the call that supplies it. It is empty if computed.
using KeyAtPlace = std::pair<report::Location, std::string>;

KeyAtPlace identify(const Hint &Set) {
  return {placeOf(Set, Set.Key).location(),
          Set.Key.Text.value_or(Symbol()).str()};
}

/// What all the contexts of one key come to.
struct Tally {
  bool Read = false;
  std::optional<report::Verdict> Undecided;
  /// One of the contexts in which nothing reads it, with all their consumers.
  std::optional<Hint> Unread;
  /// The keys that the program asks for in that context.
  std::set<Symbol> KeysRead;
};

/// What one scan of the calls finds.
struct InfoCalls {
  FunctionSet Setters;
  std::vector<StmtIn> Sets;
  /// The literal keys that any function asks any info for.
  std::set<Symbol> KeysAskedFor;

  explicit InfoCalls(const Database &Linked) {
    for (const Function *Body : Linked.functions())
      for (const Block &Part : Body->Blocks)
        for (const Stmt &Step : Part.Statements)
          if (Step.Kind == StmtKind::Call && Step.From == Origin::Mpi)
            if (const model::Call *Mpi = Linked.targetsOf(*Body, Step).Mpi)
              add(*Body, Step, *Mpi);
  }

  void add(const Function &Body, const Stmt &Call, const model::Call &Mpi) {
    std::optional<unsigned> KeyIndex = Mpi.find(model::Role::InfoKey);
    if (!KeyIndex || Call.Arguments.size() != Mpi.Parameters.size())
      return;
    unsigned InfoIndex = *Mpi.find(model::Role::Borrows);
    model::InfoUse Use = Mpi.Parameters[InfoIndex].Info;
    const Expr &Info = Body[Call.Arguments[InfoIndex].Value];
    const Expr &Key = Body[Call.Arguments[*KeyIndex].Value];
    if (Use == model::InfoUse::SetsKey)
      Sets.push_back({&Body, &Call});
    if (Use == model::InfoUse::SetsKey && Info.Kind == ExprKind::Load)
      Setters.insert(&Body);
    if (Use == model::InfoUse::ReadsKey && Key.Kind == ExprKind::String)
      KeysAskedFor.insert(Key.Name);
  }
};

class Search {
public:
  Search(engine::Project &All, const link::Options &Settings,
         const InfoCalls &Calls)
      : All(All), Linked(All.Linked), Settings(Settings), Around(Linked),
        Words(Linked, Settings), Calls(Calls), Wanted(Calls.Setters) {}

  void run(report::Results &Out);

private:
  TracedHints traceDeepEnough(const Function &Root);
  Unknowns obstaclesOf(const Hint &Set) const;
  void examine(const Function &Root);
  void settle(const Hint &Set, const Unknowns &Obstacles,
              const std::set<Symbol> &KeysRead);
  void giveUp(const KeyAtPlace &Key, Obstacle Why);
  std::string describe(const Hint &Set, const Unknowns &Obstacles) const;
  void report(report::Results &Out);

  engine::Project &All;
  const Database &Linked;
  const link::Options &Settings;
  Surroundings Around;
  HintWording Words;
  const InfoCalls &Calls;

  FunctionSet Examined, Wanted, Unfinished, CutOff;
  /// The calls that some trace has seen to set a key.
  llvm::DenseSet<const Stmt *> Traced;
  /// For each function, the keys that wait for its trace to decide them.
  llvm::DenseMap<const Function *, std::set<KeyAtPlace>> Awaiting;
  /// For each unfinished function, the keys that its callers must decide.
  llvm::DenseMap<const Function *, std::set<KeyAtPlace>> Deferred;
  std::map<KeyAtPlace, Tally> Tallies;
  std::map<KeyAtPlace, Finding> BadValues;
  /// The keys whose call fails, for their length.
  std::set<KeyAtPlace> Rejected;
};

/// What stands between a hint and the verdict on its key.
Unknowns Search::obstaclesOf(const Hint &Set) const {
  // Whatever a computed key is, it needs a reader.
  if (!Set.Key.Text)
    return Set.Key.Why.Lost && Set.Consumers.empty() && !Set.ReadByProgram
               ? Set.SharedWith
               : Set.Key.Why;
  return Words.isRead(Set) ? Unknowns() : Set.SharedWith;
}

TracedHints Search::traceDeepEnough(const Function &Root) {
  const Program *Whole = Around.programOf(Root);
  Depth Look{&Unfinished};
  auto Deepen = [&](const Unknowns &Obstacles) {
    bool Deeper = false;
    // Looking closer does not help if something else stays unknown.
    if (Obstacles.Lost)
      return false;
    for (Symbol Callee : Obstacles.Callees)
      Deeper |= Look.Callees.insert(Callee).second;
    for (Symbol Global : Obstacles.Globals)
      if (Whole && Around.isConfined(Global, *Whole))
        Deeper |= Look.Globals.insert(Global);
    return Deeper;
  };

  engine::Context Code(All);
  Code.grant(BudgetPerFunction);
  TracedHints Best = traceHints(Root, Look, Around, Code);
  for (unsigned Count = 1; Count < MostTraces && !Best.OverBudget; ++Count) {
    bool Deeper = false;
    for (const Hint &Set : Best.Hints) {
      Deeper |= Deepen(obstaclesOf(Set));
      Deeper |= Deepen(Set.Value.Why);
    }
    if (!Deeper)
      break;
    TracedHints Next = traceHints(Root, Look, Around, Code);
    if (Next.OverBudget)
      break;
    Best = std::move(Next);
  }
  return Best;
}

void Search::giveUp(const KeyAtPlace &Key, Obstacle Why) {
  if (auto &Undecided = Tallies[Key].Undecided; !Undecided)
    Undecided =
        Verdict::undecided(report::Subject::InfoKey, Key.first, std::move(Why));
}

std::string quotedHolder(const StmtIn &Call) {
  return "'" + Call.In->Name.str() + "'";
}

std::string Search::describe(const Hint &Set, const Unknowns &Obstacles) const {
  if (!Set.Key.Text)
    return "the key is computed in " + quotedHolder(Set.Chain.back());
  if (!Obstacles.Foreign.empty() || !Obstacles.Callees.empty()) {
    Symbol Id =
        (Obstacles.Foreign.empty() ? Obstacles.Callees : Obstacles.Foreign)
            .front();
    const Function *Callee =
        Linked.resolve(Id, Linked.unitOf(*Set.Chain.back().In));
    return "the info goes to '" +
           (Callee ? Callee->Name.str() : link::spellFunction(Id)) + "'";
  }
  if (!Obstacles.Globals.empty())
    return "other code can reach the info through '" +
           shortName(Obstacles.Globals.front()).str() + "'";
  return Obstacles.FromCaller
             ? "unseen callers of " + quotedHolder(Set.Chain.front()) +
                   " can reach the info"
             : "the info goes out of sight in " +
                   quotedHolder(Set.Chain.front());
}

void Search::settle(const Hint &Set, const Unknowns &Obstacles,
                    const std::set<Symbol> &KeysRead) {
  Tally &Sum = Tallies[identify(Set)];
  bool Read = Set.Key.Text && Words.isRead(Set);
  if (Read) {
    Sum.Read = true;
  } else if (!Obstacles.empty()) {
    giveUp(identify(Set), Obstacle::unknown(describe(Set, Obstacles)));
  } else if (Set.Key.Text &&
             (KeysRead.contains(*Set.Key.Text) ||
              Calls.KeysAskedFor.contains(*Set.Key.Text)) &&
             Words.isOwnKeyGivenAway(Set)) {
    // Some libraries keep unknown keys, and hand them back with the others.
    giveUp(identify(Set),
           Obstacle::unknown("the program may get '" + Set.Key.Text->str() +
                             "' back from the library"));
  } else if (!Sum.Unread) {
    Sum.Unread = Set;
    Sum.KeysRead = KeysRead;
  } else {
    for (const Consumption &Each : Set.Consumers)
      if (!llvm::is_contained(Sum.Unread->Consumers, Each))
        Sum.Unread->Consumers.push_back(Each);
  }

  if (!Settings.enabled(report::Rule::InvalidInfoValue))
    return;
  std::optional<Finding> Bad = Words.invalidLength(Set);
  if (Bad)
    Rejected.insert(identify(Set));
  // The value of a key that nothing reads is beside the point.
  else if (Read || !Obstacles.empty() ||
           !Settings.enabled(report::Rule::UnreadInfoKey))
    Bad = Words.invalidValue(Set);
  if (Bad)
    BadValues.try_emplace({Bad->Where, Bad->Message}, *Bad);
}

void Search::examine(const Function &Root) {
  TracedHints Found = traceDeepEnough(Root);
  std::set<KeyAtPlace> Unseen = Awaiting.lookup(&Root);
  for (const Hint &Set : Found.Hints)
    Traced.insert(Set.Chain.back().Step);
  if (Found.OverBudget) {
    CutOff.insert(&Root);
    for (const Hint &Set : Found.Hints)
      Unseen.insert(identify(Set));
    for (const KeyAtPlace &Key : Unseen)
      giveUp(Key, Obstacle::budget("following the info in '" + Root.Name.str() +
                                   "' took too long"));
    return;
  }

  std::vector<const Function *> Callers = Around.callersOf(Root);
  bool Recursive = llvm::any_of(Callers, [&](const Function *Caller) {
    return Examined.contains(Caller);
  });
  bool Closed = !Recursive && !Around.hasUnseenCallers(Root);
  auto CallersKnow = [&](const Unknowns &Why) {
    return !Callers.empty() && !Why.Lost &&
           (Why.FromCaller || !Why.Globals.empty());
  };
  for (const Hint &Set : Found.Hints) {
    Unknowns Obstacles = obstaclesOf(Set);
    Unseen.erase(identify(Set));
    if (CallersKnow(Obstacles) || CallersKnow(Set.Value.Why))
      Unfinished.insert(&Root);
    if (!CallersKnow(Obstacles) || !Closed)
      settle(Set, Obstacles, Found.KeysRead);
    else if (Set.Key.Text || Set.Key.Why.Lost)
      Deferred[&Root].insert(identify(Set));
  }

  for (const Function *Callee : Found.Missed)
    Unseen.merge(Deferred.lookup(Callee));
  for (const KeyAtPlace &Key : Unseen)
    giveUp(Key, Obstacle::unknown("a call from '" + Root.Name.str() +
                                  "' that sets it was not followed"));
  if (Unfinished.contains(&Root))
    for (const Function *Caller : Callers) {
      Wanted.insert(Caller);
      Awaiting[Caller].merge(Deferred.lookup(&Root));
    }
}

/// Keys of one table share a place, where only one warning can stand.
void addFinding(Finding New, std::vector<Finding> &Findings, size_t First) {
  if (Findings.size() > First && Findings.back().Where == New.Where &&
      Findings.back().Id == New.Id)
    Findings.back().Notes.push_back({New.Where, "also, " + New.Message});
  else
    Findings.push_back(std::move(New));
}

void Search::report(report::Results &Out) {
  size_t First = Out.Findings.size();
  constexpr report::Subject About = report::Subject::InfoKey;
  for (const auto &[Key, Sum] : Tallies) {
    if (Sum.Read) {
      Out.Verdicts.push_back(Verdict::proved(About, Key.first));
    } else if (Sum.Undecided) {
      Out.Verdicts.push_back(*Sum.Undecided);
    } else if (Settings.enabled(report::Rule::UnreadInfoKey) &&
               !Rejected.contains(Key)) {
      addFinding(Words.unreadKey(*Sum.Unread, Sum.KeysRead), Out.Findings,
                 First);
      Out.Verdicts.push_back(Verdict::reported(About, Key.first));
    }
  }
  for (const auto &[Key, Bad] : BadValues) {
    addFinding(Bad, Out.Findings, First);
    Out.Verdicts.push_back(Verdict::reported(About, Key.first));
  }
}

void Search::run(report::Results &Out) {
  // A main function comes last, for start-up code counts as its callee.
  for (bool Mains : {false, true})
    for (const Function *Root : Linked.functions()) {
      if ((Root->Kind == FunctionKind::Main) != Mains)
        continue;
      Examined.insert(Root);
      if (Wanted.contains(Root))
        examine(*Root);
    }
  for (auto [In, Call] : Calls.Sets)
    if (!Traced.contains(Call)) {
      std::string Reason =
          "the info was not followed this far in '" + In->Name.str() + "'";
      giveUp({Call->Where.location(), ""}, CutOff.contains(In)
                                               ? Obstacle::budget(Reason)
                                               : Obstacle::unknown(Reason));
    }
  report(Out);
}

} // namespace

void findIneffectiveHints(engine::Project &All, const link::Options &Settings,
                          report::Results &Out) {
  if (!Settings.enabled(report::Rule::UnreadInfoKey) &&
      !Settings.enabled(report::Rule::InvalidInfoValue))
    return;
  InfoCalls Calls(All.Linked);
  if (!Calls.Sets.empty())
    Search(All, Settings, Calls).run(Out);
}

} // namespace mpilint::rules
