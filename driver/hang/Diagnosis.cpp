#include "driver/hang/Diagnosis.h"

#include "driver/hang/Positions.h"

using namespace llvm;

namespace mpilint::driver::hang {
namespace {

using report::Finding;
using report::Rule;

constexpr size_t MaxVariants = 4, MaxNearMisses = 3, MaxCycleShown = 8;

/// A flush waits for whichever of the rank's messages have no receive.
void spellOutBuffers(Job &Hung, Traffic &Messages) {
  for (auto &[Rank, Own] : Hung.Ranks)
    for (Wait &In : Own.Waits) {
      if (In.Operations.size() != 1 || In.Operations[0].Kind != Need::Buffer)
        continue;
      In.Operations.clear();
      for (const Count &Each : Own.Sent) {
        Operation Send{.Kind = Need::Send,
                       .Text = formatv("to rank {0} with tag {1}",
                                       Each.Key.Peer, Each.Key.Tag),
                       .Call = "send",
                       .Stack = Each.Stack,
                       .Message = Each.Key};
        if (Each.Key.Channel && Messages.isUnmatched(Rank, Send))
          In.Operations.push_back(std::move(Send));
      }
    }
}

Finding findingAt(const Standing &Own, uint64_t StackId, Rule Id,
                  std::string Message) {
  Frame At = Own.frameOf(StackId);
  return {Id, At.Where, std::move(Message), At.Function,
          stackNotes(Own, StackId)};
}

/// One wait serves many requests, so the call that made this one says more.
uint64_t stackOf(const Blockage &Each) {
  return Each.Needed->Stack ? Each.Needed->Stack : Each.In->Stack;
}

void noteCreation(const Standing &Own, uint64_t TeamId, Finding &Found) {
  auto On = std::ranges::find(Own.Teams, TeamId, &Team::Id);
  if (On != Own.Teams.end() && On->Stack)
    Found.Notes.push_back(
        {Own.frameOf(On->Stack).Where, On->Name + " is created here"});
}

std::string cycleText(ArrayRef<Blockage> Steps) {
  std::string Text;
  for (auto [Index, Each] : enumerate(Steps))
    if (Steps.size() <= MaxCycleShown || Index < MaxCycleShown / 2 ||
        Index + 1 == Steps.size())
      Text += itostr(Each.Own->Rank) + " -> ";
    else if (Index == MaxCycleShown / 2)
      Text += "... -> ";
  return Text + itostr(Steps.front().Own->Rank);
}

report::Lane laneOf(const Blockage &Each, std::optional<unsigned> Peer) {
  return {unsigned(Each.Own->Rank), Each.Own->frameOf(stackOf(Each)).Where,
          "waits in " + operationText(*Each.In, *Each.Needed), Peer};
}

class Examiner {
public:
  Examiner(const Job &Hung, Traffic &Messages)
      : Hung(Hung), Messages(Messages), Teams(Hung),
        Graph(Hung, Messages, Teams) {}

  /// Each kind of cause can bring about those after it.
  Diagnosis examine() {
    std::optional<Finding> Found = disagreement();
    if (!Found)
      Found = forsakenWait(/*Doubtful=*/false);
    if (!Found)
      Found = deadlock();
    if (!Found)
      Found = forsakenWait(/*Doubtful=*/true);
    if (!Found)
      Found = stalledFinalization();
    std::vector<report::Note> Positions =
        positionNotes(Hung, Graph.blockages(), Involved);
    if (!Found)
      return {std::nullopt, std::move(Positions)};
    for (report::Note &Each : Positions) {
      if (Each.Where.File.empty())
        Each.Where = Found->Where;
      Found->Notes.push_back(std::move(Each));
    }
    return {std::move(Found)};
  }

private:
  /// Libraries let many mismatches pass, so one counts only if a rank waits in
  /// it, or is stuck in a later turn.
  std::optional<Finding> disagreement() {
    DenseSet<const Operation *> Stuck;
    for (const Blockage &Each : Graph.blockages())
      if (Each.Stuck)
        Stuck.insert(Each.Needed);
    std::map<uint64_t, std::map<uint64_t, std::vector<Variant>>> ByTeam;
    for (const auto &[Rank, Own] : Hung.Ranks)
      for (const Wait &In : Own.Waits)
        for (const Operation &Each : In.Operations) {
          if (Each.Kind != Need::Collective || !In.isLong())
            continue;
          auto [Entry, IsNew] = ByTeam.try_emplace(Each.Team);
          auto &Turns = Entry->second;
          if (IsNew)
            Turns = disagreementsOf(Teams.of(Each.Team));
          if (Turns.contains(Each.Turn) ||
              (Stuck.contains(&Each) && !Turns.empty() &&
               Turns.begin()->first < Each.Turn))
            return mismatch(Turns.begin()->first, Turns.begin()->second);
        }
    return std::nullopt;
  }

