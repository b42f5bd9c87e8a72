#include "rewriter/proof/Collective.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

bool mayWaitForOthers(const Node &At) {
  if (!At.Call || !At.Call->Effects)
    return At.Call && At.Call->isUnknown();
  const model::Call *Mpi = At.Call->mpi();
  if (!Mpi)
    return At.Call->Effects->NeedsMpi != link::Frequency::Never;
  using enum model::Role;
  return Mpi->Collective || Mpi->find(Destination) || Mpi->find(Source) ||
         Mpi->find(Completes) || Mpi->find(MayComplete);
}

/// Whether the branch asks if an MPI call failed.
bool testsFailure(const Expr &Condition, const FlowGraph &Flow) {
  bool Found = false;
  forEachWithin(&Condition, [&](const Stmt &Part) {
    std::optional<CallView> Call = Flow.Unit.viewOf(Part);
    const model::Constant *Named =
        isa<Expr>(Part) ? Flow.Unit.Names.constantOf(cast<Expr>(Part))
                        : nullptr;
    Found |= (Call && Call->mpi() && !Call->mpi()->ReturnsValue) ||
             (Named && Named->Class == model::ConstantClass::Success);
  });
  return Found;
}

/// What lies ahead of a visit, for as long as the handle is owned.
struct Ahead {
  std::set<NodeId> Ends;
  bool Waits = false;
  bool Leaks = false;
  /// Some path gets to an end with no collective call on the handle.
  bool Alone = false;
  /// The collective calls, on any handle, that come first on the way.
  std::set<NodeId> Meetings;

  bool operator==(const Ahead &) const = default;
};

} // namespace

bool ranksFreeTogether(const Trace &States, const Timeline &Line,
                       const FlowGraph &Flow, const std::set<NodeId> &Frees,
                       bool Blocks) {
  std::vector<Ahead> Futures(States.visits().size());
  llvm::SetVector<VisitId> Pending;
  for (auto [Id, Each] : llvm::enumerate(States.visits()))
    if (Each.Now.owned())
      Pending.insert(Id);
  while (!Pending.empty()) {
    VisitId Id = Pending.pop_back_val();
    const Visit &Here = States[Id];
    const Node &At = Flow[Here.At];
    bool Touches = llvm::any_of(Line.at(Here.At),
                                [](Event One) { return One.Holder == 0; });
    bool Releases = llvm::any_of(
        Line.at(Here.At), [](Event One) { return One.Does == Verb::Release; });
    bool Joins = Touches && !Releases && At.Call && At.Call->Effects &&
                 At.Call->Effects->Collective;
    Ahead Now;
    if (Here.Next.empty() && !At.Stops &&
        (Touches || Here.Loses || Frees.contains(Here.At)))
      Now = {.Ends = {Here.At}, .Leaks = Here.Loses, .Alone = !Joins};
    for (VisitId Next : Here.Next) {
      const Ahead &Later = Futures[Next];
      Now.Ends.insert(Later.Ends.begin(), Later.Ends.end());
      Now.Waits |= Later.Waits || (!Later.Ends.empty() && mayWaitForOthers(At));
      Now.Leaks |= Later.Leaks;
      Now.Alone |= Later.Alone && !Joins;
      Now.Meetings.insert(Later.Meetings.begin(), Later.Meetings.end());
    }
    if (Blocks && !Now.Ends.empty() && !Here.Next.empty() && At.isMeeting())
      Now.Meetings = {Here.At};
    // Another configuration leaves here, without the free.
    if (llvm::any_of(At.Out, [&](const Edge &Step) {
          return Step.By && Step.To == FlowGraph::Exit &&
                 Line.Builds.applies(*Step.By) && (Blocks || Step.By->Under);
        }))
      return false;
    if (Now != Futures[Id]) {
      Futures[Id] = std::move(Now);
      Pending.insert(Here.Previous.begin(), Here.Previous.end());
    }
  }

  for (auto [Id, Here] : llvm::enumerate(States.visits())) {
    const Ahead &All = Futures[Id];
    if (Here.Next.size() < 2 || (!All.Waits && !All.Leaks) ||
        llvm::none_of(All.Ends,
                      [&](NodeId End) { return Frees.contains(End); }))
      continue;
    const Expr *Condition = Flow[Here.At].Out.front().Condition;
    bool Decides = false, Joined = false, Skips = false;
    for (VisitId Next : Here.Next) {
      const Ahead &Side = Futures[Next];
      Decides |= !Side.Ends.empty() && Side.Ends != All.Ends;
      Skips |= !Side.Ends.empty() &&
               (Side.Meetings != All.Meetings || Side.Waits != All.Waits);
      // If one rank goes to a collective call, then all must.
      Joined |= !Side.Ends.empty() && !Side.Alone;
    }
    if (Blocks ? Decides || (Skips && !isLoop(*Flow[Here.At].Within))
               : Decides && !Joined &&
                     !(Condition && testsFailure(*Condition, Flow)))
      return false;
  }
  return true;
}

} // namespace mpilint::rewriter
