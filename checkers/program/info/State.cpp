#include "checkers/program/info/State.h"

namespace mpilint::program::info {
namespace {

/// What is left of a value when only some of its bytes are.
Values partOf(const Values &Whole) {
  Values Part;
  for (Atom One : Whole) {
    bool Survives = One.isUnknown() || One.isLink() || One == Atom::integer(0);
    Part.add(Survives ? One : Atom());
  }
  return Part;
}

bool overlaps(const Cell &Old, int64_t Offset, int64_t Size) {
  return Old.Offset != AnyOffset && Old.Offset < Offset + Size &&
         Offset < Old.Offset + Old.Size;
}

bool holdsString(const Values &Held) {
  return Held.has(AtomKind::String) || Held.has(AtomKind::Text);
}

/// What a cell adds to an element whose index is not known. Its strings do not
/// count, for a table may mix keys and values.
Values asElement(const Cell &Old, int64_t Size) {
  Values Result = Old.Holds.links();
  if (Old.Size == Size)
    Result.add(Old.Holds.unknowns());
  if (holdsString(Old.Holds))
    Result.add(Atom::named(AtomKind::FromTable));
  return Result;
}

} // namespace

bool Bytes::add(const Cell &New) {
  if (New.Holds.empty())
    return false;
  for (Cell &Old : Cells)
    if (Old.Offset == New.Offset && Old.Size == New.Size)
      return Old.Holds.add(New.Holds);
  Cells.push_back(New);
  return true;
}

Bytes Bytes::read(int64_t Offset, int64_t Size) const {
  Bytes Result;
  for (const Cell &Old : Cells) {
    if (Offset == AnyOffset || Old.Offset == AnyOffset) {
      Result.add({0, Size, asElement(Old, Size)});
    } else if (overlaps(Old, Offset, Size)) {
      int64_t Start = std::max(Old.Offset, Offset);
      int64_t Length = std::min(Old.Offset + Old.Size, Offset + Size) - Start;
      bool Whole = Length == Old.Size ||
                   (Start == Old.Offset && Old.Holds.has(AtomKind::Text));
      Result.add(
          {Start - Offset, Length, Whole ? Old.Holds : partOf(Old.Holds)});
    }
  }
  return Result;
}

void Bytes::write(int64_t Offset, int64_t Size, const Bytes &New,
                  bool Replaces) {
  if (Offset == AnyOffset) {
    Values Kept;
    for (Atom One : New.flatten())
      if (One.isLink() || (One.isUnknown() && !One.is(AtomKind::Unknown)))
        Kept.add(One);
    for (Cell &Old : Cells)
      if (Old.Holds.links().empty() &&
          (Old.Size == Size || Size > 8 || Old.Holds.has(AtomKind::Text)))
        Old.Holds.add(Atom());
    add({AnyOffset, Size, Kept});
    return;
  }

  if (Replaces)
    for (Cell &Old : std::exchange(Cells, {})) {
      if (!overlaps(Old, Offset, Size)) {
        Cells.push_back(std::move(Old));
        continue;
      }
      int64_t End = Offset + Size, OldEnd = Old.Offset + Old.Size;
      if (Old.Offset < Offset)
        Cells.push_back({Old.Offset, Offset - Old.Offset, partOf(Old.Holds)});
      if (End < OldEnd)
        Cells.push_back({End, OldEnd - End, partOf(Old.Holds)});
    }
  for (const Cell &Part : New.Cells)
    add({Offset + Part.Offset, Part.Size, Part.Holds});
}

void Bytes::overwrite(int64_t Offset, bool WholeRecord) {
  bool Anywhere = Offset == AnyOffset;
  for (Cell &Old : Cells) {
    bool Hit = !Anywhere && overlaps(Old, Offset, 1);
    bool Plain = Old.Holds.has(AtomKind::Integer) ||
                 ((WholeRecord || Anywhere) && holdsString(Old.Holds));
    if (Hit || (Plain && Old.Offset >= Offset))
      Old.Holds.add(Atom());
  }
  if (!Anywhere)
    add({Offset, 1, Atom()});
}

void Bytes::forgetString(facts::Symbol Text) {
  for (Cell &Old : Cells)
    if (llvm::any_of(Old.Holds, [&](const Atom &One) {
          return One.is(AtomKind::String) && One.Name == Text;
        }))
      Old.Holds.add(Atom());
}

bool Bytes::join(const Bytes &Other) {
  bool Changed = false;
  for (const Cell &New : Other.Cells)
    Changed |= add(New);
  return Changed;
}

Values Bytes::flatten() const {
  Values Result;
  for (const Cell &Part : Cells)
    Result.add(Part.Holds);
  return Result;
}

bool State::join(const State &Other) {
  bool Changed = false;
  auto JoinCommon = [&](auto &Old, const auto &New) {
    Changed |= Old.SharedWith.add(New.SharedWith);
    Changed |= New.Several && !std::exchange(Old.Several, true);
  };
  for (const auto &[Id, New] : Other.Regions) {
    auto [Old, Added] = Regions.try_emplace(Id);
    Changed |= Old->second.Contents.join(New.Contents) || Added;
    JoinCommon(Old->second, New);
  }
  for (const auto &[Id, New] : Other.Infos) {
    auto [Entry, Added] = Infos.try_emplace(Id);
    InfoObject &Old = Entry->second;
    size_t Before = Old.Hints.size();
    Old.Hints.insert(New.Hints.begin(), New.Hints.end());
    Changed |= Added || Old.Hints.size() != Before;
    JoinCommon(Old, New);
    if (!Old.EarlierUse)
      Old.EarlierUse = New.EarlierUse;
  }
  return Changed;
}

Values State::reachableFrom(const Values &Roots) const {
  Values Reached;
  llvm::SmallVector<Atom> Work(Roots.begin(), Roots.end());
  while (!Work.empty()) {
    Atom Next = Work.pop_back_val();
    Next.Value = 0;
    if (!Next.isLink() || !Reached.add(Next) || !Next.is(AtomKind::Pointer))
      continue;
    if (auto Found = Regions.find(Next.Id); Found != Regions.end())
      llvm::append_range(Work, Found->second.Contents.flatten());
  }
  return Reached;
}

void joinInto(std::optional<State> &Target, State Source) {
  if (Target)
    Target->join(Source);
  else
    Target = std::move(Source);
}

} // namespace mpilint::program::info
