#include "rewriter/proof/Events.h"

#include "rewriter/edit/Layout.h"
#include "rewriter/proof/Recorder.h"
#include "rewriter/proof/Sweep.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

/// An array counts as one handle, which its loop as a whole creates.
llvm::Error gatherSweep(Recorder &Notes, const LeakedPlace &Array,
                        const FlowGraph &Flow, Conditions &Known) {
  const Sweep &Elements = *Array.Elements;
  const Stmt &Loop = *Elements.Fills;
  const Creation &Fills = Array.Leaks.front();
  auto Before = Flow.nodeOf({Side::Before, &Loop}),
       After = Flow.nodeOf({Side::After, &Loop});
  bool Clear = Before && After;
  std::vector<std::pair<NodeId, Event>> Moved;
  for (const auto &[Id, Events] : Notes.Result.Events)
    for (const Event &One : Events) {
      const Stmt *Within = Flow[Id].Within;
      if (One.Holder != 0 || !Clear)
        continue;
      if (!Flow.isWithin(Within, Loop)) {
        for (; Within && !Flow.isWithin(&Loop, *Within);
             Within = Flow.parentOf(*Within))
          if (auto Start = Flow.nodeOf({Side::Before, Within});
              Start && isLoop(*Within) &&
              (One.Does == Verb::Release || One.Does == Verb::Escape))
            Moved.push_back({*Start, {Verb::Escape}});
      } else if (One.Does == Verb::Copy || One.Does == Verb::Bind) {
        Moved.push_back({*After, {.Does = Verb::Bind, .To = One.To}});
      } else if (One.Does == Verb::Start || One.Does == Verb::OpenEpoch) {
        Clear = false;
      } else if (One.Does == Verb::Write) {
        Clear = Within == Fills.Call || !Elements.Others.empty() ||
                Flow.isWithin(Fills.Call, *Flow.statementOf(*Within)) ||
                !Elements.Conditions.empty() ||
                Flow.Unit.offsetOf(Within->getBeginLoc()) <
                    Flow.Unit.offsetOf(Fills.Call->getBeginLoc());
      } else {
        Clear = One.Does < Verb::Release;
      }
    }
  if (!Clear)
    return refuse("the loop that fills '" + Array.Owner.Root->getName() +
                  "' also frees, replaces or gives away its elements");
  for (auto [At, One] : Moved)
    Notes.add(At, One);
  // Any of the calls in the loop may have filled an element.
  Site Whole{Fills, /*Reported=*/true};
  for (const Site &Each : Notes.Result.Sites) {
    link::Effect &Made = Whole.Creates.Made;
    Whole.Stubbed |= Each.Stubbed;
    Made.MayBeNull |= Each.Creates.Made.MayBeNull;
    Clear &= Each.Creates.Made.Always &&
             (!Each.Creates.Made.MayBePredefined ||
              (Made.MayBePredefined &&
               Made.Predefined == Each.Creates.Made.Predefined));
  }
  if (!Clear)
    return refuse("it is not clear which elements of '" +
                  Array.Owner.Root->getName() + "' hold a handle");
  Notes.add(*Before, {Verb::Write});
  Notes.add(*After, {.Does = Verb::Create,
                     .To = static_cast<unsigned>(Notes.Result.Sites.size())});
  Notes.Result.Sites.push_back(Whole);
  for (const VarDecl *Variable : Elements.Reads) {
    if (const std::vector<NodeId> *Writes = Known.writesOf(*Variable))
      for (NodeId Id : *Writes)
        Notes.add(Id, {Verb::Expire});
    for (NodeId Id : Flow.deallocations())
      if (deallocatedBy(Flow[Id]) == Variable && Variable != Array.Owner.Root)
        Notes.add(Id, {Verb::Expire});
  }
  for (NodeId Id = 0; Id < Flow.nodes().size(); ++Id) {
    if (!mayChangeSweep(Array, Id, Flow, Known))
      continue;
    if (Flow.isWithin(Flow[Id].Within, Loop))
      return refuse("the loop that fills '" + Array.Owner.Root->getName() +
                    "' may change its own bounds");
    Notes.add(Id, {Verb::Expire});
  }
  Notes.Result.Judgement = "it needs a loop over the array";
  return llvm::Error::success();
}

