#include "checkers/ranks/Member.h"

namespace mpilint::ranks {

using facts::Expr;
using facts::ExprKind;
using facts::Operator;
using facts::Stmt;

ObjectId Member::globalObject(const Frame &In, Symbol Name) {
  auto [Entry, IsNew] = Globals.try_emplace(Name);
  if (IsNew)
    Entry->second = Mem.allocate(Atom::integer(0));
  ObjectId Id = Entry->second;
  bool Lost = InBackground;
  if (IsNew && !Code.isPrivateField(Name)) {
    const facts::Global *Known = Code.Linked.findGlobal(Name);
    Lost |= !Known || !Known->Defined || Known->Volatile ||
            (Known->Exported && (Code.isOpen() || CalledUnseen));
    if (!Lost && Known->Exported)
      Nameable.push_back(Id);
  }
  if (auto Size = IsNew && In.Code ? Code.Linked.sizeOfGlobal(
                                         Name, Code.Linked.unitOf(*In.Code))
                                   : std::nullopt)
    Mem.setExtent(Id, Size);
  if (Lost)
    Mem.escape(Atom::pointer(Id));
  return Id;
}

void Member::noteArithmetic(const Frame &In, const Expr &Node, const Atom &Left,
                            const Atom &Right) {
  if (!Run)
    return;
  auto IsSize = [](const Atom &Of) { return Of.FromSize && !Of.FromRank; };
  auto IsRank = [](const Atom &Of) { return Of.FromRank && !Of.FromSize; };
  SizeHints &Hints = Run->Hints;
  if (Node.Op == Operator::Remainder && Left.FromRank && IsSize(Right))
    Hints.Wraps.insert(&Node);
  if (!isComparison(Node.Op))
    return;
  if ((IsSize(Left) && IsRank(Right)) || (IsRank(Left) && IsSize(Right)))
    Hints.Scales = true;
  bool LiteralIsLeft = (*In.Code)[Node.Left].Kind == ExprKind::Integer;
  if (!LiteralIsLeft && (*In.Code)[Node.Right].Kind != ExprKind::Integer)
    return;
  const Atom &Tested = LiteralIsLeft ? Right : Left;
  int64_t Literal =
      std::clamp<int64_t>((LiteralIsLeft ? Left : Right).Low, 0, INT32_MAX);
  if (IsRank(Tested))
    Hints.Thresholds.insert({Literal + 1, 2 * Literal});
  if (!IsSize(Tested))
    return;
  Hints.Thresholds.insert({Literal, Literal + 1});
  if (Node.Op == Operator::Equal || Node.Op == Operator::NotEqual)
    Hints.Declared.insert(Literal);
}

Value Member::resultOf(const Frame &In, const Stmt &Call) {
  if (!Run || Call.Arguments.empty())
    return Value::unknown();
  Value First = evaluate(In, Call.Arguments[0].Value);
  switch (model::argumentUseOf(In.Code->calleeOf(Call).text())) {
  case model::ArgumentUse::None:
    break;
  case model::ArgumentUse::ParsesNumber:
    if (auto Text = Arguments.find(First.input()); Text != Arguments.end())
      return input(Code.inputOf(&Code, Text->second, /*Part=*/1));
    break;
  case model::ArgumentUse::NextOption:
    if (First.number() == 1)
      return Atom::integer(-1);
    break;
  }
  return Value::unknown();
}

Atom Member::input(InputId Id) const {
  return Run->Given.Sampled == Id ? Atom::integer(Run->Given.Sample)
                                  : Atom::unknown(Id);
}

void Member::passCommandLine(const Frame &Main) {
  if (Main.Code->ParameterCount < 2)
    return;
  constexpr int KnownArguments = 8;
  int64_t Width = Main.Code->Locals[1].Size;
  Atom List = Atom::pointer(Mem.allocate(Value::unknown()));
  for (int Index = 0; Index < KnownArguments; ++Index) {
    InputId Text = Code.inputOf(&Code, Index);
    Arguments[Text] = Index;
    Mem.store(List.offsetBy(Index * Width), Width, Atom::unknown(Text),
              Write::Strong);
  }
  Atom Count = Atom::integer(Run->Given.ArgumentCount);
  Count.FromArguments = true;
  Mem.store(Atom::pointer(Main.FirstLocal), Main.Code->Locals[0].Size, Count,
            Write::Strong);
  Mem.store(Atom::pointer(Main.FirstLocal + 1), Width, List, Write::Strong);
}

std::optional<Atom> Member::placeOfField(const Frame &In, Symbol Field) {
  if (!Code.isPrivateField(Field))
    return std::nullopt;
  Atom Shared = Atom::pointer(globalObject(In, Field));
  Shared.Many = true;
  return Shared;
}

Value Member::load(const Value &Address, int64_t Size) {
  const Atom *At = Address.only(Kind::Pointer);
  if (Current && At && !At->Anywhere)
    if (auto Known = Current->find({At->Id, At->Low}); Known != Current->end())
      return Known->second;
  return Mem.load(Address, Size);
}

void Member::callUnseen(const Frame &In, const Stmt &Call, Write How) {
  CalledUnseen = true;
  for (ObjectId Id : std::exchange(Nameable, {}))
    Mem.escape(Atom::pointer(Id));
  Process::callUnseen(In, Call, How);
}

} // namespace mpilint::ranks
