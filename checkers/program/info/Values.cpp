#include "checkers/program/info/Values.h"

namespace mpilint::program::info {

bool Values::add(Atom New) {
  for (Atom &Old : Atoms) {
    if (Old == New)
      return false;
    if (Old.Kind != New.Kind)
      continue;
    if (New.is(AtomKind::Integer))
      return add(Atom());
    if (New.is(AtomKind::Pointer) && Old.Id == New.Id)
      return std::exchange(Old.Value, AnyOffset) != AnyOffset;
  }
  Atoms.push_back(New);
  return true;
}

bool Values::add(const Values &Other) {
  bool Changed = false;
  for (Atom New : Other)
    Changed |= add(New);
  return Changed;
}

std::optional<int64_t> Values::integer() const {
  if (only() && only()->is(AtomKind::Integer))
    return only()->Value;
  return std::nullopt;
}

bool Values::has(AtomKind Kind) const {
  return llvm::any_of(Atoms, [&](const Atom &One) { return One.is(Kind); });
}

Values Values::links() const {
  Values Result = *this;
  llvm::erase_if(Result.Atoms, [](const Atom &One) { return !One.isLink(); });
  return Result;
}

Values Values::unknowns() const {
  Values Result = *this;
  llvm::erase_if(Result.Atoms,
                 [](const Atom &One) { return !One.isUnknown(); });
  return Result;
}

} // namespace mpilint::program::info
