// Drives the analyzer's engine over one function, and keeps its paths few.
//
// Left alone, the engine follows every combination of branches. Here a path
// goes on past a join only if it brings something new to it: a state of a
// handle, or such a state together with a value that a later decisive condition
// tests. Every path that remains is one that the engine found feasible, so this
// can lose a finding but never invent one.

#ifndef MPILINT_PATH_EXPLORE_EXPLORER_H
#define MPILINT_PATH_EXPLORE_EXPLORER_H

#include "checkers/path/PathState.h"
#include "checkers/path/explore/FunctionShape.h"

namespace mpilint::path {

class Explorer {
public:
  Explorer(Session &Shared, ExprEngine &Engine);

  /// False if the budget ran out first.
  bool explore(const FunctionDecl &Function, unsigned LargestBudget);

private:
  const FunctionShape &shapeOf(const StackFrameContext &Frame);
  ExplodedNode *crossEdge(ExplodedNode &Node, const BlockEdge &Edge);
  void endFunction(PathState &Path, ExplodedNode &Node);
  void destroyGlobals(const PathState &Path, ExplodedNode &Node);
  bool bringsNews(const PathState &Path, const CFGBlock &Block,
                  uint64_t Result);

  Session &Shared;
  ExprEngine &Engine;
  CoreEngine &Core;

  llvm::DenseMap<const Decl *, std::unique_ptr<FunctionShape>> Shapes;
  llvm::DenseSet<uint64_t> Seen;
  llvm::DenseMap<uint64_t, unsigned> Arrivals;
};

} // namespace mpilint::path

#endif
