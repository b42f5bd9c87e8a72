// invalid-argument: what the model's rows forbid. A value counts only if all
// that it may be is wrong.

#include "checkers/rules/FactRule.h"

#include "llvm/Support/FormatVariadic.h"

namespace mpilint::rules {
namespace {

using llvm::formatv;
using model::ConstantClass;
using model::Pattern;
using model::Range;
using Verdict = std::optional<Complaint>;

std::string nounOf(const model::Parameter &Formal, Range Allowed) {
  if (Formal.Kind)
    return std::string(model::traitsOf(*Formal.Kind).Noun);
  if (Allowed == Range::SendTag || Allowed == Range::ReceiveTag)
    return "tag";
  if (Formal.Use == model::Role::Destination)
    return "destination";
  if (Allowed == Range::AccessMode)
    return "access mode";
  std::string Name(Formal.Name);
  std::ranges::replace(Name, '_', ' ');
  return Name;
}

class CallCheck {
public:
  CallCheck(const MpiCall &Call, const Situation &Given)
      : Call(Call), Given(Given), Needs(model::requirementsOf(Call.Model)),
        Names(Call.Owner.Names) {}

  Verdict run() const;

private:
  Verdict checkNumber(unsigned Position) const;
  Verdict checkList(unsigned Position) const;
  Verdict checkHandle(unsigned Position) const;
  Verdict checkPointer(unsigned Position, llvm::StringRef Noun) const;
  Verdict checkBuffer(const model::Buffer &Own) const;
  Verdict checkOverlap(const model::Buffer &Read,
                       const model::Buffer &Written) const;
  Verdict checkOperation() const;
  Verdict checkShape() const;
  Verdict checkParts() const;
  Verdict checkWindowMemory() const;
  Verdict checkCancel() const;
  std::optional<std::string> faultOf(Range Allowed, const Value &Number) const;
  bool isIgnored(unsigned Position) const;
  bool isEmpty(const model::Buffer &Own) const;
  std::optional<int64_t> spanOf(const model::Buffer &Own) const;

  bool isUnset(const Value &Any) const {
    return Names && Any.only(Kind::Unknown) &&
           (*Names)[Any.Term].Is == TermKind::Unset;
  }
  Complaint about(unsigned Position, const llvm::Twine &Fault) const;

