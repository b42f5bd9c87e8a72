// Evaluates simple expressions at the head of a loop, without their effects.

#ifndef MPILINT_PATH_PEEK_H
#define MPILINT_PATH_PEEK_H

#include "checkers/path/FunctionShape.h"
#include "checkers/path/PathState.h"

namespace mpilint::path {

class Peek {
public:
  Peek(const PathState &Path, const Loop &Shape) : Path(Path), Shape(Shape) {}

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
