#include "checkers/ownership/proof/Proof.h"

#include "checkers/link/Spelling.h"
#include "checkers/ownership/proof/Follower.h"

#include <set>

using namespace llvm;
using namespace mpilint::facts;
using mpilint::report::Verdict;

namespace mpilint::ownership::proof {
namespace {

/// In steps of about one expression. Each site has an allowance, and takes the
/// rest from a pool that all share.
constexpr int64_t AllowancePerSite = 10'000, MostPerSite = 200'000;
constexpr int64_t PoolSize = 2'000'000;
constexpr size_t LongestChain = 16;

/// Calls, each of which leads to the function of the next.
using Chain = SmallVector<CallPoint, 4>;

bool isCreation(const Event &Each) {
  return Each.Did.Does == Action::Creates && Each.Did.Kind;
}

/// The functions with a call that is no site of its own. Such a call lies in a
/// cycle of calls, or its arguments say that it wants no handle.
DenseSet<const Function *> calledWithoutCreation(Flows &All) {
  DenseSet<const Function *> Callees;
  for (const FunctionFlow &Flow : All.Functions) {
    SmallPtrSet<const Stmt *, 8> Sites;
    for (const Event &Each : Flow.Events)
      if (isCreation(Each))
        Sites.insert(Each.Call);
    for (const Block &Each : Flow.Definition->Blocks)
      for (const Stmt &S : Each.Statements)
        if (S.Kind == StmtKind::Call && !Sites.contains(&S))
          for (const Function *Callee :
               All.Linked.namedTargetsOf(*Flow.Definition, S).Definitions)
            Callees.insert(Callee);
  }
  return Callees;
}

class Prover {
public:
  explicit Prover(Flows &All)
      : All(All), Code(All), Paths(All, Code),
        Uncounted(calledWithoutCreation(All)) {}

  /// None for a wrapper's creation that is counted at the calls of the wrapper.
  std::optional<Verdict> decide(const Function &In, const Event &Site) {
    constexpr report::Subject About = report::Subject::Creation;
    report::Location Where = Site.Call->Where.location();
    bool Counted = Site.PassedUp && !Uncounted.contains(&In);
    std::optional<Obstacle> Stopped =
        Counted ? unseenCallersOf(In) : prove(In, Site);
    if (Counted && !Stopped && !In.Shared && All.Linked.callersOf(In).empty())
      Stopped = unknown("no program calls '" + In.Name.text() + "'");
    if (Stopped)
      return Verdict::undecided(About, Where, std::move(*Stopped));
    return Counted ? std::nullopt
                   : std::optional(Verdict::proved(About, Where));
  }

private:
  std::optional<Obstacle> prove(const Function &In, const Event &Site) {
    Steps = std::min(MostPerSite, AllowancePerSite + Pool);
    int64_t Granted = Steps;
    Released = false;
    std::optional<Obstacle> Stopped =
        descend({{&In, Site.Block, Site.Call}}, Site);
    Pool = std::clamp<int64_t>(Pool + AllowancePerSite - (Granted - Steps), 0,
                               Pool);
    if (!Stopped && !Released)
      return unknown("no path from it reaches a release or an end of '" +
                     In.Name.text() + "'");
    return Stopped;
  }

  /// Why callers that are not here may get what the function gives them.
  std::optional<Obstacle> unseenCallersOf(const Function &Giver) const {
    if (All.Linked.isAddressTaken(Giver))
      return unknown("'" + Giver.Name.text() +
                     "' leaves it to its callers, and is called through a "
                     "pointer or by a library");
    if (Code.isNamedByUnread(Giver))
      return Obstacle::budget("'" + Giver.Name.str() +
                              "' leaves it to a caller that could not be read");
    if (Giver.Kind == FunctionKind::Startup)
      return unknown("it is created before 'main', and kept in a global");
    bool Open = false;
    for (const Program &Each : All.Linked.programs())
      Open |= Each.Reachable.contains(&Giver) &&
              (!Each.Main || !Each.Complete) &&
              (Giver.Exported || !Giver.Overrides.empty());
    if (Open)
      return unknown("'" + Giver.Name.text() +
                     "' leaves it to callers outside the analysis");
    return std::nullopt;
  }

