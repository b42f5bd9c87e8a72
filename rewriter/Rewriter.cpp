#include "rewriter/Rewriter.h"

#include "rewriter/Format.h"
#include "rewriter/Layout.h"
#include "rewriter/Locals.h"
#include "rewriter/Owner.h"
#include "rewriter/Teardown.h"

using namespace clang;
using mpilint::report::Finding;
using mpilint::report::Safety;

namespace mpilint::rewriter {
namespace {

/// What one function's remedies come to for one finding.
struct Answer {
  std::optional<report::Fix> Repair;
  std::string Shortfall;
};
using Answers = std::map<size_t, Answer>;

/// It goes into a record that a local variable holds or points to.
bool isLocal(const Creation &Leak) {
  OwnerUse Into = ownerOf(Leak.View, Leak.Made);
  const VarDecl *Object =
      Into.Member ? variableOf(Into.Member->getBase()) : nullptr;
  return Object && Object->isLocalVarDecl();
}

bool collide(const Remedy &A, const Remedy &B, const FlowGraph &Flow) {
  if (llvm::any_of(A.Findings,
                   [&](size_t Id) { return B.Findings.contains(Id); }))
    return true;
  for (const Insertion &Mine : A.Changes.Insertions)
    for (const Insertion &Theirs : B.Changes.Insertions)
      if (Mine.Room.Of == Theirs.Room.Of)
        return true;
  std::vector<report::Edit> Others = render(B.Changes, Flow);
  for (const report::Edit &Mine : render(A.Changes, Flow))
    for (const report::Edit &Theirs : Others)
      if (Mine.Offset <= Theirs.Offset + Theirs.Length &&
          Theirs.Offset <= Mine.Offset + Mine.Length)
        return true;
  return false;
}

Answers settle(std::vector<Remedy> Remedies, const FlowGraph &Flow) {
  Answers Result;
  std::vector<Remedy> Groups;
  for (Remedy &Next : Remedies) {
    for (size_t Id : Next.Findings)
      if (std::string &Why = Result[Id].Shortfall; Why.empty())
        Why = Next.Shortfall;
    if (Next.Changes.Insertions.empty())
      continue;
    std::erase_if(Groups, [&](const Remedy &Group) {
      if (!collide(Group, Next, Flow))
        return false;
      Next.Findings.insert(Group.Findings.begin(), Group.Findings.end());
      Next.Changes.add(Group.Changes);
      Next.Level = std::max(Next.Level, Group.Level);
      return true;
    });
    Groups.push_back(std::move(Next));
  }
  for (const Remedy &Group : Groups) {
    for (size_t Id : Group.Findings)
      Result[Id].Repair = {Group.Level};
    auto &Edits = Result[*Group.Findings.begin()].Repair->Edits;
    Edits = render(Group.Changes, Flow);
    formatInsertions(Edits, fileOf(Flow));
  }
  return Result;
}

class Mender {
public:
  Mender(UnitView &Unit, Safety Limit, MutableArrayRef<Finding> Findings,
         const Survey *Owners)
      : Unit(Unit), Limit(Limit), Findings(Findings),
        Owners(Limit == Safety::Unsafe ? Owners : nullptr) {
    for (auto [Id, Each] : llvm::enumerate(Findings))
      if (Each.Leaked && !Each.Repair)
        Open.emplace(Each.Where, Id);
  }

