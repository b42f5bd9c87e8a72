// What the processes of one analysis share: the program, names for the chains
// of calls in it, and a budget.

#ifndef MPILINT_ENGINE_CONTEXT_H
#define MPILINT_ENGINE_CONTEXT_H

#include "checkers/engine/ConstantGlobals.h"
#include "checkers/engine/KeptCommunicators.h"
#include "checkers/engine/Value.h"
#include "checkers/link/Outline.h"
#include "checkers/link/Traits.h"

#include <deque>

namespace mpilint::engine {

using facts::BlockId;
using link::NoBlock;

/// What is worked out once for all the linked code.
struct Project {
  explicit Project(const link::Database &Linked)
      : Linked(Linked), Shapes(Linked), Does(Linked), Constants(Linked),
        Communicators(Linked, Shapes) {}

  const link::Database &Linked;
  link::Outlines Shapes;
  const link::Traits Does;
  const ConstantGlobals Constants;
  const KeptCommunicators Communicators;
};

/// A function, with the calls that lead to it. One with no parent stands for
/// an entry point, or for all the calls that have no path of their own.
struct CallPath {
  PathId Parent = NoPath;
  const facts::Stmt *Call = nullptr;
  const facts::Function *Code = nullptr;
};

/// A statement, and the function that holds it.
struct StmtIn {
  const facts::Function *In = nullptr;
  const facts::Stmt *Step = nullptr;

  bool operator==(const StmtIn &) const = default;
  report::Location location() const { return Step->Where.location(); }
};

/// The calls from an entry point down to a statement, which comes last.
using Chain = llvm::SmallVector<StmtIn, 2>;

/// Follows an argument of the last call back, for as long as it is a parameter
/// that is passed on. Gives a place in the chain, and the argument there.
std::pair<size_t, unsigned> passerOf(const Chain &Calls, unsigned Argument);

/// The outermost call that chose one of those arguments.
StmtIn chooserOf(const Chain &Calls, llvm::ArrayRef<unsigned> Arguments);

class Context {
public:
  explicit Context(Project &All)
      : All(All), Linked(All.Linked), Shapes(All.Shapes) {}

  Project &All;
  const link::Database &Linked;
  link::Outlines &Shapes;

  PathId root(const facts::Function &Code);
  PathId enter(PathId Caller, const facts::Stmt &Call,
               const facts::Function &Callee);
  const CallPath &path(PathId Id) const { return Paths[Id]; }
  Chain chainOf(PathId Path, const facts::Stmt &Step) const;

  /// False once the budget is used up.
  bool spend(uint64_t Steps) { return (Spent += Steps) <= Limit; }
  uint64_t spent() const { return Spent; }
  uint64_t left() const { return Limit - std::min(Spent, Limit); }
  void grant(uint64_t Steps) { Limit = Spent + Steps; }

private:
  std::deque<CallPath> Paths;
  llvm::DenseMap<std::tuple<PathId, const void *, const void *>, PathId>
      PathIds;
  uint64_t CopiedBlocks = 0;
  uint64_t Spent = 0, Limit = 0;
};

} // namespace mpilint::engine

#endif
