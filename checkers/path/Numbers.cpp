#include "checkers/path/Numbers.h"

namespace mpilint::path {

static void keepRankBelowSize(PathState &Path, unsigned Subject) {
  const Exploration &Current = *Path.session().Current;
  SVal Rank = UnknownVal(), Size = UnknownVal();
  for (auto [Question, Answer] : Current.Answers) {
    if (Question.second != Subject)
      continue;
    const auto &Asked = *static_cast<const model::Call *>(Question.first);
    if (Current.Ranks.contains(Answer.getAsSymbol()))
      Rank = Answer;
    else if (model::communicationOf(Asked).Does == model::Meaning::Size)
      Size = Answer;
  }
  Path.assume(Path.values().evalBinOp(Path.state(), BO_LT, Rank, Size,
                                      Path.values().getConditionType()),
              true);
}

void repeatAnswer(PathState &Path, const CallSite &Call) {
  std::optional<unsigned> Index = Call.parameter(
      Call.parameter(Operand::Rank) ? Operand::Rank : Operand::Size);
  const model::Call &Mpi = *Call.mpi();
  if (!Index || Mpi.Parameters.size() != 2 ||
      Mpi.Parameters[*Index].Use != model::Role::Output ||
      Mpi.Parameters[1 - *Index].Use != model::Role::Borrows)
    return;
  const MemRegion *Place = Call.placeOf(Path, {static_cast<int>(*Index), 1});
  SVal Subject = Call.arguments()[1 - *Index];
  if (!Place || Subject.isUnknownOrUndef())
    return;
  llvm::FoldingSetNodeID Id;
  Subject.Profile(Id);
  Exploration &Current = *Path.session().Current;
  SVal Answer = Current.Answers
                    .try_emplace({&Mpi, Id.ComputeHash()},
                                 Path.fresh(Path.session().Context.IntTy))
                    .first->second;
  Path.write(Place, Answer);
  if (Call.parameter(Operand::Rank))
    Current.Ranks.insert(Answer.getAsSymbol());
  if (Mpi.Parameters[1 - *Index].Kind == model::HandleKind::Communicator)
    Path.assumeCount(Answer, Call.parameter(Operand::Rank) ? 0 : 1);
  keepRankBelowSize(Path, Id.ComputeHash());
}

/// A file that several ranks open together opens on all of them or on none.
static bool hasJustOpened(const PathState &Path) {
  return llvm::any_of(Path.handles(), [&](const auto &Entry) {
    const Handle &Record = Entry.second;
    if (Record.Kind != model::HandleKind::File || !Record.Owned ||
        Record.Origin->When != Path.lastStep())
      return false;
    const auto *Open = dyn_cast<CallExpr>(Path.lastStep()->At);
    return Open && llvm::none_of(Open->arguments(), [&](const Expr *Given) {
             return Path.session().Names.constantOf(*Given) ==
                    model::findConstant(model::SelfCommunicator);
           });
  });
}

void boundReduction(PathState &Path, const PathState &Before,
                    const CallSite &Call) {
  if (model::communicationOf(*Call.mpi()).Moves != model::Pattern::AllReduce ||
      Call.parameter(Operand::NewRequest) ||
      Path.integerOf(Call.operand(Operand::SendCount)) != 1)
    return;
  auto ConstantAt = [&](Operand Which) {
    return Path.session().Names.constantOf(
        *Call.argument(*Call.parameter(Which)));
  };
  auto ValueAt = [&](const PathState &When, Operand Which) {
    const MemRegion *Place = pointeeOfCast(When, Call.operand(Which));
    return Place ? When.read(Place) : UnknownVal();
  };
  const model::Constant *Operation = ConstantAt(Operand::Reduction);
  const model::Constant *Sent = ConstantAt(Operand::SendBuffer);
  bool InPlace = Sent && Sent->Class == model::ConstantClass::InPlace;
  SVal Own =
      ValueAt(Before, InPlace ? Operand::ReceiveBuffer : Operand::SendBuffer);
  SVal All = ValueAt(Path, Operand::ReceiveBuffer);
  std::optional<int64_t> OfMixed =
      Operation ? model::reduce(Operation->Name, 0, 1) : std::nullopt;
  if (!OfMixed || !isa<NonLoc>(Own) || !isa<NonLoc>(All) || Own.isUndef())
    return;
  if (std::optional<int64_t> Outcome = Path.integerOf(Own);
      Outcome && hasJustOpened(Path)) {
    Path.assume(All, *Outcome != 0);
    return;
  }
  if (model::reduce(Operation->Name, 2, 2) == 1) {
    Path.assumeCount(All, 0);
    Own = Path.compare(Own, BO_NE, 0);
  }
  // A sum is taken to be one of counts.
  Path.assume(Path.values().evalBinOp(Path.state(), *OfMixed ? BO_GE : BO_LE,
                                      All, Own,
                                      Path.values().getConditionType()),
              true);
}

bool isRootOfBroadcast(const PathState &Path, const CallSite &Call) {
  if (model::communicationOf(*Call.mpi()).Moves != model::Pattern::Broadcast)
    return false;
  auto Root = Call.operand(Operand::Root).getAs<NonLoc>();
  return Root &&
         llvm::any_of(Path.session().Current->Ranks, [&](SymbolRef Rank) {
           return !PathState(Path).assume(
               Path.values().evalEQ(Path.state(),
                                    Path.values().makeSymbolVal(Rank), *Root),
               false);
         });
}

void classifyError(PathState &Path, const CallSite &Call) {
  const model::Call &Mpi = *Call.mpi();
  // Only the calls about error codes turn one number into another.
  if (Mpi.Parameters.size() != 2 ||
      Mpi.Parameters[0].Use != model::Role::Input ||
      Mpi.Parameters[1].Use != model::Role::Output ||
      !isa<NonLoc>(Call.arguments()[0]))
    return;
  const MemRegion *Class = pointeeOfCast(Path, Call.arguments()[1]);
  for (bool Failed : {false, true})
    if (Class && !PathState(Path).assume(Call.arguments()[0], !Failed))
      Path.assume(Path.read(Class), Failed);
}

void assumeEnumerator(PathState &Path, const Expr &Condition) {
  const auto *Test = dyn_cast<BinaryOperator>(Condition.IgnoreParenImpCasts());
  const auto *Named = Test && Test->isEqualityOp()
                          ? dyn_cast_or_null<EnumConstantDecl>(
                                namedBy(*Test->getRHS()->IgnoreParenImpCasts()))
                          : nullptr;
  if (!Named ||
      !Test->getLHS()->IgnoreParenImpCasts()->getType()->isEnumeralType())
    return;
  int64_t Least = INT64_MAX, Most = INT64_MIN;
  for (const EnumConstantDecl *Each :
       cast<EnumDecl>(Named->getDeclContext())->enumerators()) {
    int64_t Number = Each->getInitVal().tryExtValue().value_or(INT64_MAX);
    Least = std::min(Least, Number);
    Most = std::max(Most, Number);
  }
  auto Value = Path.valueOf(*Test->getLHS()).getAs<nonloc::SymbolVal>();
  if (ProgramStateRef Next = Value ? Path.state()->assumeInclusiveRange(
                                         *Value, llvm::APSInt::get(Least),
                                         llvm::APSInt::get(Most), true)
                                   : nullptr)
    Path.setState(Next);
}

/// These are the communicators that only a group's members get.
static void giveUpSubsets(PathState &Path) {
  for (auto [Symbol, Record] : Path.handles()) {
    const auto *Made = Record.Owned
                           ? dyn_cast_or_null<CallExpr>(Record.Origin->When->At)
                           : nullptr;
    const model::Call *Mpi =
        Made ? Path.session().Code.resolve(Made->getDirectCallee()).mpi()
             : nullptr;
    if (Mpi && model::communicationOf(*Mpi).Does == model::Meaning::Subset)
      Path.giveUp(Symbol);
  }
}

void assumeRankOrNone(PathState &Path, const Expr &Condition) {
  const auto *Test = dyn_cast<BinaryOperator>(Condition.IgnoreParenImpCasts());
  if (!Test || !Test->isEqualityOp())
    return;
  for (auto [Mine, Theirs] : {std::pair(Test->getLHS(), Test->getRHS()),
                              std::pair(Test->getRHS(), Test->getLHS())}) {
    using enum model::ConstantClass;
    const model::Constant *Named = Path.session().Names.constantOf(*Theirs);
    std::optional<int64_t> None = Path.integerOf(Path.valueOf(*Theirs));
    auto Number = Path.valueOf(*Mine).getAs<nonloc::SymbolVal>();
    if (!Named || (Named->Class != NoProcess && Named->Class != Undefined) ||
        !None)
      continue;
    if (Named->Class == Undefined &&
        (Number ? Path.session().Current->Ranks.contains(Number->getSymbol())
                : Path.integerOf(Path.valueOf(*Mine)) == None))
      giveUpSubsets(Path);
    if (!Number)
      continue;
    Path.assume(Path.compare(*Number, BO_GE, *None), true);
    if (*None < -1)
      if (ProgramStateRef Next = Path.state()->assumeInclusiveRange(
              *Number, llvm::APSInt::get(*None + 1), llvm::APSInt::get(-1),
              false))
        Path.setState(Next);
  }
}

} // namespace mpilint::path
