// message-mismatch: the two ends of a message disagree on its items. Both may
// be in one call, in two branches of one function, or anywhere in a simulated
// run. A count of the items in a status may disagree with its transfer too.

#include "checkers/ranks/Branches.h"
#include "checkers/rules/FactRule.h"

#include "llvm/Support/FormatVariadic.h"

namespace mpilint::rules {
namespace {

using llvm::formatv;
using model::Pattern;

/// The count and datatype of one end, by their positions.
struct End {
  std::optional<unsigned> Count, Type;
};

/// Whether one count is the other, multiplied by the communicator's size.
bool isTimesSize(const MpiCall &Call, const Value &Total, const Value &Share) {
  Terms *Names = Call.Owner.Names;
  if (!Names)
    return false;
  TermId Each = Names->of(Share), On = Names->of(Call.scope());
  auto IsSize = [&](TermId Id) {
    return (*Names)[Id].Is == TermKind::Size && (*Names)[Id].Left == On;
  };
  const Term &Product = (*Names)[Total.Term];
  return Names->isExact(Each) && Names->isExact(On) &&
         (IsSize(Total.Term)
              ? Share.number() == 1
              : Product.Op == facts::Operator::Multiply &&
                    ((IsSize(Product.Left) && Product.Right == Each) ||
                     (IsSize(Product.Right) && Product.Left == Each)));
}

std::optional<Complaint> compareEnds(const MpiCall &Call, End From, End To,
                                     bool MayBeShorter) {
  auto First =
      From.Type ? Call.typeOf(Call.argument(*From.Type)) : std::nullopt;
  auto Second = To.Type ? Call.typeOf(Call.argument(*To.Type)) : std::nullopt;
  if (!First || !Second)
    return std::nullopt;
  auto CountOf = [&](End Own) {
    return Own.Count ? Call.argument(*Own.Count).number() : std::nullopt;
  };
  std::optional<int64_t> Sent = CountOf(From), Wanted = CountOf(To);
  if (!Sent || !Wanted) {
    const model::Datatype &A = *First->Runs[0].Item, &B = *Second->Runs[0].Item;
    if (!MayBeShorter && From.Count && To.Count &&
        First->Runs[0].Item == Second->Runs[0].Item && !First->Derived &&
        !Second->Derived)
      for (auto [Own, Other] : {std::pair(From, To), std::pair(To, From)})
        if (isTimesSize(Call, Call.argument(*Own.Count),
                        Call.argument(*Other.Count)))
          return Complaint{nameOf("count", Call, *Own.Count) +
                               " is that of all ranks together, but the call "
                               "takes that of one",
                           {*Own.Count}};
    if (Sent == 0 || Wanted == 0 || A.Bytes == 1 || B.Bytes == 1 ||
        areAlike(A, B))
      return std::nullopt;
    return Complaint{
        formatv("the data is sent as {0}, but received as {1}", A.Name, B.Name),
        {*From.Type, *To.Type}};
  }
  auto A = signatureOf(*First, *Sent), B = signatureOf(*Second, *Wanted);
  Agreement Fit = A && B ? compare(*A, *B) : Agreement::Same;
  if (Fit == Agreement::Same || (Fit == Agreement::Shorter && MayBeShorter))
    return std::nullopt;
  return Complaint{formatv("the data is sent as {0}, but received as {1}",
                           spell(*A), spell(*B)),
                   {*From.Type, *To.Type, *From.Count, *To.Count}};
}

bool countsItemsOfStatus(const model::Call &Mpi) {
  const model::Communication &Means = model::communicationOf(Mpi);
  std::optional<unsigned> Count = Means.find(Operand::Count);
  return Means.has(Operand::Status) && Means.has(Operand::ReceiveType) &&
         Count && Mpi.Parameters[*Count].Use == model::Role::Output;
}

/// The calls whose status it may be. Null stands for any other.
llvm::SmallVector<const Waypoint *> transfersBehind(Itinerary &Traced,
                                                    const Value &Status) {
  llvm::SmallVector<const Waypoint *> All;
  Traced.Names->forEachOrigin(Status.Term, [&](TermId Origin) {
    const Waypoint *At = Traced.sourceOf((*Traced.Names)[Origin]);
    if (At && model::communicationOf(*At->Mpi).has(Operand::Requests))
      At = Traced.makerOf(Traced.callAt(*At).requests());
    All.push_back(At);
  });
  return All;
}

/// A count in that datatype is not the number of the items that it moved.
bool hasOtherWidth(const MpiCall &Transfer, const model::Datatype &Counted) {
  const model::Datatype *Moved =
      predefinedTypeOf(Transfer[Operand::ReceiveType]);
  if (!Moved || Moved->First || Moved->Class == model::TypeClass::Complex ||
      Moved->Bytes == Counted.Bytes)
    return false;
  if (Moved->Bytes > 1)
    return true;
  // Bytes may be counted as what they make up.
  const link::Database &Linked = Transfer.Owner.Code.Linked;
  const facts::Type *Held =
      Linked.findType(Transfer[Operand::ReceiveBuffer].Pointee,
                      Linked.unitOf(*Transfer.In.Code));
  return Held && Held->Members.empty() && Held->Size > 1 &&
         Held->Size != Counted.Bytes;
}

/// A transfer whose status the call surely miscounts.
const Waypoint *findMiscounted(Itinerary &Traced, const Waypoint &Count,
                               const model::Datatype &Counted) {
  auto Transfers =
      transfersBehind(Traced, Traced.callAt(Count).item(Operand::Status, 0));
  auto IsWrong = [&](const Waypoint *Each) {
    return Each && hasOtherWidth(Traced.callAt(*Each), Counted);
  };
  // Otherwise a test may keep the wrong ones from getting there.
  bool AllAreWrong = llvm::all_of(Transfers, IsWrong);
  const auto *Found = llvm::find_if(Transfers, [&](const Waypoint *Each) {
    return IsWrong(Each) &&
           (AllAreWrong ||
            (Each->In == Count.In &&
             alwaysFollows(*Count.In->Shape, Each->Block, Count.Block) &&
             llvm::none_of(Transfers, [&](const Waypoint *Later) {
               return Later && Traced.mayPrecede(*Each, *Later) &&
                      Traced.mayPrecede(*Later, Count);
             })));
  });
  return Found == Transfers.end() ? nullptr : *Found;
}

bool haveOtherItems(Itinerary &Traced, const Envelope &Send,
                    const Envelope &Receive) {
  return Send.Type && Receive.Type && Send.Type->Bytes != 1 &&
         Receive.Type->Bytes != 1 && !Send.Type->First &&
         !Receive.Type->First && !areAlike(*Send.Type, *Receive.Type) &&
         Traced.callAt(*Send.At)[Operand::SendCount].number() != 0;
}

constexpr const char *OtherItemsText =
    "the message is sent as {0}, but received as {1}";
constexpr const char *TooLongText =
    "the message has {0}, but the receive has room for only {1}";

class MessageMismatch : public FactRule {
public:
  explicit MessageMismatch(Findings &Out)
      : FactRule(report::Rule::MessageMismatch, Out) {}

