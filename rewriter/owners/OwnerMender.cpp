#include "rewriter/owners/OwnerMender.h"

#include "rewriter/edit/Spelling.h"
#include "rewriter/owners/Owner.h"
#include "rewriter/owners/Teardown.h"
#include "rewriter/proof/Trace.h"

using namespace clang;
using mpilint::report::Finding;
using mpilint::report::Safety;

namespace mpilint::rewriter {

/// It goes into a record that a local variable holds or points to.
static bool isLocal(const Creation &Leak) {
  OwnerUse Into = ownerOf(Leak.View, Leak.Made);
  const VarDecl *Object =
      Into.Member ? variableOf(Into.Member->getBase()) : nullptr;
  return Object && Object->isLocalVarDecl();
}

static bool callsFinalize(const FunctionDecl &Function, UnitView &Unit) {
  return anyWithin(Function.getBody(), [&](const Stmt &Part) {
    return finalizes(Part, Unit) &&
           Unit.viewOf(Part)->From == facts::Origin::Mpi;
  });
}

OwnerMender::OwnerMender(UnitView &Unit, MutableArrayRef<Finding> Findings,
                         const Inventory &Owners)
    : Unit(Unit), Findings(Findings), Owners(Owners) {
  for (auto [Id, Each] : llvm::enumerate(Findings))
    if (Each.Leaked && isOpen(Id))
      Open.emplace(Each.Where, Id);
}

bool OwnerMender::isOpen(size_t Id) const {
  return !Findings[Id].Repair && Owners.notesOf(*Findings[Id].Leaked);
}

const Hazards &OwnerMender::hazardsOf(size_t Id) {
  return Known.try_emplace(Id, *Findings[Id].Leaked, Owners, Unit)
      .first->second;
}

bool OwnerMender::isTeardown(const FunctionDecl &Function, size_t Id) {
  const report::Leak &Leaked = *Findings[Id].Leaked;
  bool Named = !Leaked.Teardown.empty() &&
               Unit.locationOf(Function.getLocation()) == Leaked.TeardownAt;
  bool Global = Leaked.Place == report::Home::Global;
  bool Finalizes = Global && callsFinalize(Function, Unit);
  if (Function.isDefaulted() || (!Named && !Finalizes))
    return false;
  const Hazards &Owner = hazardsOf(Id);
  if (Global && !(Named && Finalizes)) {
    auto [Entry, IsNew] = Unfit.try_emplace(Id, Leaked.Teardown.empty());
    if (IsNew && !Entry->second) {
      Moment End{Owners.Program.where([&](const facts::Function &Each) {
        return Each.Where.location() == Leaked.TeardownAt;
      })};
      Entry->second = Owner.mayBeUsedAfter(End, /*EndsObject=*/false) ||
                      Owner.mayStartFinalized(End.In);
    }
    // One that other functions free is lost where it is created again.
    if (Entry->second && Finalizes)
      return !Owner.Used.ReleasedInPlace ||
             (!Leaked.Repeats && Owners.Program.naming(Owner.Key).size() == 1 &&
              !releases(Function, Owner.Key, Unit));
  }
  return Named && !(Global && Unfit[Id]) &&
         !releases(Function, Owner.Key, Unit);
}

/// Only this function names the global, and never reads what an earlier call
/// left in it.
bool OwnerMender::actsAsLocal(const Reported &Leak, const FlowGraph &Flow) {
  const Hazards &Owner = hazardsOf(Leak.Finding);
  Functions Users = Owners.Program.naming(Owner.Key);
  // A cache is never freed.
  if (Owner.Notes.IsField || !Owner.Used.Released || Owner.Used.Lent ||
      Owner.Used.Hidden || !Owner.Used.Heirs.empty() ||
      llvm::any_of(Users, [&](const facts::Function *Each) {
        return Each->Id != Unit.Names.symbolOf(Flow.Function) &&
               Each->Kind != facts::FunctionKind::Startup;
      }))
    return false;
  Functions Callers = Owners.Program.reaching(Users);
  for (const facts::Function *Each : Users)
    for (const facts::Block &Part : Each->Blocks)
      for (const facts::Stmt &Call : Part.Statements)
        if (Owners.Program.mayCall(Call, Callers))
          return false;
  Groundwork Common(Flow);
  auto Handle = llvm::expectedToOptional(subjectOf(Leak.Leak, Flow, true));
  auto Line = Handle ? llvm::expectedToOptional(timelineOf(*Handle, Common))
                     : std::nullopt;
  if (!Line)
    return false;
  Trace States(*Handle, *Line, Flow, Common.Terms);
  return States.complete() &&
         llvm::none_of(States.visits(), [&](const Visit &Each) {
           return (Each.Now.Is == Holds::Foreign ||
                   Each.Now.Is == Holds::Unset) &&
                  !Each.Now.Aside &&
                  llvm::any_of(Line->at(Each.At), [](const Event &One) {
                    return One.Holder == 0 && One.reads();
                  });
         });
}

std::vector<Remedy> OwnerMender::remediesIn(const FunctionDecl &Function,
                                            ArrayRef<Reported> Leaks,
                                            std::optional<FlowGraph> &Flow) {
  std::vector<Remedy> Remedies;
  auto IsDrawn = [&] {
    if (!Flow)
      Flow.emplace(Unit, Function);
    return Flow->valid();
  };
  auto Add = [&](size_t Id, llvm::Expected<Patch> Plan) {
    Remedy &Next = Remedies.emplace_back(Remedy{{Id}, {}, Safety::Unsafe});
    if (llvm::Error Problem = std::move(Plan).moveInto(Next.Changes))
      Next.Shortfall = toString(std::move(Problem));
  };

  // Several calls may create into one owner, which is freed once.
  std::map<facts::Symbol, size_t> Freed;
  for (const auto &[Where, Id] : Open) {
    if (!isOpen(Id) || !isTeardown(Function, Id) || !IsDrawn())
      continue;
    auto [First, IsNew] = Freed.try_emplace(hazardsOf(Id).Key, Remedies.size());
    if (IsNew)
      Add(Id, freeInTeardown(hazardsOf(Id), *Flow));
    else
      Remedies[First->second].Findings.insert(Id);
  }
  std::vector<Reported> AsLocals;
  for (const Reported &Each : Leaks) {
    if (!isOpen(Each.Finding) || !IsDrawn())
      continue;
    const Hazards &Owner = hazardsOf(Each.Finding);
    if (Freed.contains(Owner.Key))
      continue;
    if (actsAsLocal(Each, *Flow))
      AsLocals.push_back({Each.Finding, Each.Leak, true});
    else if (Owner.Leaked.Teardown.empty() && Owner.Used.ReleasedInPlace &&
             !isLocal(Each.Leak))
      Add(Each.Finding, freeBeforeRenewal(Owner, Each.Leak, *Flow));
  }
  if (!AsLocals.empty())
    llvm::append_range(Remedies, mendLocals(AsLocals, *Flow, Safety::Unsafe));
  return Remedies;
}

void OwnerMender::addDestructor(const CXXMethodDecl &Method) {
  const CXXRecordDecl &Class = *Method.getParent();
  std::optional<FlowGraph> Flow;
  std::vector<size_t> Mended;
  std::vector<Code> Statements;
  std::set<report::Edit> Edits;
  auto Fields = llvm::to_vector(Class.fields());
  for (const FieldDecl *Field : llvm::reverse(Fields)) {
    std::vector<size_t> Own;
    for (const auto &[Where, Id] : Open)
      if (const report::Leak &Leaked = *Findings[Id].Leaked;
          isOpen(Id) &&
          keyOf(facts::Symbol(Leaked.Owner)) == keyOf(*Field, Unit) &&
          !hazardsOf(Id).Used.Released)
        Own.push_back(Id);
    if (Own.empty())
      continue;
    llvm::Expected<OwnerPlan> Plan =
        planDestructor(hazardsOf(Own.front()), Class, Unit);
    std::string Why = Plan ? "" : toString(Plan.takeError());
    for (size_t Id : Own)
      Findings[Id].WhyNotFixed = Why;
    if (!Why.empty())
      continue;
    if (!Flow)
      Flow.emplace(Unit, Method);
    for (const OwnerFree &Part : Plan->Parts)
      Statements.push_back(
          spellPart(Part, "", Field->getName(), *Flow, [&](StringRef Name) {
            return spellFree(*Plan->Frees, Name, nullptr, {}, *Flow);
          }));
    Edits.merge(Plan->Initializers);
    llvm::append_range(Mended, Own);
  }
  if (Mended.empty())
    return;
  llvm::Expected<report::Edit> Change =
      writeDestructor(Class, Statements, Unit);
  if (!Change) {
    std::string Why = toString(Change.takeError());
    for (size_t Id : Mended)
      Findings[Id].WhyNotFixed = Why;
    return;
  }
  Edits.insert(*Change);
  for (size_t Id : Mended)
    Findings[Id].Repair = {Safety::Unsafe};
  Findings[Mended.front()].Repair->Edits.assign(Edits.begin(), Edits.end());
}

void OwnerMender::finish() {
  std::set<facts::Symbol> Classes;
  for (const FunctionDecl *Function : Unit.definitions())
    if (const auto *Method = dyn_cast<CXXMethodDecl>(Function);
        Method && !Method->isImplicit() &&
        lacksDestructor(*Method->getParent()) &&
        Classes.insert(keyOf(*Method->getParent(), Unit)).second)
      addDestructor(*Method);
}

void noteGlobal(report::Leak &Leaked, const Creation &Leak,
                const FlowGraph &Flow) {
  const auto *Sets =
      dyn_cast_or_null<BinaryOperator>(Flow.parentOf(*Leak.Call));
  const VarDecl *Target =
      Sets && Sets->getOpcode() == BO_Assign && Leak.Made.On == link::Slot()
          ? variableOf(Sets->getLHS())
          : nullptr;
  if (Leaked.Owner.empty() && Target && Target->hasGlobalStorage()) {
    Leaked.Place = report::Home::Global;
    Leaked.Owner = Flow.Unit.Names.symbolOf(*Target).str();
  }
}

void explainOwner(const report::Leak &Leaked, Safety Limit, std::string &Why) {
  if (Leaked.Owner.empty() || (Leaked.Teardown.empty() && Why != NotLocal))
    return;
  if (Leaked.Place == report::Home::Field && Leaked.Teardown.empty())
    Why = "no destructor or destroy function could free '" + Leaked.Name + "'";
  else if (Limit == Safety::Safe)
    Why = "where to free a field or a global is a judgement, "
          "which --unsafe makes";
  else
    Why = "no function that finalizes MPI can name '" + Leaked.Name + "'";
}

} // namespace mpilint::rewriter
