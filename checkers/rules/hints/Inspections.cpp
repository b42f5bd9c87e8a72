#include "checkers/rules/hints/Inspections.h"

#include "checkers/link/Likeness.h"

namespace mpilint::rules {
namespace {

using facts::ExprId;
using facts::ExprKind;
using facts::Function;

/// The variable or field through which the value is read.
ExprId holderOf(const Function &In, ExprId Value) {
  while (In[Value].Kind == ExprKind::Load || In[Value].Kind == ExprKind::Index)
    Value = In[Value].Left;
  return Value;
}

/// The block's test reads the text, or the result of a call that was given it.
bool inspects(const Function &In, const facts::Block &Test, ExprId Holder) {
  auto IsText = [&](ExprId Id) {
    return link::areAlike(In, holderOf(In, Id), Holder);
  };
  for (llvm::SmallVector<ExprId> Pending = {Test.Value}; !Pending.empty();) {
    const facts::Expr &Part = In[Pending.pop_back_val()];
    if (Part.Kind == ExprKind::Unary || Part.Kind == ExprKind::Binary)
      Pending.append({Part.Left, Part.Right});
    if (Part.Kind != ExprKind::Load)
      continue;
    if (holderOf(In, Part.Left) != Part.Left && IsText(Part.Left))
      return true;
    for (const facts::Stmt &Step : Test.Statements)
      if (link::areAlike(In, Step.Target, Part.Left) &&
          llvm::any_of(Step.Arguments, [&](const facts::Argument &Given) {
            return IsText(Given.Value);
          }))
        return true;
  }
  return false;
}

} // namespace

bool isInspected(const engine::MpiCall &Call, unsigned Position,
                 link::Outlines &Shapes) {
  auto Calls = Call.chain();
  for (const auto &Each : llvm::reverse(Calls)) {
    const Function &In = *Each.In;
    if (Position >= Each.Step->Arguments.size())
      return false;
    ExprId Holder = holderOf(In, Each.Step->Arguments[Position].Value);
    if (In[Holder].Kind == ExprKind::String)
      return false;
    for (facts::BlockId Guard :
         Shapes.of(In).guardsOf(In, link::locate(In, *Each.Step).first)) {
      // Of `a || b`, the second test follows the first.
      const facts::Block &First = In.Blocks[Guard];
      if (inspects(In, First, Holder) ||
          llvm::any_of(First.Successors, [&](facts::BlockId Next) {
            return In.Blocks[Next].Exit == facts::ExitKind::Branch &&
                   Next != link::locate(In, *Each.Step).first &&
                   inspects(In, In.Blocks[Next], Holder);
          }))
        return true;
    }
    if (In[Holder].Kind != ExprKind::Local ||
        In[Holder].Value >= In.ParameterCount)
      return false;
    Position = In[Holder].Value;
  }
  return false;
}

} // namespace mpilint::rules
