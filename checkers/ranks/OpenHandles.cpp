#include "checkers/ranks/OpenHandles.h"

namespace mpilint::ranks {

using model::Role;

void OpenHandles::open(const MpiCall &Call, unsigned Position,
                       const Atom &Handle) {
  Origin From(Call.In.Path, &Call.Step, Position);
  Open[{Handle.Is, Handle.Id}] = {From, &Call.Model.Parameters[Position]};
  auto &[By, Made] = Makers[From];
  By = &Call.Model;
  ++Made;
}

void OpenHandles::close(const MpiCall &Call) {
  for (auto [Position, Formal] : llvm::enumerate(Call.Model.Parameters)) {
    if (Open.empty() || Formal.Use < Role::Releases ||
        Formal.Use > Role::MayComplete)
      continue;
    Value Given = Call.argument(Position);
    if (Formal.Indirect)
      Given = Call.Owner.Mem.load(
          Formal.Array ? offsetBy(Given, INT64_MAX) : Given, Call.handleSize());
    auto CanEnd = [&, &Formal = Formal](const Entry &Own) {
      return Own.Formal->Kind == Formal.Kind &&
             (Formal.Use == Role::Releases || !Own.Formal->Persistent);
    };
    bool IsVague = llvm::any_of(Given, [](const Atom &One) {
      return One.Is != Kind::Named && One.Is < Kind::Communicator;
    });
    if (IsVague || (Given.empty() && Call.How == Write::Strong)) {
      Call.Owner.Mem.Work += Open.size();
      std::erase_if(Open, [&](auto &Each) { return CanEnd(Each.second); });
    }
    for (const Atom &One : Given)
      if (auto Known = Open.find({One.Is, One.Id});
          Known != Open.end() && CanEnd(Known->second))
        Open.erase(Known);
  }
}

void OpenHandles::addLeftovers(Process &Self, int Rank, int Size,
                               std::vector<Leftover> &Into) const {
  llvm::DenseMap<Origin, unsigned> Live;
  for (const auto &[Handle, Own] : Open)
    Live[Own.From] += !Self.Mem.hasEscaped(Handle.first, Handle.second);
  for (const auto &[From, Maker] : Makers)
    if (auto [Path, Step, Position] = From; Live.lookup(From))
      Into.push_back({Self.Code.chainOf(Path, *Step), Maker.first, Position,
                      Rank, Size, Maker.second, Live.lookup(From)});
}

} // namespace mpilint::ranks
