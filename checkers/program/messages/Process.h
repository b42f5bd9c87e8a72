// One process's variables, and what the statements that need no other process
// do to them.

#ifndef MPILINT_PROGRAM_MESSAGES_PROCESS_H
#define MPILINT_PROGRAM_MESSAGES_PROCESS_H

#include "checkers/program/messages/Memory.h"
#include "checkers/program/messages/Subject.h"
#include "checkers/program/messages/Topology.h"

#include "llvm/ADT/SmallPtrSet.h"

#include <set>

namespace mpilint::program::messages {

struct Frame {
  const facts::Function *Code = nullptr;
  const Outline *Shape = nullptr;
  PathId Path = NoPath;
  ObjectId FirstLocal = 0;
};

/// What the use of its size says about the sizes that a program is meant for.
struct SizeHints {
  /// It compares a rank with the size, loops over the ranks, or uses a grid.
  bool Scales = false;
  /// The expressions that wrap a rank around the size.
  llvm::DenseSet<const facts::Expr *> Wraps;
  /// Numbers that the size is tested to be.
  std::set<int64_t> Declared;
  /// Sizes at which a test of the rank or size against a number turns.
  std::set<int64_t> Thresholds;

  /// With one wrap, "the next rank" may just mean "the other of two".
  bool isForAnySize() const { return Scales || Wraps.size() > 1; }
};

/// What is fixed for one run of all ranks.
struct Scenario {
  int Size = 0;
  int ArgumentCount = 1;
  /// The one input that is given a value.
  InputId Sampled = 0;
  int64_t Sample = 0;
  /// Higher ranks win races.
  bool Descending = false;
  /// The tests of loops that are to be unrolled, though they are long.
  llvm::SmallPtrSet<const facts::Block *, 2> Unrolled;
};

/// The run that a process is part of.
struct Membership {
  const Scenario &Given;
  Topology &World;
  SizeHints &Hints;
  int Rank;
};

struct Request {
  /// What it sends or receives, each time that it starts.
  llvm::SmallVector<Traffic, 1> Plans;
  bool Persistent = false;
  /// Where a persistent request is last started.
  const facts::Stmt *Start = nullptr;
  Value Buffer;
};

/// What a call may run.
struct Callees {
  llvm::SmallVector<const facts::Function *, 1> Definitions;
  llvm::SmallVector<const model::Call *, 1> Mpi;
  bool Unseen = false;
};

class Process {
public:
  /// With no run, it stands for any rank at any size above one.
  explicit Process(Subject &Code, std::optional<Membership> Run = {})
      : Code(Code), Run(Run) {}

  Subject &Code;
  const std::optional<Membership> Run;
  Memory Mem;
  std::deque<Request> Requests;

  /// Set while following code that may run at any time. The globals that it
  /// touches escape.
  bool InBackground = false;
  /// Values at one point of the program, which outrank those in memory.
  using Overlay = llvm::SmallDenseMap<std::pair<ObjectId, int64_t>, Value>;
  const Overlay *Current = nullptr;

  /// Depth tells the activations of a recursive function apart.
  const Frame &frameAt(PathId Path, unsigned Depth);
  void resetLocals(const Frame &Of);

  Value evaluate(const Frame &In, facts::ExprId Id);
  /// The same, for a value that may be a whole record.
  Bytes fetch(const Frame &In, facts::ExprId Id, int64_t Size);

  void store(const Frame &In, const facts::Stmt &Step, Write How);
  void giveResult(const Frame &In, const facts::Stmt &Call, const Bytes &Result,
                  Write How);
  void giveResult(const Frame &In, const facts::Stmt &Call, Value Result,
                  Write How) {
    giveResult(In, Call, bytesOf(std::move(Result), Call.Size), How);
  }

  /// Empty for a call of the standard libraries.
  Callees resolve(const Frame &In, const facts::Stmt &Call);
  void passArguments(const Frame &From, const facts::Stmt &Call,
                     const Frame &To, Write How);
  void callLibrary(const Frame &In, const facts::Stmt &Call, Write How);
  void callUnseen(const Frame &In, const facts::Stmt &Call, Write How);

  /// The sample, if this is the scenario's input.
  Atom input(InputId Id) const;
  /// Gives main its argc and argv.
  void passCommandLine(const Frame &Main);
  /// Charges the budget for a statement, and the memory work so far.
  bool spend() { return Code.spend(1 + std::exchange(Mem.Work, 0) / 8); }

private:
  ObjectId globalObject(Symbol Name);
  Value evaluateAddress(const Frame &In, const facts::Expr &Node);
  Value evaluateBinary(const Frame &In, const facts::Expr &Node);
  void noteSizeUse(const Frame &In, const facts::Expr &Node, const Atom &Left,
                   const Atom &Right);
  void dispatch(const Frame &In, const facts::Stmt &Call, Callees &Among);
  void escapeArguments(const Frame &In, const facts::Stmt &Call);
  Value readCommandLine(const Frame &In, const facts::Stmt &Call);

  llvm::DenseMap<Symbol, ObjectId> Globals;
  /// Exported globals that have not escaped yet.
  std::vector<ObjectId> Nameable;
  bool CalledUnseen = false;
  std::map<std::pair<PathId, unsigned>, Frame> Frames;
  /// The index in argv of each argument's text.
  llvm::DenseMap<InputId, int> Arguments;
};

} // namespace mpilint::program::messages

#endif
