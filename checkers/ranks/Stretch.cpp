#include "checkers/ranks/Stretch.h"

namespace mpilint::ranks {

void Stretch::startRound() {
  // Earlier rounds may have read variables before their first store.
  Messages.clear();
  MessageOf.clear();
  Collective = Parents = Started = Cancelled = Touched = {};
}

bool Stretch::run() {
  bool Finished = Unordered::run();
  recordStartedRequests();
  return Finished;
}

void Stretch::record(const Traffic &Seen) {
  auto [Entry, IsNew] = MessageOf.try_emplace(Seen.From, Messages.size());
  if (IsNew)
    return Messages.push_back(Seen);
  Traffic &Known = Messages[Entry->second];
  Known.Communicator.add(Seen.Communicator);
  Known.Peer.add(Seen.Peer);
  Known.Tag.add(Seen.Tag);
}

void Stretch::create(const RankCall &Call) {
  Parents.add(Call[Operand::Communicator]);
  bool MayLeadOutside =
      Call.Means.Does == Meaning::Connect ||
      (Owner.Code.connects() && (Call.Means.Does == Meaning::Bridge ||
                                 Call[Operand::Communicator].mayBeUnknown()));
  const model::Parameter &Formal =
      Call.Model.Parameters[*Call.Means.find(Operand::NewCommunicator)];
  if (Owner.Run || MayLeadOutside || Formal.Use != model::Role::Creates)
    return Call.putHandle(Operand::NewCommunicator, Value::unknown());

  auto [Entry, IsNew] = Communicators.try_emplace(
      {Call.In.Path, &Call.Step}, FirstCreated + Creations.size());
  if (IsNew)
    Creations.push_back({Call.In.Path, &Call.Step});
  Atom Handle = Atom::handle(Kind::Communicator, Entry->second);
  Handle.Many = true;
  Value Result = Handle;
  if (Formal.MayBeNull)
    Result.add(Atom::null(model::HandleKind::Communicator));
  Call.putHandle(Operand::NewCommunicator, Result);
}

void Stretch::openRequest(const RankCall &Call, llvm::ArrayRef<Traffic> Plans) {
  auto [Entry, IsNew] =
      Requests.try_emplace({Call.In.Path, &Call.Step}, Owner.Requests.size());
  if (IsNew)
    Owner.Requests.emplace_back();
  Request &Opened = Owner.Requests[Entry->second];
  Opened.Plans.assign(Plans.begin(), Plans.end());
  Opened.Persistent = Call.Means.Persistent;
  Atom Handle = Atom::handle(Kind::Request, Entry->second);
  Handle.Many = true;
  Call.putHandle(Operand::NewRequest, Handle);
}

void Stretch::callMpi(Visit &Here, const facts::Stmt &Step,
                      const model::Call &Model) {
  RankCall Call(Owner, *Here.In, Step, Model, Write::Weak);
  Here.UsesRequests |= Call.has(Operand::Requests);
  Owner.Live.close(Call);
  Call.giveResult();
  // Its envelope is recorded all the same, since its arguments may yet widen.
  Call.returnError();
  if (Call.answerQuery())
    return;
  Finalizes |= Call.Model.Phase == model::Lifecycle::Finalizes;
  if (Call.Means.Gathers || Call.has(Operand::NewCommunicator))
    Collective.add(Call[Operand::Communicator]);

  llvm::SmallVector<Traffic, 2> Plans = Call.traffic();
  if (!Call.Means.Persistent)
    for (const Traffic &Plan : Plans)
      record(Plan);
  Value Given = Call.requests();
  Touched.add(Given);
  if (Call.Means.Does == Meaning::Cancel)
    Cancelled.add(Given);
  if (Call.Means.Does == Meaning::Start) {
    Started.add(Given);
    for (auto [Id, One] : llvm::enumerate(Owner.Requests))
      if (One.Persistent && llvm::any_of(Given, [Id = Id](const Atom &Handle) {
            return Handle.Is == Kind::Unknown ||
                   (Handle.Is == Kind::Request && Handle.Id == Id);
          })) {
        One.Start = &Call.Step;
        Owner.Mem.forgetRest(One.Buffer);
      }
    Owner.Mem.Work += Owner.Requests.size();
  }

  Call.forgetOutputs();
  if (Call.has(Operand::NewCommunicator))
    create(Call);
  if (Call.has(Operand::NewRequest))
    openRequest(Call, Plans);
}

void Stretch::recordStartedRequests() {
  bool OthersRun = CallsUnseen || Owner.Code.isOpen();
  if (Started.empty() && !OthersRun)
    return;
  llvm::DenseSet<uint32_t> Named;
  for (const Atom &Handle : Started)
    if (Handle.Is == Kind::Request)
      Named.insert(Handle.Id);
  bool StartsAny = !Started.empty() && Started.mayBeUnknown();
  Owner.Mem.Work += Owner.Requests.size();
  for (auto [Id, One] : llvm::enumerate(Owner.Requests))
    if (One.Persistent &&
        (StartsAny || Named.contains(Id) ||
         (OthersRun && Owner.Mem.hasEscaped(Kind::Request, Id))))
      for (const Traffic &Plan : One.Plans)
        record(Plan);
}

} // namespace mpilint::ranks
