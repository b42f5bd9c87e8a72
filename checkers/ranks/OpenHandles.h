// The handles that one rank of a run has made, and that no call may have ended.
// Only a call that is sure to run opens one, and any that may run closes all
// that it may be given.

#ifndef MPILINT_RANKS_OPENHANDLES_H
#define MPILINT_RANKS_OPENHANDLES_H

#include "checkers/engine/MpiCall.h"

#include "llvm/ADT/MapVector.h"

namespace mpilint::ranks {

using namespace engine;

/// The handles from one call that are still live when their rank ends.
struct Leftover {
  Chain Calls;
  const model::Call *By;
  /// Of the argument that received them.
  unsigned Position;
  int Rank, Size;
  unsigned Made, Live;
};

class OpenHandles {
public:
  void open(const MpiCall &Call, unsigned Position, const Atom &Handle);
  void close(const Atom &Handle) { Open.erase({Handle.Is, Handle.Id}); }
  /// Closes all that the call may release or complete.
  void close(const MpiCall &Call);

  void addLeftovers(Process &Self, int Rank, int Size,
                    std::vector<Leftover> &Into) const;

private:
  using Origin = std::tuple<PathId, const facts::Stmt *, unsigned>;
  struct Entry {
    Origin From;
    const model::Parameter *Formal;
  };

  std::map<std::pair<Kind, uint32_t>, Entry> Open;
  /// Each call that has opened any, and how many.
  llvm::MapVector<Origin, std::pair<const model::Call *, unsigned>> Makers;
};

} // namespace mpilint::ranks

#endif
