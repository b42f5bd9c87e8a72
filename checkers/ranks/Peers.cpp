#include "checkers/ranks/Peers.h"

namespace mpilint::ranks {
namespace {

using facts::Operator;

bool dependsOnRank(const Terms &Names, TermId Id) {
  return Names.dependsOn(
      Id, [](const Term &Own) { return Own.Is == TermKind::Rank; });
}

bool isComputed(const Terms &Names, const Value &Peer) {
  return !Peer.isConstant() && Names.dependsOn(Peer.Term, [](const Term &Own) {
    return Own.Is == TermKind::Rank || Own.Is == TermKind::Choice ||
           Own.Number == AnyOffset || Own.Op == Operator::Add ||
           Own.Op == Operator::Subtract;
  });
}

/// As in `if (me == root) receive(...); else send(root)`, where what is
/// compared with the peer of the others must be a rank.
bool picksPeerOf(Itinerary &Traced, const Fork &Guard, const Envelope &Picked,
                 bool Side, const Envelope &Others) {
  Terms &Names = *Traced.Names;
  TermId Condition = Traced.conditionOf(Guard).Term,
         Peer = Names.of(Others.Peer);
  Term Test = Names[Condition];
  if (Test.Is != TermKind::Operation)
    Test = {
        .Op = Operator::NotEqual, .Left = Condition, .Right = Names.literal(0)};
  bool IsEqual = Side ? Test.Op == Operator::Equal || Test.Op == Operator::Not
                      : Test.Op == Operator::NotEqual;
  return IsEqual && Names.isExact(Peer) && Peer != Names.of(Picked.Peer) &&
         (Test.Left == Peer || Test.Right == Peer);
}

} // namespace

bool wrapsAround(const Terms &Names, const Value &Peer) {
  const Term &Top = Names[Peer.Term];
  return (Top.Op == Operator::BitXor ||
          (Top.Op == Operator::Remainder &&
           Names[Top.Right].Is == TermKind::Size)) &&
         dependsOnRank(Names, Peer.Term);
}

bool formsCycle(const Terms &Names, const Value &To, const Value &From) {
  const Term &A = Names[To.Term], &B = Names[From.Term];
  // A pipeline would receive first, so these are lists of neighbours.
  bool FromLists = A.Number == AnyOffset && B.Number == AnyOffset &&
                   Names.isExact(A.Left) && Names.isExact(B.Left);
  return FromLists ||
         (wrapsAround(Names, To) && (wrapsAround(Names, From) ||
                                     From.is(model::ConstantClass::AnySource)));
}

bool mayOrderRanks(Itinerary &Traced, const Fork &Guard) {
  const Terms &Names = *Traced.Names;
  TermId Condition = Traced.conditionOf(Guard).Term;
  const Term &Test = Names[Condition];
  if (Guard.In->Shape->LoopOf[Guard.Block] == Guard.Block &&
      Test.Op != Operator::Equal)
    return dependsOnRank(Names, Condition);
  return !Condition ||
         (Test.Is == TermKind::Operation &&
          Names[Test.Right].Is != TermKind::Literal) ||
         Names.dependsOn(Condition, [](const Term &Own) {
           return Own.Is == TermKind::Rank || Own.Is == TermKind::Parameter ||
                  Own.Op == Operator::Remainder || Own.Op == Operator::BitAnd;
         });
}

bool areSymmetric(const Terms &Names, const Envelope &A, const Envelope &B) {
  // A request and its reply are blocking, and have one peer.
  return isComputed(Names, A.Peer) && isComputed(Names, B.Peer) &&
         (!A.blocks() || !B.blocks() || A.At == B.At);
}

bool mayBeReply(const Terms &Names, const Envelope &A, const Envelope &B) {
  auto IsFixed = [](const Value &Peer) { return Peer.number().has_value(); };
  return !(IsFixed(A.Peer) && isComputed(Names, B.Peer)) &&
         !(IsFixed(B.Peer) && isComputed(Names, A.Peer));
}

bool areOpposed(Itinerary &Traced, const Envelope &A, const Envelope &B) {
  llvm::ArrayRef<Fork> OfB = Traced.guardsOf(*B.At->In, B.At->Block);
  return llvm::any_of(
      Traced.guardsOf(*A.At->In, A.At->Block), [&](const Fork &Guard) {
        if (!llvm::is_contained(OfB, Guard))
          return false;
        std::optional<bool> Side =
            Guard.sideOf(*Traced.blockIn(*Guard.In, *A.At));
        return Side &&
               Guard.sideOf(*Traced.blockIn(*Guard.In, *B.At)) == !*Side &&
               (dependsOnRank(*Traced.Names, Traced.conditionOf(Guard).Term) ||
                picksPeerOf(Traced, Guard, A, *Side, B) ||
                picksPeerOf(Traced, Guard, B, !*Side, A));
      });
}

size_t partingOf(const Chain &A, const Chain &B) {
  size_t Place = 0;
  while (Place + 1 < std::min(A.size(), B.size()) && A[Place] == B[Place])
    ++Place;
  return Place;
}

} // namespace mpilint::ranks
