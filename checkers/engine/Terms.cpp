#include "checkers/engine/Terms.h"

#include "checkers/facts/Printing.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FormatVariadic.h"

#include <bit>

namespace mpilint::engine {

using facts::Operator;

Symbol AccessPath::home() const {
  // A reference is one more step, with no field.
  for (const Step &Each : llvm::reverse(Steps))
    if (Each.Field)
      return Each.Field;
  return Steps.empty() ? Symbol() : Global;
}

/// It leaves out the top bit, since DenseMap reserves the largest keys.
static uint32_t hashOf(const Term &Of) {
  uint64_t Sum = 0;
  for (uint64_t Part :
       {uint64_t(Of.Left) << 32 | Of.Right, uint64_t(Of.Path) << 32 | Of.Block,
        uint64_t(Of.Number), uint64_t(Of.Step),
        uint64_t(llvm::DenseMapInfo<Symbol>::getHashValue(Of.Name)) << 16 |
            uint64_t(Of.Is) << 8 | uint64_t(Of.Op)})
    Sum = (std::rotl(Sum, 26) ^ Part) * 0x9e3779b97f4a7c15;
  return Sum >> 33;
}

Terms::Terms() { add({}); }

TermId Terms::add(const Term &New) {
  for (uint32_t Hash = hashOf(New);; ++Hash) {
    auto [Entry, IsNew] = Ids.try_emplace(Hash, All.size());
    if (IsNew)
      break;
    if (All[Entry->second] == New)
      return Entry->second;
  }
  assert(std::max(New.Left, New.Right) <= All.size() && "operands come first");
  bool IsExact = New.Is != TermKind::Lost && New.Is != TermKind::Unset;
  if (New.Is == TermKind::Contents || New.Is == TermKind::Rank ||
      New.Is == TermKind::Size || New.Is == TermKind::Operation)
    IsExact = Exact[New.Left];
  if (New.Is == TermKind::Operation || New.Number == AnyOffset)
    IsExact &= Exact[New.Right];
  All.push_back(New);
  Inputs.emplace_back();
  Exact.push_back(IsExact &&
                  !(New.Is == TermKind::Operation && New.Op == Operator::None));
  return All.size() - 1;
}

TermId Terms::of(const Value &Any) {
  if (std::optional<int64_t> Number = Any.number())
    return literal(*Number);
  // A handle stays what it is, on the ranks that get one.
  const Atom *Only = Any.onlyBesideNull();
  if (Only && (Only->Is == Kind::Named || Only->Is == Kind::Communicator ||
               Only->Is == Kind::Handle))
    return add({.Is = TermKind::Literal,
                .Number = int64_t(Only->Is) << 32 | Only->Id,
                .Name = Only->Name ? Only->Name : Symbol("handle")});
  return Any.Term;
}

TermId Terms::operation(Operator Op, TermId Left, TermId Right) {
  if (!Left && !Right)
    return NoTerm;
  return add(
      {.Is = TermKind::Operation, .Op = Op, .Left = Left, .Right = Right});
}

TermId Terms::wholeOf(TermId Id) const {
  while (All[Id].Is == TermKind::Part)
    Id = All[Id].Left;
  return Id;
}

bool Terms::areEqual(const Value &A, const Value &B) {
  TermId First = of(A);
  return isExact(First) && First == of(B);
}

std::pair<TermId, int64_t> Terms::asSum(TermId Id) const {
  auto NumberOf = [&](TermId Part) -> std::optional<int64_t> {
    const Term &Own = All[Part];
    if (Own.Is == TermKind::Literal && !Own.Name && llvm::isInt<40>(Own.Number))
      return Own.Number;
    return std::nullopt;
  };
  int64_t Sum = 0;
  while (!NumberOf(Id)) {
    const Term &Own = All[Id];
    std::optional<int64_t> Left = NumberOf(Own.Left),
                           Right = NumberOf(Own.Right);
    if (Own.Op == Operator::Add && Left) {
      Sum += *Left, Id = Own.Right;
    } else if ((Own.Op == Operator::Add || Own.Op == Operator::Subtract) &&
               Right) {
      Sum += Own.Op == Operator::Add ? *Right : -*Right, Id = Own.Left;
    } else {
      return {Id, Sum};
    }
  }
  return {NoTerm, Sum + *NumberOf(Id)};
}

std::optional<AccessPath> Terms::pathOf(TermId Id) const {
  AccessPath Path;
  for (; All[Id].Is == TermKind::Contents; Id = All[Id].Left) {
    if (All[Id].Number == AnyOffset)
      return std::nullopt;
    Path.Steps.insert(Path.Steps.begin(), {All[Id].Number, All[Id].Name});
  }
  if (All[Id].Is == TermKind::Parameter)
    Path.Parameter = All[Id].Number;
  else if (All[Id].Is == TermKind::Global)
    Path.Global = All[Id].Name;
  else
    return std::nullopt;
  return Path;
}

Symbol Terms::homeOf(TermId Id) const {
  const Term &Own = All[Id];
  if (Own.Is != TermKind::Contents || Own.Number == AnyOffset)
    return {};
  if (Own.Name)
    return Own.Name;
  return All[Own.Left].Is == TermKind::Global && Own.Number == 0
             ? All[Own.Left].Name
             : Symbol();
}

void Terms::addInput(TermId Choice, TermId Input) {
  assert(All[Choice].Is == TermKind::Choice);
  if (auto &Known = Inputs[Choice];
      Input != Choice && !llvm::is_contained(Known, Input))
    Known.push_back(Input);
}

void Terms::forEachOrigin(TermId Id,
                          llvm::function_ref<void(TermId)> Visit) const {
  llvm::SmallSetVector<TermId, 8> Seen;
  Seen.insert(Id);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    TermId At = Seen[Next];
    switch (All[At].Is) {
    case TermKind::Contents:
    case TermKind::Part:
    case TermKind::Stored:
      Seen.insert(All[At].Left);
      break;
    case TermKind::Choice:
      Seen.insert(inputsOf(At).begin(), inputsOf(At).end());
      break;
    case TermKind::Literal:
    case TermKind::Assigned:
      break;
    case TermKind::Parameter:
    case TermKind::Global:
    case TermKind::Output:
    case TermKind::Skipped:
    case TermKind::Foreign:
      Visit(At);
      break;
    default:
      Visit(NoTerm);
    }
  }
}

