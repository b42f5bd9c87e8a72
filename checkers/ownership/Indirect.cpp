#include "checkers/ownership/Indirect.h"

#include "checkers/link/Linkage.h"
#include "checkers/model/Communication.h"
#include "checkers/ownership/Flows.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

std::optional<unsigned> findKeyval(const model::Call *Mpi, model::Role Use) {
  std::optional<unsigned> Index = Mpi ? Mpi->find(Use) : std::nullopt;
  return Index && Mpi->Parameters[*Index].Kind == model::HandleKind::Keyval
             ? Index
             : std::nullopt;
}

/// It frees a keyval that is in no field or global, as its own is not.
bool releasesKeyval(const Database &Linked, const Function &Code) {
  return any_of(Code.Blocks, [&](const Block &Part) {
    return any_of(Part.Statements, [&](const Stmt &Step) {
      std::optional<unsigned> Keyval = findKeyval(
          Linked.namedTargetsOf(Code, Step).Mpi, model::Role::Releases);
      return Keyval && *Keyval < Step.Arguments.size() &&
             !link::homeIn(Code, Step.Arguments[*Keyval].Value);
    });
  });
}

} // namespace

std::optional<unsigned> keyvalOfReleasingCallback(const Database &Linked,
                                                  const Function &In,
                                                  const Stmt &Call,
                                                  const model::Call &Mpi) {
  for (auto [Parameter, Given] : zip(Mpi.Parameters, Call.Arguments)) {
    const Expr &Callback = In[Given.Value];
    if (Parameter.Use != model::Role::Callback ||
        Callback.Kind != ExprKind::Function)
      continue;
    const Function *Definition =
        Linked.resolve(Callback.Name, Linked.unitOf(In));
    auto Releases = [&](const Function *Code) {
      return releasesKeyval(Linked, *Code);
    };
    if (Definition && (Releases(Definition) ||
                       any_of(Linked.calleesOf(*Definition), Releases)))
      return findKeyval(&Mpi, model::Role::Creates);
  }
  return std::nullopt;
}

ArrayRef<Symbol> neighboursTaken(const Database &Linked, const Function &In,
                                 const Stmt &Call, const model::Call &Mpi) {
  auto Given = [&](model::Operand Which) -> const Expr & {
    std::optional<unsigned> Index = model::communicationOf(Mpi).find(Which);
    return In[Index && *Index < Call.Arguments.size()
                  ? Call.Arguments[*Index].Value
                  : UnknownExpr];
  };
  const Expr &First = Given(model::Operand::Requests),
             &Count = Given(model::Operand::Count);
  if (auto Index = model::communicationOf(Mpi).find(model::Operand::Requests);
      Index && *Index < Call.Arguments.size() && First.Kind != ExprKind::Field)
    if (const Record *Whole = Linked.findRecord(Call.Arguments[*Index].Record))
      return Whole->Fields;
  const Record *Type = First.Kind == ExprKind::Field
                           ? Linked.findRecord(recordOf(First.Name))
                           : nullptr;
  if (!Type || Count.Kind != ExprKind::Integer || Count.Value < 2)
    return {};
  ArrayRef<Symbol> Rest = ArrayRef(Type->Fields).drop_until([&](Symbol Field) {
    return Field == First.Name;
  });
  return Rest.empty() ? Rest : Rest.take_front(Count.Value).drop_front();
}

} // namespace mpilint::ownership