  static Obstacle unknown(const Twine &Reason) {
    return Obstacle::unknown(Reason.str());
  }

  static std::optional<Obstacle> obstacleToAdding(const Function &Next,
                                                  const Chain &Calls) {
    if (any_of(Calls, [&](const CallPoint &Each) { return Each.In == &Next; }))
      return unknown("it is passed on by '" + Next.Name.text() +
                     "', which is recursive");
    if (Calls.size() >= LongestChain)
      return Obstacle::budget("too many calls pass it on to '" +
                              Next.Name.str() + "'");
    return std::nullopt;
  }

  /// Goes down through wrappers to each call that really creates.
  std::optional<Obstacle> descend(const Chain &Calls, const Event &Creation) {
    const Function &In = *Calls.back().In;
    if (Code.describedEffectsOf(In, *Creation.Call))
      return ascend(Calls, Creation);
    Targets Found = All.Linked.namedTargetsOf(In, *Creation.Call);
    if (Found.Unseen)
      return unknown("it is not known which function " +
                     describeCallee(All.Linked, In, *Creation.Call) + " runs");
    for (const Function *Callee : Found.Definitions) {
      if (auto Stopped = obstacleToAdding(*Callee, Calls))
        return Stopped;
      const Stmt *Previous = nullptr;
      for (const Event &Inner : All.of(*Callee).Events) {
        if (!Inner.PassedUp || !isCreation(Inner) ||
            (std::exchange(Previous, Inner.Call) == Inner.Call &&
             !Code.describedEffectsOf(*Callee, *Inner.Call)))
          continue;
        Chain Longer = Calls;
        Longer.push_back({Callee, Inner.Block, Inner.Call});
        if (auto Stopped = descend(Longer, Inner))
          return Stopped;
      }
    }
    return std::nullopt;
  }

  /// Goes up through all callers, for as long as the handle is left to them.
  std::optional<Obstacle> ascend(const Chain &Calls, const Event &Creation) {
    Trail Found = Paths.follow(Calls, Creation, Steps);
    Released |= Found.Released;
    if (Found.Stopped || !Found.HandedBack)
      return Found.Stopped;
    const Function &Giver = *Calls.front().In;
    if (auto Stopped = unseenCallersOf(Giver))
      return Found.Doubt.empty() ? *Stopped : unknown(Found.Doubt);
    for (const Function *Caller : All.Linked.callersOf(Giver)) {
      if (auto Stopped = obstacleToAdding(*Caller, Calls))
        return Stopped;
      for (auto [Number, Each] : enumerate(Caller->Blocks))
        for (const Stmt &Call : Each.Statements) {
          --Steps;
          if (Call.Kind != StmtKind::Call ||
              !is_contained(
                  All.Linked.namedTargetsOf(*Caller, Call).Definitions, &Giver))
            continue;
          Chain Longer = {{Caller, static_cast<BlockId>(Number), &Call}};
          Longer.append(Calls);
          if (auto Stopped = ascend(Longer, Creation))
            return Stopped;
        }
    }
    return std::nullopt;
  }

  Flows &All;
  Footprints Code;
  Follower Paths;
  DenseSet<const Function *> Uncounted;
  int64_t Pool = PoolSize, Steps = 0;
  bool Released = false;
};

} // namespace

void decideRemainingSites(Flows &All, std::vector<report::Verdict> &Verdicts) {
  std::set<report::Location> Decided;
  for (const report::Verdict &Each : Verdicts)
    if (Each.About == report::Subject::Creation)
      Decided.insert(Each.Where);
  std::optional<Prover> Proofs;
  for (const FunctionFlow &Flow : All.Functions)
    for (const Event &Each : Flow.Events) {
      if (!isCreation(Each))
        continue;
      report::Location Where = Each.Call->Where.location();
      if (Decided.contains(Where))
        continue;
      if (!Proofs)
        Proofs.emplace(All);
      std::optional<Verdict> Reached = Proofs->decide(*Flow.Definition, Each);
      if (!Reached)
        continue;
      if (Reached->Result != report::Outcome::Proved)
        Decided.insert(Where);
      Verdicts.push_back(std::move(*Reached));
    }
}

} // namespace mpilint::ownership::proof
