#include "checkers/engine/ConstantGlobals.h"

using namespace mpilint::facts;

namespace mpilint::engine {
namespace {

constexpr size_t MostWrites = 512;

struct Place {
  Symbol Global;
  std::optional<int64_t> Offset = 0;
  /// It is what the global points to, as a string's characters are.
  bool Behind = false;
};

Place placeOf(const Function &In, ExprId Address) {
  Place Found;
  for (;; Address = In[Address].Left) {
    const Expr &Node = In[Address];
    const Expr &Index = In[Node.Right];
    if (Node.Kind == ExprKind::Field && Found.Offset)
      *Found.Offset += Node.Value;
    else if (Node.Kind == ExprKind::Index && Found.Offset &&
             Index.Kind == ExprKind::Integer && llvm::isInt<24>(Index.Value))
      *Found.Offset += Index.Value * Node.Value;
    else if (Node.Kind >= ExprKind::Field && Node.Kind <= ExprKind::Load)
      Found.Offset.reset();
    else
      break;
    Found.Behind |= Node.Kind == ExprKind::Load;
  }
  if (In[Address].Kind == ExprKind::Global)
    Found.Global = In[Address].Name;
  return Found;
}

bool isConstant(const Function &In, ExprId Value) {
  const Expr &Node = In[Value];
  return Node.Kind == ExprKind::Integer || Node.Kind == ExprKind::String ||
         Node.Kind == ExprKind::Constant || Node.Kind == ExprKind::Function ||
         (Node.Kind == ExprKind::Load &&
          In[Node.Left].Kind == ExprKind::String);
}

} // namespace

ConstantGlobals::Key ConstantGlobals::keyOf(Symbol Global,
                                            const Unit &From) const {
  auto Found = Homes.find(Global);
  bool IsOwn = Found != Homes.end() && Found->second.size() > 1 &&
               Found->second.contains(&From);
  return {Global, IsOwn ? &From : nullptr};
}

void ConstantGlobals::read(const Function &In, const Stmt &Step) {
  auto Of = [&](const Place &Where) -> Writes & {
    return Known[keyOf(Where.Global, Linked.unitOf(In))];
  };
  // Old code passes a string to its own functions as a plain char *.
  for (const Argument &Given : Step.Arguments)
    if (Place Passed = placeOf(In, Given.Value);
        Passed.Global && !Given.ReadOnly &&
        (Step.From != Origin::Program || !Passed.Behind))
      Of(Passed).Varies = true;
  if (Place Kept = placeOf(In, Step.Value); Kept.Global && !Kept.Behind)
    Of(Kept).Lent = true;
  Place Target = placeOf(In, Step.Target);
  if (!Target.Global)
    return;
  Writes &Own = Of(Target);
  Own.Varies |= Step.Kind != StmtKind::Store || !Target.Offset || !Step.Size ||
                !isConstant(In, Step.Value) || Own.All.size() == MostWrites;
  if (!Own.Varies)
    Own.All.push_back({&In, &Step, *Target.Offset});
}

ConstantGlobals::ConstantGlobals(const link::Database &Linked)
    : Linked(Linked) {
  for (const Unit &Facts : Linked.units())
    for (const Global &Variable : Facts.Globals)
      if (Variable.Defined)
        Homes[Variable.Id].insert(&Facts);
  for (const Function *In : Linked.functions()) {
    for (Symbol Name : In->MentionedData)
      Known[keyOf(Name, Linked.unitOf(*In))].Varies = true;
    for (const Block &Part : In->Blocks) {
      for (const Stmt &Step : Part.Statements)
        read(*In, Step);
      if (Place Kept = placeOf(*In, Part.Value); Kept.Global && !Kept.Behind)
        Known[keyOf(Kept.Global, Linked.unitOf(*In))].Lent = true;
    }
  }
  for (auto &[Which, Own] : Known) {
    const Global *Variable = Linked.findGlobal(Which.first);
    Own.Varies |= !Variable || !Variable->Defined || Variable->Volatile;
    Own.Lent |= Variable && Variable->Exported;
    std::ranges::stable_partition(Own.All, [](const Write &Each) {
      return Each.In->Kind == FunctionKind::Startup;
    });
  }
}

const ConstantGlobals::Writes *
ConstantGlobals::find(Symbol Global, const Unit &SeenFrom) const {
  Key Which = keyOf(Global, SeenFrom);
  auto Found = Known.find(Which);
  bool Shared =
      Homes.lookup(Global).size() > 1 && Known.contains({Global, nullptr});
  return Found == Known.end() || Found->second.Varies || Shared
             ? nullptr
             : &Found->second;
}

} // namespace mpilint::engine
