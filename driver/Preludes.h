// Chooses the standard headers to parse once for all C++ units with the same
// flags. They are a third of a typical parse.

#ifndef MPILINT_DRIVER_PRELUDES_H
#define MPILINT_DRIVER_PRELUDES_H

#include "driver/Inputs.h"
#include "driver/Parse.h"

namespace mpilint::driver {

class Preludes {
public:
  Preludes(const Project &Inputs, const Overlays &Edited)
      : Inputs(Inputs), Edited(Edited) {}

  /// Makes those that would pay for themselves in parsing these units.
  void prepare(llvm::ArrayRef<size_t> Units);
  /// Null if there is none for the unit's flags.
  const Prelude *of(size_t Unit) const;

private:
  std::string flagsOf(size_t Unit) const;
  std::vector<std::vector<size_t>> groupsOf(llvm::ArrayRef<size_t> Units);

  const Project &Inputs;
  const Overlays &Edited;
  /// By flags. One that was tried in vain is empty.
  llvm::StringMap<std::optional<Prelude>> Made;
};

} // namespace mpilint::driver

#endif
