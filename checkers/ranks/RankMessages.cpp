// A rank's sends, receives and probes.

#include "checkers/ranks/Rank.h"

namespace mpilint::ranks {
namespace {

using model::ConstantClass;

/// Longer messages carry unknown data.
constexpr int64_t MaxPayload = 4096;
/// The leading integers of a message, which may be counts for later ones.
constexpr int64_t MaxInputs = 16;
constexpr int64_t IntSize = 4;

} // namespace

void Rank::wait(Reason Why, std::function<bool(bool)> Until) {
  if (Until(/*GivesUp=*/false))
    return;
  Because = Why;
  Waiting = std::move(Until);
}

void Rank::yield() {
  wait(Reason::Courtesy, [](bool GivesUp) { return GivesUp; });
}

void Rank::observe(const RankCall &Call) {
  std::optional<size_t> Key = Shared.Watch && !Code.survivesErrors()
                                  ? Shared.Watch(Call)
                                  : std::nullopt;
  if (Key)
    Shared.note(
        {.Is = Incident::Objection, .Parties = {partyOf(Call)}, .Key = *Key});
}

void Rank::noteMisfits() {
  auto PartyOf = [&](const Operation &Own, int64_t World) {
    const Endpoint &At = Code.endpoint(Own.From);
    return Party{.Rank = int(World),
                 .Start = Code.chainOf(At.Path, *At.Call),
                 .Detail = spell(*Own.Items)};
  };
  for (const Operation *Receive : std::exchange(Shared.Wire.Misfits, {})) {
    const Operation &Send = *Receive->Partner;
    if (!Code.survivesErrors() && Send.Items)
      Shared.note(
          {compare(*Send.Items, *Receive->Items) == Agreement::Longer
               ? Incident::TooLong
               : Incident::OtherItems,
           {PartyOf(*Receive, Send.Way.To), PartyOf(Send, Send.Way.From)}});
  }
}

void Rank::noteHandle(const RankCall &Call, std::optional<unsigned> Position,
                      const Atom &Handle) {
  if (Position && Weight == 1 && !Call.mayFail() && !Code.survivesErrors())
    Self.Live.open(Call, *Position, Handle);
}

/// For a handle that needs no other rank.
void Rank::createLocally(const RankCall &Call) {
  using enum model::HandleKind;
  std::optional<unsigned> Position = Call.Model.find(model::Role::Creates);
  if (!Position)
    return;
  const model::Parameter &Formal = Call.Model.Parameters[*Position];
  if (Formal.Array || Formal.MayBeNull || Formal.MayBePredefined ||
      !llvm::is_contained({Datatype, Info, Operation}, Formal.Kind))
    return;
  Call.create(*Position);
  Value New = Self.Mem.load(Call.argument(*Position), Call.handleSize());
  if (const Atom *Handle = New.only(Kind::Handle))
    noteHandle(Call, Position, *Handle);
}

void Rank::callMpi(const RankCall &Call) {
  WaitsAt = &Call.Step;
  Awaited.clear();
  observe(Call);
  if (Call.Model.Phase == model::Lifecycle::Aborts)
    return abandon(Ending::Rejected);
  Finalized |= Call.Model.Phase == model::Lifecycle::Finalizes;
  // What a wait or a test completes is seen when it returns.
  if (Call.Means.Does != Meaning::CompleteAll &&
      Call.Means.Does != Meaning::CompleteAny)
    Self.Live.close(Call);
  Call.giveResult();
  if (Call.answerQuery() || Call.computeAddress())
    return;
  switch (Call.Means.Does) {
  case Meaning::Transfer:
    return transfer(Call);
  case Meaning::Probe:
  case Meaning::Claim:
    return probe(Call);
  case Meaning::ReceiveClaimed:
    return receiveClaimed(Call);
  case Meaning::Start:
    return start(Call);
  case Meaning::Cancel:
    return cancel(Call);
  case Meaning::CompleteAll:
  case Meaning::CompleteAny:
    return complete(Call);
  case Meaning::CountOfStatus:
    return countOfStatus(Call);
  default:
    break;
  }
  if (Call.Means.Gathers || Call.has(Operand::NewCommunicator))
    return meet(Call);
  if (Call.has(Operand::NewRequest) ||
      Call.Model.find(model::Role::MayComplete))
    return approximateCall(Call.Step);
  Call.forgetOutputs();
  createLocally(Call);
  if (Call.Model.Collective)
    yield();
}

llvm::SmallVector<Route, 1> Rank::routesOf(const Traffic &Plan) {
  const Endpoint &Own = Code.endpoint(Plan.From);
  auto OrUnknown = [](const Value &Given) {
    return Given.empty() ? Value::unknown() : Given;
  };
  auto Known = [](const Atom &One) {
    return One.isNumber() && One.Low >= 0 ? One.Low : Route::Any;
  };
  llvm::SmallVector<Route, 1> Result;
  for (const Atom &Handle : OrUnknown(Plan.Communicator)) {
    if (Handle.Is != Kind::Communicator && Handle.Is != Kind::Unknown)
      continue;
    int64_t Id = Handle.Is == Kind::Unknown
                     ? Route::Any
                     : int64_t(Topology::resolve(Handle.Id, Number));
    for (const Atom &Peer : OrUnknown(Plan.Peer)) {
      int64_t Other = Id == Route::Any ? Id : Known(Peer);
      if (Peer.is(ConstantClass::NoProcess) ||
          (Other != Route::Any &&
           Other >= std::ssize(Shared.World[Id].peersOf(Number))))
        continue;
      if (Other != Route::Any)
        Other = Shared.World[Id].peersOf(Number)[Other];
      bool Sends = Own.Does == Side::Send;
      for (const Atom &Tag : OrUnknown(Plan.Tag))
        Result.push_back({Id, Sends ? Number : Other, Sends ? Other : Number,
                          Known(Tag), Own.Meaning->Partitioned});
    }
  }
  return Result;
}

/// Whether every envelope of the call is known. An invalid one ends the run.
bool Rank::isExact(const RankCall &Call) {
  if (Call[Operand::Communicator].is(ConstantClass::NullHandle))
    abandon(Ending::Faulty);
  std::optional<uint32_t> On = Call.communicator();
  return On && llvm::all_of(Call.traffic(), [&](const Traffic &Plan) {
           bool Sends = Code.endpoint(Plan.From).Does == Side::Send;
           if (Plan.Peer.number() >= Call.peers())
             abandon(Ending::Faulty);
           if (Plan.Peer.is(ConstantClass::NoProcess))
             return true;
           return !Shared.Abandoned &&
                  (Plan.Peer.number() >= 0 ||
                   (!Sends && Plan.Peer.is(ConstantClass::AnySource))) &&
                  (Plan.Tag.number() >= 0 ||
                   (!Sends && Plan.Tag.is(ConstantClass::AnyTag)));
         });
}

void Rank::doubtOpenCommunicators() {
  for (size_t Id = 0; Id < Shared.World.Communicators.size(); ++Id) {
    if (Shared.World[Id].Creation &&
        !Self.Mem.hasEscaped(Kind::Communicator, Id))
      continue;
    for (bool Partitioned : {false, true}) {
      Route Way{int64_t(Id), Number, Route::Any, Route::Any, Partitioned};
      Shared.Wire.doubt({std::nullopt, Side::Send, Way});
      std::swap(Way.From, Way.To);
      Shared.Wire.doubt({std::nullopt, Side::Receive, Way});
    }
  }
  Shared.Wire.Work += 64 * Shared.World.Communicators.size();
}

/// An unknown integer is the same on both sides of a message, so it can be
/// given a value for both.
void Rank::nameInputs(const RankCall &Call, Operand Buffer) {
  std::optional<model::Element> Item = Call.element(Side::Send);
  std::optional<int64_t> Count = Call[Operand::SendCount].number();
  const Atom *Start = Call[Buffer].only(Kind::Pointer);
  int64_t Occurrence = Occurrences[&Call.Step]++;
  // Bytes may be a record of settings.
  if (Item && Item->Bytes == 1 && !Item->Integer && Count &&
      *Count % IntSize == 0) {
    Item = {IntSize, true};
    *Count /= IntSize;
  }
  if (!Item || !Item->Integer || !Count || *Count > MaxInputs || !Start ||
      Start->Anywhere || Weight > 1 || Occurrence >= MaxInputs)
    return;
  for (int64_t Index = 0; Index < *Count; ++Index) {
    Atom Address = Start->offsetBy(Index * Item->Bytes);
    Value Old = Self.Mem.load(Address, Item->Bytes);
    if (!Old.only(Kind::Unknown) || Old.input())
      continue;
    InputId Id =
        Code.inputOf(&Call.Step, Occurrence, Number * MaxInputs + Index);
    Self.Mem.store(Address, Item->Bytes, Self.input(Id), Write::Strong);
  }
}

Bytes Rank::pack(const RankCall &Call, Operand Buffer, int64_t Length) {
  const Atom *Start = Call[Buffer].only(Kind::Pointer);
  if (!Start || Start->Anywhere || Length <= 0 || Length > MaxPayload)
    return {};
  Bytes Result = Self.Mem.read(*Start, Length);
  // Addresses and handles mean nothing to another process.
  for (Cell &Part : Result)
    if (Part.Holds.empty() ||
        llvm::any_of(Part.Holds, [](auto &One) { return One.isReference(); }))
      Part.Holds = Value::unknown();
  return Result;
}

void Rank::post(Progress &Own) {
  const RankCall &Call = *Own.Opener;
  Own.Send = Own.Receive = nullptr;
  Own.Active = true;
  Own.Vague = false;
  for (const Traffic &Plan : Call.traffic())
    for (const Route &Way : routesOf(Plan)) {
      Operation New;
      New.From = Plan.From;
      New.Does = Code.endpoint(Plan.From).Does;
      New.Way = Way;
      New.Count = Weight;
      New.Items = Call.signatureOf(New.Does);
      if (New.Does == Side::Send) {
        nameInputs(Call, Operand::SendBuffer);
        New.Length = Call.messageLength();
        New.Data = pack(Call, Operand::SendBuffer,
                        Call.length(Side::Send).value_or(0));
        Own.Send = &Shared.Wire.post(std::move(New));
      } else {
        New.Vague = Weight > 1 || Shared.Wire.isDoubtful(Way);
        Own.Receive = &Shared.Wire.post(std::move(New));
      }
      noteMisfits();
      ++Events;
      ++Shared.Events;
    }
  if (Own.Receive && Call.has(Operand::ReceiveBuffer))
    Call.forgetReceived();
}

void Rank::giveStatus(const RankCall &Call, const Operation *Message) {
  const Value &Status = Call[Operand::Status];
  Self.Mem.forgetField(Status);
  const Atom *Start = Status.only(Kind::Pointer);
  if (!Start || !Message)
    return;
  const Layout &Sizes = Code.layout();
  auto Put = [&](std::optional<int64_t> Offset, std::optional<int64_t> Number) {
    if (Offset && Number)
      Self.Mem.store(Start->offsetBy(*Offset), IntSize, Atom::integer(*Number),
                     Write::Strong);
  };
  const Route &Way = Message->Way;
  Put(Sizes.Source, Shared.World[Way.Communicator].rankOf(Way.From));
  Put(Sizes.Tag, Way.Tag);
  Put(Sizes.Length, Message->Length);
}

void Rank::deliver(const Progress &Own, const RankCall *WithStatus) {
  const Operation *Message = nullptr;
  if (Own.Receive && !Own.Vague && !Own.Receive->Vague && Weight == 1)
    Message = Own.Receive->Partner;
  if (Message && Message->Count > 1)
    Message = nullptr;
  if (WithStatus)
    giveStatus(*WithStatus, Message);
  // A derived datatype would scatter the bytes.
  if (Message && Own.Opener->element(Side::Receive))
    Self.Mem.write((*Own.Opener)[Operand::ReceiveBuffer], Message->Data,
                   Write::Strong);
}

void Rank::transfer(const RankCall &Call) {
  if (Call.returnError()) {
    if (Call.has(Operand::NewRequest))
      Call.putHandle(Operand::NewRequest,
                     Atom::null(model::HandleKind::Request));
    return Call.forgetOutputs();
  }
  if (!isExact(Call))
    return approximateCall(Call.Step);
  Progress Own;
  Own.Opener.emplace(Call);
  if (!Call.Means.Persistent)
    post(Own);
  if (Call.has(Operand::NewRequest))
    return Call.putHandle(Operand::NewRequest, open(std::move(Own)));
  Awaited.push_back(Own);
  wait(reasonToWait(Own), [this, Own](bool GivesUp) {
    if (!GivesUp && !isComplete(Own))
      return false;
    deliver(Own, &*Own.Opener);
    return true;
  });
}

void Rank::probe(const RankCall &Call) {
  if (!isExact(Call) || Weight > 1)
    return approximateCall(Call.Step);
  auto Routes = routesOf(Call.traffic()[0]);
  if (Routes.empty())
    return Call.forgetOutputs();
  Route Way = Routes[0];
  bool Polls = Call.has(Operand::Flag);
  Awaited.emplace_back().Opener.emplace(Call);
  wait(Polls ? Reason::Poll : Reason::Message, [=, this](bool GivesUp) {
    bool Doubtful = Shared.Wire.isDoubtful(Way);
    const Operation *Message = Doubtful ? nullptr : Shared.Wire.peek(Way);
    if (!Message && !GivesUp)
      return false;
    if (!Message && Polls && !Doubtful && failPoll(Call))
      return true;
    giveStatus(Call, Message);
    if (Polls)
      Call.put(Operand::Flag, Message ? Atom::integer(1) : Atom::unknown());
    if (Call.Means.Does != Meaning::Claim)
      return true;
    if (Polls && !Message) {
      Shared.Wire.doubt({Call.traffic()[0].From, Side::Receive, Way});
      Call.putHandle(Operand::Message, Value::unknown());
      return true;
    }
    Progress Own;
    Own.Opener.emplace(Call);
    post(Own);
    Own.Vague = !Message;
    Call.putHandle(Operand::Message, open(std::move(Own)));
    return true;
  });
}

void Rank::receiveClaimed(const RankCall &Call) {
  Value Handle = Self.Mem.load(Call[Operand::Message], Call.handleSize());
  const Atom *Claimed = Handle.only(Kind::Request);
  auto Known = Claimed ? Requests.find(Claimed->Id) : Requests.end();
  if (Known == Requests.end())
    return approximateCall(Call.Step);
  Call.forgetOutputs();
  Known->second.Opener.emplace(Call);
  if (Call.has(Operand::NewRequest))
    Call.putHandle(Operand::NewRequest, Handle);
  else
    deliver(Known->second, &Call);
}

void Rank::countOfStatus(const RankCall &Call) {
  std::optional<int64_t> Length;
  if (const Atom *Status = Call[Operand::Status].only(Kind::Pointer);
      Status && !Status->Anywhere)
    Length =
        Self.Mem.load(Status->offsetBy(Code.layout().Length), IntSize).number();
  std::optional<model::Element> Item = Call.element(Side::Receive);
  bool Whole = Length && Item && *Length % Item->bytesSent() == 0;
  Call.put(Operand::Count, Whole ? Atom::integer(*Length / Item->bytesSent())
                                 : Atom::unknown());
}

} // namespace mpilint::ranks
