// A call on a path, with its arguments numbered as effects number them.

#ifndef MPILINT_PATH_CALLSITE_H
#define MPILINT_PATH_CALLSITE_H

#include "checkers/model/CLibrary.h"
#include "checkers/model/Communication.h"
#include "checkers/path/PathState.h"

namespace mpilint::path {

using model::Operand;

class CallSite {
public:
  CallSite(const CallEvent &Event, Callees &Code);

  const CallEvent &event() const { return Event; }
  /// Null for a destructor that the language calls.
  const Expr *expression() const { return Event.getOriginExpr(); }
  /// Null where it is not known which function runs.
  const FunctionDecl *function() const { return Function; }
  const Callee &callee() const { return Target; }
  /// The MPI call that it makes with these very arguments.
  const model::Call *mpi() const { return Mpi; }

  model::LibraryRole libraryRole() const;

  ArrayRef<SVal> arguments() const { return Values; }
  /// Null for `this`.
  const Expr *argument(unsigned Index) const { return Expressions[Index]; }
  /// The callee can write through it.
  bool isWritable(unsigned Index) const { return Writable[Index]; }

  /// The scalar that a slot of depth 1 or more is kept in, if there is one.
  const MemRegion *placeOf(const PathState &Path, link::Slot Slot) const;
  SVal valueOf(const PathState &Path, link::Slot Slot) const;

  /// Pointers to the memory that it frees or moves.
  SmallVector<SVal, 1> deallocated(const PathState &Path) const;

  /// Its index among the MPI call's parameters.
  std::optional<unsigned> parameter(Operand Which) const {
    return Mpi ? model::communicationOf(*Mpi).find(Which) : std::nullopt;
  }
  /// Unknown if the call has none.
  SVal operand(Operand Which) const {
    return parameter(Which) ? Values[*parameter(Which)] : UnknownVal();
  }
  /// It is not entered, and may open or close the window's epochs.
  bool maySynchronize(const PathState &Path, SymbolRef Window) const;
  /// Writes an integer through the parameter, if the MPI call has it.
  void answer(PathState &Path, Operand Which, int64_t Value) const;

private:
  const CallEvent &Event;
  const FunctionDecl *Function = nullptr;
  Callee Target;
  const model::Call *Mpi = nullptr;
  SmallVector<SVal, 8> Values;
  SmallVector<const Expr *, 8> Expressions;
  SmallVector<bool, 8> Writable;
};

/// The ways in which a path can go on after a call.
using Continuations = SmallVector<PathState, 2>;

/// Applies what the callee's summary or the MPI model says about its slots.
Continuations applyEffects(PathState Path, const CallSite &Call);

/// Ends some or all of the requests that the effect names.
Continuations completeRequests(PathState Path, const CallSite &Call,
                               const link::Effect &Completion);

/// The places of the effect's handles, if they are few and their number known.
std::optional<SmallVector<const MemRegion *>>
elementsOf(const PathState &Path, const CallSite &Call,
           const link::Effect &Effect);

/// An unknown handle is released, which may be a tracked one by another name.
void giveUpAliases(PathState &Path, model::HandleKind Kind);

/// Gives up whatever the effect's argument leads to, and makes it unknown.
void forgetArgument(PathState &Path, const CallSite &Call, int Index);

/// Accounts for all else that a callee that is not entered may do to memory.
void applySideEffects(PathState &Path, const CallSite &Call);

/// The same, where the analyzer has already invalidated the memory.
void escapeArguments(PathState &Path, const CallSite &Call);

} // namespace mpilint::path

#endif
