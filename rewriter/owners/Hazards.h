// What can stand against a new free of a field or global, anywhere in the
// program.

#ifndef MPILINT_REWRITER_OWNERS_HAZARDS_H
#define MPILINT_REWRITER_OWNERS_HAZARDS_H

#include "rewriter/owners/Inventory.h"

namespace mpilint::rewriter {

class Hazards {
public:
  Hazards(const report::Leak &Leaked, const Inventory &All, UnitView &Unit);

  const report::Leak &Leaked;
  const facts::Symbol Key;
  const Inventory &All;
  const OwnerNotes &Notes;
  /// With all that its heirs and callees do.
  Usage Used;

  /// Fails if no place would do.
  llvm::Error checkHandle(UnitView &Unit) const;
  /// Fails if the handle may be needed after a free there. With EndsObject, the
  /// field can no longer be named once the function has returned.
  llvm::Error checkAfter(const Moment &Free, bool EndsObject) const;
  /// The same for a destructor that no code calls as yet.
  llvm::Error checkLives() const;
  /// Fails if a rank may wait in the free for one that does not come.
  llvm::Error checkRanks(const Moment &Free) const;

  bool mayStartFinalized(const Functions &Any) const;
  /// Whether the free may run again before the next creation.
  bool mayRepeat(const Moment &Free) const;
  bool mayBeUsedAfter(const Moment &Free, bool EndsObject) const;
  /// Whether a copy in a local variable may be in use across such a call.
  bool isCopyHeld(const Functions &Freeing,
                  llvm::ArrayRef<facts::Position> Frees) const;
  /// Whether what the setting's condition and count read may change after it.
  bool mayChange(const Setting &Told, const Moment &Free) const;

  llvm::Error refuse(llvm::StringRef Before, llvm::StringRef After) const;

private:
  Usage gather(facts::Symbol Of, UnitView &Unit) const;
  bool creates(const Instant &Now) const;
  /// It creates the handle of the very object that was last freed.
  bool renews(const Instant &Now) const;
  bool finalizes(const Instant &Now) const;
  bool mayNeedCopy(const Instant &Now) const;
  bool mayBeInEpoch(const Moment &Free) const;
  bool mayPart(const Moment &Free) const;

  /// Of the pointers to a window's memory.
  std::vector<Usage> Memory;
  /// Some call of the program's own ends MPI.
  bool SeesEnd;
};

} // namespace mpilint::rewriter

#endif
