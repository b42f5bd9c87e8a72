// The Wait and Test families. Where MPI may complete any of several requests,
// the path assumes that the first active one completes.

#include "checkers/path/CallSite.h"
#include "checkers/path/Reporter.h"

namespace mpilint::path {
namespace {

bool isActive(const Handle *Request) {
  return Request && Request->State == Handle::Live &&
         (!Request->Persistent || Request->Started);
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

Outcomes completeRequests(PathState Path, const CallSite &Call,
                          const program::Effect &Completion) {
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
    return Path.find(Value) || Path.constantOf(Value);
  };
  auto *First = llvm::find_if(*Places, [&](const MemRegion *Place) {
    return isActive(Path.find(Path.read(Place)));
  });
  if (First == Places->end() || !llvm::all_of(*Places, IsUnderstood)) {
    forgetArgument(Path, Call, Argument);
    return {Path};
  }

  Outcomes Results = {Path};
  PathState &Done = Results.front();
  if (Call.parameter({"index", "outcount"})) {
    complete(Done, Call, *First, Argument);
    Call.answer(Done, "index", First - Places->begin());
    Call.answer(Done, "array_of_indices", First - Places->begin());
    Call.answer(Done, "outcount", 1);
  } else {
    for (const MemRegion *Place : *Places)
      complete(Done, Call, Place, Argument);
  }
  if (Call.parameter({"flag"})) {
    Call.answer(Done, "flag", 1);
    Call.answer(Path, "flag", 0);
    Path.addStep(Step::AssumesPending, Call.expression());
    Results.push_back(Path);
  }
  return Results;
}

} // namespace mpilint::path
