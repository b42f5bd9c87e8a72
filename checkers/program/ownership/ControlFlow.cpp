#include "checkers/program/ownership/ControlFlow.h"

#include "checkers/model/Handles.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::program::ownership {

BitVector blocksInLoops(const Function &In) {
  // Kosaraju: components in the order in which a depth-first search ends.
  size_t Count = In.Blocks.size();
  std::vector<SmallVector<BlockId, 2>> Predecessors(Count);
  std::vector<BlockId> Ended;
  std::vector<std::pair<BlockId, unsigned>> Stack = {{0, 0}};
  BitVector Seen(Count), Placed(Count), InLoop(Count);
  Seen.set(0);
  while (!Stack.empty()) {
    auto &[Top, Index] = Stack.back();
    if (Index == In.Blocks[Top].Successors.size()) {
      Ended.push_back(Top);
      Stack.pop_back();
      continue;
    }
    BlockId Next = In.Blocks[Top].Successors[Index++];
    Predecessors[Next].push_back(Top);
    if (!Seen.test(Next)) {
      Seen.set(Next);
      Stack.emplace_back(Next, 0);
    }
  }
  for (BlockId Root : reverse(Ended)) {
    if (Placed.test(Root))
      continue;
    Placed.set(Root);
    InLoop[Root] = is_contained(Predecessors[Root], Root);
    for (SmallVector<BlockId> Pending = {Root}; !Pending.empty();)
      for (BlockId Before : Predecessors[Pending.pop_back_val()])
        if (!Placed.test(Before)) {
          Placed.set(Before);
          InLoop.set(Before).set(Root);
          Pending.push_back(Before);
        }
  }
  return InLoop;
}

ControlFlow::ControlFlow(const Function &In, const BitVector &Statuses,
                         ArrayRef<BlockId> DeadEnds)
    : In(In), Statuses(Statuses), Dead(In.Blocks.size()),
      Exits(In.Blocks.size()) {
  for (BlockId Id : DeadEnds)
    Dead.set(Id);
  for (auto [Id, Each] : enumerate(In.Blocks))
    Exits[Id] = !Dead.test(Id) &&
                (Each.Exit == ExitKind::Return || Each.Exit == ExitKind::Throw);
}

std::optional<unsigned>
ControlFlow::successorOnSuccess(const Block &From) const {
  auto IsStatus = [&](ExprId Id) {
    return In[Id].Kind == ExprKind::Load &&
           In[In[Id].Left].Kind == ExprKind::Local &&
           Statuses.test(In[In[Id].Left].Value);
  };
  auto IsSuccess = [&](ExprId Id) {
    if (In[Id].Kind == ExprKind::Constant)
      return model::findConstant(In[Id].Name.text())->Class ==
             model::ConstantClass::Success;
    return In[Id].Kind == ExprKind::Integer && In[Id].Value == 0;
  };
  const Expr &Test = In[From.Value];
  if (From.Exit != ExitKind::Branch)
    return std::nullopt;
  if (IsStatus(From.Value))
    return 1;
  if ((Test.Op == Operator::Equal || Test.Op == Operator::NotEqual) &&
      ((IsStatus(Test.Left) && IsSuccess(Test.Right)) ||
       (IsSuccess(Test.Left) && IsStatus(Test.Right))))
    return Test.Op == Operator::NotEqual;
  return std::nullopt;
}

BitVector ControlFlow::reach(ArrayRef<BlockId> From, ArrayRef<BlockId> Barriers,
                             bool OnlyOnSuccess) const {
  BitVector Reached(In.Blocks.size()), Stops = Dead;
  for (BlockId Id : Barriers)
    Stops.set(Id);
  for (SmallVector<BlockId> Pending(From); !Pending.empty();) {
    BlockId Id = Pending.pop_back_val();
    if (Reached.test(Id))
      continue;
    Reached.set(Id);
    if (Stops.test(Id))
      continue;
    const Block &Each = In.Blocks[Id];
    if (auto Only = OnlyOnSuccess ? successorOnSuccess(Each) : std::nullopt)
      Pending.push_back(Each.Successors[*Only]);
    else
      Pending.append(Each.Successors);
  }
  return Reached;
}

bool ControlFlow::isUnavoidable(ArrayRef<BlockId> Blocks) const {
  BitVector Before = reach({0}, Blocks, /*OnlyOnSuccess=*/true);
  bool Runs = any_of(Blocks, [&](BlockId Id) { return Before.test(Id); });
  for (BlockId Id : Blocks)
    Before.reset(Id);
  return Runs && none_of(exitsIn(Before).set_bits(), [&](unsigned Id) {
           return In.Blocks[Id].Exit == ExitKind::Return;
         });
}

} // namespace mpilint::program::ownership
