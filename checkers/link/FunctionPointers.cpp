#include "checkers/link/FunctionPointers.h"

#include "checkers/link/Database.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::link {
namespace {

/// A pointer that holds more than this is no one interface.
constexpr size_t MostTargets = 32;
constexpr size_t MostPlacesSearched = 256;

using PlaceId = uint32_t;

/// Place 0 stands for all memory that has no name here.
struct Place {
  SmallVector<std::pair<Symbol, const Function *>, 0> Holds;
  SmallVector<PlaceId, 1> From;
  /// It may get values in other ways.
  bool Open = false;
  /// Other code may read it.
  bool Visible = false;
};

class Flow {
public:
  explicit Flow(const Database &Linked) : Linked(Linked) {
    Places.push_back({.Open = true, .Visible = true});
    for (const Function *Each : Linked.functions())
      read(*Each);
    for (const Function *Each : Taken)
      open(*Each);
  }

  void resolve(FunctionPointers &Into);

private:
  void read(const Function &In);
  void readCall(const Function &In, const Stmt &Call);
  void open(const Function &Callee);
  void copy(const Function &In, ExprId Value, PlaceId To);
  void lend(const Function &In, ExprId Address);
  PlaceId placeAt(const Function &In, ExprId Address);
  PlaceId homeOf(Symbol Name, bool IsField);
  /// The result is local -1.
  PlaceId localOf(const Function &In, int64_t Index);
  std::optional<Targets> targetsIn(PlaceId Start, const Stmt &Call) const;

  struct IndirectCall {
    const Stmt *Call;
    PlaceId Pointer;
  };

