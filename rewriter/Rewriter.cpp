#include "rewriter/Rewriter.h"

#include "rewriter/Locals.h"
#include "rewriter/edit/Format.h"
#include "rewriter/edit/Layout.h"
#include "rewriter/owners/OwnerMender.h"

#include "llvm/ADT/IntEqClasses.h"

using namespace clang;
using mpilint::report::Finding;
using mpilint::report::Safety;

namespace mpilint::rewriter {
namespace {

/// What one function's remedies come to for one finding.
struct Answer {
  std::optional<report::Fix> Repair;
  std::string Shortfall;
  /// The file of the function that it edits.
  const SourceFile *In = nullptr;
};
using Answers = std::map<size_t, Answer>;

/// Joins the remedies that share a finding or a statement, or whose edits
/// touch.
std::vector<Remedy> joinColliding(ArrayRef<Remedy> Remedies,
                                  const FlowGraph &Flow) {
  llvm::IntEqClasses Classes(Remedies.size());
  std::map<size_t, unsigned> ByFinding;
  llvm::DenseMap<const Stmt *, unsigned> ByStatement;
  std::vector<std::tuple<unsigned, unsigned, unsigned>> Ranges;
  for (auto [Index, Each] : llvm::enumerate(Remedies)) {
    for (size_t Id : Each.Findings)
      Classes.join(Index, ByFinding.try_emplace(Id, Index).first->second);
    for (const Insertion &Added : Each.Changes.Insertions)
      Classes.join(Index,
                   ByStatement.try_emplace(Added.Room.Of, Index).first->second);
    for (const report::Edit &One : render(Each.Changes, Flow))
      Ranges.emplace_back(One.Offset, One.Offset + One.Length, Index);
  }
  llvm::sort(Ranges);
  std::optional<std::pair<unsigned, unsigned>> Furthest;
  for (auto [Begin, End, Index] : Ranges) {
    if (Furthest && Begin <= Furthest->first)
      Classes.join(Index, Furthest->second);
    Furthest = std::max(Furthest, std::optional(std::pair(End, Index)));
  }
  Classes.compress();
  std::vector<Remedy> Groups(Classes.getNumClasses());
  for (auto [Index, Each] : llvm::enumerate(Remedies)) {
    Remedy &Group = Groups[Classes[Index]];
    Group.Findings.insert(Each.Findings.begin(), Each.Findings.end());
    Group.Changes.add(Each.Changes);
    Group.Level = std::max(Group.Level, Each.Level);
  }
  return Groups;
}

Answers settle(std::vector<Remedy> Remedies, const FlowGraph &Flow) {
  Answers Result;
  for (const Remedy &Each : Remedies)
    for (size_t Id : Each.Findings)
      if (std::string &Why = Result[Id].Shortfall; Why.empty())
        Why = Each.Shortfall;
  std::erase_if(Remedies, [](const Remedy &Each) {
    return Each.Changes.Insertions.empty();
  });
  for (const Remedy &Group : joinColliding(Remedies, Flow)) {
    for (size_t Id : Group.Findings)
      Result[Id].Repair = {Group.Level};
    Answer &First = Result[*Group.Findings.begin()];
    First.Repair->Edits = render(Group.Changes, Flow);
    First.In = &fileOf(Flow);
  }
  return Result;
}

class Mender {
public:
  Mender(UnitView &Unit, Safety Limit, MutableArrayRef<Finding> Findings,
         const Inventory *Owners)
      : Unit(Unit), Limit(Limit), Findings(Findings),
        Owners(Limit == Safety::Unsafe ? Owners : nullptr) {
    for (auto [Id, Each] : llvm::enumerate(Findings))
      if (Each.Leaked && Each.Leaked->Mendable && !Each.Repair)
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
    formatRepairs();
    if (!Owners)
      return;
    OwnerMender Fields(Unit, Findings, *Owners);
    for (const auto &[Where, Functions] : Texts)
      mend(Functions, [&](const FunctionDecl &Each) {
        std::optional<FlowGraph> Flow;
        std::vector<Remedy> All = Fields.remediesIn(Each, leaksIn(Each), Flow);
        return All.empty() ? Answers() : settle(std::move(All), *Flow);
      });
    formatRepairs();
    Fields.finish();
  }

private:
  /// A file at a time, since the formatter reads all of it.
  void formatRepairs() {
    for (const auto &[File, Ids] : std::exchange(Unformatted, {})) {
      std::vector<report::Edit *> Edits;
      for (size_t Id : Ids)
        if (Findings[Id].Repair)
          for (report::Edit &Each : Findings[Id].Repair->Edits)
            if (Each.File == File->Path)
              Edits.push_back(&Each);
      if (!Edits.empty())
        formatInsertions(std::move(Edits), *File);
    }
  }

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
        Each.Shortfall = "no path of this function is certain to lose it";
      if (Each.In)
        Unformatted[Each.In].insert(Id);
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
                : Flow.whyInvalid();
    for (const Reported &Each : Leaks)
      noteGlobal(*Findings[Each.Finding].Leaked, Each.Leak, Flow);
    for (auto &[Id, Each] : Result)
      if (!Each.Repair)
        explainOwner(*Findings[Id].Leaked, Limit, Each.Shortfall);
    return Result;
  }

  UnitView &Unit;
  Safety Limit;
  MutableArrayRef<Finding> Findings;
  const Inventory *Owners;
  std::multimap<report::Location, size_t> Open;
  std::map<const SourceFile *, std::set<size_t>> Unformatted;
};

} // namespace

void attachFixes(ASTContext &Context, Preprocessor &Macros,
                 const ownership::UnitPlan &Plan, const WholeProgram &Program,
                 Safety Limit, MutableArrayRef<Finding> Findings,
                 const Inventory *Owners) {
  UnitView Unit(Context, Macros, Plan.Callees, Program);
  Mender(Unit, Limit, Findings, Owners).run();
}

std::string whyNotAttempted(const Finding &Found) {
  if (Found.Id != report::Rule::HandleLeak)
    return "only missing frees are inserted, and this needs another change";
  if (Found.Leaked && !Found.Leaked->Mendable)
    return "other handles from the same place are released, so which call is "
           "missing is not known";
  return Found.Leaked ? "no place for a free was found"
                      : "only the frees of handles are inserted";
}

void surveyUnit(ASTContext &Context, Preprocessor &Macros,
                const ownership::UnitPlan &Plan, const WholeProgram &Program,
                Inventory &Owners) {
  UnitView Unit(Context, Macros, Plan.Callees, Program);
  Owners.add(Unit);
}

} // namespace mpilint::rewriter