/// A field of a fresh record can be set to the null handle, as a variable can
/// be initialised: before the first statement that does anything with it.
void noteFirstMention(Recorder &Notes, const LeakedPlace &Handle,
                      const FlowGraph &Flow) {
  const VarDecl &Root = *Handle.Owner.Root;
  const Stmt &Scope = Flow.scopeOf(Root);
  const auto *Default = dyn_cast_or_null<CXXConstructExpr>(Root.getInit());
  if (!isa<CompoundStmt>(Scope) || Flow.hasLabels() || !Root.isLocalVarDecl() ||
      !Root.hasLocalStorage() ||
      (Root.getInit() && !Root.getType()->isPointerType() &&
       !(Default && Default->getConstructor()->isTrivial() &&
         !Default->getNumArgs())))
    return;
  for (const Stmt *Each : Scope.children()) {
    bool Mentions = false, Fresh = true;
    forEachWithin(Each, [&](const Stmt &Part) {
      if (std::optional<NodeId> Id = Flow.nodeOf(Part);
          Id && !isa<DeclStmt>(Part))
        for (const Event &One : Notes.Result.at(*Id)) {
          Mentions |= One.Holder == 0;
          Fresh &= One.Holder != 0 || One.Does != Verb::Write || One.Direct ||
                   deallocatedBy(Flow[*Id]);
        }
    });
    if (!Mentions)
      continue;
    Gap Room{Side::Before, Each};
    if (std::optional<NodeId> Id = Flow.nodeOf(Room);
        Id && Fresh && !Flow.isBypassed(Root) && offsetOf(Room, Flow)) {
      Notes.Result.FirstMention = Room;
      Notes.add(*Id, {Verb::Declare});
    }
    return;
  }
}

std::optional<std::pair<NodeId, NodeId>> stretchOf(const Timeline &Line,
                                                   const LeakedPlace &Handle,
                                                   const FlowGraph &Flow) {
  const Stmt &Scope = Flow.scopeOf(*Handle.Owner.Root);
  if (Flow.hasLabels() || !isa<CompoundStmt>(Scope) ||
      isa_and_nonnull<SwitchStmt>(Flow.parentOf(Scope)))
    return std::nullopt;
  std::map<unsigned, const Stmt *> Mentions;
  for (const auto &[Id, Events] : Line.Events) {
    if (Events.size() == 1 && !Flow[Id].Room && Events[0].Does == Verb::Declare)
      continue;
    const Stmt *Part = Flow[Id].Room ? Flow[Id].Room->Of : Flow[Id].Within;
    while (Part && Flow.parentOf(*Part) != &Scope)
      Part = Flow.parentOf(*Part);
    if (!Part)
      return std::nullopt;
    Mentions[Flow.orderOf(*Part)] = Part;
  }
  if (Mentions.empty())
    return std::nullopt;
  auto First = Flow.nodeOf({Side::Before, Mentions.begin()->second}),
       Last = Flow.nodeOf({Side::After, Mentions.rbegin()->second});
  if (!First || !Last)
    return std::nullopt;
  return std::pair(*First, *Last);
}

void computeLiveness(Timeline &Line, const FlowGraph &Flow) {
  for (auto [Index, Each] : llvm::drop_begin(llvm::enumerate(Line.Holders))) {
    auto Has = [&, Index = Index](NodeId Id, bool (Event::*Test)() const) {
      return llvm::any_of(Line.at(Id), [&](const Event &One) {
        return One.Holder == Index && (One.*Test)();
      });
    };
    Each.Live.resize(Flow.nodes().size());
    std::vector<NodeId> Pending;
    for (const auto &[Id, Events] : Line.Events) {
      if (Has(Id, &Event::reads))
        Pending.push_back(Id);
      // Through its address, it may be read anywhere.
      for (const Event &One : Events)
        if (One.Holder == Index && One.Does == Verb::Expose)
          Each.Live.set();
    }
    while (!Pending.empty()) {
      NodeId Id = Pending.back();
      Pending.pop_back();
      if (Each.Live.test(Id))
        continue;
      Each.Live.set(Id);
      for (NodeId Earlier : Flow.predecessorsOf(Id))
        if (!Has(Earlier, &Event::replaces) || Line.Builds.isOptional(Earlier))
          Pending.push_back(Earlier);
    }
  }
}

} // namespace

llvm::Expected<Timeline> timelineOf(const LeakedPlace &Handle,
                                    Groundwork &Common) {
  const FlowGraph &Flow = Common.Flow;
  Recorder Notes(Handle, Common.certaintyFor(Handle), Flow);
  if (Handle.Elements)
    for (const VarDecl *Counter : Handle.Elements->Counters)
      Notes.holderOf({Counter}, Holder::Counter);
  if (llvm::Error Problem = Notes.recordHolders())
    return Problem;
  if (!Notes.Result.at(FlowGraph::Entry).empty())
    return refuse("'" + Handle.Name +
                  "' is used in a way that is not understood");
  if (Handle.Elements)
    if (llvm::Error Problem = gatherSweep(Notes, Handle, Flow, Common.Terms))
      return Problem;
  if (!Handle.Elements && !Handle.Owner.Steps.empty())
    noteFirstMention(Notes, Handle, Flow);
  for (auto &[Id, Events] : Notes.Result.Events)
    llvm::stable_sort(Events, [](Event A, Event B) { return A.Does < B.Does; });
  computeLiveness(Notes.Result, Flow);
  if (Handle.Crowded)
    Notes.Result.Stretch = stretchOf(Notes.Result, Handle, Flow);
  return std::move(Notes.Result);
}

} // namespace mpilint::rewriter
