// Follows code whose order of execution is not known.
//
// Every statement that can be reached may run any number of times, in any
// order, so all writes are weak and one memory serves for the whole region.
// Branches that the values decide still prune it.

#ifndef MPILINT_ENGINE_UNORDERED_H
#define MPILINT_ENGINE_UNORDERED_H

#include "checkers/engine/Process.h"

#include "llvm/ADT/MapVector.h"

namespace mpilint::engine {

/// A function's part in the region.
struct Visit {
  const Frame *In = nullptr;
  llvm::BitVector Live;
  /// The region ends before this block.
  BlockId Stop = NoBlock;
  bool ReachedStop = false;
  /// The region starts in the middle of this block.
  BlockId FirstBlock = NoBlock;
  size_t FirstStatement = 0;
  bool Returns = false;
  /// The object that holds what it returns, and its size.
  ObjectId Result = 0;
  int64_t ResultSize = 0;
  /// Unseen code may call it, at any time.
  bool Entry = false;
  bool Background = false;
  /// It may end the process without failing.
  bool Exits = false;
  bool UsesRequests = false;
  unsigned Round = 0;
  llvm::SmallSetVector<Visit *, 2> Callers;
  llvm::DenseSet<ObjectId> Written;
};

class Unordered {
public:
  /// Active counts the running activations of each path, whose variables the
  /// region's own calls must not reuse. With none, the region is a whole
  /// program.
  using Depths = llvm::DenseMap<PathId, unsigned>;
  explicit Unordered(Process &Owner, Depths *Active = nullptr)
      : Owner(Owner), Active(Active) {}
  virtual ~Unordered() = default;

  /// From a statement of a running function, up to a block or to its end.
  Visit &addRegion(const Frame &In, BlockId From, size_t Statement,
                   BlockId Stop);
  /// A function that is called with unknown arguments.
  Visit &addRoot(const facts::Function &Code, bool AnyTime);
  /// One call of a running function.
  void addCall(const Frame &In, const facts::Stmt &Call);

  /// A whole program takes at least this many rounds: a loop's counter needs
  /// two to widen, and the last shows that nothing changes.
  static constexpr unsigned LeastRounds = 3;

  /// False if the budget ran out.
  [[nodiscard]] bool run();

  /// Null if the path is never reached.
  Visit *find(PathId Path) const { return Called.lookup(Path); }
  const std::deque<Visit> &visits() const { return Visits; }

  bool CallsUnseen = false;
  /// Code that is not here may send or receive, and the first such call.
  bool CommunicatesUnseen = false;
  StmtIn Unseen;
  /// The process may end in it without failing.
  bool Exits = false;
  bool HasBackground = false;

protected:
  using Place = std::pair<PathId, const facts::Stmt *>;

  virtual void startRound() = 0;
  virtual void callMpi(Visit &Here, const facts::Stmt &Step,
                       const model::Call &Model) = 0;

private:
  Visit &addVisit(const Frame &In);
  Visit &visitOf(PathId Path);
  void follow(Visit &Here);
  void followBlock(Visit &Here, BlockId At, size_t From);
  void leave(Visit &Here, BlockId At);
  void allocate(Visit &Here, const facts::Stmt &Step);
  void call(Visit &Here, const facts::Stmt &Step);
  void adoptLooseFunctions();

  Process &Owner;
  Depths *Active;
  std::deque<Visit> Visits;
  std::vector<Visit *> Roots;
  std::vector<std::pair<Visit *, const facts::Stmt *>> Calls;
  llvm::DenseMap<PathId, Visit *> Called;
  llvm::DenseMap<Place, uint32_t> Allocations;
  unsigned Round = 0, Nesting = 0;
  bool Grew = false, Exhausted = false;
};

} // namespace mpilint::engine

#endif
