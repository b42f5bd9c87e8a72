#include "checkers/link/Traits.h"

#include "checkers/model/Communication.h"
#include "checkers/model/Lifetimes.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::link {
namespace {

unsigned traitsOf(const model::Call &Mpi) {
  using model::Role;
  const model::Communication &Means = model::communicationOf(Mpi);
  unsigned Does = CallsMpi | Writes;
  if (Mpi.find(Role::SendTag) || Mpi.find(Role::ReceiveTag))
    Does |= Transfers;
  if (Means.Unites)
    Does |= Unites;
  if (Mpi.Phase == model::Lifecycle::Initializes)
    Does |= Initializes;
  if (model::windowStepOf(Mpi) != model::WindowStep::None)
    Does |= Synchronizes;
  for (const model::Parameter &Formal : Mpi.Parameters) {
    if (Formal.Use == Role::Creates &&
        Formal.Kind == model::HandleKind::Session)
      Does |= Initializes;
    if (Formal.Use >= Role::Creates && Formal.Use <= Role::MayComplete)
      Does |= ChangesHandles;
  }
  return Does;
}

bool isOwnVariable(const Function &In, ExprId Address) {
  while (In[Address].Kind == ExprKind::Field ||
         In[Address].Kind == ExprKind::Index)
    Address = In[Address].Left;
  return In[Address].Kind == ExprKind::Local;
}

} // namespace

bool Traits::mayCommunicateUnseen(const Function &In, const Stmt &Call) const {
  const Declaration *Callee = Linked.findDeclaration(In.calleeOf(Call));
  return Linked.view() != View::Whole || !Callee || Call.Virtual ||
         Callee->Method ||
         any_of(Callee->Slots,
                [](const Declaration::Slot &Each) {
                  return Each.Kind == model::HandleKind::Communicator;
                }) ||
         any_of(Call.Arguments, [&](const Argument &Given) {
           const Record *Type = Linked.findRecord(Given.Record);
           return Type && !Type->Fields.empty();
         });
}

unsigned Traits::of(const Function &In, const Stmt &Step) const {
  unsigned Does = 0;
  if (Step.Kind == StmtKind::Deallocate ||
      (Step.Target && !isOwnVariable(In, Step.Target)))
    Does |= Writes;
  if (Step.Kind != StmtKind::Call)
    return Does;
  Targets Callees = Linked.targetsOf(In, Step);
  if (Callees.Mpi)
    return Does | traitsOf(*Callees.Mpi);
  for (const model::Call *Mpi : Callees.MpiThroughPointer)
    Does |= traitsOf(*Mpi);
  for (const Function *Callee : Callees.Definitions)
    Does |= Known.lookup(Callee).Does;
  if (Callees.Unseen)
    Does |= Writes | (In.calleeOf(Step) ? CallsUnseen : 0) |
            (mayCommunicateUnseen(In, Step) ? MayCommunicateUnseen : 0);
  if (Step.From == Origin::Program)
    return Does;
  for (const Argument &Given : Step.Arguments) {
    if (!Given.ReadOnly && !isOwnVariable(In, Given.Value))
      Does |= Writes;
    if (In[Given.Value].Kind == ExprKind::Function)
      Does |=
          Known.lookup(Linked.resolve(In[Given.Value].Name, Linked.unitOf(In)))
              .Does;
  }
  return Does;
}

Traits::Traits(const Database &Linked) : Linked(Linked) {
  // Callees come first, so only cycles bring a function back.
  SetVector<const Function *> Pending;
  for (const Function *Code : reverse(Linked.functions()))
    Pending.insert(Code);
  while (!Pending.empty()) {
    const Function &Code = *Pending.pop_back_val();
    Entry Found;
    if (Code.Opaque)
      Found.Does = Writes | CallsUnseen;
    for (const Mention &Each : Code.Mentions)
      if (model::findCall(Each.Callee.text()) ||
          Known.lookup(Linked.resolve(Each.Callee, Linked.unitOf(Code))).Does &
              CallsMpi)
        Found.Does |= MayCommunicateUnseen;
    for (const Block &Part : Code.Blocks) {
      Found.Size += 1 + Part.Statements.size();
      for (const Stmt &Step : Part.Statements)
        Found.Does |= of(Code, Step);
      if (Part.Exit == ExitKind::Stop || Part.Exit == ExitKind::Throw)
        Found.Does |= Writes;
    }
    if (std::exchange(Known[&Code], Found).Does != Found.Does)
      for (const Function *Caller : Linked.allCallersOf(Code))
        Pending.insert(Caller);
  }
}

} // namespace mpilint::link
