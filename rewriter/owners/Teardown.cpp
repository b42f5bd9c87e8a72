#include "rewriter/owners/Teardown.h"

#include "checkers/model/Lifetimes.h"
#include "rewriter/edit/Layout.h"
#include "rewriter/edit/Spelling.h"
#include "rewriter/owners/Owner.h"
#include "rewriter/owners/TeardownSite.h"
#include "rewriter/unseen/Conduct.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

/// Judges the gap that was chosen, within its own function.
class SiteJudge {
public:
  SiteJudge(const Hazards &Owner, const TeardownSite &Site,
            const FlowGraph &Flow)
      : Owner(Owner), Site(Site), Flow(Flow), Unit(Flow.Unit),
        Free(Flow.nodeOf(Site.Room).value_or(FlowGraph::Exit)) {}

  /// No path gets to the gap without such a node, before it or after it.
  bool isBeside(llvm::function_ref<bool(NodeId)> Test) const {
    return !reachFrom(FlowGraph::Entry, Flow, Test).test(Free) ||
           isFollowedBy(Test);
  }

  bool isFollowedBy(llvm::function_ref<bool(NodeId)> Test) const {
    llvm::BitVector Reached = reachFrom(Free, Flow, Test);
    return Free != FlowGraph::Exit &&
           llvm::none_of(Reached.set_bits(), [&](NodeId Id) {
             return Id == FlowGraph::Exit || (Flow[Id].Stops && !Test(Id));
           });
  }

  bool endsObject() const {
    return Owner.Notes.IsField &&
           (isa<CXXDestructorDecl>(Flow.Function) ||
            isFollowedBy([&](NodeId Id) { return Site.endsObject(Flow[Id]); }));
  }

  bool isBeforeFinalize() const {
    return isFollowedBy([&](NodeId Id) {
      return Flow[Id].Evaluates && finalizes(*Flow[Id].Evaluates, Unit);
    });
  }

  /// The object, or the array, may be gone when the gap is reached.
  bool followsEnd() const {
    for (auto [Id, Each] : llvm::enumerate(Flow.nodes()))
      if (Site.endsObject(Each) && reachFrom(Id, Flow, [&](NodeId Later) {
                                     return assignsObject(Flow[Later]);
                                   }).test(Free))
        return true;
    return false;
  }

  bool mayBeFinalized(const Moment &When) const {
    bool Needed = isFollowedBy([&](NodeId Id) {
      const Node &At = Flow[Id];
      return At.Call && At.Call->Effects && !At.MayVanish &&
             (At.Call->Effects->NeedsMpi == link::Frequency::Always ||
              At.Call->Effects->Finalizes == link::Frequency::Always);
    });
    if (Needed || isAsked())
      return false;
    bool Preceded =
        !reachFrom(FlowGraph::Entry, Flow, [&](NodeId Id) {
           const Node &At = Flow[Id];
           return At.Call && At.Call->Effects && !At.MayVanish &&
                  At.Call->Effects->NeedsMpi == link::Frequency::Always;
         }).test(Free);
    for (auto [Id, Each] : llvm::enumerate(Flow.nodes()))
      if (Flow.activityOf(Id).Own >= Risk::Finalizes &&
          reachFrom(Id, Flow, nullptr).test(Free))
        return true;
    // A library's users may well call what has never needed MPI after its end.
    return !Preceded &&
           (Owner.All.HiddenCalls.contains(Flow.Function.getNameAsString()) ||
            (Owner.All.Program.mains().empty() && !Site.Beside) ||
            (Owner.Notes.ObjectsLinger &&
             isa<CXXDestructorDecl>(Flow.Function)) ||
            Owner.mayStartFinalized(When.In));
  }

  bool mayHaveNoObject() const {
    return Site.Pointer && !isBeside([&](NodeId Id) {
             const auto *Member =
                 dyn_cast_or_null<MemberExpr>(Flow[Id].Evaluates);
             return Member && Member->isArrow() &&
                    Site.isObject(*Member->getBase());
           }) &&
           reachFrom(FlowGraph::Entry, Flow, nullptr, [&](const Edge &Step) {
             return !showsObject(Step, /*Exists=*/true);
           }).test(Free);
  }

