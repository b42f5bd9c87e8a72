#include "checkers/program/ownership/Repetition.h"

#include "checkers/program/ownership/ControlFlow.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::program::ownership {

DenseMap<const Function *, Repetition> findRepetition(const Database &Linked) {
  DenseMap<const Function *, Repetition> Found;
  for (const Function *Caller : reverse(Linked.functions())) {
    bool IsEntry = Caller->Kind == FunctionKind::Main ||
                   Caller->Kind >= FunctionKind::Startup;
    Repetition &Entry = Found
                            .try_emplace(Caller, IsEntry ? Repetition::Once
                                                         : Repetition::Unknown)
                            .first->second;
    if (Linked.isAddressTaken(*Caller))
      Entry = std::max(Entry, Repetition::Unknown);
    if (is_contained(Linked.calleesOf(*Caller), Caller))
      Entry = Repetition::Repeats;
    if (Linked.calleesOf(*Caller).empty())
      continue;
    Repetition Own = Entry;
    BitVector InLoop = blocksInLoops(*Caller);
    for (auto [Id, Each] : enumerate(Caller->Blocks))
      for (const Stmt &S : Each.Statements)
        if (S.Kind == StmtKind::Call && S.From == Origin::Program)
          for (const Function *Callee :
               Linked.targetsOf(*Caller, S).Definitions) {
            Repetition Here = InLoop.test(Id) ? Repetition::Repeats : Own;
            auto [Known, IsFirst] = Found.try_emplace(Callee, Here);
            if (!IsFirst)
              Known->second =
                  std::max({Known->second, Here, Repetition::Unknown});
          }
  }
  return Found;
}

} // namespace mpilint::program::ownership