  static Finding mismatch(uint64_t Number, ArrayRef<Variant> Variants) {
    auto TextOf = [](const Variant &Each) {
      return Each.Text + " on " + ranksText(Each.Ranks);
    };
    const Variant &Odd = Variants.front();
    Finding Found = findingAt(
        *Odd.First.Own, Odd.Taken->Stack, Rule::CollectiveMismatch,
        formatv("collective {0} on {1} is {2}, but {3}", Number,
                Odd.First.View->Name, TextOf(Odd), TextOf(Variants.back())));
    for (const Variant &Each :
         reverse(Variants.drop_front().take_back(MaxVariants)))
      Found.Notes.push_back(
          {Each.First.Own->frameOf(Each.Taken->Stack).Where, TextOf(Each)});
    for (const Variant &Each : Variants.take_front(MaxVariants))
      Found.Lanes.push_back({unsigned(Each.First.Own->Rank),
                             Each.First.Own->frameOf(Each.Taken->Stack).Where,
                             TextOf(Each)});
    noteCreation(*Odd.First.Own, Odd.First.View->Id, Found);
    return Found;
  }

  /// A lost send may have been buffered, and a thread that waits for its own
  /// rank may only be held up by another thread.
  static bool mayNotBeCause(const Blockage &Each) {
    return Each.Needed->Kind == Need::Send ||
           (Each.Own->Waits.size() > 1 &&
            Each.Needed->Kind != Need::Collective &&
            Each.Needed->Message.Peer == Each.Own->Rank);
  }

  std::optional<Finding> forsakenWait(bool Doubtful) {
    for (const Blockage &Each : Graph.blockages())
      if (Each.Stuck && Each.Forsaken && mayNotBeCause(Each) == Doubtful) {
        Involved = {Each};
        return forsaken(Each);
      }
    return std::nullopt;
  }

  std::string whoIsGone(const Blockage &Cause) {
    const Operation &Needed = *Cause.Needed;
    std::vector<int> Gone;
    if (Needed.Kind == Need::Collective) {
      for (Member Each : Teams.of(Needed.Team).Members)
        if (Each.turns() < Needed.Turn && Each.Own->hasFinished())
          Gone.push_back(Each.Own->Rank);
    } else if (Needed.Kind == Need::Lock) {
      return "a rank that holds the lock is in MPI_Finalize";
    } else if (Needed.Message.Peer == Any) {
      return "every other member is in MPI_Finalize";
    } else if (Needed.Message.Peer == Cause.Own->Rank) {
      return "the rank waits for itself";
    } else {
      Gone.push_back(Needed.Message.Peer);
    }
    sort(Gone);
    return ranksText(Gone) + (Gone.size() == 1 ? " is" : " are") +
           " in MPI_Finalize";
  }

  Finding forsaken(const Blockage &Cause) {
    const Operation &Needed = *Cause.Needed;
    std::pair Verdict(Rule::Deadlock, "never ends");
    if (Needed.Kind == Need::Send)
      Verdict = {Rule::UnmatchedSend, "is never received"};
    else if (Needed.Kind == Need::Receive || Needed.Kind == Need::Probe)
      Verdict = {Rule::UnmatchedRecv, "is never matched"};
    else if (Needed.Kind == Need::Collective)
      Verdict = {Rule::CollectiveMismatch, "is not made by every member"};
    Finding Found =
        findingAt(*Cause.Own, stackOf(Cause), Verdict.first,
                  formatv("rank {0}'s {1} {2}: {3}", Cause.Own->Rank,
                          operationText(*Cause.In, Needed), Verdict.second,
                          whoIsGone(Cause)));
    bool HasPeer = Needed.Kind != Need::Collective &&
                   Needed.Kind != Need::Lock && Needed.Message.Peer >= 0;
    Found.Lanes = {
        laneOf(Cause, HasPeer ? std::optional<unsigned>(Needed.Message.Peer)
                              : std::nullopt)};
    if (HasPeer && Needed.Message.Peer != Cause.Own->Rank)
      Found.Lanes.push_back(
          {unsigned(Needed.Message.Peer), {}, "is in MPI_Finalize"});
    noteCreation(*Cause.Own, Needed.Team, Found);
    noteNearMisses(Cause, Found);
    return Found;
  }

