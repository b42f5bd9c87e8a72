// Whether an address means the same place at different points of a program.

#ifndef MPILINT_OWNERSHIP_ADDRESSES_H
#define MPILINT_OWNERSHIP_ADDRESSES_H

#include "checkers/facts/Function.h"

namespace mpilint::ownership {

/// An address that is the same in every function: `&grid.types[2]`.
using FixedPlace = std::pair<facts::Symbol, int64_t>;

std::optional<FixedPlace> fixedPlaceOf(const facts::Function &In,
                                       facts::ExprId Address);

/// Nothing in the function makes the pointer lead elsewhere in its memory.
bool staysPut(const facts::Function &In, facts::ExprId Pointer);

/// The address may have meant another place before the statement. With
/// AnyElement, another element of the same array counts as the same place.
bool movesPlace(const facts::Function &In, const facts::Stmt &Step,
                facts::ExprId Address, bool AnyElement);

/// It is an element whose index is computed from more than locals, so that a
/// callee may change it.
bool hasNonlocalIndex(const facts::Function &In, facts::ExprId Address);

} // namespace mpilint::ownership

#endif
