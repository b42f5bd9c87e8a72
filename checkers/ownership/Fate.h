// Decides whether the handle of one creation can reach no release.

#ifndef MPILINT_OWNERSHIP_FATE_H
#define MPILINT_OWNERSHIP_FATE_H

#include "checkers/ownership/Omissions.h"
#include "checkers/ownership/Order.h"

namespace mpilint::ownership {

/// What becomes of a new handle, and the evidence for a leak.
struct Fate {
  /// No more follows from false than that this analysis cannot show a leak.
  bool Leaks = false;
  /// Its paths cannot show where it goes either.
  bool CarriedAway = false;
  /// The warning at an earlier creation stands for it too.
  bool IsCovered = false;

  /// The function's own name for where the call puts the handle.
  facts::ExprId Place = facts::UnknownExpr;
  /// The field or global that keeps it.
  facts::Symbol Home;
  /// The home is one of several arrays that a pointer chooses between.
  bool IsOneChoice = false;

  const facts::Function *Teardown = nullptr;
  /// A teardown that releases it, and a function that would if it were called.
  const facts::Function *Careful = nullptr, *NeverRun = nullptr;
  /// The executable in which it is not called, if others call it.
  const Program *Forgetful = nullptr;
  /// A function that releases it only before it creates the next.
  const facts::Function *Replacer = nullptr;
  const facts::Stmt *LoneTest = nullptr;
  /// A start that nothing completes, and a step past its element.
  const facts::Stmt *Unawaited = nullptr, *Skip = nullptr;
  MissedEnd Missed;
  std::optional<Omission> Omitted;

  bool isKeptInGlobal(const Database &Linked) const {
    return Home && Linked.findGlobal(Home);
  }
};

Fate findFate(Flows &All, const Owners &Known, const FunctionFlow &Flow,
              const Event &Creation);

} // namespace mpilint::ownership

#endif
