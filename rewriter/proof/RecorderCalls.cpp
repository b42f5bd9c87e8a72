// What becomes of a handle that is an argument. A summary says what a callee
// does with it, and the callee's own text must confirm that there is no more.

#include "checkers/model/Lifetimes.h"
#include "rewriter/proof/Recorder.h"
#include "rewriter/unseen/Conduct.h"
#include "rewriter/unseen/HiddenCode.h"

using namespace clang;
using mpilint::link::Action;
using mpilint::model::HandleKind;

namespace mpilint::rewriter {

static std::string nameOf(const CallView &Call) {
  if (!Call.Callee)
    return "a call whose target is not certain";
  return "'" + Call.Callee->getNameAsString() + "'";
}

/// Inner is the holder, if the argument is a record around it.
void Recorder::pass(const Access &One, const CallView &Call, bool Exact,
                    const Place *Inner) {
  bool ByAddress = One.As.Depth == 1;
  auto Add = [&](Verb Does, bool Certain = true) {
    add(One.At, {Does, Current, Certain, Exact && !ByAddress});
  };
  if (Call.From == facts::Origin::Inert)
    return passToLibrary(One, Call, Exact);
  if (!Call.Effects) {
    Result.Doubts.try_emplace(One.At, nameOf(Call) + " may keep or free '" +
                                          Handle.Name + "'");
    return Add(ByAddress ? Verb::Expose : Verb::Escape);
  }
  if (Inner && mayTouch(*Call.Effects, *Inner))
    Add(Verb::Escape);

  bool Described = false;
  for (const link::Effect &Each : Call.effects()) {
    if (Each.Does == Action::Copies && Each.To == One.As)
      Add(Verb::Write, Exact && Each.Always);
    if (Each.On.Argument != One.As.Argument)
      continue;
    Described = true;
    if (Each.On == One.As && !Inner)
      apply(Each, One, Call, Exact);
    else if (Each.Does == Action::Uses)
      Add(Verb::Use);
    else
      Add(Each.On.Depth < One.As.Depth ? Verb::Expose : Verb::Escape);
  }
  // MPI fills a pointer to a window's memory, and may copy any other buffer.
  bool Filled = Result.Holders[Current].InWindow && Call.mpi() &&
                model::givesWindowMemory(*Call.mpi());
  if (!Described)
    Add(ByAddress && Call.mpi() && !Filled ? Verb::Escape : Verb::Use);
  if (Call.From == facts::Origin::Program)
    passToProject(One, Call);
  if (Call.mpi())
    passToMpi(One, Call, Exact);
}

void Recorder::passToLibrary(const Access &One, const CallView &Call,
                             bool Exact) {
  const auto *Whole = cast<Expr>(Flow[One.At].Evaluates);
  bool Borrows = Call.keepsNoPointer() &&
                 !(Whole->getType()->isPointerType() && isUsed(*Whole));
  std::string Why = nameOf(Call) + " may keep, or give back, a pointer to '" +
                    Handle.Name + "'";
  if (One.As.Depth == 1)
    doubt(One.At, Borrows ? Verb::Escape : Verb::Expose, Why);
  else if (holdsMemory() && !Borrows)
    doubt(One.At, Verb::Escape, Why);
  else
    add(One.At, {Verb::Use, Current, /*Certain=*/false, Exact});
}

bool Recorder::mayTouch(const link::CallEffects &Effects,
                        const Place &Where) const {
  const FieldDecl *Field = Where.Steps.back().Field;
  return Effects.TouchesAnything || !Field ||
         llvm::is_contained(Effects.Touches, Unit.Names.symbolOf(*Field));
}

/// Whether an array of requests, with its count before it, has the holder.
bool Recorder::isSurelyAmong(const Access &One, const CallView &Call) const {
  const Place &Mine = Result.Holders[Current].Where;
  if (Mine.Steps.empty() || One.Where.Steps.empty() || !One.Spreads ||
      !Call.mpi() || One.As.Argument == 0)
    return false;
  std::optional<int64_t> First = One.Where.Steps.back().Index,
                         Index = Mine.Steps.back().Index;
  const Expr &Count = *Call.Arguments[One.As.Argument - 1];
  std::optional<llvm::APSInt> Number =
      Count.getIntegerConstantExpr(Unit.Context);
  return First && Index && Number && Unit.alternatives().isFixed(Count) &&
         *First <= *Index && *Index < *First + Number->getExtValue();
}

void Recorder::apply(const link::Effect &Each, const Access &One,
                     const CallView &Call, bool Exact) {
  auto Add = [&](Verb Does, bool Certain = true) {
    add(One.At, {Does, Current, Certain, Exact});
  };
  // A summary knows only this configuration.
  auto IsSure = [&] {
    return Each.Always &&
           (Call.From == facts::Origin::Mpi || !Flow.activityOf(One.At).Varies);
  };
  switch (Each.Does) {
  case Action::Creates:
    if (const auto *Plain = dyn_cast<CallExpr>(Flow[One.At].Evaluates);
        Plain && Exact && Current == 0 && Each.Kind == Handle.Kind)
      return create(One.At, {Plain, Call, Each}, /*Direct=*/true);
    if (Current == 0 && Handle.Elements && Each.Kind == Handle.Kind) {
      Site Maker{{cast<CallExpr>(Flow[One.At].Evaluates), Call, Each}};
      if (std::string Why = checkMaker(Maker); !Why.empty())
        Refusal = Why;
      Result.Sites.push_back(Maker);
    }
    [[fallthrough]];
  case Action::Writes:
    return Add(Verb::Write, Exact && IsSure());
  case Action::Uses:
    // A call with two communicators may ignore one.
    return Add(Exact && Each.Kind == HandleKind::Communicator && Call.mpi() &&
                       llvm::count_if(Call.effects(),
                                      [&](const link::Effect &Other) {
                                        return Other.Kind == Each.Kind &&
                                               Other.Does == Each.Does;
                                      }) == 1
                   ? Verb::Require
                   : Verb::Use);
  case Action::Commits:
    return Add(Exact && IsSure() ? Verb::Require : Verb::Use);
  case Action::Starts:
    return Add(Verb::Start);
  case Action::Completes: {
    bool Indefinite = !Result.Holders[Current].Where.isDefinite();
    if (Indefinite)
      Result.Judgement = "it is not certain that every request is completed";
    return Add(Verb::Complete,
               IsSure() && (Exact || Indefinite || isSurelyAmong(One, Call)));
  }
  case Action::Releases:
    // A window's end completes what used the memory.
    if (Each.Kind != HandleKind::Request && Current != 0 &&
        Result.Holders[Current].Is == Holder::Operation)
      return Add(Verb::Complete, Exact && IsSure());
    // Only MPI's own free is sure to leave the null handle behind.
    return Add(Verb::Release, Exact && Call.mpi() && One.As.Depth == 1);
  case Action::Adopts:
  case Action::Copies:
    Result.Doubts.try_emplace(One.At, nameOf(Call) + " may keep or free '" +
                                          Handle.Name + "'");
    return Add(One.As.Depth == 1 && Each.Does == Action::Adopts ? Verb::Expose
                                                                : Verb::Escape);
  }
}

void Recorder::passToProject(const Access &One, const CallView &Call) {
  bool ByAddress = One.As.Depth == 1;
  unsigned Bits = Flow.fateOf(*Call.Callee, One.As.Argument).Bits;
  auto Has = [&](Action Does) {
    return llvm::any_of(Call.effects(), [&](const link::Effect &Each) {
      return Each.Does == Does && Each.On == One.As;
    });
  };
  std::string Name = nameOf(Call), Mine = "'" + Handle.Name + "'";
  if (Bits & Fate::Kept)
    doubt(One.At, ByAddress ? Verb::Expose : Verb::Escape,
          Name + " may keep " + Mine);
  else if (ByAddress && Bits & Fate::ContentKept)
    doubt(One.At, Verb::Leave, Name + " may keep " + Mine);
  if (Bits & (Fate::Kept | Fate::ContentKept))
    add(One.At, {Verb::Use, Current, /*Certain=*/false});
  if (holdsMemory() && !ByAddress && !(Bits & Fate::Released))
    return;
  if (Bits & Fate::Attributed)
    doubt(One.At, Verb::Leave,
          "freeing " + Mine + " runs the callbacks of its attributes");
  if (Bits & Fate::Released && !Has(Action::Releases) && !Has(Action::Creates))
    doubt(One.At, Verb::Escape, Name + " may free " + Mine);
  if (Bits & Fate::Varies && (ByAddress || Has(Action::Releases)))
    doubt(One.At, Verb::Leave,
          "what " + Name + " does with " + Mine +
              " depends on the configuration");
  // What it overwrites is no longer known.
  if (ByAddress && Bits & Fate::Foreign && !Has(Action::Creates) &&
      !Has(Action::Releases) &&
      One.Where.Steps.size() == Result.Holders[Current].Where.Steps.size())
    add(One.At, {Verb::Write, Current, /*Certain=*/false});
  if (Call.mpi())
    return;
  if (Bits & Fate::OpensEpoch)
    doubt(One.At, Verb::Leave, Name + " may leave " + Mine + " locked");
  if (Bits & Fate::Started && !Has(Action::Starts))
    add(One.At, {Verb::Start, Current});
}

/// What else lives or dies with the handle, as a result of the call.
void Recorder::passToMpi(const Access &One, const CallView &Call, bool Exact) {
  const model::Call &Mpi = *Call.mpi();
  const link::Effect *Pending = Call.pendingOn();
  std::string Mine = "'" + Handle.Name + "'";
  if (Result.Holders[Current].Is != Holder::Copy)
    return;
  if (holdsMemory()) {
    if (model::revealsAddress(Mpi))
      doubt(One.At, Verb::Escape, "MPI may reach " + Mine + " by its address");
    else if (Pending && One.As.Depth == 0 &&
             !(Handle.Kind == HandleKind::Window &&
               Pending->Kind == HandleKind::Window))
      bind(One.At, Call.argumentOf(*Pending), Holder::Operation,
           !Pending->Persistent);
    return;
  }
  if (Mpi.find(model::Role::Escapes) && Handle.Kind != HandleKind::Keyval &&
      !Mpi.find(model::Role::Creates))
    doubt(One.At, Verb::Escape,
          "freeing " + Mine + " runs the callbacks of its attributes");
  if (!model::releaseSynchronizes(Handle.Kind))
    return;

  constexpr Verb Verbs[] = {Verb::Use, Verb::OpenEpoch, Verb::CloseEpoch,
                            Verb::Start, Verb::Complete};
  if (model::EpochStep Step = model::epochStepOf(Mpi);
      Step != model::EpochStep::None)
    add(One.At, {Verbs[static_cast<size_t>(Step)], Current,
                 Exact || Handle.Elements.has_value()});
  if (Pending && Pending->Kind == HandleKind::Request)
    bind(One.At, Call.argumentOf(*Pending), Holder::Operation);
  if (Handle.Kind == HandleKind::Session && sharesLifetime(Mpi, Handle.Kind))
    doubt(One.At, Verb::Escape, "what comes from " + Mine + " ends with it");
  if (Handle.Kind != HandleKind::Window)
    return;
  for (auto [Parameter, Argument] : llvm::zip(Mpi.Parameters, Call.Arguments)) {
    QualType Type = Argument->IgnoreParenCasts()->getType();
    if (Parameter.Kind)
      continue;
    if (model::givesWindowMemory(Mpi) && Type->isPointerType() &&
        !Type->getPointeeType()->isArithmeticType())
      bind(One.At, Argument, Holder::Copy);
    else if (const VarDecl *Buffer = variableOf(Argument);
             Buffer && Type->isPointerType())
      for (NodeId Id : Flow.deallocations())
        if (deallocatedBy(Flow[Id]) == Buffer)
          add(Id, {Verb::Expire});
  }
}

std::string Recorder::checkMaker(Site &Maker) {
  const CallView &Call = Maker.Creates.View;
  link::Effect &Made = Maker.Creates.Made;
  std::optional<NodeId> At = Flow.nodeOf(*Maker.Creates.Call);
  if (!At || !Flow[*At].Call->Effects)
    return "another instantiation or configuration may not create '" +
           Handle.Name + "'";
  Fate Found;
  if (Call.From == facts::Origin::Mpi)
    Found.giveToMpi(*Call.mpi(), Made.On.Argument, 0, /*Fills=*/true, Unit);
  else
    Found = Flow.fateOf(*Call.Callee, Made.On.Argument);
  Maker.Stubbed = Found.Bits & Fate::Stubbed ||
                  (Call.From == facts::Origin::Mpi &&
                   Unit.alternatives().replacesMpiAt(
                       *Call.Callee, Maker.Creates.Call->getBeginLoc()));
  if (Found.Bits & Fate::Attributed ||
      (Found.Bits & Fate::Inherits && Unit.conduct().copiesAttributes()))
    return "freeing '" + Handle.Name + "' runs the callbacks of its attributes";
  if (Call.From == facts::Origin::Mpi)
    return {};
  if (Found.Bits & Fate::Varies)
    return "what " + nameOf(Call) + " gives depends on the configuration";
  if (Found.Bits & (Fate::Kept | Fate::ContentKept))
    return nameOf(Call) + " may keep the handle that it gives";
  if (Found.Bits & (Fate::Foreign | Fate::Started | Fate::OpensEpoch) ||
      (Found.Bits & Fate::Released && Handle.Kind == HandleKind::Memory))
    return nameOf(Call) + " may give a handle that must not be freed";
  for (const model::Constant *Named : Found.Constants)
    if (Named->Class == model::ConstantClass::NullHandle)
      Made.MayBeNull = true;
    else if (!Made.MayBePredefined ||
             (Made.Predefined && Made.Predefined != Named))
      return nameOf(Call) + " may give a handle that must not be freed";
  Made.MayBeNull |= (Found.Bits & Fate::Released) != 0;
  return {};
}

} // namespace mpilint::rewriter
