// Frees that are no teardown: they make room for the next handle, or undo a
// set-up that has failed.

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

bool returnsSuccess(const Function &In, const Block &Exit) {
  return Exit.Exit == ExitKind::Return && isSuccess(In[Exit.Value]);
}

/// As the other exit tells the caller, which may also be by a new object.
bool tellsOfFailure(const Function &In, const Block &Exit, const Block &Other) {
  const Expr &Result = In[Exit.Value];
  if (Exit.Exit == ExitKind::Throw ||
      (Result.Kind == ExprKind::Integer && Result.Value < 0))
    return returnsSuccess(In, Other) || Other.Where.Line > Exit.Where.Line;
  return Other.Exit == ExitKind::Return && Other.Where.Line > Exit.Where.Line &&
         Exit.Value && returnsSuccess(In, Exit) != returnsSuccess(In, Other);
}

} // namespace

bool onlyUndoes(Flows &All, const FunctionFlow &Flow, const Event &Creation,
                const SetVector<NodeId> &Held) {
  const Function &In = *Flow.Definition;
  std::vector<BlockId> Ends, Fills;
  for (const Event &Each : Flow.Events)
    if (!Held.contains(All.Graph.find(Each.Node)))
      continue;
    else if (Each.Did.Does == Action::Releases ||
             Each.Did.Does == Action::Completes)
      Ends.push_back(Each.Block);
    else if (Each.Did.Does == Action::Creates)
      Fills.push_back(Each.Block);
  ControlFlow Control(In, Flow.Statuses, {});
  BitVector Earlier = Control.reach({0}, Fills), Ended = Control.reach(Ends);
  if (Creation.Did.MayBeNull || Ended.test(Creation.Block) ||
      any_of(Ends, [&](BlockId At) { return Earlier.test(At); }))
    return false;
  BitVector Failing = Control.exitsIn(Ended);
  Failing.reset(All.shapeOf(In).Doomed);
  BitVector Kept = Control.exitsIn(
      Control.reach(Creation.Block, {}, /*OnlyOnSuccess=*/true));
  Kept.reset(Ended).reset(All.shapeOf(In).Doomed);
  return any_of(Kept.set_bits(), [&](BlockId Good) {
    return all_of(Failing.set_bits(), [&](BlockId Bad) {
      return tellsOfFailure(In, In.Blocks[Bad], In.Blocks[Good]);
    });
  });
}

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
