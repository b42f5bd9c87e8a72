// Follows code whose order of execution is not known.
//
// Every statement that can be reached may run any number of times, in any
// order, so all writes are weak and one memory serves for the whole region.
// Branches that the values decide still prune it. The result is all that the
// region may send and receive. It serves for a whole program at an unknown
// rank, and for the stretches of one rank's run that depend on unknown data.

#ifndef MPILINT_PROGRAM_MESSAGES_BLUR_H
#define MPILINT_PROGRAM_MESSAGES_BLUR_H

#include "checkers/program/messages/MpiCall.h"

#include "llvm/ADT/MapVector.h"

namespace mpilint::program::messages {

/// A function's part in a blur.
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

/// A call that makes a communicator, when the rank is unknown.
struct Creation {
  PathId Path;
  const facts::Stmt *Call;
};

class Blur {
public:
  /// Active counts the running activations of each path, whose variables the
  /// region's own calls must not reuse.
  using Depths = llvm::DenseMap<PathId, unsigned>;
  explicit Blur(Process &Owner, Depths *Active = nullptr)
      : Owner(Owner), Active(Active) {}

  /// From a statement of a running function, up to a block or to its end.
  Visit &addRegion(const Frame &In, BlockId From, size_t Statement,
                   BlockId Stop);
  /// A function that is called with unknown arguments.
  Visit &addRoot(const facts::Function &Code, bool AnyTime);
  /// One call of a running function.
  void addCall(const Frame &In, const facts::Stmt &Call);

  /// False if the budget ran out.
  [[nodiscard]] bool run();

  /// Null if the path is never reached.
  Visit *find(PathId Path) const { return Called.lookup(Path); }
  const std::deque<Visit> &visits() const { return Visits; }
  static constexpr uint32_t FirstCreated = SelfId + 1;

  std::vector<Traffic> Messages;
  /// Communicators by id, less FirstCreated.
  std::vector<Creation> Creations;
  /// The communicators of its collective calls, and those it makes others from.
  Value Collective, Parents;
  /// The requests that it may start, cancel, or otherwise use.
  Value Started, Cancelled, Touched;
  /// A call of code that is not here.
  const facts::Stmt *Unseen = nullptr;
  const facts::Function *UnseenIn = nullptr;
  bool CallsUnseen = false;
  bool Finalizes = false;
  /// The process may end in it without failing.
  bool Exits = false;
  bool HasBackground = false;

private:
  Visit &addVisit(const Frame &In);
  Visit &visitOf(PathId Path);
  void follow(Visit &Here);
  void followBlock(Visit &Here, BlockId At, size_t From);
  void leave(Visit &Here, BlockId At);
  void allocate(Visit &Here, const facts::Stmt &Step);
  void call(Visit &Here, const facts::Stmt &Step);
  void callMpi(const MpiCall &Call);
  void create(const MpiCall &Call);
  void openRequest(const MpiCall &Call, llvm::ArrayRef<Traffic> Plans);
  void record(const Traffic &Seen);
  void adoptLooseFunctions();
  void recordStartedRequests();

  using Place = std::pair<PathId, const facts::Stmt *>;

  Process &Owner;
  Depths *Active;
  std::deque<Visit> Visits;
  std::vector<Visit *> Roots;
  std::vector<std::pair<Visit *, const facts::Stmt *>> Calls;
  llvm::DenseMap<PathId, Visit *> Called;
  llvm::DenseMap<Place, uint32_t> Allocations, Communicators, Requests;
  llvm::DenseMap<SiteId, size_t> MessageOf;
  unsigned Round = 0, Nesting = 0;
  bool Grew = false, Exhausted = false;
};

} // namespace mpilint::program::messages

#endif
