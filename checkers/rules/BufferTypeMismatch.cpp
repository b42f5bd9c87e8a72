// buffer-type-mismatch: the C type that a buffer had before it became void,
// against the datatype, and the buffer's size against the count.

#include "checkers/rules/FactRule.h"

#include "llvm/Support/FormatVariadic.h"

namespace mpilint::rules {
namespace {

using llvm::formatv;
using model::Datatype;
using model::TypeClass;

/// In steps: a function that passes a buffer or a datatype on.
constexpr uint64_t LongestWrapper = 20'000;
constexpr size_t MostLeaves = 256;

/// From best to worst. Before Sign, the bytes arrive as they should.
enum class Fit : uint8_t { Exact, OtherName, Fortran, Sign, Wrong };

/// A scalar, or an array of them, within a C type.
struct Leaf {
  const facts::Type *Of;
  int64_t Offset, Count;
  Symbol Name;
};

bool isInteger(TypeClass Class) {
  return Class >= TypeClass::Signed && Class <= TypeClass::Enumeration;
}

Fit fitOf(const facts::Type &Own, const Datatype &Given) {
  if (Given.isRaw() || Own.Class == TypeClass::Other)
    return Fit::Exact;
  // A complex number is two reals, and C++ once had no datatype for it.
  if (Own.Class == TypeClass::Complex || Given.Class == TypeClass::Complex) {
    auto PartOf = [](TypeClass Class, unsigned Bytes) {
      return Class == TypeClass::Complex ? Bytes / 2
             : Class == TypeClass::Real  ? Bytes
                                         : 0;
    };
    return PartOf(Own.Class, Own.Size) == PartOf(Given.Class, Given.Bytes)
               ? Fit::Exact
               : Fit::Wrong;
  }
  bool Whole = isInteger(Own.Class) || Own.Class == TypeClass::Pointer;
  if (Own.Size != Given.Bytes || Whole != isInteger(Given.Class))
    return Fit::Wrong;
  if (Given.Fortran)
    return Fit::Fortran;
  if (Own.Size == 1 ||
      (Own.Class != TypeClass::Signed && Own.Class != TypeClass::Unsigned))
    return Fit::Exact;
  if (Own.Class != Given.Class)
    return Fit::Sign;
  return Given.CType.empty() || Own.Name.text() == llvm::StringRef(Given.CType)
             ? Fit::Exact
             : Fit::OtherName;
}

/// At the edge of a grid, a rank needs no room for what it does not exchange.
bool isIdle(const MpiCall &Call, const model::Buffer &Own) {
  return Call[Own.Written ? Operand::Source : Operand::Destination].mayBe(
             model::ConstantClass::NoProcess) ||
         Call[Operand::Target].mayBe(model::ConstantClass::NoProcess);
}

bool isEmpty(const TypeMap &Type) {
  return Type.Repeats == 0 ||
         llvm::all_of(Type.Runs,
                      [](const TypeMap::Run &Each) { return Each.Count == 0; });
}

class BufferCheck {
public:
  BufferCheck(const MpiCall &Call, const model::Buffer &Own,
              const TypeMap &Type, bool ExactTypes)
      : Call(Call), Own(Own), Type(Type), ExactTypes(ExactTypes),
        Count(Own.Single  ? 1
              : Own.Count ? Call.argument(*Own.Count).number()
                          : std::nullopt) {}

  std::optional<Complaint> checkType();
  std::optional<Complaint> checkSize(const Situation &Given) const;

private:
  const facts::Type *find(Symbol Id) const;
  bool flatten(const facts::Type &Whole, int64_t Offset, int64_t Times,
               Symbol Name);
  bool isCastEarlier() const;
  bool isOff(Fit How) const {
    return How > (ExactTypes ? Fit::Exact : Fit::OtherName);
  }
  std::optional<Complaint> checkItems(const facts::Type &Whole,
                                      const Datatype &Item) const;
  std::optional<Complaint> checkLayout(const facts::Type &Whole) const;
  std::optional<int64_t> extentOfElements(ObjectId Memory) const;
  Complaint complain(std::string Message, Fit How) const;
  std::string buffer() const {
    return nameOfMemory("buffer", Call, Own.Address);
  }

