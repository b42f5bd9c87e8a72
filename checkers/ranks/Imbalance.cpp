#include "checkers/ranks/Imbalance.h"

#include "checkers/ranks/Branches.h"
#include "checkers/ranks/Shortages.h"

namespace mpilint::ranks {
namespace {

using facts::ExitKind;

bool shareSource(const Clues &A, const Clues &B) {
  return llvm::any_of(A, [&](const Clue &One) {
    return llvm::any_of(B, [&](const Clue &Other) {
      return One.Is == Other.Is && One.Home == Other.Home &&
             One.Parameter == Other.Parameter;
    });
  });
}

using Sequence = llvm::SmallVector<const Gathering *>;

/// Unlike its scope, this tells a communicator from its duplicate. It is NoTerm
/// for a call in a function that was not entered.
TermId handleOf(Itinerary &Traced, const Gathering &Call) {
  return Call.At->Mpi ? Traced.Names->of(Traced.callAt(*Call.At).scope())
                      : NoTerm;
}

/// The call only starts, and nothing waits for it before the next.
bool overlapsNext(Itinerary &Traced, const Sequence &Calls, size_t Place) {
  return model::communicationOf(*Calls[Place]->Mpi).has(Operand::NewRequest) &&
         Place + 1 < Calls.size() &&
         llvm::none_of(Traced.waypoints(), [&](const Waypoint &At) {
           if (!At.Mpi || !Traced.mayPrecede(At, *Calls[Place + 1]->At))
             return false;
           MpiCall Wait = Traced.callAt(At);
           return Wait.Means.Does == Meaning::CompleteAll &&
                  !Wait.has(Operand::Flag) &&
                  Traced.makerOf(Wait.requests()) == Calls[Place]->At;
         });
}

/// Order counts only within one communicator, so a call that overlaps the next
/// meets the first on its own handle. This moves that one to the same place.
void alignOverlapping(Itinerary &Traced, const Sequence &Own, Sequence &Other,
                      size_t Place) {
  if (!overlapsNext(Traced, Own, Place))
    return;
  TermId Handle = handleOf(Traced, *Own[Place]);
  auto *Start = Other.begin() + Place;
  auto *Match = std::find_if(Start, Other.end(), [&](const Gathering *Call) {
    TermId Second = handleOf(Traced, *Call);
    return Handle && Second ? Handle == Second
                            : !disagreementOf(Own[Place]->Stated, Call->Stated);
  });
  if (Match != Other.end())
    std::rotate(Start, Match, Match + 1);
}

class Comparison {
public:
  Comparison(Divergence &Values, const Fork &Branch,
             llvm::ArrayRef<Gathering> All);

  llvm::SmallVector<Imbalance, 1> run();

private:
  struct Arm {
    BlockId Start;
    llvm::BitVector Blocks;
    std::vector<std::pair<const Gathering *, BlockId>> Calls;
  };

  std::optional<Imbalance> compare(const Scope &On);
  std::optional<Imbalance> compareInOrder(const Scope &On) const;
  /// The block at which some path of the arm ends without a match for the call.
  std::optional<BlockId> wayAround(const Arm &Own, const Gathering &Call,
                                   bool Surely) const;
  llvm::SmallVector<BlockId, 2> waysOnFrom(BlockId At) const;
  bool mayMakeUp(BlockId At) const;
  bool carriesOn(const Fork &Later) const;
  bool hasTwin(const Gathering &Call) const;
  bool servesUntilExit(const Arm &Own) const;

