#include "checkers/facts/BufferUse.h"

#include "llvm/Support/MathExtras.h"

namespace mpilint::facts {

/// So that no sum or product of two overflows, even in bits.
static bool isModest(int64_t Offset) { return llvm::isInt<30>(Offset); }

std::optional<int64_t> Route::number() const {
  return *this && Parameter < 0 && !Global && isModest(Offsets[0])
             ? std::optional(Offsets[0])
             : std::nullopt;
}

Route Route::plus(std::optional<int64_t> Offset) const {
  if (!*this || !Offset || !isModest(*Offset) || !isModest(Offsets.back()))
    return {};
  Route Moved = *this;
  Moved.Offsets.back() += *Offset;
  return Moved;
}

Route Route::loaded() const {
  constexpr size_t Longest = 5;
  if ((Parameter < 0 && !Global) || Offsets.size() == Longest)
    return {};
  Route Further = *this;
  Further.Offsets.push_back(0);
  return Further;
}

Route Route::given(llvm::ArrayRef<Route> Arguments) const {
  if (Parameter < 0 || !*this)
    return *this;
  if (Parameter >= std::ssize(Arguments))
    return {};
  Route Reached = Arguments[Parameter].plus(Offsets[0]);
  for (int64_t Offset : llvm::drop_begin(Offsets))
    Reached = Reached.loaded().plus(Offset);
  return Reached;
}

} // namespace mpilint::facts
