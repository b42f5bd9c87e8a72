// Assembles one function's facts. It knows nothing of the AST.

#ifndef MPILINT_FACTS_LOWER_BUILDER_H
#define MPILINT_FACTS_LOWER_BUILDER_H

#include "checkers/facts/Function.h"

namespace mpilint::facts {

constexpr uint32_t PointerSize = 8;

class Builder {
public:
  explicit Builder(Function &Result);

  const Expr &operator[](ExprId Id) const { return Result[Id]; }

  ExprId add(Expr New);
  ExprId integer(int64_t Value);
  ExprId named(ExprKind Kind, Symbol Name, int64_t Value = 0);
  ExprId field(ExprId Object, Symbol Name, int64_t Offset);
  ExprId index(ExprId Base, ExprId Count, int64_t Stride);
  ExprId offset(ExprId Base, int64_t Bytes);
  ExprId load(ExprId Address, uint32_t Size);
  ExprId unary(Operator Op, ExprId Operand, int64_t Bits = 0);
  ExprId binary(Operator Op, ExprId Left, ExprId Right);

  /// The same expression, with one of its flags set.
  ExprId flagged(ExprId Id, bool Expr::*Flag);

  /// The same pointer, which is known to point to that type.
  ExprId typed(ExprId Pointer, Symbol Pointee);
  /// An unknown value that is computed from two others.
  ExprId derived(ExprId Left, ExprId Right);

  /// These return the new variable's address.
  ExprId variable(Variable New);
  ExprId temporary(uint32_t Size) { return variable({.Size = Size}); }

  /// The value as it is now, whatever later statements write.
  ExprId snapshot(ExprId Value, uint32_t Size);

  void emit(Stmt New);
  void store(ExprId Target, ExprId Value, uint32_t Size);
  /// Returns the address of the new memory.
  ExprId allocate(bool Zeroed, ExprId Extent = UnknownExpr);
  void deallocate(ExprId Pointer);

  BlockId newBlock();
  void continueAt(BlockId Next) { Current = Next; }
  /// After these, statements are unreachable until continueAt.
  void jump(BlockId To);
  void branch(ExprId Condition, BlockId Then, BlockId Else);
  void leave(ExitKind How, ExprId Value = UnknownExpr);
  void fallInto(BlockId Next);

  void when(ExprId Condition, llvm::function_ref<void()> Body);
  /// Runs Body once or more.
  void repeat(llvm::function_ref<void()> Body);

  /// Drops the blocks that cannot run and the expressions that nothing uses.
  void finish();

  /// Where the statements and exits that follow stand.
  Position Here;
  bool BySomeThreads = false;
  BlockId Handler = 0;

private:
  void close(ExitKind How, ExprId Value, llvm::ArrayRef<BlockId> Successors);
  void dropUnreachableBlocks();
  void dropUnusedExpressions();

  Function &Result;
  BlockId Current = 0;
};

} // namespace mpilint::facts

#endif
