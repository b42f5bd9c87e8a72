// The questions about a function's blocks that ownership asks.

#ifndef MPILINT_OWNERSHIP_CONTROLFLOW_H
#define MPILINT_OWNERSHIP_CONTROLFLOW_H

#include "checkers/link/BlockGraph.h"

namespace mpilint::ownership {

class ControlFlow {
public:
  /// Statuses are the locals that hold MPI error codes. No path goes on after
  /// a block in DeadEnds.
  ControlFlow(const facts::Function &In, const llvm::BitVector &Statuses,
              llvm::ArrayRef<facts::BlockId> DeadEnds);

  /// The blocks that can run from From on, itself included. The search enters
  /// but does not leave the blocks in Barriers.
  llvm::BitVector reach(llvm::ArrayRef<facts::BlockId> From,
                        llvm::ArrayRef<facts::BlockId> Barriers = {},
                        bool OnlyOnSuccess = false) const;

  /// Those of the blocks that leave the function for its caller.
  llvm::BitVector exitsIn(llvm::BitVector Blocks) const {
    return Blocks &= Exits;
  }

  /// Every return passes one of the blocks, unless an MPI call failed.
  bool isUnavoidable(llvm::ArrayRef<facts::BlockId> Blocks) const;

private:
  std::optional<unsigned> successorOnSuccess(const facts::Block &From) const;

  const facts::Function &In;
  const llvm::BitVector &Statuses;
  llvm::BitVector Dead, Exits;
};

/// MPI_SUCCESS, or 0.
bool isSuccess(const facts::Expr &Code);

/// The locals whose address goes anywhere but to a load or a store.
llvm::BitVector lentLocals(const facts::Function &In);

} // namespace mpilint::ownership

#endif
