#include "rewriter/proof/GapJudge.h"

using namespace clang;
using mpilint::report::Safety;

namespace mpilint::rewriter {

std::string describe(Obstacle Why, StringRef Name) {
  static constexpr const char *Texts[] = {
      "",
      "no statement fits between the last use of '{0}' and its loss",
      "'{0}' is lost in a statement whose flow is not understood",
      "the free of '{0}' would be wrong in another #if configuration",
      "no test tells the paths that own '{0}' from those that do not",
      "'{0}' is lost inside a macro, and macros are not edited",
      "a copy of '{0}' is still in use where it is lost",
      "an operation on '{0}' may still be pending, and no wait is invented",
      "what the free of '{0}' depends on is changed or freed first",
      "code that is not analysed may finalize MPI before '{0}' is lost",
      "MPI may be finalized before '{0}' can be freed",
      "freeing '{0}' is collective, and ranks may take different paths to it",
      "'{0}' would need a free at each of many exits; give them one way out"};
  return llvm::formatv(Texts[static_cast<size_t>(Why)], Name);
}

Obstacle GapJudge::checkState(const State &Now, NodeId At,
                              Safety Daring) const {
  if (Now.Mpi == Ended::Expired)
    return Obstacle::Expired;
  // If every path onwards calls MPI, the program has it running here.
  bool Running = Line.Builds.leadsToMpiCall(At);
  if (Now.Mpi == Ended::Finalized || (Now.Mpi == Ended::Maybe && !Running))
    return Obstacle::Finalized;
  if (Now.Mpi == Ended::ByUnknownCode && !Running && Daring == Safety::Safe)
    return Obstacle::UnknownCode;
  if (Now.Started || Now.Epochs || Now.Operations)
    return Obstacle::Pending;
  if (Now.Parted)
    return Obstacle::Ranks;
  return Original.hasLiveCopy(Now, At) ? Obstacle::Copied : Obstacle::None;
}

bool GapJudge::losesAt(Gap Room) const {
  bool Loses = false;
  if (Room.Where == Side::Before || Room.Where == Side::Result)
    forEachWithin(Room.Of, [&](const Stmt &Part) {
      std::optional<NodeId> Id = Flow.nodeOf(Part);
      const link::CallEffects *Effects =
          Id && Flow[*Id].Call ? Flow[*Id].Call->Effects : nullptr;
      Loses |= isJump(Part) || (Id && !Line.at(*Id).empty()) ||
               (Effects && Effects->Finalizes != link::Frequency::Never);
    });
  return Loses;
}

Obstacle GapJudge::checkBranches(NodeId At, unsigned Offset,
                                 Release &Free) const {
  const SourceFile &File = fileOf(Flow);
  bool Elsewhere = false;
  for (VisitId Id : Original.visitsAt(At)) {
    if (!Original[Id].Now.owned())
      continue;
    const Creation &From = Line.Sites[Original[Id].Now.Site].Creates;
    unsigned Created = Flow.Unit.offsetOf(From.Call->getBeginLoc());
    auto Under = branchesOnlyAt(Created, Offset, File);
    Elsewhere |= !branchesOnlyAt(Offset, Created, File).empty();
    if (Free.Of.Call && Under != Free.Under)
      return Obstacle::Configuration;
    Free.Under = Under;
    Free.Stubbed |= Line.Sites[Original[Id].Now.Site].Stubbed;
    if (!Free.Of.Call ||
        Created > Flow.Unit.offsetOf(Free.Of.Call->getBeginLoc()))
      Free.Of = From;
  }
  // A free that only some builds have must be the end of the handle in them.
  return Elsewhere && (Free.Saved || !losesAt(Free.Room))
             ? Obstacle::Configuration
             : Obstacle::None;
}

bool GapJudge::seesAll(Gap Room) const {
  auto Visible = [&](const VarDecl *Each) {
    return Flow.isVisible(*Each, Room);
  };
  return Visible(Handle.Owner.Root) &&
         (!Handle.Elements ||
          (llvm::all_of(Handle.Elements->Reads, Visible) &&
           llvm::all_of(Handle.Elements->Counters, Visible)));
}

bool GapJudge::readsHandle(const Expr &Test) const {
  auto Reads = variablesReadBy(Test, Flow.Unit);
  bool Calls =
      anyWithin(&Test, [](const Stmt &Part) { return isa<CallExpr>(Part); });
  return !Reads || llvm::any_of(Line.Holders, [&](const Holder &Each) {
    return llvm::is_contained(*Reads, Each.Where.Root) ||
           (Calls && !isPrivate(Each.Where, Flow));
  });
}

bool GapJudge::isPlainMacro(const Expr &Test) const {
  return !anyWithin(writtenStatementOf(Test, Flow), [&](const Stmt &Part) {
    std::optional<NodeId> Id = Flow.nodeOf(Part);
    return Id && (Flow[*Id].MayVanish || !Flow[*Id].Hidden.empty());
  });
}

Verdict GapJudge::judgeGap(NodeId At) const {
  Gap Room = *Flow[At].Room;
  Verdict Result{.Free = {Room}};
  bool Live = false;
  for (VisitId Id : Original.visitsAt(At))
    if (Original[Id].Now.owned()) {
      Live |= Original[Id].Live;
      const State &Now = Original[Id].Now;
      Result.Why = std::max(Result.Why, checkState(Now, At, Level));
      Result.Bold |= checkState(Now, At, Safety::Safe) != Obstacle::None;
    }
  if (Live || !seesAll(Room))
    return {Obstacle::Used};
  if (Result.Why != Obstacle::None)
    return Result;
  if (Line.Builds.obscurityAt(At))
    return {Obstacle::Obscure};
  std::optional<unsigned> Offset = offsetOf(Room, Flow);
  if (!Offset && Level == Safety::Unsafe)
    if (const Expr *Test = testOfMacro(Room, Flow);
        Test && !readsHandle(*Test) && isPlainMacro(*Test)) {
      Result.Bold = true;
      Result.Free.MacroTest = spellCondition(*Test, true, Flow.Unit);
      Result.Free.Room = Room = {Side::Before, writtenStatementOf(*Test, Flow)};
      if (!Result.Free.MacroTest.empty())
        Offset = offsetOf(Room, Flow);
    }
  if (!Offset)
    return {Room.Of->getBeginLoc().isMacroID() ? Obstacle::Macro
                                               : Obstacle::Used};
  Result.Why = checkBranches(At, *Offset, Result.Free);
  if (auto When = guardAt(At, Room, Original, Handle, Flow, Terms))
    Result.Free.When = *When;
  else
    Result.Why = Obstacle::Indistinct;
  return Result;
}

const Verdict &GapJudge::verdictOn(NodeId At) {
  auto Known = Verdicts.find(At);
  return Known != Verdicts.end() ? Known->second : Verdicts[At] = judgeGap(At);
}

std::optional<Release> GapJudge::saveAround(NodeId At) {
  const Event *Writes = nullptr;
  for (const Event &One : Line.at(At))
    if (One.Holder == 0 && One.Direct &&
        (One.Does == Verb::Create || One.Does == Verb::Write))
      Writes = &One;
  const Stmt *Statement =
      Writes ? writtenStatementOf(*Flow[At].Within, Flow) : nullptr;
  if (!Statement ||
      !(isa<Expr>(Statement) || Statement->getBeginLoc().isMacroID() ||
        (isa<DeclStmt>(Statement) && !needsOwnBlock(*Statement, Flow))))
    return std::nullopt;
  Release Free{.Room = {Side::After, Statement}, .Saved = true};
  auto Before = Flow.nodeOf({Side::Before, Statement}),
       After = Flow.nodeOf(Free.Room);
  std::optional<unsigned> Offset = offsetOf(Free.Room, Flow);
  if (!Before || !After || !Offset || Line.Builds.isOptional(At) ||
      !offsetOf({Side::Before, Statement}, Flow) ||
      checkBranches(At, *Offset, Free) != Obstacle::None)
    return std::nullopt;
  for (auto [Id, Each] : llvm::enumerate(Flow.nodes()))
    if (!Line.at(Id).empty() && Flow.isWithin(Each.Within, *Statement))
      for (const Event &One : Line.at(Id))
        if (&One != Writes && One.Does > Verb::Require)
          return std::nullopt;
  for (NodeId Id : {At, *After})
    for (VisitId Each : Original.visitsAt(Id)) {
      const State &Now = Original[Each].Now;
      if (Now.owned() && checkState(Now, Id, Level) != Obstacle::None)
        return std::nullopt;
    }
  // Every path through the statement must pass the write.
  for (VisitId Each : Original.visitsAt(*After))
    Free.MayStay |= !Original[Each].Previous.empty() ||
                    Original[Each].Now.Created == CreationResult::Failure;
  return Free;
}

} // namespace mpilint::rewriter
