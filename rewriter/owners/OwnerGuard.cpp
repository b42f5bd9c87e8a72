#include "rewriter/owners/OwnerGuard.h"

#include "rewriter/edit/Layout.h"
#include "rewriter/edit/Spelling.h"
#include "rewriter/proof/Placement.h"

#include "llvm/ADT/SetOperations.h"

using namespace clang;
using mpilint::facts::Symbol;

namespace mpilint::rewriter {
namespace {

class GuardFinder {
public:
  GuardFinder(const Hazards &Owner, const Moment &Ready, OwnerPlan &Plan)
      : Owner(Owner), Notes(Owner.Notes), Ready(Ready), Plan(Plan),
        Creations(Notes.settings(Setting::Creates)),
        Borrowings(Notes.settings(Setting::Borrows)) {}

  llvm::Error findScalar(Guard When) {
    Giving Anything = giving();
    Anything.Stores = true;
    Anything.Zeroes = Notes.Kind == model::HandleKind::Memory;
    for (const Setting *Each : Creations)
      if (Each->Always)
        Anything.Calls.push_back(Each->At);
    if (Borrowings.empty() && isGiven(Anything)) {
      // It needs no more than the constants' tests.
    } else if (Borrowings.empty() && Notes.Initializable &&
               Notes.Initializers.size() == 1 && !Owner.Used.TestedForZero &&
               (Notes.IsField || !Notes.BornUnseen)) {
      Plan.Initializers = Notes.Initializers;
      When.Excluded.insert(nullOf(Notes.Kind));
    } else if (Creations.size() == 1 && !Creations[0]->Condition.empty() &&
               isTold(*Creations[0], Anything)) {
      When.Conditions.push_back(Creations[0]->Condition);
      noteNames(*Creations[0]);
    } else {
      return Owner.refuse("", Borrowings.empty()
                                  ? " is not always created, and is not set to "
                                    "the null handle otherwise"
                                  : " may hold a handle that it does not own");
    }
    Plan.Parts.push_back({When});
    return llvm::Error::success();
  }

  llvm::Error findElements(const Guard &When) {
    if (!Borrowings.empty())
      return Owner.refuse("", " may hold a handle that it does not own");
    auto Take = [&](const Setting &Fills) {
      if ((Fills.Index.empty() && Fills.Count.empty()) ||
          (!Fills.Index.empty() && !Fills.Count.empty()) ||
          !isTold(Fills, giving()))
        return false;
      Plan.Parts.insert(Plan.Parts.begin(),
                        {When, Fills.Index, Fills.Count, Fills.CounterType});
      noteNames(Fills);
      if (!Fills.Condition.empty())
        Plan.Parts.front().When.Conditions.push_back(Fills.Condition);
      return true;
    };
    std::set<std::string> Indices;
    if (isStorageSteady()) {
      if (llvm::all_of(Creations, [&](const Setting *Each) {
            return (Creations.size() == 1 || !Each->Index.empty()) &&
                   Indices.insert(Each->Index).second && Take(*Each);
          }))
        return llvm::Error::success();
      // Or else a loop gives every element a constant first.
      Plan.Parts.clear();
      for (const Setting *Each : Notes.settings(Setting::Constant))
        if (!Each->Count.empty() && Each->Condition.empty() && Take(*Each))
          return llvm::Error::success();
    }
    return Owner.refuse("it is not clear which elements of ", " hold a handle");
  }

private:
  void noteNames(const Setting &Told) {
    Plan.Terms.insert(Told.Terms.begin(), Told.Terms.end());
    Plan.Constants.insert(Told.Constants.begin(), Told.Constants.end());
  }

  Giving giving() const {
    return {.Field = Notes.IsField ? Owner.Key : Symbol(),
            .Optional = Owner.All.Optional,
            .Switched = Owner.All.Switched,
            .Throws = Owner.All.Catches};
  }

  bool isGiven(const Giving &Value) const {
    return !Notes.BornUnseen &&
           isAlwaysGiven(Notes.Births, Value, Ready, Owner.All.Program);
  }

  /// Only the function that fills the array, before that, or the teardown,
  /// after the free, replaces it.
  bool isStorageSteady() const {
    return llvm::all_of(Owner.Used.Rebinds, [&](facts::Position At) {
      return llvm::any_of(llvm::make_second_range(Notes.Settings),
                          [&](const Setting &Each) {
                            return Each.Function.holds(At) &&
                                   isBefore(At, Each.Whole.From);
                          }) ||
             (Ready.Rest && Ready.Rest->holds(At));
    });
  }

