#include "checkers/engine/KeptCommunicators.h"

#include "checkers/link/Linkage.h"
#include "checkers/model/Communication.h"

namespace mpilint::engine {
namespace {

using facts::ExprId;
using facts::ExprKind;
using facts::Function;
using facts::Stmt;
using facts::Symbol;
using link::homeIn;
using model::Meaning;

/// How often the expression reads through its home. With none, it is the
/// home's address.
unsigned loadsIn(const Function &In, ExprId Id) {
  unsigned Loads = 0;
  for (; In[Id].Kind != ExprKind::Field && In[Id].Kind != ExprKind::Global;
       Id = In[Id].Left)
    Loads += In[Id].Kind == ExprKind::Load;
  return Loads;
}

bool isWorld(const facts::Expr &Node) {
  return Node.Kind == ExprKind::Constant &&
         std::string_view(Node.Name.text()) == model::WorldCommunicator;
}

bool isNull(const facts::Expr &Node) {
  const model::Constant *Known = Node.Kind == ExprKind::Constant
                                     ? model::findConstant(Node.Name.text())
                                     : nullptr;
  return Known ? Known->Class == model::ConstantClass::NullHandle
               : Node.Kind == ExprKind::Integer && Node.Value == 0;
}

bool storesNewMemory(const Function &In, const facts::Block &Part,
                     const Stmt &Step) {
  const facts::Expr &Read = In[In[Step.Value].Left];
  if (&Step == Part.Statements.data() ||
      In[Step.Value].Kind != ExprKind::Load || Read.Kind != ExprKind::Local)
    return false;
  const Stmt &Before = *std::prev(&Step);
  return Before.Kind == facts::StmtKind::Allocate &&
         In[Before.Target].Kind == ExprKind::Local &&
         In[Before.Target].Value == Read.Value;
}

} // namespace

KeptCommunicators::KeptCommunicators(const link::Database &Linked,
                                     link::Outlines &Shapes)
    : Linked(Linked), Shapes(Shapes) {
  for (const Function *In : Linked.functions()) {
    for (Symbol Home : In->MentionedData)
      Homes[Home].Open = true;
    for (const facts::Block &Part : In->Blocks) {
      for (const Stmt &Step : Part.Statements)
        if (Step.Kind == facts::StmtKind::Store &&
            !storesNewMemory(*In, Part, Step))
          readStore(*In, Step);
        else if (Step.Kind == facts::StmtKind::Call)
          readCall(*In, Step);
      if (Part.Exit == facts::ExitKind::Return)
        noteUse(*In, Part.Value, /*Outside=*/In->Exported);
    }
  }
}

void KeptCommunicators::noteUse(const Function &In, ExprId Used, bool Outside) {
  Symbol Home = homeIn(In, Used);
  if (!Home)
    return;
  Sources &Own = Homes[Home];
  unsigned Loads = loadsIn(In, Used);
  Own.Open |= Loads == 0;
  Own.Copied |= Loads == 1;
  Own.HandedOut |= Outside;
}

void KeptCommunicators::readStore(const Function &In, const Stmt &Step) {
  Symbol To = homeIn(In, Step.Target), From = homeIn(In, Step.Value);
  if (Step.Assigns == model::HandleKind::Communicator)
    for (Symbol Home : {To, From})
      Holders.insert(facts::recordOf(Home));
  if (To && From && loadsIn(In, Step.Value)) {
    for (auto [One, Other] : {std::pair(To, From), std::pair(From, To)})
      if (auto &Known = Homes[One].Relatives; !llvm::is_contained(Known, Other))
        Known.push_back(Other);
    return;
  }
  noteUse(In, Step.Value, /*Outside=*/false);
  if (!To)
    return;
  Sources &Own = Homes[To];
  Own.Indirect |= loadsIn(In, Step.Target) > 0;
  if (isWorld(In[Step.Value]))
    Own.World = true;
  else
    Own.Open |= !isNull(In[Step.Value]);
}

void KeptCommunicators::readCall(const Function &In, const Stmt &Step) {
  if (Symbol Home = homeIn(In, Step.Target))
    Homes[Home].Open = true;
  Symbol Callee = In.calleeOf(Step);
  if (Step.From != facts::Origin::Mpi) {
    bool Outside =
        Step.From == facts::Origin::Program && !Linked.isDefined(Callee);
    for (const facts::Argument &Given : Step.Arguments)
      noteUse(In, Given.Value, Outside);
    return;
  }
  const model::Call *Mpi = model::findCall(Callee.text());
  if (!Mpi || Step.Arguments.size() != Mpi->Parameters.size())
    return;
  for (auto [Formal, Given] : llvm::zip(Mpi->Parameters, Step.Arguments)) {
    Symbol Home = homeIn(In, Given.Value);
    if (!Home)
      continue;
    Sources &Own = Homes[Home];
    if (Formal.Kind == model::HandleKind::Communicator)
      Holders.insert(facts::recordOf(Home));
    if (Formal.Use == model::Role::Creates) {
      Own.Makings.push_back({&In, &Step, Mpi});
      Own.Indirect |= loadsIn(In, Given.Value) > 0;
    }
    Own.Open |=
        Formal.Use == model::Role::Lends || Formal.Use == model::Role::Output;
    Own.HandedOut |= Formal.Use == model::Role::Escapes;
  }
}

const KeptCommunicators::Sources &
KeptCommunicators::sourcesOf(Symbol Home) const {
  std::unique_ptr<Sources> &All = Families[Home];
  if (All)
    return *All;
  All = std::make_unique<Sources>();
  llvm::SmallSetVector<Symbol, 4> Seen;
  Seen.insert(Home);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    Sources Own = Homes.lookup(Seen[Next]);
    Seen.insert(Own.Relatives.begin(), Own.Relatives.end());
    All->Makings.append(Own.Makings);
    for (bool Sources::*Flag :
         {&Sources::World, &Sources::Open, &Sources::Indirect, &Sources::Copied,
          &Sources::HandedOut})
      *All.*Flag |= Own.*Flag;
  }
  All->Relatives.assign(Seen.begin(), Seen.end());
  // Whoever has a copy of the pointer may write the handle.
  All->Open |=
      (All->Indirect && All->Copied) || (All->Makings.empty() && !All->World);
  return *All;
}

