// Follows one handle over all the paths from its creation. Every path must end
// in a release or an abort; the only other way out is giveUp, which takes a
// reason. It is a data-flow analysis, so paths that meet are joined, and none
// is dropped unless its own conditions rule it out.

#ifndef MPILINT_OWNERSHIP_PROOF_FOLLOWER_H
#define MPILINT_OWNERSHIP_PROOF_FOLLOWER_H

#include "checkers/ownership/proof/Memory.h"
#include "checkers/report/Statistics.h"

namespace mpilint::ownership::proof {

struct CallPoint {
  const facts::Function *In;
  facts::BlockId Block;
  const facts::Stmt *Call;
};

using report::Obstacle;

struct Trail {
  std::optional<Obstacle> Stopped;
  /// Some path releases the handle.
  bool Released = false;
  /// Some path leaves it where a caller of the outermost function can find it.
  bool HandedBack = false;
  /// What may have ended it out of sight before that.
  std::string Doubt;
};

class Follower {
public:
  Follower(ownership::Flows &All, Footprints &Code)
      : All(All), Code(Code), Table(Code) {}

  /// Each call leads to the function of the next, and the last has the event.
  /// Steps is counted down.
  Trail follow(llvm::ArrayRef<CallPoint> Calls,
               const ownership::Event &Creation, int64_t &Steps);

private:
  /// None where no path goes on.
  using Paths = std::optional<Memory>;
  using Entries = llvm::DenseMap<facts::BlockId, Memory>;
  struct Shape {
    /// In reverse postorder.
    std::vector<facts::BlockId> Order;
    std::vector<uint32_t> Rank;
    llvm::BitVector Heads;
    size_t Size = 0;
  };
  class Solver;

  // Follower.cpp: from the creation onwards.
  Paths create(llvm::ArrayRef<CallPoint> Calls, const Entries &Before);
  bool spend(int64_t Steps = 1);
  void giveUp(Obstacle Why);
  void giveUp(std::string Reason) {
    giveUp(Obstacle::unknown(std::move(Reason)));
  }
  void noteRelease(const Memory &State);
  /// Gives up, with the likeliest cause, unless the handle is still in sight.
  bool keepsHandle(const Memory &State, const llvm::Twine &Otherwise);
  std::string explain(const llvm::Twine &Otherwise) const;
  std::string lineOf(facts::Position Where) const;
  const facts::Function &here() const { return *Frames.back(); }

  // Blocks.cpp: the paths of one function.
  const Shape &shapeOf(const facts::Function &In);
  /// Gives the paths that return. Seen receives the state before each block.
  Paths run(facts::BlockId Start, size_t FirstStatement, Memory State,
            Entries *Seen = nullptr);
  bool leave(const facts::Block &Last, Memory &State);

  // Statements.cpp
  Value evaluate(facts::ExprId Id, Memory &State, unsigned Depth = 0);
  /// For an index or an argument of MPI, which no valid conversion changes.
  Value unconverted(facts::ExprId Id, Memory &State, unsigned Depth = 0);
  Value compute(const facts::Expr &E, Memory &State, unsigned Depth);
  Contents contentsOf(facts::ExprId Id, uint32_t Size, Memory &State);
  /// False if the path ends there.
  bool execute(const facts::Stmt &S, Memory &State);
  bool perform(const facts::Stmt &S, Memory &State);
  /// A write of a whole record may hit one that is known by another pointer.
  /// It tells whether a vital cell was lost.
  bool forgetAliasedRecords(const Value &Address, Memory &State) const;
  void store(const facts::Stmt &S, Memory &State);

