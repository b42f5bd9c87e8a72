// The fields and globals that unknown code leaves alone. It is not given them,
// and it is taken not to call the functions that are already running.

#ifndef MPILINT_OWNERSHIP_OWNHOMES_H
#define MPILINT_OWNERSHIP_OWNHOMES_H

#include "checkers/ownership/Callers.h"
#include "checkers/ownership/Owners.h"

namespace mpilint::ownership {

class OwnHomes {
public:
  OwnHomes(Flows &All, const Owners &Known) : All(All), Known(Known) {}

  /// Those that the function, or a callee in its file, makes handles for.
  std::vector<facts::Symbol> of(const FunctionFlow &Running);
  /// For a home that has been listed.
  bool mayBeTouchedBy(facts::Symbol Home, const facts::Function &Callee) const {
    return Touchers.at(Home).Leading.contains(&Callee);
  }

private:
  struct Touching {
    /// Nothing but these functions can get at its handles.
    bool Complete = false;
    Callers Leading;
  };

  const Touching &touchersOf(facts::Symbol Home, NodeId Handles);
  bool isEnteredUnseen(const Touching &Some, const Callers &Running) const;

  Flows &All;
  const Owners &Known;
  llvm::DenseMap<facts::Symbol, Touching> Touchers;
};

} // namespace mpilint::ownership

#endif
