// A process that is one rank of a run, or that stands for any rank of any run.

#ifndef MPILINT_RANKS_MEMBER_H
#define MPILINT_RANKS_MEMBER_H

#include "checkers/ranks/Job.h"
#include "checkers/ranks/OpenHandles.h"
#include "checkers/ranks/Topology.h"

#include "llvm/ADT/SmallPtrSet.h"

#include <set>

namespace mpilint::ranks {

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
  /// Among two ranks, left and right are the same, and three make no full tree.
  /// That hides many faults.
  bool isTooSmallToTell(int64_t Size) const {
    return Size <= (Scales ? 3 : 2) && isForAnySize() &&
           !Declared.contains(Size);
  }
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
  /// A standard send completes only once it is matched.
  bool Unbuffered = false;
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

class Member : public Process {
public:
  /// With no run, it stands for any rank at any size above one.
  explicit Member(Job &Code, std::optional<Membership> Run = {})
      : Process(Code), Code(Code), Run(Run) {}

  Job &Code;
  const std::optional<Membership> Run;
  std::deque<Request> Requests;
  OpenHandles Live;

  /// Values at one point of the program, which outrank those in memory.
  using Overlay = llvm::SmallDenseMap<std::pair<ObjectId, int64_t>, Value>;
  const Overlay *Current = nullptr;

  void callUnseen(const Frame &In, const facts::Stmt &Call, Write How) override;
  bool hasCalledUnseen() const { return CalledUnseen; }
  /// The sample, if this is the scenario's input.
  Atom input(InputId Id) const;
  /// Gives main its argc and argv.
  void passCommandLine(const Frame &Main);

private:
  ObjectId globalObject(const Frame &In, Symbol Name) override;
  std::optional<Atom> placeOfField(const Frame &In, Symbol Field) override;
  Value load(const Value &Address, int64_t Size) override;
  void noteArithmetic(const Frame &In, const facts::Expr &Node,
                      const Atom &Left, const Atom &Right) override;
  Value resultOf(const Frame &In, const facts::Stmt &Call) override;

  llvm::DenseMap<Symbol, ObjectId> Globals;
  /// Exported globals that have not escaped yet.
  std::vector<ObjectId> Nameable;
  bool CalledUnseen = false;
  /// The index in argv of each argument's text.
  llvm::DenseMap<InputId, int> Arguments;
};

} // namespace mpilint::ranks

#endif
