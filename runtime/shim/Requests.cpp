// Most requests are completed in the variable that they were written to, so a
// new one goes to a slot chosen by that address, where no search is needed.
// Only those that are displaced, or completed through a copy, move to a table.

#include "runtime/shim/Requests.h"

#include "runtime/census/LiveTable.h"

#include <algorithm>
#include <bit>

namespace mpilint::runtime {

struct Watch {
  Transfer Does;
  OpenReceive Message;
  Site Where = Internal;
  std::atomic<bool> Cancelled = false;
  bool Settled = false;

  /// A null status means that the outcome will never be known.
  void settle(const MPI_Status *Status) const {
    // Doubt must not leave a send that may not exist.
    int Undone = Cancelled && Does == Transfer::Sends;
    if (Cancelled && Status)
      REAL(Test_cancelled)(Status, &Undone);
    if (Does == Transfer::ReceivesAny) {
      if (!Undone)
        Message.settle(Status);
      return;
    }
    Lock Guard;
    if (Undone && Does == Transfer::Sends)
      ledger().cancelSend(Message.Pattern, Where);
    else if (Undone)
      ledger().receive(Message.Pattern, -1);
  }
};

namespace {

struct RequestSlot {
  MPI_Request Value;
  Site Where;
  const MPI_Request *Variable;
  uint64_t Time;
  RequestDetails About;
};

struct RequestTables {
  static constexpr size_t SlotCount = 512;

  /// A slot is free if its Variable is null.
  RequestSlot Slots[SlotCount] = {};
  /// A bit for each run of eight slots that has been used since the last flush.
  uint64_t Touched = 0;
  LiveTable<RequestDetails> Displaced;
  FlatMap<uint64_t, PersistentTransfer> Persistent;
  FlatMap<uint64_t, std::shared_ptr<Watch>> Watches;
  uint64_t Clock = 0, Live = 0, Peak = 0;

  static size_t indexOf(const MPI_Request *Variable) {
    return bitsOf(Variable) / sizeof(MPI_Request) % SlotCount;
  }

  [[gnu::noinline]] void displace(RequestSlot &Slot) {
    Displaced.add(bitsOf(Slot.Value), bitsOf(Slot.Variable), Slot.Where,
                  Slot.Time, Slot.About);
    Slot.Variable = nullptr;
  }

  void flush() {
    for (; Touched; Touched &= Touched - 1)
      for (RequestSlot &Each :
           std::span(Slots).subspan(std::countr_zero(Touched) * 8, 8))
        if (Each.Variable)
          displace(Each);
  }

  void remove(MPI_Request Value, const MPI_Request *Variable) {
    RequestSlot &Slot = Slots[indexOf(Variable)];
    if (Slot.Variable != Variable || Slot.Value != Value) [[unlikely]]
      return removeElsewhere(Value, Variable);
    Slot.Variable = nullptr;
    Live -= Slot.Where != Internal;
  }

  [[gnu::noinline]] void removeElsewhere(MPI_Request Value,
                                         const MPI_Request *Variable) {
    flush();
    auto Ended = Displaced.remove(bitsOf(Value), bitsOf(Variable));
    Live -= Ended && Ended->Site != Internal;
  }

  /// The result must be destroyed without the lock.
  std::shared_ptr<Watch> takeWatch(MPI_Request Value) {
    std::shared_ptr<Watch> Taken;
    if (auto *Found = Watches.find(bitsOf(Value))) {
      Taken = std::move(*Found);
      Watches.erase(bitsOf(Value));
    }
    return Taken;
  }

