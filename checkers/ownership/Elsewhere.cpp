#include "checkers/ownership/Elsewhere.h"

#include "checkers/link/Linkage.h"
#include "checkers/ownership/Cursors.h"
#include "checkers/ownership/Events.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

/// One node stands for two arrays if a pointer chooses between them.
bool isInOtherArray(Flows &All, const FunctionFlow &Home, const Event &Origin,
                    const FunctionFlow &Ender, ExprId Place) {
  NodeId Node = All.Graph.find(Origin.Node);
  Symbol Own = link::homeIn(*Home.Definition, addressOf(Origin)),
         Other = link::homeIn(*Ender.Definition, Place);
  auto IsPartOfNode = [&](Symbol Array) {
    return Array && All.Graph.find(All.nodeOf(Array)) == Node;
  };
  return Own != Other && IsPartOfNode(Own) && IsPartOfNode(Other) &&
         !mayComeBack(All, Node);
}

NodeId memoryAt(Flows &All, const FunctionFlow &Flow, ExprId Address) {
  const Expr &E = (*Flow.Definition)[Address];
  if (E.Kind == ExprKind::Field || E.Kind == ExprKind::Global)
    return All.Graph.find(All.nodeOf(E.Name));
  if (E.Kind == ExprKind::Local)
    return All.Graph.find(Flow.Locals[E.Value]);
  if (E.Kind == ExprKind::Index)
    return memoryAt(All, Flow, E.Left);
  NodeId Pointer =
      E.Kind == ExprKind::Load ? memoryAt(All, Flow, E.Left) : NoNode;
  return Pointer ? All.Graph.knownPointee(Pointer) : NoNode;
}

/// As `h->left.request` is not `h->right.request`, though one node has both.
bool isInOtherObject(Flows &All, const FunctionFlow &Home, const Event &Origin,
                     const FunctionFlow &Ender, ExprId Place) {
  NodeId Node = All.Graph.find(Origin.Node);
  const Function &Starter = *Home.Definition, &In = *Ender.Definition;
  NodeId Own = memoryAt(All, Home, objectOf(Starter, addressOf(Origin))),
         Other = memoryAt(All, Ender, objectOf(In, Place));
  Symbol Field = link::homeIn(In, Place);
  // Two objects may point to one array, so the handle must lie in them.
  if (!Own || !Other || Field != link::homeIn(Starter, addressOf(Origin)) ||
      All.Graph.find(All.nodeOf(Field)) != Node || mayComeBack(All, Node))
    return false;
  // The memory that a function is given stands for that of any caller.
  auto IsKnown = [&](NodeId Object) {
    return (All.Graph.marksOf(Object) & (Shared | Escaped | HandedOut)) ==
           Shared;
  };
  return IsKnown(Own) && IsKnown(Other) &&
         none_of(All.Graph.reach(Own), [&](NodeId Copy) {
           return Copy == Other ||
                  (All.Graph.marksOf(Copy) & (Escaped | HandedOut));
         });
}

} // namespace

bool mayComeBack(Flows &All, NodeId Node) {
  SetVector<NodeId> Held = All.Graph.reach(Node);
  return (All.Graph.marksOf(Node) & Shifted) ||
         All.Graph.reach(Held.getArrayRef().drop_front()).contains(Node);
}

bool areInOtherMembers(const Function &In, const Event &A, const Event &B) {
  const Expr &One = In[objectOf(In, addressOf(A))],
             &Other = In[objectOf(In, addressOf(B))];
  return One.Kind == ExprKind::Field && Other.Kind == ExprKind::Field &&
         One.Name != Other.Name;
}

bool isElsewhere(Flows &All, const FunctionFlow &Home, const Event &Origin,
                 const FunctionFlow &Ender, ExprId Place) {
  return isInOtherArray(All, Home, Origin, Ender, Place) ||
         isInOtherObject(All, Home, Origin, Ender, Place);
}

Symbol findUnreleasedChoice(Flows &All, const Function &In,
                            const Event &Creation, ExprId Place,
                            const SetVector<Symbol> &Homes,
                            const Functions &Releasers) {
  NodeId Node = All.Graph.find(Creation.Node);
  const Variable *Pointer = localAt(In, Place);
  if (!Pointer || Homes.size() < 2 || (All.Graph.marksOf(Node) & Shifted) ||
      any_of(Homes, [&](Symbol Each) {
        return All.Graph.find(All.nodeOf(Each)) != Node;
      }))
    return {};
  DenseSet<Symbol> Named;
  for (const Function *Releaser : Releasers)
    for (const Event &Each : All.of(*Releaser).Events)
      if (All.Graph.find(Each.Node) == Node && ends(Each, Creation))
        Named.insert(link::homeIn(*Releaser, addressOf(Each)));
  if (Named.contains(Symbol()))
    return {};
  for (const Block &Part : In.Blocks)
    for (const Stmt &Step : Part.Statements)
      if (Symbol Choice = link::homeIn(In, Step.Value);
          Step.Kind == StmtKind::Store &&
          In[Step.Target].Kind == ExprKind::Local &&
          localAt(In, Step.Target) == Pointer && Homes.contains(Choice) &&
          !Named.contains(Choice))
        return Choice;
  return {};
}

} // namespace mpilint::ownership
