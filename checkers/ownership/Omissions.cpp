#include "checkers/ownership/Omissions.h"

#include "checkers/link/Linkage.h"
#include "checkers/ownership/Callers.h"
#include "checkers/ownership/Cursors.h"

#include "llvm/ADT/SetOperations.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

Symbol fieldOf(const Function &In, const Event &Each) {
  return Each.Did.On.Argument >= 0 &&
                 Each.Did.On.Argument < std::ssize(Each.Call->Arguments)
             ? link::homeIn(In,
                            Each.Call->Arguments[Each.Did.On.Argument].Value)
             : Symbol();
}

/// What a function does on its way to one disposal, since the last.
class Approach {
public:
  Approach(const FunctionFlow &Flow, const Disposal &End)
      : Flow(&Flow), End(&End) {
    const Function &In = *Flow.Definition;
    Edges Previous = reversed(successorsIn(In));
    Blocks.resize(In.Blocks.size());
    for (SmallVector<BlockId> Pending = {End.Block}; !Pending.empty();) {
      BlockId At = Pending.pop_back_val();
      if (Blocks.test(At) || any_of(Flow.Disposals, [&](const Disposal &Each) {
            return Each.Block == At && At != End.Block &&
                   Each.Array == End.Array;
          }))
        continue;
      Blocks.set(At);
      append_range(Pending, Previous[At]);
    }
  }

  const Event *releaseOf(function_ref<bool(Symbol)> Wanted) const {
    auto Found = find_if(Flow->Events, [&](const Event &Each) {
      return Each.Did.Does == Action::Releases && Blocks.test(Each.Block) &&
             Wanted(fieldOf(*Flow->Definition, Each));
    });
    return Found == Flow->Events.end() ? nullptr : &*Found;
  }

  /// It may release the field's handle under another name.
  bool mayLookAfter(Flows &All, Symbol Field, const Callers &Leading) const {
    const Function &In = *Flow->Definition;
    return releaseOf([&](Symbol Named) { return !Named || Named == Field; }) ||
           any_of(Blocks.set_bits(), [&](BlockId At) {
             return any_of(In.Blocks[At].Statements, [&](const Stmt &Step) {
               return callsAny(All.Linked, In, Step, Leading);
             });
           });
  }

  /// It may be undoing a set-up that got only so far.
  bool followsCreation() const {
    return any_of(Flow->Events, [&](const Event &Each) {
      return Each.Did.Does == Action::Creates && Blocks.test(Each.Block);
    });
  }

  const FunctionFlow *Flow;
  const Disposal *End;

private:
  BitVector Blocks;
};

/// As `left.request` and `right.request` are.
bool areInOtherMembers(const Function &In, const Event &A, const Event &B) {
  const Expr &One = In[objectOf(In, addressOf(A))],
             &Other = In[objectOf(In, addressOf(B))];
  return One.Kind == ExprKind::Field && Other.Kind == ExprKind::Field &&
         One.Name != Other.Name;
}

