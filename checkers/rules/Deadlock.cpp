// deadlock: ranks wait for each other in a cycle that no library can end. A
// simulated run shows that, and so does one function in which every rank of a
// ring waits for a message before it sends the same.

#include "checkers/ranks/Peers.h"
#include "checkers/rules/FactRule.h"

#include "llvm/Support/FormatVariadic.h"

namespace mpilint::rules {
namespace {

/// The call that blocks until the receive is complete.
const Waypoint *waitFor(Itinerary &Traced, const Envelope &Receive) {
  if (Receive.blocks())
    return Receive.At;
  if (model::communicationOf(*Receive.At->Mpi).Persistent)
    return nullptr;
  for (const Waypoint &At : Traced.waypoints())
    if (At.Mpi && At.Mpi->find(model::Role::Completes) &&
        Traced.mayPrecede(*Receive.At, At) &&
        Traced.makerOf(Traced.callAt(At).requests()) == Receive.At)
      return &At;
  return nullptr;
}

/// No rank gets to the send without the wait.
bool allWaitFirst(Itinerary &Traced, const Exchanges &Traffic,
                  const Envelope &Receive, const Waypoint &Wait,
                  const Envelope &Send) {
  // A table of whom to receive from may describe a pipeline. One of whom to ask
  // does not, since all ranks ask at once.
  bool IsReply = llvm::any_of(Traffic.All, [&](const Envelope &Question) {
    return Question.Does == Side::Send &&
           Traced.Names->areEqual(Question.Peer, Receive.Peer) &&
           Traced.mayPrecede(*Question.At, Wait) &&
           !Traffic.counterpartsOf(Question).empty();
  });
  llvm::ArrayRef<Fork> OfSend = Traced.guardsOf(*Send.At->In, Send.At->Block);
  auto IsHarmless = [&](const Fork &Guard) {
    const Terms &Names = *Traced.Names;
    const Term &Test = Names[Traced.conditionOf(Guard).Term];
    if (llvm::is_contained(OfSend, Guard))
      return !mayOrderRanks(Traced, Guard);
    return IsReply && Test.Number == AnyOffset &&
           Names.dependsOn(Test.Right, [&](const Term &Own) {
             return Own == Names[Receive.Peer.Term];
           });
  };
  return llvm::all_of(Traced.guardsOf(*Wait.In, Wait.Block), IsHarmless) &&
         llvm::all_of(Traced.guardsOf(*Receive.At->In, Receive.At->Block),
                      IsHarmless);
}

class Deadlock : public FactRule {
public:
  explicit Deadlock(Findings &Out) : FactRule(report::Rule::Deadlock, Out) {}

  void checkExchanges(Itinerary &Traced, const Exchanges &Traffic) override;
  void checkIncident(const Incident &Stall) override;
  void finishAfterRuns() override;

private:
  struct Suspect {
    Chain Receive, Wait, Send;
    StmtIn Chooser;
    TagSet Tags;
  };

  std::vector<Suspect> Suspects;
  /// Any other send with a suspect's tag may set its ring going.
  std::vector<std::pair<StmtIn, TagSet>> Sends;
};

void Deadlock::checkExchanges(Itinerary &Traced, const Exchanges &Traffic) {
  const Terms &Names = *Traced.Names;
  for (const Envelope &One : Traffic.All) {
    if (One.Does == Side::Send && Names[One.Tag.Term].Is != TermKind::Parameter)
      Sends.emplace_back(One.chooser(Traced), One.Tags);
    auto Counterparts = Traffic.counterpartsOf(One);
    if (One.Does != Side::Receive || !One.Tag.number() ||
        !wrapsAround(Names, One.Peer) || !llvm::hasSingleElement(Counterparts))
      continue;
    const Envelope &Send = *Counterparts.begin();
    const Waypoint *Wait = waitFor(Traced, One);
    if (Wait && !Traffic.Cancels &&
        llvm::none_of(
            Traced.chainOf(*Wait),
            [](const StmtIn &Each) { return Each.Step->BySomeThreads; }) &&
        Send.surelyMatches(One) && wrapsAround(Names, Send.Peer) &&
        Traced.mayPrecede(*Wait, *Send.At) &&
        allWaitFirst(Traced, Traffic, One, *Wait, Send))
      Suspects.push_back({Traced.chainOf(*One.At), Traced.chainOf(*Wait),
                          Traced.chainOf(*Send.At), Send.chooser(Traced),
                          One.Tags});
  }
}

void Deadlock::checkIncident(const Incident &Stall) {
  if (Stall.Is != Incident::Cycle ||
      llvm::any_of(Stall.Parties,
                   [](const Party &Who) { return Who.MayReturnEarly; }))
    return;
  const Party &First = *llvm::find_if(
      Stall.Parties, [](const Party &Who) { return !Who.Mpi->Collective; });
  std::string Why =
      Stall.Parties.size() == 1
          ? llvm::formatv("rank {0} waits for itself", First.Rank).str()
          : llvm::formatv("{0} ranks wait for each other", Stall.Parties.size())
                .str();
  Out.describeCycle(
      Out.add(Id, First,
              llvm::formatv("with {0} ranks, this call never completes: {1}",
                            Stall.Size, Why)),
      Stall);
}

void Deadlock::finishAfterRuns() {
  for (const Suspect &Each : Suspects) {
    if (Out.All.Linked.view() != link::View::Whole ||
        Out.has(Id, Each.Receive) ||
        llvm::any_of(Sends, [&](const auto &Other) {
          return Other.first != Each.Chooser &&
                 Other.second.mayOverlap(Each.Tags);
        }))
      continue;
    size_t Parting = partingOf(Each.Receive, Each.Send);
    report::Finding &Found =
        Out.add(Id, Each.Receive, Each.Receive[Parting],
                "this receive never completes: every rank waits for the "
                "message before it sends its own");
    if (Each.Wait != Each.Receive)
      Found.Notes.push_back(
          {Each.Wait[partingOf(Each.Wait, Each.Send)].location(),
           "each rank waits for it here"});
    Found.Notes.push_back(
        {Each.Send[Parting].location(),
         "its peer gets to the send only after its own wait"});
  }
}

} // namespace

std::unique_ptr<FactRule> makeDeadlock(Findings &Out) {
  return std::make_unique<Deadlock>(Out);
}

} // namespace mpilint::rules
