// collective-mismatch: a value that differs between ranks decides whether a
// collective call is made, or with what. Traces give suspects; one is reported
// if the whole program has evidence that its value differs.

#include "checkers/facts/Printing.h"
#include "checkers/link/Spelling.h"
#include "checkers/ranks/Branches.h"
#include "checkers/ranks/Imbalance.h"
#include "checkers/rules/FactRule.h"

#include "llvm/Support/FormatVariadic.h"

namespace mpilint::rules {
namespace {

using facts::Function;
using llvm::formatv;

/// A finding, but for the evidence.
struct Suspect {
  Clues Why;
  Scope On;
  Chain Calls;
  /// The call as the branch sees it.
  StmtIn At;
  std::string Message;
  std::vector<report::Note> Notes;
  /// All suspects of one branch are one defect.
  const void *Cause;
  /// Ranks skip the call only after an error.
  bool AfterError = false;
  bool MayTestMembership = false;
  /// Runs with few ranks say nothing of it.
  bool NeedsManyRanks = false;
};

StmtIn seenFrom(const Fork &Branch, const Chain &Calls) {
  return *llvm::find_if(
      Calls, [&](const StmtIn &Each) { return Each.In == Branch.In->Code; });
}

/// As in `if (rank != owner) MPI_Bcast(..., rank, comm)`: all ranks but one get
/// there, and each names itself.
bool othersNameThemselves(Itinerary &Traced, const Fork &Guard,
                          const Waypoint &At) {
  using facts::Operator;
  const Terms &Names = *Traced.Names;
  TermId Root = Traced.callAt(At)[Operand::Root].Term;
  const Term &Test = Names[Traced.conditionOf(Guard).Term];
  // A test for a constant may leave one rank of two, and a table may name each.
  const Term &Owner =
      Names[Names.wholeOf(Test.Left == Root ? Test.Right : Test.Left)];
  return Names[Root].Is == TermKind::Rank &&
         (Test.Op == Operator::Equal || Test.Op == Operator::NotEqual) &&
         (Test.Left == Root || Test.Right == Root) &&
         Owner.Is != TermKind::Literal && Owner.Number != AnyOffset &&
         Guard.sideOf(*Traced.blockIn(*Guard.In, At)) ==
             (Test.Op == Operator::NotEqual);
}

class CollectiveMismatch : public FactRule {
public:
  explicit CollectiveMismatch(Findings &Out)
      : FactRule(report::Rule::CollectiveMismatch, Out),
        Homes(Out.All.Communicators) {}

  void checkFunction(Itinerary &Traced) override;
  void finish() override;
  void checkIncident(const Incident &Clash) override;

private:
  void checkBranch(Divergence &Values, const Fork &Branch,
                   llvm::ArrayRef<Gathering> All);
  void checkEarlyEnd(Divergence &Values, const Waypoint &End,
                     llvm::ArrayRef<Gathering> All);
  void checkArguments(Divergence &Values, const Gathering &Call);
  void checkCallee(Divergence &Values, const Waypoint &At);
  void suspect(const Function &Root, Suspect New);
  void explain(report::Finding &Found, const Clue &Why) const;

