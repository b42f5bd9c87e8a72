// buffering-hazard: ranks wait for each other unless the library buffers a
// send. A simulated run shows that, and so does one function in which every
// rank sends to its neighbours before it receives from them.

#include "checkers/ranks/Peers.h"
#include "checkers/rules/FactRule.h"

#include "llvm/Support/FormatVariadic.h"

namespace mpilint::rules {
namespace {

/// Every library sends so many bytes eagerly, unless it is told not to.
constexpr int64_t SmallMessage = 64;

class BufferingHazard : public FactRule {
public:
  explicit BufferingHazard(Findings &Out)
      : FactRule(report::Rule::BufferingHazard, Out) {}

  void checkExchanges(Itinerary &Traced, const Exchanges &Traffic) override;
  void finish() override;
  void checkIncident(const Incident &Stall) override;

private:
  struct Suspect {
    Chain Send, Receive;
    std::optional<int64_t> Tag;
    bool Small;
  };

  const Envelope *receiveAfter(Itinerary &Traced, const Exchanges &Traffic,
                               const Envelope &Send) const;

  std::vector<Suspect> Suspects;
  /// The tags with which some function posts a receive, and returns.
  std::set<int64_t> Posted;
};

/// Between the two, a request from elsewhere is completed. That may be the
/// receive that the send needs, and this one its successor.
bool isPostedAgain(Itinerary &Traced, const Envelope &Send,
                   const Envelope &Receive) {
  return !Receive.blocks() &&
         llvm::any_of(Traced.waypoints(), [&](const Waypoint &At) {
           return At.Mpi &&
                  model::communicationOf(*At.Mpi).has(Operand::Requests) &&
                  Traced.mayPrecede(*Send.At, At) &&
                  Traced.mayPrecede(At, *Receive.At) &&
                  Traced.callAt(At).requests().mayBeUnknown();
         });
}

/// The receive that the send needs, if no receive can come before it.
const Envelope *BufferingHazard::receiveAfter(Itinerary &Traced,
                                              const Exchanges &Traffic,
                                              const Envelope &Send) const {
  const Envelope *Found = nullptr;
  for (const Envelope &Other : Traffic.counterpartsOf(Send)) {
    if (!Traced.mayPrecede(*Send.At, *Other.At))
      return nullptr;
    if (!Found && Send.surelyMatches(Other) &&
        formsCycle(*Traced.Names, Send.Peer, Other.Peer))
      Found = &Other;
  }
  // Ranks that do not send before the receive may do so after it.
  if (Found &&
      llvm::any_of(Traffic.counterpartsOf(*Found), [&](const Envelope &Other) {
        return Other.At != Send.At &&
               Traced.mayPrecede(*Found->At, *Other.At) &&
               Traced.guardsOf(*Send.At->In, Send.At->Block).size() >
                   Traced.guardsOf(*Found->At->In, Found->At->Block).size();
      }))
    return nullptr;
  if (!Found || isPostedAgain(Traced, Send, *Found) ||
      llvm::any_of(
          Traced.guardsOf(*Send.At->In, Send.At->Block),
          [&](const Fork &Guard) { return mayOrderRanks(Traced, Guard); }))
    return nullptr;
  return Found;
}

void BufferingHazard::checkExchanges(Itinerary &Traced,
                                     const Exchanges &Traffic) {
  for (const Envelope &One : Traffic.All) {
    const model::Communication &Means = model::communicationOf(*One.At->Mpi);
    if (One.Does == Side::Receive && !One.blocks() &&
        Traffic.counterpartsOf(One).empty() && One.Tag.number())
      Posted.insert(*One.Tag.number());
    if (One.Does != Side::Send || !One.blocks() || Means.Buffered ||
        Means.Synchronous || Means.has(Operand::ReceiveTag))
      continue;
    if (const Envelope *Receive = receiveAfter(Traced, Traffic, One)) {
      std::optional<int64_t> Length = Traced.callAt(*One.At).messageLength();
      Suspects.push_back({Traced.chainOf(*One.At), Traced.chainOf(*Receive->At),
                          One.Tag.number(), Length && *Length <= SmallMessage});
      return;
    }
  }
}

void BufferingHazard::finish() {
  for (const Suspect &Each : Suspects) {
    if (Out.has(Id, Each.Send) || (Each.Tag && Posted.contains(*Each.Tag)))
      continue;
    size_t Parting = partingOf(Each.Send, Each.Receive);
    report::Finding &Found = Out.add(
        Id, Each.Send, Each.Send[Parting],
        "every rank sends before it receives, which hangs unless the library "
        "buffers the message");
    Found.Notes.push_back(
        {Each.Receive[Parting].location(),
         "its peer gets to the receive only after its own send"});
    if (Each.Small)
      Found.Level = report::Severity::Medium;
  }
}

void BufferingHazard::checkIncident(const Incident &Stall) {
  const Party *Loose = llvm::find_if(Stall.Parties, [](const Party &Who) {
    return Who.MayReturnEarly && Who.Sends;
  });
  if (Loose == Stall.Parties.end())
    Loose = llvm::find_if(Stall.Parties,
                          [](const Party &Who) { return Who.MayReturnEarly; });
  if (Stall.Is != Incident::Cycle || Loose == Stall.Parties.end() ||
      llvm::any_of(Stall.Parties,
                   [&](const Party &Who) { return Out.has(Id, Who.Start); }))
    return;
  Out.describeCycle(
      Out.add(Id, *Loose,
              llvm::formatv("with {0} ranks, this hangs unless the library {1}",
                            Stall.Size,
                            Loose->Sends
                                ? "buffers the message"
                                : "lets a rank leave the collective early")),
      Stall);
}

} // namespace

std::unique_ptr<FactRule> makeBufferingHazard(Findings &Out) {
  return std::make_unique<BufferingHazard>(Out);
}

} // namespace mpilint::rules
