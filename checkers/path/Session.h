// What the checkers share while they explore one function.

#ifndef MPILINT_PATH_SESSION_H
#define MPILINT_PATH_SESSION_H

#include "checkers/path/Callees.h"
#include "checkers/path/Definitions.h"
#include "checkers/path/explore/Slice.h"

#include "clang/StaticAnalyzer/Core/PathSensitive/FunctionSummary.h"

namespace mpilint::path {

class PathState;
class Reporter;

/// What the explorer needs from a checker that has a state of its own.
class StateKeeper {
public:
  virtual ~StateKeeper() = default;

  /// Paths whose states differ in this are both kept at a join.
  virtual uint64_t hashOf(const PathState &Path) const = 0;
  /// The path may yet show a defect, though it does no more with MPI.
  virtual bool isWaiting(const PathState &) const { return false; }
  /// The path leaves the explored function.
  virtual void endPath(const PathState &) const {}
  virtual void endFunction(bool /*Complete*/) const {}
};

/// The part of it that means nothing to the next function.
struct Exploration {
  llvm::BumpPtrAllocator Arena;
  unsigned SymbolsMade = 0;
  /// The values of the constants of mpi.h that the paths have met.
  SmallVector<std::pair<SVal, const model::Constant *>> Constants;
  /// Answers to questions about a communicator, which never change.
  llvm::DenseMap<std::pair<const void *, unsigned>, SVal> Answers;
  llvm::DenseSet<SymbolRef> Ranks;
  /// The addresses of the globals that callees' summaries name.
  llvm::DenseMap<facts::Symbol, SVal> Globals;
  /// The values that variables got in place of the skipped passes of a loop.
  llvm::DenseSet<SymbolRef> Guesses;
  /// Results that tell something about a handle, and that handle.
  struct Inspection {
    SVal Subject;
    /// It says whether the handle is predefined, and nothing else.
    bool TellsOwnership;
  };
  llvm::DenseMap<SymbolRef, SmallVector<Inspection, 1>> Inspections;
  /// Whether a test has to do with an earlier condition or creation.
  llvm::DenseMap<std::pair<const Stmt *, const Stmt *>, bool> Related;

  /// For a rank or a size, a key of what it was asked of.
  std::optional<unsigned> subjectOf(SymbolRef Value) const {
    for (const auto &[Question, Answer] : Answers)
      if (Answer.getAsSymbol() == Value)
        return Question.second;
    return std::nullopt;
  }
};

struct Session {
  ASTContext &Context;
  facts::Naming &Names;
  Definitions &Unit;
  Callees &Code;
  Reporter &Reports;
  Slices Bodies{Code};
  FunctionSummariesTy Inlining;
  std::optional<Exploration> Current;
  SmallVector<const StateKeeper *, 2> Keepers;

  bool isWaiting(const PathState &Path) const {
    return llvm::any_of(Keepers, [&](const StateKeeper *Each) {
      return Each->isWaiting(Path);
    });
  }

  /// A copy that lives as long as the exploration.
  template <typename T> const T *keep(const T &Value) {
    return new (Current->Arena) T(Value);
  }
};

void registerCallChecker(CheckerManager &Checkers, Session &Shared);
void registerConditionChecker(CheckerManager &Checkers, Session &Shared);
void registerStorageChecker(CheckerManager &Checkers, Session &Shared);
void registerPendingBufferChecker(CheckerManager &Checkers, Session &Shared);
void registerRmaEpochChecker(CheckerManager &Checkers, Session &Shared);
void registerThreadChecker(CheckerManager &Checkers, Session &Shared);

} // namespace mpilint::path

#endif
