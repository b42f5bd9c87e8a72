#include "checkers/path/Lifecycle.h"

#include "checkers/facts/lower/StandardTypes.h"
#include "checkers/path/Leaks.h"
#include "checkers/path/Reporter.h"

REGISTER_TRAIT_WITH_PROGRAMSTATE(WorldEnd, const mpilint::path::Step *)
REGISTER_TRAIT_WITH_PROGRAMSTATE(WorldStarted, bool)
REGISTER_SET_WITH_PROGRAMSTATE(OpenSessions, clang::ento::SymbolRef)
// The path cannot count the open sessions.
REGISTER_TRAIT_WITH_PROGRAMSTATE(UnseenSessions, bool)
REGISTER_MAP_WITH_PROGRAMSTATE(SessionEnds, clang::ento::SymbolRef,
                               const mpilint::path::Step *)
// From a handle to its session, or to null for the world.
REGISTER_MAP_WITH_PROGRAMSTATE(Derivations, clang::ento::SymbolRef,
                               clang::ento::SymbolRef)

namespace mpilint::path {
namespace {

using link::Action;
using link::Effect;
using link::Frequency;
using model::HandleKind;
using ownership::SessionUse;

SessionUse sessionUseOf(const PathState &Path) {
  return Path.session().Reports.questionAbout(Path.explored())->Sessions;
}

bool mayOpenUnseenSession(const PathState &Path, const CallSite &Call) {
  const link::CallEffects *Summary = Call.callee().Effects;
  if (Summary && Summary->OpensSession != Frequency::Never)
    return !Call.mpi() || Path.loops() ||
           llvm::any_of(Summary->Effects, [&](const Effect &One) {
             return One.Does == Action::Creates && !Call.placeOf(Path, One.On);
           });
  return usesSessions(Path) &&
         (Summary ? Summary->TouchesAnything
                  : Call.callee().From == facts::Origin::Program);
}

/// Returns the step at which the call ends a session, if it does.
const Step *endSession(PathState &Path, const CallSite &Call) {
  for (const Effect &One : Call.callee().Effects->Effects) {
    if (One.Does != Action::Releases || One.Kind != HandleKind::Session ||
        !One.Always || One.Array)
      continue;
    if (SymbolRef Ended = symbolOf(Call.valueOf(Path, One.On))) {
      const Step *End = Path.addStep(Step::Finalizes, Call.expression());
      Path.setState(Path.state()->remove<OpenSessions>(Ended)->set<SessionEnds>(
          Ended, End));
      return End;
    }
  }
  return nullptr;
}

/// Datatypes, infos and their like are shared by all sessions.
bool belongsToOneSession(HandleKind Kind) {
  using enum HandleKind;
  return llvm::is_contained({Communicator, Group, Window, File, Request}, Kind);
}

/// The session that the handle comes from, or null for the world.
std::optional<SymbolRef> sourceOf(const PathState &Path, SVal Value) {
  if (const model::Constant *Named = Path.constantOf(Value))
    if (Named->Kind == HandleKind::Communicator &&
        Named->Class == model::ConstantClass::PredefinedHandle)
      return nullptr;
  const Handle *Known = Path.find(Value);
  const SymbolRef *Source =
      Known && Known->State == Handle::Live
          ? Path.state()->get<Derivations>(symbolOf(Value))
          : nullptr;
  return Source ? std::optional(*Source) : std::nullopt;
}

/// A branch may go on to exit, and a callee may have asked whether MPI runs.
bool surelyFollows(const PathState &Path, const Step &End) {
  for (const Step *Past = Path.lastStep(); Past != &End; Past = Past->Previous)
    if (Past->isAssumption() && !Past->Frame->inTopFrame())
      return false;
  return !isConditional(End);
}

/// The analyzer computes with neither, even if the program fixes them. The
/// words of a command line are no variable's, and may indeed be anything.
bool readsRealOrText(const Stmt *Condition) {
  bool Found = false;
  forEachStmt(Condition, [&](const Stmt &Part) {
    const auto *Value = dyn_cast<Expr>(&Part);
    if (!Value)
      return;
    QualType Type = Value->getType();
    QualType Element = Type->isArrayType()
                           ? Type->getAsArrayTypeUnsafe()->getElementType()
                           : Type->getPointeeType();
    Found |= Type->isFloatingType() ||
             (isa<DeclRefExpr, MemberExpr>(Value) &&
              (facts::holderOf(Type) == model::Holder::String ||
               (!Element.isNull() && Element->isCharType())));
  });
  return Found;
}

} // namespace

bool callerMayKnowBetter(const PathState &Path, const Step &End) {
  for (const Step *Past = &End; Past; Past = Past->Previous) {
    if (!Past->isAssumption() || Past->Frame->inTopFrame() ||
        (Past->Frame != End.Frame && !Past->Frame->isParentOf(End.Frame)) ||
        !readsRealOrText(Past->At))
      continue;
    const link::CallEffects *Helper =
        Path.session()
            .Code.resolve(Past->Frame->getDecl()->getAsFunction())
            .Effects;
    if (!Helper || Helper->Finalizes != Frequency::Always)
      return true;
  }
  return false;
}

bool usesSessions(const PathState &Path) {
  return sessionUseOf(Path) != SessionUse::None;
}

const Step *endOfWorld(const PathState &Path) {
  return Path.state()->get<WorldEnd>();
}

bool hasStartedWorld(const PathState &Path) {
  return Path.state()->get<WorldStarted>();
}

void noteLifecycle(PathState &Path, const CallSite &Call) {
  if (Call.mpi() && Call.mpi()->Phase == model::Lifecycle::Initializes)
    Path.setState(Path.state()->set<WorldStarted>(true));
  const link::CallEffects *Summary = Call.callee().Effects;
  if (mayOpenUnseenSession(Path, Call))
    Path.setState(Path.state()->set<UnseenSessions>(true));
  const Step *End = Summary ? endSession(Path, Call) : nullptr;
  if (Summary && Summary->Finalizes == Frequency::Always && !endOfWorld(Path)) {
    End = Path.addStep(Step::Finalizes, Call.expression());
    Path.setState(Path.state()->set<WorldEnd>(End));
  }

  SessionUse Use = sessionUseOf(Path);
  if (Use == SessionUse::MayBeOpen || Path.state()->get<UnseenSessions>() ||
      !Path.state()->get<OpenSessions>().isEmpty() ||
      (Summary && Summary->OpensSession != Frequency::Never))
    Path.setFinalization(nullptr);
  else if (End && !Path.finalization() &&
           (endOfWorld(Path) || Use == SessionUse::Only))
    Path.setFinalization(End);
}

void noteDerivation(PathState &Path, const CallSite &Call, SymbolRef Made,
                    HandleKind Kind) {
  if (Kind == HandleKind::Session)
    return Path.setState(Path.state()->add<OpenSessions>(Made));
  if (!Call.mpi() || !belongsToOneSession(Kind) || !usesSessions(Path))
    return;
  for (auto [Formal, Given] :
       llvm::zip(Call.mpi()->Parameters, Call.arguments())) {
    if (!Formal.Kind || Formal.Indirect)
      continue;
    std::optional<SymbolRef> Source = sourceOf(Path, Given);
    if (Formal.Kind == HandleKind::Session && symbolOf(Given))
      Source = symbolOf(Given);
    if (Source)
      return Path.setState(Path.state()->set<Derivations>(Made, *Source));
  }
}

void checkDerivedHandles(const PathState &Path, const CallSite &Call) {
  if (!Call.callee().Effects || !usesSessions(Path))
    return;
  for (const Effect &One : Call.callee().Effects->Effects) {
    if (!One.Always || One.Array || !One.Kind || One.OnlyAtRoot ||
        !llvm::is_contained({Action::Uses, Action::Releases, Action::Completes},
                            One.Does))
      continue;
    std::optional<SymbolRef> Source =
        sourceOf(Path, Call.valueOf(Path, One.On));
    if (!Source)
      continue;
    const Step *End = endOfWorld(Path);
    if (*Source) {
      const Step *const *Ended = Path.state()->get<SessionEnds>(*Source);
      End = Ended ? *Ended : nullptr;
    }
    if (End && surelyFollows(Path, *End))
      return Path.session().Reports.usedAfterItsSession(Path, Call, One, *End,
                                                        /*OfWorld=*/!*Source);
  }
}

} // namespace mpilint::path
