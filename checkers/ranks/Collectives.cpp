#include "checkers/ranks/Collectives.h"

#include "checkers/link/Linkage.h"

namespace mpilint::ranks {
namespace {

/// Past this, a summary has each kind of call once, and no order.
constexpr size_t LongestSequence = 12;
constexpr size_t MostKinds = 32;

Gathering gatheringOf(Itinerary &Traced, const Waypoint &At) {
  MpiCall Call = Traced.callAt(At);
  Gathering Own{.Mpi = At.Mpi,
                .On = Traced.scopeOf(Call.scope()),
                .Calls = Traced.chainOf(At),
                .At = &At};
  // A release takes the handle's address.
  if (auto Freed = At.Mpi->find(model::Role::Releases))
    Own.On = Traced.scopeOf(
        Traced.Mem.load(Call.argument(*Freed), Call.handleSize()));
  // With its request kept for later, other ranks may join it from anywhere.
  if (std::optional<unsigned> Position = Call.Means.find(Operand::NewRequest);
      Position &&
      (link::homeIn(*At.In->Code, At.Step->Arguments[*Position].Value) ||
       Traced.homeAt(Call.argument(*Position)))) {
    Own.Doubtful = true;
    Own.Once = false;
  }
  Own.Stated = stanceOf(Call, /*AtRoot=*/std::nullopt);
  return Own;
}

/// Most calls take the way to the block: the other is short and leaves the
/// function, or is for one rank alone.
bool isUsualWay(Itinerary &Traced, const Fork &Guard, const Waypoint &At) {
  const link::Outline &Shape = *Guard.In->Shape;
  if (Shape.LoopOf[Guard.Block] == Guard.Block ||
      Traced.Names->dependsOn(
          Traced.conditionOf(Guard).Term,
          [](const Term &Own) { return Own.Is == TermKind::Size; }))
    return true;
  BlockId Meets = Shape.Meets[Guard.Block],
          Wanted = *Traced.blockIn(*Guard.In, At);
  llvm::BitVector Own, Other;
  for (BlockId Next : Guard.block().Successors)
    if (llvm::BitVector Side =
            link::reachedBefore(*Guard.In->Code, Next, Meets);
        Side.test(Wanted))
      Own = Side;
    else
      Other = Side;
  return Other.empty() ||
         (Other.count() < Own.count() &&
          (Meets == NoBlock ||
           Guard.In->Code->Blocks[Meets].Exit == facts::ExitKind::Return) &&
          Other.any());
}

} // namespace

Scope Collectives::substitute(Itinerary &Traced, const Waypoint &At,
                              const Scope &Own) {
  if (!Own.Way)
    return {Own.Is};
  Traced.goTo(At);
  return Traced.scopeOf(
      Traced.follow(*Own.Way, *At.In, *At.Step,
                    Traced.Code.Linked.unitOf(*At.In->Code).HandleSize));
}

void Collectives::addCallee(Itinerary &Traced, const Waypoint &At,
                            std::vector<Gathering> &All) {
  const link::Traits &Does = Traced.Code.All.Does;
  Chain Calls = Traced.chainOf(At);
  auto Known = Summaries.find(At.Callee);
  if (Known == Summaries.end()) {
    if (At.Callee
            ? Does.has(*At.Callee, link::Unites | link::MayCommunicateUnseen)
            : Traced.traitsOf({At.In->Code, At.Step}) &
                  (link::Unites | link::MayCommunicateUnseen))
      All.push_back({.Calls = Calls, .Once = false, .At = &At});
    return;
  }
  Traced.goTo(At);
  uint64_t Constants = 0;
  for (auto [Index, Given] :
       llvm::enumerate(llvm::ArrayRef(At.Step->Arguments).take_front(64)))
    Constants |= uint64_t(Traced.evaluate(*At.In, Given.Value).isConstant())
                 << Index;
  // It may be another overrider that runs.
  bool Sole = !At.Step->Virtual && At.In->Code->calleeOf(*At.Step);
  for (Gathering Each : Known->second) {
    Each.On = substitute(Traced, At, Each.On);
    Each.Calls.insert(Each.Calls.begin(), Calls.begin(), Calls.end());
    Each.At = &At;
    Each.Once &= Sole;
    Each.Doubtful |=
        !Sole && Traced.Code.Linked.targetsOf(*At.In->Code, *At.Step)
                         .Definitions.size() > 1;
    // The constant may say that it is not to be made.
    if (std::exchange(Each.Switches, 0) & Constants)
      Each.On = {};
    if (Each.On.Is != Scope::Self)
      All.push_back(std::move(Each));
  }
}

void Collectives::summarize(Divergence &Values, llvm::ArrayRef<Gathering> All) {
  Itinerary &Traced = Values.Traced;
  std::vector<Gathering> Summary;
  for (Gathering Each : All) {
    if (Traced.Code.Shapes.of(Traced.Root)
            .Doomed.test(
                link::locate(Traced.Root, *Each.Calls.front().Step).first))
      continue;
    for (const Fork &Guard : Traced.guardsOf(*Each.At->In, Each.At->Block)) {
      Each.Once = false;
      Each.Doubtful = Each.Doubtful || !isUsualWay(Traced, Guard, *Each.At);
      for (const Clue &Why : Values.of(Traced.conditionOf(Guard)))
        if (Why.Is == Clue::InParameter && Why.Parameter < 64)
          Each.Switches |= uint64_t(1) << Why.Parameter;
    }
    Each.Once &= All.size() <= LongestSequence;
    Each.On.Term = NoTerm;
    Each.At = nullptr;
    if (!Each.Once && llvm::any_of(Summary, [&](const Gathering &Old) {
          return !Old.Once && Old.Doubtful <= Each.Doubtful &&
                 Old.Mpi == Each.Mpi && Old.On.Is == Each.On.Is &&
                 Old.On.Way == Each.On.Way;
        }))
      continue;
    if (Summary.size() == MostKinds) {
      Summary.push_back({.Calls = Each.Calls, .Once = false});
      break;
    }
    Summary.push_back(std::move(Each));
  }
  Summaries[&Traced.Root] = std::move(Summary);
}

std::vector<Gathering> Collectives::of(Divergence &Values) {
  Itinerary &Traced = Values.Traced;
  std::vector<Gathering> All;
  // On the way to a failing exit, a hang is the lesser matter.
  auto GoesOn = [](const Waypoint &At) {
    return !At.In->Shape->Doomed.test(At.Block);
  };
  for (const Waypoint &At : llvm::make_filter_range(Traced.waypoints(), GoesOn))
    if (!At.Mpi)
      addCallee(Traced, At, All);
    else if (model::communicationOf(*At.Mpi).Unites)
      if (Gathering Own = gatheringOf(Traced, At); Own.On.Is != Scope::Self)
        All.push_back(std::move(Own));
  summarize(Values, All);
  return All;
}

} // namespace mpilint::ranks
