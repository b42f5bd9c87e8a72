// Expressions of one function that mean the same, by their spelling.

#ifndef MPILINT_LINK_LIKENESS_H
#define MPILINT_LINK_LIKENESS_H

#include "checkers/facts/Function.h"

namespace mpilint::link {

/// An element of an array, unless it is written `p[0]`, which is `*p`.
inline bool isLaterElement(const facts::Function &In, const facts::Expr &E) {
  return E.Kind == facts::ExprKind::Index &&
         (In[E.Right].Kind != facts::ExprKind::Integer || In[E.Right].Value);
}

/// Without conversions, or an index of zero.
facts::ExprId plain(const facts::Function &In, facts::ExprId Id);

bool areAlike(const facts::Function &In, facts::ExprId A, facts::ExprId B);

} // namespace mpilint::link

#endif
