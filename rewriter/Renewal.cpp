#include "rewriter/Layout.h"
#include "rewriter/Owner.h"
#include "rewriter/OwnerGuard.h"
#include "rewriter/Placement.h"
#include "rewriter/Spelling.h"
#include "rewriter/Teardown.h"

using namespace clang;
using mpilint::facts::Symbol;

namespace mpilint::rewriter {

bool releases(const FunctionDecl &Function, Symbol Owner, UnitView &Unit) {
  return anyWithin(Function.getBody(), [&](const Stmt &Part) {
    std::optional<CallView> Call = Unit.viewOf(Part);
    return Call &&
           llvm::any_of(Call->effects(), [&](const program::Effect &One) {
             OwnerUse Use = ownerOf(*Call, One);
             return One.Does == program::Action::Releases && Use &&
                    Unit.Names.symbolOf(*Use.Declared) == Owner;
           });
  });
}

bool callsFinalize(const FunctionDecl &Function, UnitView &Unit) {
  return anyWithin(Function.getBody(), [&](const Stmt &Part) {
    return finalizes(Part, Unit) &&
           Unit.viewOf(Part)->From == facts::Origin::Mpi;
  });
}

llvm::Expected<Patch> freeBeforeRenewal(const report::Leak &Leaked,
                                        const Creation &Renews,
                                        const Survey &All,
                                        const FlowGraph &Flow) {
  UnitView &Unit = Flow.Unit;
  Symbol Owner(Leaked.Owner);
  const OwnerNotes &Notes = All.Owners.at(Owner);
  OwnerUse Into = ownerOf(Renews.View, Renews.Made);
  const Stmt *Statement = writtenStatementOf(*Renews.Call, Flow);
  const model::Call *Frees =
      releaseCallOf(Leaked.Kind, Renews.View.mpi(), Renews.Made.Persistent);
  Gap Room{Side::Before, Statement};
  unsigned Mentions = 0;
  if (Into && Statement)
    forEachWithin(Statement, [&](const Stmt &Part) {
      Mentions += isa<MemberExpr, DeclRefExpr>(Part) &&
                  ownerOf(cast<Expr>(&Part)).Declared == Into.Declared;
    });
  if (Mentions != 1 || Into.Index || !Frees || !offsetOf(Room, Flow) ||
      releases(Flow.Function, Owner, Unit))
    return refuse("'" + Leaked.Name +
                  "' is freed on other paths, and it is "
                  "not clear which free is missing");
  if (Notes.Shared || Notes.Borrows)
    return refuse("the old handle of '" + Leaked.Name +
                  "' may be in use elsewhere");

  Patch Result;
  Guard When;
  When.Excluded.insert(nullOf(Leaked.Kind));
  if (llvm::Error Problem = excludeConstants(Notes, Leaked.Kind, When))
    return Problem;
  bool Initialized = llvm::any_of(Notes.Initializers, [&](Symbol Each) {
    return Each != Unit.Names.symbolOf(Flow.Function);
  });
  if (auto Null = initializerFor(*Into.Declared, Leaked.Kind, Flow))
    Result.Edits.insert(*Null);
  else if (!Initialized || describeMaking(*Renews.Call, Into, Flow).Builds)
    return refuse("'" + Leaked.Name +
                  "' may hold no handle yet, and is not "
                  "set to the null handle first");
  std::string Name = Unit.textOf(
      pointeeOf(*Renews.View.argumentOf(Renews.Made))->getSourceRange());
  if (Name.empty())
    return refuse("the handle is named only inside a macro");
  Insertion Added{Room};
  addGuard(When, Name, Flow, Added.Lines);
  Added.Lines.push_back(spellFree(*Frees, Name, Renews.Call, Room, Flow));
  Result.Insertions.push_back(std::move(Added));
  return Result;
}

} // namespace mpilint::rewriter
