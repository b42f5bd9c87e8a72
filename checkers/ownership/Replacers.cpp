// Functions that free a handle only because they are about to make the next.

#include "checkers/ownership/Callers.h"
#include "checkers/ownership/ControlFlow.h"
#include "checkers/ownership/Cursors.h"
#include "checkers/ownership/Order.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

/// `resize(grid, 0)`, or any call beside the teardown's, may be how the program
/// frees the last one.
bool mayBeCalledToEmpty(const Database &Linked, const Function &Replacer,
                        const Function &Teardown) {
  for (const Function *Caller : Linked.callersOf(Replacer)) {
    if (is_contained(Linked.calleesOf(*Caller), &Teardown))
      return true;
    auto IsLiteral = [&](const Argument &Given) {
      ExprKind Is = (*Caller)[Given.Value].Kind;
      return Is == ExprKind::Integer || Is == ExprKind::Constant;
    };
    for (const Block &Part : Caller->Blocks)
      for (const Stmt &Step : Part.Statements)
        if (Caller->calleeOf(Step) == Replacer.Id &&
            any_of(Step.Arguments, IsLiteral))
          return true;
  }
  return false;
}

} // namespace

bool onlyReplaces(Flows &All, const Owners &Known, const Function &Ender,
                  const Function &Teardown, const SetVector<NodeId> &Held) {
  const FunctionFlow &Flow = All.of(Ender);
  Functions Creators;
  for (NodeId Node : Held)
    Creators.set_union(Known.creatorsOf(Node));
  Callers Leading = withCallers(All.Linked, Creators.getArrayRef());
  if (!Leading.contains(&Ender) || Known.reaches(Teardown, Ender) ||
      Known.reaches(Ender, Teardown))
    return false;
  std::vector<BlockId> Ends, Fills;
  for (BlockId At : All.shapeOf(Ender).Order)
    for (const Stmt &Step : Ender.Blocks[At].Statements) {
      auto Does = [&](Action Wanted) {
        return any_of(eventsAt(Flow, At, Step), [&](const Event &Each) {
          return Each.Did.Does == Wanted &&
                 Held.contains(All.Graph.find(Each.Node));
        });
      };
      if (Does(Action::Releases) || Does(Action::Completes)) {
        if (!Fills.empty())
          return false;
        Ends.push_back(At);
      } else if (Does(Action::Creates) ||
                 callsAny(All.Linked, Ender, Step, Leading)) {
        Fills.push_back(At);
      }
    }
  ControlFlow Control(Ender, Flow.Statuses, {});
  return all_of(Ends, [&](BlockId End) {
    BitVector Between = Control.reach(End, Fills, /*OnlyOnSuccess=*/true);
    bool Refills = any_of(Fills, [&](BlockId At) { return Between.test(At); });
    for (BlockId At : Fills)
      Between.reset(At);
    return Refills && (Control.exitsIn(Between).none() ||
                       !mayBeCalledToEmpty(All.Linked, Ender, Teardown));
  });
}

} // namespace mpilint::ownership
