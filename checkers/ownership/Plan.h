// Finds the handles that nothing releases, and plans the path analysis.

#ifndef MPILINT_OWNERSHIP_PLAN_H
#define MPILINT_OWNERSHIP_PLAN_H

#include "checkers/link/Database.h"
#include "checkers/link/Effects.h"
#include "checkers/link/Options.h"
#include "checkers/ownership/Repetition.h"
#include "checkers/report/Statistics.h"

namespace mpilint::ownership {

using namespace link;

/// What the programs that run a function do with MPI's sessions.
enum class SessionUse : uint8_t {
  None,
  /// One may be open when the function is called.
  MayBeOpen,
  /// The function is main, and none is open yet.
  OpenedLater,
  /// The same, and nothing calls MPI_Init: MPI ends with the last session.
  Only,
};

/// A function that only following its paths can clear.
struct Question {
  facts::Symbol Function;
  /// It is called from a loop, however indirectly.
  bool Repeats = false;
  /// No call of it is in a loop, and at most one call runs.
  bool Once = false;
  /// Its creating calls that are already reported, or that no path can judge.
  std::vector<report::Location> Settled;
  SessionUse Sessions = SessionUse::None;
  /// Other code may free the memory of its windows, through MPI_WIN_BASE.
  bool FreesWindowBases = false;
  /// The fields and globals that only a callee which lists them can touch, even
  /// if it runs unknown code.
  std::vector<facts::Symbol> OwnHomes;
};

/// What the later stages need to know when they read one unit's AST again.
struct UnitPlan {
  /// For the functions that the unit defines or calls.
  Summaries Callees;
  std::vector<Question> Questions;
};

struct Analysis {
  report::Results Results;
  /// In the order of the units.
  std::vector<UnitPlan> Plans;
  /// The creating calls that lead to no release, whether reported or not.
  std::set<report::Location> Settled;
  /// Those whose functions give the handle to their callers.
  llvm::DenseSet<const facts::Stmt *> PassedUp;
  llvm::DenseMap<const facts::Function *, Repetition> Runs;
  /// The functions that keep, copy and end none of the handles or pointers that
  /// they can reach, and those that return new memory.
  llvm::DenseSet<const facts::Function *> Borrowers, Allocators;
};

/// Outside holds summaries from an earlier run, for callees with no definition
/// among the units.
Analysis analyze(const Database &Linked, const Summaries &Declared,
                 const Options &Settings, const Summaries &Outside);

llvm::json::Value toJSON(const UnitPlan &Plan);
bool fromJSON(const llvm::json::Value &Json, UnitPlan &Plan,
              llvm::json::Path Where);

} // namespace mpilint::ownership

#endif
