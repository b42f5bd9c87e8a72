#include "checkers/ranks/RankCall.h"

namespace mpilint::ranks {
namespace {

constexpr int64_t LongestList = 256;

Atom rank(int64_t Number) {
  Atom Result = Atom::integer(Number);
  Result.FromRank = true;
  return Result;
}

Atom size(int64_t Number) {
  Atom Result = Atom::integer(Number);
  Result.FromSize = true;
  return Result;
}

Atom noProcess() { return Atom::constant(Symbol(model::NoProcessConstant)); }

} // namespace

std::optional<uint32_t> RankCall::communicator() const {
  const Atom *Handle = (*this)[Operand::Communicator].only(Kind::Communicator);
  if (!Handle || !Self.Run)
    return std::nullopt;
  return Topology::resolve(Handle->Id, Self.Run->Rank);
}

std::optional<int64_t> RankCall::peers() const {
  std::optional<uint32_t> On = communicator();
  if (!On)
    return std::nullopt;
  return Self.Run->World[*On].peersOf(Self.Run->Rank).size();
}

llvm::SmallVector<Traffic, 2> RankCall::traffic() const {
  llvm::SmallVector<Traffic, 2> Result;
  auto Add = [&](Side Does, Operand Peer, Operand Tag) {
    if (has(Tag))
      Result.push_back({Self.Code.endpointOf({In.Path, &Step, &Means, Does}),
                        (*this)[Operand::Communicator], (*this)[Peer],
                        (*this)[Tag]});
  };
  Add(Side::Send, Operand::Destination, Operand::SendTag);
  Add(Means.Does == Meaning::Probe ? Side::Probe : Side::Receive,
      Operand::Source, Operand::ReceiveTag);
  return Result;
}

bool RankCall::answerForAnyRank() const {
  Atom AnyRank = Atom::range(0, INT32_MAX);
  switch (Means.Does) {
  case Meaning::Rank:
    put(Operand::Rank, AnyRank);
    return true;
  case Meaning::Size: {
    const Value &On = (*this)[Operand::Communicator];
    bool MayBeAlone =
        llvm::is_contained(On, Atom::handle(Kind::Communicator, SelfId));
    put(Operand::Size, Atom::range(MayBeAlone ? 1 : 2, INT32_MAX));
    return true;
  }
  case Meaning::Shift: {
    Value Neighbour = AnyRank;
    Neighbour.add(noProcess());
    put(Operand::Before, Neighbour);
    put(Operand::After, Neighbour);
    return true;
  }
  default:
    return false;
  }
}

bool RankCall::answerAboutGrid(const Communicator &Grid, int64_t Own) const {
  auto PutAll = [&](Operand Which, const Numbers &List, Atom (*Make)(int64_t)) {
    for (auto [Index, Item] : llvm::enumerate(List))
      put(Which, Make(Item), Index);
  };
  switch (Means.Does) {
  case Meaning::Shift: {
    std::optional<int64_t> Axis = (*this)[Operand::Direction].number();
    std::optional<int64_t> By = (*this)[Operand::Displacement].number();
    if (!Axis || !By || size_t(*Axis) >= Grid.Extents.size())
      return false;
    for (auto [Which, Sign] :
         {std::pair(Operand::Before, -1), std::pair(Operand::After, 1)}) {
      Numbers At = Grid.coordinatesOf(Own);
      At[*Axis] += Sign * int64_t(int32_t(*By));
      std::optional<int64_t> Neighbour = Grid.rankAt(At);
      put(Which, Neighbour ? rank(*Neighbour) : noProcess());
    }
    return true;
  }
  case Meaning::CoordinatesOf: {
    std::optional<int64_t> Of = (*this)[Operand::Rank].number();
    if (!Of || *Of < 0 || *Of >= Grid.size())
      return false;
    PutAll(Operand::Coordinates, Grid.coordinatesOf(*Of), rank);
    return true;
  }
  case Meaning::RankAt: {
    auto At = numbers(Operand::Coordinates, Grid.Extents.size());
    std::optional<int64_t> Found = At ? Grid.rankAt(*At) : std::nullopt;
    if (Found)
      put(Operand::Rank, rank(*Found));
    return Found.has_value();
  }
  case Meaning::DescribeGrid:
    PutAll(Operand::Extents, Grid.Extents, size);
    PutAll(Operand::Periods, Grid.Periods, Atom::integer);
    PutAll(Operand::Coordinates, Grid.coordinatesOf(Own), rank);
    return true;
  default:
    return false;
  }
}

bool RankCall::answerAboutGroup() const {
  std::vector<Numbers> &Groups = Self.Run->World.Groups;
  const Atom *Old = (*this)[Operand::Group].only(Kind::Group);
  auto Listed = numbers(Operand::Ranks, (*this)[Operand::Count].number());
  if (!Old || !Listed)
    return false;
  const Numbers &From = Groups[Old->Id];
  if (llvm::any_of(*Listed, [&](size_t Rank) { return Rank >= From.size(); }))
    return false;
  Numbers Members;
  if (Means.Does == Meaning::Include)
    for (int64_t Rank : *Listed)
      Members.push_back(From[Rank]);
  else
    for (auto [Rank, Member] : llvm::enumerate(From))
      if (!llvm::is_contained(*Listed, int64_t(Rank)))
        Members.push_back(Member);
  putHandle(Operand::NewGroup, Atom::handle(Kind::Group, Groups.size()));
  Groups.push_back(std::move(Members));
  return true;
}

bool RankCall::answerQuery() const {
  if (!Self.Run)
    return answerForAnyRank();
  Topology &World = Self.Run->World;
  // A call that may repeat would make a new group in every round.
  bool Once = How == Write::Strong;
  if (Means.Does == Meaning::Include || Means.Does == Meaning::Exclude)
    return Once && answerAboutGroup();
  if (Means.Does == Meaning::FactorSize) {
    std::optional<int64_t> Total = (*this)[Operand::Size].number();
    auto Extents =
        numbers(Operand::Extents, (*this)[Operand::Dimensions].number());
    if (!Total || *Total > LongestList || !Extents ||
        !factorize(*Total, *Extents))
      return false;
    for (auto [Index, Extent] : llvm::enumerate(*Extents))
      put(Operand::Extents, size(Extent), Index);
    return true;
  }

  std::optional<uint32_t> Id = communicator();
  if (!Id)
    return false;
  const Communicator &On = World[*Id];
  int64_t Own = On.rankOf(Self.Run->Rank);
  if (Means.Does == Meaning::Rank) {
    put(Operand::Rank, rank(Own));
  } else if (Means.Does == Meaning::Size) {
    put(Operand::Size, size(On.groupOf(Self.Run->Rank).size()));
  } else if (Means.Does == Meaning::RemoteSize) {
    put(Operand::Size, size(On.peersOf(Self.Run->Rank).size()));
  } else if (Means.Does == Meaning::GroupOf && Once) {
    putHandle(Operand::NewGroup,
              Atom::handle(Kind::Group, World.Groups.size()));
    World.Groups.push_back(On.groupOf(Self.Run->Rank).vec());
  } else {
    return !On.Extents.empty() && answerAboutGrid(On, Own);
  }
  return true;
}

void RankCall::giveResult() const {
  bool MayFail = mayFail();
  // Only a run can tell whether a peer exists.
  MayFail |= !Self.Run && Self.Code.survivesErrors() &&
             Means.Does == Meaning::Transfer;
  Owner.giveResult(In, Step, MayFail ? Atom::unknown() : Atom::integer(0), How);
}

bool RankCall::isInvalid(const Traffic &Plan) const {
  using enum model::ConstantClass;
  bool Sends = Self.Code.endpoint(Plan.From).Does == Side::Send;
  const Value &Count =
      (*this)[Sends ? Operand::SendCount : Operand::ReceiveCount];
  if (Plan.Communicator.is(NullHandle) || Count.number().value_or(0) < 0)
    return true;
  if (Count.number() > 0 &&
      (*this)[Sends ? Operand::SendType : Operand::ReceiveType].is(NullHandle))
    return true;
  if (std::optional<int64_t> Count = peers();
      Count && Plan.Peer.number() >= Count)
    return true;
  // Libraries spell MPI_PROC_NULL as -1, -2 or -3.
  constexpr int64_t LowestNoProcess = -3;
  return Sends && (Plan.Peer.is(AnySource) ||
                   Plan.Peer.number().value_or(0) < LowestNoProcess ||
                   Plan.Tag.is(AnyTag) || Plan.Tag.number().value_or(0) < 0 ||
                   ((*this)[Operand::SendBuffer].number() == 0 &&
                    length(Side::Send) > 0));
}

bool RankCall::returnError() const {
  if (!Self.Code.survivesErrors() || Means.Does != Meaning::Transfer)
    return false;
  llvm::SmallVector<Traffic, 2> Plans = traffic();
  // A negative peer posts nothing either, but may be no error.
  for (const Traffic &Plan : Plans)
    if (Plan.Peer.number().value_or(0) < 0)
      Self.Code.Failing.insert(Plan.From);
  if (llvm::none_of(Plans,
                    [&](const Traffic &Plan) { return isInvalid(Plan); }))
    return false;
  for (const Traffic &Plan : Plans)
    Self.Code.Failing.insert(Plan.From);
  Owner.giveResult(In, Step, Atom::range(1, INT32_MAX), How);
  return true;
}

} // namespace mpilint::ranks
