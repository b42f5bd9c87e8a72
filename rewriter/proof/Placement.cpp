#include "rewriter/proof/Placement.h"

#include "checkers/model/Lifetimes.h"
#include "rewriter/Rewriter.h"
#include "rewriter/edit/Layout.h"
#include "rewriter/proof/Collective.h"

using namespace clang;
using mpilint::model::HandleKind;
using mpilint::report::Safety;

namespace mpilint::rewriter {
namespace {

/// More frees than this for one creation make a patch that nobody would merge.
constexpr size_t MaxFrees = 4;
/// How many frees are traced back in the search for one that replaces them.
constexpr size_t MaxTraced = 16;

/// A set of frees, and what it leaves undone.
struct Plan {
  std::map<NodeId, Release> Frees;
  Obstacle Remains = Obstacle::None;

  auto cost() const {
    size_t Lines = 0;
    for (const auto &[At, Free] : Frees)
      Lines += 2 + Free.When.Mixed + Free.When.NeedsInitializer +
               2 * Free.Under.size();
    return std::tuple(Frees.empty(), Remains != Obstacle::None, Lines);
  }
};

class Placer : GapJudge {
public:
  using GapJudge::GapJudge;

  Plan best() {
    Plan Plain = attempt(/*PreferPlain=*/true),
         Near = attempt(/*PreferPlain=*/false);
    Plan Best = Near.cost() < Plain.cost() ? Near : Plain;
    for (size_t Merges = 0; Merges < MaxFrees && merge(Best);)
      ++Merges;
    if (Best.Frees.size() >= MaxFrees + Handle.Leaks.size())
      Best.Remains = Obstacle::Scattered;
    return Best.Remains == Obstacle::None ? Best : Plan{{}, Best.Remains};
  }

private:
  struct Cut {
    std::set<NodeId> Gaps;
    Obstacle Why = Obstacle::None;
  };

  /// What a free may need, from the best place for it to the worst.
  enum class Needs : uint8_t { Nothing, Guard, Judgement };

  bool accepts(NodeId At, Needs Most) {
    const Verdict &Judged = verdictOn(At);
    if (Judged.Why != Obstacle::None ||
        (Judged.Bold && Most != Needs::Judgement) ||
        (Most == Needs::Nothing &&
         (Judged.Free.When.Mixed || !Judged.Free.Under.empty())))
      return false;
    // A new variable or branch is for when nothing less will do.
    Gap Room = Judged.Free.Room;
    if (Room.Where != Side::Result && Room.Where != Side::Else)
      return true;
    std::optional<NodeId> Simpler = Flow.nodeOf(
        {Room.Where == Side::Result ? Side::Before : Side::After, Room.Of});
    Obstacle Why = Simpler ? verdictOn(*Simpler).Why : Obstacle::None;
    return Room.Where == Side::Result
               ? Why != Obstacle::None
               : Why == Obstacle::Indistinct || Why == Obstacle::Used;
  }

  Cut cutBefore(VisitId Loss, Needs Most) {
    Cut Result;
    Obstacle Met = Obstacle::Used;
    bool Through = false;
    llvm::SetVector<VisitId> Seen;
    Seen.insert(Loss);
    for (size_t Index = 0; Index < Seen.size(); ++Index) {
      const Visit &Here = Original[Seen[Index]];
      if (Flow[Here.At].Room && accepts(Here.At, Most)) {
        Result.Gaps.insert(Here.At);
        continue;
      }
      if (Flow[Here.At].Room)
        Met = std::max(Met, verdictOn(Here.At).Why);
      if (Here.Live || Here.Previous.empty())
        Through = true;
      else
        Seen.insert(Here.Previous.begin(), Here.Previous.end());
    }
    Result.Why = Through ? Met : Obstacle::None;
    return Result;
  }

  /// A free after the last use beats one at each exit.
  bool merge(Plan &Best) {
    for (NodeId Earlier : gapsAheadOfMost(Best)) {
      Plan Merged = Best;
      Merged.Frees[Earlier] = verdictOn(Earlier).Free;
      Merged.Remains = verify(Merged);
      if (Merged.cost() < Best.cost()) {
        Best = std::move(Merged);
        return true;
      }
    }
    return false;
  }