/// A release that comes before the creation, and may be of the same place.
const Event *findClearing(Flows &All, const FunctionFlow &Flow,
                          const Event &Creation) {
  const Function &In = *Flow.Definition;
  const Outline &Shape = All.shapeOf(In);
  BlockId Loop = Shape.LoopOf[Creation.Block];
  auto Found = find_if(Flow.Events, [&](const Event &Each) {
    return (Each.Did.Does == Action::Releases ||
            (Each.Did.Does == Action::Completes && !Creation.Did.Persistent)) &&
           All.Graph.find(Each.Node) == All.Graph.find(Creation.Node) &&
           !areInOtherMembers(In, Each, Creation) &&
           std::pair(Shape.PlaceInOrder[Each.Block], Each.Call) <
               std::pair(Shape.PlaceInOrder[Creation.Block], Creation.Call) &&
           reachedBefore(In, Each.Block,
                         Shape.LoopOf[Each.Block] == Loop ? Loop : NoBlock)
               .test(Creation.Block);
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
  Symbol Field = fieldOf(In, Creation);
  auto HasEvent = [&](const Stmt &Step) {
    return any_of(All.of(In).Events,
                  [&](const Event &Each) { return Each.Call == &Step; });
  };
  // The other object may be a copy of the whole record.
  auto FreesInOtherObject = [&](const Event &Each) {
    return Each.Did.Does == Action::Releases && fieldOf(In, Each) == Field &&
           !areInOtherMembers(In, Each, Creation) &&
           !areAlike(In, objectOf(In, addressOf(Each)),
                     objectOf(In, addressOf(Creation)));
  };
  return !set_is_subset(Own, ReleasersOf(Neighbour)) ||
         any_of(All.of(In).Events, FreesInOtherObject) ||
         any_of(In.Blocks, [&](const Block &Part) {
           return any_of(Part.Statements, [&](const Stmt &Step) {
             return callsAny(All.Linked, In, Step, Leading) ||
                    link::homeIn(In, Step.Value) == Field ||
                    (Step.From != Origin::Mpi && !HasEvent(Step) &&
                     any_of(Step.Arguments, [&](const Argument &Given) {
                       return link::homeIn(In, Given.Value) == Field;
                     }));
           });
         });
}

} // namespace

std::optional<Omission> findCarelessDisposal(Flows &All, const Owners &Known,
                                             Symbol Field,
                                             const Functions &Releasers) {
  std::vector<Approach> Ways;
  Functions Creators = Known.creatorsOf(All.Graph.find(All.nodeOf(Field)));
  for (const Function *Each : Known.discardersOf(recordOf(Field)))
    for (const Disposal &End : All.of(*Each).Disposals)
      if (End.Record == recordOf(Field))
        Ways.emplace_back(All.of(*Each), End);
  erase_if(Ways, [&](const Approach &Way) {
    return Creators.contains(Way.Flow->Definition) && Way.followsCreation();
  });
  // A function that only releases may run before any disposal.
  auto MayRunFirst = [&](const Function *Each) {
    return !Creators.contains(Each) &&
           (Each->Exported || All.Linked.isAddressTaken(*Each) ||
            !All.Linked.callersOf(*Each).empty()) &&
           none_of(Ways, [&](const Approach &Way) {
             return Way.Flow->Definition == Each;
           });
  };
  if (Ways.size() < 2 || any_of(Releasers, MayRunFirst))
    return std::nullopt;
  Callers Leading = withCallers(All.Linked, Releasers.getArrayRef());
  for (const Approach &Careful : Ways) {
    const Event *Example =
        Careful.releaseOf([&](Symbol Named) { return Named == Field; });
    auto IsNeighbour = [&](Symbol Named) {
      return Named && recordOf(Named) == recordOf(Field) &&
             Careful.releaseOf([&](Symbol Other) { return Other == Named; });
    };
    for (const Approach &Each : Ways)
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
  for (const Event &Neighbour : Flow.Events) {
    if (Neighbour.Did.Does != Action::Creates || !Neighbour.Did.Always ||
        fieldOf(In, Neighbour) == fieldOf(In, Creation) ||
        !areAlike(In, objectOf(In, addressOf(Neighbour)), Object) ||
        Shape.guardsOf(In, Neighbour.Block) !=
            Shape.guardsOf(In, Creation.Block))
      continue;
    const Event *Example = findClearing(All, Flow, Neighbour);
    // The neighbour may be made twice here, and freed in between.
    if (!Example || Example->Did.Does != Action::Releases ||
        !areAlike(In, addressOf(*Example), addressOf(Neighbour)) ||
        any_of(Flow.Events, [&](const Event &Each) {
          return Each.Did.Does == Action::Creates &&
                 areAlike(In, addressOf(Each), addressOf(Neighbour)) &&
                 std::pair(Shape.PlaceInOrder[Each.Block], Each.Call) <
                     std::pair(Shape.PlaceInOrder[Example->Block],
                               Example->Call) &&
                 reachedBefore(In, Each.Block, Shape.LoopOf[Each.Block])
                     .test(Example->Block);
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
