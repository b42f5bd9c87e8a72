// Follows the infos of one function, and of the callees that matter to them,
// along all paths at once.

#ifndef MPILINT_PROGRAM_INFO_TRACE_H
#define MPILINT_PROGRAM_INFO_TRACE_H

#include "checkers/program/info/Surroundings.h"

namespace mpilint::program::info {

struct Site {
  const facts::Function *In = nullptr;
  const facts::Stmt *Call = nullptr;

  bool operator==(const Site &) const = default;
};

struct Consumption {
  model::InfoUse Use;
  Site At;

  bool operator==(const Consumption &) const = default;
};

/// A key or a value.
struct Operand {
  std::optional<facts::Symbol> Text;
  /// Why there is no text.
  Values Unknowns;
  /// The index, in the hint's chain, of the call that supplies it.
  unsigned SuppliedAt = 0;
};

/// A key and value that one call sets, and all that becomes of them.
struct Hint {
  /// The calls from the traced function down to the one that sets it.
  std::vector<Site> Chain;
  Operand Key;
  Operand Value;
  /// The key is one of several, so the value may belong to another.
  bool Ambiguous = false;
  std::vector<Consumption> Consumers;
  bool ReadByProgram = false;
  /// The unknown code that it may reach.
  Values SharedWith;
  /// A call that overwrites or deletes it, before the info is used.
  const facts::Stmt *Overwritten = nullptr;
  const facts::Stmt *Deleted = nullptr;
  /// A call that took the info before the hint was set.
  const facts::Stmt *EarlierUse = nullptr;
};

/// How deep a trace looks. Every other global and callee is unknown code,
/// except for a callee that is handed an info.
struct Scope {
  /// Functions whose hints depend on their callers.
  const FunctionSet *Unfinished = nullptr;
  llvm::DenseSet<facts::Symbol> Callees;
  llvm::SetVector<facts::Symbol> Globals;
  bool UnrollsLoops = false;
  /// The size of an MPI_Info.
  int64_t HandleSize = 0;
};

struct Trace {
  std::vector<Hint> Hints;
  /// The keys that the program asks its infos for.
  std::set<facts::Symbol> KeysRead;
  /// Unfinished functions that a recursive call kept it out of.
  FunctionSet Missed;
  bool OverBudget = false;
};

/// A main function is traced with its start-up and shutdown code. The work done
/// is taken off Budget.
Trace trace(const facts::Function &Root, const Scope &Depth,
            Surroundings &Around, int64_t &Budget);

} // namespace mpilint::program::info

#endif
