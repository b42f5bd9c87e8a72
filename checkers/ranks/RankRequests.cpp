// A rank's starts, cancellations, waits and tests.

#include "checkers/ranks/Rank.h"

namespace mpilint::ranks {
namespace {

/// After this many, the result of a poll is unknown, which ends a busy wait.
constexpr unsigned MaxFailedPolls = 64;
constexpr int64_t MaxRequests = 1024;

bool takesArray(const RankCall &Call) {
  return Call.Model.Parameters[*Call.Means.find(Operand::Requests)].Array;
}

} // namespace

Atom Rank::open(Progress Own) {
  uint32_t Id = Self.Requests.size();
  Request &New = Self.Requests.emplace_back();
  const RankCall &Call = *Own.Opener;
  llvm::append_range(New.Plans, Call.traffic());
  New.Persistent = Call.Means.Persistent;
  if (New.Persistent && Call.has(Operand::ReceiveTag))
    New.Buffer = Call[Operand::ReceiveBuffer];
  Atom Handle = Atom::handle(Kind::Request, Id);
  noteHandle(Call, Call.Means.find(Operand::NewRequest), Handle);
  Own.Handle = Handle;
  Requests.emplace(Id, std::move(Own));
  return Handle;
}

/// Each request that the call is given, or null for a null handle.
std::optional<std::vector<Rank::Progress *>>
Rank::requestsOf(const RankCall &Call) {
  const Atom *First = Call[Operand::Requests].only(Kind::Pointer);
  std::optional<int64_t> Count =
      takesArray(Call) ? Call[Operand::Count].number() : 1;
  if (!First || First->Anywhere || !Count || *Count > MaxRequests)
    return std::nullopt;
  int64_t Width = Call.handleSize();
  std::vector<Progress *> Result;
  for (int64_t Index = 0; Index < *Count; ++Index) {
    Value Handle = Self.Mem.load(First->offsetBy(Index * Width), Width);
    const Atom *Only = Handle.only(Kind::Request);
    auto Known = Only ? Requests.find(Only->Id) : Requests.end();
    if (Known != Requests.end())
      Result.push_back(&Known->second);
    else if (Handle.is(model::ConstantClass::NullHandle))
      Result.push_back(nullptr);
    else
      return std::nullopt;
  }
  return Result;
}

bool Rank::isComplete(const Progress &Own) {
  if (Own.Collective) {
    const Communicator &On = Shared.World[Own.Collective->first];
    return Shared.Meetings[*Own.Collective].Shares.size() == On.Members.size();
  }
  return (!Own.Receive || !Own.Receive->Left) &&
         (!Own.Send || !Own.Send->Left || Own.Opener->Means.Buffered ||
          (!Own.Opener->Means.Synchronous && !Shared.Given.Unbuffered));
}

Rank::Reason Rank::reasonToWait(const Progress &Own) {
  if (Own.Vague || Weight > 1)
    return Reason::Courtesy;
  if (Own.Collective)
    return Reason::Collective;
  bool Certain = Own.Receive ? !Own.Receive->Vague
                             : Own.Send && !isComplete(Own) &&
                                   !Shared.Wire.isDoubtful(Own.Send->Way);
  return Certain ? Reason::Message : Reason::Courtesy;
}

/// Makes a poll report nothing, unless it has done so too often.
bool Rank::failPoll(const RankCall &Call) {
  if (std::exchange(PolledAt, Shared.Events) != Shared.Events)
    FailedPolls = 0;
  Shared.Wire.Raced = true;
  if (++FailedPolls > MaxFailedPolls)
    return false;
  Call.put(Operand::Flag, Atom::integer(0));
  if (Call.has(Operand::Index))
    Call.put(Operand::Index, Atom::constant(Symbol(model::UndefinedConstant)));
  if (Call.has(Operand::Message))
    Call.putHandle(Operand::Message, Value::unknown());
  return true;
}

void Rank::retire(const RankCall &Call, Progress &Own, size_t Index) {
  bool OneStatus = !takesArray(Call) || Call.has(Operand::Index);
  if (Own.Active)
    deliver(Own, OneStatus ? &Call : nullptr);
  Own.Active = false;
  if (Own.Opener->Means.Persistent)
    return;
  Self.Live.close(Own.Handle);
  Call.putHandle(Operand::Requests, Atom::null(model::HandleKind::Request),
                 Index);
}

void Rank::start(const RankCall &Call) {
  auto Given = requestsOf(Call);
  if (!Given || llvm::is_contained(*Given, nullptr))
    return approximateCall(Call.Step);
  for (Progress *Own : *Given)
    post(*Own);
}

void Rank::cancel(const RankCall &Call) {
  auto Given = requestsOf(Call);
  Progress *Own = Given ? Given->front() : nullptr;
  if (!Own || Own->Send || !Own->Receive || Own->Receive->Vague || Own->Vague ||
      Weight > 1)
    return approximateCall(Call.Step);
  wait(Reason::Courtesy, [this, Own](bool GivesUp) {
    if (GivesUp && Own->Receive->Left)
      Shared.Wire.withdraw(*Own->Receive);
    return GivesUp || !Own->Receive->Left;
  });
}

void Rank::complete(const RankCall &Call) {
  auto Given = requestsOf(Call);
  bool Polls = Call.has(Operand::Flag), Any = Call.has(Operand::Index);
  auto IsActive = [](const Progress *Own) { return Own && Own->Active; };
  auto IsVague = [&](const Progress *Own) {
    return Own && (Own->Vague || (Own->Receive && Own->Receive->Vague));
  };
  if (!Given ||
      ((Polls || Any) && (Weight > 1 || llvm::any_of(*Given, IsVague))))
    return approximateCall(Call.Step);
  Reason Why = Polls ? Reason::Poll : Reason::Courtesy;
  for (const Progress *Own : *Given)
    if (!Polls && IsActive(Own)) {
      Why = std::max(Why, reasonToWait(*Own));
      Awaited.push_back(*Own);
    }
  Shared.Wire.Raced |= Any;

  wait(Why, [=, this](bool GivesUp) {
    Shared.Wire.Work += 4 * Given->size();
    std::vector<size_t> Done;
    size_t Running = 0;
    for (auto [Index, Own] : llvm::enumerate(*Given))
      if (IsActive(Own) && (++Running, isComplete(*Own)))
        Done.push_back(Index);
    bool Ready = Done.size() == Running || (Any && !Done.empty());
    if (!Ready && !GivesUp)
      return false;
    // Under other timing, it might have completed them.
    if (!Ready)
      Self.Live.close(Call);
    if (!Ready && Polls && failPoll(Call))
      return true;
    if (!Ready && (Polls || Any)) {
      Call.forgetOutputs();
      return true;
    }
    Self.Mem.forgetField(Call[Operand::Status]);
    if (Polls)
      Call.put(Operand::Flag, Atom::integer(1));
    if (!Any) {
      for (auto [Index, Own] : llvm::enumerate(*Given))
        if (Own)
          retire(Call, *Own, Index);
    } else if (Done.empty()) {
      Call.put(Operand::Index,
               Atom::constant(Symbol(model::UndefinedConstant)));
    } else {
      size_t Index = Shared.Given.Descending ? Done.back() : Done.front();
      Call.put(Operand::Index, Atom::integer(Index));
      retire(Call, *(*Given)[Index], Index);
    }
    return true;
  });
}

} // namespace mpilint::ranks
