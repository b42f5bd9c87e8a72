#include "checkers/ownership/proof/Memory.h"

#include "checkers/facts/Unit.h"

using namespace llvm;

namespace mpilint::ownership::proof {
namespace {

constexpr size_t MostCells = 64;
constexpr uint32_t LargestScalar = sizeof(void *);

bool isRecord(uint32_t Size) { return Size > LargestScalar; }

} // namespace

bool covers(const Value &Address, const Cell &One) {
  if (Address.Base != One.At.Base)
    return false;
  // A field of another record may be a part of the one that is given.
  return !Address.Field || !One.At.Field || Address.Field == One.At.Field ||
         facts::recordOf(Address.Field) != facts::recordOf(One.At.Field);
}

bool Memory::holdsHandle() const {
  return any_of(Cells,
                [](const Cell &One) { return One.Holds == Atoms::handle(); });
}

bool Memory::isVital(const Cell &One, const Objects &Leads) {
  return !Leads.empty() &&
         (One.Holds == Atoms::handle() || is_contained(Leads, One.Holds.Base));
}

Memory::Objects Memory::leads() const {
  Objects Leads;
  auto Add = [&](const Cell &One) {
    if (!is_contained(Leads, One.At.Base))
      Leads.push_back(One.At.Base);
  };
  for (const Cell &One : Cells)
    if (One.Holds == Atoms::handle())
      Add(One);
  for (size_t Next = 0; Next < Leads.size(); ++Next)
    for (AtomId Object = Leads[Next]; const Cell &One : Cells)
      if (One.Holds.Base == Object)
        Add(One);
  return Leads;
}

bool Memory::hasVital(function_ref<bool(const Cell &)> Chosen) const {
  Objects Leads = leads();
  return any_of(Cells, [&](const Cell &One) {
    return isVital(One, Leads) && Chosen(One);
  });
}

bool Memory::isAstray(AtomId Object) const {
  return is_contained(Strays, Object);
}

void Memory::letStray(AtomId Object) {
  if (Object && Object != Atoms::handle().Base && !isAstray(Object))
    Strays.push_back(Object);
}

void Memory::loseSightOf(const Cell &One, bool Vital) {
  if (Vital || (*Table)[One.Holds.Base].isObject())
    letStray(One.Holds.Base);
}

void Memory::add(const Cell &New) {
  if (Cells.size() >= MostCells) {
    Objects Leads = leads();
    auto Worth = [&](const Cell &One) {
      if (isVital(One, Leads))
        return 3;
      if ((*Table)[One.At.Base].Is == Atom::Temporary)
        return 0;
      return One.Holds.isAtom() && !(*Table)[One.Holds.Base].isObject() &&
                     !Known.constrains(One.Holds.Base)
                 ? 1
                 : 2;
    };
    auto Worths = to_vector<MostCells>(map_range(Cells, Worth));
    auto *Least = min_element(Worths);
    Cell *Victim = &Cells[Least - Worths.begin()];
    loseSightOf(*Victim, isVital(*Victim, Leads));
    Cells.erase(Victim);
  }
  Cells.push_back(New);
}

Value Memory::load(const Value &Address, uint32_t Size) {
  const Cell *Holder = nullptr;
  for (const Cell &One : Cells) {
    if (One.At.Base != Address.Base || One.Size != Size ||
        !Known.mayDiffer(Address, One.At, Range::zero()))
      continue;
    if (!Known.mayDiffer(Address, One.At, Range::nonzero()))
      return One.Holds;
    if (One.Holds == Atoms::handle())
      Holder = &One;
    loseSightOf(One, /*Vital=*/false);
  }
  if (Holder)
    return Table->fresh(
        {.Is = Atom::Element, .Left = Address, .Right = Holder->At});
  Value Found = Table->fresh();
  if (Address.Base)
    add({Address, Size, Found});
  return Found;
}

Contents Memory::read(const Value &Address, uint32_t Size) {
  Contents Parts;
  for (const Cell &One : Cells) {
    if (One.At.Base != Address.Base || One.Size == Size)
      continue;
    int64_t Start = One.At.Offset - Address.Offset;
    if (One.At == Address.plus(Start) && Start >= 0 && Start + One.Size <= Size)
      Parts.push_back(
          {{.Offset = Start, .Field = One.At.Field}, One.Size, One.Holds});
    else if (!Size || One.At.Index || Address.Index)
      loseSightOf(One, /*Vital=*/false);
  }
  if (Parts.empty() && Size && !isRecord(Size))
    Parts.push_back({{}, Size, load(Address, Size)});
  return Parts;
}

bool Memory::mayAlias(const Value &Address, uint32_t Size, bool MayMeetHandle,
                      const Cell &One, bool Vital) const {
  if (Address.Base == One.At.Base) {
    if (!Size && Vital && !covers(Address, One))
      return false;
    return Known.mayDiffer(
        One.At, Address,
        {1 - int64_t(One.Size), Size ? int64_t(Size) - 1 : Range::Endless});
  }
  const Atom &Written = (*Table)[Address.Base], &Held = (*Table)[One.At.Base];
  if ((Written.isObject() && Held.isObject()) || !Written.Lent || !Held.Lent)
    return false;
  bool Astray = isAstray(One.At.Base) || isAstray(Address.Base);
  if (Vital && !Astray && (Written.isBornHere() || Held.isBornHere()))
    return false;
  // A field that is a record holds the fields of another.
  if (Address.Field && One.At.Field &&
      (!isRecord(Size) ||
       facts::recordOf(Address.Field) == facts::recordOf(One.At.Field)))
    return Address.Field == One.At.Field;
  facts::Symbol Field = Address.Field ? Address.Field : One.At.Field;
  if (!isRecord(Size) && Field && !Table->code().isLent(Field))
    return false;
  if (Vital)
    return MayMeetHandle ? One.Holds == Atoms::handle()
                         : Astray && Size >= One.Size;
  return !Size || Size >= One.Size;
}

bool Memory::write(const Value &Address, uint32_t Size, const Contents &New,
                   bool MayMeetHandle) {
  // A pointer that is surely overwritten goes nowhere.
  bool LostVital = false;
  if (auto *Same = find_if(Cells,
                           [&](const Cell &One) {
                             return One.At == Address && One.Size == Size;
                           });
      Same != Cells.end()) {
    LostVital = isVital(*Same, leads());
    Cells.erase(Same);
  }
  // Most writes are of a variable that nothing points to.
  bool Lent = (*Table)[Address.Base].Lent;
  auto MayBeHit = [&](const Cell &One) {
    return Lent || One.At.Base == Address.Base;
  };
  if (any_of(Cells, MayBeHit))
    LostVital |= forget([&](const Cell &One, bool Vital) {
      return MayBeHit(One) &&
             mayAlias(Address, Size, MayMeetHandle, One, Vital);
    });
  for (Cell Part : New) {
    facts::Symbol Field = Part.At.Field ? Part.At.Field : Address.Field;
    Part.At = Address.plus(Part.At.Offset);
    Part.At.Field = Field;
    if (Address.Base)
      add(Part);
    // Memory that takes the handle is there, whatever later code tests.
    if (Part.Holds == Atoms::handle() && !(*Table)[Address.Base].Frame)
      Known.assume({Address.Base}, {}, Range::nonzero());
  }
  return LostVital;
}

bool Memory::forget(Filter Chosen) {
  Objects Leads = leads();
  bool LostVital = false;
  erase_if(Cells, [&](const Cell &One) {
    bool Vital = isVital(One, Leads);
    if (!Chosen(One, Vital))
      return false;
    loseSightOf(One, Vital);
    LostVital |= Vital;
    return true;
  });
  return LostVital;
}

void Memory::discard(function_ref<bool(AtomId)> Chosen) {
  erase_if(Cells, [&](const Cell &One) { return Chosen(One.At.Base); });
  erase_if(Strays, Chosen);
}

bool Memory::assume(const Value &Condition, bool Truth) {
  Atom Test = (*Table)[Condition.Base];
  if (!Condition.isAtom() || Test.Is != Atom::Comparison)
    Test = {.Left = Condition, .Holds = Range::nonzero()};
  Range By = Truth ? Test.Holds : Test.Holds.complement();
  for (auto [One, Other] :
       {std::pair{Test.Left, Test.Right}, {Test.Right, Test.Left}}) {
    bool IsNothing = Other == Value();
    if (By != Range::zero() || !One.isAtom() ||
        (!IsNothing && (*Table)[Other.Base].Is != Atom::Constant))
      continue;
    const Atom &Tested = (*Table)[One.Base];
    if (One == Atoms::handle() || (IsNothing && Tested.Frame) ||
        (Tested.Is == Atom::Element &&
         !Known.assume(Tested.Left, Tested.Right, Range::nonzero())))
      return false;
  }
  return Known.assume(Test.Left, Test.Right, By);
}

bool Memory::join(const Memory &Other, uint32_t Loop) {
  auto IsOwn = [&](AtomId Id) { return Loop && (*Table)[Id].Loop == Loop; };
  size_t StraysBefore = Strays.size();
  Objects Mine = leads(), Theirs = Other.leads();
  for (AtomId Object : Other.Strays)
    letStray(Object);
  // A temporary that only one path has set is not read again.
  auto LoseUnlessDead = [&](const Cell &One, const Objects &Leads) {
    if ((*Table)[One.At.Base].Is != Atom::Temporary)
      loseSightOf(One, isVital(One, Leads));
  };
  SmallVector<Relations::Choice> Choices;
  SmallVector<bool, MostCells> Matched(Other.Cells.size());
  bool Changed = false;
  Cell *Kept = Cells.begin();
  const Cell *Likely = Other.Cells.begin();
  for (Cell &One : Cells) {
    auto IsTwin = [&](const Cell &Each) {
      return Each.At == One.At && Each.Size == One.Size;
    };
    const Cell *Twin = Likely != Other.Cells.end() && IsTwin(*Likely)
                           ? Likely
                           : find_if(Other.Cells, IsTwin);
    if (Twin == Other.Cells.end()) {
      LoseUnlessDead(One, Mine);
      Changed = true;
      continue;
    }
    Likely = Twin + 1;
    Matched[Twin - Other.Cells.begin()] = true;
    if (One.Holds != Twin->Holds || IsOwn(One.Holds.Base)) {
      loseSightOf(One, isVital(One, Mine));
      loseSightOf(*Twin, isVital(*Twin, Theirs));
      Value Chosen =
          IsOwn(One.Holds.Base) ? One.Holds : Table->fresh({.Loop = Loop});
      Choices.push_back({Chosen.Base, One.Holds, Twin->Holds});
      Changed |= std::exchange(One.Holds, Chosen) != Chosen;
    }
    *Kept++ = One;
  }
  Cells.erase(Kept, Cells.end());
  for (auto [One, Found] : zip(Other.Cells, Matched))
    if (!Found)
      LoseUnlessDead(One, Theirs);
  Changed |= Known.join(Other.Known, Choices, Loop, IsOwn);
  LastFork = {};
  // Objects that are new in each pass must not keep a loop going.
  bool Strayed = any_of(drop_begin(Strays, StraysBefore), [&](AtomId Object) {
    return any_of(Cells,
                  [&](const Cell &One) { return One.At.Base == Object; });
  });
  return Strayed || Changed;
}

} // namespace mpilint::ownership::proof