  /// A wrong tag or communicator leaves a message where a receive starves.
  void noteNearMisses(const Blockage &Cause, Finding &Found) const {
    const Operation &Needed = *Cause.Needed;
    if (Needed.Kind != Need::Receive && Needed.Kind != Need::Probe)
      return;
    size_t Said = 0;
    for (auto Each : Messages.unreceivedBy(Cause.Own->Rank)) {
      auto Sender = Hung.Ranks.find(Each.Sender);
      if (Sender == Hung.Ranks.end() || !Each.Stack || Said++ >= MaxNearMisses)
        continue;
      Found.Notes.push_back(
          {Sender->second.frameOf(Each.Stack).Where,
           formatv("rank {0} has no receive for this message from rank {1} "
                   "with tag {2}{3}",
                   Cause.Own->Rank, Each.Sender, Each.Tag,
                   Each.Channel == Needed.Message.Channel
                       ? ""
                       : " on another communicator")});
    }
  }

  std::optional<Finding> deadlock() {
    Involved = Graph.cycle();
    if (Involved.empty())
      return std::nullopt;
    const Blockage &First = Involved.front();
    Finding Found = findingAt(*First.Own, stackOf(First), Rule::Deadlock,
                              formatv("{0} ranks wait for each other: {1}",
                                      Involved.size(), cycleText(Involved)));
    for (auto [Index, Each] :
         enumerate(ArrayRef(Involved).take_front(MaxCycleShown)))
      Found.Lanes.push_back(
          laneOf(Each, Involved[(Index + 1) % Involved.size()].Own->Rank));
    for (const Blockage &Each : ArrayRef(Involved).take_front(2))
      noteNearMisses(Each, Found);
    return Found;
  }

  /// A collective that the library let pass can jam those of MPI_Finalize.
  std::optional<Finding> stalledFinalization() {
    const Roster &World = Teams.of(WorldId);
    auto HasStalled = [](Member Each) { return Each.Own->hasLongFinished(); };
    if (World.HasOthers || !all_of(World.Members, HasStalled))
      return std::nullopt;
    if (auto Turns = disagreementsOf(World); !Turns.empty())
      return mismatch(Turns.begin()->first, Turns.begin()->second);
    // Members ascend by turns.
    uint64_t Common = World.Members.front().turns();
    auto Ahead =
        std::ranges::upper_bound(World.Members, Common, {}, &Member::turns);
    if (Ahead == World.Members.end() || Ahead->View->Latest.empty())
      return std::nullopt;
    ArrayRef<Turn> Kept = Ahead->View->Latest;
    ArrayRef<Turn> Surplus = Kept.take_back(Ahead->turns() - Common);
    Operation Needed{.Kind = Need::Collective,
                     .Call = Surplus.front().Call,
                     .Stack = Surplus.front().Stack,
                     .Team = WorldId,
                     .Turn = Ahead->turns() - Surplus.size() + 1};
    Needed.Text =
        formatv("as collective {0} on {1}", Needed.Turn, Ahead->View->Name);
    return forsaken({Ahead->Own, &Ahead->Own->Waits.front(), &Needed});
  }

  const Job &Hung;
  Traffic &Messages;
  Rosters Teams;
  WaitGraph Graph;
  /// The waits that the finding is about.
  std::vector<Blockage> Involved;
};

} // namespace

Diagnosis diagnose(Job Hung) {
  Traffic Messages(Hung);
  spellOutBuffers(Hung, Messages);
  return Examiner(Hung, Messages).examine();
}

} // namespace mpilint::driver::hang