  const MpiCall &Call;
  const model::Buffer &Own;
  const TypeMap &Type;
  const bool ExactTypes;
  const std::optional<int64_t> Count;
  llvm::SmallVector<Leaf> Leaves;
};

const facts::Type *BufferCheck::find(Symbol Id) const {
  const link::Database &Linked = Call.Owner.Code.Linked;
  for (const StmtIn &Each : llvm::reverse(Call.chain()))
    if (const facts::Type *Found = Linked.findType(Id, Linked.unitOf(*Each.In)))
      return Found;
  return nullptr;
}

bool BufferCheck::flatten(const facts::Type &Whole, int64_t Offset,
                          int64_t Times, Symbol Name) {
  if (Whole.Class != TypeClass::Record) {
    Leaves.push_back({&Whole, Offset, Times, Name});
    return Leaves.size() <= MostLeaves;
  }
  for (int64_t Index = 0; Index < Times; ++Index)
    for (const facts::Type::Member &Each : Whole.Members)
      if (const facts::Type *Part = find(Each.Of);
          !Part || !flatten(*Part, Offset + Index * Whole.Size + Each.Offset,
                            Each.Count, Each.Name))
        return false;
  return !Whole.Members.empty();
}

/// The program keeps a pointer to the buffer's bytes, and passes that.
bool BufferCheck::isCastEarlier() const {
  Chain Calls = Call.chain();
  auto [Place, Position] = passerOf(Calls, Own.Address);
  return !(*Calls[Place].In)[Calls[Place].Step->Arguments[Position].Value]
              .Pointee;
}

Complaint BufferCheck::complain(std::string Message, Fit How) const {
  Complaint Made{std::move(Message), {Own.Address, *Own.Type}};
  if (const MadeHandle *Origin = Call.originOf(Call.argument(*Own.Type)))
    Made.Notes.push_back(
        {Origin->Call->Where.location(), "the datatype is made here"});
  // The sign decides only a comparison, and no count reaches 2^63.
  const Atom *Operation = Call[Operand::Reduction].only(Kind::Named);
  if (How < Fit::Sign ||
      (How == Fit::Sign &&
       (!Operation || !model::comparesValues(Operation->Name.text()) ||
        (Leaves[0].Of->Class == TypeClass::Unsigned &&
         Leaves[0].Of->Size >= int64_t(sizeof(int64_t))))))
    Made.Level = report::Severity::Low;
  return Made;
}

/// For a datatype whose items are all the same.
std::optional<Complaint> BufferCheck::checkItems(const facts::Type &Whole,
                                                 const Datatype &Item) const {
  Fit Best = Fit::Wrong;
  for (const Leaf &Each : Leaves)
    Best = std::min(Best, fitOf(*Each.Of, Item));
  // Characters may stand for bytes, and any words for the bytes of a record.
  if (Item.Bytes == 1 ||
      (Whole.Class == TypeClass::Record && isInteger(Item.Class))) {
    auto Span = Count ? Type.spanOf(*Count) : std::nullopt;
    if (!Span || *Span % Whole.Size == 0 || Whole.Class == TypeClass::Record ||
        isCastEarlier())
      return std::nullopt;
  }
  if (!isOff(Best))
    return std::nullopt;
  std::string Message =
      formatv("{0} holds '{1}', but the datatype {2} {3}{4}", buffer(),
              Whole.Name.text(), Type.Derived ? "is made of" : "is",
              Item.Fortran ? "Fortran's " : "", Item.Name);
  const facts::Type &First = *Leaves[0].Of;
  if (const Datatype *Right =
          model::datatypeFor(First.Class, First.Size, First.Name.text());
      Right && Whole.Class != TypeClass::Record)
    Message += formatv("; use {0}", Right->Name);
  return complain(std::move(Message), Best);
}

std::optional<Complaint>
BufferCheck::checkLayout(const facts::Type &Whole) const {
  for (const TypeMap::Run &Each : Type.Runs) {
    if (!Each.Offset || *Each.Offset < 0 || Each.Item->Bytes == 1)
      continue;
    int64_t Start = *Each.Offset,
            End = Start + Each.Count.value_or(1) * Each.Item->Bytes;
    bool Begins = false;
    for (const Leaf &Member : Leaves) {
      if (Member.Offset >= End ||
          Member.Offset + Member.Count * Member.Of->Size <= Start)
        continue;
      Begins |= Member.Offset <= Start;
      if (Fit How = fitOf(*Member.Of, *Each.Item); isOff(How))
        return complain(
            formatv(
                "member '{0}' of {1} is '{2}', but the datatype has {3} there",
                Member.Name.text(), buffer(), Member.Of->Name.text(),
                Each.Item->Name),
            How);
    }
    if (!Begins && Start < Whole.Size)
      return complain(
          formatv("the datatype has {0} at byte {1}, where '{2}' has no member",
                  Each.Item->Name, Start, Whole.Name.text()),
          Fit::Wrong);
  }
  return std::nullopt;
}

std::optional<Complaint> BufferCheck::checkType() {
  Symbol Pointee = Call.argument(Own.Address).Pointee;
  const facts::Type *Whole = Pointee ? find(Pointee) : nullptr;
  if (!Whole || !Whole->Size || !flatten(*Whole, 0, 1, {}))
    return std::nullopt;
  bool Uniform = llvm::all_equal(llvm::map_range(
      Type.Runs, [](const TypeMap::Run &Each) { return Each.Item; }));
  const Datatype *Named = predefinedTypeOf(Call.argument(*Own.Type));
  if (Whole->Class == TypeClass::Record &&
      (Type.Runs.size() > 1 || (Named && Named->First)))
    return checkLayout(*Whole);
  // A derived datatype may start at a record's first member, and go past it.
  if (Type.Derived && (!Uniform || (Call.argument(Own.Address).begin()->Name &&
                                    Type.Runs[0].Offset != 0)))
    return std::nullopt;
  if (Uniform)
    return checkItems(*Whole, *Type.Runs[0].Item);
  if (Call.argument(Own.Address).begin()->Name)
    return std::nullopt;
  return complain(formatv("{0} holds '{1}', but the datatype is the pair {2}",
                          buffer(), Whole->Name.text(), Named->Name),
                  Fit::Wrong);
}

/// For a buffer that the program takes from a container, as by `.data()`.
std::optional<int64_t> BufferCheck::extentOfElements(ObjectId Memory) const {
  using facts::ExprKind;
  Process &Owner = Call.Owner;
  Chain Calls = Call.chain();
  auto [Place, Position] = passerOf(Calls, Own.Address);
  const Frame *In = &Call.In;
  for (size_t Inner = Place + 1; Inner < Calls.size(); ++Inner)
    In = &Owner.frameAt(Owner.Code.path(In->Path).Parent);
  const facts::Function &Code = *In->Code;
  const facts::Expr *Element =
      &Code[Calls[Place].Step->Arguments[Position].Value];
  while (Code[Element->Left].Kind == ExprKind::Index)
    Element = &Code[Element->Left];
  if (Element->Kind != ExprKind::Index ||
      Code[Element->Left].Kind != ExprKind::Load)
    return std::nullopt;
  Value Container =
      Owner.Mem.locate(Owner.evaluate(*In, Code[Element->Left].Left));
  Value Elements = Owner.evaluate(*In, Element->Left);
  const Atom *Home = Container.only(Kind::Pointer),
             *First = Elements.only(Kind::Pointer);
  if (!Home || !First || First->Id != Memory)
    return std::nullopt;
  const Cell *Length = Owner.Mem.cellAt(Home->offsetBy(WidestScalar));
  // The flag of an optional is narrower.
  if (!Length || Length->Field.text() != facts::CountField ||
      Length->Size != sizeof(int32_t) || !(Length->Holds.number() >= 0) ||
      Length->Holds.number() > INT32_MAX)
    return std::nullopt;
  return *Length->Holds.number() * Element->Value;
}

std::optional<Complaint> BufferCheck::checkSize(const Situation &Given) const {
  const Atom *Start = Call.argument(Own.Address).onlyBesideNull();
  if (!Start || Start->Is != Kind::Pointer || Start->Anywhere || !Count ||
      isIdle(Call, Own) || (Own.OnlyAtRoot && !Given.Root))
    return std::nullopt;
  std::optional<int64_t> Extent = Call.Owner.Mem.extentOf(Start->Id);
  if (!Extent)
    Extent = extentOfElements(Start->Id);
  // An array of a fixed length may be meant for fewer ranks than a run has.
  bool ForEach =
      Own.PerRank && !Given.DependsOnSize && Given.Peers != 1 &&
      !(Call.shapesOf(Call.scope()) == model::InterShape) &&
      Call.scope() != Value(Atom::handle(Kind::Communicator, SelfId));
  std::optional<int64_t> Span = Type.spanOf(*Count);
  if (!Extent || !Span || Start->Low < 0 ||
      *Span + ForEach <= *Extent - Start->Low)
    return std::nullopt;
  Complaint Made = complain(
      formatv("{0} has {1} bytes, but the call {2} {3}{4}", buffer(),
              *Extent - Start->Low, Own.Written ? "may write" : "reads", *Span,
              Own.PerRank ? " for each rank" : ""),
      Fit::Wrong);
  Made.Arguments.append(Own.Count.has_value(), Own.Count.value_or(0));
  return Made;
}

class BufferTypeMismatch : public FactRule {
public:
  explicit BufferTypeMismatch(Findings &Out)
      : FactRule(report::Rule::BufferTypeMismatch, Out) {}

