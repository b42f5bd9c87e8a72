// The operators of facts, on known integers.

#ifndef MPILINT_FACTS_ARITHMETIC_H
#define MPILINT_FACTS_ARITHMETIC_H

#include "checkers/facts/Function.h"

namespace mpilint::facts {

/// For a Unary expression, Right is its Value. None where C gives no result.
std::optional<int64_t> apply(Operator Op, int64_t Left, int64_t Right);

} // namespace mpilint::facts

#endif