  Collectives Calls;
  HomeEvidence Homes;
  std::vector<Suspect> Suspects;
  /// The suspects whose value is a parameter of the function.
  llvm::DenseMap<const Function *, std::vector<Suspect>> Passed;
  llvm::DenseSet<const Function *> Reported;
};

void CollectiveMismatch::suspect(const Function &Root, Suspect New) {
  constexpr size_t MostPassed = 8;
  if (New.On.Is == Scope::World || New.On.Way)
    if (auto &Own = Passed[&Root];
        Own.size() < MostPassed && llvm::any_of(New.Why, [](const Clue &One) {
          return One.Is == Clue::InParameter;
        }))
      Own.push_back(New);
  // Terms mean nothing once the trace is gone.
  llvm::erase_if(New.Why, [&](const Clue &One) {
    return One.Is != Clue::InHome && !Homes.resolve(One, New.On);
  });
  if (!New.Why.empty())
    Suspects.push_back(std::move(New));
}

void CollectiveMismatch::checkBranch(Divergence &Values, const Fork &Branch,
                                     llvm::ArrayRef<Gathering> All) {
  Clues Why = Values.of(Values.Traced.conditionOf(Branch));
  const Function &In = *Branch.In->Code;
  const Terms &Names = *Values.Traced.Names;
  TermId Condition = Values.Traced.conditionOf(Branch).Term;
  if (Why.empty() || takesTurns(Values, Branch))
    return;
  for (const auto &[Is, Own, Other, How, Leaves] :
       imbalancesAt(Values, Branch, All)) {
    bool Complains = Leaves && hasMessage(*Branch.In->Shape, In, *Leaves);
    if ((Leaves && endsProgram(Out.All, In, *Leaves)) ||
        (Complains && !picksOneValue(Names, Condition)))
      continue;
    Suspect New{.Why = Why,
                .On = Own->On,
                .Calls = Own->Calls,
                .At = seenFrom(Branch, Own->Calls),
                .Cause = &Branch.block(),
                .MayTestMembership = Is == Imbalance::Skipped &&
                                     Own->On.Is != Scope::World &&
                                     mayTestMembership(Names, Condition),
                .NeedsManyRanks = capsRanks(Names, Condition)};
    llvm::erase_if(New.Why, [&, Own = Own](const Clue &One) {
      return isSettledByReduction(Values, Branch, One, *Own, All);
    });
    std::string Name = Out.calleeOf(New.At);
    if (New.At != Own->Calls.back())
      Name = formatv("{0}, which makes the collective call {1},", Name,
                     Own->Mpi->Name);
    New.Message =
        Is == Imbalance::Skipped
            ? formatv("{0} is called by only some ranks", Name).str()
        : Is == Imbalance::Repeated
            ? formatv("{0} is called more often by some ranks", Name).str()
        : How->Is == Incident::OtherCall
            ? formatv("{0} meets {1} on other ranks", Name, Other->Mpi->Name)
                  .str()
            : formatv("{0} has {1} here, but {2} on other ranks", Name,
                      How->OfFirst, How->OfSecond)
                  .str();
    New.Notes.push_back(
        {Branch.block().Where.location(),
         link::describeCondition(Out.All.Linked, In, Branch.block()) +
             " can differ between ranks"});
    if (Other)
      New.Notes.push_back(
          {seenFrom(Branch, Other->Calls).location(), "the others call this"});
    if (Leaves) {
      const facts::Block &Exit = In.Blocks[*Leaves];
      New.Notes.push_back({Exit.Where.location(), "the others leave here"});
      New.AfterError = Complains ||
                       returnsWhatItTests(In, Branch.block(), Exit) ||
                       (In[Exit.Value].Kind == facts::ExprKind::Integer &&
                        In[Exit.Value].Value);
    }
    suspect(Values.Traced.Root, std::move(New));
  }
}

/// Some ranks finalize MPI on their way to a failing exit. Unlike an abort,
/// that leaves the others in their next collective call.
void CollectiveMismatch::checkEarlyEnd(Divergence &Values, const Waypoint &End,
                                       llvm::ArrayRef<Gathering> All) {
  Itinerary &Traced = Values.Traced;
  const Function &In = *End.In->Code;
  for (const Fork &Guard : Traced.guardsOf(*End.In, End.Block)) {
    Clues Why = Values.of(Traced.conditionOf(Guard));
    llvm::erase_if(Why, [](const Clue &One) {
      return One.Is != Clue::Rank && One.Is != Clue::InHome;
    });
    if (Guard.In != End.In || Why.empty())
      continue;
    // Any other call there may tell the rest, or be their way out.
    llvm::BitVector Region =
        link::reachedBefore(In, Guard.Block, End.In->Shape->Meets[Guard.Block]);
    if (llvm::any_of(Traced.waypoints(), [&](const Waypoint &Other) {
          std::optional<BlockId> At = Traced.blockIn(*End.In, Other);
          return Other.Step != End.Step && At && Region.test(*At) &&
                 *At != Guard.Block &&
                 (!Other.Mpi || Other.Mpi->Phase != model::Lifecycle::Aborts);
        }))
      return;
    for (const Gathering &Next : All)
      if (Next.Mpi && Next.On.Is == Scope::World && !Next.Doubtful &&
          alwaysFollows(*End.In->Shape, Guard.Block,
                        Traced.blockIn(*End.In, *Next.At)) &&
          Next.Mpi->Phase != model::Lifecycle::Finalizes) {
        StmtIn At = seenFrom(Guard, Next.Calls);
        return suspect(
            Traced.Root,
            {.Why = Why,
             .On = Next.On,
             .Calls = Next.Calls,
             .At = At,
             .Message = Out.calleeOf(At) + " is called by only some ranks",
             .Notes =
                 {{Guard.block().Where.location(),
                   link::describeCondition(Out.All.Linked, In, Guard.block()) +
                       " can differ between ranks"},
                  {End.Step->Where.location(),
                   "the others finalize MPI here, which stops no other rank"}},
             .Cause = &Guard.block(),
             .AfterError = true});
      }
  }
}

void CollectiveMismatch::checkArguments(Divergence &Values,
                                        const Gathering &Own) {
  Itinerary &Traced = Values.Traced;
  if (!Own.At->Mpi)
    return;
  auto Selecting = llvm::to_vector(llvm::make_filter_range(
      Traced.guardsOf(*Own.At->In, Own.At->Block), [&](const Fork &Guard) {
        return !Values.of(Traced.conditionOf(Guard)).empty();
      }));
  if (Selecting.size() > 1 ||
      (!Selecting.empty() &&
       !othersNameThemselves(Traced, Selecting[0], *Own.At)))
    return;
  MpiCall Call = Traced.callAt(*Own.At);
  bool OneLength = Call.has(Operand::Reduction) ||
                   Call.Means.Moves == model::Pattern::Broadcast;
  for (auto [Noun, Which] : {std::pair("root", Operand::Root),
                             {"operation", Operand::Reduction},
                             {"count", Operand::SendCount}}) {
    const Value &Given = Call[Which];
    if (!Call.has(Which) || Given.mayBe(model::ConstantClass::Root) ||
        Given.mayBe(model::ConstantClass::NoProcess) ||
        (Which == Operand::SendCount &&
         (!OneLength || !Call[Operand::SendType].isConstant())))
      continue;
    // That a value is reduced says little of one that all ranks must agree on.
    Clues Why = Values.of(Given);
    llvm::erase_if(Why, [](const Clue &One) { return One.Is != Clue::Rank; });
    unsigned Position = *Call.Means.find(Which);
    suspect(Traced.Root,
            {.Why = Why,
             .On = Own.On,
             .Calls = Own.Calls,
             .At = chooserOf(Own.Calls, Position),
             .Message = formatv("{0} of {1} differs between ranks",
                                nameOf(Noun, Call, Position), Own.Mpi->Name),
             .Cause = Own.At->Step});
  }
}

void CollectiveMismatch::checkCallee(Divergence &Values, const Waypoint &At) {
  Itinerary &Traced = Values.Traced;
  for (Suspect Each : Passed.lookup(At.Callee)) {
    Each.On = Collectives::substitute(Traced, At, Each.On);
    Traced.goTo(At);
    Clues Why;
    for (const Clue &One : Each.Why)
      if (One.Is == Clue::InParameter &&
          One.Parameter < std::ssize(At.Step->Arguments))
        Why.append(Values.of(
            Traced.evaluate(*At.In, At.Step->Arguments[One.Parameter].Value)));
    // The caller's own test of the value may settle the callee's.
    if (!Traced.guardsOf(*At.In, At.Block).empty())
      llvm::erase_if(
          Why, [](const Clue &One) { return One.Is != Clue::Contribution; });
    Each.Why = Why;
    Each.Notes.push_back(
        {At.Step->Where.location(), "it depends on an argument of this call"});
    suspect(Traced.Root, std::move(Each));
  }
}

void CollectiveMismatch::checkFunction(Itinerary &Traced) {
  Divergence Values(Traced);
  Homes.learn(Values);
  std::vector<Gathering> All = Calls.of(Values);
  if (All.empty())
    return;
  for (const auto &Each : Traced.forks())
    checkBranch(Values, Each.second.first, All);
  for (const Gathering &Each : All)
    checkArguments(Values, Each);
  for (const Waypoint &At : Traced.waypoints()) {
    checkCallee(Values, At);
    if (At.Mpi && At.Mpi->Phase == model::Lifecycle::Finalizes &&
        At.In->Shape->Doomed.test(At.Block))
      checkEarlyEnd(Values, At, All);
  }
}

void CollectiveMismatch::explain(report::Finding &Found,
                                 const Clue &Why) const {
  if (Why.Chosen)
    Found.Notes.push_back({*Why.Chosen, "only some ranks set it here"});
  std::string It =
      Why.Home ? "'" + facts::shortName(Why.Home).str() + "'" : "it";
  Found.Notes.push_back(
      {Why.Source.location(),
       Why.Is == Clue::Rank ? It + " depends on the rank, which is read here"
       : Why.Is == Clue::Received
           ? It + " depends on what each rank receives here"
           : It + " is each rank's own share of what is combined here"});
}

void CollectiveMismatch::finish() {
  Homes.conclude(Out.All.Linked);
  llvm::DenseSet<const void *> Causes;
  for (const Suspect &Each : Suspects)
    for (const Clue &One : Each.Why) {
      std::optional<Clue> Why =
          One.isFinal() ? One : Homes.resolve(One, Each.On);
      if (!Why ||
          (Each.MayTestMembership && Why->Is == Clue::Rank && Why->Home) ||
          (!Each.NeedsManyRanks && Out.Met.contains(Each.Calls.back().Step)) ||
          Out.has(Id, {Each.At}) || !Causes.insert(Each.Cause).second)
        continue;
      report::Finding &Found = Out.add(Id, Each.Calls, Each.At, Each.Message);
      llvm::append_range(Found.Notes, Each.Notes);
      explain(Found, *Why);
      if (Each.AfterError)
        Found.Level = report::Severity::Medium;
      Reported.insert(Each.At.In);
    }
}

void CollectiveMismatch::checkIncident(const Incident &Clash) {
  if (Clash.Is < Incident::OtherCall || Clash.Is > Incident::Absence)
    return;
  // A branch that is reported has said why the run goes wrong.
  for (const Party &Who : Clash.Parties)
    for (const StmtIn &Each : Who.Start)
      if (Reported.contains(Each.In))
        return;
  const Party &First = Clash.Parties[0], &Second = Clash.Parties.back();
  auto Does = [](const Party &Who) -> std::string {
    if (!Who.Mpi)
      return "never calls it";
    return "calls " + std::string(Who.Mpi->Name) +
           (Who.Detail.empty() ? "" : " with " + Who.Detail);
  };
  bool Elsewhere = Clash.Is == Incident::Absence && Second.Mpi;
  report::Finding &Found = Out.add(
      Id, First,
      formatv("with {0} ranks, rank {1} {2}, but rank {3} {4}{5}", Clash.Size,
              First.Rank, Does(First), Second.Rank, Does(Second),
              Elsewhere ? " on another communicator" : ""));
  if (Second.Mpi && Second.Start != First.Start)
    Found.Notes.push_back(
        {Out.placeOf(Second).location(),
         formatv("rank {0} makes its call here", Second.Rank)});
  for (const Party &Who : Clash.Parties) {
    Out.draw(Found, Who, Does(Who));
    for (const StmtIn &Each : Who.Start)
      Found.Echoes.push_back(Each.location());
  }
  Reported.insert(First.Start.back().In);
}

} // namespace

std::unique_ptr<FactRule> makeCollectiveMismatch(Findings &Out) {
  return std::make_unique<CollectiveMismatch>(Out);
}

} // namespace mpilint::rules
