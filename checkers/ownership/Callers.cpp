#include "checkers/ownership/Callers.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {

Callers withCallers(const link::Database &Linked,
                    ArrayRef<const Function *> Some) {
  Callers All(Some.begin(), Some.end());
  for (size_t Next = 0; Next < All.size(); ++Next) {
    ArrayRef<const Function *> Above = Linked.callersOf(*All[Next]);
    All.insert(Above.begin(), Above.end());
  }
  return All;
}

bool callsAny(const link::Database &Linked, const Function &In,
              const Stmt &Step, const Callers &Among) {
  return Step.Kind == StmtKind::Call &&
         any_of(Linked.namedTargetsOf(In, Step).Definitions,
                [&](const Function *Each) { return Among.contains(Each); });
}

} // namespace mpilint::ownership
