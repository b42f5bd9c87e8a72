// What a function does on its way to one disposal, since the last.

#ifndef MPILINT_OWNERSHIP_APPROACH_H
#define MPILINT_OWNERSHIP_APPROACH_H

#include "checkers/ownership/Callers.h"
#include "checkers/ownership/Flows.h"

namespace mpilint::ownership {

class Approach {
public:
  Approach(const FunctionFlow &Flow, const Disposal &End);

  /// The first release on the way whose field or global is wanted.
  const Event *releaseOf(llvm::function_ref<bool(facts::Symbol)> Wanted) const;

  /// It may release the field's handle under another name.
  bool mayLookAfter(Flows &All, facts::Symbol Field,
                    const Callers &Leading) const;

  /// It may be undoing a set-up that got only so far.
  bool followsCreation() const;

  const FunctionFlow *Flow;
  const Disposal *End;

private:
  llvm::BitVector Blocks;
};

} // namespace mpilint::ownership

#endif
