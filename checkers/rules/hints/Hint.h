// Follows the infos of one function, and of the callees that matter to them,
// along all paths at once.

#ifndef MPILINT_RULES_HINTS_HINT_H
#define MPILINT_RULES_HINTS_HINT_H

#include "checkers/engine/Context.h"
#include "checkers/rules/hints/Surroundings.h"

namespace mpilint::rules {

using engine::StmtIn;

struct Consumption {
  model::InfoUse Use;
  StmtIn At;

  bool operator==(const Consumption &) const = default;
};

/// The code and data that a trace did not look into.
struct Unknowns {
  bool FromCaller = false;
  /// No closer look can help.
  bool Lost = false;
  llvm::SmallSetVector<facts::Symbol, 1> Globals, Callees, Foreign;

  bool empty() const {
    return !FromCaller && !Lost && Globals.empty() && Callees.empty();
  }
  void add(const Unknowns &More);
};

/// A key or a value.
struct HintPart {
  std::optional<facts::Symbol> Text;
  /// Why there is no text.
  Unknowns Why;
  /// The index, in the hint's chain, of the call that supplies it.
  unsigned SuppliedAt = 0;
};

/// A key and value that one call sets, and all that becomes of them.
struct Hint {
  /// The calls from the traced function down to the one that sets it.
  engine::Chain Chain;
  HintPart Key;
  HintPart Value;
  /// The key is one of several, so the value may belong to another.
  bool Ambiguous = false;
  std::vector<Consumption> Consumers;
  bool ReadByProgram = false;
  /// The unknown code that it may reach.
  Unknowns SharedWith;
  /// A call that overwrites or deletes it, before the info is used.
  const facts::Stmt *Overwritten = nullptr;
  const facts::Stmt *Deleted = nullptr;
  /// A call that took the info before the hint was set.
  const facts::Stmt *EarlierUse = nullptr;
};

/// How deep a trace looks. Every other global and callee is unknown code,
/// except for a callee that is handed an info.
struct Depth {
  /// Functions whose hints depend on their callers.
  const FunctionSet *Unfinished = nullptr;
  llvm::DenseSet<facts::Symbol> Callees;
  llvm::SetVector<facts::Symbol> Globals;
};

struct TracedHints {
  std::vector<Hint> Hints;
  /// The keys that the program asks its infos for.
  std::set<facts::Symbol> KeysRead;
  /// Unfinished functions that a recursive call kept it out of.
  FunctionSet Missed;
  bool OverBudget = false;
};

/// A main function is traced with its start-up and shutdown code.
TracedHints traceHints(const facts::Function &Root, const Depth &Wanted,
                       Surroundings &Around, engine::Context &Code);

} // namespace mpilint::rules

#endif
