#include "checkers/ownership/Polling.h"

#include "checkers/model/Communication.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

bool reads(const Function &In, ExprId Id, int64_t Local) {
  const Expr &E = In[Id];
  return E.Kind == ExprKind::Local ? E.Value == Local
                                   : (E.Left && reads(In, E.Left, Local)) ||
                                         (E.Right && reads(In, E.Right, Local));
}

/// Its test reads a variable that each pass counts on, or that leads to
/// Element.
bool isBounded(const Function &In, const Outline &Shape, BlockId Header,
               ExprId Element) {
  const BitVector &Body = Shape.Loops.at(Header);
  for (BlockId At : Body.set_bits())
    for (const Stmt &Step : In.Blocks[At].Statements) {
      const Expr &Target = In[Step.Target], &Stored = In[Step.Value];
      if (Step.Kind == StmtKind::Store && Target.Kind == ExprKind::Local &&
          Shape.guardsOf(In, At).size() ==
              Shape.guardsOf(In, Header).size() + 1 &&
          reads(In, In.Blocks[Header].Value, Target.Value) &&
          ((Element && reads(In, Element, Target.Value)) ||
           (Stored.Op == Operator::Add &&
            In[Stored.Right].Kind == ExprKind::Integer)))
        return true;
    }
  return false;
}

/// Some loop around the block, here or in a caller, may go on until it
/// succeeds.
bool mayRepeat(Flows &All, const Function &In, BlockId At, ExprId Element,
               DenseSet<const Function *> &Seen) {
  const Outline &Shape = All.shapeOf(In);
  for (const auto &[Header, Body] : Shape.Loops)
    if (Body.test(At) && !isBounded(In, Shape, Header, Element))
      return true;
  if (!Seen.insert(&In).second)
    return false;
  if (All.Linked.isAddressTaken(In) ||
      is_contained(All.Linked.callersOf(In), &In))
    return true;
  for (const Function *Caller : All.Linked.callersOf(In))
    for (auto [Id, Part] : enumerate(Caller->Blocks))
      for (const Stmt &Step : Part.Statements)
        if (is_contained(All.Linked.namedTargetsOf(*Caller, Step).Definitions,
                         &In) &&
            mayRepeat(All, *Caller, Id, UnknownExpr, Seen))
          return true;
  return false;
}

} // namespace

const Stmt *findLoneTest(Flows &All, const SetVector<NodeId> &Held,
                         const Functions &Releasers) {
  const Stmt *Found = nullptr;
  DenseSet<const Function *> Seen;
  for (const Function *In : Releasers)
    for (const Event &Each : All.of(*In).Events) {
      if ((Each.Did.Does != Action::Completes &&
           Each.Did.Does != Action::Releases) ||
          !Held.contains(All.Graph.find(Each.Node)))
        continue;
      const model::Call *Mpi = All.Linked.namedTargetsOf(*In, *Each.Call).Mpi;
      if (!Mpi || !model::communicationOf(*Mpi).has(model::Operand::Flag) ||
          mayRepeat(All, *In, Each.Block,
                    Each.Call->Arguments[Each.Did.On.Argument].Value, Seen))
        return nullptr;
      Found = Each.Call;
    }
  return Found;
}

} // namespace mpilint::ownership
