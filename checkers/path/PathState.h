// One path's knowledge of handles, kept in the analyzer's program state.
//
// A leak needs positive evidence: every home of the handle was overwritten or
// freed in plain sight, or is private to the function and still holds it. If a
// home changes in any other way, the path gives the handle up.

#ifndef MPILINT_PATH_PATHSTATE_H
#define MPILINT_PATH_PATHSTATE_H

#include "checkers/path/Handle.h"
#include "checkers/path/Session.h"

namespace mpilint::path {

/// What can be reached from some values, through any pointers.
struct Reach {
  llvm::SmallPtrSet<SymbolRef, 8> Symbols;
  /// Whole objects, never their parts.
  llvm::SmallPtrSet<const MemRegion *, 8> Objects;
};

/// The way that a path went at a condition.
struct Decision {
  const Expr *Condition;
  /// Of the condition's normal form, which may be its negation.
  uint64_t Fingerprint;
  bool Negated;
  bool GuardsHandles;
  /// The path could go either way.
  bool Forks;
  /// Of the normal form.
  bool Outcome = false;
};

class PathState {
public:
  using HandleMap = llvm::ImmutableMap<SymbolRef, Handle>;
  using HomeMap = llvm::ImmutableMap<const MemRegion *, Home>;
  using HomeFilter = llvm::function_ref<bool(const MemRegion *, const Home &)>;

  PathState(Session &Shared, ProgramStateRef State,
            const LocationContext *Location)
      : Shared(&Shared), State(std::move(State)),
        Frame(Location->getStackFrame()) {}
  PathState(Session &Shared, CheckerContext &C)
      : PathState(Shared, C.getState(), C.getLocationContext()) {}

  Session &session() const { return *Shared; }
  const ProgramStateRef &state() const { return State; }
  const StackFrameContext *frame() const { return Frame; }
  SValBuilder &values() const;
  const Decl &explored() const;
  /// For what other files keep in the state.
  void setState(ProgramStateRef Next) { State = std::move(Next); }

  // Values and memory.
  SVal fresh(QualType Type) const;
  SVal freshHeapMemory() const;
  SVal valueOf(const Expr &Value) const {
    return State->getSVal(&Value, Frame);
  }
  SVal read(const MemRegion *Place) const;
  std::optional<int64_t> integerOf(SVal Value) const;
  const model::Constant *constantOf(SVal Value) const;
  Reach reachableFrom(ArrayRef<SVal> Values) const;
  void setValue(const Expr &Of, SVal Value);
  void write(const MemRegion *Place, SVal Value);
  void zero(SVal Memory);
  /// False, and no change, if the path rules that out.
  bool assume(SVal Condition, bool Truth);
  /// The integer is at least the floor, and far from overflowing.
  void assumeCount(SVal Number, int64_t Floor);
  SVal compare(SVal Number, BinaryOperatorKind Op, int64_t Limit) const;
  /// Makes the places unknown, and with a call the globals too. Homes stay.
  void scramble(ArrayRef<const MemRegion *> Places,
                const CallEvent *Call = nullptr);

  // Handles.
  HandleMap handles() const;
  const Handle *find(SVal Value) const;
  void set(SymbolRef Symbol, const Handle &Record);
  /// Does nothing if the symbol is no tracked handle.
  void update(SymbolRef Symbol, llvm::function_ref<void(Handle &)> Change);
  bool ownsAny() const;
  /// Other code may release or commit it from now on.
  void giveUp(SymbolRef Symbol);
  void giveUp(const Reach &Reached);
  /// Stops tracking it, and makes every variable that holds it unknown.
  void forget(SVal Value);

  // Homes.
  HomeMap homes() const;
  const Home *homeAt(const MemRegion *Place) const;
  /// Notes that the analyzer is about to put the value there.
  void noteStore(const MemRegion *Place, SVal Value, const Stmt *At);
  void store(const MemRegion *Place, SVal Value, const Stmt *At);
  /// Gives up the handles whose homes have changed out of sight.
  void checkHomes();
  /// Gives up the handles in those homes and makes the homes unknown. Tells
  /// whether there were any.
  bool forgetHomes(HomeFilter Chosen);
  /// The place ceases to exist, and its handle stays as it is.
  void dropHome(const MemRegion *Place);
  void freeMemory(const MemRegion *Object, const Stmt &At);
  /// Code outside the explored function can reach it.
  bool isShared(const MemRegion *Place) const;
  void share(const MemRegion *Object);
  void share(const Reach &Reached);

  // History.
  const Step *lastStep() const;
  const Step *addStep(Step::Kind What, const Stmt *At,
                      SymbolRef Assumed = nullptr);
  /// The step since which neither the world model nor any session runs.
  const Step *finalization() const;
  void setFinalization(const Step *When);
  const ActiveLoop *loops() const;
  void setLoops(const ActiveLoop *Innermost);
  const Decision *decisionOn(uint64_t Fingerprint) const;
  /// The analyzer lets no checker split a path at a branch, so a decision is
  /// opened there and closed on the edge that the path takes.
  void openDecision(const Decision &Open);
  void closeDecision(bool Outcome);
  /// A condition has decided whether the path creates or releases a handle.
  bool passedGuard() const;

private:
  Session *Shared;
  ProgramStateRef State;
  const StackFrameContext *Frame;
};

/// The symbol of a handle. For memory, any pointer into it has that symbol.
inline SymbolRef symbolOf(SVal Value) {
  return Value.getAsSymbol(/*IncludeBaseRegions=*/true);
}

/// The array that the place is an element of, or else the place itself.
const MemRegion *arrayOf(const MemRegion *Place);

/// The place is the area, or a part of it.
inline bool isWithin(const MemRegion *Place, const MemRegion *Area) {
  return Place == Area || Place->isSubRegionOf(Area);
}

const MemRegion *fieldOf(const PathState &Path, const MemRegion *Object,
                         const FieldDecl &Field);

/// The scalar of that type at the start of the region.
const MemRegion *scalarAt(const PathState &Path, const MemRegion *Region,
                          QualType Type);

/// The scalar behind an address that is cast, as to `void **`, which the
/// analyzer takes for an element.
const MemRegion *pointeeOfCast(const PathState &Path, SVal Address);

} // namespace mpilint::path

#endif
