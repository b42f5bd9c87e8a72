#include "checkers/ownership/IdleCreations.h"

#include "checkers/model/Communication.h"
#include "checkers/ownership/Cursors.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::ownership {
namespace {

using model::Operand;

const Expr *operandOf(const Function &In, const Stmt &Call,
                      const model::Call &Mpi, Operand Which) {
  std::optional<unsigned> Position = model::communicationOf(Mpi).find(Which);
  return Position && *Position < Call.Arguments.size()
             ? &In[Call.Arguments[*Position].Value]
             : nullptr;
}

bool isPredefinedType(const Expr *Value) {
  return Value && Value->Kind == ExprKind::Constant &&
         model::findDatatype(Value->Name.text());
}

/// Every datatype that its first argument may be is made here, of predefined
/// ones.
bool decodesPlainType(Flows &All, const FunctionFlow &Flow,
                      const Event &Parts) {
  const Function &In = *Flow.Definition;
  const Variable *Whole = localAt(In, Parts.Call->Arguments[0].Value);
  bool IsMadeHere = false;
  for (const Event &Each : Flow.Events) {
    if (Each.Did.Does != Action::Creates || Each.Did.On.Argument < 0 ||
        localAt(In, Each.Call->Arguments[Each.Did.On.Argument].Value) != Whole)
      continue;
    const model::Call *Mpi = All.Linked.targetsOf(In, *Each.Call).Mpi;
    if (!Mpi ||
        !isPredefinedType(operandOf(In, *Each.Call, *Mpi, Operand::OldType)))
      return false;
    IsMadeHere = true;
  }
  return Whole && IsMadeHere;
}

/// As `assert(parts[0] == MPI_INT)` does.
bool expectsPredefinedPart(const Function &In, const Event &Parts) {
  const Variable *Array =
      localAt(In, Parts.Call->Arguments[Parts.Did.On.Argument].Value);
  return Array && any_of(In.Expressions, [&](const Expr &Each) {
           return (Each.Op == Operator::Equal ||
                   Each.Op == Operator::NotEqual) &&
                  isPredefinedType(&In[Each.Right]) &&
                  localAt(In, Each.Left) == Array;
         });
}

} // namespace

bool makesNothingToFree(Flows &All, const FunctionFlow &Flow,
                        const Event &Creation) {
  const Function &In = *Flow.Definition;
  Targets Callees = All.Linked.targetsOf(In, *Creation.Call);
  const model::Call *Mpi = Callees.Definitions.size() == 1
                               ? All.of(*Callees.Definitions[0]).Summary.Wraps
                               : Callees.Mpi;
  if (!Mpi)
    return false;
  for (Operand Which : {Operand::Color, Operand::SplitType})
    if (const Expr *Given = operandOf(In, *Creation.Call, *Mpi, Which))
      return Given->Kind == ExprKind::Constant &&
             std::string_view(Given->Name.text()) == model::UndefinedConstant;
  // A graph without nodes has no members.
  if (const Expr *Nodes = operandOf(In, *Creation.Call, *Mpi, Operand::Size);
      Nodes && Creation.Did.MayBeNull)
    return Nodes->Kind == ExprKind::Integer && Nodes->Value == 0;
  return Creation.Did.Array && Creation.Did.MayBePredefined &&
         (decodesPlainType(All, Flow, Creation) ||
          expectsPredefinedPart(In, Creation));
}

} // namespace mpilint::ownership
