#include "checkers/path/explore/Widening.h"

#include "checkers/path/Leaks.h"
#include "checkers/path/Vectors.h"
#include "checkers/path/explore/Counters.h"
#include "checkers/path/explore/Forks.h"
#include "checkers/path/explore/LoopOperands.h"
#include "checkers/path/explore/SinglePass.h"

namespace mpilint::path {
namespace {

/// Counted loops up to these lengths run in full.
constexpr int64_t LongestStraightLoop = 27;
constexpr int64_t LongestHandleLoop = 8;
constexpr int64_t LongestPlainLoop = 4;
constexpr unsigned StraightLoopBlocks = 3;
constexpr unsigned SmallLoopBlocks = 6;
constexpr unsigned MostPasses = 32;
/// Limits the product of the lengths of nested loops that run in full.
constexpr unsigned MostNestedPasses = 32;

bool changesHandles(const Loop &Shape) {
  return has(Shape.Does, Activity::Changes);
}

/// A handle that one pass leaves behind is overwritten in the next.
unsigned widenedPasses(const Loop &Shape) {
  return changesHandles(Shape) ? 2 : 1;
}

bool isMadeIn(const Handle &Record, const ActiveLoop &Active) {
  for (const ActiveLoop *Then = Record.Origin ? Record.Origin->Loops : nullptr;
       Then; Then = Then->Outer)
    if (Then->Shape == Active.Shape && Then->Frame == Active.Frame)
      return true;
  return false;
}

/// The pass has left something that the next one may overwrite or misuse.
bool leavesWork(const PathState &Path, const ActiveLoop &Active) {
  return llvm::any_of(Path.handles(), [&](auto &Entry) {
    const Handle &Record = Entry.second;
    if (isMadeIn(Record, Active))
      return Record.Owned && !advances(Record.Origin->Argument, *Active.Shape);
    return Record.State == Handle::Freed &&
           has(Active.Shape->Does, Activity::Releases);
  });
}

unsigned exactPasses(const PathState &Path, const ActiveLoop &Active) {
  if (!changesHandles(*Active.Shape))
    return 1;
  // A small outermost loop gets a third, for what only its odd passes do.
  if (!Active.Outer && Active.Shape->Blocks.count() <= SmallLoopBlocks &&
      has(Active.Shape->Does, Activity::Releases))
    return 3;
  return leavesWork(Path, Active) ? 2 : 1;
}

/// How far the loop's counter is from its bound.
std::optional<int64_t> distanceToBound(const PathState &Path,
                                       const Loop &Shape) {
  if (!Shape.Bound)
    return std::nullopt;
  SVal Left = LoopOperands(Path, Shape).value(*Shape.Bound->getLHS());
  SVal Right = LoopOperands(Path, Shape).value(*Shape.Bound->getRHS());
  const auto *From = dyn_cast_or_null<ElementRegion>(Left.getAsRegion());
  const auto *To = dyn_cast_or_null<ElementRegion>(Right.getAsRegion());
  if (From && To && From->getSuperRegion() == To->getSuperRegion()) {
    Left = From->getIndex();
    Right = To->getIndex();
  }
  std::optional<int64_t> A = Path.integerOf(Left), B = Path.integerOf(Right);
  int64_t Distance = 0;
  if (!A || !B ||
      llvm::SubOverflow(std::max(*A, *B), std::min(*A, *B), Distance))
    return std::nullopt;
  return Distance;
}

bool runsInFull(const PathState &Path, const ActiveLoop &Active) {
  const Loop &Shape = *Active.Shape;
  int64_t Longest = 0;
  if (changesHandles(Shape))
    Longest = Shape.Blocks.count() <= StraightLoopBlocks ? LongestStraightLoop
                                                         : LongestHandleLoop;
  else if (Shape.Blocks.count() <= SmallLoopBlocks)
    Longest = Shape.OnlyExit ? LongestPlainLoop : LongestStraightLoop;
  unsigned Nested = 1;
  for (const ActiveLoop *Outer = Active.Outer; Outer; Outer = Outer->Outer)
    Nested *= std::min(Outer->Passes + 1, MostNestedPasses);
  std::optional<int64_t> Left = distanceToBound(Path, Shape);
  return Left && !Active.Widenings && *Left <= Longest &&
         *Left + Active.Passes <= Longest + 1 &&
         (*Left + Active.Passes) * Nested <= MostNestedPasses;
}

struct Written {
  LoopWrite::Change How;
  LoopWrite::Fate Handles;
};
using WrittenPlaces = llvm::MapVector<const MemRegion *, Written>;

bool isClosure(const MemRegion *Place) {
  const auto *Typed = dyn_cast<TypedValueRegion>(Place);
  const CXXRecordDecl *Class =
      Typed ? Typed->getValueType()->getAsCXXRecordDecl() : nullptr;
  return Class && Class->isLambda();
}

bool names(const Stmt *Code, const VarDecl &Variable) {
  bool Found = false;
  forEachStmt(Code,
              [&](const Stmt &Part) { Found |= namedBy(Part) == &Variable; });
  return Found;
}

/// The table from which each pass takes another pointer, as in `*next` or
/// `all[i]`.
const Expr *tableBehind(const PathState &Path, const Loop &Shape,
                        const Expr &Pointer) {
  const Expr *Core = Pointer.IgnoreParenCasts();
  if (const auto *Address = dyn_cast<UnaryOperator>(Core);
      Address && Address->getOpcode() == UO_AddrOf) {
    const auto *Field =
        dyn_cast<MemberExpr>(Address->getSubExpr()->IgnoreParens());
    return Field && Field->isArrow()
               ? tableBehind(Path, Shape, *Field->getBase())
               : nullptr;
  }
  if (const VarDecl *Variable = variableIn(*Core))
    return Shape.Declared.contains(Variable) && Variable->getInit() &&
                   !names(Variable->getInit(), *Variable)
               ? tableBehind(Path, Shape, *Variable->getInit())
               : nullptr;
  LoopOperands Look(Path, Shape);
  return Core->isGLValue() && Core->getType()->isPointerType() &&
                 (!Look.place(*Core) || Look.Spread)
             ? Core
             : nullptr;
}

WrittenPlaces writtenBy(const PathState &Path, const Loop &Shape) {
  WrittenPlaces All;
  for (const LoopWrite &Write : Shape.Writes) {
    if (const Expr *Table = Write.Pointee && Write.Handles != LoopWrite::Kept
                                ? tableBehind(Path, Shape, *Write.Place)
                                : nullptr)
      for (const MemRegion *Object : mentionedBy(Path, Table).Objects)
        All[Object].Handles = std::max(All[Object].Handles, Write.Handles);
    LoopOperands Look(Path, Shape);
    const MemRegion *Place =
        Write.Pointee ? Look.pointee(*Write.Place) : Look.place(*Write.Place);
    if (!Place || !isa<SubRegion>(Place) ||
        isa<CodeTextRegion, StringRegion>(Place))
      continue;
    // The next pass starts such a variable afresh.
    if (const auto *Variable = dyn_cast<VarRegion>(Place->getBaseRegion());
        Variable && Shape.Declared.contains(Variable->getDecl()))
      continue;
    if (isClosure(Place) && Write.Handles == LoopWrite::Lost)
      for (const MemRegion *Captured :
           Path.reachableFrom(loc::MemRegionVal(Place)).Objects)
        if (isa<VarRegion>(Captured) && !isClosure(Captured))
          All[Captured] = {LoopWrite::Any, LoopWrite::Lost};
    if (const MemRegion *Elements = elementsOfVector(Path, Place))
      Place = Elements;
    LoopWrite::Change How = Write.How;
    if (Look.Spread && How != LoopWrite::None)
      How = LoopWrite::Any;
    Written &Merged = All.try_emplace(Write.Pointee ? arrayOf(Place) : Place,
                                      Written{How, Write.Handles})
                          .first->second;
    Merged.Handles = std::max(Merged.Handles, Write.Handles);
    // A counter that is also reset, as an inner loop's is, may be anything.
    if (Merged.How == LoopWrite::None)
      Merged.How = How;
    else if (How != LoopWrite::None && How != Merged.How)
      Merged.How = LoopWrite::Any;
  }
  return All;
}

Written writtenAt(const MemRegion *Place, const WrittenPlaces &All) {
  Written Result{LoopWrite::None, LoopWrite::Kept};
  for (auto [Area, Write] : All)
    if (isWithin(Place, Area)) {
      Result.How = std::max(Result.How, Write.How);
      Result.Handles = std::max(Result.Handles, Write.Handles);
    }
  return Result;
}

bool mayLose(const Handle &Record, LoopWrite::Fate Handles) {
  return Handles == LoopWrite::Lost ||
         (Handles == LoopWrite::Completed && !Record.Persistent);
}

bool isInArray(const MemRegion *Place) {
  for (; isa<SubRegion>(Place);
       Place = cast<SubRegion>(Place)->getSuperRegion())
    if (isa<ElementRegion>(Place))
      return true;
  return false;
}

/// The path cannot count the passes, so it cannot tell that a loop over an
/// array misses an element, or that it never replaces a constant.
void trustLoop(PathState &Path, const Loop &Shape) {
  WrittenPlaces All = writtenBy(Path, Shape);
  // Where its own pointers will point is not known before the first pass.
  bool Roams = llvm::any_of(Shape.Declared, [](const Decl *Variable) {
    QualType Type = cast<VarDecl>(Variable)->getType();
    return !facts::handleKindOf(Type) && !Type->getPointeeType().isNull();
  });
  // So it is with those that it picks from a table, as in `&rows[k][0]`.
  bool PicksRows = llvm::any_of(Shape.Writes, [&](const LoopWrite &Write) {
    LoopOperands Look(Path, Shape);
    return Write.Pointee && Write.Handles >= LoopWrite::Completed &&
           !Look.pointee(*Write.Place) && Look.Spread;
  });
  for (auto [Place, Held] : Path.homes()) {
    const Handle *Known = Path.find(Held.Value);
    if (!Known || !isInArray(Place))
      continue;
    Handle Record = *Known;
    LoopWrite::Fate Handles = writtenAt(Place, All).Handles;
    if ((Roams && Record.Repeats) ||
        (PicksRows && isa<SymbolicRegion>(Place->getBaseRegion())))
      Handles = has(Shape.Does, Activity::Releases) ? LoopWrite::Lost
                                                    : LoopWrite::Committed;
    Record.Owned &= !mayLose(Record, Handles);
    Record.Uncommitted &= Handles == LoopWrite::Kept;
    Path.set(symbolOf(Held.Value), Record);
  }
  Path.forgetHomes([&](const MemRegion *Place, const Home &Held) {
    const Handle *Known = Path.find(Held.Value);
    return (!Known || Known->State == Handle::Null) &&
           writtenAt(Place, All).How != LoopWrite::None;
  });
}

/// A number of handles is never negative, so a sum of two is zero only if both
/// are.
void assumeCountedUp(PathState &Path, const Loop &Shape) {
  if (Shape.Bound && Shape.Bound->getOpcode() == BO_LT &&
      LoopOperands(Path, Shape).value(*Shape.Bound->getLHS()).isZeroConstant())
    Path.assumeCount(LoopOperands(Path, Shape).value(*Shape.Bound->getRHS()),
                     0);
}

/// A pass that stands for any pass has made it, whatever the conditions were,
/// so the last pass leaves one too.
bool isLeftByEveryPass(const Handle &Record, const MemRegion *Place,
                       const Loop &Shape) {
  const ActiveLoop *Then = Record.Origin ? Record.Origin->Loops : nullptr;
  return Then && Then->Shape == &Shape && Then->Widenings &&
         !isa<ElementRegion>(Place) && !isConditional(*Record.Origin->When);
}

void widen(PathState &Path, const Loop &Shape, bool SkipsPasses) {
  WrittenPlaces All = writtenBy(Path, Shape);
  bool ChangesShared =
      has(Shape.Does, Activity::ChangesShared | Activity::CallsUnknown);
  bool ChangesFields = has(Shape.Does, Activity::ChangesShared);
  Path.forgetHomes([&](const MemRegion *Place, const Home &Held) {
    const Handle *Known = Path.find(Held.Value);
    Written Write = writtenAt(Place, All);
    return (ChangesShared && Path.isShared(Place)) ||
           (ChangesFields && isa<FieldRegion>(arrayOf(Place))) ||
           (Known && Known->State == Handle::Live
                ? mayLose(*Known, Write.Handles) &&
                      !isLeftByEveryPass(*Known, Place, Shape)

                : Write.How != LoopWrite::None);
  });

  for (auto [Place, Held] : Path.homes())
    if (writtenAt(Place, All).Handles != LoopWrite::Kept)
      Path.update(symbolOf(Held.Value),
                  [](Handle &Record) { Record.Uncommitted = false; });

  SmallVector<const MemRegion *> Changed;
  SmallVector<std::tuple<const TypedValueRegion *, SVal, bool>> Counters;
  for (auto [Place, Write] : All) {
    if (Write.How == LoopWrite::None ||
        (Write.How == LoopWrite::Flag && !SkipsPasses))
      continue;
    Changed.push_back(Place);
    const auto *Typed = dyn_cast<TypedValueRegion>(Place);
    if ((Write.How == LoopWrite::Rises || Write.How == LoopWrite::Falls) &&
        Typed && Typed->getValueType()->isIntegerType())
      Counters.push_back(
          {Typed, Path.read(Place), Write.How == LoopWrite::Rises});
  }
  Path.scramble(Changed);
  for (const MemRegion *Place : Changed)
    if (scalarAt(Path, Place, QualType()))
      Path.session().Current->Guesses.insert(Path.read(Place).getAsSymbol());
  for (auto [Counter, Before, Rises] : Counters) {
    continueCount(Path, *Counter, Before, Rises);
    keepWithinBound(Path, Shape, *Counter, Before, Rises);
  }
  if (!SkipsPasses)
    capCounter(Path, Shape);
}

void markRepeating(PathState &Path, const ActiveLoop &Active) {
  for (auto [Symbol, Known] : Path.handles()) {
    if (!Known.Owned || !isMadeIn(Known, Active))
      continue;
    if (mayBeMadeOnce(Path, Symbol, Known, Active))
      Path.giveUp(Symbol);
    else
      Path.update(Symbol, [](Handle &Record) { Record.Repeats = true; });
  }
}

} // namespace

unsigned passKeyOf(const ActiveLoop &Active) {
  constexpr unsigned Widened = 1000;
  return Active.Widenings ? Widened + std::min(Active.Widenings,
                                               widenedPasses(*Active.Shape))
                          : Active.Passes;
}

const CFGBlock *followLoops(PathState &Path, const FunctionShape &Shape,
                            const CFGBlock &To) {
  const ActiveLoop *Inner = Path.loops();
  while (Inner && Inner->Frame == Path.frame() && !Inner->Shape->contains(To))
    Inner = Inner->Outer;
  Path.setLoops(Inner);
  const Loop *Entered = Shape.loopAt(To);
  if (!Entered)
    return &To;

  ActiveLoop Active{Entered, Path.frame(), Inner};
  for (; Inner && Inner->Frame == Path.frame(); Inner = Inner->Outer)
    if (Inner->Shape == Entered) {
      Active = *Inner;
      ++Active.Passes;
      markRepeating(Path, Active);
    }
  if (runsInFull(Path, Active)) {
    // Nothing is forgotten.
  } else if (Active.Passes >= exactPasses(Path, Active) || Active.Widenings) {
    // With nothing left over, another pass would only repeat the last.
    if (!Active.Widenings || leavesWork(Path, Active))
      ++Active.Widenings;
    if (Active.Widenings > widenedPasses(*Entered) + 1 ||
        Active.Passes > MostPasses)
      return nullptr;
    widen(Path, *Entered, /*SkipsPasses=*/false);
  } else if (Active.Passes == 0) {
    bool Matters =
        has(Entered->Does, Activity::UsesMpi | Activity::Changes) ||
        (has(Entered->Does, Activity::UsesBuffer) &&
         Path.session().isWaiting(Path)) ||
        (has(Entered->Does, Activity::CallsUnknown) && Path.ownsAny());
    if (!Matters && Entered->OnlyExit) {
      widen(Path, *Entered, /*SkipsPasses=*/true);
      return followLoops(Path, Shape, *Entered->OnlyExit);
    }
    if (changesHandles(*Entered)) {
      trustLoop(Path, *Entered);
      assumeCountedUp(Path, *Entered);
    }
  }
  Path.setLoops(Path.session().keep(Active));
  return &To;
}

} // namespace mpilint::path
