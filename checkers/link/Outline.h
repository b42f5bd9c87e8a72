// The shape of functions: their loops, where their branches meet again, and
// which blocks only lead to a failure.

#ifndef MPILINT_LINK_OUTLINE_H
#define MPILINT_LINK_OUTLINE_H

#include "checkers/link/BlockGraph.h"
#include "checkers/link/Database.h"

#include <functional>
#include <memory>

namespace mpilint::link {

/// A block for each block. Few functions are ever asked, so it is worked out at
/// the first question.
class BlockTable {
public:
  BlockId operator[](BlockId At) const {
    if (Entries.empty())
      Entries = Fill();
    return Entries[At];
  }

  std::function<std::vector<BlockId>()> Fill;

private:
  mutable std::vector<BlockId> Entries;
};

struct Outline {
  /// Each block comes before its successors, but for loops, whose blocks stand
  /// together.
  std::vector<BlockId> Order;
  std::vector<unsigned> PlaceInOrder;
  /// Every path from it ends in an abort, a throw or a failing exit status.
  llvm::BitVector Doomed;
  /// The first block that all paths from it reach, unless they are doomed.
  BlockTable Meets;
  /// The last block that all paths to it pass.
  BlockTable Dominator;
  /// The header of the innermost loop that holds it.
  std::vector<BlockId> LoopOf;
  /// The blocks of each loop, by header.
  llvm::DenseMap<BlockId, llvm::BitVector> Loops;

  /// The branches that decide whether the block runs, innermost first. Of
  /// `a || b`, only the first counts.
  llvm::SmallVector<BlockId> guardsOf(const facts::Function &Code,
                                      BlockId At) const;
};

/// Whether a path leads from one block to another, or to a return, through
/// the given blocks alone.
bool reaches(const facts::Function &In, BlockId From, BlockId To,
             const llvm::BitVector &Through);

/// The blocks that can run from one on, itself included, before another does.
llvm::BitVector reachedBefore(const facts::Function &In, BlockId From,
                              BlockId Stop = NoBlock);

/// The block and index of one of a function's statements.
std::pair<BlockId, size_t> locate(const facts::Function &In,
                                  const facts::Stmt &Step);

class Outlines {
public:
  explicit Outlines(const Database &Linked);
  const Outline &of(const facts::Function &Code);

private:
  /// Whether the block calls one of the functions, or MPI in that phase.
  bool calls(const facts::Function &In, const facts::Block &Part,
             const llvm::DenseSet<const facts::Function *> &Among,
             model::Lifecycle Phase) const;
  llvm::BitVector findDoomed(const facts::Function &Code) const;

  const Database &Linked;
  llvm::DenseSet<const facts::Function *> Failing, Finalizing;
  llvm::DenseMap<const facts::Function *, std::unique_ptr<Outline>> Known;
};

} // namespace mpilint::link

#endif