  const MpiCall &Call;
  const Situation &Given;
  const model::Requirements &Needs;
  Terms *const Names;
};

Complaint CallCheck::about(unsigned Position, const llvm::Twine &Fault) const {
  Complaint Made{
      (nameOf(nounOf(Call.Model.Parameters[Position], Needs.Ranges[Position]),
              Call, Position) +
       " " + Fault)
          .str(),
      {Position}};
  const Value &Wrong = Call.argument(Position);
  Made.InVariable = isUnset(Wrong);
  if (const Term *From = Names ? &(*Names)[Wrong.Term] : nullptr;
      From && From->Is == TermKind::Assigned && From->Step) {
    Made.Notes.push_back(
        {From->Step->Where.location(), "it gets that value here"});
    Made.InVariable = true;
  }
  return Made;
}

bool CallCheck::isIgnored(unsigned Position) const {
  // The root of an intercommunicator's collective ignores most arguments.
  const Value &Root = Call[Operand::Root];
  if (Root.mayBe(ConstantClass::Root) || Root.mayBe(ConstantClass::NoProcess))
    return true;
  bool Used = false, Listed = false;
  for (const model::Buffer &Each : Needs.Buffers)
    if (Each.Address == Position || Each.Count == Position ||
        Each.Type == Position) {
      const Value &Address = Call.argument(Each.Address);
      const Atom *Operation = Call[Operand::Reduction].only(Kind::Named);
      Listed = true;
      Used |= (!Each.OnlyAtRoot || Given.Root) &&
              (Each.Address == Position || !Each.MayBeInPlace ||
               !(Address.mayBe(ConstantClass::InPlace) ||
                 (Address.mayBeUnknown() && !Address.Pointee))) &&
              (Each.Written || !Call.has(Operand::Target) ||
               !Call.has(Operand::Reduction) ||
               (Operation && !model::ignoresOrigin(Operation->Name.text())));
    }
  return Listed ? !Used
                : Call.Model.Parameters[Position].OnlyAtRoot && !Given.Root;
}

std::optional<std::string> CallCheck::faultOf(Range Allowed,
                                              const Value &Number) const {
  bool IsRank = Allowed >= Range::Peer && Allowed <= Range::Member;
  bool IsTag = Allowed == Range::SendTag || Allowed == Range::ReceiveTag;
  if (const Atom *Named = Number.only(Kind::Named)) {
    bool Fits = Named->is(ConstantClass::AnyTag) ? Allowed == Range::ReceiveTag
                : Named->is(ConstantClass::AnySource) ? Allowed == Range::Source
                : Named->is(ConstantClass::NoProcess) ? IsRank
                : Named->is(ConstantClass::Root)      ? Allowed == Range::Member
                                                      : !IsRank && !IsTag;
    return Fits || (!IsRank && !IsTag)
               ? std::nullopt
               : std::optional("is " + Named->Name.str() +
                               ", which is not allowed here");
  }
  if (Names && IsRank)
    if (auto [Base, Offset] = Names->asSum(Number.Term);
        (*Names)[Base].Is == TermKind::Size && Offset >= 0 &&
        Call.shapesOf(Call.scope()) != model::InterShape &&
        Names->isExact(Base) && (*Names)[Base].Left == Names->of(Call.scope()))
      return "is past the last rank, whatever the size";
  std::optional<int64_t> Known = Number.number();
  if (!Known)
    return std::nullopt;
  llvm::StringRef Library =
      Call.Owner.Code.Linked.unitOf(*Call.In.Code).Library.text();
  if (Allowed == Range::AccessMode) {
    std::string_view Fault = model::faultOfAccessMode(*Known);
    return Fault.empty() ? std::nullopt : std::optional<std::string>(Fault);
  }
  bool OnOneGroup = Allowed == Range::Member &&
                    !(Call.shapesOf(Call.scope()) & model::InterShape);
  // A run may compute a number that happens to be one of mpi.h's constants.
  if (*Known < 0 &&
      (OnOneGroup || Names || !model::spellsConstant(Allowed, *Known, Library)))
    return formatv("is {0}, and must not be negative", *Known).str();
  if (*Known == 0 && Allowed == Range::Positive)
    return "is 0, and must be positive";
  if (IsTag && *Known > model::MpichTagBound)
    return formatv("is {0}, which is above the largest tag of MPICH", *Known)
        .str();
  if (IsRank && Given.Peers && *Known >= *Given.Peers &&
      (Number.begin()->FromRank || Number.begin()->FromSize))
    return formatv("is {0}, but the last rank is {1}", *Known, *Given.Peers - 1)
        .str();
  return std::nullopt;
}

Verdict CallCheck::checkNumber(unsigned Position) const {
  if (isUnset(Call.argument(Position)))
    return about(Position, "is not initialized");
  if (auto Fault = faultOf(Needs.Ranges[Position], Call.argument(Position)))
    return about(Position, *Fault);
  return std::nullopt;
}

Verdict CallCheck::checkList(unsigned Position) const {
  constexpr int64_t LongestList = 64;
  int64_t Least = Needs.Ranges[Position] == Range::PositiveList;
  if (Call.isLargeCount() ||
      Call.Model.Parameters[Position].Use != model::Role::Input)
    return std::nullopt;
  int64_t Length =
      std::min(Call[Operand::Length].number().value_or(0), LongestList);
  Memory &Mem = Call.Owner.Mem;
  for (int64_t Index = 0; Index < Length; ++Index)
    if (auto Item = Mem.load(offsetBy(Mem.locate(Call.argument(Position)),
                                      Index * sizeof(int)),
                             sizeof(int))
                        .number();
        Item && *Item < Least)
      return Complaint{formatv("element {0} of {1} is {2}, and must {3}", Index,
                               nameOfMemory("array", Call, Position), *Item,
                               Least ? "be positive" : "not be negative"),
                       {Position}};
  return std::nullopt;
}

Verdict CallCheck::checkHandle(unsigned Position) const {
  const Value &Handle = Call.argument(Position);
  const Atom *Named = Handle.only(Kind::Named);
  if (isUnset(Handle))
    return about(Position, "is not initialized");
  if (Handle.number() == 0)
    return about(Position, "is zero, which is no handle");
  const model::Constant *Constant =
      Named && !Named->Released ? model::findConstant(Named->Name.text())
                                : nullptr;
  if (Constant && (Constant->Class == ConstantClass::NullHandle ||
                   Constant->Kind != Call.Model.Parameters[Position].Kind))
    return about(Position, "is " + Named->Name.text());
  return std::nullopt;
}

Verdict CallCheck::checkPointer(unsigned Position, llvm::StringRef Noun) const {
  const Value &Pointer = Call.argument(Position);
  if (Pointer.number() != 0 && !isUnset(Pointer))
    return std::nullopt;
  return Complaint{.Message =
                       nameOf(Noun, Call, Position) +
                       (isUnset(Pointer) ? " is not initialized" : " is null"),
                   .Arguments = {Position},
                   .InVariable = isUnset(Pointer)};
}

/// It may hold no data at all.
bool CallCheck::isEmpty(const model::Buffer &Own) const {
  return !Own.Single &&
         !(Own.Count && Call.argument(*Own.Count).truth() == true);
}

std::optional<int64_t> CallCheck::spanOf(const model::Buffer &Own) const {
  auto Count = Own.Count ? Call.argument(*Own.Count).number() : std::nullopt;
  auto Type = Own.Type ? Call.typeOf(Call.argument(*Own.Type)) : std::nullopt;
  return Count && Type && !Type->Derived ? Type->spanOf(*Count) : std::nullopt;
}

Verdict CallCheck::checkBuffer(const model::Buffer &Own) const {
  const Value &Address = Call.argument(Own.Address);
  if (Address.is(ConstantClass::InPlace)) {
    bool Rooted = Call.has(Operand::Root);
    if (Own.MayBeInPlace ? Rooted && Given.OtherRank
                         : !Own.OnlyAtRoot || Given.Root)
      return Complaint{Own.MayBeInPlace
                           ? "ranks other than the root pass MPI_IN_PLACE"
                           : "MPI_IN_PLACE is not allowed for this buffer",
                       {Own.Address}};
    return std::nullopt;
  }
  // A derived datatype may hold addresses, and nobody reads from MPI_PROC_NULL.
  bool MayBeIdle = llvm::any_of(
      std::array{Operand::Destination, Operand::Source, Operand::Target},
      [&](Operand Peer) { return Call[Peer].mayBe(ConstantClass::NoProcess); });
  if (isIgnored(Own.Address) || isEmpty(Own) || MayBeIdle || !Own.Type ||
      !predefinedTypeOf(Call.argument(*Own.Type)))
    return std::nullopt;
  if (Verdict Made = checkPointer(Own.Address, "buffer"))
    return Made;
  const Atom *Start = Address.only(Kind::Pointer);
  std::optional<int64_t> Span = spanOf(Own);
  // Facts show the writes of a real number only if it is a variable.
  bool IsVariable =
      (*Call.In.Code)[Call.Step.Arguments[Own.Address].Value].Kind ==
      facts::ExprKind::Local;
  if (Call.Means.Moves == Pattern::AllReduce && !Own.Written && IsVariable &&
      Start && Span && Span <= WidestScalar &&
      Call.Owner.Mem.extentOf(Start->Id) == Span &&
      isUnset(Call.Owner.Mem.load(Address, *Span)))
    return Complaint{nameOfMemory("send buffer", Call, Own.Address) +
                         " is not initialized; are the buffers swapped?",
                     {Own.Address}};
  return std::nullopt;
}

Verdict CallCheck::checkOverlap(const model::Buffer &Read,
                                const model::Buffer &Written) const {
  const Value &From = Call.argument(Read.Address),
              &To = Call.argument(Written.Address);
  auto IsUnused = [&](const model::Buffer &Own) {
    return isIgnored(Own.Address) ||
           (Own.Count && llvm::any_of(Call.argument(*Own.Count),
                                      [](const Atom &One) {
                                        return One.isNumber() && One.Low == 0;
                                      })) ||
           (Own.Type && !predefinedTypeOf(Call.argument(*Own.Type)));
  };
  if (Read.Address == Written.Address || Given.DependsOnAddress ||
      IsUnused(Read) || IsUnused(Written) ||
      Call[Operand::Destination].mayBe(ConstantClass::NoProcess) ||
      Call[Operand::Source].mayBe(ConstantClass::NoProcess))
    return std::nullopt;
  Value Source = Call.Owner.Mem.locate(From),
        Target = Call.Owner.Mem.locate(To);
  const Atom *A = Source.only(Kind::Pointer), *B = Target.only(Kind::Pointer);
  if (!A || !B || A->Id != B->Id || A->Id == Literals || A->Many || B->Many ||
      Call.Owner.Mem.standsForSeveral(A->Id))
    return std::nullopt;
  bool Overlaps = false;
  if (!A->Anywhere && !B->Anywhere) {
    Overlaps =
        Read.Count && Written.Count &&
        (A->Low < B->Low ? A->Low + spanOf(Read).value_or(0) > B->Low
                         : B->Low + spanOf(Written).value_or(1) > A->Low);
  } else if (Names && Names->areEqual(From, To)) {
    Overlaps = Read.Count && Written.Count;
  } else if (Names && !B->Anywhere &&
             (Call.Means.Moves == Pattern::Gather ||
              Call.Means.Moves == Pattern::AllGather)) {
    // The rank's own part of the table that it gathers into.
    Overlaps =
        Names->dependsOn(
            From.Term,
            [](const Term &Own) { return Own.Is == TermKind::Rank; }) ||
        // Counts for each rank say where it lies, which is why it is indexed.
        (!Written.Count && A->Anywhere && B->Low == 0 &&
         Call.Means.Moves == Pattern::AllGather &&
         Names->dependsOn(From.Term, [](const Term &Own) {
           return Own.Number == AnyOffset;
         }));
  }
  if (!Overlaps)
    return std::nullopt;
  return Complaint{
      nameOfMemory("send buffer", Call, Read.Address) + " overlaps " +
          nameOfMemory("receive buffer", Call, Written.Address) +
          (Read.MayBeInPlace || Written.MayBeInPlace ? "; use MPI_IN_PLACE"
                                                     : ""),
      {Read.Address, Written.Address}};
}

Verdict CallCheck::checkOperation() const {
  const Atom *Named = Call[Operand::Reduction].only(Kind::Named);
  if (!Named || Needs.Buffers.empty() || !Needs.Buffers[0].Type)
    return std::nullopt;
  unsigned Own = *Call.Means.find(Operand::Reduction),
           Items = *Needs.Buffers[0].Type;
  llvm::StringRef Operation = Named->Name.text();
  bool Accumulates = Call.has(Operand::Target);
  if (!Accumulates && model::isOnlyForAccumulates(Operation))
    return Complaint{(Operation + " is only for one-sided accumulates").str(),
                     {Own}};
  const model::Datatype *Type = predefinedTypeOf(Call.argument(Items));
  if (!Type || model::supportsOperation(*Type, Operation))
    return std::nullopt;
  return Complaint{formatv("{0} is not defined for {1}", Operation, Type->Name),
                   {Own, Items}};
}

Verdict CallCheck::checkShape() const {
  unsigned Has = Call.shapesOf(Call[Operand::Communicator]);
  if (Has & Needs.Accepts)
    return std::nullopt;
  return about(*Call.Means.find(Operand::Communicator),
               Needs.Accepts == model::InterShape  ? "is no intercommunicator"
               : Has == model::InterShape          ? "is an intercommunicator"
               : Needs.Accepts == model::GridShape ? "has no Cartesian topology"
               : Needs.Accepts == model::GraphShape ? "has no graph topology"
                                                    : "has no topology");
}

Verdict CallCheck::checkParts() const {
  if (!Call.has(Operand::PartStarts) || Call.isLargeCount())
    return std::nullopt;
  std::optional<int64_t> Axes = Call[Operand::Length].number();
  auto Sizes = Call.numbers(Operand::ArraySizes, Axes);
  auto Parts = Call.numbers(Operand::PartSizes, Axes);
  auto Starts = Call.numbers(Operand::PartStarts, Axes);
  for (size_t Axis = 0; Sizes && Parts && Starts && Axis < Sizes->size();
       ++Axis)
    if ((*Starts)[Axis] + (*Parts)[Axis] > (*Sizes)[Axis])
      return Complaint{formatv(
          "the subarray ends at {0} in dimension {1}, whose size is {2}",
          (*Starts)[Axis] + (*Parts)[Axis], Axis, (*Sizes)[Axis])};
  return std::nullopt;
}

Verdict CallCheck::checkWindowMemory() const {
  std::optional<int64_t> Size = Call[Operand::Size].number();
  if (Call.Means.Does != Meaning::Exposes || !(Size > 0))
    return std::nullopt;
  unsigned Base = *Call.Means.find(Operand::Exposed);
  const Atom *Start = Call.argument(Base).only(Kind::Pointer);
  if (auto Extent = Start && !Start->Anywhere
                        ? Call.Owner.Mem.extentOf(Start->Id)
                        : std::nullopt;
      Extent && Start->Low + *Size > *Extent)
    return Complaint{formatv("the window has {0} bytes, but {1} only {2}",
                             *Size, nameOfMemory("memory", Call, Base),
                             *Extent - Start->Low),
                     {Base}};
  return checkPointer(Base, "window's memory");
}

Verdict CallCheck::checkCancel() const {
  const MadeHandle *Request = Call.Means.Does == Meaning::Cancel
                                  ? Call.originOf(Call.requests())
                                  : nullptr;
  if (!Request || !Request->By->Collective)
    return std::nullopt;
  unsigned Position = *Call.Means.find(Operand::Requests);
  return Complaint{
      nameOfMemory("request", Call, Position) +
          " is a collective call's, which cannot be cancelled",
      {Position},
      {{Request->Call->Where.location(), "the operation starts here"}}};
}

Verdict CallCheck::run() const {
  for (auto [Position, Allowed] : llvm::enumerate(Needs.Ranges)) {
    const model::Parameter &Formal = Call.Model.Parameters[Position];
    if (Allowed == Range::Any || isIgnored(Position))
      continue;
    Verdict Made;
    if (Allowed == Range::LiveHandle)
      Made = checkHandle(Position);
    else if (Allowed == Range::Result)
      Made =
          checkPointer(Position, "pointer for the " + nounOf(Formal, Allowed));
    else if (Allowed >= Range::NotNegativeList)
      Made = checkList(Position);
    else
      Made = checkNumber(Position);
    // Open MPI's MPI_STATUS_IGNORE is null.
    if (Made &&
        !(Call.Means.find(Operand::Status) == Position && !Made->InVariable &&
          model::ignoresNullStatus(
              Call.Owner.Code.Linked.unitOf(*Call.In.Code).Library.text())))
      return Made;
    if (Formal.Indirect && Formal.Use >= model::Role::Releases &&
        Formal.Use <= model::Role::Starts &&
        isUnset(
            Call.Owner.Mem.load(Call.argument(Position), Call.handleSize())))
      return Complaint{
          .Message = nameOfMemory(nounOf(Formal, Allowed), Call, Position) +
                     " is not initialized",
          .Arguments = {unsigned(Position)},
          .InVariable = true};
  }
  for (const model::Buffer &Each : Needs.Buffers) {
    if (Verdict Made = checkBuffer(Each))
      return Made;
    for (const model::Buffer &Other : Needs.Buffers)
      if (Verdict Made = !Each.Written && Other.Written
                             ? checkOverlap(Each, Other)
                             : std::nullopt)
        return Made;
  }
  for (auto Check : {&CallCheck::checkOperation, &CallCheck::checkShape,
                     &CallCheck::checkParts, &CallCheck::checkWindowMemory,
                     &CallCheck::checkCancel})
    if (Verdict Made = (this->*Check)())
      return Made;
  return std::nullopt;
}

/// A caller may pass a null or negative value for what it leaves out, and the
/// callee's conditions then skip the call.
bool meansAbsent(const MpiCall &Call, const Complaint &Made) {
  if (Made.Arguments.size() != 1)
    return false;
  const Value &Wrong = Call.argument(Made.Arguments[0]);
  Chain Calls = Call.chain();
  return (Wrong.is(ConstantClass::NullHandle) ||
          Wrong.number().value_or(1) <= 0) &&
         passerOf(Calls, Made.Arguments[0]).first + 1 < Calls.size();
}

class InvalidArgument : public FactRule {
public:
  explicit InvalidArgument(Findings &Out)
      : FactRule(report::Rule::InvalidArgument, Out) {}

