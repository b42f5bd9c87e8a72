// The trace of one function, kept for rules to look at: each call that has to
// do with MPI, with the memory that it sees, and the value of each condition.

#ifndef MPILINT_RANKS_ITINERARY_H
#define MPILINT_RANKS_ITINERARY_H

#include "checkers/engine/Trace.h"

#include "llvm/ADT/MapVector.h"

namespace mpilint::ranks {

using namespace engine;

struct Waypoint {
  const Frame *In;
  const facts::Stmt *Step;
  BlockId Block;
  const model::Call *Mpi = nullptr;
  /// A function that was not entered. With neither, it is code that is not
  /// here.
  const facts::Function *Callee = nullptr;
  Memory::State Before;
};

/// A branch that can go either way.
struct Fork {
  const Frame *In;
  BlockId Block;

  bool operator==(const Fork &) const = default;
  const facts::Block &block() const { return In->Code->Blocks[Block]; }
  /// The side on which the block lies, unless it lies on both.
  std::optional<bool> sideOf(BlockId At) const;
};

/// A statement that gives a field or a global a number.
struct HomeStore {
  Symbol Home;
  Value Stored;
};

/// The communicator that a call is on, or that its window or file came from.
struct Scope {
  enum Kind : uint8_t { Other, World, Self };

  Kind Is = Other;
  /// It means something only within one trace.
  TermId Term = NoTerm;
  std::optional<AccessPath> Way;

  Symbol home() const { return Way ? Way->home() : Symbol(); }
  bool isSameAs(const Scope &Second) const;
  bool mayBeSameAs(const Scope &Second) const {
    return Is == Other || Second.Is == Other || Is == Second.Is;
  }
};

/// The steps that a function's trace took, and its limit for callees.
struct Cost {
  uint64_t Steps = 0, Limit = 0;
};

/// Of the functions that want their callers to enter them.
using Costs = llvm::DenseMap<const facts::Function *, Cost>;

class Itinerary : public Trace {
public:
  /// It enters the wanted callees that take fewer steps than the limit.
  Itinerary(Context &Code, const facts::Function &Root, const Costs &Wanted,
            uint64_t Limit);

  const facts::Function &Root;

  /// In the order in which they were first reached.
  auto waypoints() const { return llvm::make_second_range(Waypoints); }
  auto forks() const {
    return llvm::make_filter_range(Conditions, [](const auto &Each) {
      return !Each.second.second.truth().has_value();
    });
  }
  const Value &conditionOf(const Fork &At) const;
  const auto &homeStores() const { return HomeStores; }

  /// Makes the memory what it was before the call.
  void goTo(const Waypoint &At) { Mem.restore(At.Before); }
  /// The MPI call that gave an output.
  const Waypoint *sourceOf(const Term &Output) const;
  /// The MPI call that made the handle, if it is just one.
  const Waypoint *makerOf(const Value &Handle) const;
  MpiCall callAt(const Waypoint &At);
  Chain chainOf(const Waypoint &At) const {
    return Code.chainOf(At.In->Path, *At.Step);
  }

  /// The branches that decide whether the block runs, in all frames, innermost
  /// first. One whose other side only fails decides nothing. Only for a
  /// trace that has ended.
  llvm::ArrayRef<Fork> guardsOf(const Frame &In, BlockId At);
  /// The block of a frame within which the call runs, if it does.
  std::optional<BlockId> blockIn(const Frame &Outer, const Waypoint &At) const;
  /// Some path runs the first, and later the second.
  bool mayPrecede(const Waypoint &First, const Waypoint &Second);
  /// The successors that the block was seen to go to.
  llvm::SmallVector<BlockId, 2> successorsOf(const Frame &In, BlockId At) const;

  /// Another library's function does not take part in the project's own
  /// communication, unless it gets something with a communicator in it.
  unsigned traitsOf(const StmtIn &Call) const;

  Scope scopeOf(const Value &Handle);
  /// The field or global at an address, if it is one.
  Symbol homeAt(const Value &Address);

  /// Its callers know more, and should enter it if that takes at most so many
  /// steps.
  void wantCallers(uint64_t MostSteps) {
    CallersWantedUpTo = std::max(CallersWantedUpTo, MostSteps);
  }
  bool wantsCallers() const { return Code.spent() <= CallersWantedUpTo; }

  void print(llvm::raw_ostream &Out);

private:
  bool enters(const Frame &In, const facts::Stmt &Call,
              const facts::Function &Callee) override;
  void callMpi(const MpiCall &Call) override;
  void skip(const Frame &In, const facts::Stmt &Call,
            const facts::Function *Callee) override;
  void noteBranch(const Frame &In, BlockId At, const Value &Condition) override;
  void noteStore(const Frame &In, const facts::Stmt &Step,
                 Bytes &Data) override;

  /// The caller's block that holds the path's last call.
  BlockId blockOfCall(PathId Path) const;

  const Costs &Wanted;
  const uint64_t Limit;
  std::map<std::pair<PathId, BlockId>, llvm::SmallVector<Fork, 0>> KnownGuards;
  mutable llvm::DenseMap<PathId, BlockId> CallBlocks;
  using Place = std::pair<PathId, const facts::Stmt *>;
  llvm::MapVector<std::pair<Place, const void *>, Waypoint> Waypoints;
  llvm::MapVector<std::pair<PathId, BlockId>, std::pair<Fork, Value>>
      Conditions;
  llvm::MapVector<Place, HomeStore> HomeStores;
  uint64_t CallersWantedUpTo = 0;
};

/// Traces each function that has to do with MPI, callees first.
void forEachItinerary(Project &All,
                      llvm::function_ref<void(Itinerary &)> Visit);

} // namespace mpilint::ranks

#endif