  Divergence &Values;
  Itinerary &Traced;
  const Fork &Branch;
  const link::Outline &Shape;
  llvm::ArrayRef<Gathering> All;
  const Clues Why;
  std::array<Arm, 2> Arms;
  /// Whether each other branch tests the same value.
  mutable llvm::DenseMap<std::pair<const Frame *, BlockId>, bool> Related;
};

Comparison::Comparison(Divergence &Values, const Fork &Branch,
                       llvm::ArrayRef<Gathering> All)
    : Values(Values), Traced(Values.Traced), Branch(Branch),
      Shape(*Branch.In->Shape), All(All),
      Why(Values.of(Traced.conditionOf(Branch))) {
  for (auto [Own, Start] : llvm::zip(Arms, Branch.block().Successors)) {
    Own.Start = Start;
    Own.Blocks.resize(Shape.Order.size());
    for (llvm::SmallVector<BlockId> Pending{Start}; !Pending.empty();)
      if (BlockId At = Pending.pop_back_val();
          At != Shape.Meets[Branch.Block] && !Own.Blocks.test(At) &&
          !Shape.Doomed.test(At)) {
        Own.Blocks.set(At);
        if (At != Branch.Block)
          Pending.append(waysOnFrom(At));
      }
  }
  for (const Gathering &Each : All)
    if (std::optional<BlockId> At = Traced.blockIn(*Branch.In, *Each.At))
      for (Arm &Own : Arms)
        if (Own.Blocks.test(*At))
          Own.Calls.emplace_back(&Each, *At);
}

llvm::SmallVector<BlockId, 2> Comparison::waysOnFrom(BlockId At) const {
  auto Ways = llvm::to_vector<2>(Traced.successorsOf(*Branch.In, At));
  if (Ways.size() > 1)
    llvm::erase(Ways,
                shortageAfter(Traced.Code.Linked, *Branch.In->Code, Shape, At));
  return Ways;
}

/// The branch there may send just those ranks to the call that must go.
bool Comparison::mayMakeUp(BlockId At) const {
  if (Traced.successorsOf(*Branch.In, At).size() < 2)
    return false;
  const Value &Condition = Traced.conditionOf({Branch.In, At});
  return Shape.LoopOf[At] == At || Values.isShared(Condition) ||
         shareSource(Why, Values.of(Condition)) ||
         Traced.Names->dependsOn(Condition.Term, [](const Term &Own) {
           return Own.Is == TermKind::Size;
         });
}

std::optional<BlockId> Comparison::wayAround(const Arm &Own,
                                             const Gathering &Call,
                                             bool Surely) const {
  llvm::BitVector Open = Own.Blocks, Matching(Open.size());
  for (auto [Other, At] : Own.Calls)
    if (Other->mayMatch(Call))
      Matching.set(At);
  for (llvm::SmallVector<BlockId> Pending{Own.Start}; !Pending.empty();) {
    BlockId At = Pending.pop_back_val();
    if (Surely && At == Shape.LoopOf[Branch.Block] &&
        onlyRetries(*Branch.In, At, Matching))
      continue;
    if (At == Shape.Meets[Branch.Block])
      return At;
    if (!Open.test(At) || Matching.test(At))
      continue;
    Open.reset(At);
    const facts::Block &Part = Branch.In->Code->Blocks[At];
    if (At == Branch.Block || Part.Exit == ExitKind::Return ||
        Part.Exit == ExitKind::Stop)
      return At;
    // Such a branch counts only if the call lies beyond all its ways.
    if (Surely && mayMakeUp(At) && Matching.any() &&
        link::reachedBefore(*Branch.In->Code, At, Shape.Meets[At])
            .anyCommon(Matching))
      continue;
    Pending.append(waysOnFrom(At));
  }
  return std::nullopt;
}

/// As in `for (; i < most; i++)`: a later loop counts on from where the branch
/// has ended its own.
bool Comparison::carriesOn(const Fork &Later) const {
  BlockId Loop = Shape.LoopOf[Branch.Block];
  if (Loop == NoBlock || Later.In->Shape->LoopOf[Later.Block] != Later.Block)
    return false;
  const llvm::BitVector &Body = Shape.Loops.at(Loop);
  return !(Later.In == Branch.In && Body.test(Later.Block)) &&
         llvm::any_of(Branch.block().Successors,
                      [&](BlockId Next) { return !Body.test(Next); }) &&
         Traced.Names->dependsOn(
             Traced.conditionOf(Later).Term, [&](const Term &Own) {
               return Own.Is == TermKind::Choice &&
                      Own.Path == Branch.In->Path && Own.Block == Loop;
             });
}

/// Another test of the same value may send the other ranks to a call like it.
bool Comparison::hasTwin(const Gathering &Call) const {
  return llvm::any_of(All, [&](const Gathering &Other) {
    std::optional<BlockId> At = Traced.blockIn(*Branch.In, *Other.At);
    // In a whole program, a call through a pointer is too faint a sign.
    if (!Other.mayMatch(Call) ||
        (!Other.Mpi && Traced.Code.Linked.view() == link::View::Whole &&
         !Other.Calls.back().In->calleeOf(*Other.Calls.back().Step)) ||
        (At && (Arms[0].Blocks.test(*At) || Arms[1].Blocks.test(*At))))
      return false;
    for (const Fork &Guard : Traced.guardsOf(*Other.At->In, Other.At->Block)) {
      auto [Known, IsNew] = Related.try_emplace({Guard.In, Guard.Block});
      if (IsNew)
        Known->second =
            Guard != Branch &&
            (carriesOn(Guard) ||
             shareSource(Why, Values.of(Traced.conditionOf(Guard))));
      if (Known->second)
        return true;
    }
    return false;
  });
}

/// The arm makes collective calls in a loop of its own, and then ends the
/// process with success.
bool Comparison::servesUntilExit(const Arm &Own) const {
  auto IsInOwnLoop = [&](BlockId At) {
    BlockId Loop = Shape.LoopOf[At];
    return Loop != NoBlock && !Shape.Loops.at(Loop).test(Branch.Block);
  };
  return llvm::any_of(llvm::make_second_range(Own.Calls), IsInOwnLoop) &&
         llvm::any_of(Own.Blocks.set_bits(), [&](BlockId At) {
           return Branch.In->Code->Blocks[At].Exit == ExitKind::Stop;
         });
}

/// For arms that make each of their calls exactly once.
std::optional<Imbalance> Comparison::compareInOrder(const Scope &On) const {
  std::array<Sequence, 2> Lists;
  for (auto [Own, List] : llvm::zip(Arms, Lists))
    for (auto [Call, At] : Own.Calls) {
      if (!Call->On.mayBeSameAs(On))
        continue;
      llvm::BitVector Others = Own.Blocks;
      Others.reset(At);
      if (!Call->Once || !Call->Mpi || !Call->On.isSameAs(On) ||
          Shape.LoopOf[At] != Shape.LoopOf[Branch.Block] ||
          (Call->At->In != Branch.In &&
           Traced.guardsOf(*Call->At->In, Call->At->Block).size() !=
               Traced.guardsOf(*Branch.In, At).size()) ||
          link::reaches(*Branch.In->Code, Own.Start, Shape.Meets[Branch.Block],
                        Others))
        return std::nullopt;
      List.push_back(Call);
    }
  for (size_t Place = 0; Place < std::min(Lists[0].size(), Lists[1].size());
       ++Place) {
    for (unsigned Side : {0, 1})
      alignOverlapping(Traced, Lists[Side], Lists[!Side], Place);
    const Gathering *A = Lists[0][Place], *B = Lists[1][Place];
    if (std::optional<Disagreement> How = disagreementOf(A->Stated, B->Stated))
      return Imbalance{Imbalance::Disagrees, A, B, How};
  }
  auto &[Shorter, Longer] = Lists;
  if (Shorter.size() > Longer.size())
    std::swap(Shorter, Longer);
  if (Shorter.size() == Longer.size() || hasTwin(*Longer[Shorter.size()]))
    return std::nullopt;
  // The calls that both arms end in are not the extra ones.
  const auto *Extra = llvm::find_if(Longer, [&](const Gathering *Call) {
    return !llvm::is_contained(Shorter, Call);
  });
  return Imbalance{Imbalance::Skipped, *Extra};
}

std::optional<Imbalance> Comparison::compare(const Scope &On) {
  for (unsigned Side : {0, 1})
    for (auto [Call, At] : Arms[Side].Calls) {
      const Arm &Other = Arms[!Side];
      // The ranks that stay in a loop get there later.
      if (!Call->Mpi || Call->Doubtful || !Call->On.isSameAs(On) ||
          (Other.Blocks.test(Branch.Block) &&
           !Arms[Side].Blocks.test(Branch.Block) &&
           Shape.LoopOf[Branch.Block] != Shape.LoopOf[At]))
        continue;
      // So do those that make more passes.
      if (Shape.LoopOf[Branch.Block] == Branch.Block &&
          !Shape.Loops.at(Branch.Block).test(At))
        continue;
      bool Absent = llvm::none_of(Other.Calls, [Call = Call](const auto &Each) {
        return Each.first->mayMatch(*Call);
      });
      std::optional<BlockId> Exit = wayAround(Other, *Call, /*Surely=*/true);
      if (!Exit ||
          (!Absent && wayAround(Arms[Side], *Call, /*Surely=*/false)) ||
          hasTwin(*Call))
        continue;
      Imbalance Found{Imbalance::Skipped, Call};
      if (Arms[Side].Blocks.test(Branch.Block) &&
          !Other.Blocks.test(Branch.Block) &&
          link::reaches(*Branch.In->Code, At, Branch.Block, Arms[Side].Blocks))
        Found.Is = Imbalance::Repeated;
      if (*Exit != Shape.Meets[Branch.Block] && *Exit != Branch.Block)
        Found.Leaves = Exit;
      std::optional<Imbalance> InOrder =
          Other.Calls.empty() ? std::nullopt : compareInOrder(On);
      return InOrder && InOrder->Other ? InOrder : Found;
    }
  return compareInOrder(On);
}

llvm::SmallVector<Imbalance, 1> Comparison::run() {
  // The others return to a caller, which may give commands from anywhere.
  if (Branch.In->Code->Kind != facts::FunctionKind::Main &&
      servesUntilExit(Arms[0]) != servesUntilExit(Arms[1]))
    return {};
  llvm::SmallVector<Imbalance, 1> Found;
  llvm::SmallVector<const Scope *> Seen;
  for (const Arm &Own : Arms)
    for (const Gathering *Call : llvm::make_first_range(Own.Calls))
      if (Call->On.isSameAs(Call->On) &&
          llvm::none_of(Seen, [&](const Scope *Old) {
            return Old->isSameAs(Call->On);
          })) {
        Seen.push_back(&Call->On);
        if (std::optional<Imbalance> One = compare(Call->On))
          Found.push_back(*One);
      }
  return Found;
}

} // namespace

llvm::SmallVector<Imbalance, 1> imbalancesAt(Divergence &Values,
                                             const Fork &Branch,
                                             llvm::ArrayRef<Gathering> All) {
  if (llvm::any_of(
          Branch.block().Successors,
          [&](BlockId Next) { return Branch.In->Shape->Doomed.test(Next); }) ||
      shortageAfter(Values.Traced.Code.Linked, *Branch.In->Code,
                    *Branch.In->Shape, Branch.Block) != NoBlock)
    return {};
  return Comparison(Values, Branch, All).run();
}

} // namespace mpilint::ranks
