// Makes one state of memory out of those that two paths bring.

#include "checkers/engine/Memory.h"

namespace mpilint::engine {

/// Place tells the values of one junction apart.
bool Memory::choose(Value &Into, const Value &New, int64_t Place,
                    const Junction &At) {
  if (New.empty() || Into == New)
    return false;
  if (Into.empty()) {
    Into = New;
    return true;
  }
  TermId Old = Into.Term;
  bool WasUnknown = Into.mayBeUnknown();
  bool Grew = merge(Into, New);
  if (At.Widens && Grew && llvm::count_if(Into, [](const Atom &One) {
                             return One.Is == Kind::Integer;
                           }) > 1)
    Into.add(Atom::unknown());
  if (!Grew && (Old == New.Term || Into.isConstant())) {
    Into.Term = Old;
    return false;
  }
  Into.Term = Names->add({.Is = TermKind::Choice,
                          .Number = Place,
                          .Path = At.Path,
                          .Block = At.Block});
  if (Old || WasUnknown)
    Names->addInput(Into.Term, Old);
  if (New.Term || New.mayBeUnknown())
    Names->addInput(Into.Term, New.Term);
  return Grew || Old != Into.Term;
}

bool Memory::joinContents(Contents &Into, const Contents &Other, ObjectId Id,
                          const Junction &At) {
  auto Unwritten = [&](const Contents &In, const Cell &Part) {
    return In.Source ? unwritten(In, Part.Offset, Part.Field) : In.Fill;
  };
  auto PlaceOf = [&](int64_t Offset) {
    return int64_t(uint64_t(Id) << 32 ^ uint64_t(Offset));
  };

  // Each of Into's cells comes to lie within one of Other's, or in a gap.
  size_t CellsBefore = Into.Cells.size();
  for (const Cell &Part : Other.Cells) {
    size_t Index = splitAt(Into, Part.Offset);
    splitAt(Into, Part.end());
    for (int64_t From = Part.Offset; From < Part.end();
         From = Into.Cells[Index++].end()) {
      int64_t Next = Index < Into.Cells.size()
                         ? std::min(Into.Cells[Index].Offset, Part.end())
                         : Part.end();
      if (From == Next)
        continue;
      Cell Gap{From,
               Next - From,
               {},
               Part.Field,
               Part.Spread || Next - From != Part.Size};
      Gap.Holds = Unwritten(Into, Gap);
      Into.Cells.insert(Into.Cells.begin() + Index, std::move(Gap));
    }
  }
  bool Grew = Into.Cells.size() != CellsBefore;
  const Cell *Theirs = Other.Cells.begin();
  for (Cell &Own : Into.Cells) {
    while (Theirs != Other.Cells.end() && Theirs->end() <= Own.Offset)
      ++Theirs;
    bool Covered = Theirs != Other.Cells.end() && Theirs->Offset <= Own.Offset;
    Value New = Covered ? Theirs->Holds : Unwritten(Other, Own);
    if (Covered && Theirs->Size != Own.Size && !Theirs->isUniform())
      New.add(Atom::unknown());
    if (Covered && Theirs->Size == Own.Size && Own.Size <= WidestScalar)
      Own.Spread &= Theirs->Spread;
    Grew |= choose(Own.Holds, New, PlaceOf(Own.Offset), At);
  }
  Work += 4 * Into.Cells.size();

  Grew |= merge(Into.Fill, Other.Fill);
  Grew |= Other.Several && !std::exchange(Into.Several, true);
  if (!Into.Source && Other.Source) {
    Into.Source = Other.Source;
    Grew = true;
  }
  if (Into.Version != Other.Version) {
    TermId Either = Names->add({.Is = TermKind::Choice,
                                .Number = PlaceOf(-1),
                                .Path = At.Path,
                                .Block = At.Block});
    Grew |= std::exchange(Into.Version, Either) != Either;
  }
  for (const Construction &Each : Other.Constructions)
    if (!llvm::is_contained(Into.Constructions, Each)) {
      Into.Constructions.push_back(Each);
      Grew = true;
    }
  return Grew;
}

void Memory::rebase(State &Into, const State &Old, const State &New) {
  auto PageOf = [](const State &In, size_t Index) {
    return Index < In.Pages.size() ? In.Pages[Index].get() : nullptr;
  };
  Into.Pages.resize(std::max(Into.Pages.size(), New.Pages.size()));
  for (size_t Index = 0; Index < Into.Pages.size(); ++Index) {
    Page *Before = PageOf(Old, Index), *After = PageOf(New, Index);
    if (Before == After)
      continue;
    if (Into.Pages[Index] == Before) {
      Into.Pages[Index] = After;
      continue;
    }
    for (ObjectId Id = Index * PageSize; Id < (Index + 1) * PageSize; ++Id)
      if (const Object *Own = find(Into, Id);
          Own == find(Old, Id) && Own != find(New, Id))
        slot(Into, Id) = After ? After->Objects[Id % PageSize] : nullptr;
  }
}

bool Memory::join(State &Into, const State &Other, const Junction &At) {
  assert(Names && "only a trace joins states");
  bool Grew = false;
  size_t Pages = std::max(Into.Pages.size(), Other.Pages.size());
  Into.Pages.resize(Pages);
  Work += Pages;
  for (size_t Index = 0; Index < Pages; ++Index) {
    if (Into.Pages[Index] ==
        (Index < Other.Pages.size() ? Other.Pages[Index].get() : nullptr))
      continue;
    for (ObjectId Id = Index * PageSize; Id < (Index + 1) * PageSize; ++Id) {
      const Object *Own = find(Into, Id), *Theirs = find(Other, Id);
      if (Own == Theirs)
        continue;
      // A path on which the object does not exist says nothing of it.
      if ((!Own || !Theirs) && !Published[Id]) {
        if (Theirs)
          slot(Into, Id) = Other.Pages[Index]->Objects[Id % PageSize];
        Grew |= Theirs != nullptr;
        continue;
      }
      const Contents &Old = Own ? *Own : blank(Id);
      const Contents &New = Theirs ? *Theirs : blank(Id);
      if (Old == New)
        continue;
      auto Joined = llvm::makeIntrusiveRefCnt<Object>(Old);
      if (joinContents(*Joined, New, Id, At)) {
        slot(Into, Id) = std::move(Joined);
        Grew = true;
      }
    }
  }
  return Grew;
}

} // namespace mpilint::engine
