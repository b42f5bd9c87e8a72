#include "checkers/ranks/Itinerary.h"

#include "checkers/engine/Printing.h"
#include "checkers/link/Spelling.h"

namespace mpilint::ranks {
namespace {

using facts::Function;
using facts::Stmt;

constexpr uint64_t BaseBudget = 50'000, BudgetPerStatement = 200;
constexpr uint64_t BaseShare = 10'000, SharePerStatement = 20;
/// An accessor, or a test such as `is_root()`.
constexpr uint32_t TinyFunction = 16;
constexpr unsigned DeepestAccessor = 6;
/// In steps. Entering a wrapper tells more than any summary of it.
constexpr uint64_t ThinWrapper = 200, BareWrapper = 32;

/// A caller learns nothing from an abort, a clock or the text of an error.
bool isTelling(const model::Call &Mpi) {
  using enum model::Lifecycle;
  return Mpi.Phase != Aborts &&
         (Mpi.Phase == Initializes || Mpi.Phase == Finalizes ||
          model::communicationOf(Mpi).Does != Meaning::Other ||
          llvm::any_of(Mpi.Parameters, [](const model::Parameter &Formal) {
            return Formal.Kind.has_value();
          }));
}

bool isWorthTracing(Project &All, const Function &Code, const Costs &Wanted) {
  if (Code.Opaque || !All.Does.has(Code, link::CallsMpi))
    return false;
  if (Code.Kind == facts::FunctionKind::Main ||
      All.Does.has(Code, link::Unites))
    return true;
  for (const facts::Block &Part : Code.Blocks)
    for (const Stmt &Step : Part.Statements) {
      if (Step.Kind != facts::StmtKind::Call)
        continue;
      link::Targets Callees = All.Linked.targetsOf(Code, Step);
      if ((Callees.Mpi && Callees.Mpi->Phase != model::Lifecycle::Aborts) ||
          !Callees.MpiThroughPointer.empty() ||
          llvm::any_of(Callees.Definitions, [&](const Function *Callee) {
            return Wanted.contains(Callee);
          }))
        return true;
    }
  return false;
}

/// The cheapest callees are entered first, for as long as their steps stay in
/// proportion to the caller's own size.
uint64_t limitFor(Project &All, const Function &Code, const Costs &Wanted) {
  llvm::SmallVector<uint64_t> Steps;
  for (const facts::Block &Part : Code.Blocks)
    for (const Stmt &Step : Part.Statements)
      if (Step.Kind == facts::StmtKind::Call)
        for (const Function *Callee :
             All.Linked.targetsOf(Code, Step).Definitions)
          Steps.push_back(Wanted.lookup(Callee).Steps);
  llvm::sort(Steps);
  uint64_t Left = BaseShare + SharePerStatement * All.Does.sizeOf(Code);
  for (uint64_t Each : Steps) {
    if (Each > Left)
      return Each;
    Left -= Each;
  }
  return UINT64_MAX;
}

} // namespace

std::optional<bool> Fork::sideOf(BlockId At) const {
  auto Holds = [&](unsigned Side) {
    return link::reachedBefore(*In->Code, block().Successors[Side], Block)
        .test(At);
  };
  bool IfTrue = Holds(0);
  return IfTrue == Holds(1) ? std::nullopt : std::optional(IfTrue);
}

bool Scope::isSameAs(const Scope &Second) const {
  if (Is != Other || Second.Is != Other)
    return Is == Second.Is;
  return (Term && Term == Second.Term) || (Way && Way == Second.Way);
}

Itinerary::Itinerary(Context &Code, const Function &Root, const Costs &Wanted,
                     uint64_t Limit)
    : Trace(Code), Root(Root), Wanted(Wanted), Limit(Limit) {}

bool Itinerary::enters(const Frame &In, const Stmt &Call,
                       const Function &Callee) {
  if (auto Known = Wanted.find(&Callee);
      Known != Wanted.end() &&
      Known->second.Steps <
          (In.Code == &Root ? Limit : Wanted.lookup(In.Code).Limit))
    return true;
  const link::Traits &Does = Code.All.Does;
  if (Does.has(Callee, link::Transfers | link::Unites) ||
      Does.sizeOf(Callee) > TinyFunction || Call.Virtual ||
      Code.chainOf(In.Path, Call).size() > DeepestAccessor)
    return false;
  if (Call.Target)
    return Call.Size <= WidestScalar;
  // It may keep the rank, or a datatype, in its object.
  return llvm::any_of(Call.Arguments, [&](const facts::Argument &Given) {
    if (!Given.ReadOnly || Given.Record)
      return false;
    Value Passed = evaluate(In, Given.Value);
    return Passed.only(Kind::Named) || Passed.only(Kind::Communicator) ||
           (*Names)[Passed.Term].Is == TermKind::Rank;
  });
}

void Itinerary::callMpi(const MpiCall &Call) {
  Waypoints[{{Call.In.Path, &Call.Step}, &Call.Model}] = {
      &Call.In, &Call.Step, currentBlock(), &Call.Model, nullptr, Mem.state()};
  if (isTelling(Call.Model))
    wantCallers(ThinWrapper);
  Trace::callMpi(Call);
}

void Itinerary::skip(const Frame &In, const Stmt &Call,
                     const Function *Callee) {
  if (Code.All.Does.of(*In.Code, Call) & ~link::Writes)
    Waypoints[{{In.Path, &Call}, Callee}] = {&In,     &Call,  currentBlock(),
                                             nullptr, Callee, Mem.state()};
  Trace::skip(In, Call, Callee);
}

void Itinerary::noteBranch(const Frame &In, BlockId At,
                           const Value &Condition) {
  Conditions[{In.Path, At}] = {{&In, At}, Condition};
}

void Itinerary::noteStore(const Frame &In, const Stmt &Step, Bytes &Data) {
  Trace::noteStore(In, Step, Data);
  facts::ExprKind Target = (*In.Code)[Step.Target].Kind;
  if (Data.size() == 1 && Step.Size <= WidestScalar &&
      Target != facts::ExprKind::Local && Target != facts::ExprKind::Index)
    if (Symbol Home = homeAt(evaluate(In, Step.Target)))
      HomeStores[{In.Path, &Step}] = {Home, Data[0].Holds};
}

Symbol Itinerary::homeAt(const Value &Address) {
  const Atom *Only = Address.only(Kind::Pointer);
  if (!Only || Only->Name)
    return Only ? Only->Name : Symbol();
  const Term &Source = (*Names)[Mem.sourceOf(Only->Id)];
  return Source.Is == TermKind::Global && !Only->Low && !Only->Anywhere
             ? Source.Name
             : Symbol();
}

const Value &Itinerary::conditionOf(const Fork &At) const {
  return Conditions.find({At.In->Path, At.Block})->second.second;
}

const Waypoint *Itinerary::sourceOf(const Term &Output) const {
  if (Output.Is != TermKind::Output)
    return nullptr;
  const auto *Found = Waypoints.find(
      {{Output.Path, Output.Step}, model::findCall(Output.Name.text())});
  return Found == Waypoints.end() ? nullptr : &Found->second;
}

const Waypoint *Itinerary::makerOf(const Value &Handle) const {
  const Atom *Only = Handle.onlyBesideNull();
  if (!Only || Only->Is != Kind::Handle)
    return nullptr;
  const MadeHandle &Own = Made.at(Only->Id);
  const auto *Found = Waypoints.find({{Own.Path, Own.Call}, Own.By});
  return Found == Waypoints.end() ? nullptr : &Found->second;
}

MpiCall Itinerary::callAt(const Waypoint &At) {
  assert(At.Mpi && "the waypoint is another function's call");
  goTo(At);
  return {*this, *At.In, *At.Step, *At.Mpi, Write::Strong};
}

llvm::SmallVector<BlockId, 2> Itinerary::successorsOf(const Frame &In,
                                                      BlockId At) const {
  const facts::Block &Part = In.Code->Blocks[At];
  if (Part.Exit != facts::ExitKind::Branch)
    return Part.Successors;
  auto Known = Conditions.find({In.Path, At});
  if (Known == Conditions.end())
    return {};
  std::optional<bool> Truth = Known->second.second.truth();
  return Truth ? llvm::SmallVector<BlockId, 2>{Part.Successors[!*Truth]}
               : Part.Successors;
}

BlockId Itinerary::blockOfCall(PathId Path) const {
  auto [Known, IsNew] = CallBlocks.try_emplace(Path);
  if (const CallPath &Own = Code.path(Path); IsNew)
    Known->second = link::locate(*Code.path(Own.Parent).Code, *Own.Call).first;
  return Known->second;
}

llvm::ArrayRef<Fork> Itinerary::guardsOf(const Frame &In, BlockId At) {
  auto [Known, IsNew] = KnownGuards.try_emplace({In.Path, At});
  llvm::SmallVector<Fork, 0> &Guards = Known->second;
  if (!IsNew)
    return Guards;
  for (BlockId Branch : In.Shape->guardsOf(*In.Code, At)) {
    auto Next = successorsOf(In, Branch);
    if (Next.size() == 2 &&
        (In.Shape->Doomed.test(At) ||
         In.Shape->Doomed.test(Next[0]) == In.Shape->Doomed.test(Next[1])))
      Guards.push_back({&In, Branch});
  }
  if (PathId Parent = Code.path(In.Path).Parent; Parent != NoPath)
    llvm::append_range(Guards, guardsOf(frameAt(Parent), blockOfCall(In.Path)));
  return Guards;
}

std::optional<BlockId> Itinerary::blockIn(const Frame &Outer,
                                          const Waypoint &At) const {
  if (At.In == &Outer)
    return At.Block;
  for (PathId Path = At.In->Path; Path != NoPath; Path = Code.path(Path).Parent)
    if (Code.path(Path).Parent == Outer.Path)
      return blockOfCall(Path);
  return std::nullopt;
}

bool Itinerary::mayPrecede(const Waypoint &First, const Waypoint &Second) {
  Chain A = chainOf(First), B = chainOf(Second);
  auto [OfA, OfB] = std::ranges::mismatch(A, B);
  if (OfA == A.end() || OfB == B.end() || OfA->In != OfB->In)
    return false;
  auto [From, Earlier] = link::locate(*OfA->In, *OfA->Step);
  auto [To, Later] = link::locate(*OfB->In, *OfB->Step);
  if (From == To)
    return Earlier < Later;
  // Within one pass of the loops that hold both.
  const link::Outline &Shape = Code.Shapes.of(*OfA->In);
  llvm::BitVector Between(OfA->In->Blocks.size());
  for (unsigned Place = Shape.PlaceInOrder[From];
       Place < Shape.PlaceInOrder[To]; ++Place)
    Between.set(Shape.Order[Place]);
  for (const auto &[Header, Body] : Shape.Loops)
    if (Body.test(From) && !Body.test(To))
      Between |= Body;
  return link::reaches(*OfA->In, From, To, Between) &&
         Shape.PlaceInOrder[From] < Shape.PlaceInOrder[To];
}

unsigned Itinerary::traitsOf(const StmtIn &Call) const {
  const facts::Declaration *Callee =
      Code.Linked.findDeclaration(Call.In->calleeOf(*Call.Step));
  bool StandsApart =
      Code.Linked.view() == link::View::Whole && Callee && !Callee->Method &&
      !Code.Linked.isDefined(Callee->Id) &&
      llvm::none_of(Callee->Slots,
                    [](const facts::Declaration::Slot &Each) {
                      return Each.Kind.has_value();
                    }) &&
      llvm::none_of(Call.Step->Arguments, [&](const facts::Argument &Given) {
        return Code.All.Communicators.areIn(Given.Record);
      });
  return Code.All.Does.of(*Call.In, *Call.Step) &
         ~(StandsApart ? link::MayCommunicateUnseen : 0);
}

Scope Itinerary::scopeOf(const Value &Handle) {
  const Atom *Only = Handle.onlyBesideNull();
  if (Only && Only->Is == Kind::Communicator)
    return {Only->Id == WorldId ? Scope::World : Scope::Self};
  if (Only && Only->Is == Kind::Handle) {
    const MadeHandle &Own = Made.at(Only->Id);
    bool SameMembers =
        Own.formal().Kind != model::HandleKind::Communicator ||
        model::communicationOf(*Own.By).Does == Meaning::Duplicate;
    const Atom *Parent = Own.Parent.onlyBesideNull();
    if (SameMembers &&
        !(Parent && Parent->Is == Kind::Handle && Parent->Id >= Only->Id))
      return scopeOf(Own.Parent);
  }
  TermId Id = Names->of(Handle);
  return {Scope::Other, Names->isExact(Id) ? Id : NoTerm, Names->pathOf(Id)};
}

void Itinerary::print(llvm::raw_ostream &Out) {
  Out << "trace of " << Root.Name.text() << "\n";
  for (const Waypoint &At : waypoints()) {
    goTo(At);
    Out << "  line " << At.Step->Where.Line << ": "
        << link::describeCallee(Code.Linked, *At.In->Code, *At.Step) << "(";
    llvm::interleaveComma(At.Step->Arguments, Out, [&](const auto &Given) {
      Out << spell(evaluate(*At.In, Given.Value), Names);
    });
    Out << ")\n";
  }
  for (const auto &[At, Condition] : llvm::make_second_range(Conditions))
    Out << "  line " << At.block().Where.Line << ": if "
        << spell(Condition, Names) << "\n";
}

void forEachItinerary(Project &All,
                      llvm::function_ref<void(Itinerary &)> Visit) {
  Costs Wanted;
  for (const Function *Root : All.Linked.functions()) {
    if (!isWorthTracing(All, *Root, Wanted))
      continue;
    // Failing that, it is traced with only the thinnest callees, or none.
    for (uint64_t Limit :
         {limitFor(All, *Root, Wanted), BareWrapper, uint64_t(0)}) {
      Context Code(All);
      Code.grant(BaseBudget + BudgetPerStatement * All.Does.sizeOf(*Root));
      Itinerary Own(Code, *Root, Wanted, Limit);
      Own.run(*Root);
      if (Own.isOverBudget())
        continue;
      Visit(Own);
      if (Own.wantsCallers())
        Wanted[Root] = {Code.spent(), Limit};
      break;
    }
  }
}

} // namespace mpilint::ranks