  // Calls.cpp: calls of bodies, and of unknown code.
  bool call(const facts::Stmt &Call, Memory &State);
  bool isWorthEntering(const facts::Function &Callee, const facts::Stmt &Call,
                       llvm::ArrayRef<Value> Given, const Memory &State);
  /// The callee may write the cell through the argument, and not by its name.
  bool mayOverwrite(const facts::Function &Callee,
                    const facts::Argument &Passed, const Value &Given,
                    const Cell &One) const;
  void forgetTemporaries(const facts::Stmt &Call, const Targets &Callees,
                         Memory &State);
  void push(const facts::Function &Callee, const facts::Stmt &Call,
            Memory &State);
  void pop(const facts::Stmt &Call, Paths &Returned);
  Paths enter(const facts::Function &Callee, const facts::Stmt &Call,
              Memory State);
  /// Gives up if a call that is not entered may keep the release from running.
  void checkWaysOut(const facts::Stmt &Call, bool LibraryMayThrow,
                    llvm::function_ref<bool(Trait)> Has, const Memory &State);
  void checkUnseenWaysOut(const facts::Stmt &Call, const Memory &State);
  bool stepOver(const facts::Function &Callee, const facts::Stmt &Call,
                llvm::ArrayRef<Value> Given, Memory &State);
  void callUnseen(const facts::Stmt &Call, llvm::ArrayRef<Value> Given,
                  Memory &State);
  /// It is a library's global, as optind is, or a signal handler or one of
  /// MPI's callbacks may write it.
  bool changesAtAnyCall(const Cell &One);
  /// A global, or memory of unknown origin, leads to the handle.
  bool isExposed(const Memory &State) const;
  bool isOpenToUnseen(const Cell &One, bool Vital, const Memory &State,
                      bool Exposed);
  bool leadsToHandle(const Value &Given, const Memory &State) const;
  /// Gives up unless the destructors of the active functions release it.
  void unwind(const Memory &State, const llvm::Twine &Cause);
  /// Whether the frame's destructors release it, if that is certain either way.
  std::optional<bool> unwindFrame(const Memory &State,
                                  llvm::ArrayRef<Value> Unfinished);
  void setResult(const facts::Stmt &Call, Memory &State,
                 std::optional<Value> Result = std::nullopt);
  std::string quotedCallee(const facts::Stmt &Call) const;

  // Described.cpp: calls of MPI, and others that are known by their effects.
  bool callDescribed(const facts::Stmt &Call, const CallEffects &Does,
                     llvm::ArrayRef<Value> Given, Memory &State);
  Value addressOf(Slot At, llvm::ArrayRef<Value> Given, Memory &State);
  bool mayKeep(const facts::Stmt &Call, const Effect &End,
               llvm::ArrayRef<Value> Given, Memory &State,
               std::optional<Value> &FalseFlag);
  bool mayLieOutside(const model::Call *Mpi, const Value &First,
                     llvm::ArrayRef<Value> Given, const Memory &State);
  bool mayMeetHandle(const facts::Stmt &Call, Slot At);
  void writeOutputs(const facts::Stmt &Call, const CallEffects &Does,
                    llvm::ArrayRef<Value> Given, Memory &State);
  void writeBuffer(const facts::Stmt &Call, const model::Call &Mpi,
                   llvm::ArrayRef<Value> Given, Memory &State);
  /// A pending operation, or another rank through a window, may have written.
  void forgetSharedBuffers(Memory &State);
  bool giveHandle(const facts::Stmt &Call, Memory &State);

  ownership::Flows &All;
  Footprints &Code;
  Atoms Table;
  std::map<const facts::Function *, Shape> Shapes;
  /// For a function whose caller is not known, before there is a handle.
  std::map<const facts::Function *, Entries> Beginnings;
  /// The steps that were too few to work those out.
  llvm::DenseMap<const facts::Function *, int64_t> TooFew;
  uint32_t LoopsSeen = 0;

  // These belong to one call of follow.
  const ownership::Event *Creation = nullptr;
  const facts::Function *Creator = nullptr;
  int64_t *StepsLeft = nullptr;
  llvm::SmallVector<const facts::Function *> Frames;
  /// The handle has been created.
  bool Exists = false;
  bool Unwinding = false;
  bool CreatedBySomeThreads = false;
  uint32_t HandleSize = 0;
  Trail Found;
  /// The first thing that may have ended the handle out of sight.
  std::string Suspect;
  Fork Decisive;
};

} // namespace mpilint::ownership::proof

#endif
