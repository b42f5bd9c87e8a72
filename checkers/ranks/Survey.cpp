#include "checkers/ranks/Survey.h"

#include "checkers/link/Spelling.h"
#include "checkers/ranks/Reasons.h"

#include "llvm/Support/FormatVariadic.h"

namespace mpilint::ranks {
namespace {

using facts::ExprKind;
using facts::Function;
using facts::FunctionKind;
using facts::Stmt;
using model::ConstantClass;

bool isConstant(const Function &In, facts::ExprId Id) {
  const facts::Expr &Node = In[Id];
  if (Node.Kind == ExprKind::Field)
    return isConstant(In, Node.Left);
  if (Node.Kind == ExprKind::Index)
    return isConstant(In, Node.Left) && isConstant(In, Node.Right);
  return Node.Kind != ExprKind::Unknown && Node.Kind <= ExprKind::Function;
}

bool isHandle(const Atom &One) {
  return One.Is == Kind::Communicator || One.Is == Kind::Unknown;
}

} // namespace

/// Constant initialisers replace the zero that a global starts with.
void Survey::storeConstants(const Function &Startup) {
  const Frame &In = AnyRank.frameAt(Code.root(Startup), 0);
  for (const Stmt &Step : Startup.Blocks[0].Statements)
    if (Step.Kind == facts::StmtKind::Store &&
        isConstant(Startup, Step.Target) && isConstant(Startup, Step.Value))
      AnyRank.store(In, Step, Write::Strong);
}

bool Survey::run() {
  for (const Function *Startup : Code.Startup) {
    storeConstants(*Startup);
    Whole.addRoot(*Startup, /*AnyTime=*/false);
  }
  std::vector<const Function *> All = Code.functions();
  for (const Function *One : All)
    if (One->Kind == FunctionKind::Main || One->Kind == FunctionKind::Shutdown)
      Whole.addRoot(*One, /*AnyTime=*/false);
    else if (One->Exported && Code.isOpen())
      Whole.addRoot(*One, /*AnyTime=*/true);
  if (!Whole.run())
    return false;
  if (Code.isOpen() || Whole.CallsUnseen) {
    for (const Function *One : All)
      if (!One->Overrides.empty())
        Whole.addRoot(*One, /*AnyTime=*/true);
    if (!Whole.run())
      return false;
  }

  llvm::erase_if(Whole.Messages, [](const Traffic &One) {
    return One.Peer.is(ConstantClass::NoProcess);
  });
  bool OthersRun = Code.isOpen() || Whole.CallsUnseen;
  bool CancelsAny = !Whole.Cancelled.empty() && Whole.Cancelled.mayBeUnknown();
  llvm::DenseSet<uint32_t> Cancelled;
  for (const Atom &Handle : Whole.Cancelled)
    if (Handle.Is == Kind::Request)
      Cancelled.insert(Handle.Id);
  for (auto [Id, One] : llvm::enumerate(AnyRank.Requests))
    if (CancelsAny || Cancelled.contains(Id) ||
        (OthersRun && AnyRank.Mem.hasEscaped(Kind::Request, Id) &&
         One.Plans.size() == 1 && sideOf(One.Plans[0]) == Side::Receive))
      for (const Traffic &Plan : One.Plans)
        Cancellable.insert(Plan.From);
  return true;
}

bool Survey::isPublic(const Atom &Communicator) const {
  return Communicator.Is == Kind::Unknown ||
         Communicator.Id < Stretch::FirstCreated ||
         AnyRank.Mem.hasEscaped(Kind::Communicator, Communicator.Id);
}

std::string Survey::exposureOf(const Traffic &One) const {
  if (llvm::none_of(One.Communicator, isHandle))
    return describeCommunicator(Code, One.From) + " is not known";
  if (Code.connects() && One.Communicator.mayBeUnknown())
    return describeCommunicator(Code, One.From) +
           " may lead to another program";
  if (llvm::none_of(One.Communicator, [&](const Atom &Handle) {
        return isHandle(Handle) && isPublic(Handle);
      }))
    return {};
  if (Code.isOpen())
    return "code that is not here may use " +
           describeCommunicator(Code, One.From);
  if (Code.hasPartners())
    return "the program asks which executable of its job it is";
  if (!Whole.CommunicatesUnseen)
    return {};
  if (!Whole.Unseen.Step)
    return "a function that is not analysed may use " +
           describeCommunicator(Code, One.From);
  return llvm::formatv(
      "'{0}' calls {1}, which is not analysed", Whole.Unseen.In->Name.text(),
      link::describeCallee(Code.Linked, *Whole.Unseen.In, *Whole.Unseen.Step));
}

/// Whether every path through a function to another of its statements, or else
/// to its end, runs this one first.
bool Survey::isUnavoidable(PathId In, const Stmt &Step, const Stmt *Before) {
  const Function &Body = *Code.path(In).Code;
  auto [At, Index] = link::locate(Body, Step);
  llvm::BitVector Others = Whole.find(In)->Live;
  Others.reset(At);
  Others.reset(Code.Shapes.of(Body).Doomed);
  Code.spend(Body.Blocks.size());
  if (!Before)
    return !link::reaches(Body, 0, NoBlock, Others);
  auto [LaterAt, LaterIndex] = link::locate(Body, *Before);
  return At == LaterAt ? Index < LaterIndex
                       : !link::reaches(Body, 0, LaterAt, Others);
}

bool Survey::alwaysPrecedes(const Creation &A, const Creation &B) {
  for (Creation First = A; First.Path != NoPath;) {
    for (Creation Second = B; Second.Path != NoPath;
         Second = {Code.path(Second.Path).Parent, Code.path(Second.Path).Call})
      if (Second.Path == First.Path)
        return isUnavoidable(First.Path, *First.Call, Second.Call);
    if (!isUnavoidable(First.Path, *First.Call, nullptr))
      return false;
    First = {Code.path(First.Path).Parent, Code.path(First.Path).Call};
  }
  return false;
}

bool Survey::mayBeSame(const Atom &A, const Atom &B) {
  if (!isHandle(A) || !isHandle(B))
    return false;
  if (A.Is == Kind::Unknown || B.Is == Kind::Unknown)
    return !Code.isOpen() || (isPublic(A) && isPublic(B));
  if (A.Id == B.Id || std::min(A.Id, B.Id) < Stretch::FirstCreated)
    return A.Id == B.Id;
  // Different ranks may make one communicator by different calls.
  auto [Entry, IsNew] = Same.try_emplace(std::minmax(A.Id, B.Id));
  const Creation &First = Whole.Creations[A.Id - Stretch::FirstCreated];
  const Creation &Second = Whole.Creations[B.Id - Stretch::FirstCreated];
  if (IsNew)
    Entry->second =
        !alwaysPrecedes(First, Second) && !alwaysPrecedes(Second, First);
  return Entry->second;
}

bool Survey::maySharePlace(const Traffic &A, const Traffic &B) {
  if (llvm::none_of(A.Communicator, isHandle) ||
      llvm::none_of(B.Communicator, isHandle))
    return true;
  for (const Atom &First : A.Communicator)
    for (const Atom &Second : B.Communicator)
      if (mayBeSame(First, Second))
        return true;
  return false;
}

bool Survey::mayShareTag(const Traffic &A, const Traffic &B) {
  // A negative number may be a library's own spelling of MPI_ANY_TAG.
  auto IsOpen = [](const Atom &Tag) {
    return Tag.Is != Kind::Integer || Tag.Low < 0;
  };
  for (const Atom &First : A.Tag)
    for (const Atom &Second : B.Tag)
      if (IsOpen(First) || IsOpen(Second) ||
          (First.Low <= Second.High && Second.Low <= First.High))
        return true;
  return A.Tag.empty() || B.Tag.empty();
}

bool Survey::mayMatch(const Traffic &A, const Traffic &B) {
  return Code.endpoint(A.From).Meaning->Partitioned ==
             Code.endpoint(B.From).Meaning->Partitioned &&
         mayShareTag(A, B) && maySharePlace(A, B);
}

std::vector<EndpointId> Survey::counterpartsOf(const Traffic &One) {
  Side Wanted = sideOf(One) == Side::Send ? Side::Receive : Side::Send;
  std::vector<EndpointId> Result;
  for (const Traffic &Other : traffic())
    if (sideOf(Other) == Wanted && mayMatch(One, Other))
      Result.push_back(Other.From);
  Code.spend(traffic().size() / 4);
  return Result;
}

bool Survey::isOptional(const Traffic &One) {
  auto Polls = [&](const Traffic &Of) {
    return Code.endpoint(Of.From).Meaning->has(Operand::Flag);
  };
  if (Cancellable.contains(One.From) || Polls(One))
    return true;
  return sideOf(One) == Side::Receive &&
         llvm::any_of(traffic(), [&](const Traffic &Other) {
           return sideOf(Other) == Side::Probe && mayMatch(One, Other) &&
                  (Polls(Other) || !Other.Tag.number());
         });
}

const Stmt *Survey::creationOf(const Traffic &One) const {
  const Stmt *Result = nullptr;
  for (const Atom &Handle :
       llvm::make_filter_range(One.Communicator, isHandle)) {
    if (Result || Handle.Is == Kind::Unknown ||
        Handle.Id < Stretch::FirstCreated)
      return nullptr;
    Result = Whole.Creations[Handle.Id - Stretch::FirstCreated].Call;
  }
  return Result;
}

} // namespace mpilint::ranks
