#include "checkers/ranks/Stance.h"

namespace mpilint::ranks {
namespace {

using model::Pattern;

bool isInPlace(const MpiCall &Call, Side Of) {
  return !Call.has(Operand::Reduction) &&
         Call[Of == Side::Send ? Operand::SendBuffer : Operand::ReceiveBuffer]
             .is(model::ConstantClass::InPlace);
}

/// With no count, one item stands for any number.
std::optional<Signature> itemsOf(const MpiCall &Call, Side Of) {
  bool Sends = Of == Side::Send;
  if (isInPlace(Call, Of))
    return std::nullopt;
  if (Call.has(Sends ? Operand::SendCount : Operand::ReceiveCount))
    return Call.signatureOf(Of);
  auto Type =
      Call.typeOf(Call[Sends ? Operand::SendType : Operand::ReceiveType]);
  return Type && Type->Runs.size() == 1 ? signatureOf(*Type, 1) : std::nullopt;
}

} // namespace

Stance stanceOf(const MpiCall &Call, std::optional<bool> AtRoot) {
  Stance Own{&Call.Model, Call[Operand::Root].number()};
  if (const Atom *Named = Call[Operand::Reduction].only(Kind::Named))
    Own.Operation = Named->Name;
  Pattern Moves = Call.Means.Moves;
  if (Moves <= Pattern::Barrier || Moves == Pattern::Neighbors)
    return Own;
  bool HasOneType = Call.Means.find(Operand::SendType) ==
                    Call.Means.find(Operand::ReceiveType);
  if (Call.has(Operand::Root) && !Own.Root &&
      (AtRoot.has_value() || !HasOneType))
    return Own;
  bool FromRoot = Moves == Pattern::Broadcast || Moves == Pattern::Scatter;
  // Only the root can have its own share in place.
  bool HasBothSides =
      !Call.has(Operand::Root) ||
      AtRoot.value_or(HasOneType ||
                      isInPlace(Call, FromRoot ? Side::Receive : Side::Send));
  if (!FromRoot || HasBothSides)
    Own.Sent = itemsOf(Call, Side::Send);
  if (FromRoot || HasBothSides)
    Own.Received = itemsOf(Call, Side::Receive);
  Own.Counted = Call.has(Operand::SendCount) && Call.has(Operand::ReceiveCount);
  return Own;
}

std::optional<Disagreement> disagreementOf(const Stance &First,
                                           const Stance &Second) {
  if (First.Mpi != Second.Mpi)
    return Disagreement{Incident::OtherCall};
  if (First.Root && Second.Root && First.Root != Second.Root)
    return Disagreement{Incident::OtherRoot,
                        "root " + std::to_string(*First.Root),
                        "root " + std::to_string(*Second.Root)};
  if (First.Operation && Second.Operation &&
      First.Operation != Second.Operation)
    return Disagreement{Incident::OtherOperation, First.Operation.str(),
                        Second.Operation.str()};
  llvm::SmallVector<std::array<const std::optional<Signature> *, 2>, 4> Pairs =
      {{&First.Sent, &Second.Received}, {&First.Received, &Second.Sent}};
  // One root takes the same from all members, or gives them the same.
  if (First.Root && First.Counted)
    Pairs.append(
        {{&First.Sent, &Second.Sent}, {&First.Received, &Second.Received}});
  for (auto [A, B] : Pairs)
    if (Agreement Fit = *A && *B ? compare(**A, **B) : Agreement::Same;
        Fit == Agreement::OtherItems ||
        (First.Counted && Fit != Agreement::Same))
      return Disagreement{Incident::OtherData, spell(**A), spell(**B)};
  return std::nullopt;
}

} // namespace mpilint::ranks
