// Evaluates simple expressions at the head of a loop, without their effects.

#ifndef MPILINT_PATH_EXPLORE_LOOPOPERANDS_H
#define MPILINT_PATH_EXPLORE_LOOPOPERANDS_H

#include "checkers/path/PathState.h"
#include "checkers/path/explore/FunctionShape.h"

namespace mpilint::path {

class LoopOperands {
public:
  LoopOperands(const PathState &Path, const Loop &Shape)
      : Path(Path), Shape(Shape) {}

  SVal value(const Expr &Value);
  /// An element stands for its whole array.
  const MemRegion *place(const Expr &Value);
  const MemRegion *pointee(const Expr &Pointer);

  /// The last place was an array, or was reached by a pointer that moves.
  bool Spread = false;

private:
  bool moves(const Expr &Pointer) const;

  const PathState &Path;
  const Loop &Shape;
};

} // namespace mpilint::path

#endif
