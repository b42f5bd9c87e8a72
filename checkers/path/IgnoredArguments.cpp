#include "checkers/path/IgnoredArguments.h"

#include "checkers/model/Communication.h"
#include "checkers/path/Leaks.h"

namespace mpilint::path {
namespace {

using model::Operand;

bool passes(const PathState &Path, const CallSite &Call,
            const model::Constant &Wanted) {
  for (auto [Index, Value] : llvm::enumerate(Call.arguments())) {
    const Expr *Given = Call.argument(Index);
    // No other buffer is a small number that is not null.
    if (Wanted.Class == model::ConstantClass::InPlace
            ? Given && Given->getType()->isVoidPointerType() &&
                  Value.isConstant() && !Value.isZeroConstant()
            : Path.constantOf(Value) == &Wanted)
      return true;
  }
  return false;
}

std::optional<unsigned> rootOf(const CallSite &Call) {
  if (!Call.mpi())
    return std::nullopt;
  const model::Communication &Means = model::communicationOf(*Call.mpi());
  return Means.find(Means.has(Operand::Root) ? Operand::Root : Operand::Leader);
}

/// Whether this rank is the call's root, if the path knows.
std::optional<bool> isRoot(const PathState &Path, const CallSite &Call) {
  std::optional<unsigned> Root = rootOf(Call);
  std::optional<unsigned> Among =
      Root ? model::communicationOf(*Call.mpi()).find(Operand::Communicator)
           : std::nullopt;
  if (!Root || !Among)
    return std::nullopt;
  llvm::FoldingSetNodeID Id;
  Call.arguments()[*Among].Profile(Id);
  const Exploration &Current = *Path.session().Current;
  for (auto [Asked, Answer] : Current.Answers) {
    if (Asked.second != Id.ComputeHash() ||
        !Current.Ranks.contains(Answer.getAsSymbol()))
      continue;
    SVal Same =
        Path.values().evalEQ(Path.state(), Answer, Call.arguments()[*Root]);
    for (bool Truth : {true, false})
      if (!PathState(Path).assume(Same, Truth))
        return !Truth;
  }
  return std::nullopt;
}

/// The buffer that goes with the datatype is null, as ranks write it that know
/// that they are not the root.
bool givesNoBuffer(const CallSite &Call, const link::Effect &Use) {
  if (!Call.mpi())
    return false;
  const model::Communication &Means = model::communicationOf(*Call.mpi());
  bool Sends = Means.find(Operand::SendType) == unsigned(Use.On.Argument);
  std::optional<unsigned> Buffer =
      Means.find(Sends ? Operand::SendBuffer : Operand::ReceiveBuffer);
  return Buffer && Call.arguments()[*Buffer].isZeroConstant();
}

/// No condition has decided what became of the handle since it was made.
bool isAlikeOnAllRanks(const Handle &Record) {
  if (Record.State != Handle::Live)
    return Record.Event && !isConditional(*Record.Event);
  return Record.Origin && !Record.MayDifferByRank;
}

} // namespace

bool mayIgnore(const PathState &Path, const CallSite &Call,
               const link::Effect &Use, const Handle &Record) {
  if (Use.IgnoredWith && passes(Path, Call, *Use.IgnoredWith))
    return true;
  // Between two groups, the root's own group gives MPI_ROOT or MPI_PROC_NULL,
  // and sends nothing to the root.
  if (std::optional<unsigned> Root = rootOf(Call);
      Root && Use.NeedsCommit &&
      Path.integerOf(Call.arguments()[*Root]).value_or(0) < 0) {
    const model::Constant *Named =
        Path.session().Names.constantOf(*Call.argument(*Root));
    return Use.IgnoredWith ||
           (Named && Named->Class == model::ConstantClass::NoProcess) ||
           !isAlikeOnAllRanks(Record);
  }
  if (!Use.OnlyAtRoot)
    return false;
  std::optional<bool> AtRoot = isRoot(Path, Call);
  if (AtRoot == true)
    return false;
  if (Record.Unsure != Handle::Certain || !isAlikeOnAllRanks(Record))
    return true;
  // The root's own path may have been merged into this one, unless the root
  // makes its handle, or the call, in another branch.
  if (isConditional({Step::Assigns, Call.expression(), Path.frame()}))
    return AtRoot == false || givesNoBuffer(Call, Use);
  return AtRoot == false && Record.Origin &&
         isConditional(*Record.Origin->When);
}

} // namespace mpilint::path
