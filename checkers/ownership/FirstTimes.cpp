#include "checkers/ownership/FirstTimes.h"

#include "checkers/link/Outline.h"
#include "checkers/model/Handles.h"

using namespace llvm;
using namespace mpilint::facts;
using namespace mpilint::link;

namespace mpilint::ownership {
namespace {

/// A global's name, or a local's number.
using VariableKey = std::pair<Symbol, int64_t>;

std::optional<VariableKey> variableAt(const Expr &Address) {
  if (Address.Kind == ExprKind::Local)
    return VariableKey{{}, Address.Value};
  if (Address.Kind == ExprKind::Global)
    return VariableKey{Address.Name, 0};
  return std::nullopt;
}

std::optional<VariableKey> variableAround(const Function &In, ExprId Address) {
  while (In[Address].Kind == ExprKind::Field ||
         In[Address].Kind == ExprKind::Index)
    Address = In[Address].Left;
  return variableAt(In[Address]);
}

/// A narrower conversion is kept, as a counter may well wrap around in it.
const Expr &withoutConversions(const Function &In, ExprId Id) {
  constexpr int64_t WideBits = 32;
  while (In[Id].Op >= Operator::ToSigned && In[Id].Value >= WideBits)
    Id = In[Id].Left;
  return In[Id];
}

std::optional<VariableKey> variableReadBy(const Function &In,
                                          const Expr &Read) {
  return Read.Kind == ExprKind::Load && !Read.Volatile
             ? variableAt(In[Read.Left])
             : std::nullopt;
}

/// One side of a branch: it is taken if the variable equals the value, or
/// differs from it.
struct Guard {
  VariableKey Tested;
  Expr Value;
  bool IfEqual;
  BlockId Then;
};

SmallVector<Guard, 4> guardsOf(const Function &In, const Block &Branch) {
  if (Branch.Exit != ExitKind::Branch)
    return {};
  const Expr *Test = &withoutConversions(In, Branch.Value);
  bool Negated = false;
  for (; Test->Op == Operator::Not; Negated = !Negated)
    Test = &withoutConversions(In, Test->Left);
  SmallVector<Guard, 4> Found;
  auto Add = [&](const Expr &Read, const Expr &Value, bool IfEqual) {
    if (std::optional<VariableKey> Tested = variableReadBy(In, Read)) {
      Found.push_back({*Tested, Value, IfEqual, Branch.Successors[Negated]});
      Found.push_back({*Tested, Value, !IfEqual, Branch.Successors[!Negated]});
    }
  };
  if (Test->Op == Operator::Equal || Test->Op == Operator::NotEqual) {
    const Expr &Left = withoutConversions(In, Test->Left);
    const Expr &Right = withoutConversions(In, Test->Right);
    Add(Left, Right, Test->Op == Operator::Equal);
    Add(Right, Left, Test->Op == Operator::Equal);
  } else {
    Add(*Test, {.Kind = ExprKind::Integer}, /*IfEqual=*/false);
  }
  return Found;
}

bool assigns(const Function &In, const Stmt &Step, VariableKey Variable) {
  return Step.Kind == StmtKind::Store &&
         variableAt(In[Step.Target]) == Variable;
}

/// The statement stores a number for which the guard fails.
bool closes(const Function &In, const Stmt &Step, const Guard &Gate) {
  const Expr &Stored = In[Step.Value];
  return assigns(In, Step, Gate.Tested) && Stored.Kind == ExprKind::Integer &&
         Gate.Value.Kind == ExprKind::Integer &&
         (Stored.Value == Gate.Value.Value) != Gate.IfEqual;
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
    for (const Guard &Gate : guardsOf(In, In.Blocks[Branch])) {
      if (Previous[Gate.Then].size() != 1 || !holdsOnce(Branch, Gate))
        continue;
      BitVector Under = blocksUnder(Gate), Inner = Under;
      Inner.reset(Gate.Then);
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

  BitVector blocksUnder(const Guard &Gate) const {
    return BitVector(Blocks).reset(reachedBefore(In, 0, Gate.Then));
  }

  /// The guard tests for null, and the write brings a handle or new memory.
  bool fills(const Write &Only, const Guard &Gate) const {
    // A result reaches its variable by way of a temporary.
    const Stmt *Source = Only.Step;
    if (Source->Kind == StmtKind::Store) {
      std::optional<VariableKey> Copied = variableReadBy(In, In[Source->Value]);
      if (!Copied || Source == In.Blocks[Only.At].Statements.data() ||
          variableAt(In[(--Source)->Target]) != Copied)
        return false;
    }
    const model::Constant *Named =
        Gate.Value.Kind == ExprKind::Constant
            ? model::findConstant(Gate.Value.Name.text())
            : nullptr;
    bool Fills = Named ? Named->Class == model::ConstantClass::NullHandle &&
                             Source->Kind == StmtKind::Call
                       : Source->Kind == StmtKind::Allocate &&
                             Gate.Value.Kind == ExprKind::Integer;
    return Fills && Gate.IfEqual && blocksUnder(Gate).test(Only.At);
  }

  bool holdsOnce(BlockId Branch, const Guard &Gate) const {
    auto Entry = Writes.find(Gate.Tested);
    if (Entry == Writes.end() || !isInView(Gate.Tested))
      return false;
    ArrayRef<Write> All = Entry->second;
    int Direction = directionOf(In, *All.front().Step, Gate.Tested);
    bool Counts = Direction && Gate.IfEqual && isInvariant(Gate.Value);
    auto MovesOn = [&](const Write &Each) {
      return Counts ? directionOf(In, *Each.Step, Gate.Tested) == Direction
                    : closes(In, *Each.Step, Gate);
    };
    if (!all_of(All, MovesOn) && (All.size() > 1 || !fills(All.front(), Gate)))
      return false;
    BitVector Unchanged = Blocks;
    for (const Write &Each : All)
      Unchanged.reset(Each.At);
    return !Unchanged.test(Branch) ||
           !reaches(In, Gate.Then, Branch, Unchanged);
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
    if (guardsOf(In, In.Blocks[At]).empty())
      continue;
    Nest Loops(In, Previous, At);
    for (BlockId Branch : Loops.blocks().set_bits())
      Loops.addSinglePasses(Branch, Found);
    Left.reset(Loops.blocks());
  }
  return Found;
}

BitVector blocksDoneOnce(const Function &In) {
  BitVector Once(In.Blocks.size());
  for (const Block &Branch : In.Blocks)
    for (const Guard &Gate : guardsOf(In, Branch)) {
      auto Closes = [&](const Stmt &Step) { return closes(In, Step, Gate); };
      auto Reopens = [&](const Block &Part) {
        return any_of(Part.Statements, [&](const Stmt &Step) {
          return variableAt(In[Step.Target]) == Gate.Tested && !Closes(Step);
        });
      };
      if (Gate.Tested.first &&
          any_of(In.Blocks[Gate.Then].Statements, Closes) &&
          none_of(In.Blocks, Reopens))
        Once.set(Gate.Then);
    }
  return Once;
}

} // namespace mpilint::ownership