bool KeptCommunicators::holdsWorld(Symbol Home, unsigned Depth) const {
  constexpr unsigned Deepest = 4;
  if (!Home || Depth == Deepest || Linked.view() != link::View::Whole)
    return false;
  const Sources &All = sourcesOf(Home);
  // The users of a library may put another in a place that they can name.
  return !All.Open && (!All.Makings.empty() || Linked.hasExecutable()) &&
         llvm::all_of(All.Makings, [&](const Making &Each) {
           const model::Communication &Means = model::communicationOf(*Each.By);
           if (Means.Does != Meaning::Duplicate)
             return false;
           ExprId Parent =
               Each.Step->Arguments[*Means.find(model::Operand::Communicator)]
                   .Value;
           return isWorld((*Each.In)[Parent]) ||
                  holdsWorld(homeIn(*Each.In, Parent), Depth + 1);
         });
}

bool KeptCommunicators::isPrivate(Symbol Home) const {
  if (!Home)
    return false;
  const Sources &All = sourcesOf(Home);
  return !All.Open && !All.World && !All.HandedOut &&
         llvm::all_of(All.Makings, [](const Making &Each) {
           Meaning Does = model::communicationOf(*Each.By).Does;
           return Does == Meaning::Duplicate || Does == Meaning::CreateGrid;
         });
}

bool KeptCommunicators::areRelated(Symbol A, Symbol B) const {
  return A && B && llvm::is_contained(sourcesOf(A).Relatives, B);
}

bool KeptCommunicators::areDistinct(Symbol A, Symbol B) const {
  if (!A || !B || areRelated(A, B))
    return false;
  const Sources &First = sourcesOf(A), &Second = sourcesOf(B);
  // Different ranks may make one communicator by different calls, but not if
  // one call always comes before the other.
  auto Precedes = [&](const Making &Earlier, const Making &Later) {
    if (Earlier.In != Later.In)
      return false;
    const link::Outline &Shape = Shapes.of(*Later.In);
    facts::BlockId Wanted = link::locate(*Earlier.In, *Earlier.Step).first,
                   At = link::locate(*Later.In, *Later.Step).first;
    while (At != Wanted && At != link::NoBlock)
      At = Shape.Dominator[At];
    return At == Wanted;
  };
  return !First.Open && !Second.Open && !(First.World && Second.World) &&
         llvm::all_of(First.Makings, [&](const Making &One) {
           return llvm::all_of(Second.Makings, [&](const Making &Other) {
             return Precedes(One, Other) || Precedes(Other, One);
           });
         });
}

bool KeptCommunicators::areIn(Symbol Record) const {
  llvm::SmallSetVector<Symbol, 8> Seen;
  Seen.insert(Record);
  for (size_t Next = 0; Next < Seen.size(); ++Next)
    if (const facts::Record *Own = Linked.findRecord(Seen[Next])) {
      if (Holders.contains(Own->Id))
        return true;
      Seen.insert(Own->Reaches.begin(), Own->Reaches.end());
    }
  return false;
}

} // namespace mpilint::engine
