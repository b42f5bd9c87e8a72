#include "checkers/ownership/Habits.h"

#include "checkers/model/Communication.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

using Functions = SetVector<const Function *>;

/// The functions that name each thing themselves.
struct Mentions {
  Functions Sessions, Initialization, WindowBase, MemoryRelease;

  void add(const Function &Code) {
    for (const Expr &Node : Code.Expressions) {
      if (Node.Kind == ExprKind::Constant &&
          std::string_view(Node.Name.text()) == model::WindowBaseKeyval)
        WindowBase.insert(&Code);
      if (Node.Kind == ExprKind::Function)
        if (const model::Call *Mpi = model::findCall(Node.Name.text()))
          add(Code, *Mpi);
    }
  }

  void add(const Function &Code, const model::Call &Mpi) {
    if (Mpi.Phase == model::Lifecycle::Initializes)
      Initialization.insert(&Code);
    for (const model::Parameter &Formal : Mpi.Parameters) {
      if (Formal.Kind == model::HandleKind::Session)
        Sessions.insert(&Code);
      if (Formal.Kind == model::HandleKind::Memory &&
          Formal.Use == model::Role::Releases)
        MemoryRelease.insert(&Code);
    }
  }
};

bool runsAny(const Program &Whole, const Functions &Among) {
  return any_of(Among, [&](const Function *Code) {
    return Whole.Reachable.contains(Code);
  });
}

/// The constructor of a global, or a callback, may use a session.
bool mayUseSessionsUnasked(const Database &Linked, const Program &Whole,
                           const Mentions &Named) {
  Functions Users = Named.Sessions;
  for (size_t Next = 0; Next < Users.size(); ++Next) {
    const Function &Code = *Users[Next];
    if (!Whole.Reachable.contains(&Code))
      continue;
    if (Code.Kind == FunctionKind::Startup || Linked.isAddressTaken(Code))
      return true;
    ArrayRef<const Function *> Callers = Linked.callersOf(Code);
    Users.insert(Callers.begin(), Callers.end());
  }
  return false;
}

SessionUse sessionsOfMain(const Database &Linked, const Program &Whole,
                          const Mentions &Named) {
  if (mayUseSessionsUnasked(Linked, Whole, Named))
    return SessionUse::MayBeOpen;
  return Whole.Complete && !runsAny(Whole, Named.Initialization)
             ? SessionUse::Only
             : SessionUse::OpenedLater;
}

} // namespace

Habits::Habits(const Database &Linked) {
  Mentions Named;
  for (const Function *Code : Linked.functions())
    Named.add(*Code);
  // These may be part of no program.
  for (const Function *User : Named.Sessions)
    Sessions[User] = SessionUse::MayBeOpen;
  if (!Named.WindowBase.empty())
    for (const Function *Code : Linked.functions())
      if (none_of(Linked.programs(), [&](const Program &Whole) {
            return Whole.Reachable.contains(Code);
          }))
        WindowBaseFreers.insert(Code);

  for (const Program &Whole : Linked.programs()) {
    bool IsOpen = !Whole.Main || !Whole.Complete;
    if (IsOpen)
      Open.insert(Whole.Reachable.begin(), Whole.Reachable.end());
    if (runsAny(Whole, Named.WindowBase) &&
        (IsOpen || runsAny(Whole, Named.MemoryRelease)))
      WindowBaseFreers.insert(Whole.Reachable.begin(), Whole.Reachable.end());
    if (!runsAny(Whole, Named.Sessions))
      continue;
    for (const Function *Code : Whole.Reachable)
      Sessions[Code] = SessionUse::MayBeOpen;
    if (Whole.Main)
      Sessions[Whole.Main] = sessionsOfMain(Linked, Whole, Named);
  }
}

} // namespace mpilint::ownership
