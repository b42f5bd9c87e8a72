#include "checkers/ownership/Events.h"

#include "checkers/link/Linkage.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {

Symbol homeOf(const Function &In, const Event &Each) {
  return Each.Did.On.Argument >= 0 &&
                 Each.Did.On.Argument < std::ssize(Each.Call->Arguments)
             ? link::homeIn(In,
                            Each.Call->Arguments[Each.Did.On.Argument].Value)
             : Symbol();
}

bool ends(const Event &Later, const Event &Origin) {
  if (Origin.Did.Does == Action::Starts)
    return Later.Did.Does == Action::Completes;
  return Later.Did.Does == Action::Releases ||
         (Later.Did.Does == Action::Completes && !Origin.Did.Persistent);
}

bool leadsTo(const Function &In, const Outline &Shape, const Event &First,
             const Event &Second, BlockId Stop) {
  return std::pair(Shape.PlaceInOrder[First.Block], First.Call) <
             std::pair(Shape.PlaceInOrder[Second.Block], Second.Call) &&
         reachedBefore(In, First.Block, Stop).test(Second.Block);
}

} // namespace mpilint::ownership
