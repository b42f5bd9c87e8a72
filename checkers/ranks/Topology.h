// The communicators and groups of one run at a known size.

#ifndef MPILINT_RANKS_TOPOLOGY_H
#define MPILINT_RANKS_TOPOLOGY_H

#include "checkers/engine/MpiCall.h"

#include <deque>
#include <map>

namespace mpilint::ranks {

using namespace engine;

struct Communicator {
  /// The world rank of each of its ranks.
  Numbers Members;
  /// Of a Cartesian grid.
  Numbers Extents, Periods;
  const facts::Stmt *Creation = nullptr;
  /// Some rank's collective calls on it could not be counted.
  bool OutOfStep = false;
  /// Nor could the communicators that it made from it.
  bool ChildrenUncounted = false;
  /// Of an intercommunicator, how many of the members are its first group.
  size_t FirstGroup = 0;
  /// Only its own members made it, in no order with the parent's collectives.
  bool MadeApart = false;

  int64_t size() const { return Members.size(); }
  /// The group that a member is in, and the one that it sends to.
  llvm::ArrayRef<int64_t> groupOf(int64_t WorldRank) const;
  llvm::ArrayRef<int64_t> peersOf(int64_t WorldRank) const;
  int64_t rankOf(int64_t WorldRank) const {
    llvm::ArrayRef<int64_t> Own = groupOf(WorldRank);
    return llvm::find(Own, WorldRank) - Own.begin();
  }
  /// The most ranks in a row.
  int64_t span() const;
  Numbers coordinatesOf(int64_t Rank) const;
  /// None past the end of a dimension that does not wrap around.
  std::optional<int64_t> rankAt(const Numbers &Coordinates) const;
};

class Topology {
public:
  explicit Topology(int Size);

  int size() const { return Communicators[WorldId].size(); }
  Communicator &operator[](uint32_t Id) { return Communicators[Id]; }
  /// The communicator that a handle means to a rank.
  static uint32_t resolve(uint32_t Id, int Rank) {
    return Id == SelfId ? SelfId + 1 + Rank : Id;
  }

  /// Members that make their n-th such communicator from a parent get the same
  /// one.
  uint32_t derive(uint32_t Parent, int Rank, Communicator New);

  std::deque<Communicator> Communicators;
  std::vector<Numbers> Groups;

private:
  struct Family {
    std::vector<uint32_t> Children;
    std::map<int, size_t> MadeBy;
  };
  std::map<std::tuple<uint32_t, Numbers, bool>, Family> Families;
};

/// Fills in the zeros so that the extents are as even as they can be, and their
/// product is Size.
bool factorize(int64_t Size, Numbers &Extents);

} // namespace mpilint::ranks

#endif
