#include "checkers/ownership/FirstTimes.h"

#include "checkers/link/Outline.h"
#include "checkers/ownership/Gates.h"

using namespace llvm;
using namespace mpilint::facts;
using namespace mpilint::link;

namespace mpilint::ownership {
namespace {

std::optional<VariableKey> variableAt(const Expr &Address) {
  return Address.Kind == ExprKind::Field ? std::nullopt : flagAt(Address);
}

std::optional<VariableKey> variableAround(const Function &In, ExprId Address) {
  while (In[Address].Kind == ExprKind::Field ||
         In[Address].Kind == ExprKind::Index)
    Address = In[Address].Left;
  return variableAt(In[Address]);
}

std::optional<VariableKey> variableReadBy(const Function &In,
                                          const Expr &Read) {
  return Read.Kind == ExprKind::Load && !Read.Volatile
             ? variableAt(In[Read.Left])
             : std::nullopt;
}

/// 1 or -1 if the statement counts the variable up or down, or else 0.
int directionOf(const Function &In, const Stmt &Step, VariableKey Counter) {
  const Expr &Sum = withoutConversions(In, Step.Value);
  const Expr &Stride = In[Sum.Right];
  if (!assigns(In, Step, Counter) ||
      (Sum.Op != Operator::Add && Sum.Op != Operator::Subtract) ||
      variableReadBy(In, withoutConversions(In, Sum.Left)) != Counter ||
      Stride.Kind != ExprKind::Integer || !Stride.Value)
    return 0;
  return (Sum.Op == Operator::Add) == (Stride.Value > 0) ? 1 : -1;
}

/// An outermost loop with all that it holds, and what its passes write.
class Nest {
public:
  Nest(const Function &In, const Edges &Previous, BlockId Member)
      : In(In), Previous(Previous), Blocks(In.Blocks.size()) {
    for (BlockId At : reversePostOrder(Previous, Member))
      Blocks.set(At);
    Blocks &= reachedBefore(In, Member);
    for (auto [At, Part] : enumerate(In.Blocks))
      for (const Stmt &Step : Part.Statements)
        note(At, Step);
  }

  const BitVector &blocks() const { return Blocks; }

  /// Adds the blocks that the branch lets run in only one pass.
  void addSinglePasses(BlockId Branch, BitVector &Found) const {
    for (const Gate &Guard : gatesOf(In, In.Blocks[Branch])) {
      if (Previous[Guard.Then].size() != 1 || !holdsOnce(Branch, Guard))
        continue;
      BitVector Under = blocksUnder(Guard), Inner = Under;
      Inner.reset(Guard.Then);
      for (BlockId At : Under.set_bits())
        if (none_of(In.Blocks[At].Successors,
                    [&](BlockId Next) { return reaches(In, Next, At, Inner); }))
          Found.set(At);
    }
  }

private:
  struct Write {
    BlockId At;
    const Stmt *Step;
  };

  void note(BlockId At, const Stmt &Step) {
    bool Inside = Blocks.test(At);
    bool MayKeep =
        Step.Kind == StmtKind::Call &&
        (Step.From == Origin::Program || Step.From == Origin::Standard);
    CallsOthers |= Inside && MayKeep;
    if (auto Stored = variableAround(In, Step.Value))
      Aliased.insert(*Stored);
    if (auto Written = variableAround(In, Step.Target); Written && Inside)
      Writes[*Written].push_back({At, &Step});
    for (const Argument &Given : Step.Arguments) {
      auto Lent = variableAround(In, Given.Value);
      if (!Lent || Given.ReadOnly)
        continue;
      if (Inside)
        Writes[*Lent].push_back({At, &Step});
      else if (MayKeep)
        Aliased.insert(*Lent);
    }
  }

  /// The loop changes it only where it names it.
  bool isInView(VariableKey Variable) const {
    return !Aliased.contains(Variable) && !(Variable.first && CallsOthers);
  }

  bool isInvariant(const Expr &Value) const {
    if (std::optional<VariableKey> Read = variableReadBy(In, Value))
      return isInView(*Read) && !Writes.contains(*Read);
    if (Value.Kind == ExprKind::Unary || Value.Kind == ExprKind::Binary)
      return isInvariant(In[Value.Left]) &&
             (Value.Kind == ExprKind::Unary || isInvariant(In[Value.Right]));
    return Value.Kind == ExprKind::Integer || Value.Kind == ExprKind::Constant;
  }

  BitVector blocksUnder(const Gate &Guard) const {
    return BitVector(Blocks).reset(reachedBefore(In, 0, Guard.Then));
  }

  /// The guard tests for null, and the write brings a handle or new memory.
  bool fills(const Write &Only, const Gate &Guard) const {
    // A result reaches its variable by way of a temporary.
    const Stmt *Source = Only.Step;
    if (Source->Kind == StmtKind::Store) {
      std::optional<VariableKey> Copied = variableReadBy(In, In[Source->Value]);
      if (!Copied || Source == In.Blocks[Only.At].Statements.data() ||
          variableAt(In[(--Source)->Target]) != Copied)
        return false;
    }
    bool Fills = Guard.comparesWithNullHandle()
                     ? Source->Kind == StmtKind::Call
                     : Source->Kind == StmtKind::Allocate &&
                           Guard.Value.Kind == ExprKind::Integer;
    return Fills && Guard.IfEqual && blocksUnder(Guard).test(Only.At);
  }

  bool holdsOnce(BlockId Branch, const Gate &Guard) const {
    auto Entry = Writes.find(Guard.Tested);
    if (Entry == Writes.end() || !isInView(Guard.Tested))
      return false;
    ArrayRef<Write> All = Entry->second;
    int Direction = directionOf(In, *All.front().Step, Guard.Tested);
    bool Counts = Direction && Guard.IfEqual && isInvariant(Guard.Value);
    auto MovesOn = [&](const Write &Each) {
      return Counts ? directionOf(In, *Each.Step, Guard.Tested) == Direction
                    : closes(In, *Each.Step, Guard);
    };
    if (!all_of(All, MovesOn) && (All.size() > 1 || !fills(All.front(), Guard)))
      return false;
    BitVector Unchanged = Blocks;
    for (const Write &Each : All)
      Unchanged.reset(Each.At);
    return !Unchanged.test(Branch) ||
           !reaches(In, Guard.Then, Branch, Unchanged);
  }

  const Function &In;
  const Edges &Previous;
  BitVector Blocks;
  DenseMap<VariableKey, SmallVector<Write, 1>> Writes;
  /// A pointer to it may be kept somewhere.
  DenseSet<VariableKey> Aliased;
  bool CallsOthers = false;
};

} // namespace

BitVector blocksOfOnePass(const Function &In, const BitVector &InLoop) {
  BitVector Found(In.Blocks.size()), Left = InLoop;
  Edges Previous = reversed(successorsIn(In));
  for (int At = Left.find_first(); At >= 0; At = Left.find_next(At)) {
    if (gatesOf(In, In.Blocks[At]).empty())
      continue;
    Nest Loops(In, Previous, At);
    for (BlockId Branch : Loops.blocks().set_bits())
      Loops.addSinglePasses(Branch, Found);
    Left.reset(Loops.blocks());
  }
  return Found;
}

} // namespace mpilint::ownership