  void run() {
    // The instantiations of a template share their text, and so their place.
    std::map<report::Location, std::vector<const FunctionDecl *>> Texts;
    if (!Open.empty())
      for (const FunctionDecl *Function : Unit.definitions())
        Texts[Unit.locationOf(Function->getBody()->getBeginLoc())].push_back(
            Function);
    for (const auto &[Where, Functions] : Texts)
      mend(Functions, [&](const FunctionDecl &Each) { return locals(Each); });
    if (Owners)
      for (const auto &[Where, Functions] : Texts)
        mend(Functions, [&](const FunctionDecl &Each) { return owners(Each); });
  }

private:
  void mend(ArrayRef<const FunctionDecl *> Functions,
            llvm::function_ref<Answers(const FunctionDecl &)> Judge) {
    Answers Agreed;
    auto EditsOf = [](const Answers &All) {
      std::set<report::Edit> Edits;
      for (const auto &[Id, Each] : All)
        if (Each.Repair)
          Edits.insert(Each.Repair->Edits.begin(), Each.Repair->Edits.end());
      return Edits;
    };
    for (const FunctionDecl *Function : Functions) {
      Answers Own = Judge(*Function);
      if (Agreed.empty()) {
        Agreed = std::move(Own);
      } else if (!Own.empty() && EditsOf(Own) != EditsOf(Agreed)) {
        for (auto &[Id, Each] : Agreed)
          Each = {{}, "the template's instantiations need different fixes"};
        break;
      }
    }
    for (auto &[Id, Each] : Agreed) {
      if (!Each.Repair && Each.Shortfall.empty())
        Each.Shortfall = "the handle may be kept or freed elsewhere";
      Findings[Id].Repair = std::move(Each.Repair);
      Findings[Id].WhyNotFixed = std::move(Each.Shortfall);
    }
  }

  std::vector<Reported> leaksIn(const FunctionDecl &Function) {
    std::vector<Reported> Leaks;
    report::Location Start = Unit.locationOf(Function.getBody()->getBeginLoc());
    auto First = Open.lower_bound(Start);
    if (First == Open.end() || First->first.File != Start.File)
      return Leaks;
    llvm::DenseSet<const Stmt *> InLambda;
    forEachWithin(Function.getBody(), [&](const Stmt &Part) {
      if (const auto *Lambda = dyn_cast<LambdaExpr>(&Part))
        forEachWithin(Lambda->getBody(),
                      [&](const Stmt &Inner) { InLambda.insert(&Inner); });
      if (!isa<CallExpr>(Part) || InLambda.contains(&Part))
        return;
      for (const auto &[Where, Id] : llvm::make_range(
               Open.equal_range(Unit.locationOf(Part.getBeginLoc()))))
        for (Creation &Leak :
             creationsBy(Part, Findings[Id].Leaked->Kind, Unit))
          Leaks.push_back({Id, std::move(Leak)});
    });
    return Leaks;
  }

  /// A finding on a factory's result does not say which global it goes to.
  void noteGlobal(const Reported &Each, const FlowGraph &Flow) {
    report::Leak &Leaked = *Findings[Each.Finding].Leaked;
    const auto *Sets =
        dyn_cast_or_null<BinaryOperator>(Flow.parentOf(*Each.Leak.Call));
    const VarDecl *Target = Sets && Sets->getOpcode() == BO_Assign &&
                                    Each.Leak.Made.On == program::Slot()
                                ? variableOf(Sets->getLHS())
                                : nullptr;
    if (Leaked.Owner.empty() && Target && Target->hasGlobalStorage()) {
      Leaked.Place = report::Home::Global;
      Leaked.Owner = Unit.Names.symbolOf(*Target).str();
    }
  }

  Answers locals(const FunctionDecl &Function) {
    std::vector<Reported> Leaks = leaksIn(Function);
    std::erase_if(Leaks, [&](const Reported &Each) {
      return !Findings[Each.Finding].WhyNotFixed.empty();
    });
    if (Leaks.empty())
      return {};
    FlowGraph Flow(Unit, Function);
    Answers Result;
    if (Flow.valid() && Function.getBody()->getBeginLoc().isFileID())
      Result = settle(mendLocals(Leaks, Flow, Limit), Flow);
    else
      for (const Reported &Each : Leaks)
        Result[Each.Finding].Shortfall =
            Flow.valid()
                ? "a macro defines the function, and macros are not edited"
                : "the function's flow of control is not understood";
    for (const Reported &Each : Leaks)
      noteGlobal(Each, Flow);
    for (auto &[Id, Each] : Result) {
      const report::Leak &Leaked = *Findings[Id].Leaked;
      if (Each.Repair || Leaked.Owner.empty() ||
          (Leaked.Teardown.empty() && Each.Shortfall != NotLocal))
        continue;
      if (Leaked.Place == report::Home::Field && Leaked.Teardown.empty())
        Each.Shortfall = "no destructor or destroy function could free '" +
                         Leaked.Name + "'";
      else if (Limit == Safety::Safe)
        Each.Shortfall = "where to free a field or a global is a judgement, "
                         "which --unsafe makes";
      else
        Each.Shortfall =
            "no function that finalizes MPI can name '" + Leaked.Name + "'";
    }
    return Result;
  }

