#include "rewriter/owners/Inventory.h"

#include "checkers/model/Lifetimes.h"
#include "rewriter/edit/Spelling.h"
#include "rewriter/owners/OtherBuilds.h"
#include "rewriter/owners/UseReader.h"
#include "rewriter/proof/Guard.h"
#include "rewriter/unseen/Conduct.h"

using namespace clang;
using mpilint::facts::Symbol;

namespace mpilint::rewriter {
namespace {

void readGlobal(const VarDecl &Global, Symbol Key, OwnerNotes &Notes,
                UnitView &Unit) {
  Notes.Under.merge(branchesAround(Global.getLocation(), Unit));
  if (!Global.isThisDeclarationADefinition())
    return;
  if (Global.hasInit() && Unit.Names.constantOf(*Global.getInit())) {
    Notes.Constants.insert(Unit.Names.constantOf(*Global.getInit()));
    return;
  }
  // Of arrays, and of what code gives its first value, nothing is concluded.
  if (Global.hasInit() && !Global.getInit()->isNullPointerConstant(
                              Unit.Context, Expr::NPC_NeverValueDependent))
    Notes.BornUnseen |= !isa<InitListExpr, CXXConstructExpr>(
        Global.getInit()->IgnoreImplicit());
  if (Notes.Kind == model::HandleKind::Memory &&
      Global.getType()->isPointerType() && !Notes.BornUnseen) {
    Notes.Constants.insert(nullOf(Notes.Kind));
    return;
  }
  if (Birth Born{.Global = Key}; !llvm::is_contained(Notes.Births, Born))
    Notes.Births.push_back(Born);
  // A header's tentative definition would become several definitions.
  std::optional<unsigned> Offset = initializerOffset(Global, Unit);
  if (Offset && Unit.Sources.isInMainFile(Global.getLocation()) &&
      !Global.getAnyInitializer())
    Notes.Initializers.insert(
        {Unit.fileOf(Global.getLocation()).Path, *Offset, 0,
         " = " + spellConstant(*nullOf(Notes.Kind), Unit)});
  else
    Notes.Initializable = false;
}

} // namespace

std::vector<const Setting *> OwnerNotes::settings(Setting::Kind Does) const {
  std::vector<const Setting *> Found;
  for (const Setting &Each : llvm::make_second_range(Settings))
    if (Each.Does == Does)
      Found.push_back(&Each);
  return Found;
}

void Inventory::watch(const report::Leak &Leaked) {
  Symbol Key = keyOf(Symbol(Leaked.Owner));
  Owners[Key].Kind = Leaked.Kind;
  Owners[Key].IsField = Leaked.Place != report::Home::Global;
}

const OwnerNotes *Inventory::notesOf(const report::Leak &Leaked) const {
  auto Found = Owners.find(keyOf(Symbol(Leaked.Owner)));
  return Found == Owners.end() ? nullptr : &Found->second;
}

void Inventory::add(UnitView &Unit) {
  HiddenTexts Hidden;
  readHiddenDeclarations(Hidden, Unit);
  bool Waits = llvm::any_of(Owners, [](const auto &Entry) {
    return model::releaseSynchronizes(Entry.second.Kind);
  });
  Catches |= Program.mains().empty() && Unit.Context.getLangOpts().CPlusPlus;
  for (const FunctionDecl *Function : Unit.definitions()) {
    bool IsNew = Seen.insert(Unit.locationOf(Function->getLocation())).second;
    if (IsNew && !Function->isDefaulted())
      readOtherBuilds(*Function, *this, Hidden, Unit);
    if (IsNew && Waits && anyWithin(Function->getBody(), [&](const Stmt &Part) {
          std::optional<CallView> Call = Unit.viewOf(Part);
          Activity Runs;
          if (Call && Call->From == facts::Origin::Standard)
            noteActivity(Part, Runs, Unit);
          return mayPoll(Part) || Unit.conduct().resolve(Runs).PartsRanks;
        }))
      Polls.push_back(spanOf(*Function->getBody(), Unit));
    // The survey of objects sees the copies that the compiler writes.
    if (!Function->isDefaulted() || Function->param_empty())
      UseReader(*Function, *this, Unit).read();
  }
  for (const VarDecl *Global : Unit.globals()) {
    if (auto Own = Owners.find(keyOf(*Global, Unit)); Own != Owners.end())
      readGlobal(*Global, Own->first, Own->second, Unit);
    if (!Global->isStaticLocal())
      forEachWithin(Global->getInit(), [&](const Stmt &Part) {
        if (OwnerUse Use = ownerOf(dyn_cast<Expr>(&Part)))
          Usages[keyOf(*Use.Declared, Unit)].Exposed = true;
      });
  }
  for (auto &[Key, Notes] : Owners)
    if (Notes.IsField)
      surveyObjects(Key, Notes, Hidden, Unit);
}

} // namespace mpilint::rewriter