  Verdict checkCall(const MpiCall &Call, const Situation &Given) override {
    Verdict Made = CallCheck(Call, Given).run();
    return Made && Given.Dispatched && meansAbsent(Call, *Made) ? std::nullopt
                                                                : Made;
  }
  void checkFunction(Itinerary &Traced) override;

private:
  bool mayStartEarlier(const facts::Function &Root) const;
};

/// Start-up code may call MPI_Init, unless it has a main that surely does.
bool InvalidArgument::mayStartEarlier(const facts::Function &Root) const {
  bool Runs = false;
  for (const link::Program &Whole : Out.All.Linked.programs()) {
    if (!Whole.Reachable.contains(&Root))
      continue;
    Runs = true;
    if (!Whole.Main ||
        llvm::any_of(Whole.Reachable,
                     [&](const facts::Function *Each) {
                       return Each != &Root &&
                              Each->Kind == facts::FunctionKind::Startup &&
                              Out.All.Does.has(*Each, link::Initializes |
                                                          link::CallsUnseen);
                     }) ||
        (!Whole.Complete && !Out.All.Does.has(*Whole.Main, link::Initializes)))
      return true;
  }
  return !Runs;
}

void InvalidArgument::checkFunction(Itinerary &Traced) {
  if ((Traced.Root.Kind != facts::FunctionKind::Main &&
       Traced.Root.Kind != facts::FunctionKind::Startup) ||
      mayStartEarlier(Traced.Root))
    return;
  for (const Waypoint &At : Traced.waypoints()) {
    if (Out.All.Does.of(*At.In->Code, *At.Step) &
        (link::Initializes | link::CallsUnseen | link::MayCommunicateUnseen))
      return;
    if (At.Mpi && At.Mpi->Phase == model::Lifecycle::Running &&
        Traced.guardsOf(*At.In, At.Block).empty()) {
      Chain Calls = Traced.chainOf(At);
      Out.add(
          Id, Calls, Calls.front(),
          formatv("'{0}' is called before MPI is initialized", At.Mpi->Name));
      return;
    }
  }
}

} // namespace

std::unique_ptr<FactRule> makeInvalidArgument(Findings &Out) {
  return std::make_unique<InvalidArgument>(Out);
}

} // namespace mpilint::rules
