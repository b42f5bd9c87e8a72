#include "checkers/link/Likeness.h"

using namespace mpilint::facts;

namespace mpilint::link {

ExprId plain(const Function &In, ExprId Id) {
  while (In[Id].Op >= Operator::ToSigned ||
         (In[Id].Kind == ExprKind::Index && !isLaterElement(In, In[Id])))
    Id = In[Id].Left;
  return Id;
}

static bool areAlike(const Function &In, ExprId A, ExprId B, unsigned Depth) {
  constexpr unsigned MostLevels = 12;
  const Expr &One = In[plain(In, A)], &Other = In[plain(In, B)];
  auto Match = [&](ExprId Mine, ExprId Theirs) {
    return Mine ? areAlike(In, Mine, Theirs, Depth + 1) : !Theirs;
  };
  return One.Kind != ExprKind::Unknown && !One.Volatile && Depth < MostLevels &&
         std::tie(One.Kind, One.Op, One.Value, One.Name) ==
             std::tie(Other.Kind, Other.Op, Other.Value, Other.Name) &&
         Match(One.Left, Other.Left) && Match(One.Right, Other.Right);
}

bool areAlike(const Function &In, ExprId A, ExprId B) {
  return areAlike(In, A, B, 0);
}

} // namespace mpilint::link
