#include "rewriter/proof/Guard.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

/// A longer test reads worse than the condition that chose the value.
constexpr size_t MaxExcluded = 2;

std::optional<bool> answer(const Visit &Path, TermId Id, int64_t Value) {
  auto Found = Path.Known.find(Id);
  return Found == Path.Known.end() ? std::nullopt : Found->second.equals(Value);
}

/// A condition that holds in all of Owning and in none of Excluded. Others
/// keeps those that it does not rule out.
std::string separate(ArrayRef<const Visit *> Owning,
                     ArrayRef<const Visit *> Excluded,
                     std::vector<const Visit *> &Others, Gap Room,
                     const Conditions &Terms) {
  for (const auto &Entry : Owning.front()->Known)
    for (int64_t Value : {int64_t(0), Entry.second.Value}) {
      std::optional<bool> Equal = Entry.second.equals(Value);
      auto Agrees = [&](const Visit *Path) {
        return answer(*Path, Entry.first, Value) == Equal;
      };
      auto Refutes = [&](const Visit *Path) {
        return answer(*Path, Entry.first, Value) == !*Equal;
      };
      if (!Equal || !llvm::all_of(Owning, Agrees) ||
          !llvm::all_of(Excluded, Refutes))
        continue;
      std::string Text = Terms.spell(Entry.first, Value, *Equal, Room);
      if (Text.empty())
        continue;
      std::erase_if(Others, Refutes);
      return Text;
    }
  return {};
}

} // namespace

std::optional<unsigned> initializerOffset(const VarDecl &Variable,
                                          UnitView &Unit) {
  SourceLocation Name = Variable.getLocation();
  if (Variable.hasInit() || !Name.isFileID() ||
      !Variable.getType()->isScalarType())
    return std::nullopt;
  const SourceFile &File = Unit.fileOf(Name);
  unsigned End = File.codeFrom(Unit.offsetOf(Name))->End;
  tok::TokenKind Next = File.codeFrom(End)->Kind;
  return Next == tok::comma || Next == tok::semi ? std::optional(End)
                                                 : std::nullopt;
}

std::optional<Guard> guardAt(NodeId At, std::optional<Gap> Room,
                             const Trace &States, const LeakedPlace &Handle,
                             const FlowGraph &Flow, const Conditions &Terms) {
  Guard Result;
  const VarDecl &Root = *Handle.Owner.Root;
  std::vector<const Visit *> Owning, Others, Unnamed;
  llvm::DenseSet<const model::Constant *> Named;
  for (VisitId Id : States.visitsAt(At)) {
    const State &Now = States[Id].Now;
    (Now.owned() ? Owning : Others).push_back(&States[Id]);
    if (Now.MayBeNull)
      Result.Excluded.insert(nullOf(Handle.Kind));
    if (Now.MayBePredefined) {
      auto Predefined = predefinedResults(Handle.Kind, Now.Named);
      if (!Predefined)
        return std::nullopt;
      Result.Excluded.insert(Predefined->begin(), Predefined->end());
    }
    bool Initializable =
        Now.Is == Holds::Unset &&
        (!Handle.Owner.Steps.empty() ||
         (initializerOffset(Root, Flow.Unit) && !Flow.isBypassed(Root)));
    if (Now.Is == Holds::Constant && !Handle.Elements)
      Named.insert(Now.Named);
    else if (!Now.owned() && !Initializable)
      Unnamed.push_back(&States[Id]);
  }
  Result.Mixed = !Others.empty();

  if (Room && !Owning.empty() &&
      (!Unnamed.empty() || Named.size() > MaxExcluded)) {
    std::string Text =
        separate(Owning, std::vector(Others), Others, *Room, Terms);
    // The rest may not be able to evaluate it, so their test goes first.
    if (Text.empty() && !Unnamed.empty()) {
      Text = separate(Owning, Unnamed, Others, *Room, Terms);
      Result.ValueFirst = true;
    }
    if (!Text.empty()) {
      Result.Conditions.push_back(Text);
      Unnamed.clear();
    }
  }
  if (!Unnamed.empty())
    return std::nullopt;
  for (const Visit *Path : Others) {
    bool Unset = Path->Now.Is == Holds::Unset;
    Result.NeedsInitializer |= Unset;
    Result.Excluded.insert(Unset ? nullOf(Handle.Kind) : Path->Now.Named);
  }
  return Result;
}

} // namespace mpilint::rewriter