  /// A rank may finish the function, or MPI, without the free.
  bool mayBeSkipped() const {
    auto Skips = [&](NodeId From) {
      llvm::BitVector Reached = reachFrom(
          From, Flow, [&](NodeId Id) { return Id == Free; },
          [&](const Edge &Step) {
            return !showsObject(Step, /*Exists=*/false) &&
                   !(Step.Condition &&
                     saysFinalized(*Step.Condition) == Step.Holds);
          });
      return llvm::any_of(Reached.set_bits(), [&](NodeId Id) {
        return (Id == FlowGraph::Exit && Id != Free) ||
               (Flow[Id].Call && Flow[Id].Call->Effects &&
                Flow[Id].Call->Effects->Finalizes != link::Frequency::Never);
      });
    };
    // What comes before the first mention of the handle cannot skip its free.
    llvm::BitVector First = reachFrom(FlowGraph::Entry, Flow, [&](NodeId Id) {
      return Flow[Id].Evaluates && Site.usesOwner(*Flow[Id].Evaluates);
    });
    if (!Flow.Function.isMain())
      return Skips(FlowGraph::Entry);
    return llvm::any_of(First.set_bits(), [&](NodeId Id) {
      return Flow[Id].Evaluates && Site.usesOwner(*Flow[Id].Evaluates) &&
             Skips(Id);
    });
  }

  bool isInLoop() const { return reachFrom(Free, Flow, nullptr).test(Free); }

private:
  bool assignsObject(const Node &At) const {
    const auto *Sets = dyn_cast_or_null<BinaryOperator>(At.Evaluates);
    return Site.Root && ((Sets && Sets->isAssignmentOp() &&
                          variableOf(Sets->getLHS()) == Site.Root) ||
                         (Flow.nodeOf(*Site.Root) &&
                          &Flow[*Flow.nodeOf(*Site.Root)] == &At));
  }

  /// The operand that is compared with zero, and whether the test says it is
  /// not.
  std::pair<const Expr *, bool> testOf(const Expr &Condition) const {
    const Expr *Core = Condition.IgnoreParenImpCasts();
    const auto *Not = dyn_cast<UnaryOperator>(Core);
    const auto *Compares = dyn_cast<BinaryOperator>(Core);
    if (Not && Not->getOpcode() == UO_LNot) {
      auto [Operand, Holds] = testOf(*Not->getSubExpr());
      return {Operand, !Holds};
    }
    if (Compares && Compares->isEqualityOp())
      for (auto [One, Other] :
           {std::pair(Compares->getLHS(), Compares->getRHS()),
            std::pair(Compares->getRHS(), Compares->getLHS())})
        if (Other->IgnoreParenCasts()->isNullPointerConstant(
                Unit.Context, Expr::NPC_NeverValueDependent))
          return {One->IgnoreParenImpCasts(), Compares->getOpcode() == BO_NE};
    return {Core, true};
  }

  bool showsObject(const Edge &Step, bool Exists) const {
    if (!Step.Condition)
      return false;
    auto [Operand, Holds] = testOf(*Step.Condition);
    return Site.isObject(*Operand) && (Holds == Step.Holds) == Exists;
  }

  /// The truth that the condition has once MPI is finalized.
  std::optional<bool> saysFinalized(const Expr &Condition) const {
    auto [Operand, Holds] = testOf(Condition);
    const VarDecl *Flag = variableOf(Operand);
    bool Asks = Flag && anyWithin(&Flow.Body, [&](const Stmt &Part) {
                  std::optional<CallView> Call = Unit.viewOf(Part);
                  return Call && Call->mpi() &&
                         Call->mpi()->Asks == model::Query::Finalized &&
                         variableOf(pointeeOf(*Call->Arguments[0])) == Flag;
                });
    return Asks ? std::optional(Holds) : std::nullopt;
  }

  bool isAsked() const {
    return llvm::any_of(Site.Inherited,
                        [&](const Expr *Each) {
                          return saysFinalized(*Each) == false;
                        }) ||
           !reachFrom(FlowGraph::Entry, Flow, nullptr, [&](const Edge &Step) {
              return !Step.Condition ||
                     saysFinalized(*Step.Condition) != !Step.Holds;
            }).test(Free);
  }

  const Hazards &Owner;
  const TeardownSite &Site;
  const FlowGraph &Flow;
  UnitView &Unit;
  /// The exit, if the body is empty.
  const NodeId Free;
};

} // namespace

Moment momentOf(Gap Room, const FlowGraph &Flow, const Course &Program) {
  UnitView &Unit = Flow.Unit;
  SourceLocation At =
      Unit.Sources.getComposedLoc(fileOf(Flow).Id, *offsetOf(Room, Flow));
  return {Program.definedAt(Unit.Names.positionOf(Flow.Function.getLocation())),
          Span{Unit.Names.positionOf(At), spanOf(Flow.Body, Unit).To}};
}

