#include "checkers/link/Declared.h"

#include "checkers/link/Forwarding.h"
#include "checkers/link/Outline.h"
#include "checkers/model/Libraries.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::link {
namespace {

/// What is promised for each of a declaration's slots.
using Promises = std::map<size_t, Promise>;

/// Without a slot, it covers every handle that it makes sense for.
void promise(Promises &Said, const Declaration &Callee,
             std::optional<size_t> Index, Promise What) {
  for (auto [Each, Slot] : enumerate(Callee.Slots)) {
    bool Fills = Each == 0 || (Slot.Indirect && !Slot.ReadOnly);
    bool Fits = What == Promise::Creates   ? Fills
                : What == Promise::Borrows ? !Fills
                                           : Each > 0;
    if (Index ? Each == *Index : Slot.Kind && Fits)
      Said[Each] = What;
  }
}

CallEffects effectsOf(const Declaration &Callee, const Promises &Said) {
  static constexpr Action Actions[] = {Action::Creates, Action::Releases,
                                       Action::Adopts, Action::Uses};
  CallEffects Result{.NeedsMpi = Frequency::Sometimes,
                     .Collective = true,
                     .Synchronizes = true};
  for (auto [Index, Slot] : enumerate(Callee.Slots)) {
    Effect One{.On = {static_cast<int>(Index) - 1, Slot.Indirect && Slot.Kind},
               .Kind = Slot.Kind,
               .MayBeCommitted = true};
    if (auto Entry = Said.find(Index); Entry != Said.end()) {
      One.Does = Actions[static_cast<unsigned>(Entry->second)];
    } else if (Index > 0 && (Slot.Indirect || !Slot.Kind)) {
      // Nothing was said of it, and it may lead to other handles.
      One.Does = Action::Adopts;
      One.Always = false;
      if (Slot.Kind && !Slot.ReadOnly)
        Result.Effects.push_back(
            {.Does = Action::Writes, .On = One.On, .Always = false});
    } else if (Index == 0) {
      continue;
    }
    Result.Effects.push_back(One);
  }
  return Result;
}

/// The parameters of unseen functions that fill a variable which nothing else
/// fills, where some caller then releases it, and those that get an array of
/// handles of which some caller then releases one.
class Factories {
public:
  explicit Factories(const Database &Linked) : Linked(Linked) {
    for (const Function *In : Linked.functions())
      for (const Block &Part : In->Blocks)
        for (const Stmt &Call : Part.Statements)
          if (Call.Kind == StmtKind::Call && Call.From == Origin::Program)
            note(*In, Call);
  }

  bool contains(Symbol Callee, size_t Argument) const {
    return Released.contains({Callee, Argument}) &&
           !AlsoFilled.contains({Callee, Argument});
  }

  bool onlyReads(Symbol Callee, size_t Argument) const {
    return Lent.contains({Callee, Argument});
  }

private:
  void note(const Function &In, const Stmt &Call) {
    const Declaration *Callee = Linked.findDeclaration(In.calleeOf(Call));
    if (!Callee)
      return;
    for (auto [Index, Slot, Given] : enumerate(
             ArrayRef(Callee->Slots)
                 .drop_front()
                 .take_front(Call.Arguments.size()),
             ArrayRef(Call.Arguments).take_front(Callee->Slots.size() - 1)))
      if (Slot.Kind && Slot.Indirect && !Slot.ReadOnly &&
          !Linked.resolve(Callee->Id, Linked.unitOf(In)))
        noteVariable(In, Call, Index, In[Given.Value]);
  }

  void noteVariable(const Function &In, const Stmt &Call, size_t Index,
                    const Expr &Variable) {
    std::pair Key(In.calleeOf(Call), Index);
    auto IsIt = [&](ExprId Id) {
      return In[Id].Kind == ExprKind::Local && In[Id].Value == Variable.Value;
    };
    if (forwarded(In, Call, Index))
      return;
    if (Variable.Kind != ExprKind::Local || Variable.Value < In.ParameterCount)
      return (void)AlsoFilled.insert(Key);
    for (const Block &Part : In.Blocks)
      for (const Stmt &Step : Part.Statements) {
        if (IsIt(Step.Target) && In[Step.Value].Kind != ExprKind::Constant)
          AlsoFilled.insert(Key);
        if (const Expr &Element = In[Step.Target], &Stored = In[Step.Value];
            Step.Assigns && Element.Kind == ExprKind::Index &&
            IsIt(Element.Left) && Stored.Kind == ExprKind::Load) {
          AlsoFilled.insert(Key);
          if (isReleasedAfter(In, Call, In[Stored.Left]))
            Lent.insert(Key);
        }
        const model::Call *Mpi = Linked.namedTargetsOf(In, Step).Mpi;
        for (auto [Other, Given] : enumerate(Step.Arguments)) {
          if (!IsIt(Given.Value) || In.calleeOf(Step) == Key.first)
            continue;
          model::Role Use = Mpi && Other < Mpi->Parameters.size()
                                ? Mpi->Parameters[Other].Use
                                : model::Role::Escapes;
          if (Use != model::Role::Commits)
            (Use == model::Role::Releases ? Released : AlsoFilled).insert(Key);
        }
      }
  }

