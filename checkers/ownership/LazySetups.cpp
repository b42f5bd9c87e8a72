#include "checkers/ownership/LazySetups.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {

BitVector blocksDoneOnce(const Function &In) {
  BitVector Once(In.Blocks.size());
  for (const Block &Branch : In.Blocks)
    for (const Gate &Guard : gatesOf(In, Branch)) {
      auto Closes = [&](const Stmt &Step) {
        return In[Step.Target].Kind == ExprKind::Global &&
               closes(In, Step, Guard);
      };
      auto Reopens = [&](const Block &Part) {
        return any_of(Part.Statements, [&](const Stmt &Step) {
          return flagAt(In[Step.Target]) == Guard.Tested && !Closes(Step);
        });
      };
      if (any_of(In.Blocks[Guard.Then].Statements, Closes) &&
          none_of(In.Blocks, Reopens))
        Once.set(Guard.Then);
    }
  return Once;
}

/// Each variable or field that the statement may write, with the new value.
static SmallVector<std::pair<VariableKey, ExprId>, 2>
writesOf(const Function &In, const Stmt &Step) {
  SmallVector<std::pair<VariableKey, ExprId>, 2> Found;
  if (std::optional<VariableKey> Target = flagAt(In[Step.Target]))
    Found.emplace_back(*Target,
                       Step.Kind == StmtKind::Store ? Step.Value : UnknownExpr);
  for (const Argument &Given : Step.Arguments)
    if (auto Lent = flagAt(In[Given.Value]); Lent && !Given.ReadOnly)
      Found.emplace_back(*Lent, UnknownExpr);
  return Found;
}

/// The gate is a null test, and the write may bring a handle or a pointer.
static bool fills(const Function &In, const Stmt &Write, const Gate &Guard) {
  bool TestsPointer = Write.Size == sizeof(void *) &&
                      Guard.admits({.Kind = ExprKind::Integer}) == true;
  return Guard.IfEqual && !Guard.admits(In[Write.Value]) &&
         (TestsPointer || Guard.comparesWithNullHandle());
}

void LazySetups::findRepeatedWrites() {
  RepeatedWrites.emplace();
  for (const Function *Writer : Linked.functions()) {
    BitVector Again = Runs.lookup(Writer) == Repetition::Repeats
                          ? blocksDoneOnce(*Writer).flip()
                          : blocksInLoops(*Writer);
    for (BlockId At : Again.set_bits())
      for (const Stmt &Step : Writer->Blocks[At].Statements)
        for (auto [Flag, Value] : writesOf(*Writer, Step))
          if (Flag.first)
            (*RepeatedWrites)[Flag].push_back({Writer, At, Value});
  }
}

LazySetup LazySetups::judge(const Function &In, const Gate &Guard) {
  BitVector Under = reachedBefore(In, 0, Guard.Then).flip();
  bool Sets = false, Remembers = false;
  for (BlockId At : Under.set_bits())
    for (const Stmt &Step : In.Blocks[At].Statements)
      for (auto [Flag, Value] : writesOf(In, Step)) {
        if (Flag != Guard.Tested)
          continue;
        Sets |= closes(In, Step, Guard) || fills(In, Step, Guard);
        Remembers |= !Guard.IfEqual && Guard.Value.Kind == ExprKind::Load &&
                     Step.Kind == StmtKind::Store;
      }
  if (!Sets)
    return Remembers ? LazySetup::Redone : LazySetup::Unknown;

  if (!RepeatedWrites)
    findRepeatedWrites();
  LazySetup Found = LazySetup::Kept;
  for (const Write &Each : (*RepeatedWrites)[Guard.Tested]) {
    std::optional<bool> Opens = Guard.admits((*Each.In)[Each.Value]);
    if (Opens == true)
      return LazySetup::Redone;
    if (!Opens && (Each.In != &In || !Under.test(Each.At)))
      Found = LazySetup::Unknown;
  }
  return Found;
}

LazySetup LazySetups::around(const Function &In, const Outline &Shape,
                             BlockId At) {
  Edges Previous = reversed(successorsIn(In));
  LazySetup Found = LazySetup::Unknown;
  for (; At != NoBlock; At = Shape.Dominator[At]) {
    // Any one of the tests in `a || b` may let it run again.
    SmallVector<LazySetup, 2> Ways;
    for (BlockId From : Previous[At]) {
      LazySetup &Way = Ways.emplace_back(LazySetup::Unknown);
      for (const Gate &Guard : gatesOf(In, In.Blocks[From]))
        if (Guard.Then == At && Guard.Tested.first)
          Way = std::max(Way, judge(In, Guard));
    }
    if (is_contained(Ways, LazySetup::Redone))
      Found = LazySetup::Redone;
    else if (!Ways.empty() && !is_contained(Ways, LazySetup::Unknown))
      return LazySetup::Kept;
  }
  return Found;
}

} // namespace mpilint::ownership
