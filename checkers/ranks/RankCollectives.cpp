// A rank's collective calls, which order the ranks, spread values among them,
// and make communicators.

#include "checkers/ranks/Rank.h"

namespace mpilint::ranks {
namespace {

using model::ConstantClass;

constexpr int64_t MaxReduced = 64;

/// Some bytes of a rank's share, which are Unknown where it has none.
Bytes portion(const Bytes &Data, int64_t Offset, int64_t Size) {
  Memory Scratch;
  Atom Start = Atom::pointer(Scratch.allocate(Value::unknown()));
  Scratch.write(Start, Data, Write::Strong);
  return Scratch.read(Start.offsetBy(Offset), Size);
}

std::optional<Numbers> membersOfSplit(const Communicator &Parent,
                                      const Meeting &All, int64_t Color) {
  std::vector<std::pair<int64_t, int64_t>> Order;
  for (const auto &[Rank, Share] : All.Shares) {
    if (Share.Abstains)
      continue;
    if (!Share.Color || !Share.Key)
      return std::nullopt;
    if (Share.Color == Color)
      Order.push_back({*Share.Key, Rank});
  }
  llvm::sort(Order);
  Numbers Result;
  for (auto [Key, Rank] : Order)
    Result.push_back(Parent.Members[Rank]);
  return Result;
}

std::optional<Communicator> gridOf(const RankCall &Call,
                                   const Communicator &Parent) {
  std::optional<int64_t> Axes = Call[Operand::Dimensions].number();
  auto Extents = Call.numbers(Operand::Extents, Axes);
  auto Periods = Call.numbers(Operand::Periods, Axes);
  if (!Extents || !Periods)
    return std::nullopt;
  int64_t Cells = 1;
  for (int64_t Extent : *Extents)
    if (Extent < 1 || Extent > Parent.size() ||
        (Cells *= Extent) > Parent.size())
      return Communicator();
  return Communicator{{Parent.Members.begin(), Parent.Members.begin() + Cells},
                      *Extents,
                      *Periods};
}

std::optional<Communicator> subGridOf(const RankCall &Call,
                                      const Communicator &Parent, int64_t Own) {
  auto Kept = Call.numbers(Operand::Extents, Parent.Extents.size());
  if (!Kept || Kept->empty())
    return std::nullopt;
  Communicator Result;
  for (auto [Keeps, Extent, Wraps] :
       llvm::zip(*Kept, Parent.Extents, Parent.Periods))
    if (Keeps) {
      Result.Extents.push_back(Extent);
      Result.Periods.push_back(Wraps);
    }
  auto Slice = [&](int64_t Rank) {
    Numbers At = Parent.coordinatesOf(Rank);
    for (auto [Keeps, Place] : llvm::zip(*Kept, At))
      Place = Keeps ? 0 : Place;
    return At;
  };
  for (auto [Rank, Member] : llvm::enumerate(Parent.Members))
    if (Slice(Rank) == Slice(Own))
      Result.Members.push_back(Member);
  return Result;
}

} // namespace

Value Rank::derive(const RankCall &Call, uint32_t Parent, const Meeting *All) {
  const Communicator &Old = Shared.World[Parent];
  Atom Null = Atom::null(model::HandleKind::Communicator);
  std::optional<Communicator> New;
  switch (Call.Means.Does) {
  case Meaning::Duplicate:
    New = {Old.Members, Old.Extents, Old.Periods};
    break;
  case Meaning::Split:
    if (Call[Operand::Color].is(ConstantClass::Undefined))
      return Null;
    if (std::optional<int64_t> Color = Call[Operand::Color].number();
        Color && All)
      if (std::optional<Numbers> Members = membersOfSplit(Old, *All, *Color))
        New.emplace().Members = *Members;
    break;
  case Meaning::Subset:
    if (const Atom *Group = Call[Operand::Group].only(Kind::Group))
      New.emplace().Members = Shared.World.Groups[Group->Id];
    break;
  case Meaning::CreateGrid:
    New = gridOf(Call, Old);
    if (New && New->Members.empty())
      abandon(Ending::Rejected);
    Shared.Hints.Scales = true;
    break;
  case Meaning::SubGrid:
    New = subGridOf(Call, Old, Old.rankOf(Number));
    break;
  default:
    break;
  }
  if (!New || Old.ChildrenUncounted) {
    // Other members may know theirs, and would count one more than this one.
    if (Call.Means.Does != Meaning::Other)
      Shared.World[Parent].ChildrenUncounted = true;
    return Value::unknown();
  }
  if (!llvm::is_contained(New->Members, Number))
    return Null;
  New->Creation = &Call.Step;
  New->MadeApart = !Call.Means.Gathers;
  Atom Handle = Atom::handle(
      Kind::Communicator, Shared.World.derive(Parent, Number, std::move(*New)));
  noteHandle(Call, Call.Means.find(Operand::NewCommunicator), Handle);
  return Handle;
}

Meeting::Share Rank::shareOf(const RankCall &Call, const Communicator &On) {
  Meeting::Share Result{
      partyOf(Call),
      stanceOf(Call, Call[Operand::Root].number() == On.rankOf(Number))};
  const Atom *Between =
      Call[Operand::PeerCommunicator].only(Kind::Communicator);
  std::optional<int64_t> Other = Call[Operand::RemoteLeader].number();
  if (Between && Other >= 0 &&
      Call[Operand::Leader].number() == On.rankOf(Number)) {
    uint32_t Id = Topology::resolve(Between->Id, Number);
    if (llvm::ArrayRef<int64_t> Peers = Shared.World[Id].peersOf(Number);
        *Other < std::ssize(Peers))
      Result.Bridge = {Number, Peers[*Other], Id,
                       Call[Operand::BridgeTag].number().value_or(Route::Any)};
  }
  Result.Color = Call[Operand::Color].number();
  Result.Key = Call[Operand::Key].number();
  Result.Abstains = Call[Operand::Color].is(ConstantClass::Undefined);
  int64_t Length = Call.length(Side::Send).value_or(0);
  bool IsRoot = Call[Operand::Root].number() == On.rankOf(Number);
  bool InPlace = Call[Operand::SendBuffer].is(ConstantClass::InPlace);
  switch (Call.Means.Does) {
  case Meaning::Broadcast:
    if (IsRoot) {
      nameInputs(Call, Operand::SendBuffer);
      Result.Data = pack(Call, Operand::SendBuffer, Length);
    }
    break;
  case Meaning::Reduce:
    Result.Data = pack(
        Call, InPlace ? Operand::ReceiveBuffer : Operand::SendBuffer, Length);
    break;
  case Meaning::Gather:
    Result.Data = pack(Call, Operand::SendBuffer, Length);
    break;
  case Meaning::Scatter:
  case Meaning::AllToAll:
    Result.Data = pack(Call, Operand::SendBuffer, Length * On.size());
    break;
  default:
    break;
  }
  return Result;
}

void Rank::reduce(const RankCall &Call, std::pair<uint32_t, int64_t> Turn) {
  const Atom *Operation = Call[Operand::Reduction].only(Kind::Named);
  std::optional<model::Element> Item = Call.element(Side::Receive);
  std::optional<int64_t> Count = Call[Operand::ReceiveCount].number();
  if (!Operation || !Item->Integer || *Count > MaxReduced)
    return;
  const Atom &Start = *Call[Operand::ReceiveBuffer].only(Kind::Pointer);
  for (int64_t Index = 0; Index < *Count; ++Index) {
    std::optional<int64_t> Total;
    for (const auto &[From, Share] : Shared.Meetings[Turn].Shares) {
      Bytes Part = portion(Share.Data, Index * Item->Bytes, Item->Bytes);
      auto Next = Part.size() == 1 ? Part[0].Holds.number() : std::nullopt;
      Total = From == 0 || !Next
                  ? Next
                  : model::reduce(Operation->Name.text(), *Total, *Next);
      if (!Total)
        break;
    }
    Self.Mem.Work += 32 * Shared.Meetings[Turn].Shares.size();
    Atom Result =
        Total ? Atom::integer(*Total)
              : Self.input(Code.inputOf(&Call.Means, Turn.second,
                                        Turn.first * MaxReduced + Index));
    Self.Mem.store(Start.offsetBy(Index * Item->Bytes), Item->Bytes, Result,
                   Write::Strong);
  }
}

/// Gives this rank its results, once all members have arrived.
void Rank::collect(const RankCall &Call, std::pair<uint32_t, int64_t> Turn) {
  Meeting &All = Shared.Meetings[Turn];
  if (Call.has(Operand::NewCommunicator))
    Call.putHandle(Operand::NewCommunicator, derive(Call, Turn.first, &All));
  Meaning Does = Call.Means.Does;
  int64_t Own = Shared.World[Turn.first].rankOf(Number);
  std::optional<int64_t> Root = Call[Operand::Root].number();
  bool ToRoot = Does == Meaning::Reduce || Does == Meaning::Gather;
  if (Root &&
      (Does == Meaning::Broadcast ? Root == Own : ToRoot && Root != Own))
    return;
  Call.forgetOutputs();
  const Atom *Start = Call[Operand::ReceiveBuffer].only(Kind::Pointer);
  int64_t Length = Call.length(Side::Receive).value_or(0);
  if (!Start || !Length || Does < Meaning::Broadcast ||
      (Call.has(Operand::Root) && !Root))
    return;
  if (Does == Meaning::Reduce)
    return reduce(Call, Turn);
  bool FromRoot = Does == Meaning::Broadcast || Does == Meaning::Scatter;
  bool Dealt = Does == Meaning::Scatter || Does == Meaning::AllToAll;
  for (const auto &[From, Share] : All.Shares)
    if (!Share.Data.empty() && (!FromRoot || From == Root)) {
      Self.Mem.Work += 32 + Share.Data.size();
      Self.Mem.write(Start->offsetBy(FromRoot ? 0 : From * Length),
                     portion(Share.Data, Dealt ? Own * Length : 0, Length),
                     Write::Strong);
    }
}

/// Joins this rank's group to another, once that has got as far.
bool Rank::bridge(const RankCall &Call, std::pair<uint32_t, int64_t> Turn,
                  bool GivesUp) {
  std::optional<Meeting::Leaders> Own;
  for (const auto &[Rank, Share] : Shared.Meetings[Turn].Shares)
    Own = Share.Bridge ? Share.Bridge : Own;
  auto Theirs = Shared.Bridges.end();
  const Numbers &Members = Shared.World[Turn.first].Members;
  if (Own) {
    auto [Leader, Other, Between, Tag] = *Own;
    Shared.Bridges[*Own] = Members;
    Theirs = Shared.Bridges.find({Other, Leader, Between, Tag});
  }
  if (Theirs == Shared.Bridges.end()) {
    if (GivesUp)
      Call.putHandle(Operand::NewCommunicator, Value::unknown());
    return GivesUp;
  }
  auto [First, Second] = std::minmax(Members, std::as_const(Theirs->second));
  Communicator New{
      .Members = First, .Creation = &Call.Step, .FirstGroup = First.size()};
  llvm::append_range(New.Members, Second);
  Call.putHandle(
      Operand::NewCommunicator,
      Atom::handle(Kind::Communicator,
                   Shared.World.derive((*Own)[2], Number, std::move(New))));
  return true;
}

void Rank::meet(const RankCall &Call) {
  std::optional<uint32_t> Id = Call.communicator();
  if (!Id || Weight > 1 || Call.Means.Persistent ||
      Shared.World[*Id].FirstGroup)
    return approximateCall(Call.Step);
  if (Shared.World[*Id].OutOfStep || !Call.Means.Gathers) {
    if (!Call.has(Operand::NewCommunicator) || Call.has(Operand::NewRequest))
      return approximateCall(Call.Step);
    Call.putHandle(Operand::NewCommunicator, derive(Call, *Id, nullptr));
    return yield();
  }

  std::pair Turn(*Id, Turns[*Id]++);
  Meeting &All = Shared.Meetings[Turn];
  const Communicator &On = Shared.World[*Id];
  Meeting::Share Brought = shareOf(Call, On);
  for (const auto &[Rank, Earlier] : All.Shares)
    if (auto Found = disagreementOf(Earlier.Stated, Brought.Stated)) {
      Incident Clash{Found->Is, {Earlier.Who, Brought.Who}};
      Clash.Parties[0].Detail = Found->OfFirst;
      Clash.Parties[1].Detail = Found->OfSecond;
      // Unseen code may have made collective calls that were not counted.
      if (!Shared.CommunicatesUnseen)
        Shared.note(std::move(Clash));
      return abandon(Ending::Faulty);
    }
  All.Shares[On.rankOf(Number)] = std::move(Brought);
  if (All.Shares.size() == On.Members.size())
    for (const auto &[Rank, Share] : All.Shares)
      Shared.Met.insert(Share.Who.Start.back().Step);
  ++Events;
  ++Shared.Events;

  Progress Own;
  Own.Opener.emplace(Call);
  Own.Collective = Turn;
  Own.Active = true;
  if (Call.has(Operand::NewRequest)) {
    Call.forgetOutputs();
    if (Call.has(Operand::NewCommunicator))
      Call.putHandle(Operand::NewCommunicator, derive(Call, *Id, &All));
    return Call.putHandle(Operand::NewRequest, open(std::move(Own)));
  }
  Awaited.push_back(Own);
  wait(Reason::Collective, [this, Own, &On](bool GivesUp) {
    const RankCall &Call = *Own.Opener;
    if (On.OutOfStep && !isComplete(Own)) {
      Call.forgetOutputs();
      if (Call.has(Operand::NewCommunicator))
        Call.putHandle(Operand::NewCommunicator,
                       derive(Call, Own.Collective->first, nullptr));
      return true;
    }
    if (isComplete(Own) && Call.Means.Does == Meaning::Bridge)
      return bridge(Call, *Own.Collective, GivesUp);
    if (isComplete(Own))
      collect(Call, *Own.Collective);
    else if (GivesUp)
      abandon(Ending::Faulty);
    return isComplete(Own);
  });
}

} // namespace mpilint::ranks