  /// Another thread is about to settle it, and the value is in use again.
  [[gnu::noinline]] void dropStaleWatch(MPI_Request Value) { takeWatch(Value); }
};

/// The position in the call's statuses of a request that it completed.
std::optional<int> statusIndex(int Request, const Completion::Outcome &Wrote) {
  if (Wrote.Flag && !*Wrote.Flag)
    return std::nullopt;
  if (Wrote.Index)
    return *Wrote.Index == Request ? std::optional(0) : std::nullopt;
  if (!Wrote.Count)
    return Request;
  for (int Position = 0; Position < *Wrote.Count; ++Position)
    if (Wrote.Indices[Position] == Request)
      return Position;
  return std::nullopt;
}

} // namespace

void addRequest(MPI_Request *Request, Site Where, const RequestDetails &About) {
  RequestTables &Tables = lasting<RequestTables>();
  size_t Index = Tables.indexOf(Request);
  RequestSlot &Slot = Tables.Slots[Index];
  if (Slot.Variable) [[unlikely]]
    Tables.displace(Slot);
  Slot = {*Request, Where, Request, ++Tables.Clock, About};
  Tables.Touched |= uint64_t(1) << Index / 8;
  Tables.Live += Where != Internal;
  Tables.Peak = std::max(Tables.Peak, Tables.Live);
  if (!Tables.Watches.empty() && Where != Internal) [[unlikely]]
    Tables.dropStaleWatch(*Request);
}

[[gnu::noinline]] void watchReceive(MPI_Request Request,
                                    const OpenReceive &Wanted) {
  lasting<RequestTables>().Watches[bitsOf(Request)].reset(
      new Watch{Transfer::ReceivesAny, Wanted});
}

void madeRequest(Call &Now, MPI_Request *Request, bool Persistent) {
  Site Where = Now.site();
  Lock Guard;
  addRequest(Request, Where, {Now.name(), {}, Transfer::None, Persistent});
}

void addPersistent(MPI_Request Request, PersistentTransfer Each) {
  Lock Guard;
  std::swap(lasting<RequestTables>().Persistent[bitsOf(Request)], Each);
}

void startedRequests(Call &Now, int Count, const MPI_Request *Requests) {
  RequestTables &Tables = lasting<RequestTables>();
  Site Where = Now.site();
  Lock Guard;
  for (int Index = 0; Index < Count && Where != Internal; ++Index) {
    PersistentTransfer *Each = Tables.Persistent.find(bitsOf(Requests[Index]));
    if (!Each)
      continue;
    Each->Started = Where;
    if (Each->Does == Transfer::Sends)
      ledger().send(Each->Message.Pattern, {Where, Each->Setup, Each->Label},
                    Each->Bytes);
    else if (Each->Does == Transfer::Receives)
      ledger().receive(Each->Message.Pattern);
    else
      watchReceive(Requests[Index], Each->Message);
  }
}

void cancelledRequest(const MPI_Request *Request) {
  RequestTables &Tables = lasting<RequestTables>();
  uint64_t Value = bitsOf(*Request);
  Lock Guard;
  if (auto *Found = Tables.Watches.find(Value)) {
    (*Found)->Cancelled = true;
    return;
  }
  if (PersistentTransfer *Each = Tables.Persistent.find(Value)) {
    Tables.Watches[Value].reset(
        new Watch{Each->Does, Each->Message, Each->Started, true});
    return;
  }
  Tables.flush();
  auto *Made = Tables.Displaced.find(Value, bitsOf(Request));
  if (Made && Made->About.Counted.Communicator)
    Tables.Watches[Value].reset(
        new Watch{Made->About.Does, {Made->About.Counted}, Made->Site, true});
}

void freeingRequest(const MPI_Request *Request) {
  if (!Request || *Request == MPI_REQUEST_NULL)
    return;
  RequestTables &Tables = lasting<RequestTables>();
  std::shared_ptr<Watch> Watched;
  PersistentTransfer Ended;
  {
    Lock Guard;
    Tables.remove(*Request, Request);
    Watched = Tables.takeWatch(*Request);
    if (auto *Found = Tables.Persistent.find(bitsOf(*Request))) {
      Ended = std::move(*Found);
      Tables.Persistent.erase(bitsOf(*Request));
    }
  }
  if (!Watched)
    return;
  int Complete = 0;
  MPI_Status Status;
  if (Watched->Cancelled)
    REAL(Request_get_status)(*Request, &Complete, &Status);
  Watched->settle(Complete ? &Status : nullptr);
}

Completion::Completion(int Given, MPI_Request *Requests, MPI_Status *&Statuses,
                       int Room)
    : Count(Requests ? std::max(Given, 0) : 0), Requests(Requests) {
  if (Count > InlineCount) [[unlikely]] {
    Extra.emplace().Before.resize(Count);
    Before = Extra->Before.data();
  }
  std::copy_n(Requests, Count, Before);
  Lock Guard;
  if (!lasting<RequestTables>().Watches.empty()) [[unlikely]]
    findWatches(Statuses, Room);
}

void Completion::findWatches(MPI_Status *&Statuses, int Room) {
  for (int Index = 0; Index < Count; ++Index)
    if (auto *Found =
            lasting<RequestTables>().Watches.find(bitsOf(Before[Index])))
      (Extra ? *Extra : Extra.emplace()).Watches.emplace_back(Index, *Found);
  if (!Extra || Extra->Watches.empty())
    return;
  if (Statuses == MPI_STATUS_IGNORE || Statuses == MPI_STATUSES_IGNORE) {
    Extra->Statuses.resize(Room);
    Statuses = Extra->Statuses.data();
  }
  Written = Statuses;
}

void Completion::ended(int Result, const Outcome &Wrote) {
  if (Written) [[unlikely]]
    settleWatches(Result, Wrote);
  if (Result == MPI_SUCCESS && Wrote.Flag && !*Wrote.Flag)
    return;
  RequestTables &Tables = lasting<RequestTables>();
  MPI_Request Null = MPI_REQUEST_NULL;
  Lock Guard;
  for (int Index = 0; Index < Count; ++Index)
    if (Requests[Index] == Null && Before[Index] != Null)
      Tables.remove(Before[Index], &Requests[Index]);
}

void Completion::settleWatches(int Result, const Outcome &Wrote) {
  RequestTables &Tables = lasting<RequestTables>();
  for (const auto &[Index, Watched] : Extra->Watches) {
    std::optional<int> Position;
    if (Result == MPI_SUCCESS && !(Position = statusIndex(Index, Wrote)))
      continue;
    {
      Lock Guard;
      auto *Found = Tables.Watches.find(bitsOf(Before[Index]));
      if (Found && *Found == Watched)
        Tables.Watches.erase(bitsOf(Before[Index]));
      // Under another tool, the shim sees one completion twice.
      if (std::exchange(Watched->Settled, true))
        continue;
    }
    Watched->settle(Position ? &Written[*Position] : nullptr);
  }
}

std::vector<Holding> liveRequests() {
  RequestTables &Tables = lasting<RequestTables>();
  Lock Guard;
  Tables.flush();
  std::map<Site, Holding> BySite;
  Tables.Displaced.forEach([&](const auto &Made) {
    if (Made.Site == Internal)
      return;
    Holding &Sum = BySite[Made.Site];
    if (Sum.Count += Made.Count; Made.Rival != Internal)
      Sum.Rival = Made.Rival;
    if (Sum.Where == Made.Site)
      return;
    Sum.Kind = model::traitsOf(HandleKind::Request).Id;
    Sum.Where = Made.Site;
    Sum.Description = Made.About.Persistent ? "persistent request" : "request";
    Sum.Description += std::string(" from ") + Made.About.Maker;
    Sum.Fields = {
        {"call", Made.About.Maker}, {"name", ""}, {"description", ""}};
    Sum.Persistent = Made.About.Persistent;
  });
  std::vector<Holding> Result;
  for (auto &[Where, Sum] : BySite)
    Result.push_back(std::move(Sum));
  return Result;
}

uint64_t peakRequests() {
  Lock Guard;
  return lasting<RequestTables>().Peak;
}

void abandonWatches() {
  decltype(RequestTables::Watches) Left;
  {
    Lock Guard;
    std::swap(Left, lasting<RequestTables>().Watches);
  }
  Left.forEach([](uint64_t, const auto &Each) { Each->settle(nullptr); });
}

} // namespace mpilint::runtime
