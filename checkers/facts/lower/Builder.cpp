#include "checkers/facts/lower/Builder.h"

#include "checkers/facts/Arithmetic.h"

namespace mpilint::facts {

Builder::Builder(Function &Result) : Result(Result) {
  Result.Expressions.emplace_back();
  Result.Blocks.emplace_back();
}

ExprId Builder::add(Expr New) {
  Result.Expressions.push_back(New);
  return Result.Expressions.size() - 1;
}

ExprId Builder::integer(int64_t Value) {
  return add({.Kind = ExprKind::Integer, .Value = Value});
}

ExprId Builder::named(ExprKind Kind, Symbol Name, int64_t Value) {
  return add({.Kind = Kind, .Value = Value, .Name = Name});
}

ExprId Builder::field(ExprId Object, Symbol Name, int64_t Offset) {
  return add(
      {.Kind = ExprKind::Field, .Left = Object, .Value = Offset, .Name = Name});
}

ExprId Builder::index(ExprId Base, ExprId Count, int64_t Stride) {
  if (!Base)
    return UnknownExpr;
  // A stride of 0 is that of a variable-length array.
  return add({.Kind = ExprKind::Index,
              .Left = Base,
              .Right = Stride ? Count : UnknownExpr,
              .Value = Stride ? Stride : 1});
}

ExprId Builder::offset(ExprId Base, int64_t Bytes) {
  return Bytes ? index(Base, integer(Bytes), 1) : Base;
}

ExprId Builder::load(ExprId Address, uint32_t Size) {
  if (!Address)
    return UnknownExpr;
  return add({.Kind = ExprKind::Load, .Left = Address, .Value = Size});
}

ExprId Builder::unary(Operator Op, ExprId Operand, int64_t Bits) {
  if (!Operand)
    return UnknownExpr;
  if (Result[Operand].Kind == ExprKind::Integer)
    if (std::optional<int64_t> Folded = apply(Op, Result[Operand].Value, Bits))
      return integer(*Folded);
  return add(
      {.Kind = ExprKind::Unary, .Op = Op, .Left = Operand, .Value = Bits});
}

ExprId Builder::binary(Operator Op, ExprId Left, ExprId Right) {
  if (!Left && !Right)
    return UnknownExpr;
  if (Result[Left].Kind == ExprKind::Integer &&
      Result[Right].Kind == ExprKind::Integer)
    if (auto Folded = apply(Op, Result[Left].Value, Result[Right].Value))
      return integer(*Folded);
  return add(
      {.Kind = ExprKind::Binary, .Op = Op, .Left = Left, .Right = Right});
}

ExprId Builder::flagged(ExprId Id, bool Expr::*Flag) {
  if (!Id)
    return UnknownExpr;
  Expr Copy = Result[Id];
  Copy.*Flag = true;
  return add(Copy);
}

ExprId Builder::typed(ExprId Pointer, Symbol Pointee) {
  if (!Pointee || Result[Pointer].Kind < ExprKind::Local)
    return Pointer;
  Expr Copy = Result[Pointer];
  Copy.Pointee = Pointee;
  return add(Copy);
}

ExprId Builder::derived(ExprId Left, ExprId Right) {
  return Left || Right ? add({.Left = Left, .Right = Right}) : UnknownExpr;
}

ExprId Builder::variable(Variable New) {
  Result.Locals.push_back(New);
  return named(ExprKind::Local, {}, Result.Locals.size() - 1);
}

ExprId Builder::snapshot(ExprId Value, uint32_t Size) {
  if (Result[Value].Kind <= ExprKind::Function)
    return Value;
  ExprId Copy = temporary(Size);
  store(Copy, Value, Size);
  return load(Copy, Size);
}

void Builder::emit(Stmt New) {
  New.Where = Here;
  New.BySomeThreads = BySomeThreads;
  Result.Blocks[Current].Statements.push_back(std::move(New));
}

void Builder::store(ExprId Target, ExprId Value, uint32_t Size) {
  emit({.Target = Target, .Value = Value, .Size = Size});
}

ExprId Builder::allocate(bool Zeroed, ExprId Extent) {
  ExprId Pointer = temporary(PointerSize);
  emit({.Kind = StmtKind::Allocate,
        .Target = Pointer,
        .Value = Zeroed ? integer(0) : UnknownExpr,
        .Size = PointerSize,
        .Extent = Extent});
  return load(Pointer, PointerSize);
}

void Builder::deallocate(ExprId Pointer) {
  emit({.Kind = StmtKind::Deallocate, .Arguments = {{.Value = Pointer}}});
}

BlockId Builder::newBlock() {
  Result.Blocks.emplace_back();
  return Result.Blocks.size() - 1;
}

void Builder::close(ExitKind How, ExprId Value,
                    llvm::ArrayRef<BlockId> Successors) {
  Block &Closing = Result.Blocks[Current];
  Closing.Exit = How;
  Closing.Value = Value;
  Closing.Successors.assign(Successors.begin(), Successors.end());
  Closing.Handler = Handler;
  Closing.Where = Here;
}

void Builder::jump(BlockId To) {
  close(ExitKind::Jump, UnknownExpr, {To});
  Current = newBlock();
}

void Builder::fallInto(BlockId Next) {
  close(ExitKind::Jump, UnknownExpr, {Next});
  Current = Next;
}

void Builder::branch(ExprId Condition, BlockId Then, BlockId Else) {
  if (Result[Condition].Kind == ExprKind::Integer)
    return jump(Result[Condition].Value ? Then : Else);
  close(ExitKind::Branch, Condition, {Then, Else});
  Current = newBlock();
}

void Builder::leave(ExitKind How, ExprId Value) {
  close(How, Value, {});
  Current = newBlock();
}

void Builder::when(ExprId Condition, llvm::function_ref<void()> Body) {
  BlockId Then = newBlock(), After = newBlock();
  branch(Condition, Then, After);
  continueAt(Then);
  Body();
  fallInto(After);
}

void Builder::repeat(llvm::function_ref<void()> Body) {
  BlockId Again = newBlock(), After = newBlock();
  fallInto(Again);
  Body();
  branch(UnknownExpr, Again, After);
  continueAt(After);
}

void Builder::finish() {
  dropUnreachableBlocks();
  dropUnusedExpressions();
}

void Builder::dropUnreachableBlocks() {
  std::vector<Block> &Blocks = Result.Blocks;
  std::vector<bool> Reached(Blocks.size());
  std::vector<BlockId> Pending = {0};
  Reached[0] = true;
  while (!Pending.empty()) {
    const Block &From = Blocks[Pending.back()];
    Pending.pop_back();
    for (BlockId Next : From.Successors)
      if (!Reached[Next]) {
        Reached[Next] = true;
        Pending.push_back(Next);
      }
  }
  std::vector<BlockId> NewIds(Blocks.size());
  std::vector<Block> Kept;
  Kept.reserve(llvm::count(Reached, true));
  for (auto [Id, Each] : llvm::enumerate(Blocks))
    if (Reached[Id]) {
      NewIds[Id] = Kept.size();
      Kept.push_back(std::move(Each));
    }
  for (Block &Each : Kept) {
    for (BlockId &Next : Each.Successors)
      Next = NewIds[Next];
    Each.Handler = NewIds[Each.Handler];
  }
  Blocks = std::move(Kept);
}

void Builder::dropUnusedExpressions() {
  auto ForEachUse = [&](auto Visit) {
    for (Block &Each : Result.Blocks) {
      Visit(Each.Value);
      for (Stmt &S : Each.Statements) {
        Visit(S.Target);
        Visit(S.Value);
        Visit(S.Extent);
        for (Argument &A : S.Arguments)
          Visit(A.Value);
      }
    }
  };
  std::vector<Expr> &All = Result.Expressions;
  std::vector<ExprId> NewIds(All.size());
  ForEachUse([&](ExprId Id) { NewIds[Id] = 1; });
  for (size_t Id = All.size(); Id-- > 1;)
    if (NewIds[Id])
      NewIds[All[Id].Left] = NewIds[All[Id].Right] = 1;
  NewIds[UnknownExpr] = UnknownExpr;
  ExprId Count = 1;
  for (size_t Id = 1; Id < All.size(); ++Id)
    if (NewIds[Id]) {
      Expr Moved = All[Id];
      Moved.Left = NewIds[Moved.Left];
      Moved.Right = NewIds[Moved.Right];
      All[NewIds[Id] = Count++] = Moved;
    }
  All.resize(Count);
  All.shrink_to_fit();
  ForEachUse([&](ExprId &Id) { Id = NewIds[Id]; });
}

} // namespace mpilint::facts