  const Database &Linked;
  std::vector<Place> Places;
  DenseMap<Symbol, PlaceId> Homes;
  DenseMap<std::pair<const Function *, int64_t>, PlaceId> Locals;
  std::vector<IndirectCall> Calls;
  SetVector<const Function *> Taken;
};

PlaceId Flow::localOf(const Function &In, int64_t Index) {
  auto [Entry, IsNew] = Locals.try_emplace({&In, Index}, Places.size());
  if (IsNew)
    Places.emplace_back();
  return Entry->second;
}

PlaceId Flow::homeOf(Symbol Name, bool IsField) {
  auto [Entry, IsNew] = Homes.try_emplace(Name, Places.size());
  if (!IsNew)
    return Entry->second;
  bool Whole = Linked.view() == View::Whole, Closed = false;
  if (const Record *Type =
          IsField ? Linked.findRecord(recordOf(Name)) : nullptr)
    Closed = !Type->Union && (Type->Private || Whole);
  else if (const Global *Variable = Linked.findGlobal(Name))
    Closed = Variable->Defined &&
             (!Variable->Exported || (Whole && Linked.hasExecutable()));
  Places.push_back({.Open = !Closed, .Visible = !Closed});
  return Entry->second;
}

PlaceId Flow::placeAt(const Function &In, ExprId Address) {
  while (In[Address].Kind == ExprKind::Index)
    Address = In[Address].Left;
  const Expr &Node = In[Address];
  if (Node.Kind == ExprKind::Local)
    return localOf(In, Node.Value);
  return Node.Kind == ExprKind::Field || Node.Kind == ExprKind::Global
             ? homeOf(Node.Name, Node.Kind == ExprKind::Field)
             : 0;
}

void Flow::lend(const Function &In, ExprId Address) {
  Place &Lent = Places[placeAt(In, Address)];
  Lent.Open = Lent.Visible = true;
}

void Flow::copy(const Function &In, ExprId Value, PlaceId To) {
  const Expr &Node = In[Value];
  if (Node.Kind == ExprKind::Function) {
    const Function *Named = Linked.resolve(Node.Name, Linked.unitOf(In));
    Places[To].Holds.emplace_back(Node.Name, Named);
    if (Named)
      Taken.insert(Named);
    // A pointer to a virtual method reaches its overriders.
    Places[To].Open |= Linked.isOverridden(Node.Name);
  } else if (Node.Kind == ExprKind::Load &&
             (Node.Value == 0 || Node.Value >= int64_t(sizeof(void *)))) {
    PlaceId From = placeAt(In, Node.Left);
    Places[To].From.push_back(From);
  } else if (Node.Kind != ExprKind::Integer) {
    Places[To].Open = true;
    lend(In, Value);
  }
}

/// Calls that are not here may give it anything, and get its result.
void Flow::open(const Function &Callee) {
  for (uint32_t Index = 0; Index < Callee.ParameterCount; ++Index)
    Places[localOf(Callee, Index)].Open = true;
  Places[localOf(Callee, -1)].Visible = true;
}

void Flow::readCall(const Function &In, const Stmt &Call) {
  if (const Expr &Callee = In[Call.Value];
      Callee.Kind == ExprKind::Load && Call.From == Origin::Program)
    Calls.push_back({&Call, placeAt(In, Callee.Left)});
  Targets Named = Linked.namedTargetsOf(In, Call);
  const Function *Only = Named.Definitions.size() == 1 && !Named.Unseen
                             ? Named.Definitions[0]
                             : nullptr;
  for (auto [Index, Given] : enumerate(Call.Arguments))
    copy(In, Given.Value,
         Only && Index < Only->ParameterCount ? localOf(*Only, Index) : 0);
  if (!Call.Target || Call.Size < sizeof(void *))
    return;
  PlaceId From = Only ? localOf(*Only, -1) : 0, To = placeAt(In, Call.Target);
  Places[To].From.push_back(From);
}

void Flow::read(const Function &In) {
  if (In.Opaque || !In.Overrides.empty() || Linked.isOverridden(In.Id) ||
      (In.Exported &&
       (Linked.view() != View::Whole || !Linked.hasExecutable())))
    open(In);
  for (Symbol Name : In.MentionedData) {
    Place &Named = Places[homeOf(Name, !Linked.findGlobal(Name))];
    Named.Open = Named.Visible = true;
  }
  for (const Mention &Each : In.Mentions)
    if (const Function *Named =
            Linked.resolve(Each.Callee, Linked.unitOf(In))) {
      Places[0].Holds.emplace_back(Each.Callee, Named);
      Taken.insert(Named);
    }
  for (const Block &Part : In.Blocks) {
    for (const Stmt &Step : Part.Statements)
      if (Step.Kind == StmtKind::Call)
        readCall(In, Step);
      else if (Step.Kind == StmtKind::Allocate)
        Places[placeAt(In, Step.Target)].Open = true;
      else if (Step.Kind == StmtKind::Store &&
               (Step.Size == 0 || Step.Size >= sizeof(void *)))
        copy(In, Step.Value, placeAt(In, Step.Target));
    if (Part.Exit == ExitKind::Return && Part.Value)
      copy(In, Part.Value, localOf(In, -1));
  }
}

std::optional<Targets> Flow::targetsIn(PlaceId Start, const Stmt &Call) const {
  Targets Found;
  SmallSetVector<PlaceId, 8> Sources;
  Sources.insert(Start);
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    const Place &Each = Places[Sources[Next]];
    if (Each.Open || Sources.size() > MostPlacesSearched)
      return std::nullopt;
    Sources.insert(Each.From.begin(), Each.From.end());
    for (auto [Name, Definition] : Each.Holds) {
      const model::Call *Mpi = model::findCall(Name.text());
      if (!Mpi && (!Definition || Definition->Opaque))
        return std::nullopt;
      if (Mpi && !is_contained(Found.MpiThroughPointer, Mpi))
        Found.MpiThroughPointer.push_back(Mpi);
      // A std::function holds functions and methods side by side.
      if (!Mpi && !is_contained(Found.Definitions, Definition) &&
          (!Definition->Record ||
           Definition->ParameterCount == Call.Arguments.size()))
        Found.Definitions.push_back(Definition);
    }
  }
  size_t Count = Found.Definitions.size() + Found.MpiThroughPointer.size();
  return Count && Count <= MostTargets ? std::optional(Found) : std::nullopt;
}

void Flow::resolve(FunctionPointers &Into) {
  for (auto [Call, Pointer] : Calls)
    if (std::optional<Targets> Found = targetsIn(Pointer, *Call))
      Into.Resolved[Call] = std::move(*Found);
    else
      Places[Pointer].Visible = true;

  std::vector<PlaceId> Pending;
  for (auto [Id, Each] : enumerate(Places))
    if (Each.Visible)
      Pending.push_back(Id);
  while (!Pending.empty()) {
    const Place &Each = Places[Pending.back()];
    Pending.pop_back();
    for (auto [Name, Definition] : Each.Holds)
      Into.Escaping.insert(Definition);
    for (PlaceId From : Each.From)
      if (!std::exchange(Places[From].Visible, true))
        Pending.push_back(From);
  }
}

} // namespace

FunctionPointers::FunctionPointers(const Database &Linked) {
  Flow(Linked).resolve(*this);
}

} // namespace mpilint::link