  /// Whether its condition and count are right for every object at the free.
  bool isTold(const Setting &Told, Giving Value) const {
    if (!Told.Told)
      return false;
    // Where another value is given, the condition must come out false.
    for (const Setting *Other : Borrowings) {
      bool Precedes = Told.Function.holds(Other->At) &&
                      isBefore(Other->At, Told.Whole.From);
      bool Instead = llvm::any_of(
          Told.Opposite, [&](const Span &Arm) { return Arm.holds(Other->At); });
      if (!Precedes && !Instead && !Other->Lowered.contains(Told.Flag))
        return false;
    }
    Giving Flag = giving();
    Flag.Field = Told.Flag;
    Flag.Stores = Flag.Zeroes = true;
    if (Told.Flag)
      return !Owner.mayChange(Told, Ready) && isRaisedOnlyHere(Told) &&
             (!Notes.IsField || isGiven(Flag));
    // An object that is given its value elsewhere may have no terms at all.
    Value.Stores = false;
    Value.Calls.clear();
    Value.Wholes = {Told.Whole};
    return isGiven(Value) &&
           (Told.Terms.empty() || !Owner.mayChange(Told, Ready));
  }

  bool isRaisedOnlyHere(const Setting &Told) const {
    for (const facts::Function *In : Owner.All.Program.naming(Told.Flag))
      for (const facts::Block &Here : In->Blocks)
        for (const facts::Stmt &Each : Here.Statements)
          if (const facts::Expr &Value = (*In)[Each.Value];
              isAddressOf(Told.Flag, *In, Each.Target) &&
              !Told.Whole.holds(Each.Where) &&
              (Value.Kind != facts::ExprKind::Integer || Value.Value != 0))
            return false;
    return true;
  }

  const Hazards &Owner;
  const OwnerNotes &Notes;
  const Moment &Ready;
  OwnerPlan &Plan;
  const std::vector<const Setting *> Creations, Borrowings;
};

} // namespace

llvm::Expected<OwnerPlan> planFrees(const Hazards &Owner, const Moment &Ready,
                                    const std::set<std::string> &Under,
                                    bool MayBeNull) {
  const OwnerNotes &Notes = Owner.Notes;
  const Setting &First = *Notes.settings(Setting::Creates).front();
  OwnerPlan Plan{releaseCallOf(Notes.Kind, Notes.Creates, Notes.Persistent)};
  Plan.Line = First.At.Line;
  if (!Plan.Frees)
    return Owner.refuse("it is not known which call frees ", "");
  if (!llvm::set_is_subset(Notes.Under, Under) ||
      llvm::any_of(Notes.Settings, [&](const auto &Entry) {
        return !llvm::set_is_subset(Entry.second.Under, Under);
      }))
    return Owner.refuse("some configuration may not set ", "");

  Guard When;
  if (MayBeNull || Notes.MayBeNull || Owner.Used.Released)
    When.Excluded.insert(nullOf(Notes.Kind));
  When.Excluded.insert(Notes.Constants.begin(), Notes.Constants.end());
  When.Excluded.insert(Owner.Used.Value.Constants.begin(),
                       Owner.Used.Value.Constants.end());
  if (Notes.MayBePredefined) {
    auto Predefined = predefinedResults(Notes.Kind);
    if (!Predefined)
      return refuse("it may hold a predefined handle, which must not be freed");
    When.Excluded.insert(Predefined->begin(), Predefined->end());
  }
  GuardFinder Finder(Owner, Ready, Plan);
  if (llvm::Error Problem =
          First.IsElement ? Finder.findElements(When) : Finder.findScalar(When))
    return Problem;
  return Plan;
}

Code spellPart(OwnerFree Part, StringRef Prefix, StringRef Name,
               const FlowGraph &Flow,
               llvm::function_ref<std::string(StringRef)> SpellFree) {
  auto Reached = [&](StringRef Text) {
    return llvm::join(llvm::split(Text, '@'), Prefix);
  };
  for (std::string &Each : Part.When.Conditions)
    Each = Reached(Each);
  Code Lines;
  if (!Part.Count.empty()) {
    Part.Index = unusedName("i", Flow);
    addGuard({std::exchange(Part.When.Conditions, {})}, Name, Flow, Lines);
    Lines.push_back(llvm::formatv("{0}{3} {1} = 0; {1} < {2}; {1}++)",
                                  fileOf(Flow).opening("for"), Part.Index,
                                  Reached(Part.Count), Part.CounterType));
  }
  std::string Whole = (Prefix + Name).str();
  if (!Part.Index.empty())
    Whole += "[" + Part.Index + "]";
  addGuard(Part.When, Whole, Flow, Lines);
  Lines.push_back(SpellFree(Whole));
  return Lines;
}

} // namespace mpilint::rewriter