llvm::Expected<Patch> freeInTeardown(const Hazards &Owner,
                                     const FlowGraph &Flow) {
  UnitView &Unit = Flow.Unit;
  if (llvm::Error Problem = Owner.checkHandle(Unit))
    return Problem;
  llvm::Expected<TeardownSite> Site = TeardownSite::find(Owner, Flow);
  if (!Site)
    return Site.takeError();
  SiteJudge Judge(Owner, *Site, Flow);
  Moment When = momentOf(Site->Room, Flow, Owner.All.Program);
  std::string Function = "'" + Flow.Function.getNameAsString() + "'";
  const auto *Destructor = dyn_cast<CXXDestructorDecl>(&Flow.Function);
  if (When.In.empty() || Judge.followsEnd())
    return Owner.refuse("no place in " + Function + " is before the end of ",
                        "");
  if (Destructor && Destructor->getParent()->hasSimpleCopyConstructor() &&
      !Site->Beside && Owner.All.Program.mains().empty())
    return Owner.refuse("a copy of the object would free ", " again");
  if (Judge.mayBeFinalized(When))
    return refuse((Destructor ? "the destructor" : Function) +
                  " may run after MPI is finalized");
  bool EndsObject = Judge.endsObject();
  if (llvm::Error Problem = Owner.checkAfter(When, EndsObject))
    return Problem;
  if (!EndsObject && !Judge.isBeforeFinalize() &&
      (Owner.Used.Hidden ||
       Owner.All.HiddenCalls.contains(Flow.Function.getNameAsString())))
    return Owner.refuse("another configuration may use ", " after the free");
  if (llvm::Error Problem = Owner.checkRanks(When))
    return Problem;
  if (model::releaseSynchronizes(Owner.Leaked.Kind) && Judge.mayBeSkipped())
    return Owner.refuse("the ranks may not all get to the free of ",
                        " together");
  bool Repeats =
      !EndsObject &&
      (Judge.isInLoop() || (!Flow.Function.isMain() && Owner.mayRepeat(When)));
  // Its free leaves the pointer as it is.
  if (Repeats && Owner.Leaked.Kind == model::HandleKind::Memory)
    return Owner.refuse("the free of ", " may run twice");

  SourceLocation At =
      Unit.Sources.getComposedLoc(fileOf(Flow).Id, *offsetOf(Site->Room, Flow));
  llvm::Expected<OwnerPlan> Plan = planFrees(
      Owner, When, branchesAround(At, Unit), Repeats || Site->SiblingTested);
  if (!Plan)
    return Plan.takeError();
  for (facts::Symbol Term : Plan->Terms)
    if (auto Meant = Unit.lookUp(plainNameOf(Term), &Flow.Function);
        (!Owner.Notes.IsField || Site->Prefix.empty()) && !Meant.empty() &&
        (Meant.front()->getDeclContext()->isFunctionOrMethod() ||
         keyOf(*Meant.front(), Unit) != Term))
      return refuse("'" + plainNameOf(Term) + "' means something else in " +
                    Function);
  for (const auto &[Word, Meant] : Plan->Constants)
    if (meaningOf(Word, At, Flow.Function, Unit) != Meant)
      return refuse("'" + Word + "' means something else in " + Function);
  if (Owner.Leaked.Kind == model::HandleKind::Memory &&
      pointsToQualified(Site->Declared->getType()))
    return Owner.refuse("a free of ", " would need a cast");
  std::vector<std::string> Tests;
  if (Judge.mayHaveNoObject())
    Tests.push_back(StringRef(Site->Prefix).drop_back(2).str());
  for (const Expr *Each : Site->Inherited)
    Tests.push_back(spellCondition(*Each, true, Unit));
  Patch Result{.Edits = Plan->Initializers};
  const LangOptions &Language = Unit.Context.getLangOpts();
  for (OwnerFree &Part : Plan->Parts) {
    if (!Part.Count.empty() && !Language.C99 && !Language.CPlusPlus)
      return Owner.refuse("the loop over ", " would need a declaration");
    Part.When.Conditions.insert(Part.When.Conditions.begin(), Tests.begin(),
                                Tests.end());
    Code Lines = spellPart(Part, Site->Prefix, Site->Declared->getName(), Flow,
                           [&](StringRef Name) {
                             return spellFree(*Plan->Frees, Name, Site->Beside,
                                              Site->Room, Flow);
                           });
    Result.Insertions.push_back(
        {.Room = Site->Room, .Lines = std::move(Lines), .Order = Plan->Line});
  }
  return Result;
}

} // namespace mpilint::rewriter
