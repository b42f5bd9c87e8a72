// What a reduction or a gather takes in is each rank's own share.

#include "checkers/model/Requirements.h"
#include "checkers/ranks/Divergence.h"

namespace mpilint::ranks {
namespace {

/// In steps, of a function that combines what its caller gives it.
constexpr uint64_t LongestReducer = 2'000;
constexpr int64_t MostPackedShares = 8;

/// An operation that leaves equal shares as they are may be there to check that
/// some of them agree.
bool changesEqualShares(const Value &Operation) {
  const Atom *Named = Operation.only(Kind::Named);
  return Named && model::reduce(Named->Name.text(), 1, 1).value_or(1) != 1;
}

/// The variable or global that an address starts from.
const facts::Expr &rootOf(const facts::Function &In, facts::ExprId Id) {
  while (In[Id].Kind >= facts::ExprKind::Field)
    Id = In[Id].Left;
  return In[Id];
}

/// Nothing that can run after the call writes to its send buffer, or lends it.
bool keepsItsShares(const Waypoint &At, facts::ExprId Buffer) {
  const facts::Function &In = *At.In->Code;
  const facts::Expr &Root = rootOf(In, Buffer);
  auto IsBuffer = [&](facts::ExprId Id) {
    const facts::Expr &Own = rootOf(In, Id);
    return std::tie(Own.Kind, Own.Value, Own.Name) ==
           std::tie(Root.Kind, Root.Value, Root.Name);
  };
  auto Writes = [&](const facts::Stmt &Step) {
    return Step.Kind != facts::StmtKind::Deallocate &&
           (IsBuffer(Step.Target) ||
            llvm::any_of(Step.Arguments, [&](const facts::Argument &Given) {
              return !Given.ReadOnly && IsBuffer(Given.Value);
            }));
  };
  const facts::Block &Own = In.Blocks[At.Block];
  llvm::BitVector Later(In.Blocks.size());
  for (BlockId Next : Own.Successors)
    Later |= link::reachedBefore(In, Next);
  return std::none_of(At.Step, &Own.Statements.back() + 1, Writes) &&
         llvm::none_of(Later.set_bits(), [&](BlockId Each) {
           return llvm::any_of(In.Blocks[Each].Statements, Writes);
         });
}

/// Some test compares the results of the two calls, or their function returns
/// an equality for its callers to test.
bool areCompared(Itinerary &Traced, const Waypoint &A, const Waypoint &B) {
  const Terms &Names = *Traced.Names;
  auto IsFrom = [&](TermId Id, const Waypoint &At) {
    bool Found = false;
    Names.forEachOrigin(Id, [&](TermId Origin) {
      Found |= Traced.sourceOf(Names[Origin]) == &At;
    });
    return Found;
  };
  auto Compares = [&](const Term &Test) {
    return isComparison(Test.Op) &&
           ((IsFrom(Test.Left, A) && IsFrom(Test.Right, B)) ||
            (IsFrom(Test.Left, B) && IsFrom(Test.Right, A)));
  };
  auto ReturnsEquality = [&](const facts::Block &Part) {
    facts::Operator Op = (*A.In->Code)[Part.Value].Op;
    return Part.Exit == facts::ExitKind::Return &&
           (Op == facts::Operator::Equal || Op == facts::Operator::NotEqual);
  };
  return llvm::any_of(Traced.forks(),
                      [&](const auto &Each) {
                        return Names.dependsOn(Each.second.second.Term,
                                               Compares);
                      }) ||
         (A.In == B.In && llvm::any_of(A.In->Code->Blocks, ReturnsEquality));
}

/// The operation and the first share of a call that takes a minimum or maximum.
std::pair<Symbol, TermId> extremeOf(Itinerary &Traced, const Waypoint &At) {
  if (!At.Mpi || !model::communicationOf(*At.Mpi).has(Operand::Reduction))
    return {};
  MpiCall Call = Traced.callAt(At);
  const Atom *Named = Call[Operand::Reduction].only(Kind::Named);
  std::optional<model::Element> Item = Call.element(Side::Send);
  if (!Named || !Item || !model::comparesValues(Named->Name.text()))
    return {};
  bool InPlace = Call[Operand::SendBuffer].is(model::ConstantClass::InPlace);
  return {Named->Name,
          Call.item(InPlace ? Operand::ReceiveBuffer : Operand::SendBuffer, 0,
                    Item->Bytes)
              .Term};
}

/// To compare a value's minimum with its maximum is to check that all ranks
/// have the same.
bool checksAgreement(Itinerary &Traced, const Waypoint &At) {
  std::pair<Symbol, TermId> Own = extremeOf(Traced, At);
  bool Checks = Own.second &&
                llvm::any_of(Traced.waypoints(), [&](const Waypoint &Other) {
                  auto [Operation, Share] = extremeOf(Traced, Other);
                  return Share == Own.second && Operation != Own.first &&
                         areCompared(Traced, At, Other);
                });
  Traced.goTo(At);
  return Checks;
}

} // namespace

void Divergence::noteContributions(const Waypoint &At, const MpiCall &Call) {
  std::optional<model::Element> Item = Call.element(Side::Send);
  bool InPlace = Call[Operand::SendBuffer].is(model::ConstantClass::InPlace);
  if (!Item || At.Step->Arguments.size() != Call.Model.Parameters.size() ||
      (InPlace && !Call.has(Operand::Reduction)))
    return;
  Operand Buffer = InPlace ? Operand::ReceiveBuffer : Operand::SendBuffer;
  if (Item->Integer &&
      (*Traced.Names)[Call[Buffer].Term].Is == TermKind::Parameter)
    Traced.wantCallers(LongestReducer);
  Clue Found{
      Clue::Contribution, {At.In->Code, At.Step}, Traced.scopeOf(Call.scope())};
  int64_t Count = Call[Operand::SendCount].number().value_or(0);
  if (Count == 1 ? checksAgreement(Traced, At)
                 : !changesEqualShares(Call[Operand::Reduction]))
    return;
  if (Count <= MostPackedShares)
    for (int64_t Index = 0; Index < Count; ++Index)
      noteShare(At, Call.item(Buffer, Index, Item->Bytes), Found, InPlace);
  if (Count != 1 && !InPlace && At.In->Code == &Traced.Root &&
      keepsItsShares(At, At.Step->Arguments[*Call.Means.find(Buffer)].Value))
    noteTable(Traced.Mem.locate(Call[Buffer]), Item->Bytes, Found);
}

void Divergence::noteTable(const Value &Address, int64_t Width,
                           const Clue &Found) {
  const Atom *Only = Address.only(Kind::Pointer);
  if (!Only || Only->Anywhere || (Only->Low && !Only->Name))
    return;
  Term Element =
      (*Traced
            .Names)[Traced.Mem.load(offsetBy(Address, INT64_MAX), Width).Term];
  if (Element.Number == AnyOffset && Traced.Names->isExact(Element.Left))
    Tables.try_emplace({Element.Left, Element.Name}, Found);
  Known.clear();
}

void Divergence::noteShare(const Waypoint &At, const Value &Input,
                           const Clue &Found, bool InPlace) {
  Terms &Names = *Traced.Names;
  // The field may be that of any element of an array.
  bool InElement = Names[Input.Term].Number == AnyOffset;
  Symbol Home = InElement ? Names[Input.Term].Name : Names.homeOf(Input.Term);
  // What comes from constants and the size alone is the same everywhere.
  bool MayDiffer = Names.dependsOn(Input.Term, [](const Term &Own) {
    return Own.Is != TermKind::Literal && Own.Is != TermKind::Size &&
           Own.Is != TermKind::Operation && Own.Is != TermKind::Part;
  });
  Evidence Own = of(Input.Term);
  Known.clear();
  if (Input.isConstant() ||
      (!Names.isExact(Input.Term) && !(InElement && Home)) || !MayDiffer ||
      (Own.Shared &&
       llvm::none_of(Own.All, [](const Clue &One) { return One.isFinal(); })))
    return;
  // With an element for each rank, all may come to hold the whole table.
  if (InElement && !Own.All.empty())
    Home = {};
  // So may be the counter of a loop around the call.
  if (const Term &Top = Names[Input.Term]; Top.Is == TermKind::Choice &&
                                           Top.Path != NoPath &&
                                           Top.Block != NoBlock) {
    const Frame &In = Traced.frameAt(Top.Path);
    std::optional<BlockId> Within = Traced.blockIn(In, At);
    if (auto Loop = In.Shape->Loops.find(Top.Block);
        Within && Loop != In.Shape->Loops.end() && Loop->second.test(*Within))
      return;
  }
  // The communicator may be made of just the ranks that pass the test.
  bool IsGiven = Found.Among.Way && Found.Among.Way->Steps.empty();
  if (Found.Among.Is != Scope::World && !IsGiven &&
      llvm::any_of(Traced.guardsOf(*At.In, At.Block), [&](const Fork &Guard) {
        return Names.dependsOn(
            Traced.conditionOf(Guard).Term,
            [&](const Term &Part) { return Part == Names[Input.Term]; });
      }))
    return;
  if (Names.isExact(Input.Term))
    Given.try_emplace(Input.Term, Found);
  // A class template is a container, whose objects have little in common.
  if (Home && !InPlace && !facts::recordOf(Home).text().ends_with('>'))
    Contributed.emplace_back(Home, Found);
}

} // namespace mpilint::ranks
