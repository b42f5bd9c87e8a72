#include "checkers/ownership/Gates.h"

#include "checkers/model/Handles.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {

std::optional<VariableKey> flagAt(const Expr &Address) {
  if (Address.Kind == ExprKind::Local)
    return VariableKey{{}, Address.Value};
  if (Address.Kind == ExprKind::Global || Address.Kind == ExprKind::Field)
    return VariableKey{Address.Name, 0};
  return std::nullopt;
}

const Expr &withoutConversions(const Function &In, ExprId Id) {
  constexpr int64_t WideBits = 32;
  while (In[Id].Op >= Operator::ToSigned && In[Id].Value >= WideBits)
    Id = In[Id].Left;
  return In[Id];
}

bool Gate::comparesWithNullHandle() const {
  const model::Constant *Named = Value.Kind == ExprKind::Constant
                                     ? model::findConstant(Value.Name.text())
                                     : nullptr;
  return Named && Named->Class == model::ConstantClass::NullHandle;
}

std::optional<bool> Gate::admits(const Expr &Stored) const {
  if (Stored.Kind != Value.Kind)
    return std::nullopt;
  if (Value.Kind == ExprKind::Integer)
    return (Stored.Value == Value.Value) == IfEqual;
  if (comparesWithNullHandle())
    return (Stored.Name == Value.Name) == IfEqual;
  return std::nullopt;
}

SmallVector<Gate, 4> gatesOf(const Function &In, const Block &Branch) {
  if (Branch.Exit != ExitKind::Branch)
    return {};
  const Expr *Test = &withoutConversions(In, Branch.Value);
  bool Negated = false;
  for (; Test->Op == Operator::Not; Negated = !Negated)
    Test = &withoutConversions(In, Test->Left);
  SmallVector<Gate, 4> Found;
  auto Add = [&](const Expr &Read, const Expr &Value, bool IfEqual) {
    if (Read.Kind != ExprKind::Load || Read.Volatile)
      return;
    if (std::optional<VariableKey> Tested = flagAt(In[Read.Left])) {
      Found.push_back({*Tested, Value, IfEqual, Branch.Successors[Negated]});
      Found.push_back({*Tested, Value, !IfEqual, Branch.Successors[!Negated]});
    }
  };
  if (Test->Op == Operator::Equal || Test->Op == Operator::NotEqual) {
    const Expr &Left = withoutConversions(In, Test->Left);
    const Expr &Right = withoutConversions(In, Test->Right);
    Add(Left, Right, Test->Op == Operator::Equal);
    Add(Right, Left, Test->Op == Operator::Equal);
  } else {
    Add(*Test, {.Kind = ExprKind::Integer}, /*IfEqual=*/false);
  }
  return Found;
}

bool assigns(const Function &In, const Stmt &Step, VariableKey Variable) {
  return Step.Kind == StmtKind::Store && flagAt(In[Step.Target]) == Variable;
}

bool closes(const Function &In, const Stmt &Step, const Gate &Guard) {
  return assigns(In, Step, Guard.Tested) &&
         Guard.admits(In[Step.Value]) == false;
}

} // namespace mpilint::ownership