  /// The last gap of each block that leads to several frees, the best first.
  std::vector<NodeId> gapsAheadOfMost(const Plan &Draft) {
    std::map<NodeId, std::set<NodeId>> Leads;
    std::vector<NodeId> Traced;
    for (const auto &[At, Free] : Draft.Frees)
      if (!Free.Saved)
        Traced.push_back(At);
    // The first in the text are the hardest to get ahead of.
    llvm::sort(Traced, [&](NodeId A, NodeId B) {
      return Flow.orderOf(*Flow[A].Room->Of) < Flow.orderOf(*Flow[B].Room->Of);
    });
    if (Traced.size() > MaxTraced)
      Traced.erase(Traced.begin() + MaxTraced / 2,
                   Traced.end() - MaxTraced / 2);
    for (NodeId At : Traced) {
      llvm::SetVector<VisitId> Seen(Original.visitsAt(At).begin(),
                                    Original.visitsAt(At).end());
      for (size_t Index = 0; Index < Seen.size(); ++Index) {
        const Visit &Here = Original[Seen[Index]];
        if (Flow[Here.At].Room && accepts(Here.At, Needs::Nothing))
          Leads[Here.At].insert(At);
        if (!Here.Live)
          Seen.insert(Here.Previous.begin(), Here.Previous.end());
      }
    }
    std::vector<NodeId> Gaps;
    for (const auto &[At, Frees] : Leads)
      if (Frees.size() > 1 && !Draft.Frees.contains(At))
        Gaps.push_back(At);
    auto Merit = [&](NodeId At) {
      return std::pair(Leads[At].size(),
                       offsetOf(verdictOn(At).Free.Room, Flow));
    };
    llvm::stable_sort(Gaps,
                      [&](NodeId A, NodeId B) { return Merit(A) > Merit(B); });
    llvm::SmallPtrSet<const Stmt *, MaxFrees> Blocks;
    std::erase_if(Gaps, [&](NodeId At) {
      return Blocks.size() == MaxFrees ||
             !Blocks.insert(Flow[At].Within).second;
    });
    return Gaps;
  }

  Plan attempt(bool PreferPlain) {
    Plan Result;
    size_t Failures = 0;
    for (auto [Id, Loss] : llvm::enumerate(Original.visits())) {
      if (!Loss.Loses)
        continue;
      // Each failure walks far, so a long run of them is not repeated.
      bool Plain = PreferPlain && Failures < MaxTraced;
      Cut Found = cutBefore(Id, Plain ? Needs::Nothing : Needs::Guard);
      if (Found.Why != Obstacle::None && Plain) {
        ++Failures;
        Found = cutBefore(Id, Needs::Guard);
      }
      if (Found.Why != Obstacle::None && Level == Safety::Unsafe)
        Found = cutBefore(Id, Needs::Judgement);
      if (Found.Why != Obstacle::None) {
        std::optional<Release> Saved = saveAround(Loss.At);
        if (!Saved)
          return {{}, Found.Why};
        Result.Frees[Loss.At] = *Saved;
        continue;
      }
      for (NodeId At : Found.Gaps)
        Result.Frees[At] = verdictOn(At).Free;
    }
    // Fewer frees may yet pass.
    Result.Remains = verify(Result);
    return Result;
  }

  /// Each free changes the states that come to the others, and so their guards.
  Obstacle verify(Plan &Draft) {
    std::set<NodeId> Nodes;
    for (const auto &Entry : Draft.Frees)
      Nodes.insert(Entry.first);
    if (Nodes.empty())
      return Obstacle::None;
    Trace Fixed(Handle, Line, Flow, Terms, Nodes);
    std::erase_if(Draft.Frees, [&](const auto &Entry) {
      return llvm::none_of(Fixed.visitsAt(Entry.first),
                           [&](VisitId Id) { return Fixed[Id].Now.owned(); });
    });
    for (auto &[At, Free] : Draft.Frees) {
      NodeId Tested =
          Free.Saved ? *Flow.nodeOf({Side::Before, Free.Room.Of}) : At;
      auto When =
          guardAt(Tested, Free.Saved ? std::nullopt : std::optional(Free.Room),
                  Fixed, Handle, Flow, Terms);
      if (!When || !Fixed.complete())
        return Obstacle::Indistinct;
      Free.When = *When;
      std::optional<NodeId> Later = Flow.nodeOf({Side::Result, Free.Room.Of});
      Free.MayFollowResult = Free.Room.Where == Side::Before && Later &&
                             When->Conditions.empty() &&
                             verdictOn(*Later).Why == Obstacle::None;
    }
    // What the frees were meant for must be gone.
    if (llvm::any_of(Fixed.visits(), [](const Visit &V) { return V.Loses; }))
      return Obstacle::Used;
    return isCollective() &&
                   !ranksFreeTogether(Fixed, Line, Flow, Nodes,
                                      model::releaseSynchronizes(Handle.Kind))
               ? Obstacle::Ranks
               : Obstacle::None;
  }

