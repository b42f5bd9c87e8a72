// A path runs the body of an OpenMP directive once, as one thread. At its end,
// this forgets what the other threads may have done differently.

#include "checkers/path/explore/Forks.h"

/// What variables held before each thread got its own copy of them.
REGISTER_MAP_WITH_PROGRAMSTATE(Shadowed, const clang::ento::MemRegion *,
                               clang::ento::SVal)

namespace mpilint::path {
namespace {

class ThreadChecker : public Checker<check::PostStmt<IntegerLiteral>> {
public:
  explicit ThreadChecker(Session &Shared) : Shared(Shared) {}

  void checkPostStmt(const IntegerLiteral *Marker, CheckerContext &C) const;

private:
  Session &Shared;
};

void forgetNumbers(PathState &Path, const Stmt &Body) {
  llvm::SmallSetVector<const MemRegion *, 4> Written;
  forEachStmt(&Body, [&](const Stmt &Part) {
    const Expr *Place = placeWrittenBy(Part);
    const auto *Named =
        Place ? dyn_cast<DeclRefExpr>(Place->IgnoreParens()) : nullptr;
    if (Named && isa<VarDecl>(Named->getDecl()) &&
        Named->getType()->isIntegerType() && !leadsToHandle(Named->getType()) &&
        !Named->getDecl()->getType()->isReferenceType())
      Written.insert(Path.state()->getRegion(cast<VarDecl>(Named->getDecl()),
                                             Path.frame()));
  });
  Path.scramble(Written.getArrayRef());
  for (const MemRegion *Place : Written)
    Path.session().Current->Guesses.insert(Path.read(Place).getAsSymbol());
}

void forgetHandles(PathState &Path, const Stmt &Body) {
  Activity Does = Path.session().Code.activityOf(&Body);
  if (!has(Does, Activity::Changes))
    return;
  Reach Changed = mentionedBy(Path, &Body, Activity::Changes);
  Path.giveUp(Changed);
  Path.forgetHomes([&](const MemRegion *Place, const Home &) {
    return Changed.Objects.contains(Place->getBaseRegion()) ||
           (has(Does, Activity::ChangesShared) && Path.isShared(Place));
  });
}

void ThreadChecker::checkPostStmt(const IntegerLiteral *Marker,
                                  CheckerContext &C) const {
  const OMPExecutableDirective *Region = Shared.Bodies.regionOf(*Marker);
  if (!Region)
    return;
  PathState Path(Shared, C);
  bool Ends = Marker->getValue().getBoolValue();
  if (Ends) {
    forgetHandles(Path, *Region->getRawStmt());
    forgetNumbers(Path, *Region->getRawStmt());
  }
  for (const VarDecl *Each : privateVariablesOf(*Region)) {
    if (!Each->getType()->isIntegerType() || leadsToHandle(Each->getType()))
      continue;
    const MemRegion *Place = Path.state()->getRegion(Each, Path.frame());
    const SVal *Before = Path.state()->get<Shadowed>(Place);
    if (!Ends && !Before)
      Path.setState(Path.state()->set<Shadowed>(Place, Path.read(Place)));
    if (Ends && Before) {
      Path.write(Place, *Before);
      Path.setState(Path.state()->remove<Shadowed>(Place));
    }
  }
  C.addTransition(Path.state());
}

} // namespace

void registerThreadChecker(CheckerManager &Checkers, Session &Shared) {
  Checkers.registerChecker<ThreadChecker>(Shared);
}

} // namespace mpilint::path
