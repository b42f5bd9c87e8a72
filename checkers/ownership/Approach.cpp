#include "checkers/ownership/Approach.h"

#include "checkers/link/BlockGraph.h"
#include "checkers/ownership/Events.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {

Approach::Approach(const FunctionFlow &Flow, const Disposal &End)
    : Flow(&Flow), End(&End) {
  const Function &In = *Flow.Definition;
  Edges Previous = reversed(successorsIn(In));
  Blocks.resize(In.Blocks.size());
  for (SmallVector<BlockId> Pending = {End.Block}; !Pending.empty();) {
    BlockId At = Pending.pop_back_val();
    if (Blocks.test(At) || any_of(Flow.Disposals, [&](const Disposal &Each) {
          return Each.Block == At && At != End.Block && Each.Array == End.Array;
        }))
      continue;
    Blocks.set(At);
    append_range(Pending, Previous[At]);
  }
}

const Event *Approach::releaseOf(function_ref<bool(Symbol)> Wanted) const {
  auto Found = find_if(Flow->Events, [&](const Event &Each) {
    return Each.Did.Does == Action::Releases && Blocks.test(Each.Block) &&
           Wanted(homeOf(*Flow->Definition, Each));
  });
  return Found == Flow->Events.end() ? nullptr : &*Found;
}

bool Approach::mayLookAfter(Flows &All, Symbol Field,
                            const Callers &Leading) const {
  const Function &In = *Flow->Definition;
  return releaseOf([&](Symbol Named) { return !Named || Named == Field; }) ||
         any_of(Blocks.set_bits(), [&](BlockId At) {
           return any_of(In.Blocks[At].Statements, [&](const Stmt &Step) {
             return callsAny(All.Linked, In, Step, Leading);
           });
         });
}

bool Approach::followsCreation() const {
  return any_of(Flow->Events, [&](const Event &Each) {
    return Each.Did.Does == Action::Creates && Blocks.test(Each.Block);
  });
}

} // namespace mpilint::ownership
