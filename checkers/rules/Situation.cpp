#include "checkers/rules/Situation.h"

namespace mpilint::rules {
namespace {

using namespace ranks;
using facts::Function;
using facts::Operator;

/// The side on which the rank is the root, if that is what the condition tests.
std::optional<bool> sideOfRoot(Terms &Names, TermId Condition,
                               const Value &Root) {
  Term Test = Names[Condition];
  TermId Wanted = Names.of(Root);
  if (Test.Is == TermKind::Rank && Root.number() == 0)
    return false;
  if (Test.Is != TermKind::Operation || !Names.isExact(Wanted))
    return std::nullopt;
  if (Names[Test.Right].Is == TermKind::Rank && Test.Right != Wanted)
    std::swap(Test.Left, Test.Right);
  if (Names[Test.Left].Is != TermKind::Rank || Test.Right != Wanted)
    return std::nullopt;
  if (Test.Op == Operator::Equal || Test.Op == Operator::Not)
    return true;
  return Test.Op == Operator::NotEqual ? std::optional(false) : std::nullopt;
}

/// Other ranks may make the same collective call in another branch, here or in
/// a caller.
bool mayHaveTwin(Project &All, const Function &In, BlockId At,
                 unsigned Levels) {
  const link::Outline &Shape = All.Shapes.of(In);
  for (BlockId Guard : Shape.guardsOf(In, At))
    for (BlockId Next : In.Blocks[Guard].Successors) {
      llvm::BitVector Side = link::reachedBefore(In, Next, Shape.Meets[Guard]);
      if (!Side.test(At))
        for (BlockId Other : Side.set_bits())
          for (const facts::Stmt &Step : In.Blocks[Other].Statements)
            if (All.Does.of(In, Step) & link::Unites)
              return true;
    }
  if (!Levels)
    return false;
  // Each rank may have a function of its own for the job.
  if (All.Linked.isAddressTaken(In) || !In.Overrides.empty())
    return true;
  for (const Function *Caller : All.Linked.allCallersOf(In))
    for (auto [Id, Part] : llvm::enumerate(Caller->Blocks))
      for (const facts::Stmt &Step : Part.Statements)
        if (Step.Kind == facts::StmtKind::Call &&
            llvm::is_contained(All.Linked.targetsOf(*Caller, Step).Definitions,
                               &In) &&
            (Step.Virtual || mayHaveTwin(All, *Caller, Id, Levels - 1)))
          return true;
  return false;
}

/// As the result of MPI_Type_size does.
bool describesDatatype(const Terms &Names, const Term &Own) {
  if (Own.Is == TermKind::Contents || Own.Is == TermKind::Part)
    return describesDatatype(Names, Names[Own.Left]);
  const model::Call *From =
      Own.Is == TermKind::Output ? model::findCall(Own.Name.text()) : nullptr;
  return From && !From->Parameters.empty() &&
         From->Parameters[0].Kind == model::HandleKind::Datatype &&
         From->Parameters[0].Use == model::Role::Borrows;
}

bool comparesBuffer(const Terms &Names, TermId Condition, const MpiCall &Call) {
  const Term &Test = Names[Condition];
  return (Test.Op == Operator::Equal || Test.Op == Operator::NotEqual) &&
         Names[Test.Right].Is != TermKind::Literal &&
         llvm::any_of(model::requirementsOf(Call.Model).Buffers,
                      [&](const model::Buffer &Each) {
                        TermId Address = Call.argument(Each.Address).Term;
                        return Address &&
                               (Test.Left == Address || Test.Right == Address);
                      });
}

} // namespace

Situation situationOf(const RankCall &Call) {
  Situation Found{.Peers = Call.peers()};
  std::optional<uint32_t> Id = Call.communicator();
  std::optional<int64_t> Root = Call[Operand::Root].number();
  if (Id && Root && Found.Peers == Call.Self.Run->World[*Id].size()) {
    Found.Root = Call.Self.Run->World[*Id].rankOf(Call.Self.Run->Rank) == *Root;
    Found.OtherRank = !Found.Root;
  }
  return Found;
}

Situation situationOf(Itinerary &Traced, const Waypoint &At) {
  Situation Found;
  MpiCall Call = Traced.callAt(At);
  if (model::requirementsOf(Call.Model).Buffers.empty())
    return Found;
  Terms &Names = *Traced.Names;
  for (const Fork &Guard : Traced.guardsOf(*At.In, At.Block)) {
    TermId Condition = Traced.conditionOf(Guard).Term;
    auto Asks = [&](TermKind Is) {
      return Names.dependsOn(Condition,
                             [&](const Term &Own) { return Own.Is == Is; });
    };
    Found.Dispatched |= Guard.In->Code != &Traced.Root;
    Found.DependsOnSize |= Asks(TermKind::Size);
    Found.DependsOnRank |= Asks(TermKind::Rank);
    Found.DependsOnType |= Names.dependsOn(Condition, [&](const Term &Own) {
      return describesDatatype(Names, Own);
    });
    Found.DependsOnAddress |= comparesBuffer(Names, Condition, Call);
    if (std::optional<bool> OfRoot =
            sideOfRoot(Names, Condition, Call[Operand::Root]))
      if (auto Side = Guard.sideOf(*Traced.blockIn(*Guard.In, At)))
        (Side == OfRoot ? Found.Root : Found.OtherRank) = true;
  }
  const Value &Root = Call[Operand::Root];
  if (!Call.has(Operand::Root) || Found.DependsOnRank || Found.DependsOnSize ||
      Traced.scopeOf(Call.scope()).Is == Scope::Self ||
      Root.mayBe(model::ConstantClass::Root) ||
      Root.mayBe(model::ConstantClass::NoProcess) ||
      Call.shapesOf(Call.scope()) == model::InterShape ||
      Names[Root.Term].Is == TermKind::Rank)
    return Found;
  Chain Calls = Traced.chainOf(At);
  // A wrapper's callers may be the root or not.
  bool IsWrapper =
      llvm::any_of(model::requirementsOf(Call.Model).Buffers,
                   [&](auto &Each) {
                     return Names[Call.argument(Each.Address).Term].Is ==
                            TermKind::Parameter;
                   }) &&
      Names[Root.Term].Is == TermKind::Parameter;
  Found.Root = Found.OtherRank =
      !IsWrapper && llvm::none_of(Calls, [&](const StmtIn &Each) {
        return Each.Step->Virtual || !Each.In->calleeOf(*Each.Step) ||
               mayHaveTwin(Traced.Code.All, *Each.In,
                           link::locate(*Each.In, *Each.Step).first,
                           /*Levels=*/Each == Calls.front());
      });
  return Found;
}

} // namespace mpilint::rules
