#include "checkers/rules/hints/Wording.h"

#include "checkers/facts/Printing.h"

using namespace mpilint::facts;
using mpilint::model::KeyStatus;
using mpilint::report::Finding;
using mpilint::report::Note;

namespace mpilint::rules {
namespace {

/// How many functions to search for the call that should have had the info.
constexpr size_t NearbyFunctions = 64;

std::string calleeName(const StmtIn &At) {
  return At.In->calleeOf(*At.Step).str();
}

Finding findingAt(report::Rule Id, const Hint &Set, const HintPart &Part,
                  std::string Message) {
  Finding Found;
  Found.Id = Id;
  Found.Where = placeOf(Set, Part).location();
  Found.Function = Set.Chain[Part.SuppliedAt].In->Name.str();
  Found.Message = std::move(Message);
  if (Part.SuppliedAt + 1 < Set.Chain.size())
    Found.Notes.push_back(
        {Set.Chain.back().Step->Where.location(),
         calleeName(Set.Chain.back()) + " is called with it here"});
  return Found;
}

/// For a key that is one of a table's.
void noteEntry(const Hint &Set, Finding &Found) {
  const StmtIn &Supplier = Set.Chain[Set.Key.SuppliedAt];
  for (const Block &Part : Supplier.In->Blocks)
    for (const Stmt &Step : Part.Statements)
      if (const Expr &Stored = (*Supplier.In)[Step.Value];
          Stored.Kind == ExprKind::String && Stored.Name == Set.Key.Text &&
          (*Supplier.In)[Step.Target].Kind != ExprKind::Local &&
          Step.Where.Line != Supplier.Step->Where.Line)
        return Found.Notes.push_back(
            {Step.Where.location(), "the key is written here"});
}

void noteConsumers(const Hint &Set, Finding &Found) {
  for (const Consumption &Each : llvm::ArrayRef(Set.Consumers).take_front(3))
    Found.Notes.push_back({Each.At.Step->Where.location(),
                           "the info is given to " + calleeName(Each.At)});
}

/// The argument that takes hints, in a call of MPI or of another library.
struct HintArgument {
  ExprId Value = UnknownExpr;
  std::optional<model::InfoUse> Use;
  bool IsNull = false;
};

std::optional<HintArgument> hintArgumentOf(const Function &In, const Stmt &Call,
                                           const model::Call *Mpi) {
  for (auto [Index, Given] : llvm::enumerate(Call.Arguments)) {
    const Expr &Node = In[Given.Value];
    bool IsNull =
        Node.Kind == ExprKind::Constant &&
        Node.Name.text() ==
            llvm::StringRef(traitsOf(model::HandleKind::Info).NullConstant);
    if (!Mpi && IsNull)
      return HintArgument{Given.Value, std::nullopt, true};
    if (Mpi && Index < Mpi->Parameters.size() &&
        consumesHints(Mpi->Parameters[Index].Info))
      return HintArgument{Given.Value, Mpi->Parameters[Index].Info, IsNull};
  }
  return std::nullopt;
}

/// Lower is likelier to be the call that the hint was meant for.
using Likelihood = std::tuple<bool, bool, bool, uint32_t>;

Likelihood likelihoodOf(const Hint &Set, const StmtIn &Candidate,
                        const HintArgument &Given) {
  auto Entries = model::findInfoKey(Set.Key.Text.value_or(Symbol()).text());
  bool Mismatch = Given.Use && !Entries.empty() &&
                  llvm::none_of(Entries, [&](const model::InfoKey *Key) {
                    return appliesTo(*Key, *Given.Use);
                  });

  uint32_t Line = Candidate.Step->Where.Line;
  for (const StmtIn &Step : Set.Chain)
    if (uint32_t From = Step.Step->Where.Line; Step.In == Candidate.In)
      return {Mismatch, false, Line < From,
              Line < From ? From - Line : Line - From};
  return {Mismatch, true, false, !Given.IsNull};
}

} // namespace

model::HintContext HintWording::contextOf(const Hint &Set) const {
  model::HintContext Context;
  for (const Consumption &Each : Set.Consumers)
    Context.Consumers.push_back(Each.Use);
  Context.Library = model::readersOf(Settings.TargetLibrary);
  Context.UserKeys = Settings.InfoKeys;
  return Context;
}

bool HintWording::isRead(const Hint &Set) const {
  if (Set.ReadByProgram)
    return true;
  if (!Set.Key.Text || Set.Consumers.empty())
    return false;
  KeyStatus Status = judgeKey(Set.Key.Text->text(), contextOf(Set)).Status;
  return Status == KeyStatus::Read || Status == KeyStatus::VendorsOwn;
}

bool HintWording::isOwnKeyGivenAway(const Hint &Set) const {
  model::KeyJudgement Listed = judgeKey(Set.Key.Text->text(), contextOf(Set));
  return !Set.Consumers.empty() && Listed.Status == KeyStatus::Unknown &&
         Listed.Suggestion.empty();
}

std::optional<Note> HintWording::missedConsumer(const Hint &Set) const {
  llvm::SetVector<const Function *> Nearby;
  for (const StmtIn &Step : Set.Chain)
    Nearby.insert(Step.In);
  std::optional<std::pair<Likelihood, Note>> Best;
  for (size_t Next = 0; Next < std::min(Nearby.size(), NearbyFunctions); ++Next)
    for (const Function *In = Nearby[Next]; const Block &Part : In->Blocks)
      for (const Stmt &Call : Part.Statements) {
        if (Call.Kind != StmtKind::Call)
          continue;
        link::Targets Callees = Linked.targetsOf(*In, Call);
        Nearby.insert(Callees.Definitions.begin(), Callees.Definitions.end());
        auto Given = hintArgumentOf(*In, Call, Callees.Mpi);
        if (!Given)
          continue;
        Likelihood Rank = likelihoodOf(Set, {In, &Call}, *Given);
        if (Best && Best->first <= Rank)
          continue;
        std::string Name = Callees.Mpi ? calleeName({In, &Call}) : "this call";
        std::string Spelt = spellValue(*In, Given->Value);
        Best = {Rank,
                {Call.Where.location(),
                 Given->IsNull ? Name + " is given " + Spelt + " instead"
                               : Name + " is given '" + Spelt +
                                     "', which does not hold the key"}};
      }
  return Best ? std::optional(Best->second) : std::nullopt;
}

Finding HintWording::unreadKey(const Hint &Set,
                               const std::set<Symbol> &KeysRead) const {
  if (!Set.Key.Text) {
    Finding Found =
        findingAt(report::Rule::UnreadInfoKey, Set, Set.Key,
                  "the info keys that are set here have no effect: the info "
                  "reaches no call that takes hints afterwards");
    if (std::optional<Note> Missed = missedConsumer(Set))
      Found.Notes.push_back(*Missed);
    return Found;
  }
  std::string_view Key = Set.Key.Text->text();
  model::KeyJudgement Listed = judgeKey(Key, contextOf(Set));
  std::vector<std::string_view> OwnKeys;
  for (Symbol Own : KeysRead)
    if (!KeysRead.contains(*Set.Key.Text))
      OwnKeys.push_back(Own.text());
  std::string Subject = "info key " + model::quoteHint(Key);
  Finding Found =
      findingAt(report::Rule::UnreadInfoKey, Set, Set.Key, Listed.Message);
  noteEntry(Set, Found);
  auto Explain = [&](llvm::StringRef Case, const Stmt *At,
                     llvm::StringRef Why) {
    Found.Message = Subject + Case.str();
    Found.Notes.push_back({At->Where.location(), Why.str()});
  };

  std::string_view Own = model::nearestKey(Key, OwnKeys);
  if (Listed.Status == KeyStatus::Unknown && !Own.empty()) {
    Found.Message = "nothing reads " + Subject + "; did you mean " +
                    model::quoteHint(Own) + ", which the program reads?";
    return Found;
  }
  if (!Set.Consumers.empty()) {
    noteConsumers(Set, Found);
    return Found;
  }
  if (Set.Overwritten) {
    Explain(" is overwritten before any use", Set.Overwritten,
            "the key is set again here");
  } else if (Set.Deleted) {
    Explain(" is deleted before any use", Set.Deleted,
            "the key is deleted here");
  } else if (Set.EarlierUse) {
    Explain(" is set after the last use of the info", Set.EarlierUse,
            "this call has already read the info");
  } else {
    Found.Message = Subject + " has no effect: the info never reaches a call "
                              "that takes hints";
    if (std::optional<Note> Missed = missedConsumer(Set))
      Found.Notes.push_back(*Missed);
  }
  if (!Listed.Suggestion.empty())
    Found.Notes.push_back({Found.Where, "also, " + Listed.Message});
  return Found;
}

std::optional<Finding> HintWording::invalidValue(const Hint &Set) const {
  // A program that only reads a key itself decides what its values mean.
  if (!Set.Key.Text || !Set.Value.Text || Set.Ambiguous ||
      (Set.ReadByProgram && Set.Consumers.empty()))
    return std::nullopt;
  std::optional<std::string> Problem =
      judgeValue(Set.Key.Text->text(), Set.Value.Text->text(), contextOf(Set));
  if (!Problem)
    return std::nullopt;
  return findingAt(report::Rule::InvalidInfoValue, Set, Set.Value, *Problem);
}

std::optional<Finding> HintWording::invalidLength(const Hint &Set) const {
  // The limits are those of the mpi.h that the code is compiled with.
  model::Readers Library =
      model::readersOf(Settings.TargetLibrary.empty()
                           ? Linked.unitOf(*Set.Chain.back().In).Library.str()
                           : Settings.TargetLibrary);
  llvm::StringRef Key = Set.Key.Text.value_or(Symbol()).text();
  if (Set.Key.Text)
    if (auto Problem = model::judgeKeyLength(Key, Library))
      return findingAt(report::Rule::InvalidInfoValue, Set, Set.Key, *Problem);
  if (Set.Value.Text)
    if (auto Problem =
            model::judgeValueLength(Key, Set.Value.Text->text(), Library))
      return findingAt(report::Rule::InvalidInfoValue, Set, Set.Value,
                       *Problem);
  return std::nullopt;
}

} // namespace mpilint::rules
