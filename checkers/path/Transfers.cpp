#include "checkers/path/Transfers.h"

#include "checkers/facts/lower/StandardTypes.h"
#include "checkers/model/Datatypes.h"
#include "checkers/model/Requirements.h"
#include "checkers/path/Routes.h"

namespace mpilint::path {
namespace {

/// The path has a rank for which the comparison with the root is sure to hold.
bool knowsRank(const PathState &Path, SVal Root, bool IsRoot) {
  return llvm::any_of(Path.session().Current->Ranks, [&](SymbolRef Rank) {
    return Rank &&
           !PathState(Path).assume(
               Path.values().evalEQ(Path.state(),
                                    Path.values().makeSymbolVal(Rank), Root),
               !IsRoot);
  });
}

const model::Constant *constantAt(const PathState &Path, const CallSite &Call,
                                  std::optional<unsigned> Index) {
  if (!Index)
    return nullptr;
  const model::Constant *Named =
      Path.session().Names.constantOf(*Call.argument(*Index));
  return Named ? Named : Path.constantOf(Call.arguments()[*Index]);
}

std::optional<Transfer> transferOf(const PathState &Path, const CallSite &Call,
                                   const facts::BufferUse &Use) {
  Reached At = Use.Start ? follow(Path, Call, Use.Start) : Reached();
  if (!At.Start.getAsRegion() || !mayHappen(Path, Call, Use))
    return std::nullopt;
  const Expr *Given =
      Use.Start.Parameter < 0 ? nullptr : Call.argument(Use.Start.Parameter);
  return Transfer{.Memory = {At.Start.getAsRegion(), Use.Bytes, Use.Written,
                             At.Offset, At.InElements},
                  .Argument = Given ? Given : Call.expression(),
                  .Source = valueAt(Path, Call, Use.Target),
                  .Summary = &Use,
                  .Holder = At.Holder,
                  .Unnamed = Use.Lasts};
}

void addSummarised(const PathState &Path, const CallSite &Call,
                   SmallVectorImpl<Transfer> &All) {
  const link::CallEffects &Does = *Call.callee().Effects;
  llvm::SmallSetVector<int, 2> Named;
  for (const link::Effect &One : Does.Effects)
    for (int Index : {One.Reads, One.Fills})
      if (Index >= 0 && Index < std::ssize(Call.arguments()) && One.Always)
        if (const MemRegion *Start = Call.arguments()[Index].getAsRegion()) {
          All.push_back({{Start, 0, Index == One.Fills}, Call.argument(Index)});
          Named.insert(Index);
        }
  for (const facts::BufferUse &Each : Does.BufferUses)
    if (auto New = Each.Lasts ? transferOf(Path, Call, Each) : std::nullopt) {
      New->Unnamed = Each.Start.Offsets.size() > 1 ||
                     !Named.contains(Each.Start.Parameter);
      All.push_back(*New);
    }
}

/// The first byte at a pointer, or at the `begin()` of a vector.
std::optional<Span> firstOfRange(const PathState &Path, const CallSite &Call,
                                 unsigned Index) {
  const Expr &Given = *Call.argument(Index);
  const Expr *Whole = facts::containerAsked(Given, model::Method::Begin);
  bool InElements = !Given.getType()->isPointerType();
  if (InElements &&
      (!Whole || facts::holderOf(Whole->getType()) != model::Holder::Vector))
    return std::nullopt;
  const MemRegion *Start =
      (InElements ? Path.valueOf(*Whole) : Call.arguments()[Index])
          .getAsRegion();
  return Start ? std::optional(
                     Span{.Start = Start, .Bytes = 1, .InElements = InElements})
               : std::nullopt;
}

void addOfLibrary(const PathState &Path, const CallSite &Call,
                  SmallVectorImpl<Transfer> &All) {
  using model::LibraryRole;
  const auto *Site = dyn_cast<CallExpr>(Call.expression());
  std::optional<model::Algorithm> Does =
      Site ? facts::algorithmOf(*Site) : std::nullopt;
  int64_t Bytes = 1;
  if (LibraryRole Role = Call.libraryRole();
      (Role == LibraryRole::Copies || Role == LibraryRole::Fills) &&
      Call.arguments().size() > 2) {
    Does = {.Reads = 1, .Writes = 0};
    Bytes = Path.integerOf(Call.arguments()[2]).value_or(1);
  } else if (Does && (Call.arguments()[0] == Call.arguments()[1]
                          ? Call.arguments()[0].getAsRegion() != nullptr
                          : Path.integerOf(Call.arguments()[1]) == 0)) {
    return;
  }
  for (std::optional<unsigned> Index :
       {Does ? Does->Writes : std::nullopt, Does ? Does->Reads : std::nullopt})
    if (auto Used = Index ? firstOfRange(Path, Call, *Index) : std::nullopt) {
      Used->Bytes = Bytes;
      Used->Written = Index == Does->Writes;
      All.push_back({*Used, Call.argument(*Index)});
    }
}

/// The whole span holds all of an array, and the other is any element of it.
bool covers(const Span &Whole, const Span &Element) {
  const MemRegion *Array = Element.Start;
  while (isa<ElementRegion>(Array) && !Span{Array}.offset())
    Array = cast<ElementRegion>(Array)->getSuperRegion();
  const auto *Typed = dyn_cast<TypedValueRegion>(Array);
  std::optional<int64_t> From = Whole.offset(), First = Span{Array}.offset();
  if (!Typed || !Typed->getValueType()->isConstantArrayType() || !From ||
      !First)
    return false;
  int64_t Size = Array->getContext()
                     .getTypeSizeInChars(Typed->getValueType())
                     .getQuantity();
  return *From <= *First && *First + Size <= *From + Whole.Bytes;
}

} // namespace

std::optional<int64_t> Span::offset() const {
  if (InElements)
    return Offset;
  RegionOffset Bits = Start->getAsOffset();
  return Bits.hasSymbolicOffset()
             ? std::nullopt
             : std::optional(Bits.getOffset() / 8 + Offset);
}

bool Span::overlaps(const Span &Other) const {
  if (!Bytes || !Other.Bytes || InElements != Other.InElements ||
      (InElements ? Start != Other.Start
                  : Start->getBaseRegion() != Other.Start->getBaseRegion()))
    return false;
  std::optional<int64_t> Own = offset(), Theirs = Other.offset();
  if (Start->StripCasts() == Other.Start->StripCasts()) {
    Own = Offset;
    Theirs = Other.Offset;
  }
  if (!Own || !Theirs)
    return covers(*this, Other);
  return *Own < *Theirs + Other.Bytes && *Theirs < *Own + Bytes;
}

Span Transfer::spanOn(const PathState &Path) const {
  Span Own = Memory;
  if (Used == OnlyAtRoot && knowsRank(Path, Root, /*IsRoot=*/false))
    Own.Bytes = 0;
  if (Used == WrittenOffRoot && knowsRank(Path, Root, /*IsRoot=*/true))
    Own.Written = false;
  return Own;
}

SmallVector<Transfer, 2> transfersOf(const PathState &Path,
                                     const CallSite &Call) {
  SmallVector<Transfer, 2> All;
  if (!Call.mpi() && Call.callee().Effects)
    addSummarised(Path, Call, All);
  if (!Call.mpi() || model::communicationOf(*Call.mpi()).Partitioned)
    return All;
  for (Operand Peer : {Operand::Destination, Operand::Source, Operand::Target})
    if (const model::Constant *Named =
            constantAt(Path, Call, Call.parameter(Peer));
        Named && Named->Class == model::ConstantClass::NoProcess)
      return All;
  const model::Constant *Operation =
      constantAt(Path, Call, Call.parameter(Operand::Reduction));
  for (const model::Buffer &Each : model::requirementsOf(*Call.mpi()).Buffers) {
    const MemRegion *Start = Call.arguments()[Each.Address].getAsRegion();
    std::optional<int64_t> Count =
        Each.Count ? Path.integerOf(Call.arguments()[*Each.Count])
                   : std::nullopt;
    if (!Start || Count == 0 ||
        (!Each.Written && Operation && model::ignoresOrigin(Operation->Name)))
      continue;
    const model::Constant *Named = constantAt(Path, Call, Each.Type);
    const model::Datatype *Type =
        Named ? model::findDatatype(Named->Name) : nullptr;
    Transfer New{{Start, 0, Each.Written},
                 Call.argument(Each.Address),
                 Call.operand(Operand::Root)};
    if (Type && llvm::isUInt<32>(Count.value_or(1)))
      New.Memory.Bytes = Count.value_or(1) * Type->Bytes;
    New.Source = Call.operand(Operand::Source);
    if (Each.OnlyAtRoot)
      New.Used = Transfer::OnlyAtRoot;
    else if (model::communicationOf(*Call.mpi()).Moves ==
             model::Pattern::Broadcast)
      New.Used = Transfer::WrittenOffRoot;
    All.push_back(New);
  }
  return All;
}

SmallVector<Transfer, 2> usesOf(const PathState &Path, const CallSite &Call) {
  SmallVector<Transfer, 2> All;
  if (Call.mpi() || !Call.expression())
    return All;
  if (Call.callee().From != facts::Origin::Program)
    addOfLibrary(Path, Call, All);
  else if (Call.callee().Effects)
    for (const facts::BufferUse &Each : Call.callee().Effects->BufferUses)
      if (auto Known = Each.Late ? std::nullopt : transferOf(Path, Call, Each))
        All.push_back(*Known);
  return All;
}

} // namespace mpilint::path
