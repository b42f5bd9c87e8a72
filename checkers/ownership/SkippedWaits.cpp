// A counter that steps past a request, in code that waits for each in turn.

#include "checkers/ownership/Callers.h"
#include "checkers/ownership/Cursors.h"
#include "checkers/ownership/Order.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {

const Stmt *findSkippedWait(Flows &All, const FunctionFlow &Starter,
                            NodeId Elements, const Functions &Waiters) {
  constexpr unsigned LeastVisits = 2;
  std::optional<Tour> Starts =
      findTour(All, Starter, Elements,
               [](Action Does) { return Does == Action::Creates; });
  if (!Starts || Starts->Visits < LeastVisits || !Starts->Skips.empty())
    return nullptr;
  const Stmt *Skip = nullptr;
  const Function *Careless = nullptr;
  for (const Function *Each : Waiters) {
    std::optional<Tour> Waits =
        findTour(All, All.of(*Each), Elements, [](Action Does) {
          return Does == Action::Completes || Does == Action::Releases;
        });
    // Several that skip may share the work.
    if (!Waits || (Skip && !Waits->Skips.empty()))
      return nullptr;
    if (!Waits->Skips.empty()) {
      Skip = Waits->Skips.front();
      Careless = Each;
    }
  }
  if (!Skip || Waiters.size() == 1)
    return Skip;
  // Another may precede or follow it before the array is filled again.
  Callers Filling = withCallers(All.Linked, Starter.Definition),
          Skipping = withCallers(All.Linked, Careless), Waiting;
  for (const Function *Each : Waiters)
    if (Each != Careless)
      Waiting.set_union(withCallers(All.Linked, Each));
  Callers Completing = Waiting;
  Waiting.set_subtract(Filling);
  if (any_of(Waiting, [&](const Function *Each) {
        return Skipping.contains(Each) || All.Linked.isAddressTaken(*Each) ||
               All.Linked.callersOf(*Each).empty();
      }))
    return nullptr;
  for (const Function *Caller : Filling) {
    bool Pending = false, Untouched = false;
    for (BlockId At : All.shapeOf(*Caller).Order)
      for (const Stmt &Step : Caller->Blocks[At].Statements) {
        auto Calls = [&](const Callers &Any) {
          return callsAny(All.Linked, *Caller, Step, Any);
        };
        bool Skips = Calls(Skipping), Fills = Calls(Filling);
        if (!Fills && (Skips ? !Untouched : Pending && Calls(Waiting)))
          return nullptr;
        Pending = Skips || (Pending && !Fills);
        Untouched = (Untouched || Fills) && !Calls(Completing);
      }
  }
  return Skip;
}

} // namespace mpilint::ownership
