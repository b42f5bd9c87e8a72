#include "checkers/ownership/Omissions.h"

#include "checkers/link/Linkage.h"
#include "checkers/ownership/Callers.h"
#include "checkers/ownership/Cursors.h"
#include "checkers/ownership/Elsewhere.h"
#include "checkers/ownership/Events.h"

#include "llvm/ADT/SetOperations.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

/// A release that comes before the creation, and may be of the same place.
const Event *findClearing(Flows &All, const FunctionFlow &Flow,
                          const Event &Creation) {
  const Function &In = *Flow.Definition;
  const Outline &Shape = All.shapeOf(In);
  BlockId Loop = Shape.LoopOf[Creation.Block];
  auto Found = find_if(Flow.Events, [&](const Event &Each) {
    return ends(Each, Creation) &&
           All.Graph.find(Each.Node) == All.Graph.find(Creation.Node) &&
           !areInOtherMembers(In, Each, Creation) &&
           leadsTo(In, Shape, Each, Creation,
                   Shape.LoopOf[Each.Block] == Loop ? Loop : NoBlock);
  });
  return Found == Flow.Events.end() ? nullptr : &*Found;
}

/// The field may be emptied by other means than its neighbour is, such as
/// through a copy or a pointer.
bool mayBeEmptiedElsewhere(Flows &All, const Owners &Known, const Function &In,
                           const Event &Creation, const Event &Neighbour) {
  auto ReleasersOf = [&](const Event &Each) {
    return Known.releasersOf(All.Graph.reach(Each.Node), Each.Did);
  };
  Functions Own = ReleasersOf(Creation);
  Own.remove(&In);
  Callers Leading = withCallers(All.Linked, Own.getArrayRef());
  Symbol Field = homeOf(In, Creation);
  const FunctionFlow &Flow = All.of(In);
  // The other object may be a copy of the whole record.
  auto FreesInOtherObject = [&](const Event &Each) {
    return Each.Did.Does == Action::Releases && homeOf(In, Each) == Field &&
           !areInOtherMembers(In, Each, Creation) &&
           !areAlike(In, objectOf(In, addressOf(Each)),
                     objectOf(In, addressOf(Creation)));
  };
  if (!set_is_subset(Own, ReleasersOf(Neighbour)) ||
      any_of(Flow.Events, FreesInOtherObject))
    return true;
  auto NamesField = [&](const Argument &Given) {
    return link::homeIn(In, Given.Value) == Field;
  };
  for (auto [Id, Part] : enumerate(In.Blocks))
    for (const Stmt &Step : Part.Statements)
      if (callsAny(All.Linked, In, Step, Leading) ||
          link::homeIn(In, Step.Value) == Field ||
          (Step.From != Origin::Mpi && eventsAt(Flow, Id, Step).empty() &&
           any_of(Step.Arguments, NamesField)))
        return true;
  return false;
}

} // namespace

std::optional<Omission> findCarelessDisposal(Flows &All, const Owners &Known,
                                             Symbol Field,
                                             const Functions &Releasers) {
  Functions Creators = Known.creatorsOf(All.Graph.find(All.nodeOf(Field)));
  SmallVector<const Approach *> Ways;
  for (const Approach &Way : Known.approachesTo(recordOf(Field)))
    if (!Creators.contains(Way.Flow->Definition) || !Way.followsCreation())
      Ways.push_back(&Way);
  // A function that only releases may run before any disposal.
  auto MayRunFirst = [&](const Function *Each) {
    return !Creators.contains(Each) &&
           (Each->Exported || All.Linked.isAddressTaken(*Each) ||
            !All.Linked.callersOf(*Each).empty()) &&
           none_of(Ways, [&](const Approach *Way) {
             return Way->Flow->Definition == Each;
           });
  };
  if (Ways.size() < 2 || any_of(Releasers, MayRunFirst))
    return std::nullopt;
  Callers Leading = withCallers(All.Linked, Releasers.getArrayRef());
  for (const Approach &Careful : make_pointee_range(Ways)) {
    const Event *Example =
        Careful.releaseOf([&](Symbol Named) { return Named == Field; });
    auto IsNeighbour = [&](Symbol Named) {
      return Named && recordOf(Named) == recordOf(Field) &&
             Careful.releaseOf([&](Symbol Other) { return Other == Named; });
    };
    for (const Approach &Each : make_pointee_range(Ways))
      if (Example && Each.End->Array == Careful.End->Array &&
          Each.releaseOf(IsNeighbour) &&
          !Each.mayLookAfter(All, Field, Leading))
        return Omission{Each.Flow->Definition, Each.End->Call, Example->Call};
  }
  return std::nullopt;
}

std::optional<Omission> findCarelessRenewal(Flows &All, const Owners &Known,
                                            const FunctionFlow &Flow,
                                            const Event &Creation) {
  const Function &In = *Flow.Definition;
  const Outline &Shape = All.shapeOf(In);
  ExprId Object = objectOf(In, addressOf(Creation));
  // What a constructor has made is followed along the paths of its methods.
  // A plain request is mostly completed far from where it is started.
  if (!Object ||
      any_of(Known.creatorsOf(All.Graph.find(Creation.Node)),
             [](const Function *Each) {
               return Each->Kind == FunctionKind::Constructor;
             }) ||
      (Creation.Did.Kind == model::HandleKind::Request &&
       !Creation.Did.Persistent))
    return std::nullopt;
  // Most creations have no neighbour, and need no dominators.
  std::optional<SmallVector<BlockId>> Guards;
  for (const Event &Neighbour : Flow.Events) {
    if (Neighbour.Did.Does != Action::Creates || !Neighbour.Did.Always ||
        homeOf(In, Neighbour) == homeOf(In, Creation) ||
        !areAlike(In, objectOf(In, addressOf(Neighbour)), Object))
      continue;
    if (!Guards)
      Guards = Shape.guardsOf(In, Creation.Block);
    if (Shape.guardsOf(In, Neighbour.Block) != *Guards)
      continue;
    const Event *Example = findClearing(All, Flow, Neighbour);
    // The neighbour may be made twice here, and freed in between.
    if (!Example || Example->Did.Does != Action::Releases ||
        !areAlike(In, addressOf(*Example), addressOf(Neighbour)) ||
        any_of(Flow.Events, [&](const Event &Each) {
          return Each.Did.Does == Action::Creates &&
                 areAlike(In, addressOf(Each), addressOf(Neighbour)) &&
                 leadsTo(In, Shape, Each, *Example, Shape.LoopOf[Each.Block]);
        }))
      continue;
    if (findClearing(All, Flow, Creation) ||
        mayBeEmptiedElsewhere(All, Known, In, Creation, Neighbour))
      return std::nullopt;
    return Omission{&In, Creation.Call, Example->Call};
  }
  return std::nullopt;
}

} // namespace mpilint::ownership