  /// Every way on from the call to a return releases the variable.
  bool isReleasedAfter(const Function &In, const Stmt &Call,
                       const Expr &Variable) const {
    auto Releases = [&](const Stmt &Step) {
      const model::Call *Mpi = Linked.namedTargetsOf(In, Step).Mpi;
      std::optional<unsigned> Index =
          Mpi ? Mpi->find(model::Role::Releases) : std::nullopt;
      if (!Index || *Index >= Step.Arguments.size())
        return false;
      const Expr &Given = In[Step.Arguments[*Index].Value];
      return Given.Kind == ExprKind::Local && Given.Value == Variable.Value;
    };
    if (Variable.Kind != ExprKind::Local)
      return false;
    auto [Start, Position] = locate(In, Call);
    if (any_of(drop_begin(In.Blocks[Start].Statements, Position), Releases))
      return true;
    BitVector Keeping(In.Blocks.size());
    for (auto [Id, Part] : enumerate(In.Blocks))
      Keeping[Id] = Id == Start || none_of(Part.Statements, Releases);
    return !Keeping.all() && !reaches(In, Start, NoBlock, Keeping);
  }

  const Database &Linked;
  DenseSet<std::pair<Symbol, size_t>> Released, AlsoFilled, Lent;
};

/// None if the function has nothing to do with handles.
std::optional<CallEffects> usualEffectsOf(const Declaration &Callee,
                                          const Factories *Filling) {
  std::optional<model::LibraryFunction> Listed =
      model::findLibraryFunction(Callee.Name.text());
  // An object may well adopt what its methods are given.
  if ((!Listed && (!Filling || Callee.Method)) ||
      none_of(drop_begin(Callee.Slots), [](auto &Slot) { return Slot.Kind; }))
    return std::nullopt;
  using model::Pointees;
  Promises Said;
  promise(Said, Callee, std::nullopt, Promise::Borrows);
  for (auto [Index, Slot] : enumerate(Callee.Slots)) {
    if (Index == 0 || !Slot.Kind || !Slot.Indirect || Slot.ReadOnly)
      continue;
    if (Listed ? Listed->Handles == Pointees::Created
               : Filling->contains(Callee.Id, Index - 1))
      Said[Index] = Promise::Creates;
    else if (Listed ? Listed->Handles == Pointees::Borrowed
                    : Filling->onlyReads(Callee.Id, Index - 1))
      Said[Index] = Promise::Borrows;
  }
  CallEffects Result = effectsOf(Callee, Said);
  for (Effect &One : Result.Effects) {
    // Nothing says that it looks at them, or that it makes one every time.
    One.Always &= One.Does == Action::Creates;
    One.Array = One.Does == Action::Uses && One.On.Depth > 0;
  }
  Result.ByConvention = true;
  Result.TouchesAnything = !Listed;
  return Result;
}

} // namespace

Summaries declaredEffects(const Database &Linked, const Options &Settings) {
  std::optional<Factories> Filling;
  if (Linked.view() == View::Whole && Linked.hasExecutable())
    Filling.emplace(Linked);
  std::vector<std::pair<GlobPattern, const DeclaredEffect *>> Patterns;
  for (const DeclaredEffect &Each : Settings.Effects)
    if (auto Pattern = expectedToOptional(GlobPattern::create(Each.Function)))
      Patterns.emplace_back(std::move(*Pattern), &Each);

  Summaries Table;
  for (const Unit &Facts : Linked.units()) {
    DenseMap<Symbol, SmallVector<const Annotation *>> Annotations;
    for (const Annotation &Each : Facts.Annotations)
      Annotations[Each.Function].push_back(&Each);
    for (const Declaration &Callee : Facts.Declarations) {
      Promises Said;
      bool Described = false;
      for (const Annotation *Each : Annotations.lookup(Callee.Id))
        if (auto What =
                StringSwitch<std::optional<Promise>>(Each->Effect.text())
                    .Case("creates", Promise::Creates)
                    .Case("releases", Promise::Releases)
                    .Case("adopts", Promise::Adopts)
                    .Case("borrows", Promise::Borrows)
                    .Default(std::nullopt)) {
          Described = true;
          promise(Said, Callee,
                  Each->Parameter < 0
                      ? std::nullopt
                      : std::optional<size_t>(Each->Parameter + 1),
                  *What);
        }
      for (const auto &[Pattern, Each] : Patterns)
        if (Pattern.match(Callee.Name.text())) {
          Described = true;
          std::optional<size_t> Index = Each->Parameter;
          if (Index && *Index > 0)
            *Index += Callee.Method;
          promise(Said, Callee, Index, Each->Effect);
        }
      if (Described)
        Table.add(Callee.Id, effectsOf(Callee, Said));
      else if (!Table.effectsOf(Callee.Id) && !Linked.isDefined(Callee.Id))
        if (auto Usual = usualEffectsOf(Callee, Filling ? &*Filling : nullptr))
          Table.add(Callee.Id, std::move(*Usual));
    }
  }
  return Table;
}

} // namespace mpilint::link
