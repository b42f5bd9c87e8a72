#include "checkers/program/messages/Memory.h"

#include "checkers/facts/Unit.h"

namespace mpilint::program::messages {
namespace {

constexpr int64_t Endless = int64_t(1) << 56;
constexpr int64_t WidestScalar = 8;

/// Any part of the cell has the value of the whole.
bool isUniform(const Cell &Of) {
  return Of.Spread || llvm::all_of(Of.Holds, [](const Atom &One) {
           return One.Is == Kind::Unknown || (One.isNumber() && One.Low == 0);
         });
}

bool areSiblings(Symbol A, Symbol B) {
  return A && B && A != B && facts::recordOf(A) == facts::recordOf(B);
}

/// Whether an access of unknown offset, through a field, may touch the cell.
bool mayTouch(const Cell &Stored, Symbol Field, int64_t Size) {
  if (!Field || !Stored.Field || Field == Stored.Field)
    return true;
  return Stored.Size < Size && !areSiblings(Field, Stored.Field);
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

Memory::Memory() { Objects[allocate()].Escaped = true; }

ObjectId Memory::allocate(Value Fill) {
  Objects.emplace_back().Fill = std::move(Fill);
  return Objects.size() - 1;
}

void Memory::reset(ObjectId Id) {
  Object &Old = Objects[Id];
  Old.Cells.clear();
  Old.Constructions.clear();
  Old.Escaped = false;
  if (!Old.Fill.empty())
    Old.Fill = {};
}

/// Each new alternative is compared with each old one.
bool Memory::merge(Value &Into, const Value &New) {
  Work += (Into.size() + New.size()) * New.size() / 4;
  return Into.add(New);
}

Value Memory::loadAnywhere(const Object &From, Symbol Field, int64_t Size) {
  Value Result = From.Fill, Mangled;
  Work += From.Cells.size();
  for (const Cell &Stored : From.Cells)
    if (mayTouch(Stored, Field, Size))
      merge(Stored.Size == Size || isUniform(Stored) ? Result : Mangled,
            Stored.Holds);
  if (Result.empty() || !Mangled.empty())
    Result.add(Atom::unknown());
  escape(Mangled);
  return Result;
}

Bytes Memory::slice(const Object &From, int64_t Offset, int64_t Size) {
  Bytes Result;
  Value Mangled;
  int64_t At = Offset, End = Offset + Size;
  auto FillUpTo = [&](int64_t Next) {
    if (At < Next)
      Result.push_back({At - Offset, Next - At, From.Fill, {}, true});
    At = std::max(At, Next);
  };
  for (auto It = firstEndingAfter(From.Cells, Offset);
       It != From.Cells.end() && It->Offset < End; ++It, ++Work) {
    FillUpTo(It->Offset);
    Cell &Part = Result.emplace_back(*It);
    Part.Offset = At - Offset;
    Part.Size = std::min(It->end(), End) - At;
    if (Part.Size != It->Size && !isUniform(Part))
      Mangled.add(std::exchange(Part.Holds, Value::unknown()));
    At += Part.Size;
  }
  FillUpTo(End);
  escape(Mangled);
  return Result;
}

Value Memory::load(const Value &Address, int64_t Size) {
  Value Result;
  for (const Atom &From : Address) {
    ++Work;
    if (From.Is != Kind::Pointer || hasEscaped(From.Id)) {
      if (From.Is != Kind::Integer)
        Result.add(Atom::unknown());
      continue;
    }
    const Object &In = Objects[From.Id];
    if (From.Anywhere) {
      merge(Result, loadAnywhere(In, From.Name, Size));
      continue;
    }
    auto It = firstEndingAfter(In.Cells, From.Low);
    if (It != In.Cells.end() && It->Offset == From.Low && It->Size == Size) {
      merge(Result, It->Holds.empty() ? Value::unknown() : It->Holds);
      continue;
    }
    Bytes Parts = slice(In, From.Low, Size);
    for (const Cell &Part : Parts) {
      if (Parts.size() == 1 ? !Part.Holds.empty() : Part.Holds.number() == 0) {
        merge(Result, Part.Holds);
        continue;
      }
      escape(Part.Holds);
      Result.add(Atom::unknown());
    }
  }
  return Result;
}

Bytes Memory::read(const Value &Address, int64_t Size) {
  const Atom *From = Address.only(Kind::Pointer);
  if (From && !From->Anywhere && !hasEscaped(From->Id)) {
    Bytes Result = slice(Objects[From->Id], From->Low, Size);
    if (Result.size() == 1 && Result[0].Holds.empty() && Size <= WidestScalar)
      Result[0].Holds = Value::unknown();
    return Result;
  }
  if (Size <= WidestScalar)
    return bytesOf(load(Address, Size), Size);
  escapeContents(Address);
  return bytesOf(Value::unknown(), Size);
}

/// Makes Offset a boundary, and gives the index of the first cell after it.
size_t Memory::splitAt(Object &In, int64_t Offset) {
  size_t Index = firstEndingAfter(In.Cells, Offset) - In.Cells.begin();
  if (Index == In.Cells.size() || In.Cells[Index].Offset >= Offset)
    return Index;
  Cell &Front = In.Cells[Index];
  if (!isUniform(Front)) {
    Changed |= Front.Holds.add(Atom::unknown());
    Front.Spread = true;
  }
  Cell Back = Front;
  Back.Offset = Offset;
  Back.Size = Front.end() - Offset;
  Front.Size -= Back.Size;
  In.Cells.insert(In.Cells.begin() + Index + 1, std::move(Back));
  return Index + 1;
}

void Memory::put(Object &Into, const Cell &New, Write How) {
  std::vector<Cell> &Cells = Into.Cells;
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
  if (First != Last && !isUniform(Piece))
    Piece.Holds.add(Atom::unknown());
  int64_t At = New.Offset;
  for (size_t Index = First; At < New.end(); At = Cells[Index++].end()) {
    int64_t Next = Index < Cells.size() ? Cells[Index].Offset : New.end();
    if (At < Next) {
      int64_t Size = std::min(Next, New.end()) - At;
      Cells.insert(Cells.begin() + Index,
                   {At, Size, Into.Fill, New.Field, New.Spread});
    }
    Changed |= merge(Cells[Index].Holds, Piece.Holds);
  }
}

void Memory::smear(Object &Into, Symbol Field, const Cell &New) {
  Work += Into.Cells.size();
  // A map's other elements are read too, and hold no number that was stored.
  if (Into.Fill.empty() && New.Holds.only(Kind::Integer))
    Changed |= Into.Fill.add(Atom::unknown());
  Changed |= merge(Into.Fill, New.Holds);
  for (Cell &Stored : Into.Cells) {
    if (!mayTouch(Stored, Field, New.Size))
      continue;
    bool WasUniform = isUniform(Stored);
    if (Stored.Size != New.Size && !WasUniform && !isUniform(New))
      Changed |= Stored.Holds.add(Atom::unknown());
    Stored.Spread |= WasUniform && Stored.Size > New.Size;
    Changed |= merge(Stored.Holds, New.Holds);
  }
}

void Memory::write(const Value &Address, const Bytes &Data, Write How) {
  for (const Atom &To : Address) {
    if (To.Is != Kind::Pointer || hasEscaped(To.Id)) {
      if (To.Is != Kind::Integer)
        for (const Cell &Part : Data)
          escape(Part.Holds);
      continue;
    }
    if (Written)
      Written->insert(To.Id);
    Object &Into = Objects[To.Id];
    bool Certain = Address.size() == 1 && !To.Many;
    for (Cell Part : Data) {
      if (Data.size() == 1)
        Part.Field = To.Name;
      Part.Offset += To.Low;
      if (To.Anywhere)
        smear(Into, Part.Field, Part);
      else if (Part.Size > 0)
        put(Into, Part, Certain ? How : Write::Weak);
    }
  }
}

void Memory::forgetUpTo(const Atom &From, int64_t End) {
  if (From.Is != Kind::Pointer || hasEscaped(From.Id))
    return;
  if (Written)
    Written->insert(From.Id);
  Cell Anything{From.Low, End - From.Low, Value::unknown(), {}, true};
  if (From.Anywhere)
    smear(Objects[From.Id], From.Name, Anything);
  else if (Anything.Size > 0)
    put(Objects[From.Id], Anything, Write::Weak);
}

void Memory::forget(const Value &Address, int64_t Size) {
  for (const Atom &From : Address)
    forgetUpTo(From, From.Low + std::min(Size, Endless));
}

void Memory::forgetField(const Value &Address) {
  for (const Atom &From : Address) {
    if (From.Is != Kind::Pointer)
      continue;
    const std::vector<Cell> &Cells = Objects[From.Id].Cells;
    auto Next = std::find_if(firstEndingAfter(Cells, From.Low), Cells.end(),
                             [&](const Cell &Stored) {
                               return areSiblings(From.Name, Stored.Field);
                             });
    bool Bounded = Next != Cells.end() && Next->Offset > From.Low;
    forgetUpTo(From, Bounded ? Next->Offset : Endless);
  }
}

void Memory::forgetRest(const Value &Address) {
  for (Atom From : Address) {
    From.Name = {};
    forgetUpTo(From, Endless);
  }
}

void Memory::escape(const Value &What) {
  if (llvm::none_of(What, [](const Atom &One) { return One.isReference(); }))
    return;
  llvm::SmallVector<Atom> Pending(What.begin(), What.end());
  while (!Pending.empty()) {
    Atom One = Pending.pop_back_val();
    if (One.Is == Kind::Function) {
      if (EverLoose.insert(One.Name).second)
        LooseFunctions.push_back(One);
    } else if (One.Is != Kind::Pointer) {
      if (One.isReference())
        Changed |= LooseHandles.insert({uint32_t(One.Is), One.Id}).second;
    } else if (Object &Lost = Objects[One.Id]; !Lost.Escaped) {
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
    const Object &In = Objects[From.Id];
    if (In.Escaped)
      continue;
    Work += In.Cells.size();
    escape(In.Fill);
    for (const Cell &Stored : In.Cells)
      if (!areSiblings(From.Name, Stored.Field))
        escape(Stored.Holds);
  }
}

void Memory::construct(const Value &Address, Symbol Record) {
  for (const Atom &At : Address) {
    if (At.Is != Kind::Pointer)
      continue;
    std::vector<Construction> &All = Objects[At.Id].Constructions;
    Construction New{At.Anywhere ? -1 : At.Low, Record};
    if (!llvm::is_contained(All, New)) {
      All.push_back(New);
      Changed = true;
    }
  }
}

} // namespace mpilint::program::messages
