#include "checkers/facts/Arithmetic.h"

#include "llvm/Support/MathExtras.h"

namespace mpilint::facts {

std::optional<int64_t> apply(Operator Op, int64_t Left, int64_t Right) {
  // Unsigned, so that overflow wraps.
  uint64_t A = Left, B = Right;
  bool Divides = Right != 0 && (Left != INT64_MIN || Right != -1);
  switch (Op) {
  case Operator::None:
    break;
  case Operator::Add:
    return A + B;
  case Operator::Subtract:
    return A - B;
  case Operator::Multiply:
    return A * B;
  case Operator::Divide:
    return Divides ? std::optional(Left / Right) : std::nullopt;
  case Operator::Remainder:
    return Divides ? std::optional(Left % Right) : std::nullopt;
  case Operator::ShiftLeft:
    return B < 64 ? std::optional<int64_t>(A << B) : std::nullopt;
  case Operator::ShiftRight:
    return B < 64 ? std::optional(Left >> B) : std::nullopt;
  case Operator::BitAnd:
    return Left & Right;
  case Operator::BitOr:
    return Left | Right;
  case Operator::BitXor:
    return Left ^ Right;
  case Operator::Equal:
    return Left == Right;
  case Operator::NotEqual:
    return Left != Right;
  case Operator::Less:
    return Left < Right;
  case Operator::LessEqual:
    return Left <= Right;
  case Operator::Greater:
    return Left > Right;
  case Operator::GreaterEqual:
    return Left >= Right;
  case Operator::Negate:
    return 0 - A;
  case Operator::Complement:
    return ~Left;
  case Operator::Not:
    return !Left;
  case Operator::ToSigned:
    return B - 1 < 64 ? std::optional(llvm::SignExtend64(A, B)) : std::nullopt;
  case Operator::ToUnsigned:
    if (B - 1 < 64)
      return A & llvm::maskTrailingOnes<uint64_t>(B);
    break;
  }
  return std::nullopt;
}

} // namespace mpilint::facts
