#include "checkers/ranks/Topology.h"

namespace mpilint::ranks {

int64_t Communicator::span() const {
  return Extents.empty() ? size() : *llvm::max_element(Extents);
}

llvm::ArrayRef<int64_t> Communicator::groupOf(int64_t WorldRank) const {
  llvm::ArrayRef<int64_t> All = Members, First = All.take_front(FirstGroup);
  return llvm::is_contained(First, WorldRank) ? First
                                              : All.drop_front(FirstGroup);
}

llvm::ArrayRef<int64_t> Communicator::peersOf(int64_t WorldRank) const {
  if (!FirstGroup)
    return Members;
  return groupOf(groupOf(WorldRank).data() == Members.data() ? Members.back()
                                                             : Members.front());
}

Numbers Communicator::coordinatesOf(int64_t Rank) const {
  Numbers Result(Extents.size());
  for (size_t Axis = Extents.size(); Axis-- > 0; Rank /= Extents[Axis])
    Result[Axis] = Rank % Extents[Axis];
  return Result;
}

std::optional<int64_t> Communicator::rankAt(const Numbers &Coordinates) const {
  int64_t Rank = 0;
  for (auto [At, Extent, Wraps] : llvm::zip(Coordinates, Extents, Periods)) {
    if (!Wraps && (At < 0 || At >= Extent))
      return std::nullopt;
    Rank = Rank * Extent + (At % Extent + Extent) % Extent;
  }
  return Rank;
}

Topology::Topology(int Size) : Communicators(SelfId + 1 + Size) {
  for (int Rank = 0; Rank < Size; ++Rank) {
    Communicators[WorldId].Members.push_back(Rank);
    Communicators[resolve(SelfId, Rank)].Members = {Rank};
  }
}

uint32_t Topology::derive(uint32_t Parent, int Rank, Communicator New) {
  Family &Kin = Families[{Parent, New.Members, New.MadeApart}];
  size_t Turn = Kin.MadeBy[Rank]++;
  if (Turn == Kin.Children.size()) {
    Kin.Children.push_back(Communicators.size());
    Communicators.push_back(std::move(New));
  }
  return Kin.Children[Turn];
}

bool factorize(int64_t Size, Numbers &Extents) {
  Numbers Free;
  for (int64_t Extent : Extents) {
    if (Extent < 0 || (Extent > 0 && Size % Extent != 0))
      return false;
    if (Extent == 0)
      Free.push_back(1);
    else
      Size /= Extent;
  }
  if (Free.empty() || Size < 1)
    return Size == 1;
  Numbers Primes;
  for (int64_t Factor = 2; Size > 1; ++Factor)
    for (; Size % Factor == 0; Size /= Factor)
      Primes.push_back(Factor);
  for (int64_t Factor : llvm::reverse(Primes))
    *llvm::min_element(Free) *= Factor;
  llvm::sort(Free);
  for (int64_t &Extent : Extents)
    if (Extent == 0) {
      Extent = Free.back();
      Free.pop_back();
    }
  return true;
}

} // namespace mpilint::ranks
