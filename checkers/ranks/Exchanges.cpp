#include "checkers/ranks/Exchanges.h"

#include "checkers/link/Linkage.h"

namespace mpilint::ranks {
namespace {

/// In steps. A function with only one side of an exchange can be long.
constexpr uint64_t LongestHalf = 80'000;

TagFormula formulaOf(Terms &Names, const Value &Tag) {
  auto [Base, Offset] = Names.asSum(Names.of(Tag));
  // One that changes in a loop, or with the rank, may meet its neighbour.
  if (!Names.isExact(Base) || Tag.only(Kind::Named) ||
      Names.dependsOn(Base, [](const Term &Own) {
        return Own.Is == TermKind::Choice || Own.Is == TermKind::Rank ||
               Own.Number == AnyOffset;
      }))
    return {};
  const Term &Top = Names[Base];
  for (auto [Factor, Rest] :
       {std::pair(Top.Left, Top.Right), std::pair(Top.Right, Top.Left)})
    if (Top.Op == facts::Operator::Multiply &&
        Names[Factor].Is == TermKind::Literal && !Names[Factor].Name &&
        Names[Rest].Op == facts::Operator::None)
      return {Rest, Names[Factor].Number, Offset};
  return {Base, 1, Offset};
}

/// A trace loses the way to a field of a local object.
Symbol spelledHomeOf(const MpiCall &Call) {
  Chain Calls = Call.chain();
  auto [Index, Argument] =
      passerOf(Calls, *Call.Means.find(Operand::Communicator));
  llvm::ArrayRef<facts::Argument> Given = Calls[Index].Step->Arguments;
  return Argument < Given.size()
             ? link::homeIn(*Calls[Index].In, Given[Argument].Value)
             : Symbol();
}

} // namespace

TagSet::TagSet(const Value &Tag) {
  // A negative number may be a library's own spelling of MPI_ANY_TAG.
  if (llvm::all_of(
          Tag, [](const Atom &One) { return One.isNumber() && One.Low >= 0; }))
    for (const Atom &One : Tag)
      Numbers.push_back(One.Low);
}

bool TagSet::mayOverlap(const TagSet &Other) const {
  return !isKnown() || !Other.isKnown() ||
         llvm::any_of(Numbers, [&](int64_t Number) {
           return llvm::is_contained(Other.Numbers, Number);
         });
}

StmtIn Envelope::chooser(const Itinerary &Traced) const {
  return chooserOf(
      Traced.chainOf(*At),
      *model::communicationOf(*At->Mpi).find(
          Does == Side::Send ? Operand::SendTag : Operand::ReceiveTag));
}

bool Envelope::mayMatch(const Envelope &Other) const {
  if (!On.mayBeSameAs(Other.On) || !Tags.mayOverlap(Other.Tags))
    return false;
  return !Formula.Base || Formula.Base != Other.Formula.Base ||
         Formula == Other.Formula;
}

bool Envelope::surelyMatches(const Envelope &Other) const {
  return On.isSameAs(Other.On) && (Tag.number() || Formula.Base) &&
         Tag.number() == Other.Tag.number() && Formula == Other.Formula;
}

Exchanges::Exchanges(Itinerary &Traced) : Kept(Traced.Code.All.Communicators) {
  Terms &Names = *Traced.Names;
  for (const Waypoint &At : Traced.waypoints()) {
    if (!At.Mpi)
      continue;
    const model::Communication &Means = model::communicationOf(*At.Mpi);
    Cancels |= Means.Does == Meaning::Cancel;
    for (bool Sends : {true, false}) {
      if (!Means.has(Sends ? Operand::SendTag : Operand::ReceiveTag))
        continue;
      MpiCall Call = Traced.callAt(At);
      Envelope New{&At,
                   Sends                          ? Side::Send
                   : Means.Does == Meaning::Probe ? Side::Probe
                                                  : Side::Receive,
                   Traced.scopeOf(Call.scope()),
                   Call[Sends ? Operand::Destination : Operand::Source],
                   Call[Sends ? Operand::SendTag : Operand::ReceiveTag]};
      New.Formula = formulaOf(Names, New.Tag);
      New.Home = New.On.home() ? New.On.home() : spelledHomeOf(Call);
      New.Type = predefinedTypeOf(
          Call[Sends ? Operand::SendType : Operand::ReceiveType]);
      if (!New.Peer.is(model::ConstantClass::NoProcess))
        All.push_back(std::move(New));
    }
  }
  if (llvm::any_of(All, [&](const Envelope &One) {
        return One.Does != Side::Probe && counterpartsOf(One).empty();
      }))
    Traced.wantCallers(LongestHalf);
}

} // namespace mpilint::ranks
