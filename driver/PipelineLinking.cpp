// The stage of the pipeline that links the facts and analyses whole programs.

#include "checkers/config/Pooling.h"
#include "checkers/facts/Serialization.h"
#include "checkers/rules/Analysis.h"
#include "driver/Pipeline.h"
#include "driver/Progress.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace mpilint::driver {

static void addObjects(const Source &Input, size_t Unit,
                       std::vector<link::Object> &Objects) {
  std::vector<StringRef> Flags(Input.Arguments.begin(),
                               Input.Arguments.end() - 1);
  sort(Flags);
  for (const std::string &Output : Input.Outputs)
    Objects.push_back({Unit, Output, Flags});
  if (Input.Outputs.empty())
    Objects.push_back({Unit, Input.File + ".o", Flags});
}

const Linked &Pipeline::linked() {
  if (Program)
    return *Program;
  Progress Bar("linking", 1);
  constexpr size_t FilesPerLimit = 1000;
  Deadline Limit(Inputs.Workers.Seconds *
                     divideCeil(Inputs.Sources.size(), FilesPerLimit),
                 "linking");
  Program.emplace();
  // Flags often differ without changing what a file does.
  StringMap<size_t> ByFacts;
  std::vector<link::Object> Objects;
  for (auto [Index, Input] : enumerate(Inputs.Sources)) {
    if (!Files[Index])
      continue;
    std::string Facts = Files.factsKey(Index);
    if (!ByFacts.contains(Facts)) {
      Expected<facts::Unit> Unit = facts::deserialize(Files[Index]->Facts);
      if (!Unit) {
        Result.Failures.push_back({Input.File, toString(Unit.takeError())});
        Extent = link::View::Partial;
        continue;
      }
      if (!Input.Outputs.empty())
        Unit->Output = facts::Symbol(Input.Outputs.front());
      ByFacts[Facts] = Program->Units.size();
      Program->Units.push_back(std::move(*Unit));
      Program->Sources.push_back(&Input);
    }
    addObjects(Input, ByFacts[Facts], Objects);
  }
  analyseSets(link::separatePrograms(Program->Units, Objects, Inputs.Links));
  agreeOnPlans();
  return *Program;
}

std::string Pipeline::SetAnalysis::encoded() const {
  LinkedSet Record{Results};
  for (const Linked::Inquiry &Each : Inquiries)
    Record.Plans.push_back(
        {unsigned(Each.Unit), formatv("{0}", toJSON(Each.Plan))});
  return encode(Record);
}

std::optional<Pipeline::SetAnalysis>
Pipeline::SetAnalysis::decoded(StringRef Bytes) {
  std::optional<LinkedSet> Record = decode<LinkedSet>(Bytes);
  if (!Record)
    return std::nullopt;
  SetAnalysis Found{std::move(Record->Results)};
  for (const LinkedSet::Plan &Each : Record->Plans) {
    auto Plan = expectedToOptional(json::parse<ownership::UnitPlan>(Each.Json));
    if (!Plan)
      return std::nullopt;
    Found.Inquiries.push_back({Each.Position, std::move(*Plan)});
  }
  return Found;
}

std::string Pipeline::keyOf(const link::LinkSet &Set) {
  KeyBuilder Key;
  Key << "set"
      << (Set.LacksUsers || Extent != link::View::Whole ? "partial" : "whole");
  for (size_t Index : Set.Units.set_bits()) {
    const Source &Input = *Program->Sources[Index];
    Key << Files.factsKey(indexOf(Input)) << Program->Units[Index].Output.text()
        << (Set.Members[Index] ? "member" : "other") << settingsOf(Input).key();
  }
  return Key.key();
}

/// An edit has only the sets analysed again whose facts it changes.
void Pipeline::analyseSets(ArrayRef<link::LinkSet> Sets) {
  std::vector<std::string> Keys;
  std::vector<std::optional<SetAnalysis>> Found;
  std::vector<size_t> Missing;
  for (auto [Index, Set] : enumerate(Sets)) {
    Keys.push_back(keyOf(Set));
    Found.push_back(SetAnalysis::decoded(Saved.get(Keys.back()).value_or("")));
    if (!Found.back())
      Missing.push_back(Index);
  }
  // The largest go first, so that the workers finish together.
  stable_sort(Missing, [&](size_t A, size_t B) {
    return Sets[A].Units.count() > Sets[B].Units.count();
  });
  if (Missing.size() > 1 && Inputs.Workers.Count > 1)
    runInWorkers(
        Missing, {.Count = Inputs.Workers.Count},
        [&](size_t Index) { return analyseSet(Sets[Index]).encoded(); },
        [&](size_t Index, Answer Bytes) {
          // No set may be left out, so one that fails is tried again below.
          if (!Bytes)
            return consumeError(Bytes.takeError());
          Saved.put(Keys[Index], *Bytes);
          Found[Index] = SetAnalysis::decoded(*Bytes);
        });
  for (auto [Set, Key, Own] : zip_equal(Sets, Keys, Found)) {
    if (!Own) {
      Own = analyseSet(Set);
      Saved.put(Key, Own->encoded());
    }
    append_range(Program->Results.Findings, Own->Results.Findings);
    append_range(Program->Results.Verdicts, Own->Results.Verdicts);
    auto Units = to_vector(Set.Units.set_bits());
    for (Linked::Inquiry &Each : Own->Inquiries)
      Program->Inquiries.push_back({Units[Each.Unit], std::move(Each.Plan)});
  }
}

