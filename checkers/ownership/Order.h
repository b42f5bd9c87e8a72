// The graph says which calls may end a handle. The order of statements rules
// some out, since its place is always filled again before they run.

#ifndef MPILINT_OWNERSHIP_ORDER_H
#define MPILINT_OWNERSHIP_ORDER_H

#include "checkers/ownership/Owners.h"

namespace mpilint::ownership {

/// A call that ends only other handles.
struct MissedEnd {
  const facts::Stmt *Call = nullptr;
  /// They are in another object or array. Otherwise they have taken its place.
  bool IsElsewhere = false;
};

/// What can come of a creation, or of the start of a persistent request.
class Aftermath {
public:
  Aftermath(Flows &All, const Owners &Known, const FunctionFlow &Flow,
            const Event &Origin);
  ~Aftermath();

  /// One of the function's calls may end it.
  bool mayBeEndedBy(const facts::Function &Ender,
                    const llvm::SetVector<NodeId> &Held);
  MissedEnd missedEnd() const { return Missed; }

private:
  class Search;

  std::unique_ptr<Search> Backwards;
  MissedEnd Missed;
};

/// The function frees what the nodes hold only to make room for a new handle,
/// and is no part of the teardown.
bool onlyReplaces(Flows &All, const Owners &Known, const facts::Function &Ender,
                  const facts::Function &Teardown,
                  const llvm::SetVector<NodeId> &Held);

/// The creating function frees the new handle only on its way to a failure.
bool onlyUndoes(Flows &All, const FunctionFlow &Flow, const Event &Creation,
                const llvm::SetVector<NodeId> &Held);

/// Where the code that waits for each of the function's requests in turn passes
/// one by, if nothing makes up for that.
const facts::Stmt *findSkippedWait(Flows &All, const FunctionFlow &Starter,
                                   NodeId Elements, const Functions &Waiters);

/// A wait on the creation's array, if all of them only get requests that their
/// own functions have put there, and none this one.
const facts::Stmt *findScratchWait(Flows &All, const FunctionFlow &Flow,
                                   const Event &Creation,
                                   const Functions &Waiters);

} // namespace mpilint::ownership

#endif
