#include "checkers/engine/TypeMap.h"

#include "checkers/engine/MpiCall.h"

#include "llvm/Support/CheckedArithmetic.h"

namespace mpilint::engine {
namespace {

using Number = std::optional<int64_t>;

constexpr int64_t MostBlocks = 64;

Number times(Number A, Number B) {
  return A && B ? llvm::checkedMul(*A, *B) : std::nullopt;
}

Number plus(Number A, Number B) {
  return A && B ? llvm::checkedAdd(*A, *B) : std::nullopt;
}

struct Block {
  TypeMap Type;
  Number Length, Offset;
};

void repeat(TypeMap &Type, Number Times) {
  if (Type.Runs.size() > 1) {
    Type.Repeats = times(Type.Repeats, Times);
    return;
  }
  TypeMap::Run &Only = Type.Runs[0];
  if (Times != 1 && Type.Extent != times(Only.Count, Only.Item->Bytes))
    Only.Offset.reset();
  Only.Count = times(Only.Count, Times);
}

void measure(llvm::ArrayRef<Block> Blocks, TypeMap &Whole) {
  int64_t Low = INT64_MAX, High = 0, End = 0;
  Whole.Extent = Whole.End = std::nullopt;
  for (const Block &Each : Blocks) {
    Number Last = plus(Each.Offset, times(Each.Length, Each.Type.Extent));
    Number Touched =
        plus(Each.Offset, Each.Type.spanOf(Each.Length.value_or(0)));
    if (!Last || !Touched || *Each.Offset < 0 || *Each.Length <= 0)
      return;
    Low = std::min(Low, *Each.Offset);
    High = std::max(High, *Last);
    End = std::max(End, *Touched);
  }
  Whole.End = End;
  // The library may pad a mix of types.
  if (Whole.Runs.size() == 1)
    Whole.Extent = High - Low;
}

std::optional<TypeMap> composeStruct(llvm::ArrayRef<Block> Blocks) {
  TypeMap Whole;
  for (Block Each : Blocks) {
    if (Each.Length == 0)
      continue;
    repeat(Each.Type, Each.Length);
    if (Each.Type.Repeats != 1)
      return std::nullopt;
    for (TypeMap::Run Part : Each.Type.Runs) {
      Part.Offset = plus(Part.Offset, Each.Offset);
      Whole.Runs.push_back(Part);
    }
  }
  if (Whole.Runs.empty() || Whole.Runs.size() > MostBlocks)
    return std::nullopt;
  measure(Blocks, Whole);
  return Whole;
}

std::optional<TypeMap> composeBlocks(const MpiCall &Call) {
  bool InBytes = Call.Means.Does == Meaning::ComposeTypeInBytes;
  Number Count = Call[Operand::Length].number();
  std::optional<TypeMap> Old = Call.typeOf(Call[Operand::OldType]);
  bool Listed = Call.has(Operand::Displacements);
  if (!Old && (!Call.has(Operand::Types) || !Count || *Count > MostBlocks))
    return std::nullopt;
  if (!Listed && !Call.has(Operand::Stride)) {
    TypeMap Whole = *Old;
    repeat(Whole, Count);
    Whole.Extent = times(Old->Extent, Count);
    Whole.End = Count ? Old->spanOf(*Count) : std::nullopt;
    return Whole;
  }

  Number Unit = InBytes ? 1 : Old->Extent, Items = 0;
  llvm::SmallVector<Block> Blocks;
  if (!Listed && Count > 0) {
    Number Length = Call[Operand::BlockLength].number();
    Number Step = times(Call[Operand::Stride].number(), Unit);
    Blocks = {{*Old, Length, 0}, {*Old, Length, times(Step, *Count - 1)}};
    Items = times(Length, Count);
  } else if (Count > 0 && Count <= MostBlocks) {
    for (int64_t Index = 0; Index < *Count; ++Index) {
      std::optional<TypeMap> Own =
          Old ? Old
              : Call.typeOf(
                    Call.item(Operand::Types, Index, Call.handleSize()));
      if (!Own)
        return std::nullopt;
      Number Length = Call.has(Operand::BlockLength)
                          ? Call[Operand::BlockLength].number()
                          : Call.item(Operand::BlockLengths, Index).number();
      Value Place = Call.item(Operand::Displacements, Index,
                              InBytes ? sizeof(int64_t) : sizeof(int32_t));
      Blocks.push_back({*Own, Length, times(Place.number(), Unit)});
      Items = plus(Items, Length);
    }
  } else if (Count != 0) {
    Items.reset();
  }
  if (!Old)
    return composeStruct(Blocks);
  TypeMap Whole = *Old;
  repeat(Whole, Items);
  if (Whole.Runs.size() == 1)
    Whole.Runs[0].Offset.reset();
  measure(Blocks, Whole);
  if (Blocks.empty())
    Whole.Extent = Whole.End = std::nullopt;
  return Whole;
}

} // namespace

TypeMap TypeMap::of(const model::Datatype &Predefined) {
  TypeMap Type;
  Type.Extent = Type.End = Predefined.Bytes;
  if (!Predefined.First) {
    Type.Runs = {{&Predefined, 1, 0}};
  } else if (Predefined.First == Predefined.Second) {
    Type.Runs = {{Predefined.First, 2, 0}};
  } else {
    Type.Runs = {{Predefined.First, 1, 0},
                 {Predefined.Second, 1, Predefined.Bytes / 2}};
    Type.End = Predefined.Bytes / 2 + Predefined.Second->Bytes;
  }
  return Type;
}

std::optional<int64_t> TypeMap::spanOf(int64_t Count) const {
  if (Count <= 1)
    return Count == 1 ? End : 0;
  return Extent > 0 ? plus(times(Count - 1, Extent), End) : std::nullopt;
}

std::optional<TypeMap> composeType(const MpiCall &Call) {
  std::optional<TypeMap> Made;
  switch (Call.Means.Does) {
  case Meaning::ComposeType:
  case Meaning::ComposeTypeInBytes:
    // A large-count form has wider arrays.
    if (!Call.isLargeCount())
      Made = composeBlocks(Call);
    break;
  case Meaning::CopyType:
    Made = Call.typeOf(Call[Operand::OldType]);
    if (Made && Call.has(Operand::TypeExtent))
      Made->Extent = Call[Operand::TypeExtent].number();
    break;
  case Meaning::SelectFromArray:
    if ((Made = Call.typeOf(Call[Operand::OldType]))) {
      auto Sizes =
          Call.numbers(Operand::PartSizes, Call[Operand::Length].number());
      Number Items = Sizes ? Number(1) : std::nullopt;
      for (int64_t Size : Sizes.value_or(Numbers()))
        Items = times(Items, Size);
      repeat(*Made, Items);
      if (Made->Runs.size() == 1)
        Made->Runs[0].Offset.reset();
      Made->Extent = Made->End = std::nullopt;
    }
    break;
  default:
    break;
  }
  if (Made)
    Made->Derived = true;
  return Made;
}

std::optional<Signature> signatureOf(const TypeMap &Type, int64_t Count) {
  TypeMap Whole = Type;
  repeat(Whole, Count);
  if (Count < 0 || !Whole.Repeats || *Whole.Repeats > MostBlocks)
    return std::nullopt;
  Signature Items;
  for (int64_t Round = 0; Round < *Whole.Repeats; ++Round)
    for (const TypeMap::Run &Each : Whole.Runs) {
      if (!Each.Count || !llvm::isUInt<48>(*Each.Count))
        return std::nullopt;
      if (!Items.empty() && Items.back().first == Each.Item)
        Items.back().second += *Each.Count;
      else if (*Each.Count)
        Items.emplace_back(Each.Item, *Each.Count);
    }
  return Items;
}

bool areAlike(const model::Datatype &A, const model::Datatype &B) {
  auto IsByte = [](const model::Datatype &Type) { return Type.Bytes == 1; };
  return A.isRaw() || B.isRaw() || (IsByte(A) && IsByte(B)) ||
         (A.Class == B.Class && A.Bytes == B.Bytes);
}

Agreement compare(const Signature &First, const Signature &Second) {
  // In bytes, so that raw ones can stand for any items.
  auto BytesOf = [](const auto &Run) { return Run.first->Bytes * Run.second; };
  const auto *A = First.begin(), *B = Second.begin();
  for (int64_t UsedOfA = 0, UsedOfB = 0;
       A != First.end() && B != Second.end();) {
    if (!areAlike(*A->first, *B->first))
      return Agreement::OtherItems;
    int64_t Common = std::min(BytesOf(*A) - UsedOfA, BytesOf(*B) - UsedOfB);
    if ((UsedOfA += Common) == BytesOf(*A))
      ++A, UsedOfA = 0;
    if ((UsedOfB += Common) == BytesOf(*B))
      ++B, UsedOfB = 0;
  }
  return A != First.end()    ? Agreement::Longer
         : B != Second.end() ? Agreement::Shorter
                             : Agreement::Same;
}

std::string spell(const Signature &Items) {
  constexpr size_t MostShown = 3;
  std::string Text = Items.empty() ? "nothing" : "";
  for (auto [Item, Count] : llvm::ArrayRef(Items).take_front(MostShown))
    Text += (Text.empty() ? "" : ", ") + std::to_string(Count) + " " +
            std::string(Item->Name);
  return Items.size() > MostShown ? Text + ", ..." : Text;
}

} // namespace mpilint::engine
