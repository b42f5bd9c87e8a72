#include "checkers/ranks/Reasons.h"

#include "checkers/link/Spelling.h"

#include "llvm/Support/FormatVariadic.h"

namespace mpilint::ranks {
namespace {

using facts::ExprKind;
using llvm::formatv;
using model::Operand;

const facts::Function &functionOf(const Job &Code, EndpointId Id) {
  return *Code.path(Code.endpoint(Id).Path).Code;
}

facts::ExprId operandOf(const Endpoint &Own, Operand Which) {
  std::optional<unsigned> Index = Own.Meaning->find(Which);
  return Index && *Index < Own.Call->Arguments.size()
             ? Own.Call->Arguments[*Index].Value
             : facts::UnknownExpr;
}

std::string describeBranch(const Job &Code, const Cause &Why) {
  return formatv("{0} at line {1} of '{2}'",
                 link::describeCondition(Code.Linked, *Why.In, *Why.Branch),
                 Why.Branch->Where.Line, Why.In->Name.text());
}

std::string describeDoubt(const Job &Code, EndpointId Id, const Cause &Why) {
  if (Why.Branch)
    return "depends on " + describeBranch(Code, Why) + ", which is not known";
  const Endpoint &Own = Code.endpoint(Id);
  if (Why.Call != Own.Call)
    return formatv("depends on what {0} does at line {1} of '{2}'",
                   link::describeCallee(Code.Linked, *Why.In, *Why.Call),
                   Why.Call->Where.Line, Why.In->Name.text());
  bool Sends = Own.Does == Side::Send;
  llvm::SmallVector<std::string, 3> Operands;
  for (auto [Noun, Which] :
       {std::pair{"peer", Sends ? Operand::Destination : Operand::Source},
        {"tag", Sends ? Operand::SendTag : Operand::ReceiveTag},
        {"communicator", Operand::Communicator}}) {
    facts::ExprId Given = operandOf(Own, Which);
    if (ExprKind Kind = (*Why.In)[Given].Kind;
        Kind != ExprKind::Integer && Kind != ExprKind::Constant)
      Operands.push_back(link::describeValue(Noun, *Why.In, Given));
  }
  return formatv("depends on unknown data, through {0} in '{1}'",
                 Operands.empty() ? "the order of calls"
                                  : llvm::join(Operands, " or "),
                 Why.In->Name.text());
}

} // namespace

std::string holderOf(const Job &Code, EndpointId Id) {
  return "'" + functionOf(Code, Id).Name.str() + "'";
}

std::string describeCommunicator(const Job &Code, EndpointId Id) {
  return link::describeValue(
             "communicator", functionOf(Code, Id),
             operandOf(Code.endpoint(Id), Operand::Communicator)) +
         " of " + holderOf(Code, Id);
}

std::string describeUnknown(const Job &Code, EndpointId Id,
                            llvm::ArrayRef<EndpointId> Counterparts) {
  if (auto Own = Code.Doubted.find(Id); Own != Code.Doubted.end())
    return "it " + describeDoubt(Code, Id, Own->second);
  for (EndpointId Other : Counterparts)
    if (auto Theirs = Code.Doubted.find(Other); Theirs != Code.Doubted.end())
      return formatv("the call at line {0}, which may match it, {1}",
                     Code.endpoint(Other).Call->Where.Line,
                     describeDoubt(Code, Other, Theirs->second));
  if (Code.LostIn)
    return "a run could not be followed through '" + Code.LostIn->Name.str() +
           "'";
  return "whether it is matched in " + holderOf(Code, Id) +
         " depends on the number of ranks or the order of messages";
}

std::string describeArgumentTest(const Job &Code) {
  return "it is matched, but only one outcome of " +
         describeBranch(Code, *Code.ArgumentTest) + " was tried";
}

} // namespace mpilint::ranks