  std::optional<Complaint> checkCall(const MpiCall &Call,
                                     const Situation &Given) override;
  void checkFunction(Itinerary &Traced) override;
  void checkExchanges(Itinerary &Traced, const Exchanges &Traffic) override;
  void checkIncident(const Incident &Misfit) override;
  void finishAfterRuns() override;

private:
  struct Pair {
    Chain Send, Receive;
    std::string Message;
  };

  void warn(const Pair &Ends);

  std::vector<Pair> Truncated;
  /// Then the program may expect a truncation, and handle it.
  bool SetsErrorHandler = false;
};

std::optional<Complaint> MessageMismatch::checkCall(const MpiCall &Call,
                                                    const Situation &Given) {
  llvm::ArrayRef<model::Buffer> Buffers =
      model::requirementsOf(Call.Model).Buffers;
  if (Call.has(Operand::TargetType) && Buffers.size() == 1) {
    End Origin{Buffers[0].Count, Buffers[0].Type};
    End Target{Call.Means.find(Operand::TargetCount),
               Call.Means.find(Operand::TargetType)};
    if (Buffers[0].Written)
      std::swap(Origin, Target);
    return compareEnds(Call, Origin, Target, /*MayBeShorter=*/true);
  }
  // Each group of an intercommunicator may have a call of its own.
  unsigned Shapes = Call.shapesOf(Call.scope());
  bool MayJoinGroups =
      Shapes == model::InterShape ||
      ((Shapes & model::InterShape) && Given.DependsOnRank && !Given.Root);
  // Each rank, or the root, is among those that it sends to.
  if (Buffers.size() != 2 || Buffers[0].Type == Buffers[1].Type ||
      Call.Means.Moves == Pattern::None ||
      Call.Means.Moves == Pattern::Neighbors ||
      (Call.has(Operand::Root) && !Given.Root) || MayJoinGroups ||
      llvm::any_of(Buffers, [&](const model::Buffer &Each) {
        return Each.MayBeInPlace &&
               Call.argument(Each.Address).is(model::ConstantClass::InPlace);
      }))
    return std::nullopt;
  return compareEnds(Call, {Buffers[0].Count, Buffers[0].Type},
                     {Buffers[1].Count, Buffers[1].Type},
                     /*MayBeShorter=*/false);
}

void MessageMismatch::checkFunction(Itinerary &Traced) {
  for (const Waypoint &At : Traced.waypoints()) {
    SetsErrorHandler |=
        At.Mpi && model::communicationOf(*At.Mpi).has(Operand::ErrorHandler);
    if (!At.Mpi || !countsItemsOfStatus(*At.Mpi))
      continue;
    MpiCall Call = Traced.callAt(At);
    const model::Datatype *Counted =
        predefinedTypeOf(Call[Operand::ReceiveType]);
    if (!Counted || Counted->Bytes == 1 || Counted->First)
      continue;
    const Waypoint *Transfer = findMiscounted(Traced, At, *Counted);
    Chain Calls = Traced.chainOf(At);
    if (!Transfer || Out.has(Id, Calls))
      continue;
    const model::Datatype &Moved =
        *predefinedTypeOf(Traced.callAt(*Transfer)[Operand::ReceiveType]);
    report::Finding &Found = Out.add(
        Id, Calls, Calls.front(),
        formatv("the items are counted as {0}, but were transferred as {1}",
                Counted->Name, Moved.Name));
    Found.Notes.push_back({Traced.chainOf(*Transfer).front().location(),
                           "the status is that of this transfer"});
    if (Moved.isRaw())
      Found.Level = report::Severity::Medium;
  }
}

void MessageMismatch::checkExchanges(Itinerary &Traced,
                                     const Exchanges &Traffic) {
  if (llvm::any_of(Traced.waypoints(), [&](const Waypoint &At) {
        return !At.Mpi && (Out.All.Does.of(*At.In->Code, *At.Step) &
                           (link::Transfers | link::MayCommunicateUnseen));
      }))
    return;
  for (const Envelope &Receive : Traffic.All) {
    auto Sends = Traffic.counterpartsOf(Receive);
    if (Receive.Does != Side::Receive || !llvm::hasSingleElement(Sends))
      continue;
    // One after the other, they may be a request and its reply.
    const Envelope &Send = *Sends.begin();
    if (!llvm::hasSingleElement(Traffic.counterpartsOf(Send)) ||
        !Send.surelyMatches(Receive) || Send.At == Receive.At ||
        Traced.mayPrecede(*Send.At, *Receive.At) ||
        Traced.mayPrecede(*Receive.At, *Send.At) ||
        llvm::none_of(Traced.guardsOf(*Send.At->In, Send.At->Block),
                      [&](const Fork &Guard) {
                        return Traced.Names->dependsOn(
                            Traced.conditionOf(Guard).Term,
                            [](const Term &Own) {
                              return Own.Is == TermKind::Rank;
                            });
                      }))
      continue;
    Pair Ends{Traced.chainOf(*Send.At), Traced.chainOf(*Receive.At)};
    auto Sent = Traced.callAt(*Send.At).signatureOf(Side::Send);
    auto Room = Traced.callAt(*Receive.At).signatureOf(Side::Receive);
    if (haveOtherItems(Traced, Send, Receive)) {
      Ends.Message =
          formatv(OtherItemsText, Send.Type->Name, Receive.Type->Name);
      warn(Ends);
    } else if (Sent && Room && compare(*Sent, *Room) == Agreement::Longer) {
      Ends.Message = formatv(TooLongText, spell(*Sent), spell(*Room));
      Truncated.push_back(std::move(Ends));
    }
  }
}

void MessageMismatch::warn(const Pair &Ends) {
  if (Out.has(Id, Ends.Receive))
    return;
  report::Finding &Found =
      Out.add(Id, Ends.Receive, Ends.Receive.front(), Ends.Message);
  Found.Notes.push_back({Ends.Send.front().location(), "it is sent here"});
  Found.Echoes.push_back(Ends.Send.front().location());
}

void MessageMismatch::finishAfterRuns() {
  if (!SetsErrorHandler)
    for (const Pair &Ends : Truncated)
      warn(Ends);
}

void MessageMismatch::checkIncident(const Incident &Misfit) {
  if ((Misfit.Is != Incident::OtherItems && Misfit.Is != Incident::TooLong) ||
      Out.has(Id, Misfit.Parties[0].Start))
    return;
  const Party &Receiver = Misfit.Parties[0];
  Party Sender = Misfit.Parties[1];
  report::Finding &Found = Out.add(
      Id, Receiver,
      formatv(Misfit.Is == Incident::TooLong ? TooLongText : OtherItemsText,
              Sender.Detail, Receiver.Detail));
  Found.Notes.push_back(
      {Out.placeOf(Sender).location(),
       formatv("with {0} ranks, rank {1} sends it here to rank {2}",
               Misfit.Size, Sender.Rank, Receiver.Rank)});
  for (const StmtIn &Each : Sender.Start)
    Found.Echoes.push_back(Each.location());
  Sender.Awaits = Receiver.Rank;
  Out.draw(Found, Sender, "sends " + Sender.Detail);
  Out.draw(Found, Receiver, "receives " + Receiver.Detail);
}

} // namespace

std::unique_ptr<FactRule> makeMessageMismatch(Findings &Out) {
  return std::make_unique<MessageMismatch>(Out);
}

} // namespace mpilint::rules
