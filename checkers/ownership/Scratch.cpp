// An array of requests that functions only borrow: each that waits on it has
// first filled it from the start. None of them waits for what another has left.

#include "checkers/link/Linkage.h"
#include "checkers/ownership/Callers.h"
#include "checkers/ownership/ControlFlow.h"
#include "checkers/ownership/Cursors.h"
#include "checkers/ownership/Order.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

/// With fewer, it is no habit of the project's.
constexpr size_t LeastOtherUsers = 2;

/// One function's use of one array.
class ScratchUse {
public:
  ScratchUse(Flows &All, const FunctionFlow &Flow, NodeId Elements,
             Symbol Array)
      : Flow(Flow), In(*Flow.Definition), Shape(All.shapeOf(In)),
        Refills(findRefills(All, Flow, Elements)) {
    append_range(Refills, findPartialRefills(All, Flow, Elements));
    erase_if(Refills, [&](const Refill &Each) {
      return link::homeIn(In, Each.Array) != Array;
    });
    for (const Event &Each : Flow.Events) {
      if ((Each.Did.Does != Action::Completes &&
           Each.Did.Does != Action::Releases) ||
          All.Graph.find(Each.Node) != Elements)
        continue;
      // A pointer with no name may lead to it too.
      if (Symbol Named = link::homeIn(In, addressOf(Each));
          !Named || Named == Array)
        Ends.push_back(&Each);
    }
  }

  /// A wait can be reached from the block with none of the refills between.
  bool reachesWait(BlockId From) const {
    std::map<BlockId, const Stmt *> Resets;
    for (const Refill &Each : Refills)
      Resets[link::locate(In, *Each.Reset).first] = Each.Reset;
    BitVector Reached = ControlFlow(In, Flow.Statuses, {})
                            .reach(From, to_vector(make_first_range(Resets)));
    return any_of(Ends, [&](const Event *End) {
      auto Reset = Resets.find(End->Block);
      return Reached.test(End->Block) &&
             (Reset == Resets.end() || End->Call < Reset->second) &&
             (From != 0 || none_of(make_first_range(Resets), [&](BlockId At) {
                return repeatsTest(At, End->Block);
              }));
    });
  }

  /// As in `if (wanted) fill; ...; if (wanted) wait`.
  bool repeatsTest(BlockId Earlier, BlockId Later) const {
    SmallVector<BlockId> First = Shape.guardsOf(In, Earlier);
    return !First.empty() &&
           Shape.PlaceInOrder[Earlier] < Shape.PlaceInOrder[Later] &&
           any_of(
               Shape.guardsOf(In, Later),
               [&](BlockId Second) {
                 return Second != First.front() &&
                        areAlike(In, In.Blocks[First.front()].Value,
                                 In.Blocks[Second].Value);
               });
  }

  const FunctionFlow &Flow;
  const Function &In;
  const Outline &Shape;
  std::vector<Refill> Refills;
  SmallVector<const Event *> Ends;
};

} // namespace

const Stmt *findScratchWait(Flows &All, const FunctionFlow &Flow,
                            const Event &Creation, const Functions &Waiters) {
  const Function &In = *Flow.Definition;
  NodeId Elements = All.Graph.find(Creation.Node);
  Symbol Array = link::homeIn(In, addressOf(Creation));
  if (!Array || Waiters.size() < LeastOtherUsers ||
      any_of(In.Blocks, [](const Block &Part) { return Part.Handler; }))
    return nullptr;
  ScratchUse Own(All, Flow, Elements, Array);
  auto Filled = find_if(Own.Refills, [&](const Refill &Each) {
    return is_contained(Each.Creations, Creation.Call);
  });
  if (Filled == Own.Refills.end() || Own.reachesWait(0) ||
      link::locate(In, *Filled->Reset).first == Creation.Block)
    return nullptr;
  // Two loops that each fill some elements may share the array.
  if (!Filled->Unconditional)
    erase_if(Own.Refills,
             [](const Refill &Each) { return !Each.Unconditional; });
  if (Own.reachesWait(Creation.Block))
    return nullptr;

  Callers Leading = withCallers(All.Linked, &In);
  SmallVector<const Stmt *> Waits;
  for (const Function *Each : Waiters) {
    ScratchUse Other(All, All.of(*Each), Elements, Array);
    if (Each == &In || Other.Ends.empty())
      continue;
    if (Other.reachesWait(0))
      return nullptr;
    for (auto [Id, Part] : enumerate(Each->Blocks))
      for (const Stmt &Step : Part.Statements)
        if (callsAny(All.Linked, *Each, Step, Leading) && Other.reachesWait(Id))
          return nullptr;
    Waits.push_back(Other.Ends.front()->Call);
  }
  return Waits.size() < LeastOtherUsers ? nullptr
         : Own.Ends.empty()             ? Waits.front()
                                        : Own.Ends.back()->Call;
}

} // namespace mpilint::ownership
