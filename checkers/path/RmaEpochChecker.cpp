// rma-epoch: follows the epochs of each window along a path.
//
//              fence                     lock, lock_all, start, post
//     Fenced <------- no epoch, or Fenced ---------------------------> open
//       | access                    ^                                   |
//       v            fence          |   unlock, unlock_all, complete,   |
//     Accessed ---------------------+-------------- wait ---------------+
//
// A window from elsewhere is unknown, until the path closes an epoch that rules
// out all others. A call is reported only if it is wrong on every path that
// gets there, since programs choose their kind of epoch by conditions of their
// own.

#include "checkers/facts/Printing.h"
#include "checkers/model/Lifetimes.h"
#include "checkers/path/Reporter.h"
#include "checkers/path/Routes.h"
#include "checkers/path/explore/FunctionShape.h"

#include "clang/Lex/Lexer.h"

namespace mpilint::path {
namespace {

using model::WindowStep;

/// An open epoch. Paths share their lists.
struct Epoch {
  WindowStep Opener;
  const Expr *Call;
  SVal Target;
  /// The loop that it was opened in.
  const ActiveLoop *Pass;
  const Epoch *Next;
};

struct Window {
  /// No epoch is open but those listed.
  bool Known = false;
  const Epoch *Open = nullptr;

  bool operator==(const Window &) const = default;
  void Profile(llvm::FoldingSetNodeID &Id) const {
    Id.AddBoolean(Known);
    Id.AddPointer(Open);
  }
  const Epoch *find(std::initializer_list<WindowStep> Openers) const {
    const Epoch *Each = Open;
    while (Each && !llvm::is_contained(Openers, Each->Opener))
      Each = Each->Next;
    return Each;
  }
};

} // namespace
} // namespace mpilint::path

REGISTER_MAP_WITH_PROGRAMSTATE(Windows, clang::ento::SymbolRef,
                               mpilint::path::Window)

