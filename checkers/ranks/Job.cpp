#include "checkers/ranks/Job.h"

#include "checkers/facts/Printing.h"

namespace mpilint::ranks {
namespace {

using facts::Expr;
using facts::ExprKind;
using facts::Function;

} // namespace

Job::Job(Project &All, const link::Program &Whole)
    : Context(All), Whole(Whole) {
  for (const Function *Code : functions()) {
    inspect(*Code);
    Transfers |= All.Does.has(*Code, link::Transfers);
    if (Code->Kind == facts::FunctionKind::Startup)
      Startup.push_back(Code);
    if (Code->Kind == facts::FunctionKind::Shutdown)
      Shutdown.push_back(Code);
  }
  while (NamedInStatus.contains(Sizes.Length))
    Sizes.Length += 4;
  if (!isOpen())
    return;
  for (const facts::Unit *Part : Whole.Units)
    for (const facts::Record &Type : Part->Records)
      for (Symbol Field : Type.Fields)
        if (Type.Private && CommunicatorFields.contains(Field))
          Private.insert(Field);
}

void Job::inspect(const Function &Code) {
  for (const Expr &Node : Code.Expressions) {
    HasPartners |=
        Node.Kind == ExprKind::Constant &&
        std::string_view(Node.Name.text()) == model::ExecutableKeyval;
    NamesNoProcess |=
        Node.Kind == ExprKind::Constant &&
        std::string_view(Node.Name.text()) == model::NoProcessConstant;
    if (Node.Kind != ExprKind::Field || !Node.Name.text().contains("MPI_"))
      continue;
    std::string_view Name = facts::shortName(Node.Name);
    if (Name == model::StatusSourceField)
      Sizes.Source = Node.Value;
    else if (Name == model::StatusTagField)
      Sizes.Tag = Node.Value;
    else if (Name != model::StatusErrorField)
      continue;
    NamedInStatus.insert(Node.Value);
  }
  for (const facts::Block &Part : Code.Blocks)
    for (const facts::Stmt &Step : Part.Statements)
      if (Step.Kind == facts::StmtKind::Call && Step.From == facts::Origin::Mpi)
        if (const model::Call *Model = Linked.targetsOf(Code, Step).Mpi)
          inspectCall(Code, Step, *Model);
}

void Job::inspectCall(const Function &Code, const facts::Stmt &Call,
                      const model::Call &Model) {
  const model::Communication &Means = model::communicationOf(Model);
  if (std::optional<unsigned> Index = Means.find(model::Operand::ErrorHandler);
      Index && *Index < Call.Arguments.size() &&
      (Means.has(model::Operand::Communicator) ||
       Means.has(model::Operand::NewCommunicator))) {
    const Expr &Handler = Code[Call.Arguments[*Index].Value];
    SurvivesErrors |= Handler.Kind != ExprKind::Constant ||
                      !model::abortsOnError(Handler.Name.text());
  }
  model::Meaning Does = Means.Does;
  Connects |= Does == model::Meaning::Connect;
  NamesNoProcess |= Does == model::Meaning::Shift;
  for (auto [Formal, Actual] : llvm::zip(Model.Parameters, Call.Arguments)) {
    if (Formal.Kind != model::HandleKind::Communicator)
      continue;
    const Expr *Node = &Code[Actual.Value];
    if (!Formal.Indirect && Node->Kind == ExprKind::Load)
      Node = &Code[Node->Left];
    if (Node->Kind == ExprKind::Field)
      CommunicatorFields.insert(Node->Name);
  }
}

std::vector<const Function *> Job::functions() const {
  llvm::SetVector<const Function *> Result;
  for (const facts::Unit *Part : Whole.Units)
    for (const Function &Code : Part->Functions)
      if (Whole.Reachable.contains(&Code))
        Result.insert(&Code);
  // The copy of a header's function may come from another program's unit.
  Result.insert(Whole.Reachable.begin(), Whole.Reachable.end());
  return {Result.begin(), Result.end()};
}

EndpointId Job::endpointOf(const Endpoint &Which) {
  auto [Entry, IsNew] = SiteIds.try_emplace(
      {Which.Path, Which.Call, Which.Meaning, unsigned(Which.Does)},
      Endpoints.size());
  if (IsNew)
    Endpoints.push_back(Which);
  return Entry->second;
}

InputId Job::inputOf(const void *Place, int64_t Occurrence, int64_t Part) {
  return Inputs.try_emplace({Place, Occurrence, Part}, Inputs.size() + 1)
      .first->second;
}

} // namespace mpilint::ranks
