#include "checkers/path/Windows.h"

#include "checkers/model/Communication.h"
#include "checkers/path/Reporter.h"

REGISTER_MAP_WITH_PROGRAMSTATE(WindowBases, clang::ento::SymbolRef,
                               clang::ento::SVal)

namespace mpilint::path {

/// Programs test the pointer to a window's own memory to learn if they have
/// one.
static void assumeAllocated(PathState &Path, const CallSite &Call) {
  std::optional<unsigned> Output = Call.mpi()->find(model::Role::Output);
  if (const MemRegion *Pointer =
          Output ? pointeeOfCast(Path, Call.arguments()[*Output]) : nullptr)
    Path.assume(Path.read(Pointer), true);
}

void noteWindowBase(PathState &Path, const CallSite &Call, SymbolRef Window) {
  if (Call.mpi())
    assumeAllocated(Path, Call);
  std::optional<unsigned> Index =
      Call.mpi() ? model::communicationOf(*Call.mpi()).find(Operand::Exposed)
                 : std::nullopt;
  SVal Base = Index ? Call.arguments()[*Index] : UnknownVal();
  if (!Path.find(Base))
    return;
  Path.setState(Path.state()->set<WindowBases>(Window, Base));
  if (Path.session().Reports.questionAbout(Path.explored())->FreesWindowBases)
    Path.giveUp(symbolOf(Base));
}

void answerWindowBase(PathState &Path, const CallSite &Call) {
  const model::Communication &Means = model::communicationOf(*Call.mpi());
  std::optional<unsigned> Key = Means.find(Operand::Keyval);
  std::optional<unsigned> Output = Means.find(Operand::Attribute);
  if (!Key || !Output ||
      Call.mpi()->Parameters[*Output].Use != model::Role::Output ||
      Path.session().Names.constantOf(*Call.argument(*Key)) !=
          model::findConstant(model::WindowBaseKeyval))
    return;
  const MemRegion *Place = Call.placeOf(Path, {static_cast<int>(*Output), 1});
  for (SVal Given : Call.arguments())
    if (const SVal *Base = Path.state()->get<WindowBases>(symbolOf(Given));
        Base && Place) {
      Path.store(Place, *Base, Call.expression());
      return Call.answer(Path, Operand::Flag, 1);
    }
}

} // namespace mpilint::path