  std::optional<Complaint> checkCall(const MpiCall &Call,
                                     const Situation &Given) override;
  void checkFunction(Itinerary &Traced) override;
};

std::optional<Complaint> BufferTypeMismatch::checkCall(const MpiCall &Call,
                                                       const Situation &Given) {
  const Atom *Operation = Call[Operand::Reduction].only(Kind::Named);
  for (const model::Buffer &Own : model::requirementsOf(Call.Model).Buffers) {
    auto Type = Own.Type ? Call.typeOf(Call.argument(*Own.Type)) : std::nullopt;
    if (!Type || Call.argument(Own.Address).isConstant() ||
        Call.Means.Partitioned || Given.DependsOnType || isEmpty(*Type) ||
        (Own.Count && Call.argument(*Own.Count).number() == 0) ||
        (Own.OnlyAtRoot && !Given.mayBeAtRoot()) ||
        (!Own.Written && Operation &&
         model::ignoresOrigin(Operation->Name.text())))
      continue;
    // The callee chooses the datatype by something that goes with the buffer.
    if (Chain Calls = Given.Dispatched ? Call.chain() : Chain();
        !Calls.empty() &&
        passerOf(Calls, Own.Address).first < passerOf(Calls, *Own.Type).first)
      continue;
    BufferCheck Check(Call, Own, *Type, Out.Settings.ExactTypes);
    if (std::optional<Complaint> Made = Check.checkType())
      return Made;
    if (std::optional<Complaint> Made = Check.checkSize(Given))
      return Made;
  }
  return std::nullopt;
}

void BufferTypeMismatch::checkFunction(Itinerary &Traced) {
  for (const Waypoint &At : Traced.waypoints()) {
    if (!At.Mpi)
      continue;
    for (const model::Buffer &Own : model::requirementsOf(*At.Mpi).Buffers) {
      MpiCall Call = Traced.callAt(At);
      auto IsParameter = [&](unsigned Position) {
        return (*Traced.Names)[Call.argument(Position).Term].Is ==
               TermKind::Parameter;
      };
      const Datatype *Named =
          Own.Type ? predefinedTypeOf(Call.argument(*Own.Type)) : nullptr;
      bool Untyped = !Call.argument(Own.Address).Pointee;
      if (Own.Type &&
          (Untyped ? IsParameter(Own.Address) &&
                         (IsParameter(*Own.Type) || (Named && Named->Bytes > 1))
                   : IsParameter(*Own.Type)))
        return Traced.wantCallers(LongestWrapper);
    }
  }
}

} // namespace

std::unique_ptr<FactRule> makeBufferTypeMismatch(Findings &Out) {
  return std::make_unique<BufferTypeMismatch>(Out);
}

} // namespace mpilint::rules
