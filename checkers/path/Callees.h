// What the code of a unit may do to handles, judged without following paths.

#ifndef MPILINT_PATH_CALLEES_H
#define MPILINT_PATH_CALLEES_H

#include "checkers/facts/lower/Naming.h"
#include "checkers/link/Effects.h"
#include "checkers/path/Compatibility.h"

#include "llvm/ADT/BitmaskEnum.h"

namespace mpilint::path {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

enum class Activity : uint8_t {
  None = 0,
  /// It names a handle, or needs MPI to be running.
  UsesMpi = 1,
  /// It may create, commit, start, release or keep a handle, open or close an
  /// epoch, or finalize.
  Changes = 2,
  Releases = 4,
  /// It may change handles that it is not given.
  ChangesShared = 8,
  CallsUnknown = 16,
  /// It holds a return, throw, goto, break or continue.
  Jumps = 32,
  Loops = 64,
  /// It names a buffer whose operation may be under way.
  UsesBuffer = 128,
  LLVM_MARK_AS_BITMASK_ENUM(UsesBuffer)
};

inline bool has(Activity All, Activity Any) {
  return (All & Any) != Activity::None;
}

struct Callee {
  facts::Origin From = facts::Origin::Program;
  /// Null where nothing is known.
  const link::CallEffects *Effects = nullptr;

  const model::Call *mpi() const { return Effects ? Effects->Wraps : nullptr; }
};

class Callees {
public:
  Callees(facts::Naming &Names, const link::Summaries &Summaries)
      : Names(Names), Summaries(Summaries) {}

  Callee resolve(const FunctionDecl *Function);

  bool neverReturns(const FunctionDecl *Function);

  /// Must come before any question about the function's activity.
  void noteBufferUses(const FunctionDecl &Definition);

  /// Of the statement and all that is in it.
  Activity activityOf(const Stmt *Code);
  /// Of the statement without its operands.
  Activity ownActivityOf(const Stmt &Code);
  /// As its callers see it.
  Activity activityOfCall(const FunctionDecl *Function);
  /// With its initializers, and the destructors that it runs.
  Activity activityInside(const FunctionDecl &Definition);

  /// Following its body tells more than its summary, at a fair price.
  bool worthEntering(const FunctionDecl &Definition, bool Finalized);

private:
  Activity activityOfDestroying(QualType Type);
  unsigned sizeOf(const FunctionDecl &Definition);

  facts::Naming &Names;
  const link::Summaries &Summaries;
  llvm::DenseMap<const FunctionDecl *, Callee> Resolved;
  llvm::DenseMap<const FunctionDecl *, Activity> Calls, Bodies;
  llvm::DenseMap<const FunctionDecl *, unsigned> Sizes;
  llvm::DenseMap<const Stmt *, Activity> Statements;
  llvm::DenseSet<const Stmt *> BufferUses;
  unsigned Depth = 0;
};

/// Visits the statement and all that is in it, parents first, without
/// recursion.
void forEachStmt(const Stmt *Root,
                 llvm::function_ref<void(const Stmt &)> Visit);

/// The lvalue that it assigns, increments or decrements, if any.
const Expr *placeWrittenBy(const Stmt &Part);

/// The variable or field that it names, if any.
const ValueDecl *namedBy(const Stmt &Part);

/// The type is a handle, or an array of or pointer to handles.
bool leadsToHandle(QualType Type);

} // namespace mpilint::path

#endif