namespace mpilint::path {
namespace {

using enum WindowStep;

struct Fault {
  std::string Message;
  const Epoch *Other = nullptr;
};

bool mayEqual(const PathState &Path, SVal A, SVal B, bool Truth = true) {
  return PathState(Path).assume(Path.values().evalEQ(Path.state(), A, B),
                                Truth);
}

const Epoch *lockOf(const PathState &Path, const Window &Own, SVal Target,
                    bool Surely) {
  for (const Epoch *Each = Own.Open; Each; Each = Each->Next)
    if (Each->Opener == Lock &&
        (Surely ? !mayEqual(Path, Each->Target, Target, false)
                : mayEqual(Path, Each->Target, Target)))
      return Each;
  return nullptr;
}

std::optional<Fault> missing(const Window &Own, const Epoch *Wanted,
                             StringRef Message) {
  return Own.Known && !Wanted ? std::optional(Fault{Message.str()})
                              : std::nullopt;
}

std::optional<Fault> clashing(const Epoch *Other, StringRef Message) {
  if (!Other)
    return std::nullopt;
  return Fault{
      (Message + (Other->Opener == Access ? " while an access awaits its fence"
                                          : " while an epoch is open"))
          .str(),
      Other};
}

std::optional<Fault> faultOf(const PathState &Path, const Window &Own,
                             WindowStep Does, SVal Target) {
  const Epoch *Passive = Own.find({LockAll});
  Passive = Passive ? Passive : lockOf(Path, Own, Target, /*Surely=*/false);
  switch (Does) {
  case Access:
    if (const Epoch *Other = Own.find({Lock}); Other && !Passive && Own.Known)
      return Fault{"is accessed at a target that is not locked", Other};
    return missing(Own, Passive ? Passive : Own.find({Fence, Start}),
                   "is accessed outside any epoch");
  case Fence:
    return clashing(Own.find({Lock, LockAll, Start, Post}), "is fenced");
  case Lock:
    if (const Epoch *Same = lockOf(Path, Own, Target, /*Surely=*/true))
      return Fault{"is locked twice at one target", Same};
    return clashing(Own.find({LockAll, Start, Access}), "is locked");
  case LockAll:
    return clashing(Own.find({Lock, LockAll, Start, Access}), "is locked");
  case Start:
    return clashing(Own.find({Lock, LockAll, Start, Access}),
                    "gets an access epoch");
  case Post:
    return clashing(Own.find({Post, Access}), "gets an exposure epoch");
  case Unlock:
    return missing(Own, lockOf(Path, Own, Target, /*Surely=*/false),
                   "is unlocked at a target that is not locked");
  case UnlockAll:
    return missing(Own, Own.find({LockAll}),
                   "is unlocked without MPI_Win_lock_all");
  case Flush:
    return missing(Own, Passive, "is flushed at a target that is not locked");
  case FlushAll:
    return missing(Own, Own.find({Lock, LockAll}),
                   "is flushed while it is not locked");
  case Complete:
    return missing(Own, Own.find({Start}),
                   "is completed without MPI_Win_start");
  case Wait:
  case Test:
    return missing(Own, Own.find({Post}), "is waited for without MPI_Win_post");
  default:
    return clashing(Own.find({Lock, LockAll, Start, Post, Access}), "is freed");
  }
}

bool opensNoEpoch(const PathState &Path, const CallSite &Fenced) {
  const ASTContext &Context = Path.session().Context;
  const Expr *Assertion =
      Fenced.argument(*Fenced.parameter(Operand::Assertion));
  bool Found = false;
  forEachStmt(Assertion, [&](const Stmt &Part) {
    Found |= isa<IntegerLiteral>(Part) && Part.getBeginLoc().isMacroID() &&
             Lexer::getImmediateMacroName(
                 Part.getBeginLoc(), Context.getSourceManager(),
                 Context.getLangOpts()) == StringRef(model::LastFence);
  });
  return Found && !isa<ConditionalOperator>(Assertion->IgnoreParenImpCasts());
}

const Epoch *without(Session &Shared, const Epoch *List, const Epoch *Closed) {
  if (!List || !Closed || List == Closed)
    return List == Closed && List ? List->Next : List;
  Epoch Copy = *List;
  Copy.Next = without(Shared, List->Next, Closed);
  return Shared.keep(Copy);
}

/// None if the path can no longer tell.
std::optional<Window> advance(const PathState &Path, Window Own,
                              const CallSite &Call, WindowStep Does,
                              SVal Target) {
  Session &Shared = Path.session();
  auto Open = [&] {
    Own.Open = Shared.keep(
        Epoch{Does, Call.expression(), Target, Path.loops(), Own.Open});
  };
  auto Close = [&](const Epoch *Which) {
    Own.Open = without(Shared, Own.Open, Which);
  };
  if (Does == Fence) {
    Own = {.Known = true};
    if (!opensNoEpoch(Path, Call))
      Open();
  } else if (Does == Lock || Does == LockAll || Does == Start || Does == Post) {
    // So the last fence has opened nothing.
    Close(Own.find({Fence}));
    Open();
  } else if (Does == Access && Own.find({Fence}) && !Own.find({Access})) {
    Open();
  } else if (Does == Unlock) {
    const Epoch *Same = lockOf(Path, Own, Target, /*Surely=*/true);
    if (!Same)
      return std::nullopt;
    Close(Same);
  } else if (Does == UnlockAll || Does == Complete || Does == Wait) {
    Close(Own.find({Does == UnlockAll  ? LockAll
                    : Does == Complete ? Start
                                       : Post}));
    Own.Known |= Does == UnlockAll;
  } else if (Does == Test || Does == Free) {
    return std::nullopt;
  }
  return Own;
}

/// A loop has left a lock open, and the path cannot count its passes.
bool outlivesPass(const PathState &Path, const Window &Own) {
  for (const Epoch *Each = Own.Open; Each; Each = Each->Next) {
    const ActiveLoop *Now = Path.loops();
    while (Now && Now != Each->Pass)
      Now = Now->Outer;
    if (Each->Opener == Lock && Now != Each->Pass && !Each->Target.isConstant())
      return true;
  }
  return false;
}

class RmaEpochChecker : public Checker<check::PreCall, check::PostCall>,
                        public StateKeeper {
public:
  explicit RmaEpochChecker(Session &Shared) : Shared(Shared) {}

  void checkPreCall(const CallEvent &Event, CheckerContext &C) const;
  void checkPostCall(const CallEvent &Event, CheckerContext &C) const;
  uint64_t hashOf(const PathState &Path) const override;
  void endFunction(bool Complete) const override;

private:
  struct Visits {
    bool Right = false;
    std::optional<report::Finding> Wrong;
  };

  void noteVisit(const PathState &Path, const CallSite &Call, StringRef Name,
                 const std::optional<Fault> &Found) const;
  void checkHelper(const PathState &Path, const CallSite &Call) const;

  Session &Shared;
  /// By call and frame, and whether that is in the first pass of its loop.
  mutable llvm::MapVector<
      std::tuple<const Expr *, const StackFrameContext *, unsigned>, Visits>
      Calls;
};

void RmaEpochChecker::noteVisit(const PathState &Path, const CallSite &Call,
                                StringRef Name,
                                const std::optional<Fault> &Found) const {
  Visits &Own = Calls[{Call.expression(), Path.frame(),
                       Path.loops() && Path.loops()->Passes}];
  Own.Right |= !Found;
  if (!Found || Own.Wrong)
    return;
  const Wording &Words = Shared.Reports.words();
  Own.Wrong.emplace().Message =
      describe(model::HandleKind::Window, Name) + " " + Found->Message;
  if (Found->Other)
    Own.Wrong->Notes.push_back({Words.locate(Found->Other->Call->getBeginLoc()),
                                Found->Other->Opener == Access
                                    ? "the access is here"
                                    : "an epoch is opened here"});
  Shared.Reports.addCallers(*Own.Wrong, Path);
}

/// For the accesses that a callee which is not entered is sure to begin with.
void RmaEpochChecker::checkHelper(const PathState &Path,
                                  const CallSite &Call) const {
  const FunctionDecl *Definition = nullptr;
  if (!Call.callee().Effects || !Call.callee().Effects->Synchronizes ||
      !Call.expression() ||
      (Call.function()->hasBody(Definition) &&
       Shared.Code.worthEntering(*Definition, /*Finalized=*/false)))
    return;
  std::optional<Fault> Found;
  std::string Name;
  for (const facts::BufferUse &Each : Call.callee().Effects->BufferUses) {
    SymbolRef Handle = symbolOf(valueAt(Path, Call, Each.Window));
    const Window *Own = Handle ? Path.state()->get<Windows>(Handle) : nullptr;
    if (Found || !Own || outlivesPass(Path, *Own) ||
        !mayHappen(Path, Call, Each))
      continue;
    Found = faultOf(Path, *Own, Access, valueAt(Path, Call, Each.Target));
    facts::Symbol Holder = follow(Path, Call, Each.Window).Holder;
    Name = Holder ? facts::shortName(Holder).str()
                  : Shared.Reports.words().nameOf(
                        Call.argument(Each.Window.Parameter));
  }
  noteVisit(Path, Call, Name, Found);
}

void RmaEpochChecker::checkPreCall(const CallEvent &Event,
                                   CheckerContext &C) const {
  PathState Path(Shared, C);
  CallSite Call(Event, Shared.Code);
  WindowStep Does = Call.mpi() ? model::windowStepOf(*Call.mpi()) : None;
  if (Does == None)
    return checkHelper(Path, Call);
  unsigned Index = *Call.parameter(Operand::Window);
  SymbolRef Handle = symbolOf(Call.valueOf(Path, {int(Index), Does == Free}));
  SVal Target = Call.operand(Call.parameter(Operand::Target) ? Operand::Target
                                                             : Operand::Rank);
  ProgramStateRef State = Path.state();
  // Two windows may be one, unless the path has seen both made.
  for (auto [Other, Held] : State->get<Windows>())
    if (Other != Handle && Does != Access &&
        !(Path.handles().lookup(Handle) && Path.handles().lookup(Other)))
      State = State->remove<Windows>(Other);
  const Window *Before = Handle ? State->get<Windows>(Handle) : nullptr;
  Window Own = Before && !outlivesPass(Path, *Before) ? *Before : Window();
  bool Idle = Path.integerOf(Target).value_or(0) < 0;
  std::optional<Fault> Found =
      Idle ? std::nullopt : faultOf(Path, Own, Does, Target);
  noteVisit(Path, Call, Shared.Reports.words().nameOf(Call.argument(Index)),
            Found);
  if (Handle) {
    std::optional<Window> Next = Found ? std::nullopt
                                 : Idle
                                     ? Own
                                     : advance(Path, Own, Call, Does, Target);
    State = Next ? State->set<Windows>(Handle, *Next)
                 : State->remove<Windows>(Handle);
  }
  C.addTransition(State);
}

void RmaEpochChecker::checkPostCall(const CallEvent &Event,
                                    CheckerContext &C) const {
  PathState Path(Shared, C);
  CallSite Call(Event, Shared.Code);
  ProgramStateRef State = Path.state();
  if (std::optional<unsigned> Index = Call.parameter(Operand::NewWindow))
    if (SymbolRef Made = symbolOf(Call.valueOf(Path, {int(*Index), 1})))
      State = State->set<Windows>(Made, {.Known = true});
  for (auto [Handle, Held] : Path.state()->get<Windows>())
    if (!C.wasInlined && Call.maySynchronize(Path, Handle))
      State = State->remove<Windows>(Handle);
  C.addTransition(State);
}

uint64_t RmaEpochChecker::hashOf(const PathState &Path) const {
  uint64_t Sum = !Calls.empty();
  for (auto [Handle, Held] : Path.state()->get<Windows>()) {
    Sum += Held.Known;
    for (const Epoch *Each = Held.Open; Each; Each = Each->Next)
      Sum += llvm::hash_value(Each->Call);
  }
  return Sum;
}

void RmaEpochChecker::endFunction(bool Complete) const {
  for (auto &[Key, Seen] : Calls) {
    auto [Call, Frame, Later] = Key;
    if (report::Finding *Found =
            Complete && Seen.Wrong && !Seen.Right
                ? Shared.Reports.start(report::Rule::RmaEpoch,
                                       Call->getBeginLoc(), *Frame)
                : nullptr) {
      Found->Message = Seen.Wrong->Message;
      Found->Notes = Seen.Wrong->Notes;
    }
  }
  Calls.clear();
}

} // namespace

void registerRmaEpochChecker(CheckerManager &Checkers, Session &Shared) {
  Shared.Keepers.push_back(Checkers.registerChecker<RmaEpochChecker>(Shared));
}

} // namespace mpilint::path
