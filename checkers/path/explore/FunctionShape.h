// The loops of a function, and the variables on which its handles depend.

#ifndef MPILINT_PATH_EXPLORE_FUNCTIONSHAPE_H
#define MPILINT_PATH_EXPLORE_FUNCTIONSHAPE_H

#include "checkers/path/Callees.h"

#include "llvm/ADT/BitVector.h"

#include <deque>

namespace mpilint::path {

/// Something that the passes of a loop may do to memory.
struct LoopWrite {
  enum Change : uint8_t {
    /// Only its handle is at stake.
    None,
    /// It is set to a constant, or along with a handle: it keeps its meaning.
    Flag,
    Rises,
    Falls,
    Any,
  };

  /// What may become of the handles there. Each includes those before it.
  enum Fate : uint8_t { Kept, Committed, Completed, Lost };

  /// An lvalue, or with Pointee a pointer.
  const Expr *Place;
  bool Pointee = false;
  Change How = Any;
  Fate Handles = Kept;
};

/// Found in the control-flow graph, so gotos make loops too.
struct Loop {
  const CFGBlock *Head = nullptr;
  llvm::BitVector Blocks;
  /// Where it leaves to, if there is one such place besides aborting.
  const CFGBlock *OnlyExit = nullptr;
  /// The comparison that ends it.
  const BinaryOperator *Bound = nullptr;
  Activity Does = Activity::None;
  std::vector<LoopWrite> Writes;
  llvm::SmallPtrSet<const Decl *, 4> Declared;

  bool contains(const CFGBlock &Block) const {
    return Blocks[Block.getBlockID()];
  }
};

class FunctionShape {
public:
  FunctionShape(AnalysisDeclContext &Function, Callees &Code);

  const Loop *loopAt(const CFGBlock &Head) const { return Heads.lookup(&Head); }
  /// From this block on, some path has to do with MPI.
  bool leadsToMpi(const CFGBlock &Block) const {
    return MpiAhead[Block.getBlockID()];
  }
  /// The local variables that a later condition or return may depend on, where
  /// that decides what happens to a handle.
  SmallVector<const VarDecl *> decisiveVariablesAt(const CFGBlock &Block) const;
  /// A later decisive condition tests what this one tests.
  bool isTestedAgain(const Stmt &Condition, const CFGBlock &From) const;

private:
  void findLoops(const CFG &Graph);
  void findDecisive(AnalysisDeclContext &Function, Callees &Code);

  std::deque<Loop> Loops;
  llvm::DenseMap<const CFGBlock *, Loop *> Heads;
  llvm::BitVector MpiAhead;
  /// For each variable or field, the blocks from which a test of it lies ahead.
  llvm::MapVector<const ValueDecl *, llvm::BitVector> TestedAhead;
  mutable llvm::DenseMap<const Stmt *, llvm::BitVector> TestedAgain;
};

/// The expression has a variable in it that only counts the loop's passes.
bool advances(const Expr *Place, const Loop &Shape);

/// Fills in what the loop does and writes.
void describeLoop(Loop &Shape, AnalysisDeclContext &Function, Callees &Code);

/// What happens in the code that runs or not as the condition says.
Activity activityGuardedBy(const Expr &Condition, const ParentMap &Parents,
                           Callees &Code);

} // namespace mpilint::path

#endif
