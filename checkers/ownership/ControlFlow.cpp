#include "checkers/ownership/ControlFlow.h"

#include "checkers/model/Handles.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {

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
  const Expr &Test = In[From.Value];
  if (From.Exit != ExitKind::Branch)
    return std::nullopt;
  if (IsStatus(From.Value))
    return 1;
  if ((Test.Op == Operator::Equal || Test.Op == Operator::NotEqual) &&
      ((IsStatus(Test.Left) && isSuccess(In[Test.Right])) ||
       (isSuccess(In[Test.Left]) && IsStatus(Test.Right))))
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

bool isSuccess(const Expr &Code) {
  return Code.Kind == ExprKind::Constant
             ? model::findConstant(Code.Name.text())->Class ==
                   model::ConstantClass::Success
             : Code.Kind == ExprKind::Integer && Code.Value == 0;
}

BitVector lentLocals(const Function &In) {
  BitVector Lent(In.Locals.size());
  auto Lend = [&](ExprId Id) {
    if (In[Id].Kind == ExprKind::Local)
      Lent.set(In[Id].Value);
  };
  for (const Expr &Each : In.Expressions)
    if (Each.Kind != ExprKind::Load)
      for_each(std::array{Each.Left, Each.Right}, Lend);
  for (const Block &Each : In.Blocks)
    for (const Stmt &S : Each.Statements) {
      Lend(S.Value);
      for (const Argument &Given : S.Arguments)
        Lend(Given.Value);
    }
  return Lent;
}

} // namespace mpilint::ownership
