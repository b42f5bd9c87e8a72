// A standard container is a pointer to its elements, and their number. An
// iterator is a pointer to one of them. Once the order of the elements is not
// known, the container's pointer has no known offset.

#include "checkers/facts/lower/FunctionLowering.h"
#include "checkers/facts/lower/StandardTypes.h"

using namespace clang;

namespace mpilint::facts {
namespace {

using model::Holder;
using model::Method;

/// Narrower than a pointer, so that no analysis takes it for one.
constexpr uint32_t CountSize = 4;

} // namespace

ExprId FunctionLowering::countOf(ExprId Container) {
  return Out.load(Container
                      ? Out.field(Container, Symbol(CountField), PointerSize)
                      : UnknownExpr,
                  CountSize);
}

void FunctionLowering::setCount(ExprId Container, ExprId Count) {
  if (Container)
    Out.store(Out.field(Container, Symbol(CountField), PointerSize), Count,
              CountSize);
}

std::optional<ExprId> FunctionLowering::readContainer(const Invocation &Call,
                                                      Method Does,
                                                      QualType Type) {
  Holder Is = holderOf(Type);
  // A map's subscript may construct the element.
  if (Does == Method::At && Is == Holder::Map && !isPlain(Type))
    return std::nullopt;
  ExprId Self = value(Call.Object), Given = UnknownExpr;
  for (const clang::Expr *Each : Call.Arguments)
    Given = value(Each);
  auto Element = [&](ExprId Index) {
    return Out.index(Is == Holder::Array ? Self : Out.load(Self, PointerSize),
                     Index, sizeOf(elementOf(Type)));
  };
  ExprId Count =
      Is == Holder::Array ? Out.integer(lengthOf(Type)) : countOf(Self);
  switch (Does) {
  case Method::At: {
    bool MayInsert = Is == Holder::Map && Call.Callee->isOverloadedOperator();
    // It checks its index, or may allocate.
    if (MayInsert || !Call.Callee->isOverloadedOperator())
      noteMayThrow(*Call.Callee);
    if (MayInsert)
      setCount(Self, UnknownExpr);
    return Element(Is == Holder::Map ? UnknownExpr : Given);
  }
  case Method::Begin:
  case Method::Front:
    return Element(Out.integer(0));
  case Method::End:
    return Element(Count);
  case Method::Back:
    return Element(Out.binary(Operator::Subtract, Count, Out.integer(1)));
  case Method::Find:
    return Element(UnknownExpr);
  case Method::Size:
    return Out.unary(Operator::ToUnsigned, Count, CountSize * 8);
  case Method::Empty:
    return Out.unary(Operator::Not, Count);
  default:
    return UnknownExpr;
  }
}

std::optional<ExprId> FunctionLowering::changeContainer(const Invocation &Call,
                                                        Method Does,
                                                        QualType Type) {
  Holder Is = holderOf(Type);
  QualType Item = elementOf(Type);
  Operands Given = withoutDefaults(Call.Arguments);
  bool Adds = Does == Method::Append || Does == Method::Prepend;
  bool Fills = (Does == Method::Fill || Does == Method::Resize) &&
               Given.size() == (Is == Holder::Array ? 1 : 2) &&
               (Is == Holder::Array || Given[0]->getType()->isIntegerType()) &&
               Item.isTriviallyCopyableType(Context) &&
               Context.hasSameUnqualifiedType(Given.back()->getType(), Item);
  if (!isPlain(Type) ||
      (Adds ? !canBuild(Item, Given)
            : !Fills && (Does == Method::Fill ||
                         (Given.size() > 1 && Does != Method::Erase))))
    return std::nullopt;

  ExprId Self = value(Call.Object);
  if (Is == Holder::Array) {
    fillElements(Self, Item, Out.integer(lengthOf(Type)), *Given[0]);
    return UnknownExpr;
  }
  ExprId Elements = Out.load(Self, PointerSize), Count = countOf(Self);
  ExprId Anywhere = Out.index(Elements, UnknownExpr, sizeOf(Item));
  auto Changed = [&](int By) {
    return Out.binary(Operator::Add, Count, Out.integer(By));
  };
  if (Adds || Fills)
    noteMayThrow(*Call.Callee);
  if (Does == Method::Prepend ||
      (Does == Method::Erase && Is != Holder::Vector))
    Out.store(Self, Anywhere, PointerSize);
  if (Adds) {
    build(Out.index(Elements, Count, sizeOf(Item)), Item, Given);
    setCount(Self, Changed(1));
    return Out.index(Elements, Changed(-1), sizeOf(Item));
  }
  ExprId First = UnknownExpr;
  for (const clang::Expr *Each : llvm::reverse(Given.drop_back(Fills)))
    First = value(Each);
  if (Fills) {
    // Resizing keeps the elements that there are.
    fillElements(Elements, Item, Does == Method::Fill ? First : UnknownExpr,
                 *Given[1]);
  } else {
    Stmt Bookkeeping = callTo(*Call.Callee);
    Bookkeeping.From = Origin::Inert;
    Bookkeeping.Arguments.push_back({Elements});
    Out.emit(std::move(Bookkeeping));
  }
  if (Does != Method::Reserve)
    setCount(Self, Does == Method::Clear      ? Out.integer(0)
                   : Does == Method::DropLast ? Changed(-1)
                   : Does == Method::Erase    ? UnknownExpr
                                              : First);
  return Call.Whole.getType()->isRecordType() ? Anywhere : UnknownExpr;
}

void FunctionLowering::fillElements(ExprId Elements, QualType Element,
                                    ExprId Count, const clang::Expr &Item) {
  uint32_t Size = sizeOf(Element);
  Stmt Store{.Target = Out.index(Elements, UnknownExpr, Size),
             .Value = read(Item),
             .Size = Size};
  if (Element->isFloatingType())
    Store.Value = UnknownExpr;
  if (Count && Element->isScalarType()) {
    Store.Extent = Out.binary(Operator::Multiply, Count, Out.integer(Size));
    Store.Arguments.push_back({.Value = Store.Value, .ReadOnly = true});
  }
  Out.emit(std::move(Store));
}

ExprId FunctionLowering::moveIterator(ExprId Address, QualType Type,
                                      ExprId Steps) {
  return Out.index(Out.load(Address, PointerSize), Steps,
                   sizeOf(elementOf(Type)));
}

std::optional<ExprId> FunctionLowering::modelIterator(const Invocation &Call) {
  OverloadedOperatorKind Op = Call.Callee->getOverloadedOperator();
  QualType Type = Call.Object->getType();
  if (Type->isPointerType())
    return std::nullopt;
  if (Op == OO_Star || Op == OO_Arrow)
    return Out.load(value(Call.Object), PointerSize);
  if ((Op == OO_Plus || Op == OO_Minus) && Call.Arguments.size() == 1 &&
      Call.Arguments[0]->getType()->isIntegerType()) {
    ExprId Self = value(Call.Object), Steps = read(*Call.Arguments[0]);
    return moveIterator(
        Self, Type, Op == OO_Plus ? Steps : Out.unary(Operator::Negate, Steps));
  }
  if (Op != OO_PlusPlus && Op != OO_MinusMinus)
    return std::nullopt;
  ExprId Self = value(Call.Object);
  ExprId Before = Call.Whole.isGLValue()
                      ? Self
                      : Out.snapshot(Out.load(Self, PointerSize), PointerSize);
  Out.store(Self,
            moveIterator(Self, Type, Out.integer(Op == OO_PlusPlus ? 1 : -1)),
            PointerSize);
  return Before;
}

std::optional<ExprId> FunctionLowering::compareHolders(const Invocation &Call) {
  if (Call.Arguments.size() != 2 || !Call.Whole.getType()->isBooleanType())
    return std::nullopt;
  const clang::Expr &Left = *Call.Arguments[0], &Right = *Call.Arguments[1];
  Holder Is = holderOf(Left.getType());
  bool Points = Is == Holder::UniquePointer || Is == Holder::SharedPointer;
  if (Is == Holder::None || (Is > Holder::String && !Points))
    return std::nullopt;
  ExprId A = value(&Left), B = value(&Right);
  OverloadedOperatorKind Op = Call.Callee->getOverloadedOperator();
  bool WithNull = Points && Right.getType()->isNullPtrType();
  if ((Op != OO_EqualEqual && Op != OO_ExclaimEqual) || !Left.isGLValue() ||
      !(WithNull || (Is == Holder::Iterator && Right.isGLValue() &&
                     holderOf(Right.getType()) == Is)))
    return UnknownExpr;
  return Out.binary(Op == OO_EqualEqual ? Operator::Equal : Operator::NotEqual,
                    Out.load(A, PointerSize),
                    WithNull ? Out.integer(0) : Out.load(B, PointerSize));
}

bool FunctionLowering::canFill(QualType Type, Operands Sources) const {
  if (Sources.empty())
    return true;
  QualType First = Sources[0]->getType();
  if (Sources.size() == 1 && Context.hasSameUnqualifiedType(First, Type))
    return Sources[0]->isGLValue();
  if (Sources.size() == 1)
    return First->isIntegerType() ||
           isa<CXXStdInitializerListExpr>(unwrap(Sources[0]));
  return Sources.size() == 2 && First->isIntegerType() &&
         elementOf(Type)->isScalarType() &&
         Context.hasSameUnqualifiedType(Sources[1]->getType(), elementOf(Type));
}

void FunctionLowering::fillContainer(ExprId Address, QualType Type,
                                     Operands Sources) {
  const clang::Expr *First = Sources.empty() ? nullptr : unwrap(Sources[0]);
  bool Copies = First && Context.hasSameUnqualifiedType(First->getType(), Type);
  const auto *List = dyn_cast_or_null<CXXStdInitializerListExpr>(First);
  QualType Item = elementOf(Type);
  uint32_t Stride = sizeOf(Item);
  ExprId Source = List     ? value(List->getSubExpr())
                  : Copies ? value(First)
                  : First  ? read(*First)
                           : Out.integer(0);
  ExprId Count = Copies ? countOf(Source) : Source;

  // Only a trivial element starts as zeros.
  ExprId Elements = Out.allocate(/*Zeroed=*/Sources.size() == 1 && !Copies &&
                                 !List && Item.isTrivialType(Context));
  if (List) {
    uint32_t Size = sizeOf(List->getSubExpr()->getType());
    Out.store(Elements, Out.load(Source, Size), Size);
    Count = Stride ? Out.integer(Size / Stride) : UnknownExpr;
  } else if (Copies) {
    Out.emit(
        {.Target = Elements,
         .Value = Out.load(Out.load(Source, PointerSize), 0),
         .Extent = Out.binary(Operator::Multiply, Count, Out.integer(Stride))});
  } else if (Sources.size() == 2) {
    fillElements(Elements, Item, Count, *Sources[1]);
  }
  // A map sorts its keys. Where they are text, nothing here needs their order.
  if (holderOf(Type) == Holder::Map &&
      holderOf(typesIn(Type)[0]) != Holder::String)
    Elements = Out.index(Elements, UnknownExpr, Stride);
  setCount(Address, Count);
  Out.store(Address, Elements, PointerSize);
}

} // namespace mpilint::facts