/// Each file takes what was found under its own settings.
Pipeline::SetAnalysis Pipeline::analyseSet(const link::LinkSet &Set) {
  std::vector<facts::Unit> Units;
  std::vector<const config::Configuration *> OfUnits;
  StringSet<> Spoken;
  for (size_t Index : Set.Units.set_bits()) {
    Units.push_back(std::move(Program->Units[Index]));
    OfUnits.push_back(&settingsOf(*Program->Sources[Index]));
    if (Set.Members[Index])
      for (const facts::Function &Each : Units.back().Functions)
        Spoken.insert(Each.Where.File.text());
  }
  // What stands in no function's file, such as an included fragment, stays.
  StringSet<> Unspoken;
  for (const facts::Unit &Facts : Units)
    for (const facts::Function &Each : Facts.Functions)
      if (!Spoken.contains(Each.Where.File.text()))
        Unspoken.insert(Each.Where.File.text());

  SetAnalysis Kept;
  config::Pools Pooled = config::poolSettings(Units, OfUnits);
  for (size_t Pool : seq(Pooled.Settings.size())) {
    auto IsOwn = [&](const report::Location &Where) {
      if (Unspoken.contains(Where.File))
        return false;
      if (Pooled.Settings.size() == 1)
        return true;
      auto Nearest = Configured.forFile(Where.File);
      auto Known = Pooled.ByKey.find(Nearest ? Nearest->key() : "?");
      consumeError(Nearest.takeError());
      return Known == Pooled.ByKey.end() || Known->second == Pool;
    };
    ownership::Analysis Found =
        rules::analyze(Units, Set.LacksUsers ? link::View::Partial : Extent,
                       Pooled.Settings[Pool]);
    for (auto [Position, Index, Nearest, Plan] :
         enumerate(Set.Units.set_bits(), OfUnits, Found.Plans))
      if (Set.Members[Index] && Pooled.ByKey[Nearest->key()] == Pool)
        Kept.Inquiries.push_back({Position, std::move(Plan)});
    for (report::Finding &Each : Found.Results.Findings)
      if (IsOwn(Each.Where))
        Kept.Results.Findings.push_back(std::move(Each));
    for (report::Verdict &Each : Found.Results.Verdicts)
      if (IsOwn(Each.Where))
        Kept.Results.Verdicts.push_back(std::move(Each));
  }
  for (auto [Index, Facts] : zip(Set.Units.set_bits(), Units))
    Program->Units[Index] = std::move(Facts);
  return Kept;
}

/// Whether the other plan tells another story of the callee, or none.
static bool disagrees(const Linked &Program, const Linked::Inquiry &Other,
                      facts::Symbol Callee, const link::CallEffects &Said) {
  if (const link::CallEffects *Own = Other.Plan.Callees.effectsOf(Callee))
    return *Own != Said;
  return !Other.Plan.Questions.empty() &&
         any_of(
             Program.Units[Other.Unit].Declarations,
             [&](const facts::Declaration &Each) { return Each.Id == Callee; });
}

/// An edit goes into every program that is built from the file, so the rewriter
/// must not rely on a callee that differs between them.
void Pipeline::agreeOnPlans() {
  std::set<std::pair<size_t, std::string>> Seen;
  std::vector<size_t> Counts(Program->Units.size());
  for (const Linked::Inquiry &Each : Program->Inquiries)
    ++Counts[Each.Unit];
  erase_if(Program->Inquiries, [&](const Linked::Inquiry &Each) {
    return Counts[Each.Unit] > 1 &&
           !Seen.emplace(Each.Unit, formatv("{0}", toJSON(Each.Plan))).second;
  });

  DenseMap<facts::Symbol, SmallVector<const Linked::Inquiry *, 1>> ByFile;
  for (const Linked::Inquiry &Each : Program->Inquiries)
    ByFile[Program->Units[Each.Unit].File].push_back(&Each);
  Program->Plans.resize(Program->Units.size());
  for (const Linked::Inquiry &Each : Program->Inquiries) {
    ownership::UnitPlan &Agreed = Program->Plans[Each.Unit];
    if (!Agreed.Questions.empty())
      continue;
    Agreed = Each.Plan;
    ArrayRef Others = ByFile[Program->Units[Each.Unit].File];
    if (Others.size() == 1)
      continue;
    Agreed.Callees = {};
    for (const auto &Entry : Each.Plan.Callees.all())
      if (none_of(Others, [&](const Linked::Inquiry *Other) {
            return disagrees(*Program, *Other, Entry.first, Entry.second);
          }))
        Agreed.Callees.add(Entry.first, Entry.second);
  }
}

} // namespace mpilint::driver
