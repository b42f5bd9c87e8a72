#include "checkers/engine/Value.h"

#include "checkers/facts/Arithmetic.h"
#include "checkers/model/Communication.h"

namespace mpilint::engine {
namespace {

using facts::Operator;
using model::ConstantClass;

constexpr size_t MaxIntegers = 8;

/// Ranks and tags are never negative, and these are in every library.
bool isNegativeConstant(const Atom &Of) {
  return Of.is(ConstantClass::AnySource) || Of.is(ConstantClass::AnyTag) ||
         Of.is(ConstantClass::NoProcess) || Of.is(ConstantClass::Undefined) ||
         Of.is(ConstantClass::Root);
}

std::optional<bool> compareRanges(Operator Op, const Atom &A, const Atom &B) {
  if (Op == Operator::Equal || Op == Operator::NotEqual) {
    if (A.High < B.Low || B.High < A.Low)
      return Op == Operator::NotEqual;
    if (!A.isNumber() || !B.isNumber())
      return std::nullopt;
  }
  bool AtOneEnd = *facts::apply(Op, A.Low, B.High);
  bool AtOtherEnd = *facts::apply(Op, A.High, B.Low);
  return AtOneEnd == AtOtherEnd ? std::optional(AtOneEnd) : std::nullopt;
}

std::optional<bool> areEqual(const Atom &A, const Atom &B) {
  if (A.Is > B.Is)
    return areEqual(B, A);
  if (A.Is == Kind::Integer && B.Is == Kind::Named)
    return std::nullopt;
  if (A.Is != B.Is) {
    bool IsNull = A.Is == Kind::Named || (A.isNumber() && A.Low == 0);
    return IsNull ? std::optional(false) : std::nullopt;
  }
  if (A.Is == Kind::Named || A.Is == Kind::Function)
    return A.Name == B.Name;
  if (A.Is == Kind::Group || A.Is == Kind::String ||
      (A.Is == Kind::Pointer && A.Id == B.Id))
    return std::nullopt;
  if (A.Id != B.Id)
    return false;
  return A.Many ? std::nullopt : std::optional(true);
}

std::optional<bool> compare(Operator Op, const Atom &A, const Atom &B) {
  auto IsOpen = [](const Atom &Of) {
    return Of.Is == Kind::Unknown || Of.Is == Kind::Text || Of.Outside;
  };
  if (IsOpen(A) || IsOpen(B))
    return std::nullopt;
  Atom Negative = Atom::range(INT32_MIN, -1);
  if (A.Is == Kind::Integer && B.Is == Kind::Integer)
    return compareRanges(Op, A, B);
  if (A.Is == Kind::Integer && isNegativeConstant(B))
    return compareRanges(Op, A, Negative);
  if (B.Is == Kind::Integer && isNegativeConstant(A))
    return compareRanges(Op, Negative, B);
  if (A.Is == Kind::Pointer && B.Is == Kind::Pointer && A.Id == B.Id &&
      A.Id != Literals && !A.Anywhere && !B.Anywhere && !A.Many)
    return *facts::apply(Op, A.Low, B.Low);
  if (Op != Operator::Equal && Op != Operator::NotEqual)
    return std::nullopt;
  std::optional<bool> Equal = areEqual(A, B);
  return Equal ? std::optional(*Equal == (Op == Operator::Equal)) : Equal;
}

Atom calculate(Operator Op, const Atom &A, const Atom &B) {
  if (A.isNumber() && B.isNumber()) {
    std::optional<int64_t> Result = facts::apply(Op, A.Low, B.Low);
    return Result ? Atom::integer(*Result) : Atom::unknown();
  }
  if (Op == Operator::Subtract && A.Is == Kind::Pointer &&
      B.Is == Kind::Pointer && A.Id == B.Id && A.Id != Literals &&
      !A.Anywhere && !B.Anywhere)
    return Atom::integer(A.Low - B.Low);
  auto IsSmall = [](const Atom &Of) {
    return Of.Is == Kind::Integer && Of.Low > INT64_MIN / 4 &&
           Of.High < INT64_MAX / 4;
  };
  if (IsSmall(A) && IsSmall(B) && Op == Operator::Add)
    return Atom::range(A.Low + B.Low, A.High + B.High);
  if (IsSmall(A) && IsSmall(B) && Op == Operator::Subtract)
    return Atom::range(A.Low - B.High, A.High - B.Low);
  return Atom::unknown();
}

} // namespace

Atom Atom::constant(Symbol Name) {
  std::string_view Text = Name.text();
  if (Text == model::WorldCommunicator)
    return handle(Kind::Communicator, WorldId);
  if (Text == model::SelfCommunicator)
    return handle(Kind::Communicator, SelfId);
  const model::Constant *Known = model::findConstant(Text);
  if (!Known)
    return unknown();
  if (Known->Class == ConstantClass::Success)
    return integer(0);
  Atom Result = handle(Kind::Named, uint32_t(Known->Class));
  Result.Name = Name;
  return Result;
}

Atom Atom::null(model::HandleKind Of) {
  return constant(Symbol(model::traitsOf(Of).NullConstant));
}

Atom Atom::offsetBy(int64_t Bytes) const {
  Atom Result = *this;
  Result.Anywhere |= Is == Kind::String && Bytes;
  if (Is != Kind::Pointer || Anywhere)
    return Result;
  // Far offsets are not followed, so that sums of them cannot overflow.
  constexpr int64_t Far = int64_t(1) << 48;
  Result.Anywhere = Bytes > Far || Bytes < -Far || std::abs(Low + Bytes) > Far;
  Result.Low = Result.Anywhere ? 0 : Low + Bytes;
  return Result;
}

bool Value::set(const Atom *At, const Atom &New) {
  size_t Index = At - begin();
  if (At != end() && *At == New)
    return false;
  if (!Several && Index == 0) {
    Sole = New;
    return HasSole = true;
  }
  if (!Several || Several->UseCount() > 1) {
    auto Own = llvm::makeIntrusiveRefCnt<List>();
    Own->Atoms.assign(begin(), end());
    Several = std::move(Own);
    HasSole = false;
  }
  if (Index == size())
    Several->Atoms.push_back(New);
  else
    Several->Atoms[Index] = New;
  return true;
}

bool Value::add(const Atom &New) {
  size_t Integers = 0;
  for (const Atom &Old : *this) {
    if (Old.Is == Kind::Unknown && New.Is <= Kind::Integer) {
      Atom Wider = Atom::unknown();
      Wider.Computed = Old.Computed && (New.Computed || New.Is != Old.Is);
      return Old != New && set(&Old, Wider);
    }
    if (Old.Is != New.Is)
      continue;
    if (Old.Is == Kind::Integer) {
      if (Old.Low <= New.Low && New.High <= Old.High)
        return false;
      ++Integers;
    } else if (Old.Id != New.Id) {
      continue;
    } else if (Old == New) {
      return false;
    } else if (Old.Is == Kind::Handle || Old.Is == Kind::Pointer) {
      Atom Wider = Old;
      Wider.Many |= New.Many;
      if (Old.Is == Kind::Pointer) {
        Wider.Anywhere |= New.Anywhere || Old.Low != New.Low;
        Wider.Low = Wider.Anywhere ? 0 : Old.Low;
        Wider.Name = Old.Name == New.Name ? Old.Name : Symbol();
      }
      return set(&Old, Wider);
    }
  }
  if (empty() || (New.Is != Kind::Unknown && Integers < MaxIntegers))
    return set(end(), New);
  Value Before = *this;
  HasSole = false;
  Several = nullptr;
  for (const Atom &Old : Before)
    if (Old.Is != Kind::Integer)
      set(end(), Old);
  Atom Any = Atom::unknown();
  Any.Computed = New.Computed || New.Is == Kind::Integer;
  return set(end(), Any);
}

bool Value::add(const Value &Other) {
  if (empty()) {
    *this = Other;
    return !empty();
  }
  if (Other.empty())
    return false;
  Symbol Common = number() == 0 ? Other.Pointee
                  : Other.number() == 0 || Pointee == Other.Pointee ? Pointee
                                                                    : Symbol();
  bool Grew = Pointee && !Common;
  Pointee = Common;
  if (Term != Other.Term)
    Term = NoTerm;
  for (const Atom &New : Other)
    Grew |= add(New);
  return Grew;
}

const Atom *Value::onlyBesideNull() const {
  const Atom *Only = nullptr;
  for (const Atom &One : *this)
    if (!One.is(ConstantClass::NullHandle) && !(One.isNumber() && !One.Low) &&
        std::exchange(Only, &One))
      return nullptr;
  return Only;
}

bool Value::isConstant() const {
  return number() || only(Kind::Named) || only(Kind::Communicator);
}

bool Value::mayBe(ConstantClass Class) const {
  return llvm::any_of(*this, [&](const Atom &One) { return One.is(Class); });
}

bool Value::mayBeUnknown() const {
  return empty() || llvm::any_of(*this, [](const Atom &One) {
           return One.Is == Kind::Unknown;
         });
}

std::optional<bool> Value::truth() const {
  std::optional<bool> Agreed;
  for (const Atom &One : *this) {
    std::optional<bool> Own =
        compare(Operator::NotEqual, One, Atom::integer(0));
    if (!Own || (Agreed && Agreed != Own))
      return std::nullopt;
    Agreed = Own;
  }
  return Agreed;
}

InputId Value::input() const {
  const Atom *Only = only(Kind::Unknown);
  return Only ? Only->Id : 0;
}

bool isComparison(Operator Op) {
  return Op >= Operator::Equal && Op <= Operator::GreaterEqual;
}

Value applyBinary(Operator Op, const Value &Left, const Value &Right) {
  if (Left.empty() || Right.empty())
    return {};
  Atom Undecided = Atom::unknown(Left.input() ? Left.input() : Right.input());
  Undecided.Computed = true;
  Atom Result = Undecided;
  if (isComparison(Op)) {
    std::optional<bool> Agreed;
    for (const Atom &A : Left)
      for (const Atom &B : Right) {
        std::optional<bool> Own = compare(Op, A, B);
        if (!Own || (Agreed && Agreed != Own))
          return Undecided;
        Agreed = Own;
      }
    Result = Atom::integer(*Agreed);
  } else if (Left.size() == 1 && Right.size() == 1) {
    // Only on single values, so that a counter widens in two rounds.
    Result = calculate(Op, *Left.begin(), *Right.begin());
  }
  if (Result.Is == Kind::Unknown)
    return Undecided;
  Result.FromRank = Left.begin()->FromRank || Right.begin()->FromRank;
  Result.FromSize = Left.begin()->FromSize || Right.begin()->FromSize;
  Result.FromArguments =
      Left.begin()->FromArguments || Right.begin()->FromArguments;
  return Result;
}

Value applyUnary(Operator Op, const Value &Operand, int64_t Bits) {
  if (Op == Operator::Not)
    return applyBinary(Operator::Equal, Operand, Atom::integer(0));
  bool IsCast = Op == Operator::ToSigned || Op == Operator::ToUnsigned;
  Value Result;
  for (Atom One : Operand) {
    if (One.isNumber()) {
      std::optional<int64_t> Number = facts::apply(Op, One.Low, Bits);
      // Numbers are signed, so the largest unsigned ones would compare wrongly.
      if (Op == Operator::ToUnsigned && Number < 0)
        Number.reset();
      One.Low = One.High = Number.value_or(0);
      Result.add(Number ? One : Atom::unknown());
    } else if (One.Is == Kind::Integer) {
      bool Fits = IsCast && facts::apply(Op, One.Low, Bits) == One.Low &&
                  facts::apply(Op, One.High, Bits) == One.High;
      Result.add(Fits ? One : Atom::unknown());
    } else {
      Result.add(IsCast || One.Is == Kind::Unknown ? One : Atom::unknown());
    }
  }
  return Result;
}

Value offsetBy(const Value &Address, int64_t Bytes) {
  if (!Bytes)
    return Address;
  Value Result;
  for (const Atom &One : Address)
    Result.add(One.offsetBy(Bytes));
  return Result;
}

} // namespace mpilint::engine
