#include "checkers/engine/Memory.h"

#include "checkers/facts/Unit.h"

namespace mpilint::engine {
namespace {

constexpr int64_t Endless = int64_t(1) << 56;
constexpr int64_t UnknownExtent = -1;

bool areSiblings(Symbol A, Symbol B) {
  return A && B && A != B && facts::recordOf(A) == facts::recordOf(B);
}

/// Whether an access of unknown offset, through a field, may touch the cell.
bool mayTouch(const Cell &Stored, Symbol Field, int64_t Size) {
  if (!Field || !Stored.Field || Field == Stored.Field)
    return true;
  return Stored.Size < Size && !areSiblings(Field, Stored.Field);
}

/// Each new alternative is compared with each old one.
uint64_t costOfMerging(const Value &Old, const Value &New) {
  return (Old.size() + New.size()) * New.size() / 4;
}

template <typename Cells> auto firstEndingAfter(Cells &In, int64_t Offset) {
  return llvm::partition_point(
      In, [&](const Cell &One) { return One.end() <= Offset; });
}

} // namespace

Bytes bytesOf(Value Scalar, int64_t Size) {
  Bytes Result;
  Result.push_back({0, Size, std::move(Scalar), {}, Size > WidestScalar});
  return Result;
}

bool Cell::isUniform() const {
  return Spread || llvm::all_of(Holds, [](const Atom &One) {
           return One.Is == Kind::Unknown || (One.isNumber() && One.Low == 0);
         });
}

Memory::Memory(Terms *Names) : Names(Names) { edit(allocate()).Escaped = true; }

llvm::IntrusiveRefCntPtr<Memory::Object> &Memory::slot(State &In, ObjectId Id) {
  if (Id / PageSize >= In.Pages.size())
    In.Pages.resize(Id / PageSize + 1);
  llvm::IntrusiveRefCntPtr<Page> &Own = In.Pages[Id / PageSize];
  if (!Own)
    Own = llvm::makeIntrusiveRefCnt<Page>();
  else if (Own->UseCount() > 1)
    Own = llvm::makeIntrusiveRefCnt<Page>(*Own);
  Own->Recent |= 1U << Id % PageSize;
  return Own->Objects[Id % PageSize];
}

const Memory::Contents &Memory::blank(ObjectId Id) const {
  static const Contents Nothing;
  return Id < Published.size() && Published[Id] ? *Published[Id] : Nothing;
}

Memory::Contents &Memory::edit(ObjectId Id) {
  assert(Id < Extents.size() && "the object was never allocated");
  llvm::IntrusiveRefCntPtr<Object> &Own = slot(Now, Id);
  if (!Own || Own->UseCount() > 1)
    Own = llvm::makeIntrusiveRefCnt<Object>(get(Id));
  return *Own;
}

ObjectId Memory::allocate(Value Fill) {
  ObjectId Id = Extents.size();
  Extents.push_back(UnknownExtent);
  Published.emplace_back();
  if (!Fill.empty())
    edit(Id).Fill = std::move(Fill);
  return Id;
}

void Memory::reset(ObjectId Id) {
  if (find(Now, Id))
    slot(Now, Id) = nullptr;
}

void Memory::setExtent(ObjectId Id, std::optional<int64_t> Size) {
  Extents[Id] = Size.value_or(UnknownExtent);
}

std::optional<int64_t> Memory::extentOf(ObjectId Id) const {
  return Extents[Id] < 0 ? std::nullopt : std::optional(Extents[Id]);
}

bool Memory::merge(Value &Into, const Value &New) {
  Work += costOfMerging(Into, New);
  return Into.add(New);
}

/// What lies outside the cells. Empty if nothing was ever stored there.
Value Memory::unwritten(const Contents &In, int64_t Offset, Symbol Field) {
  Value Result = In.Fill;
  if (In.Source) {
    Result.add(Atom::unknown());
    Result.Term = Names->add({.Is = TermKind::Contents,
                              .Left = In.Source,
                              .Right = In.Version,
                              .Number = Offset,
                              .Name = Field});
  }
  return Result;
}

Value Memory::loadAnywhere(const Atom &At, TermId Address, int64_t Size) {
  const Contents &From = get(At.Id);
  Value Result = From.Fill, Mangled;
  Work += From.Cells.size();
  for (const Cell &Stored : From.Cells)
    if (mayTouch(Stored, At.Name, Size))
      merge(Stored.Size == Size || Stored.isUniform() ? Result : Mangled,
            Stored.Holds);
  if (Result.empty() || !Mangled.empty() || From.Source)
    Result.add(Atom::unknown());
  if (Names)
    Result.Term = Names->add(
        {.Is = TermKind::Contents,
         .Left = From.Source ? From.Source : Names->part(NoTerm, At.Id),
         .Right = Address,
         .Number = AnyOffset,
         .Name = At.Name});
  escape(Mangled);
  return Result;
}

Bytes Memory::slice(const Contents &From, int64_t Offset, int64_t Size) {
  Bytes Result;
  Value Mangled;
  int64_t At = Offset, End = Offset + Size;
  auto FillUpTo = [&](int64_t Next) {
    if (At < Next)
      Result.push_back(
          {At - Offset, Next - At, unwritten(From, At, {}), {}, true});
    At = std::max(At, Next);
  };
  for (auto It = firstEndingAfter(From.Cells, Offset);
       It != From.Cells.end() && It->Offset < End; ++It, ++Work) {
    FillUpTo(It->Offset);
    Cell &Part = Result.emplace_back(*It);
    Part.Offset = At - Offset;
    Part.Size = std::min(It->end(), End) - At;
    if (Part.Size != It->Size && !Part.isUniform())
      Mangled.add(std::exchange(Part.Holds, Value::unknown()));
    At += Part.Size;
  }
  FillUpTo(End);
  escape(Mangled);
  return Result;
}

Value Memory::loadCell(const Atom &From, int64_t Size) {
  const Contents &In = get(From.Id);
  auto It = firstEndingAfter(In.Cells, From.Low);
  bool InGap = It == In.Cells.end() || It->Offset >= From.Low + Size;
  bool Exact = !InGap && It->Offset == From.Low && It->Size == Size;
  if (InGap || Exact ||
      (It->Offset <= From.Low && From.Low + Size <= It->end() &&
       It->isUniform())) {
    Value Result = InGap ? unwritten(In, From.Low, From.Name) : It->Holds;
    if (Result.empty()) {
      Result = Value::unknown();
      Result.Term = Names ? Names->add({.Is = TermKind::Unset}) : NoTerm;
    } else if (!Names || InGap || Result.isConstant()) {
      // It needs no other name.
    } else if (!Result.Term && In.Source) {
      Result.Term = unwritten(In, From.Low, From.Name).Term;
    } else if (Result.Term && (!Exact || It->Spread)) {
      Result.Term = Names->add({.Is = TermKind::Contents,
                                .Left = Result.Term,
                                .Number = From.Low,
                                .Name = From.Name});
    }
    return Result;
  }
  Value Result;
  for (const Cell &Part : slice(In, From.Low, Size)) {
    escape(Part.Holds);
    Result.add(Part.Holds.number() == 0 ? Atom::integer(0) : Atom::unknown());
  }
  return Result;
}

Value Memory::load(const Value &Address, int64_t Size) {
  // The usual case has nothing to merge, but costs the same steps.
  if (const Atom *From = Address.only(Kind::Pointer);
      From && !From->Anywhere && !hasEscaped(From->Id)) {
    Value Held = loadCell(*From, Size);
    Work += 1 + costOfMerging({}, Held);
    return Held;
  }
  Value Result;
  for (Atom From : locate(Address)) {
    ++Work;
    if (From.Is == Kind::String && !From.Anywhere &&
        Size >= int64_t(From.Name.text().size())) {
      From.Is = Kind::Text;
      Result.add(From);
    } else if (From.Is == Kind::Pointer && !hasEscaped(From.Id)) {
      merge(Result, From.Anywhere ? loadAnywhere(From, Address.Term, Size)
                                  : loadCell(From, Size));
    } else if (From.Is != Kind::Integer) {
      Result.add(Value::unknown());
    }
  }
  return Result;
}

Bytes Memory::read(const Value &Address, int64_t Size) {
  Value Located = locate(Address);
  const Atom *From = Located.onlyBesideNull();
  if (From && From->Is == Kind::Pointer && !From->Anywhere &&
      !hasEscaped(From->Id)) {
    if (const Cell *Whole = cellAt(*From);
        Whole && Whole->Size == Size && Size <= WidestScalar) {
      ++Work;
      return bytesOf(load(Address, Size), Size);
    }
    Bytes Result = slice(get(From->Id), From->Low, Size);
    if (Result.size() > 1 || Size > WidestScalar)
      return Result;
  }
  if (Size <= WidestScalar || (From && From->Is == Kind::String))
    return bytesOf(load(Address, Size), Size);
  // A trace keeps the handles and pointers that a part of it may hold.
  Value Any = Names ? gather(Address, std::nullopt) : Value();
  Value Copy = Value::unknown();
  for (const Atom &One : Any)
    if (One.isReference())
      Copy.add(One);
  if (!Names)
    escapeContents(Address);
  return bytesOf(Copy, Size);
}

/// Makes Offset a boundary, and gives the index of the first cell after it.
size_t Memory::splitAt(Contents &In, int64_t Offset) {
  size_t Index = firstEndingAfter(In.Cells, Offset) - In.Cells.begin();
  if (Index == In.Cells.size() || In.Cells[Index].Offset >= Offset)
    return Index;
  Cell &Front = In.Cells[Index];
  if (!Front.isUniform()) {
    Changed |= Front.Holds.add(Atom::unknown());
    Front.Spread = true;
  }
  // The halves must not pass for one value.
  Front.Spread |= Front.Holds.Term != NoTerm;
  Cell Back = Front;
  Back.Offset = Offset;
  Back.Size = Front.end() - Offset;
  Front.Size -= Back.Size;
  In.Cells.insert(In.Cells.begin() + Index + 1, std::move(Back));
  return Index + 1;
}

void Memory::put(Contents &Into, const Cell &New, Write How) {
  auto &Cells = Into.Cells;
  size_t First = splitAt(Into, New.Offset), Last = splitAt(Into, New.end());
  Work += Last - First;
  if (Last == First + 1 && Cells[First].Size == New.Size) {
    Cell &Old = Cells[First];
    if (How == Write::Strong) {
      Old = New;
      return;
    }
    Old.Spread &= New.Spread || Old.Size > WidestScalar;
    Old.Field = New.Field ? New.Field : Old.Field;
    Changed |= merge(Old.Holds, New.Holds);
    return;
  }
  Work += (Cells.size() - Last) / 16;
  if (How == Write::Strong) {
    Cells.insert(Cells.erase(Cells.begin() + First, Cells.begin() + Last), New);
    return;
  }

  Cell Piece = New;
  if (First != Last && !Piece.isUniform())
    Piece.Holds.add(Atom::unknown());
  int64_t At = New.Offset;
  for (size_t Index = First; At < New.end(); At = Cells[Index++].end()) {
    int64_t Next = Index < Cells.size() ? Cells[Index].Offset : New.end();
    if (At < Next) {
      int64_t Size = std::min(Next, New.end()) - At;
      Cells.insert(Cells.begin() + Index,
                   Cell{At, Size, unwritten(Into, At, New.Field), New.Field,
                        New.Spread});
    }
    Changed |= merge(Cells[Index].Holds, Piece.Holds);
  }
}

void Memory::smear(Contents &Into, Symbol Field, const Cell &New) {
  Work += Into.Cells.size();
  // A map's other elements are read too, and hold no number that was stored.
  if (Into.Fill.empty() && New.Holds.only(Kind::Integer))
    Changed |= Into.Fill.add(Atom::unknown());
  Changed |= merge(Into.Fill, New.Holds);
  for (Cell &Stored : Into.Cells) {
    if (!mayTouch(Stored, Field, New.Size))
      continue;
    bool WasUniform = Stored.isUniform();
    if (Stored.Size != New.Size && !WasUniform && !New.isUniform())
      Changed |= Stored.Holds.add(Atom::unknown());
    Stored.Spread |= WasUniform && Stored.Size > New.Size;
    Changed |= merge(Stored.Holds, New.Holds);
  }
}

void Memory::write(const Value &Address, const Bytes &Data, Write How) {
  Value Located = locate(Address);
  bool Sole = Names ? Located.onlyBesideNull() != nullptr : Located.size() == 1;
  for (const Atom &To : Located) {
    if (To.Is == Kind::String)
      forgetText(To.Name);
    if (To.Is != Kind::Pointer || hasEscaped(To.Id)) {
      if (To.Is != Kind::Integer)
        for (const Cell &Part : Data)
          escape(Part.Holds);
      continue;
    }
    if (Written)
      Written->insert(To.Id);
    Contents &Into = edit(To.Id);
    bool Certain = Sole && !To.Many && !Into.Several;
    for (Cell Part : Data) {
      if (Data.size() == 1)
        Part.Field = To.Name;
      Part.Offset += To.Low;
      if (To.Anywhere)
        smear(Into, Part.Field, Part);
      else if (Part.Size > 0)
        put(Into, Part, Certain ? How : Write::Weak);
    }
    if (TermId Source = Into.Source)
      for (const Cell &Part : Data)
        expose(Part.Holds, Source);
  }
}

void Memory::forgetUpTo(const Atom &From, int64_t End) {
  if (From.Is == Kind::String)
    forgetText(From.Name);
  if (From.Is != Kind::Pointer || hasEscaped(From.Id))
    return;
  if (Written)
    Written->insert(From.Id);
  Contents &In = edit(From.Id);
  Cell Anything{From.Low, End - From.Low, Value::unknown(), {}, true};
  if (From.Anywhere)
    return smear(In, From.Name, Anything);
  if (Anything.Size <= 0)
    return;
  put(In, Anything, Write::Weak);
  for (auto It = firstEndingAfter(In.Cells, From.Low);
       Cause && It != In.Cells.end() && It->Offset < End; ++It) {
    It->Holds.Term = Names->part(Cause, int64_t(From.Id) << 32 ^ It->Offset);
    if (It->Size == Anything.Size && It->Size <= WidestScalar)
      It->Spread = false;
  }
}

void Memory::forget(const Value &Address, int64_t Size) {
  for (const Atom &From : locate(Address))
    forgetUpTo(From, From.Low + std::min(Size, Endless));
}

void Memory::forgetField(const Value &Address) {
  for (const Atom &From : locate(Address)) {
    if (From.Is != Kind::Pointer) {
      forgetUpTo(From, Endless);
      continue;
    }
    llvm::ArrayRef<Cell> Cells = get(From.Id).Cells;
    auto Next = std::find_if(firstEndingAfter(Cells, From.Low), Cells.end(),
                             [&](const Cell &Stored) {
                               return areSiblings(From.Name, Stored.Field);
                             });
    bool Bounded = Next != Cells.end() && Next->Offset > From.Low;
    forgetUpTo(From, Bounded ? Next->Offset : Endless);
  }
}

void Memory::forgetRest(const Value &Address) {
  for (Atom From : locate(Address)) {
    From.Name = {};
    forgetUpTo(From, Endless);
  }
}

void Memory::escape(const Value &What) {
  if (llvm::none_of(What, [](const Atom &One) { return One.isReference(); }))
    return;
  if (Names)
    return expose(What, Cause);
  llvm::SmallVector<Atom> Pending(What.begin(), What.end());
  while (!Pending.empty()) {
    Atom One = Pending.pop_back_val();
    if (One.Is == Kind::Function) {
      if (EverLoose.insert(One.Name).second)
        LooseFunctions.push_back(One);
    } else if (One.Is != Kind::Pointer) {
      if (One.isReference())
        Changed |= LooseHandles.insert({uint32_t(One.Is), One.Id}).second;
    } else if (!hasEscaped(One.Id)) {
      Contents &Lost = edit(One.Id);
      Changed = Lost.Escaped = true;
      Pending.append(Lost.Fill.begin(), Lost.Fill.end());
      for (const Cell &Stored : Lost.Cells)
        Pending.append(Stored.Holds.begin(), Stored.Holds.end());
    }
  }
}

void Memory::escapeContents(const Value &Address) {
  for (const Atom &From : Address) {
    if (From.Is != Kind::Pointer) {
      escape(From);
      continue;
    }
    const Contents &In = get(From.Id);
    if (In.Escaped)
      continue;
    Work += In.Cells.size();
    llvm::SmallVector<Atom> Held(In.Fill.begin(), In.Fill.end());
    for (const Cell &Stored : In.Cells)
      if (!areSiblings(From.Name, Stored.Field))
        Held.append(Stored.Holds.begin(), Stored.Holds.end());
    for (const Atom &One : Held)
      escape(One);
  }
}

void Memory::construct(const Value &Address, Symbol Record) {
  for (const Atom &At : Address) {
    if (At.Is != Kind::Pointer)
      continue;
    std::vector<Construction> &All = edit(At.Id).Constructions;
    Construction New{At.Anywhere ? -1 : At.Low, Record};
    if (!llvm::is_contained(All, New)) {
      All.push_back(New);
      Changed = true;
    }
  }
}

} // namespace mpilint::engine
