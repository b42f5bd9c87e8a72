#include "checkers/link/Database.h"

#include "checkers/link/Linking.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::link {
namespace {

/// The one candidate whose unit is nearest to From, if one is.
template <typename T>
T nearest(ArrayRef<T> Candidates, const Unit &From,
          function_ref<const Unit *(T)> HomeOf) {
  T Best = nullptr;
  std::pair<size_t, size_t> BestScore;
  bool Tied = false;
  for (T Each : Candidates) {
    const Unit *Home = HomeOf(Each);
    if (!Home)
      continue;
    std::pair Score = nearness(*Home, From);
    if (!Best || Score > BestScore)
      std::tie(Best, BestScore, Tied) = std::tuple(Each, Score, false);
    else if (Score == BestScore)
      Tied = true;
  }
  return Tied ? nullptr : Best;
}

} // namespace

Database::Database(ArrayRef<Unit> Units, View Extent)
    : Units(Units), Extent(Extent) {
  for (const Unit &Facts : Units)
    index(Facts);
  Pointers = FunctionPointers(*this);
  CallEdges Calls;
  for (const Function *Caller : Order)
    Calls[Caller] = connect(*Caller);
  Order = calleesFirst(Order, std::move(Calls));
  splitIntoPrograms();
}

void Database::index(const Unit &Facts) {
  for (const Function &Definition : Facts.Functions) {
    auto &Known = Definitions[Definition.Id];
    if (Definition.Shared && any_of(Known, [&](const Function *Other) {
          return Other->Shared && Other->Where == Definition.Where;
        }))
      continue;
    Known.push_back(&Definition);
    Order.push_back(&Definition);
    Nodes[&Definition].Owner = &Facts;
    Owned[{&Facts, Definition.Id}] = &Definition;
    for (Symbol Base : Definition.Overrides)
      Overriders[Base].push_back(&Definition);
    if (!Definition.Overrides.empty())
      OverridersIn[Definition.Record].push_back(&Definition);
    if (Definition.Kind == FunctionKind::Main)
      UnitsWithMain.insert(&Facts);
  }
  for (const Global &Variable : Facts.Globals) {
    const Global *&Best = Globals[Variable.Id];
    if (!Best || (Variable.Defined && !Best->Defined))
      Best = &Variable;
    if (Variable.InHeader)
      InHeaders.insert(Variable.Id);
    if (Variable.Defined)
      GlobalHomes[Variable.Id].push_back(&Facts);
  }
  for (const Declaration &Callee : Facts.Declarations)
    Declared.try_emplace(Callee.Id, &Callee);
  for (const Type &Each : Facts.Types)
    Types.try_emplace({&Facts, Each.Id}, &Each);
  for (const Record &Type : Facts.Records)
    Records.try_emplace(Type.Id, &Type);
}

const Unit &Database::unitOf(const Function &Definition) const {
  return *Nodes.find(&Definition)->second.Owner;
}

const Function *Database::resolve(Symbol Id, const Unit &From) const {
  auto Entry = Definitions.find(Id);
  if (Entry == Definitions.end())
    return nullptr;
  ArrayRef<const Function *> Candidates = Entry->second;
  if (Candidates.size() == 1 && !UnitsWithMain.contains(&From))
    return Candidates[0];
  if (Candidates.size() > 1)
    if (const Function *Own = Owned.lookup({&From, Id}))
      return Own;
  // Two units with a main are never linked together.
  auto HomeOf = [&](const Function *Each) {
    const Unit *Home = &unitOf(*Each);
    return Home == &From || Each->Shared || !UnitsWithMain.contains(Home) ||
                   !UnitsWithMain.contains(&From)
               ? Home
               : nullptr;
  };
  if (Candidates.size() == 1)
    return HomeOf(Candidates[0]) ? Candidates[0] : nullptr;
  auto [Choice, IsNew] = Chosen.try_emplace({&From, Id});
  if (IsNew)
    Choice->second = nearest<const Function *>(Candidates, From, HomeOf);
  return Choice->second;
}

Targets Database::targetsOf(const Function &Caller, const Stmt &Call) const {
  if (!Caller.calleeOf(Call))
    if (auto Known = Pointers.Resolved.find(&Call);
        Known != Pointers.Resolved.end())
      return Known->second;
  return namedTargetsOf(Caller, Call);
}

