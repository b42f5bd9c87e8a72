// The Wait and Test families. Where MPI may complete any of several requests,
// the path assumes that the first active one completes.

#include "checkers/path/Requests.h"

#include "checkers/path/CallSite.h"
#include "checkers/path/Reporter.h"

namespace mpilint::path {
namespace {

bool isActive(const Handle *Request) {
  return Request && Request->State == Handle::Live &&
         (!Request->Persistent || Request->Started);
}

bool picksRequest(const model::Call *Mpi) {
  return Mpi && (model::communicationOf(*Mpi).has(Operand::Index) ||
                 model::communicationOf(*Mpi).has(Operand::Completed));
}

bool wasAssumedFirst(const PathState &Path, const Handle &Request) {
  const auto *Ender =
      dyn_cast_or_null<CallExpr>(Request.Event ? Request.Event->At : nullptr);
  return Ender &&
         picksRequest(
             Path.session().Code.resolve(Ender->getDirectCallee()).mpi());
}

void complete(PathState &Path, const CallSite &Call, const MemRegion *Place,
              int Argument) {
  SVal Value = Path.read(Place);
  const Handle *Known = Path.find(Value);
  if (!Known) {
    // It may be persistent, and so may or may not become null.
    if (Path.constantOf(Value))
      return;
    giveUpAliases(Path, model::HandleKind::Request);
    return Path.store(Place,
                      Path.fresh(cast<TypedValueRegion>(Place)->getValueType()),
                      Call.expression());
  }
  Handle Record = *Known;
  if (Record.State == Handle::Freed)
    Path.session().Reports.useAfterFree(Path, Call, Argument, Record,
                                        /*Frees=*/false);
  if (!Call.parameter(Operand::Count))
    doubtFirstRequest(Path, Place);
  if (Record.State != Handle::Live)
    return;
  if (Record.Persistent) {
    Record.Started = false;
    return Path.set(symbolOf(Value), Record);
  }
  Record.State = Handle::Freed;
  Record.Owned = false;
  Record.Event = Path.addStep(Step::Completes, Call.expression());
  Path.set(symbolOf(Value), Record);
  SVal Null = Path.fresh(cast<TypedValueRegion>(Place)->getValueType());
  Record.State = Handle::Null;
  Path.set(symbolOf(Null), Record);
  Path.store(Place, Null, Call.expression());
}

} // namespace

bool doubtFirstRequest(PathState &Path, const MemRegion *Place) {
  const Handle *Known = Path.find(Path.read(Place));
  return Known && Known->State == Handle::Null &&
         wasAssumedFirst(Path, *Known) &&
         Path.forgetHomes([&](const MemRegion *Other, const Home &) {
           return arrayOf(Other) == arrayOf(Place);
         });
}

Continuations completeRequests(PathState Path, const CallSite &Call,
                               const link::Effect &Completion) {
  int Argument = Completion.On.Argument;
  auto Places = elementsOf(Path, Call, Completion);
  if (!Places || (!Completion.Always && !Call.mpi())) {
    forgetArgument(Path, Call, Argument);
    return {Path};
  }
  if (Completion.Always) {
    for (const MemRegion *Place : *Places)
      complete(Path, Call, Place, Argument);
    return {Path};
  }

  auto IsUnderstood = [&](const MemRegion *Place) {
    SVal Value = Path.read(Place);
    // The program itself says when a generalized request is complete.
    const Handle *Known = Path.find(Value);
    return Known ? !Known->Generalized : Path.constantOf(Value) != nullptr;
  };
  auto *First = llvm::find_if(*Places, [&](const MemRegion *Place) {
    return isActive(Path.find(Path.read(Place)));
  });
  if (First == Places->end() || !llvm::all_of(*Places, IsUnderstood)) {
    forgetArgument(Path, Call, Argument);
    return {Path};
  }

  Continuations Results = {Path};
  PathState &Done = Results.front();
  if (picksRequest(Call.mpi())) {
    complete(Done, Call, *First, Argument);
    Call.answer(Done, Operand::Index, First - Places->begin());
    Call.answer(Done, Operand::Indices, First - Places->begin());
    Call.answer(Done, Operand::Completed, 1);
  } else {
    for (const MemRegion *Place : *Places)
      complete(Done, Call, Place, Argument);
  }
  if (Call.parameter(Operand::Flag)) {
    Call.answer(Done, Operand::Flag, 1);
    Call.answer(Path, Operand::Flag, 0);
    Path.addStep(Step::AssumesPending, Call.expression());
    Results.push_back(Path);
  }
  return Results;
}

} // namespace mpilint::path
