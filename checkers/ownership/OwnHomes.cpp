#include "checkers/ownership/OwnHomes.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {

const OwnHomes::Touching &OwnHomes::touchersOf(Symbol Home, NodeId Handles) {
  constexpr size_t MostNodes = 256;
  auto [Entry, IsNew] = Touchers.try_emplace(Home);
  Touching &Found = Entry->second;
  if (!IsNew)
    return Found;
  SetVector<NodeId> Held = All.Graph.reach(Handles, std::nullopt, MostNodes);
  SmallSetVector<Symbol, 4> Names;
  for (NodeId Node : Held) {
    unsigned Marks = All.Graph.marksOf(Node);
    ArrayRef<Symbol> Here = Known.homesOf(Node);
    if ((Marks & (Escaped | Carried)) || (Here.empty() && (Marks & Shared)))
      return Found;
    Names.insert(Here.begin(), Here.end());
  }
  if (Held.size() > MostNodes)
    return Found;
  std::vector<const Function *> Direct;
  for (const FunctionFlow &Flow : All.Functions)
    if (any_of(Names, [&](Symbol Each) {
          return Flow.Touches.contains(Each) ||
                 is_contained(Flow.Definition->Overwrites, recordOf(Each));
        }))
      Direct.push_back(Flow.Definition);
  Found.Leading = withCallers(All.Linked, Direct);
  Found.Complete = true;
  return Found;
}

bool OwnHomes::isEnteredUnseen(const Touching &Some,
                               const Callers &Running) const {
  return any_of(Some.Leading, [&](const Function *Each) {
    return !Running.contains(Each) &&
           (All.Linked.isAddressTaken(*Each) || !Each->Overrides.empty() ||
            All.Linked.isOverridden(Each->Id));
  });
}

std::vector<Symbol> OwnHomes::of(const FunctionFlow &Running) {
  const Function &In = *Running.Definition;
  SmallMapVector<Symbol, NodeId, 4> Filled;
  auto AddFilledBy = [&](const Function &Code) {
    for (const Event &Each : All.of(Code).Events)
      if (Each.Node && Each.Did.Does == Action::Creates)
        for (Symbol Home : Known.homesOf(All.Graph.find(Each.Node)))
          Filled.try_emplace(Home, Each.Node);
  };
  AddFilledBy(In);
  for (const Function *Callee : All.Linked.calleesOf(In))
    if (&All.Linked.unitOf(*Callee) == &All.Linked.unitOf(In))
      AddFilledBy(*Callee);
  std::vector<Symbol> Own;
  Callers Above;
  for (auto [Home, Node] : Filled) {
    const Global *Variable = All.Linked.findGlobal(Home);
    // One file is often only a part of its program.
    if (!Known.isClosed(Home, In) ||
        (All.Linked.units().size() == 1 && !Known.isSealed(In) &&
         (!Variable || Variable->Exported)))
      continue;
    const Touching &Some = touchersOf(Home, Node);
    if (Some.Complete && Above.empty())
      Above = withCallers(All.Linked, &In);
    if (Some.Complete && !isEnteredUnseen(Some, Above))
      Own.push_back(Home);
  }
  return Own;
}

} // namespace mpilint::ownership
