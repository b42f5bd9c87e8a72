#include "checkers/model/Lifetimes.h"
#include "rewriter/edit/Layout.h"
#include "rewriter/edit/Spelling.h"
#include "rewriter/owners/Owner.h"
#include "rewriter/owners/Teardown.h"

using namespace clang;

namespace mpilint::rewriter {

/// The statement always makes the new handle, and has no use for the old one.
static bool onlyRenews(const Stmt &Statement, const Creation &Renews,
                       const Hazards &Owner, const FlowGraph &Flow) {
  UnitView &Unit = Flow.Unit;
  const Course &Program = Owner.All.Program;
  llvm::DenseSet<facts::Symbol> Users;
  for (const facts::Function *Each :
       Program.reaching(Program.naming(Owner.Key)))
    Users.insert(Each->Id);
  unsigned Mentions = 0;
  forEachWithin(&Statement, [&](const Stmt &Part) {
    std::optional<CallView> Call = Unit.viewOf(Part);
    OwnerUse Use = isa<MemberExpr, DeclRefExpr>(Part)
                       ? ownerOf(cast<Expr>(&Part))
                       : OwnerUse();
    Mentions += (Use && keyOf(*Use.Declared, Unit) == Owner.Key) ||
                (Call && (!Call->Callee ||
                          Users.contains(Unit.Names.symbolOf(*Call->Callee))));
  });
  std::optional<NodeId> Before = Flow.nodeOf({Side::Before, &Statement}),
                        Creates = Flow.nodeOf(*Renews.Call);
  return Mentions == 1 && Renews.Made.Always && Before && Creates &&
         llvm::none_of(
             Renews.View.effects(),
             [&](const link::Effect &One) {
               return One.On == Renews.Made.On &&
                      (One.Does == link::Action::Releases ||
                       (One.Does == link::Action::Uses && !Renews.View.mpi()));
             }) &&
         !reachFrom(*Before, Flow, [&](NodeId Id) {
            return Id == *Creates;
          }).test(FlowGraph::Exit);
}

llvm::Expected<Patch> freeBeforeRenewal(const Hazards &Owner,
                                        const Creation &Renews,
                                        const FlowGraph &Flow) {
  UnitView &Unit = Flow.Unit;
  OwnerUse Into = ownerOf(Renews.View, Renews.Made);
  const Stmt *Statement = writtenStatementOf(*Renews.Call, Flow);
  Gap Room{Side::Before, Statement};
  if (!Into || Into.Index || !Statement || !offsetOf(Room, Flow) ||
      !onlyRenews(*Statement, Renews, Owner, Flow) ||
      releases(Flow.Function, Owner.Key, Unit))
    return Owner.refuse("", " is freed on other paths, and it is not clear "
                            "which free is missing");
  Moment When = momentOf(Room, Flow, Owner.All.Program);
  if (Owner.Used.Lent || !Owner.Notes.settings(Setting::Borrows).empty() ||
      Owner.isCopyHeld(When.In, When.Rest->From) ||
      model::releaseSynchronizes(Owner.Leaked.Kind))
    return Owner.refuse("the old handle of ", " may be in use elsewhere");
  if (llvm::Error Problem = Owner.checkHandle(Unit))
    return Problem;
  llvm::Expected<OwnerPlan> Plan =
      planFrees(Owner, When, branchesAround(Statement->getBeginLoc(), Unit),
                /*MayBeNull=*/true);
  if (!Plan)
    return Plan.takeError();
  // What tells of the last creation may be about to tell of this one.
  if (!Plan->Parts.front().When.Conditions.empty())
    return Owner.refuse("", " may hold no handle yet, and is not set to the "
                            "null handle first");
  const Expr &Place = *pointeeOf(*Renews.View.argumentOf(Renews.Made));
  std::string Name = Unit.textOf(Place.getSourceRange());
  if (Name.empty() || !variablesReadBy(Place, Unit))
    return refuse("the handle is named only inside a macro");
  Code Lines =
      spellPart(Plan->Parts.front(), "", Name, Flow, [&](StringRef Whole) {
        return spellFree(*Plan->Frees, Whole, Renews.Call, Room, Flow);
      });
  return Patch{{{Room, std::move(Lines)}}, Plan->Initializers};
}

} // namespace mpilint::rewriter
