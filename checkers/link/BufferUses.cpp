#include "checkers/link/BufferUses.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::link {
namespace {

constexpr size_t MostUses = 16;

struct Summary {
  std::vector<BufferUse> Uses;
  bool Completes = false;
  /// Nothing that it does has been left out.
  bool Whole = false;

  void add(BufferUse Use);
  void endOperations();
};

void Summary::add(BufferUse Use) {
  Use.Late |= Completes;
  if ((!Use.Window && (!Use.Start || Use.Start.number())) ||
      (Use.Late && !Use.Lasts) || Uses.size() == MostUses ||
      any_of(Use.Needs, [](const Route &Each) {
        return !Each || Each.number().value_or(1) <= 0;
      }))
    return;
  erase_if(Use.Needs, [](const Route &Each) { return Each.number(); });
  if (!is_contained(Uses, Use))
    Uses.push_back(std::move(Use));
}

void Summary::endOperations() {
  Completes = true;
  erase_if(Uses, [](const BufferUse &Each) { return Each.Late; });
  for (BufferUse &Each : Uses)
    Each.Lasts = false;
}

BufferUse seenFrom(const OpeningStep &Call, BufferUse Use) {
  for (Route *Each : {&Use.Start, &Use.Window, &Use.Target})
    *Each = Each->given(Call.Arguments);
  for (Route &Each : Use.Needs)
    Each = Each.given(Call.Arguments);
  append_range(Use.Needs, Call.Use.Needs);
  return Use;
}

/// False if the caller's opening ends there.
bool applyCall(const OpeningStep &Call, const Summary &Callee, Summary &Own) {
  auto AddAll = [&](bool Late) {
    for (const BufferUse &Each : Callee.Uses)
      if (Call.Sure && Each.Late == Late)
        Own.add(seenFrom(Call, Each));
  };
  AddAll(/*Late=*/false);
  if (Callee.Completes)
    Own.endOperations();
  AddAll(/*Late=*/true);
  return Callee.Whole;
}

} // namespace

DenseMap<const Function *, std::vector<BufferUse>>
findBufferUses(const Database &Linked) {
  DenseMap<const Function *, Summary> Known;
  for (const Function *Code : Linked.functions()) {
    Summary Own;
    Own.Whole = all_of(Code->Start.Steps,
                       [&](const OpeningStep &Step) {
                         if (Step.Callee) {
                           auto Callee = Known.find(Linked.resolve(
                               Step.Callee, Linked.unitOf(*Code)));
                           return Callee != Known.end() &&
                                  applyCall(Step, Callee->second, Own);
                         }
                         if (Step.Completes)
                           Own.endOperations();
                         else
                           Own.add(Step.Use);
                         return true;
                       }) &&
                Code->Start.Whole;
    if (!Own.Whole)
      Own.endOperations();
    if (Own.Whole || !Own.Uses.empty())
      Known[Code] = std::move(Own);
  }
  DenseMap<const Function *, std::vector<BufferUse>> Found;
  for (auto &[Code, Each] : Known)
    if (!Each.Uses.empty())
      Found[Code] = std::move(Each.Uses);
  return Found;
}

} // namespace mpilint::link
