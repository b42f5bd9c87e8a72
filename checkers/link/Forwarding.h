// Arguments that a function only passes on.

#ifndef MPILINT_LINK_FORWARDING_H
#define MPILINT_LINK_FORWARDING_H

#include "checkers/facts/Function.h"

namespace mpilint::link {

/// The parameter of In that the call is given as that argument.
inline std::optional<unsigned> forwarded(const facts::Function &In,
                                         const facts::Stmt &Call,
                                         unsigned Argument) {
  using facts::ExprKind;
  if (Argument >= Call.Arguments.size())
    return std::nullopt;
  const facts::Expr *Node = &In[Call.Arguments[Argument].Value];
  while (Node->Kind == ExprKind::Unary)
    Node = &In[Node->Left];
  if (Node->Kind != ExprKind::Load || In[Node->Left].Kind != ExprKind::Local ||
      In[Node->Left].Value >= In.ParameterCount)
    return std::nullopt;
  return In[Node->Left].Value;
}

} // namespace mpilint::link

#endif
