#include "checkers/ranks/Divergence.h"

namespace mpilint::ranks {
namespace {

using facts::Operator;
using model::Pattern;

constexpr size_t MostClues = 4;

bool sendsAndReceives(const model::Communication &Means) {
  return Means.has(Operand::SendTag) && Means.has(Operand::ReceiveTag);
}

/// The stores and calls in the choice's own function that give it a value, also
/// through the choices of branches within its own.
llvm::SmallVector<Term>
storesBehind(const Terms &Names, const link::Outline &Shape, TermId Choice) {
  constexpr size_t MostChoices = 8;
  llvm::SmallVector<Term> Stores;
  llvm::SmallSetVector<TermId, MostChoices> Choices;
  Choices.insert(Choice);
  for (size_t Next = 0; Next < std::min(Choices.size(), MostChoices); ++Next)
    for (TermId Input : Names.inputsOf(Choices[Next])) {
      Input = Names.wholeOf(Input);
      const Term &Own = Names[Input];
      if (Own.Path != Names[Choice].Path)
        continue;
      if (Own.Is >= TermKind::Assigned)
        Stores.push_back(Own);
      else if (Own.Is == TermKind::Choice && Own.Block != NoBlock &&
               Shape.LoopOf[Own.Block] != Own.Block)
        Choices.insert(Input);
    }
  return Stores;
}

/// As in `if (any(failed)) failed = 1`: the condition comes from a call that
/// has combined what the variable held before.
bool combinesInputOf(Itinerary &Traced, TermId Condition, TermId Choice) {
  const Terms &Names = *Traced.Names;
  auto IsEarlierValue = [&](const Term &Own) {
    return llvm::any_of(Names.inputsOf(Choice), [&](TermId Input) {
      return Names.isExact(Input) && Own == Names[Input];
    });
  };
  return llvm::any_of(Traced.waypoints(), [&](const Waypoint &At) {
    if (!Names.dependsOn(Condition, [&](const Term &Own) {
          return Own.Step == At.Step && Own.Path == At.In->Path;
        }))
      return false;
    if (At.Mpi) {
      MpiCall Call = Traced.callAt(At);
      std::optional<model::Element> Item = Call.element(Side::Send);
      Operand Buffer =
          Call[Operand::SendBuffer].is(model::ConstantClass::InPlace)
              ? Operand::ReceiveBuffer
              : Operand::SendBuffer;
      return Item && Names.dependsOn(Call.item(Buffer, 0, Item->Bytes).Term,
                                     IsEarlierValue);
    }
    Traced.goTo(At);
    return llvm::any_of(At.Step->Arguments, [&](const facts::Argument &Given) {
      return Names.dependsOn(Traced.evaluate(*At.In, Given.Value).Term,
                             IsEarlierValue);
    });
  });
}

/// As in recursive doubling, or a sum around a ring: the loop of the choice
/// merges in what an exchange receives, and either sends the result on or has
/// passes for all ranks.
bool isReducedByHand(Itinerary &Traced, TermId Choice, const Clues &Why) {
  const Terms &Names = *Traced.Names;
  Term Junction = Names[Choice];
  const Frame &In = Traced.frameAt(Junction.Path);
  if (Junction.Block == NoBlock ||
      In.Shape->LoopOf[Junction.Block] != Junction.Block)
    return false;
  return llvm::any_of(Traced.waypoints(), [&](const Waypoint &At) {
    if (!At.Mpi || !sendsAndReceives(model::communicationOf(*At.Mpi)))
      return false;
    std::optional<BlockId> Within = Traced.blockIn(In, At);
    auto IsReceived = [&](const Term &Own) {
      return Traced.sourceOf(Own) == &At;
    };
    if (!Within || !In.Shape->Loops.at(Junction.Block).test(*Within) ||
        (llvm::none_of(
             Why,
             [&](const Clue &One) { return One.Source.Step == At.Step; }) &&
         !Names.dependsOn(Choice, IsReceived)))
      return false;
    MpiCall Call = Traced.callAt(At);
    std::optional<model::Element> Item = Call.element(Side::Send);
    return (Item && Names.dependsOn(
                        Call.item(Operand::SendBuffer, 0, Item->Bytes).Term,
                        [&](const Term &Own) { return Own == Junction; })) ||
           llvm::any_of(Traced.guardsOf(In, *Within), [&](const Fork &Guard) {
             return Guard == Fork{&In, Junction.Block} &&
                    Names.dependsOn(Traced.conditionOf(Guard).Term,
                                    [](const Term &Own) {
                                      return Own.Is == TermKind::Size;
                                    });
           });
  });
}

} // namespace

void Divergence::Evidence::add(const Evidence &More) {
  Shared |= More.Shared;
  for (const Clue &New : More.All)
    if (llvm::none_of(All, [&](const Clue &Old) {
          return std::tie(Old.Source, Old.Home, Old.Parameter) ==
                 std::tie(New.Source, New.Home, New.Parameter);
        }))
      All.insert(New.isFinal()
                     ? llvm::partition_point(
                           All, [](auto &Old) { return Old.isFinal(); })
                     : All.end(),
                 New);
  All.truncate(std::min(All.size(), MostClues));
}

Divergence::Divergence(Itinerary &Traced) : Traced(Traced) {
  for (const Waypoint &At : Traced.waypoints()) {
    if (!At.Mpi)
      continue;
    const model::Communication &Means = model::communicationOf(*At.Mpi);
    if (Means.Does == Meaning::Rank) {
      Value On = Traced.callAt(At)[Operand::Communicator];
      Given.try_emplace(
          Traced.Names->add(
              {.Is = TermKind::Rank, .Left = Traced.Names->of(On)}),
          Clue{Clue::Rank, {At.In->Code, At.Step}, Traced.scopeOf(On)});
    } else if (Means.Moves >= Pattern::Gather && Means.Moves <= Pattern::Scan &&
               Means.Moves != Pattern::AllToAll) {
      noteContributions(At, Traced.callAt(At));
    } else if (Means.Does == Meaning::Split) {
      noteSplit(At);
    }
  }
}

void Divergence::noteSplit(const Waypoint &At) {
  Value Color = Traced.callAt(At)[Operand::Color];
  if (!Color.mayBe(model::ConstantClass::Undefined))
    return;
  for (const auto &[Id, Own] : Traced.Made)
    if (Own.Call == At.Step && Own.Path == At.In->Path)
      Optional[Traced.Names->of(Atom::handle(Kind::Handle, Id))] = of(Color);
  Known.clear();
}

std::optional<Clue> Divergence::clueOfResults(const Waypoint &At) {
  MpiCall Call = Traced.callAt(At);
  Pattern Moves = Call.Means.Moves;
  Clue Found{
      Clue::Received, {At.In->Code, At.Step}, Traced.scopeOf(Call.scope())};
  if (Call.Means.Does == Meaning::Rank || Call.Means.Does == Meaning::Shift)
    Found.Is = Clue::Rank;
  // A message from one fixed rank may be a broadcast by hand, and so may one
  // that is passed along.
  if (Found.Is == Clue::Rank || sendsAndReceives(Call.Means) ||
      (Moves >= Pattern::Scatter && Moves != Pattern::AllGather &&
       Moves != Pattern::AllReduce))
    return Found;
  return std::nullopt;
}

Divergence::Evidence Divergence::ofOutput(const Term &Own) {
  const Waypoint *At = Traced.sourceOf(Own);
  if (!At)
    return {.Shared = true};
  if (model::communicationOf(*At->Mpi).Does == Meaning::CoordinatesOf)
    return of(Traced.callAt(*At)[Operand::Rank].Term);
  if (std::optional<Clue> Found = clueOfResults(*At))
    return {{*Found}};
  return {.Shared = true};
}

Divergence::Evidence Divergence::ofOperation(const Term &Own) {
  // A null handle has no term.
  if (auto Found = Optional.find(std::max(Own.Left, Own.Right));
      Found != Optional.end() && !std::min(Own.Left, Own.Right))
    return {Found->second};
  Evidence Left = of(Own.Left), Right = of(Own.Right);
  // The rank may cancel out, as in `for (i = first; i < last; i++)`.
  if (Own.Op == Operator::Subtract || isComparison(Own.Op)) {
    auto Shares = [&](const Clue &One) {
      return llvm::any_of(Right.All, [&](const Clue &Other) {
        return One.Home == Other.Home && One.Parameter == Other.Parameter;
      });
    };
    if (llvm::any_of(Left.All, Shares))
      return {};
  }

  const Terms &Names = *Traced.Names;
  Left.add(Right);
  if (Own.Op == Operator::Divide && Names[Own.Right].Is == TermKind::Size &&
      Names[Own.Left].Is == TermKind::Rank)
    return {};
  return Left;
}

Divergence::Evidence Divergence::ofChoice(TermId Id) {
  const Terms &Names = *Traced.Names;
  Term Junction = Names[Id];
  Evidence Found;
  for (TermId Input : llvm::to_vector(Names.inputsOf(Id)))
    Found.add(of(Input));
  if (Found.Shared || Junction.Path == NoPath)
    return {.Shared = Found.Shared};

  // A value that only some ranks store differs too.
  const Frame &In = Traced.frameAt(Junction.Path);
  llvm::ArrayRef<Fork> Common;
  if (Junction.Block != NoBlock)
    Common = Traced.guardsOf(In, Junction.Block);
  for (const Term &Stored : storesBehind(Names, *In.Shape, Id)) {
    for (const Fork &Guard : Traced.guardsOf(In, Stored.Block)) {
      // In a loop over the ranks, each may get its turn.
      if (Guard.In != &In || llvm::is_contained(Common, Guard) ||
          In.Shape->LoopOf[Guard.Block] !=
              (Junction.Block == NoBlock ? NoBlock
                                         : In.Shape->LoopOf[Junction.Block]) ||
          (In.Shape->LoopOf[Guard.Block] != NoBlock &&
           Names[Traced.conditionOf(Guard).Term].Op == Operator::Equal &&
           Names.dependsOn(Traced.conditionOf(Guard).Term, [](const Term &Own) {
             return Own.Is == TermKind::Choice;
           })))
        continue;
      // Some ranks must get here with no chance of the store.
      llvm::BitVector Anywhere(In.Code->Blocks.size(), true);
      if (llvm::none_of(Guard.block().Successors, [&](BlockId Next) {
            return link::reaches(*In.Code, Next, Junction.Block, Anywhere) &&
                   !link::reachedBefore(*In.Code, Next, Junction.Block)
                        .test(Stored.Block);
          }))
        continue;
      Evidence Deciding = of(Traced.conditionOf(Guard).Term);
      if (Deciding.Shared &&
          combinesInputOf(Traced, Traced.conditionOf(Guard).Term, Id))
        return {.Shared = true};
      for (Clue &Each : Deciding.All)
        Each.Chosen = (Stored.Step ? Stored.Step->Where
                                   : In.Code->Blocks[Stored.Block].Where)
                          .location();
      Found.add({Deciding.All});
    }
  }
  if (!Found.All.empty() && isReducedByHand(Traced, Id, Found.All))
    return {.Shared = true};
  return Found;
}

Divergence::Evidence Divergence::compute(TermId Id) {
  if (auto Found = Given.find(Id); Found != Given.end())
    return {{Found->second}};
  const Terms &Names = *Traced.Names;
  Term Own = Names[Id];
  switch (Own.Is) {
  case TermKind::Parameter:
    return {{{.Is = Clue::InParameter, .Parameter = int(Own.Number)}}};
  case TermKind::Contents: {
    if (auto Found = Tables.find({Own.Left, Own.Name});
        Own.Number == AnyOffset && Found != Tables.end())
      return {{Found->second}};
    if (Own.Number == AnyOffset)
      return {of(Own.Right).All};
    // A call's results may end before the field.
    Evidence Whole = of(Own.Left);
    if (Whole.Shared || Names[Own.Left].Is == TermKind::Part) {
      if (Own.Name || Whole.Shared)
        Whole.All.clear();
      if (Whole.Shared || !Whole.All.empty())
        return Whole;
    }
    if (Symbol Home = Names.homeOf(Id))
      return {{{.Is = Clue::InHome, .Home = Home}}};
    return {};
  }
  case TermKind::Part:
    return Names[Own.Left].Is >= TermKind::Output ? of(Own.Left) : Evidence();
  case TermKind::Stored:
    return of(Own.Left);
  case TermKind::Operation:
    return ofOperation(Own);
  case TermKind::Choice:
    return ofChoice(Id);
  case TermKind::Output:
    return ofOutput(Own);
  case TermKind::Skipped:
  case TermKind::Foreign:
    return {.Shared = bool(
                Traced.traitsOf({Traced.Code.path(Own.Path).Code, Own.Step}) &
                (link::Transfers | link::Unites | link::MayCommunicateUnseen))};
  default:
    return {};
  }
}

Divergence::Evidence Divergence::of(TermId Id) {
  constexpr unsigned Deepest = 200;
  // A loop's own value adds nothing to itself.
  if (auto [Entry, IsNew] = Known.try_emplace(Id); !IsNew || Depth == Deepest)
    return Entry->second;
  ++Depth;
  Evidence Found = compute(Id);
  --Depth;
  return Known[Id] = Found;
}

} // namespace mpilint::ranks