  bool isCollective() const {
    // No library makes ranks wait for each other to free a communicator.
    if (Handle.Kind == HandleKind::Communicator && Level == Safety::Unsafe)
      return false;
    const model::Call *Frees = releaseCallOf(Handle.Kind, nullptr, false);
    return Frees && Frees->Collective &&
           !llvm::all_of(Handle.Leaks, [&](const Creation &Leak) {
             return Leak.View.mpi() &&
                    llvm::any_of(Leak.View.Arguments, [&](const Expr *Each) {
                      return Flow.Unit.Names.constantOf(*Each) ==
                             model::findConstant("MPI_COMM_SELF");
                    });
           });
  }
};

} // namespace

const model::Call *releaseCallOf(HandleKind Kind, const model::Call *Creates,
                                 bool Persistent) {
  if (Kind == HandleKind::Request)
    for (const model::Call &Each : model::allCalls())
      if (Persistent && Each.Parameters.size() == 1 &&
          Each.Parameters[0].Kind == Kind &&
          Each.Parameters[0].Use == model::Role::Releases)
        return &Each;
  // Each kind of keyval has its own free, which only the creating call tells.
  if (Kind == HandleKind::Keyval)
    return Creates ? model::findCall(Creates->ReleasedBy) : nullptr;
  return model::findCall(model::traitsOf(Kind).ReleaseCall);
}

/// Why even the best place for the free needs a judgement, if it does.
static StringRef judgementOn(HandleKind Kind) {
  return model::releaseSynchronizes(Kind)
             ? "closing it makes the ranks wait for each other"
             : "";
}

llvm::Expected<Placement> place(const LeakedPlace &Handle, Groundwork &Common,
                                Safety Limit) {
  const FlowGraph &Flow = Common.Flow;
  Conditions &Terms = Common.Terms;
  llvm::Expected<Timeline> Line = timelineOf(Handle, Common);
  if (!Line)
    return Line.takeError();
  Trace Original(Handle, *Line, Flow, Terms);
  if (!Original.complete())
    return refuse("the paths of '" + Handle.Name + PathsNotFollowed);
  if (std::optional<NodeId> At = Original.doubt())
    return refuse(Line->Doubts.at(*At));
  auto PlanAt = [&](Safety Level) {
    return Placer(Handle, *Line, Original, Flow, Terms, Level).best();
  };

  Plan Chosen = PlanAt(Safety::Safe);
  Placement Result;
  if (Chosen.Remains != Obstacle::None) {
    std::string Why = describe(Chosen.Remains, Handle.Name);
    Chosen = PlanAt(Result.Level = Safety::Unsafe);
    if (Chosen.Remains != Obstacle::None)
      return refuse(
          Limit == Safety::Safe ? Why : describe(Chosen.Remains, Handle.Name));
    if (Limit == Safety::Safe)
      return refuse(Why + "; --unsafe frees it");
  }
  Result.FirstMention = Line->FirstMention;
  for (auto &[At, Free] : Chosen.Frees)
    Result.Frees.push_back(std::move(Free));
  StringRef Judgement =
      Line->Judgement.empty() ? judgementOn(Handle.Kind) : Line->Judgement;
  if (!Judgement.empty() && !Result.Frees.empty()) {
    if (Limit == Safety::Safe)
      return refuse(Judgement + "; --unsafe frees it");
    Result.Level = Safety::Unsafe;
  }
  return Result;
}

std::vector<std::pair<NodeId, Place>> movesOf(const LeakedPlace &Handle,
                                              Groundwork &Common) {
  const FlowGraph &Flow = Common.Flow;
  Conditions &Terms = Common.Terms;
  std::vector<std::pair<NodeId, Place>> Moves;
  std::optional<Timeline> Line =
      llvm::expectedToOptional(timelineOf(Handle, Common));
  if (!Line || Line->Holders.size() == 1 || Handle.Elements ||
      !Line->Judgement.empty())
    return Moves;
  Trace States(Handle, *Line, Flow, Terms);
  for (const auto &[At, Events] : Line->Events)
    for (const Event &One : Events) {
      if (One.Does != Verb::Copy || One.Holder != 0 || !One.Certain ||
          !States.complete() || States.visitsAt(At).empty())
        continue;
      const Place &To = Line->Holders[One.To].Where;
      auto IsHandedOn = [&](VisitId Id) {
        const Visit &Here = States[Id];
        const State &Now = Here.Now;
        return (!Now.owned() && Now.Created == CreationResult::Failure &&
                Now.Is == Holds::Unset) ||
               (Now.owned() && !(Now.Copies & ~(1U << One.To)) &&
                !Now.Operations && !Now.Started && Now.Mpi == Ended::No &&
                Line->Sites[Now.Site].Creates.Call ==
                    Handle.Leaks.front().Call &&
                llvm::none_of(Here.Next,
                              [&](VisitId Next) { return States[Next].Live; }));
      };
      if (To.Steps.empty() && !To.Root->getType().isConstQualified() &&
          Flow.Unit.Context.hasSameType(To.Root->getType(),
                                        Handle.Owner.Root->getType()) &&
          llvm::all_of(States.visitsAt(At), IsHandedOn))
        Moves.emplace_back(At, To);
    }
  return Moves;
}

} // namespace mpilint::rewriter
