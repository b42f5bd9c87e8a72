#include "checkers/engine/MpiCall.h"

namespace mpilint::engine {
namespace {

using model::Role;

constexpr int64_t IntSize = 4;
constexpr int64_t LongestList = 256;

Value anywhereIn(const Value &Address) { return offsetBy(Address, INT64_MAX); }

} // namespace

MpiCall::MpiCall(Process &Owner, const Frame &In, const facts::Stmt &Step,
                 const model::Call &Model, Write How)
    : Owner(Owner), In(In), Step(Step), Model(Model),
      Means(model::communicationOf(Model)), How(How) {
  for (const facts::Argument &Actual : Step.Arguments)
    Arguments.push_back(Owner.evaluate(In, Actual.Value));
  // The last stands for any operand that is missing.
  Arguments.resize(Model.Parameters.size(), Value::unknown());
  Arguments.push_back(Value::unknown());
}

const Value &MpiCall::operator[](Operand Which) const {
  return Arguments[Means.find(Which).value_or(Arguments.size() - 1)];
}

int64_t MpiCall::handleSize() const {
  // A file is a pointer even where the other handles are numbers.
  if (llvm::any_of(Model.Parameters, [](const model::Parameter &Each) {
        return Each.Indirect && Each.Kind == model::HandleKind::File;
      }))
    return WidestScalar;
  return Owner.Code.Linked.unitOf(*In.Code).HandleSize;
}

bool MpiCall::isLargeCount() const {
  return In.Code->calleeOf(Step).text().ends_with("_c");
}

Value MpiCall::item(Operand Which, int64_t Index, int64_t Width) const {
  return Owner.Mem.load(
      offsetBy(Owner.Mem.locate((*this)[Which]), Index * Width), Width);
}

std::optional<Numbers> MpiCall::numbers(Operand Which,
                                        std::optional<int64_t> Count) const {
  if (!Count || *Count < 0 || *Count > LongestList)
    return std::nullopt;
  Numbers Result;
  for (int64_t Index = 0; Index < *Count; ++Index) {
    std::optional<int64_t> Item = item(Which, Index).number();
    if (!Item)
      return std::nullopt;
    Result.push_back(*Item);
  }
  return Result;
}

std::optional<model::Element> MpiCall::element(Side Of) const {
  Operand Type = Of == Side::Send ? Operand::SendType : Operand::ReceiveType;
  const Atom *Named = (*this)[Type].only(Kind::Named);
  return Named ? model::elementOf(Named->Name.text()) : std::nullopt;
}

std::optional<int64_t> MpiCall::length(Side Of) const {
  Operand Items = Of == Side::Send ? Operand::SendCount : Operand::ReceiveCount;
  std::optional<int64_t> Count = (*this)[Items].number();
  if (Count == 0)
    return 0;
  std::optional<model::Element> Item = element(Of);
  if (!Count || *Count < 0 || *Count > INT32_MAX || !Item || Means.Partitioned)
    return std::nullopt;
  return *Count * Item->Bytes;
}

std::optional<int64_t> MpiCall::messageLength() const {
  std::optional<int64_t> Span = length(Side::Send);
  std::optional<model::Element> Item = element(Side::Send);
  return Span && Item ? *Span / Item->Bytes * Item->bytesSent() : Span;
}

Value MpiCall::requests() const {
  std::optional<unsigned> Position = Means.find(Operand::Requests);
  if (!Position)
    return {};
  const model::Parameter &Formal = Model.Parameters[*Position];
  const Value &Passed = Arguments[*Position];
  if (!Formal.Indirect)
    return Passed;
  return Owner.Mem.load(Formal.Array ? anywhereIn(Owner.Mem.locate(Passed))
                                     : Passed,
                        handleSize());
}

void MpiCall::put(Operand Which, Value Number, int64_t Index) const {
  Owner.Mem.store(offsetBy(Owner.Mem.locate((*this)[Which]), Index * IntSize),
                  IntSize, std::move(Number), How);
}

void MpiCall::putHandle(Operand Which, Value Handle, int64_t Index) const {
  int64_t Width = handleSize();
  Owner.Mem.store(offsetBy(Owner.Mem.locate((*this)[Which]), Index * Width),
                  Width, std::move(Handle), How);
}

void MpiCall::forgetReceived() const {
  const Value &Buffer = (*this)[Operand::ReceiveBuffer];
  bool FromOneRank = has(Operand::ReceiveTag) || has(Operand::Message) ||
                     has(Operand::Reduction) || has(Operand::File) ||
                     Means.Moves == model::Pattern::Broadcast ||
                     Means.Moves == model::Pattern::Scatter;
  if (auto Length = length(Side::Receive); Length && FromOneRank)
    Owner.Mem.forget(Buffer, *Length);
  else if (element(Side::Receive))
    Owner.Mem.forgetField(Buffer);
  else
    Owner.Mem.forgetRest(Buffer);
}

void MpiCall::forgetHandle(const model::Parameter &Formal,
                           const Value &Address) const {
  bool Ends = Formal.Use == Role::Releases || Formal.Use == Role::Completes ||
              Formal.Use == Role::MayComplete;
  bool IsNew = Formal.Use == Role::Creates || Formal.Use == Role::Lends;
  if (!Formal.Indirect || (!Ends && !IsNew))
    return;
  bool IsKeyval = Formal.Kind == model::HandleKind::Keyval;
  int64_t Width = IsKeyval ? IntSize : handleSize();
  if (Formal.Kind == model::HandleKind::Memory)
    Width = sizeof(int64_t);
  bool Certain = !Formal.Array && (IsNew || Formal.Use == Role::Releases);
  Atom Left = Ends && !IsKeyval ? Atom::null(*Formal.Kind) : Atom::unknown();
  Left.Released = Left.Is == Kind::Named;
  Owner.Mem.store(Formal.Array ? anywhereIn(Owner.Mem.locate(Address))
                               : Address,
                  Width, Left, Certain ? How : Write::Weak);
}

void MpiCall::forgetOutputs() const {
  Memory &Mem = Owner.Mem;
  for (auto [Position, Formal] : llvm::enumerate(Model.Parameters)) {
    const Value &Passed = Arguments[Position];
    auto Is = [&](Operand Which) { return Means.find(Which) == Position; };
    if (Formal.Use == Role::Escapes || Formal.Use == Role::Callback) {
      Mem.escape(Passed);
      // A callback is later given the communicator.
      Mem.escape((*this)[Operand::Communicator]);
    } else if (((Means.Does == Meaning::Exposes ||
                 Means.Does == Meaning::AddressOf) &&
                Is(Operand::Exposed)) ||
               (Formal.Use == Role::Output && Means.Persistent)) {
      Mem.escape(Passed);
    } else if (Formal.Kind) {
      // Whoever follows the call says what these become.
      if (!Is(Operand::NewCommunicator) && !Is(Operand::NewRequest))
        forgetHandle(Formal, Passed);
    } else if (Formal.Use != Role::Output || Is(Operand::ArgumentCount) ||
               Is(Operand::Arguments)) {
      continue;
    } else if (Is(Operand::ReceiveBuffer)) {
      forgetReceived();
    } else if (Is(Operand::Flag) || Is(Operand::Index) || Is(Operand::Rank) ||
               Is(Operand::Before) || Is(Operand::After)) {
      Mem.forget(Passed, IntSize);
    } else {
      Mem.forgetField(Passed);
    }
  }
}

bool MpiCall::mayFail() const {
  // A failure aborts, except in the calls on files.
  return Model.ReturnsValue || model::returnsErrors(Model);
}

bool MpiCall::computeAddress() const {
  if (Means.Does == Meaning::Distance)
    Owner.giveResult(In, Step,
                     applyBinary(facts::Operator::Subtract,
                                 (*this)[Operand::Address],
                                 (*this)[Operand::BaseAddress]),
                     How);
  if (Means.Does != Meaning::AddressOf)
    return Means.Does == Meaning::Distance;
  Value Place = Owner.Mem.locate((*this)[Operand::Exposed]);
  Place.Pointee = {};
  // Later calls may reach the memory by that number.
  Owner.Mem.escape(Place);
  Owner.Mem.store((*this)[Operand::Address], sizeof(int64_t), Place, How);
  return true;
}

const MadeHandle *MpiCall::originOf(const Value &Handle) const {
  const Atom *Only = Handle.onlyBesideNull();
  return Only && Only->Is == Kind::Handle ? &Owner.Made.at(Only->Id) : nullptr;
}

unsigned MpiCall::shapesOf(const Value &Communicator) const {
  if (const MadeHandle *Known = originOf(Communicator))
    return Known->Shapes;
  const Atom *Only = Communicator.only(Kind::Communicator);
  return Only && Only->Id <= SelfId ? model::PlainShape : model::AnyShape;
}

std::optional<TypeMap> MpiCall::typeOf(const Value &Datatype) const {
  if (const MadeHandle *Known = originOf(Datatype))
    return Known->Type;
  const model::Datatype *Predefined = predefinedTypeOf(Datatype);
  return Predefined ? std::optional(TypeMap::of(*Predefined)) : std::nullopt;
}

std::optional<Signature> MpiCall::signatureOf(Side Of) const {
  bool Sends = Of == Side::Send;
  auto Type = typeOf((*this)[Sends ? Operand::SendType : Operand::ReceiveType]);
  auto Count =
      (*this)[Sends ? Operand::SendCount : Operand::ReceiveCount].number();
  return Type && Count && !Means.Partitioned
             ? engine::signatureOf(*Type, *Count)
             : std::nullopt;
}

const Value &MpiCall::scope() const {
  return (*this)[has(Operand::Communicator) ? Operand::Communicator
                 : has(Operand::Window)     ? Operand::Window
                                            : Operand::File];
}

void MpiCall::create(unsigned Position) const {
  const model::Parameter &Formal = Model.Parameters[Position];
  ObjectId Id = Owner.makeObject(In, Step, Position);
  Owner.Mem.revive(Id, {});
  Owner.Made[Id] = {
      In.Path,
      &Step,
      &Model,
      Position,
      scope(),
      composeType(*this),
      model::shapeMadeBy(Model, shapesOf((*this)[Operand::Communicator]))};
  Atom Handle = Atom::handle(Kind::Handle, Id);
  Handle.Many = Owner.Mem.standsForSeveral(Id);
  Value Result = Handle;
  if (Formal.MayBeNull)
    Result.add(Atom::null(*Formal.Kind));
  if (Formal.MayBePredefined)
    Result.add(Atom::unknown());
  Owner.Mem.store(Arguments[Position], handleSize(), Result, How);
}

const model::Datatype *predefinedTypeOf(const Value &Datatype) {
  const Atom *Named = Datatype.only(Kind::Named);
  return Named ? model::findDatatype(Named->Name.text()) : nullptr;
}

} // namespace mpilint::engine
