#include "rewriter/proof/Trace.h"

#include "checkers/model/Communication.h"
#include "checkers/model/Lifetimes.h"
#include "rewriter/unseen/Alternatives.h"
#include "rewriter/unseen/Conduct.h"

using namespace clang;
using mpilint::link::Frequency;

namespace mpilint::rewriter {

constexpr size_t MaxStatesPerNode = 128;
/// More locks than this are never seen to end.
constexpr uint8_t MaxEpochs = 3;

std::optional<std::vector<const model::Constant *>>
predefinedResults(model::HandleKind Kind, const model::Constant *Only) {
  if (Only)
    return std::vector{Only};
  constexpr size_t MaxNames = 2;
  std::vector<const model::Constant *> All;
  for (const model::Constant &Each : model::allConstants())
    if (Each.Kind == Kind &&
        Each.Class == model::ConstantClass::PredefinedHandle)
      All.push_back(model::findConstant(Each.Name));
  if (All.size() <= MaxNames)
    return All;
  if (model::traitsOf(Kind).ReleasesPredefinedResults)
    return std::vector<const model::Constant *>();
  return std::nullopt;
}

static State holding(const model::Constant *Named, const State &Before) {
  if (Before.Exposed)
    return {.Exposed = true};
  return {.Is = Named ? Holds::Constant : Holds::Foreign, .Named = Named};
}

Trace::Trace(const LeakedPlace &Handle, const Timeline &Line,
             const FlowGraph &Flow, Conditions &Known, std::set<NodeId> Frees)
    : Handle(Handle), Line(Line), Flow(Flow), Terms(Known),
      Frees(std::move(Frees)), Scope(Flow.scopeOf(*Handle.Owner.Root)),
      Null(nullOf(Handle.Kind)) {
  Visits.push_back({Line.Stretch ? Line.Stretch->first : FlowGraph::Entry});
  if (Line.Stretch && Handle.Owner.Steps.empty() &&
      Handle.Owner.Root->isLocalVarDecl() &&
      Handle.Owner.Root->hasLocalStorage())
    Visits[0].Now.Is = Holds::Unset;
  ByNode[Visits[0].At].push_back(0);
  Pending.insert(0);
  // In sweeps, so that most paths have merged before a node is passed on.
  while (!Pending.empty() && Complete)
    for (VisitId Id : Pending.takeVector())
      step(Id);
  markLive();
}

ArrayRef<VisitId> Trace::visitsAt(NodeId Id) const {
  auto Found = ByNode.find(Id);
  if (Found == ByNode.end())
    return {};
  return Found->second;
}

bool Trace::hasLiveCopy(const State &Now, NodeId At) const {
  for (auto [Index, Each] : llvm::drop_begin(llvm::enumerate(Line.Holders)))
    if ((Now.Copies >> Index & 1 || Each.Is == Holder::Counter) &&
        Each.Live.test(At))
      return true;
  return false;
}

void Trace::lose(VisitId Id, const State &Now) {
  // Copies has only those that are read again.
  bool Kept = false;
  for (auto [Index, Each] : llvm::enumerate(Line.Holders))
    Kept |= Now.Copies >> Index & 1 && Each.Is == Holder::Copy;
  Visits[Id].Loses |= Now.owned() && Visits[Id].Now.owned() && !Kept &&
                      !Now.Aside && Now.Created != CreationResult::Doubtful &&
                      Line.Sites[Now.Site].Reported;
}

void Trace::step(VisitId Id) {
  NodeId Here = Visits[Id].At;
  const Node &At = Flow[Here];
  Path First{Visits[Id].Now, Visits[Id].Known, Visits[Id].Now.owned()};
  for (const HiddenText *Code : At.Hidden)
    if (Line.Builds.applies(*Code))
      Terms.forget(*Code, First.Known);
  for (const Edge &Step : At.Out)
    if (Step.Throws || Step.By)
      follow(Id, Step, First);
  if (Line.Builds.isOptional(Here))
    bypass(Id, First);

  if (Frees.contains(Here) && First.Now.owned()) {
    // The guard leaves a predefined result as it is.
    if (auto Kept = predefinedResults(Handle.Kind, First.Now.Named);
        First.Now.MayBePredefined)
      for (const model::Constant *Named : *Kept)
        run(Id, {holding(Named, First.Now), First.Known});
    bool Dangles = Handle.Kind == model::HandleKind::Memory;
    First = {holding(Dangles ? nullptr : Null, First.Now), First.Known};
  }
  run(Id, std::move(First));
}

void Trace::run(VisitId Id, Path First) {
  NodeId Here = Visits[Id].At;
  const Node &At = Flow[Here];
  if (Line.Stretch && Line.Stretch->second == Here)
    return lose(Id, First.Now);
  if (!Flow.isWithin(At.Within, Scope)) {
    lose(Id, First.Now);
    if (Line.Stretch)
      return;
    First = {State(), First.Known};
  }
  noteCall(At, Here, First.Now);
  Terms.evaluate(Here, First.Known);
  Paths Current = {std::move(First)};
  for (const Event &One : Line.at(Here))
    for (Path &Each : std::exchange(Current, {}))
      apply(One, std::move(Each), Id, Current);

  for (Path &Each : Current) {
    if (At.Stops && Each.Now.Mpi == Ended::Finalized)
      lose(Id, Each.Now);
    for (const Edge &Step : At.Out)
      if (!Step.Bypasses)
        follow(Id, Step, Each);
  }
}

/// The way of a build in which the node does nothing, and decides nothing.
void Trace::bypass(VisitId Id, Path Along) {
  NodeId Here = Visits[Id].At;
  const Node &At = Flow[Here];
  Complete &= !At.CannotBeLeftOut;
  if (!Flow.isWithin(At.Within, Scope))
    return;
  Along.Now.Aside = true;
  for (const HiddenText *Code : At.Hidden)
    if (Along.Now.owned() && Line.Builds.applies(*Code))
      Along.Now.Mpi =
          std::max(Along.Now.Mpi, endedBy(Flow.activityOf(*Code).Own));
  for (const Edge &Step : At.Out)
    if (!Step.Throws && !Step.By &&
        (Step.Bypasses || llvm::none_of(At.Out, [](const Edge &Other) {
           return Other.Bypasses;
         })))
      follow(Id, {Step.To}, Along);
}

Ended Trace::endedBy(Risk Found) const {
  switch (Found) {
  case Risk::None:
    return Ended::No;
  case Risk::Library:
    return Ended::ByUnknownCode;
  case Risk::Pointer:
    return Flow.Unit.conduct().onlyMainFinalizes() ? Ended::ByUnknownCode
                                                   : Ended::Maybe;
  case Risk::Finalizes:
    return Ended::Maybe;
  case Risk::EndsSession:
    return Ended::Finalized;
  }
  llvm_unreachable("every risk is covered");
}

/// A collective call on some other communicator may leave ranks out.
bool Trace::gathersRanks(const Node &At, NodeId Id) const {
  if (!At.Call || !At.Call->Effects || !At.Call->Effects->Collective ||
      (At.Call->mpi() && !model::blocksAll(*At.Call->mpi())))
    return false;
  auto HasAllRanks = [&](const Expr *Given) {
    if (!Given || facts::handleKindOf(Given->getType()) !=
                      model::HandleKind::Communicator)
      return false;
    const model::Constant *Named = Flow.Unit.Names.constantOf(*Given);
    return (Named && Named->Name == model::WorldCommunicator) ||
           llvm::any_of(
               Handle.Leaks.front().View.Arguments, [&](const Expr *Own) {
                 return Own && Expr::isSameComparisonOperand(Own, Given);
               });
  };
  return !Line.at(Id).empty() ||
         (At.Call->mpi() && llvm::any_of(At.Call->Arguments, HasAllRanks));
}

void Trace::noteCall(const Node &At, NodeId Id, State &Now) const {
  if (!Now.owned())
    return;
  const link::CallEffects *Effects = At.Call ? At.Call->Effects : nullptr;
  const Activity &Runs = Flow.activityOf(Id);
  // Its own epochs and requests are followed one by one.
  bool OnHandle = At.Call && At.Call->mpi() && !Line.at(Id).empty();
  if (model::releaseSynchronizes(Handle.Kind))
    Now.Parted = (Now.Parted && !gathersRanks(At, Id)) ||
                 ((Runs.PartsRanks || Runs.Own != Risk::None) && !OnHandle);
  // The program itself counts on MPI to be running here.
  if (Now.Mpi <= Ended::Maybe && Effects && (At.Call->mpi() || !Runs.Varies) &&
      (Effects->NeedsMpi == Frequency::Always ||
       (At.Call->mpi() && llvm::any_of(Line.at(Id), [](const Event &One) {
          return One.Does <= Verb::Require && One.Certain;
        }))))
    Now.Mpi = Ended::No;
  Now.Mpi = std::max(Now.Mpi, endedBy(Runs.Own));
  if (Effects && Effects->Finalizes != Frequency::Never)
    Now.Mpi = std::max(Now.Mpi, Effects->Finalizes == Frequency::Always
                                    ? Ended::Finalized
                                    : Ended::Maybe);
  for (const HiddenText *Code : At.Hidden)
    if (Line.Builds.applies(*Code))
      Now.Mpi = std::max(Now.Mpi, endedBy(Flow.activityOf(*Code).Own));
}

/// What happens to the handle through the owner or a copy alike.
void Trace::applyToEither(const Event &One, State &Now) const {
  if (!Now.owned())
    return;
  if (One.Does == Verb::Start)
    Now.Started |= !Now.Epochs;
  else if (One.Does == Verb::OpenEpoch)
    Now.Epochs = std::min<uint8_t>(Now.Epochs + 1, MaxEpochs);
  else if (One.Does == Verb::CloseEpoch && One.Certain && Now.Epochs &&
           Now.Epochs < MaxEpochs)
    --Now.Epochs;
  else if (One.Does == Verb::Complete && One.Certain)
    Now.Started = false;
}

void Trace::applyToCopy(const Event &One, Path &In) const {
  State &Now = In.Now;
  uint32_t Bit = 1U << One.Holder;
  if (Line.Holders[One.Holder].Is == Holder::Operation) {
    bool Active = Now.Operations & Bit;
    if (One.Does == Verb::Start && Now.Copies & Bit)
      Now.Operations |= Bit;
    else if (One.Does == Verb::Complete && One.Certain)
      Now.Operations &= ~Bit;
    // A request that is freed or lost goes on, and nothing says until when.
    else if (Active && One.Does >= Verb::Release && One.Does <= Verb::Write &&
             Line.Holders[One.Holder].Where.isDefinite())
      Now.Started = true;
    return;
  }
  if (One.replaces())
    Now.Copies &= ~Bit;
  else if (Now.Copies & Bit &&
           (One.Does == Verb::Release || One.Does == Verb::Escape ||
            One.Does == Verb::Leave))
    In = {State(), In.Known};
  else if (Now.Copies & Bit)
    applyToEither(One, Now);
}

void Trace::apply(const Event &One, Path In, VisitId Id, Paths &Out) {
  State &Now = In.Now;
  auto Become = [&](State Next) { In = {Next, In.Known}; };
  if (Now.owned() && Line.Sites[Now.Site].Reported && !Doubt &&
      (One.Holder == 0 || Now.Copies >> One.Holder & 1) &&
      (One.Does == Verb::Escape || One.Does >= Verb::Leave) &&
      Line.Doubts.contains(Visits[Id].At))
    Doubt = Visits[Id].At;
  if (One.Does == Verb::Copy || One.Does == Verb::Bind) {
    uint32_t Bit = 1U << One.To;
    if (Now.owned() && (One.Holder == 0 || Now.Copies >> One.Holder & 1)) {
      Now.Copies |= Bit;
      if (Line.Holders[One.To].Is == Holder::Operation && One.Certain)
        Now.Operations |= Bit;
    }
  } else if (One.Holder != 0) {
    applyToCopy(One, In);
  } else if (One.Does == Verb::Use || One.Does == Verb::Require) {
    bool ByMpi = Flow[Visits[Id].At].Call && One.Certain;
    // The program would be wrong already if it got here with no handle.
    if (!Now.owned() && ByMpi && Now.Created != CreationResult::Sure &&
        (Now.Is == Holds::Unset || One.Does == Verb::Require))
      return;
    if (Now.owned() && ByMpi)
      Now.Created = CreationResult::Sure;
    Now.MayBeNull &= One.Does != Verb::Require;
  } else if (One.Does < Verb::Release) {
    applyToEither(One, Now);
  } else if (One.Does == Verb::Release) {
    Become(holding(One.Certain ? Null : nullptr, Now));
  } else if (One.Does == Verb::Escape || One.Does == Verb::Leave) {
    if (Now.owned() || Now.Is == Holds::Unset || !One.Direct ||
        One.Does == Verb::Leave)
      Become(holding(nullptr, Now));
  } else if (One.Does == Verb::Expose) {
    Become({.Exposed = true});
  } else if (One.Does == Verb::Expire || One.Does == Verb::Discard) {
    if (Now.owned())
      Now.Mpi = std::max(Now.Mpi, Ended::Expired);
    else if (One.Does == Verb::Discard)
      Become(holding(nullptr, Now));
  } else {
    if (One.Certain || One.Does == Verb::Create)
      lose(Id, Now);
    if (One.Does == Verb::Create)
      return create(One, In, Out);
    Become(One.Does == Verb::Declare ? State{.Is = Holds::Unset}
                                     : holding(One.Named, Now));
  }
  Out.push_back(std::move(In));
}

void Trace::create(const Event &One, const Path &In, Paths &Out) {
  const Site &From = Line.Sites[One.To];
  const link::Effect &Made = From.Creates.Made;
  if (In.Now.Exposed)
    return Out.push_back(In);
  State Fresh{.Is = Holds::Owned,
              .Named = Made.Predefined,
              .MayBeNull = Made.MayBeNull,
              .MayBePredefined = Made.MayBePredefined,
              .Site = One.To};
  if (std::optional<NodeId> Call = Flow.nodeOf(*From.Creates.Call)) {
    // What it calls after the creation may end MPI.
    Fresh.Mpi = endedBy(Flow.activityOf(*Call).Own);
    for (const HiddenText *Code : Flow[*Call].Hidden)
      Fresh.Mpi = std::max(Fresh.Mpi, endedBy(Flow.activityOf(*Code).Own));
  }
  auto Add = [&](State Now, Bound Status) {
    Out.push_back({Now, In.Known});
    if (From.Checked && Status != Bound())
      Out.back().Known[Terms.resultOf(*From.Creates.Call)] = Status;
  };
  constexpr Bound Zero{Bound::Equal, 0}, Error{Bound::Differs, 0}, Either{};

  bool IsMpi = From.Creates.View.mpi();
  bool Coded = !IsMpi && From.Checked &&
               From.Creates.Call->getType()->isSignedIntegerOrEnumerationType();
  Add(Fresh, IsMpi || Coded ? Zero : Either);
  if (Coded) {
    Fresh.Created = CreationResult::Doubtful;
    Add(Fresh, Error);
  }
  if (!One.Certain && In.Now.owned())
    return Out.push_back(In);
  State Failed = In.Now.owned() ? State() : In.Now;
  Failed.Created = CreationResult::Failure;
  if (From.Checked || !One.Certain)
    Add(Failed, IsMpi ? Error : Either);
}

bool Trace::refine(const Edge &Step, State &Now) const {
  const Expr *Core = Step.Condition->IgnoreParenImpCasts();
  bool Truth = Step.Holds;
  while (const auto *Not = dyn_cast<UnaryOperator>(Core)) {
    if (Not->getOpcode() != UO_LNot)
      return true;
    Core = Not->getSubExpr()->IgnoreParenImpCasts();
    Truth = !Truth;
  }
  const auto *Test = dyn_cast<BinaryOperator>(Core);
  if (!Test || !Test->isEqualityOp() || Handle.Elements)
    return true;
  const Expr *Other = nullptr;
  if (placeOf(*Test->getLHS(), Flow.Unit) == Handle.Owner)
    Other = Test->getRHS();
  else if (placeOf(*Test->getRHS(), Flow.Unit) == Handle.Owner)
    Other = Test->getLHS();
  if (!Other)
    return true;
  bool Equal = Truth == (Test->getOpcode() == BO_EQ);
  const model::Constant *Named = Flow.Unit.Names.constantOf(*Other);
  if (Named && !Flow.Unit.alternatives().isFixed(*Other))
    return true;
  if (!Named)
    return !Equal || !Now.owned() || Now.Copies || Now.MayBeNull ||
           Now.MayBePredefined ||
           model::traitsOf(Handle.Kind).ReleasesPredefinedResults;
  // Two names can stand for one predefined handle.
  if (Now.Is == Holds::Constant)
    return Now.Named == Named ? Equal
                              : !Equal || (Now.Named != Null && Named != Null);
  bool &May = Named == Null ? Now.MayBeNull : Now.MayBePredefined;
  if (Now.owned() && !May)
    return !Equal;
  if (Equal && Now.Is != Holds::Unset)
    Now = holding(Named, Now);
  else if (Named == Null ||
           predefinedResults(Handle.Kind, Now.Named) == std::vector{Named})
    May = false;
  return true;
}

void Trace::follow(VisitId From, const Edge &Step, Path Along) {
  State &Now = Along.Now;
  if (Step.By && !Line.Builds.applies(*Step.By))
    return;
  Now.Aside |=
      Step.Aside || (Now.owned() && Terms.isFailure(Step, Along.Known));
  if (Step.Condition &&
      (!refine(Step, Now) || !Terms.assume(Step, Along.Known)))
    return;
  Terms.trim(Along.Known, Now.owned());
  // A copy that is never read again need not keep states apart.
  for (auto [Index, Each] : llvm::drop_begin(llvm::enumerate(Line.Holders)))
    if (!Each.Live.test(Step.To))
      Now.Copies &= ~(1U << Index);

  auto &Here = ByNode[Step.To];
  auto *Same =
      llvm::find_if(Here, [&](VisitId Id) { return Visits[Id].Now == Now; });
  VisitId To = Same == Here.end() ? Visits.size() : *Same;
  if (To == Visits.size()) {
    Complete &= Here.size() < MaxStatesPerNode;
    Here.push_back(To);
    Visits.push_back({Step.To, Now, std::move(Along.Known)});
    Pending.insert(To);
  } else if (intersect(Visits[To].Known, Along.Known)) {
    Pending.insert(To);
  }
  if (Along.Continues && Now.owned() &&
      !llvm::is_contained(Visits[From].Next, To)) {
    Visits[From].Next.push_back(To);
    Visits[To].Previous.push_back(From);
  }
}

void Trace::markLive() {
  std::vector<VisitId> Reached;
  for (auto [Id, Each] : llvm::enumerate(Visits))
    if (llvm::any_of(Line.at(Each.At), [](const Event &One) {
          // A write that may not happen leaves the handle to be read later.
          return One.Holder == 0 &&
                 (One.reads() || (One.Does == Verb::Write && !One.Certain));
        }))
      Reached.push_back(Id);
  while (!Reached.empty()) {
    Visit &Each = Visits[Reached.back()];
    Reached.pop_back();
    if (!std::exchange(Each.Live, true))
      llvm::append_range(Reached, Each.Previous);
  }
}

} // namespace mpilint::rewriter
