#include "checkers/rules/Findings.h"

#include "checkers/link/Spelling.h"

#include "llvm/Support/FormatVariadic.h"

namespace mpilint::rules {
namespace {

using llvm::formatv;

/// The function and expression that an argument comes from.
std::pair<const facts::Function *, facts::ExprId>
spellingOf(const MpiCall &Call, unsigned Position) {
  Chain Calls = Call.chain();
  auto [Index, Argument] = passerOf(Calls, Position);
  llvm::ArrayRef<facts::Argument> Given = Calls[Index].Step->Arguments;
  return {Calls[Index].In,
          Argument < Given.size() ? Given[Argument].Value : facts::UnknownExpr};
}

bool isLiteral(const facts::Expr &Node) {
  return Node.Kind == facts::ExprKind::Integer ||
         Node.Kind == facts::ExprKind::Constant;
}

bool setsLenientHandler(const facts::Function &In) {
  for (const facts::Block &Part : In.Blocks)
    for (const facts::Stmt &Step : Part.Statements) {
      const model::Call *Mpi = Step.From == facts::Origin::Mpi
                                   ? model::findCall(In.calleeOf(Step).text())
                                   : nullptr;
      auto Index =
          Mpi ? model::communicationOf(*Mpi).find(Operand::ErrorHandler)
              : std::nullopt;
      if (Index && *Index < Step.Arguments.size() &&
          !model::abortsOnError(In[Step.Arguments[*Index].Value].Name.text()))
        return true;
    }
  return false;
}

} // namespace

std::string nameOf(llvm::StringRef Noun, const MpiCall &Call,
                   unsigned Position) {
  auto [In, Given] = spellingOf(Call, Position);
  return link::describeValue(
      Noun, *In, isLiteral((*In)[Given]) ? facts::UnknownExpr : Given);
}

std::string nameOfMemory(llvm::StringRef Noun, const MpiCall &Call,
                         unsigned Position) {
  auto [In, Given] = spellingOf(Call, Position);
  return link::describeMemory(
      Noun, *In, isLiteral((*In)[Given]) ? facts::UnknownExpr : Given);
}

bool Findings::expectsFailure(const MpiCall &Call) {
  if (!Call.Step.Target)
    return false;
  const facts::Unit &Facts = All.Linked.unitOf(*Call.In.Code);
  auto [Entry, IsNew] = Lenient.try_emplace(&Facts);
  if (IsNew)
    Entry->second = llvm::any_of(Facts.Functions, setsLenientHandler);
  return Entry->second;
}

std::string Findings::calleeOf(const StmtIn &Call) const {
  return link::describeCallee(All.Linked, *Call.In, *Call.Step);
}

report::Finding &Findings::add(report::Rule Id, const Chain &Calls,
                               const StmtIn &At, std::string Message) {
  Places.insert({unsigned(Id), At.Step});
  report::Finding Found{.Id = Id,
                        .Where = At.location(),
                        .Message = std::move(Message),
                        .Function = At.In->Name.str()};
  for (const StmtIn &Each : Calls)
    if (Each != At)
      Found.Echoes.push_back(Each.location());
  if (At != Calls.back())
    Found.Notes.push_back(
        {Calls.back().location(),
         "it leads to this call of " + calleeOf(Calls.back())});
  return Results.Findings.emplace_back(std::move(Found));
}

report::Finding *Findings::addLeak(const Chain &Calls, const StmtIn &At,
                                   const model::Call &By, unsigned Position,
                                   const char *How, bool Repeats, bool Once) {
  const model::Parameter &Formal = By.Parameters[Position];
  if (Settings.IgnoredKinds.contains(*Formal.Kind) ||
      (Once && Settings.IgnoreOnceOnly))
    return nullptr;
  const model::HandleTraits &Traits = model::traitsOf(*Formal.Kind);
  std::string Subject =
      &At != &Calls.back()
          ? formatv("{0} made in {1}", Traits.Noun, calleeOf(At)).str()
          : link::describeMemory(Traits.Noun, *At.In,
                                 At.Step->Arguments[Position].Value)
                .substr(llvm::StringRef("the ").size());
  report::Finding &Found =
      add(report::Rule::HandleLeak, Calls, At,
          formatv("{0} {1}{2}", Subject,
                  formatv(How, Formal.Persistent ? "freed" : Traits.Released),
                  Repeats ? "; the leak repeats" : ""));
  Found.Echoes.push_back(Found.Where);
  Found.Leaked = {.Kind = *Formal.Kind,
                  .Place = report::Home::Temporary,
                  .Repeats = Repeats,
                  .Mendable = false};
  Found.Level = report::severityOfLeak(
      {Repeats, Once,
       Formal.Kind == model::HandleKind::Request && !Formal.Persistent});
  return &Found;
}

bool Findings::has(report::Rule Id, const Chain &Calls) const {
  return llvm::any_of(Calls, [&](const StmtIn &Each) {
    return Places.contains({unsigned(Id), Each.Step});
  });
}

StmtIn Findings::placeOf(const Party &Who) const {
  const StmtIn &Last = Who.Start.back();
  const model::Call *Mpi = All.Linked.targetsOf(*Last.In, *Last.Step).Mpi;
  llvm::SmallVector<unsigned> Choices;
  for (Operand Which : {Operand::SendTag, Operand::ReceiveTag, Operand::Root,
                        Operand::Reduction})
    if (auto Position =
            Mpi ? model::communicationOf(*Mpi).find(Which) : std::nullopt)
      Choices.push_back(*Position);
  return chooserOf(Who.Start, Choices);
}

report::Finding &Findings::add(report::Rule Id, const Party &Who,
                               std::string Message) {
  return add(Id, Who.Start, placeOf(Who), std::move(Message));
}

void Findings::draw(report::Finding &Found, const Party &Who,
                    std::string Action) const {
  report::Lane Column{unsigned(Who.Rank), {}, std::move(Action)};
  if (!Who.Start.empty())
    Column.Where = placeOf(Who).location();
  if (Who.Awaits >= 0)
    Column.Peer = Who.Awaits;
  Found.Lanes.push_back(std::move(Column));
}

void Findings::describeCycle(report::Finding &Found,
                             const Incident &Stall) const {
  constexpr size_t MostNotes = 4;
  for (auto [Index, Who] : llvm::enumerate(Stall.Parties)) {
    const StmtIn &Last = Who.Wait.back();
    bool WaitsLater = Last != Who.Start.back();
    const model::Call *Blocks = All.Linked.targetsOf(*Last.In, *Last.Step).Mpi;
    std::string Action = formatv(
        Who.Mpi->Collective ? "waits in {0} for rank {1}"
        : Who.Sends         ? "waits in {0} for rank {1} to receive"
                            : "waits in {0} for rank {1} to send",
        Blocks ? std::string(Blocks->Name) : calleeOf(Last), Who.Awaits);
    report::Location Where = (WaitsLater ? Last : placeOf(Who)).location();
    if (Index < MostNotes) {
      Found.Notes.push_back({Where, formatv("rank {0} {1}", Who.Rank, Action)});
      if (WaitsLater)
        Found.Notes.push_back(
            {placeOf(Who).location(),
             formatv("its request is from this {0}", Who.Mpi->Name)});
    }
    Found.Echoes.push_back(placeOf(Who).location());
    draw(Found, Who, std::move(Action));
    Found.Lanes.back().Where = Where;
  }
}

} // namespace mpilint::rules