Targets Database::namedTargetsOf(const Function &Caller,
                                 const Stmt &Call) const {
  Targets Found;
  if (Call.From == Origin::Mpi)
    Found.Mpi = model::findCall(Caller.calleeOf(Call).text());
  if (Call.From != Origin::Program)
    return Found;
  Symbol Callee = Caller.calleeOf(Call);
  if (const Function *Named = resolve(Callee, unitOf(Caller)))
    Found.Definitions.push_back(Named);
  if (Call.Virtual)
    if (auto Entry = Overriders.find(Callee); Entry != Overriders.end())
      append_range(Found.Definitions, Entry->second);
  Found.Unseen = Found.Definitions.empty() ||
                 // A library's user, or a missing unit, may override it too.
                 (Call.Virtual && UnitsWithMain.empty()) ||
                 any_of(Found.Definitions,
                        [](const Function *Each) { return Each->Opaque; });
  return Found;
}

std::vector<CallEdge> Database::connect(const Function &Caller) {
  SmallSetVector<const Function *, 8> Callees, Mentioned;
  MapVector<const Function *, bool> Needed;
  SmallSetVector<const Unit *, 4> DataHomes;
  std::vector<bool> IsCallee(Caller.Expressions.size());
  bool CallsUnseen = Caller.Opaque;
  const Unit &Home = unitOf(Caller);
  for (const Block &Each : Caller.Blocks)
    for (const Stmt &S : Each.Statements)
      if (S.Kind == StmtKind::Call) {
        IsCallee[S.Value] = true;
        if (S.From != Origin::Program)
          continue;
        Targets Found = targetsOf(Caller, S);
        if (Caller.calleeOf(S)) {
          Callees.insert(Found.Definitions.begin(), Found.Definitions.end());
          CallsUnseen |= Found.Unseen;
        }
        for (const Function *Callee : Found.Definitions)
          Needed[Callee] |= sharesMemory(S);
      }
  for (auto [Id, E] : enumerate(Caller.Expressions)) {
    if (E.Kind == ExprKind::Global) {
      if (const Unit *Defining = homeOfGlobal(E.Name, Home))
        DataHomes.insert(Defining);
    } else if (E.Kind == ExprKind::Function && !IsCallee[Id]) {
      if (const Function *Named = resolve(E.Name, Home))
        Mentioned.insert(Named);
      else if (Declared.contains(E.Name))
        CallsUnseen = Nodes[&Caller].MentionsUnseen = true;
      if (auto Entry = Overriders.find(E.Name); Entry != Overriders.end())
        Mentioned.insert(Entry->second.begin(), Entry->second.end());
    }
  }
  for (const Function *Callee : Callees)
    Nodes[Callee].Callers.push_back(&Caller);
  for (const Function *Callee : make_first_range(Needed))
    Nodes[Callee].AllCallers.push_back(&Caller);
  for (const Function *Named : Mentioned)
    Nodes[Named].AddressTaken = true;
  // Code that is not here may call the virtual methods of any object.
  if (Caller.Kind == FunctionKind::Constructor)
    if (auto Entry = OverridersIn.find(Caller.Record);
        Entry != OverridersIn.end())
      Mentioned.insert(Entry->second.begin(), Entry->second.end());
  Node &Own = Nodes[&Caller];
  Own.Callees.assign(Callees.begin(), Callees.end());
  Own.Mentioned.assign(Mentioned.begin(), Mentioned.end());
  Own.DataHomes.assign(DataHomes.begin(), DataHomes.end());
  Own.CallsUnseen = CallsUnseen;
  std::vector<CallEdge> Edges;
  for (auto [Callee, SharesMemory] : Needed)
    Edges.push_back({Callee, SharesMemory});
  return Edges;
}

const Unit *Database::homeOfGlobal(Symbol Id, const Unit &From) const {
  auto Entry = GlobalHomes.find(Id);
  if (Entry == GlobalHomes.end())
    return nullptr;
  // Units are indexed in the order in which they lie in memory.
  if (std::binary_search(Entry->second.begin(), Entry->second.end(), &From))
    return &From;
  return nearest<const Unit *>(Entry->second, From, [&](const Unit *Each) {
    return UnitsWithMain.contains(Each) ? nullptr : Each;
  });
}