bool Terms::dependsOn(TermId Id,
                      llvm::function_ref<bool(const Term &)> Test) const {
  llvm::SmallSetVector<TermId, 8> Seen;
  Seen.insert(Id);
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    const Term &Own = All[Seen[Next]];
    if (Test(Own))
      return true;
    llvm::ArrayRef<TermId> Chosen = inputsOf(Seen[Next]);
    Seen.insert(Chosen.begin(), Chosen.end());
    if (Own.Is == TermKind::Operation || Own.Is == TermKind::Stored ||
        Own.Is == TermKind::Part)
      Seen.insert(Own.Left);
    if (Own.Is == TermKind::Operation || Own.Number == AnyOffset)
      Seen.insert(Own.Right);
  }
  return false;
}

std::string Terms::spell(TermId Id, unsigned Depth) const {
  constexpr unsigned Deepest = 6;
  const Term &Own = All[Id];
  if (Depth == Deepest)
    return "...";
  auto Inner = [&](TermId Part) { return spell(Part, Depth + 1); };
  switch (Own.Is) {
  case TermKind::Lost:
    return "?";
  case TermKind::Parameter:
    return "arg" + std::to_string(Own.Number);
  case TermKind::Global:
    return "&" + facts::shortName(Own.Name).str();
  case TermKind::Contents:
    return Own.Name ? Inner(Own.Left) + "->" + facts::shortName(Own.Name).str()
                    : "*" + Inner(Own.Left);
  case TermKind::Part:
  case TermKind::Stored:
    return Inner(Own.Left);
  case TermKind::Unset:
    return "unset";
  case TermKind::Literal:
    return Own.Name ? Own.Name.str() : std::to_string(Own.Number);
  case TermKind::Rank:
    return "rank(" + Inner(Own.Left) + ")";
  case TermKind::Size:
    return "size(" + Inner(Own.Left) + ")";
  case TermKind::Operation:
    return llvm::formatv("({0} {1} {2})", Inner(Own.Left),
                         Own.Op == Operator::None ? "with" : spelling(Own.Op),
                         Inner(Own.Right));
  case TermKind::Choice:
    return "choice at b" + std::to_string(int32_t(Own.Block));
  case TermKind::Assigned:
    return "set in b" + std::to_string(Own.Block);
  default:
    return Own.Name.text().split('@').first.str() + "()";
  }
}

} // namespace mpilint::engine
