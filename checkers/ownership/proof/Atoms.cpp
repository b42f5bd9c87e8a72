#include "checkers/ownership/proof/Atoms.h"

#include "checkers/facts/Arithmetic.h"

using namespace mpilint::facts;

namespace mpilint::ownership::proof {
namespace {

bool fits(const Value &Of) {
  return std::abs(Of.Offset) <= Value::LargestOffset &&
         std::abs(Of.Scale) <= Value::LargestScale;
}

/// What Left - Right is when the comparison holds.
std::optional<Range> rangeOf(Operator Op) {
  switch (Op) {
  case Operator::Equal:
    return Range::zero();
  case Operator::NotEqual:
    return Range::nonzero();
  case Operator::Less:
    return Range{.High = -1};
  case Operator::LessEqual:
    return Range{.High = 0};
  case Operator::Greater:
    return Range{.Low = 1};
  case Operator::GreaterEqual:
    return Range{.Low = 0};
  default:
    return std::nullopt;
  }
}

} // namespace

Value Atoms::fresh(Atom New) {
  All.push_back(New);
  return {static_cast<AtomId>(All.size() - 1)};
}

Value Atoms::local(const Function &In, size_t Index) {
  AtomId &Id = Locals[{&In, Index}];
  bool Exists = Index < In.Locals.size();
  if (!Id)
    Id = fresh({.Is = Exists && !In.Locals[Index].Name ? Atom::Temporary
                                                       : Atom::Local,
                .Lent = Exists && Code.isLent(In, Index),
                .Frame = &In})
             .Base;
  return {Id};
}

Value Atoms::named(Atom::Kind Is, Symbol Name) {
  AtomId &Id = Named[Name];
  if (!Id)
    Id = fresh({.Is = Is, .Lent = Code.isLent(Name), .Name = Name}).Base;
  return {Id};
}

Value Atoms::number(int64_t Known) {
  return Known >= -Value::LargestOffset && Known <= Value::LargestOffset
             ? Value::number(Known)
             : opaque(Operator::None, Value::number(Known), {});
}

Value Atoms::opaque(Operator Op, const Value &Left, const Value &Right) {
  AtomId &Id = Operations[{Op, Left.key(), Right.key()}];
  if (!Id)
    Id = fresh().Base;
  return {Id};
}

Value Atoms::scaled(const Value &Of, int64_t Factor) {
  if (Factor == 0 || Factor == 1)
    return Factor ? Of : Value();
  if (std::abs(Factor) <= Value::LargestScale) {
    Value Product{.Index = Of.Base ? Of.Base : Of.Index,
                  .Scale = (Of.Base ? 1 : Of.Scale) * Factor,
                  .Offset = Of.Offset * Factor};
    if (Of.Base && Of.Index)
      Product.Index = opaque(Operator::Add, Of.plus(-Of.Offset), {}).Base;
    if (Product.Scale == 1)
      Product = {.Base = Product.Index, .Offset = Product.Offset};
    if (fits(Product))
      return Product;
  }
  return opaque(Operator::Multiply, Of, Value::number(Factor));
}

Value Atoms::sum(Value Left, const Value &Right) {
  Value Total = Left.plus(Right.Offset);
  if (Left.isNumber())
    Total = Right.plus(Left.Offset);
  else if (!Right.isNumber() && !Left.Index && !(Right.Base && Right.Index))
    Total = {Left.Base, Right.Base ? Right.Base : Right.Index,
             Right.Base ? 1 : Right.Scale, Total.Offset, Left.Field};
  else if (!Right.isNumber())
    Total = {Left.Base,
             opaque(Operator::Add, {0, Left.Index, Left.Scale},
                    Right.plus(-Right.Offset))
                 .Base,
             1, Total.Offset, Left.Field};
  // An address stays in its object.
  return fits(Total) ? Total : Value{Left.Base, fresh().Base, 1, 0, Left.Field};
}

Value Atoms::advance(Value Start, const Value &Count, int64_t Stride) {
  if (!Start.Base)
    Start = fresh();
  return sum(Start, scaled(Count, Stride));
}

Value Atoms::compare(Value Left, Value Right, Range Holds) {
  if (const Atom &Inner = All[Left.Base];
      Left.isAtom() && Inner.Is == Atom::Comparison && Right == Value() &&
      Holds.contains(0) != Holds.contains(1))
    return Holds.contains(1)
               ? Left
               : compare(Inner.Left, Inner.Right, Inner.Holds.complement());
  if (!Relations::canRelate(Left, Right))
    Left = opaque(Operator::Subtract, Left, std::exchange(Right, {}));
  return fresh(
      {.Is = Atom::Comparison, .Left = Left, .Right = Right, .Holds = Holds});
}

Value Atoms::apply(Operator Op, const Value &Left, const Value &Right) {
  if (Left.isNumber() && Right.isNumber())
    if (auto Known = facts::apply(Op, Left.Offset, Right.Offset))
      return number(*Known);
  if (std::optional<Range> Holds = rangeOf(Op))
    return compare(Left, Right, *Holds);
  switch (Op) {
  case Operator::Not:
    return compare(Left, {}, Range::zero());
  case Operator::Add:
    return sum(Left, Right);
  case Operator::Subtract:
    return sum(Left, scaled(Right, -1));
  case Operator::Multiply:
    if (Left.isNumber() || Right.isNumber())
      return Left.isNumber() ? scaled(Right, Left.Offset)
                             : scaled(Left, Right.Offset);
    break;
  case Operator::ToSigned:
  case Operator::ToUnsigned:
    if (All[Left.Base].Is == Atom::Comparison)
      return Left;
    break;
  default:
    break;
  }
  return opaque(Op, Left, Right);
}

} // namespace mpilint::ownership::proof
