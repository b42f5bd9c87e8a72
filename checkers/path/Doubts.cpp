#include "checkers/path/Doubts.h"

#include "checkers/facts/lower/StandardTypes.h"
#include "checkers/model/Lifetimes.h"
#include "checkers/path/Elements.h"

#include "clang/AST/ParentMap.h"

namespace mpilint::path {

bool mayCompleteUnnamed(const CallSite &Call) {
  if (const model::Call *Mpi = Call.mpi())
    return Call.parameter(Operand::Requests) ||
           model::windowStepOf(*Mpi) > model::WindowStep::Access ||
           Mpi->Phase == model::Lifecycle::Finalizes;
  const auto *Site = dyn_cast_or_null<CallExpr>(Call.expression());
  if (const CXXMethodDecl *Member = methodOfContainer(Call))
    return facts::methodOf(*Member) == model::Method::None ||
           facts::methodOf(*Member) > model::Method::Inspect;
  if (Site && facts::algorithmOf(*Site))
    return false;
  const link::CallEffects *Does = Call.callee().Effects;
  return Does ? Does->TouchesAnything || Does->ByConvention ||
                    (Does->NeedsMpi != link::Frequency::Never &&
                     llvm::none_of(Does->BufferUses,
                                   [](const facts::BufferUse &Each) {
                                     return Each.Lasts && !Each.Late;
                                   }))
              : Call.callee().From != facts::Origin::Inert;
}

bool mayAskAboutOperation(const PathState &Path, const Stmt &Condition) {
  const Stmt *Whole = Path.frame()->getParentMap().getParent(&Condition);
  if (isa_and_nonnull<ForStmt>(Whole) &&
      !has(Path.session().Code.activityOf(Whole),
           Activity::UsesMpi | Activity::Changes | Activity::CallsUnknown))
    return false;
  bool Asks = false;
  forEachStmt(&Condition, [&](const Stmt &Part) {
    const auto *Variable = dyn_cast_or_null<VarDecl>(namedBy(Part));
    if (!Variable || !Variable->hasLocalStorage() ||
        !Variable->getType()->isIntegerType()) {
      Asks |= Variable || isa<CallExpr, MemberExpr>(Part);
      return;
    }
    SVal Held = Path.read(Path.state()->getRegion(Variable, Path.frame()));
    SymbolRef Unknown = Held.getAsSymbol();
    Asks |= !Held.isConstant() &&
            !isa_and_nonnull<SymbolRegionValue>(Unknown) &&
            !Path.session().Current->Ranks.contains(Unknown);
  });
  return Asks;
}

static bool isFoundThroughGlobal(const Transfer &Own) {
  if (Own.Summary)
    return Own.Summary->Start.Global && Own.Summary->Start.Offsets.size() > 1;
  bool Found = false;
  forEachStmt(Own.Argument, [&](const Stmt &Part) {
    const auto *Variable = dyn_cast_or_null<VarDecl>(namedBy(Part));
    Found |=
        Variable && Variable->hasGlobalStorage() &&
        !Variable->getType()->getBaseElementTypeUnsafe()->isArithmeticType();
  });
  return Found;
}

bool mayRedirect(const PathState &Path, const CallSite &Call,
                 const Transfer &Own) {
  if (Call.mpi() || Call.callee().From != facts::Origin::Program)
    return false;
  const MemRegion *Buffer = Own.Memory.Start->getBaseRegion();
  llvm::SmallPtrSet<const MemRegion *, 4> Holders;
  for (const auto *Unknown = dyn_cast<SymbolicRegion>(Buffer);
       Unknown && Unknown->getSymbol()->getOriginRegion();) {
    const MemRegion *Holder =
        Unknown->getSymbol()->getOriginRegion()->getBaseRegion();
    if (isa<GlobalsSpaceRegion>(spaceOf(Holder)))
      return true;
    Holders.insert(Holder);
    Unknown = dyn_cast<SymbolicRegion>(Holder);
  }
  for (auto [Index, Given] : llvm::enumerate(Call.arguments()))
    if (const MemRegion *Object = Given.getAsRegion();
        Object && Call.isWritable(Index) && Object->getBaseRegion() != Buffer &&
        (Holders.contains(Object->getBaseRegion()) ||
         Path.reachableFrom(Given).Objects.contains(Buffer)))
      return true;
  return isFoundThroughGlobal(Own);
}

bool mayBeAtBoundary(const PathState &Path, const Transfer &Own,
                     const Step *Start) {
  if (!isa_and_nonnull<SymbolData>(Own.Source.getAsSymbol()) ||
      !PathState(Path).assume(Path.compare(Own.Source, BO_LT, 0), true))
    return false;
  for (const Step *Past = Path.lastStep(); Past && Past != Start;
       Past = Past->Previous)
    if (Past->isAssumption() &&
        !isa_and_nonnull<ForStmt>(
            Past->Frame->getParentMap().getParent(Past->At)))
      return true;
  return false;
}

} // namespace mpilint::path
