// The parses of a project's sources: each runs in a worker, unless the cache
// has its result.

#ifndef MPILINT_DRIVER_UNITS_H
#define MPILINT_DRIVER_UNITS_H

#include "driver/Inputs.h"
#include "driver/Preludes.h"
#include "driver/store/Cache.h"
#include "driver/store/Snapshot.h"

namespace mpilint::driver {

/// A reason to read a unit's AST again.
struct Revisit {
  size_t Unit = 0;
  /// All that the result depends on, besides the unit.
  std::string Key;
  std::function<report::Results(clang::ASTContext &, clang::Preprocessor &)>
      Read;
  /// Read looks at nothing in the standard headers but what the unit uses.
  bool TakesPrelude = false;
};

struct Parses {
  unsigned Count = 0;
  std::vector<Failure> Failures;
  unsigned WithPrelude = 0;
};

/// Units are numbered as the project's sources are.
class Units {
public:
  Units(const Project &Inputs, const Overlays &Edited, Cache &Saved)
      : Inputs(Inputs), Edited(Edited), Saved(Saved) {}

  /// Looks at the files afresh, and gets the facts of these units.
  Parses lower(llvm::ArrayRef<size_t> Wanted);

  /// Null for a unit that failed.
  const Lowered *operator[](size_t Unit) const;
  /// Stands for the facts alone, which many edits and flags leave as they are.
  std::string factsKey(size_t Unit) const;
  Snapshot &disk() { return *Disk; }
  /// Whether the hashes that disk() gives are those of what the unit read.
  bool isCurrent(size_t Unit);

  /// Parses a unit again, in this process. Fails if its files have changed.
  llvm::Error reread(size_t Unit, AstReader Read,
                     const Prelude *Shared = nullptr);

  /// Calls Done, in the order of the visits, for each that succeeds.
  Parses revisit(llvm::StringRef Stage, llvm::ArrayRef<Revisit> Visits,
                 llvm::function_ref<void(size_t, report::Results)> Done);

private:
  std::string commandKey(size_t Unit) const;
  std::optional<Lowered> recall(size_t Unit);
  Answer lowerInWorker(size_t Unit);
  Answer revisitInWorker(const Revisit &Visit);
  uint64_t sizeOf(size_t Unit) const;

  const Project &Inputs;
  const Overlays &Edited;
  Cache &Saved;
  std::optional<Snapshot> Disk;
  std::optional<Preludes> Common;
  std::vector<std::optional<Lowered>> Done;
};

} // namespace mpilint::driver

#endif
