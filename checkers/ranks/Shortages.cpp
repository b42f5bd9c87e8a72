#include "checkers/ranks/Shortages.h"

#include "checkers/link/Likeness.h"

namespace mpilint::ranks {
namespace {

using namespace facts;

/// The statement is an allocation, or calls one through so many wrappers.
bool allocates(const link::Database &Linked, const Function &In,
               const Stmt &Step, unsigned Wrappers) {
  if (Step.Kind != StmtKind::Call || Step.Size != sizeof(void *) || !Wrappers)
    return Step.Kind == StmtKind::Allocate;
  link::Targets Callees = Linked.namedTargetsOf(In, Step);
  return Callees.Definitions.size() == 1 &&
         llvm::any_of(Callees.Definitions[0]->Blocks, [&](const Block &Part) {
           return llvm::any_of(Part.Statements, [&](const Stmt &Inner) {
             return allocates(Linked, *Callees.Definitions[0], Inner,
                              Wrappers - 1);
           });
         });
}

} // namespace

BlockId shortageAfter(const link::Database &Linked, const Function &In,
                      const link::Outline &Shape, BlockId At) {
  constexpr unsigned MostWrappers = 2, MostBlocks = 12;
  const Block &Test = In.Blocks[At];
  const Expr *Tested = &In[Test.Value];
  bool HoldsIfNull =
      Tested->Op == Operator::Not || Tested->Op == Operator::Equal;
  if (Tested->Op == Operator::Not ||
      ((HoldsIfNull || Tested->Op == Operator::NotEqual) &&
       In[Tested->Right].Kind == ExprKind::Integer && !In[Tested->Right].Value))
    Tested = &In[Tested->Left];
  if (Test.Exit != ExitKind::Branch || Tested->Kind != ExprKind::Load ||
      Tested->Value != sizeof(void *))
    return link::NoBlock;
  ExprId Place = Tested->Left;
  for (unsigned Count = 0; Count < MostBlocks && At != link::NoBlock;
       ++Count, At = Shape.Dominator[At])
    for (const Stmt &Step : llvm::reverse(In.Blocks[At].Statements)) {
      if (!link::areAlike(In, Step.Target, Place))
        continue;
      if (allocates(Linked, In, Step, MostWrappers))
        return Test.Successors[!HoldsIfNull];
      if (Step.Kind != StmtKind::Store || In[Step.Value].Kind != ExprKind::Load)
        return link::NoBlock;
      Place = In[Step.Value].Left;
    }
  return link::NoBlock;
}

} // namespace mpilint::ranks
