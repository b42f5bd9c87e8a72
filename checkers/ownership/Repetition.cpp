#include "checkers/ownership/Repetition.h"

#include "checkers/ownership/FirstTimes.h"
#include "checkers/ownership/LazySetups.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {

/// The `i` of `2 * i + 1`, which differs whenever that does.
static ExprId counterIn(const Function &In, ExprId Index) {
  for (;;) {
    const Expr &Step = In[Index];
    auto IsNumber = [&](ExprId Id) {
      return In[Id].Kind == ExprKind::Integer &&
             (In[Id].Value || Step.Op != Operator::Multiply);
    };
    bool IsLinear = Step.Op >= Operator::Add && Step.Op <= Operator::Multiply;
    if (Step.Op >= Operator::ToSigned || (IsLinear && IsNumber(Step.Right)))
      Index = Step.Left;
    else if (IsLinear && IsNumber(Step.Left))
      Index = Step.Right;
    else
      return Index;
  }
}

/// The passes of a loop do not each move on to another element of an array.
static bool revisits(const Function &In, const BitVector &InLoop,
                     ExprId Place) {
  while (In[Place].Kind == ExprKind::Field || In[Place].Kind == ExprKind::Load)
    Place = In[Place].Left;
  ExprId Index = counterIn(In, In[Place].Right);
  const Expr &Counter = In[In[Index].Left];
  if (In[Place].Kind != ExprKind::Index || In[Index].Kind != ExprKind::Load ||
      Counter.Kind != ExprKind::Local)
    return true;
  bool Rises = false;
  for (auto [Id, Part] : enumerate(In.Blocks))
    for (const Stmt &Step : Part.Statements)
      if (InLoop.test(Id) && In[Step.Target].Kind == ExprKind::Local &&
          In[Step.Target].Value == Counter.Value) {
        if (In[Step.Value].Op != Operator::Add)
          return true;
        Rises = true;
      }
  return !Rises;
}

bool repeats(const Function &In, const BitVector &InLoop, BlockId At,
             ExprId Place) {
  return InLoop.test(At) && revisits(In, InLoop, Place) &&
         !blocksOfOnePass(In, InLoop).test(At);
}

/// The object that a call is about.
static ExprId objectOf(const Stmt &Call) {
  for (const Argument &Given : Call.Arguments)
    if (Given.Record && !Given.ReadOnly)
      return Given.Value;
  return UnknownExpr;
}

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
    BitVector Again = InLoop;
    if (InLoop.any())
      Again.reset(blocksOfOnePass(*Caller, InLoop));
    BitVector DoneOnce = blocksDoneOnce(*Caller);
    for (auto [Id, Each] : enumerate(Caller->Blocks))
      for (const Stmt &S : Each.Statements)
        if (S.Kind == StmtKind::Call && S.From == Origin::Program)
          for (const Function *Callee :
               Linked.namedTargetsOf(*Caller, S).Definitions) {
            Repetition Here =
                Again.test(Id) && revisits(*Caller, InLoop, objectOf(S))
                    ? Repetition::Repeats
                    : Own;
            // Other code may clear the flag.
            if (DoneOnce.test(Id))
              Here = std::min(Here, Repetition::Unknown);
            auto [Known, IsFirst] = Found.try_emplace(Callee, Here);
            if (!IsFirst)
              Known->second =
                  std::max({Known->second, Here, Repetition::Unknown});
          }
  }
  return Found;
}

} // namespace mpilint::ownership
