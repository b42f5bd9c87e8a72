#include "checkers/ranks/Stall.h"

namespace mpilint::ranks {
namespace {

class CycleSearch {
public:
  explicit CycleSearch(std::vector<const Blockage *> Waits)
      : Waits(std::move(Waits)) {}

  /// The waits of a cycle, each with the rank that it waits for.
  llvm::SmallVector<Party, 2> find() {
    for (const Blockage *Each : Waits)
      if (visit(Each->Who.Rank))
        break;
    return Trail;
  }

private:
  bool visit(int Rank) {
    auto *Earlier = llvm::find_if(
        Trail, [&](const Party &One) { return One.Rank == Rank; });
    if (Earlier != Trail.end()) {
      Trail.erase(Trail.begin(), Earlier);
      return true;
    }
    if (!Seen.insert(Rank).second)
      return false;
    for (const Blockage *Each : Waits)
      for (int Peer : Each->Who.Rank == Rank ? llvm::ArrayRef(Each->Peers)
                                             : llvm::ArrayRef<int>()) {
        Trail.push_back(Each->Who);
        Trail.back().Awaits = Peer;
        if (visit(Peer))
          return true;
        Trail.pop_back();
      }
    return false;
  }

  std::vector<const Blockage *> Waits;
  llvm::SmallVector<Party, 2> Trail;
  std::set<int> Seen;
};

} // namespace

std::optional<Incident> explainStall(llvm::ArrayRef<Blockage> Waits,
                                     Network &Wire) {
  std::vector<const Blockage *> Certain, All;
  for (const Blockage &Each : Waits) {
    if (Each.Transfer ? Each.Transfer->Left > 0
                      : Each.Way && !Wire.wasSent(*Each.Way))
      continue;
    All.push_back(&Each);
    if (!Each.Who.MayReturnEarly)
      Certain.push_back(&Each);
  }
  for (const auto *Among : {&Certain, &All}) {
    llvm::SmallVector<Party, 2> Cycle = CycleSearch(*Among).find();
    if (Cycle.empty())
      continue;
    bool OnlyCollectives = llvm::all_of(
        Cycle, [](const Party &One) { return One.Mpi->Collective; });
    return Incident{OnlyCollectives ? Incident::Absence : Incident::Cycle,
                    Cycle};
  }
  for (const Blockage *Each : All)
    for (int Peer : Each->Way ? llvm::ArrayRef<int>() : Each->Peers)
      if (llvm::none_of(Waits, [&](const Blockage &Other) {
            return Other.Who.Rank == Peer;
          }))
        return Incident{Incident::Absence, {Each->Who, Party{Peer}}};
  return std::nullopt;
}

} // namespace mpilint::ranks