  bool isTeardown(const FunctionDecl &Function, const report::Leak &Leaked) {
    facts::Symbol Owner(Leaked.Owner), Teardown(Leaked.Teardown);
    bool Global = Leaked.Place == report::Home::Global;
    if (Global && (!Teardown || Owners->isUsedAfter(Owner, Teardown)))
      return !Owners->Owners.at(Owner).Released &&
             callsFinalize(Function, Unit);
    return Unit.Names.symbolOf(Function) == Teardown &&
           !releases(Function, Owner, Unit);
  }

  Answers owners(const FunctionDecl &Function) {
    std::optional<FlowGraph> Flow;
    std::vector<Remedy> Remedies;
    auto Add = [&](size_t Id, auto Plan) {
      if (!Flow)
        Flow.emplace(Unit, Function);
      if (!Flow->valid())
        return;
      Remedy &Next = Remedies.emplace_back(Remedy{{Id}, {}, Safety::Unsafe});
      if (llvm::Error Problem = Plan().moveInto(Next.Changes))
        Next.Shortfall = toString(std::move(Problem));
    };
    auto IsOpen = [&](size_t Id) {
      return !Findings[Id].Repair &&
             Owners->Owners.contains(facts::Symbol(Findings[Id].Leaked->Owner));
    };

    // Several calls may create into one owner, which is freed once.
    llvm::StringMap<size_t> Freed;
    for (const auto &[Where, Id] : Open) {
      const report::Leak &Leaked = *Findings[Id].Leaked;
      if (!IsOpen(Id) || !isTeardown(Function, Leaked))
        continue;
      auto [Known, IsNew] = Freed.try_emplace(Leaked.Owner, Remedies.size());
      if (IsNew)
        Add(Id, [&] { return freeInTeardown(Leaked, *Owners, *Flow); });
      else if (Known->second < Remedies.size())
        Remedies[Known->second].Findings.insert(Id);
    }
    std::vector<Reported> AsLocals;
    for (const Reported &Each : leaksIn(Function)) {
      const report::Leak &Leaked = *Findings[Each.Finding].Leaked;
      facts::Symbol Owner(Leaked.Owner);
      if (!IsOpen(Each.Finding) || Freed.contains(Leaked.Owner))
        continue;
      if (Leaked.Place == report::Home::Global &&
          Owners->actsAsLocal(Owner, Unit.Names.symbolOf(Function)))
        AsLocals.push_back({Each.Finding, Each.Leak, true});
      else if (Leaked.Teardown.empty() && Owners->Owners.at(Owner).Released &&
               !isLocal(Each.Leak))
        Add(Each.Finding, [&] {
          return freeBeforeRenewal(Leaked, Each.Leak, *Owners, *Flow);
        });
    }
    if (!AsLocals.empty() && !Flow)
      Flow.emplace(Unit, Function);
    if (!AsLocals.empty() && Flow->valid())
      llvm::append_range(Remedies, mendLocals(AsLocals, *Flow, Limit));
    return Remedies.empty() ? Answers() : settle(std::move(Remedies), *Flow);
  }

  UnitView &Unit;
  Safety Limit;
  MutableArrayRef<Finding> Findings;
  const Survey *Owners;
  std::multimap<report::Location, size_t> Open;
};

} // namespace

void attachFixes(ASTContext &Context, Preprocessor &Macros,
                 const program::UnitPlan &Plan, Safety Limit,
                 MutableArrayRef<Finding> Findings, const Survey *Owners) {
  UnitView Unit(Context, Macros, Plan.Callees);
  Mender(Unit, Limit, Findings, Owners).run();
}

std::string whyNotAttempted(const Finding &Found) {
  if (Found.Id != report::Rule::HandleLeak)
    return "only missing frees are inserted, and this needs another change";
  return Found.Leaked ? "no place for a free was found"
                      : "only the frees of handles are inserted";
}

void surveyUnit(ASTContext &Context, Preprocessor &Macros,
                const program::UnitPlan &Plan, Survey &Owners) {
  UnitView Unit(Context, Macros, Plan.Callees);
  Owners.add(Unit);
}

} // namespace mpilint::rewriter