Program Database::executableOf(const Function &Main) const {
  Program Built{.Main = &Main, .Complete = true};
  SetVector<const Unit *> Linked;
  auto Link = [&](const Unit &Facts) {
    if ((UnitsWithMain.contains(&Facts) && &Facts != &unitOf(Main)) ||
        !Linked.insert(&Facts))
      return;
    for (const Function &Each : Facts.Functions)
      if (Each.Kind >= FunctionKind::Startup && Nodes.contains(&Each))
        Built.Reachable.insert(&Each);
  };
  Built.Reachable.insert(&Main);
  Link(unitOf(Main));
  // With one main, a unit that nothing names can still register itself.
  if (UnitsWithMain.size() == 1)
    for (const Unit &Facts : Units)
      Link(Facts);
  for (size_t Next = 0; Next < Built.Reachable.size(); ++Next) {
    const Function *Each = Built.Reachable[Next];
    const Node &Links = Nodes.find(Each)->second;
    Built.Reachable.insert(Links.Callees.begin(), Links.Callees.end());
    Built.Reachable.insert(Links.Mentioned.begin(), Links.Mentioned.end());
    if (!Each->Shared)
      Link(*Links.Owner);
    for (const Unit *Home : Links.DataHomes)
      Link(*Home);
    Built.Complete &= !Links.CallsUnseen || Extent == View::Whole;
  }
  Built.Units.assign(Linked.begin(), Linked.end());
  return Built;
}

void Database::splitIntoPrograms() {
  for (const Unit &Facts : Units)
    for (const Function &Each : Facts.Functions)
      if (Each.Kind == FunctionKind::Main && Nodes.contains(&Each))
        Programs.push_back(executableOf(Each));

  Program Library{.Complete = Extent == View::Whole};
  for (const Unit &Facts : Units)
    if (!UnitsWithMain.contains(&Facts))
      Library.Units.push_back(&Facts);
  if (Library.Units.empty() ||
      (Programs.size() == 1 && none_of(Library.Units, [&](const Unit *Facts) {
         return isOutsideOf(Programs[0], *Facts);
       })))
    return;
  for (const Unit *Facts : Library.Units)
    for (const Function &Each : Facts->Functions)
      if (const Function *Kept = resolve(Each.Id, *Facts))
        Library.Reachable.insert(Kept);
  Programs.push_back(std::move(Library));
}

/// The unit exports functions, and the executable runs none of them.
bool Database::isOutsideOf(const Program &Executable, const Unit &Facts) const {
  bool Exports = false;
  for (const Function &Each : Facts.Functions)
    if (Each.Exported && !Each.Shared) {
      if (Executable.Reachable.contains(&Each))
        return false;
      Exports = true;
    }
  return Exports;
}

ArrayRef<const Function *> Database::callersOf(const Function &Callee) const {
  return Nodes.find(&Callee)->second.Callers;
}

ArrayRef<const Function *> Database::calleesOf(const Function &Caller) const {
  return Nodes.find(&Caller)->second.Callees;
}

ArrayRef<const Function *>
Database::allCallersOf(const Function &Callee) const {
  return Nodes.find(&Callee)->second.AllCallers;
}

bool Database::isAddressTaken(const Function &Definition) const {
  return Nodes.find(&Definition)->second.AddressTaken;
}

bool Database::takesUnseenAddress(const Function &Definition) const {
  return Nodes.find(&Definition)->second.MentionsUnseen;
}

const Global *Database::findGlobal(Symbol Id) const {
  return Globals.lookup(Id);
}

std::optional<int64_t> Database::sizeOfGlobal(Symbol Id,
                                              const Unit &From) const {
  const Global *Variable = findGlobal(Id);
  if (auto Homes = GlobalHomes.find(Id);
      Homes != GlobalHomes.end() && Homes->second.size() > 1) {
    auto Own = find_if(From.Globals,
                       [&](const Global &Each) { return Each.Id == Id; });
    Variable = Own == From.Globals.end() ? nullptr : &*Own;
  }
  return Variable && Variable->Defined && Variable->Size
             ? std::optional<int64_t>(Variable->Size)
             : std::nullopt;
}

const Type *Database::findType(Symbol Id, const Unit &From) const {
  return Types.lookup({&From, Id});
}

const Record *Database::findRecord(Symbol Id) const {
  return Records.lookup(Id);
}

} // namespace mpilint::link
