// What one path knows about one handle. Handles are values, not variables: each
// is a symbol, and every copy of it shares this record.
//
//     create --> Live --+-- free, wait --> Freed -- use or free --> report
//                       +-- unknown code sees it --> Live, no longer Owned
//                       +-- the function ends, and only locals hold it --> leak
//
// A free leaves a Null in its variable, whose use or free is reported too.

#ifndef MPILINT_PATH_HANDLE_H
#define MPILINT_PATH_HANDLE_H

#include "checkers/model/Handles.h"
#include "checkers/path/Compatibility.h"

namespace mpilint::path {

struct Loop;

/// One event of a path. Paths share their common beginnings.
struct Step {
  enum Kind : uint8_t {
    Creates,
    Frees,
    Completes,
    Assigns,
    Overwrites,
    FreesMemory,
    AssumesTrue,
    AssumesFalse,
    AssumesFailure,
    AssumesPending,
    Returns,
    Throws,
    Finalizes,
  };

  Kind What;
  const Stmt *At;
  const StackFrameContext *Frame;
  const Step *Previous;
  /// For an assumption, the value of its condition.
  const SymExpr *Assumed;

  bool isAssumption() const {
    return What == AssumesTrue || What == AssumesFalse;
  }
};

/// A loop that a path is in.
struct ActiveLoop {
  const Loop *Shape;
  const StackFrameContext *Frame;
  const ActiveLoop *Outer;
  /// Finished passes, and how many of them began with forgetting its variables.
  unsigned Passes = 0;
  unsigned Widenings = 0;
};

/// A creating call, as one function sees it.
struct Creation {
  const Expr *Call;
  const StackFrameContext *Frame;
  /// The argument that receives the handle, or null if the call returns it.
  const Expr *Argument;
  const MemRegion *Destination;
  const Step *When;
  const ActiveLoop *Loops;
  /// The same creation as the callee sees it.
  const Creation *Inner = nullptr;
};

struct Handle {
  enum Phase : uint8_t { Live, Freed, Null };

  /// Why there may be no handle at all.
  enum Doubt : uint8_t {
    Certain,
    /// Only some ranks get one, and the program may know which by other means.
    OnlyMembers,
    /// Only ranks beyond the end of a topology get none.
    OnlySurplusRanks,
    /// The function that creates it may have failed, as Status would say.
    MayHaveFailed,
    /// The function creates one only sometimes.
    MayNotExist,
  };

  model::HandleKind Kind;
  Phase State = Live;
  Doubt Unsure = Certain;
  /// This path must release it.
  bool Owned = false;
  bool Uncommitted = false;
  bool Persistent = false;
  /// A persistent request that was started and has not completed.
  bool Started = false;
  bool MayBePredefined = false;
  /// These two mean what they do in model::Parameter.
  bool Unfreeable = false;
  bool Generalized = false;
  /// A condition may have let other ranks commit theirs.
  bool MayDifferByRank = false;
  /// It was copied as part of a structure or array, which makes no home.
  bool CopiedInBulk = false;
  /// It outlived the pass of the loop that created it.
  bool Repeats = false;
  /// Null for a handle that was made elsewhere.
  const Creation *Origin = nullptr;
  /// What released or lent it, or else what last destroyed a copy of it.
  const Step *Event = nullptr;
  /// The value that says whether it exists: an error code, or a colour.
  SymbolRef Status = nullptr;

  bool operator==(const Handle &) const = default;

  unsigned flags() const {
    return State | Unsure << 2 | Owned << 5 | Uncommitted << 6 | Started << 7 |
           Repeats << 8 | CopiedInBulk << 9 | Unfreeable << 10 |
           MayDifferByRank << 11;
  }

  void Profile(llvm::FoldingSetNodeID &Id) const {
    Id.AddInteger(flags());
    Id.AddPointer(Origin);
    Id.AddPointer(Event);
  }
};

/// A variable, field or element that the path has put a handle in.
struct Home {
  /// A tracked handle, or one of mpi.h's constants.
  SVal Value;
  const Step *When;

  bool operator==(const Home &) const = default;

  void Profile(llvm::FoldingSetNodeID &Id) const {
    Value.Profile(Id);
    Id.AddPointer(When);
  }
};

} // namespace mpilint::path

#endif
