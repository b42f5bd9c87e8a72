#include "checkers/program/ownership/Declared.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::program::ownership {
namespace {

/// What is promised for each of a declaration's slots.
using Promises = std::map<size_t, Promise>;

/// Without a slot, it covers every handle that it makes sense for.
void promise(Promises &Said, const Declaration &Callee,
             std::optional<size_t> Index, Promise What) {
  for (auto [Each, Slot] : enumerate(Callee.Slots)) {
    bool Fits =
        What == Promise::Creates ? Each == 0 || Slot.Indirect : Each > 0;
    if (Index ? Each == *Index : Slot.Kind && Fits)
      Said[Each] = What;
  }
}

CallEffects effectsOf(const Declaration &Callee, const Promises &Said) {
  static constexpr Action Actions[] = {Action::Creates, Action::Releases,
                                       Action::Adopts, Action::Uses};
  CallEffects Result{.NeedsMpi = Frequency::Sometimes, .Collective = true};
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
    } else if (Index == 0) {
      continue;
    }
    Result.Effects.push_back(One);
  }
  return Result;
}

} // namespace

Summaries declaredEffects(ArrayRef<Unit> Units, const Options &Settings) {
  std::vector<std::pair<GlobPattern, const DeclaredEffect *>> Patterns;
  for (const DeclaredEffect &Each : Settings.Effects)
    if (auto Pattern = expectedToOptional(GlobPattern::create(Each.Function)))
      Patterns.emplace_back(std::move(*Pattern), &Each);

  Summaries Table;
  for (const Unit &Facts : Units) {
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
    }
  }
  return Table;
}

} // namespace mpilint::program::ownership
