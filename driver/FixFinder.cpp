#include "driver/FixFinder.h"

#include "checkers/report/Text.h"
#include "driver/Progress.h"
#include "rewriter/Rewriter.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;
using mpilint::report::Finding;

namespace mpilint::driver {

static FunctionName functionOf(const Finding &Found) {
  return {Found.Where.File, Found.Function};
}

static std::string unfinishedIn(StringRef File) {
  return "the search for a fix did not finish in '" +
         report::displayPath(File) + "'";
}

FixFinder::FixFinder(Pipeline &Stages, report::Safety Limit)
    : Stages(Stages), Limit(Limit) {
  KeyBuilder Key;
  for (size_t Unit : seq(Stages.inputs().Sources.size()))
    if (const Lowered *Read = Stages.units()[Unit])
      Key << Read->Key;
  ProgramKey = Key.key();
}

std::set<StringRef> FixFinder::filesOf(size_t Unit) {
  Units &Parsed = Stages.units();
  std::set<StringRef> Files;
  for (StringRef Path :
       Parsed[Stages.indexOf(*Stages.linked().Sources[Unit])]->Needs.Files)
    Files.insert(Parsed.disk().realPathOf(Path));
  return Files;
}

rewriter::WholeProgram FixFinder::wholeProgram() {
  return {Stages.linked().Units, [this](size_t Unit, AstReader Read) {
            return Stages.units().reread(
                Stages.indexOf(*Stages.linked().Sources[Unit]), Read);
          }};
}

/// A function's text serves every unit that compiles it, so each has a say.
FixFinder::Questions FixFinder::assign(ArrayRef<Finding> Findings) {
  std::map<FunctionName, std::vector<size_t>> Leaks;
  for (auto [Index, Each] : enumerate(Findings))
    if (Each.Leaked)
      Leaks[functionOf(Each)].push_back(Index);
  Questions Asked;
  Homes.clear();
  if (Leaks.empty())
    return Asked;

  ArrayRef Linked = Stages.linked().Units;
  for (auto [Unit, Facts] : enumerate(Linked))
    for (const facts::Function &Each : Facts.Functions)
      if (FunctionName Name(Each.Where.File.str(), Each.Name.str());
          Leaks.contains(Name))
        Homes[Name].insert(Unit);
  std::map<StringRef, std::set<size_t>> Readers;
  if (Homes.size() < Leaks.size())
    for (size_t Unit : seq(Linked.size()))
      for (StringRef File : filesOf(Unit))
        Readers[File].insert(Unit);
  for (const auto &[Name, Indices] : Leaks)
    for (size_t Unit : Homes.contains(Name) ? Homes[Name] : Readers[Name.first])
      append_range(Asked[Unit], Indices);
  for (std::vector<size_t> &Indices : make_second_range(Asked))
    sort(Indices);
  return Asked;
}

Revisit FixFinder::visitOf(size_t Unit, report::Results Asked) {
  const ownership::UnitPlan &Plan = Stages.linked().Plans[Unit];
  KeyBuilder Key;
  Key << ProgramKey << utostr(unsigned(Limit))
      << formatv("{0}", toJSON(Plan)).str() << encode(Asked);
  // Inserted text follows the nearest style file.
  std::set<StringRef> Folders;
  for (const Finding &Each : Asked.Findings)
    for (StringRef Folder = sys::path::parent_path(Each.Where.File);
         !Folder.empty() && Folders.insert(Folder).second;
         Folder = sys::path::parent_path(Folder))
      for (StringRef Name : {"/.clang-format", "/_clang-format"})
        Key << Stages.units().disk().hashOf((Folder + Name).str());
  return {Stages.indexOf(*Stages.linked().Sources[Unit]), Key.key(),
          [this, &Plan, Asked = std::move(Asked)](auto &Context,
                                                  auto &Macros) mutable {
            rewriter::attachFixes(Context, Macros, Plan, wholeProgram(), Limit,
                                  Asked.Findings);
            return Asked;
          }};
}

static bool isAnswered(const Finding &Found) {
  return Found.Repair || !Found.WhyNotFixed.empty();
}

/// Why two units' answers for one leak rule its fix out. Empty if they agree.
static std::string disagreement(const Finding &One, const Finding &Other) {
  if (One.Repair && Other.Repair ? One.Repair->Edits == Other.Repair->Edits
                                 : !One.Repair && !Other.Repair)
    return "";
  const std::string &Why = (One.Repair ? Other : One).WhyNotFixed;
  return Why.empty()
             ? "the files that compile this function need different fixes"
             : Why;
}

std::vector<Failure> FixFinder::mendLocals(std::vector<Finding> &Findings) {
  Questions Asked = assign(Findings);
  std::vector<Revisit> Visits;
  std::vector<size_t> Visited;
  for (const auto &[Unit, Indices] : Asked) {
    report::Results Own;
    for (size_t Index : Indices)
      Own.Findings.push_back(Findings[Index]);
    Visits.push_back(visitOf(Unit, std::move(Own)));
    Visited.push_back(Unit);
  }

  // By function, since one finding there may carry another's edits.
  std::map<FunctionName, std::string> Vetoes;
  DenseSet<size_t> Heard;
  auto Collect = [&](size_t Visit, report::Results Mended) {
    std::vector<size_t> Indices =
        std::move(Asked.extract(Visited[Visit]).mapped());
    for (auto [Index, Answer] : zip_equal(Indices, Mended.Findings)) {
      // A unit that only reads the file may not compile the function.
      if (!isAnswered(Answer) && !Homes.contains(functionOf(Answer)))
        continue;
      if (!Heard.insert(Index).second)
        if (std::string Why = disagreement(Findings[Index], Answer);
            !Why.empty())
          Vetoes.emplace(functionOf(Answer), Why);
      if (!isAnswered(Findings[Index]))
        Findings[Index] = std::move(Answer);
    }
  };
  Parses Ran = Stages.units().revisit("finding fixes in", Visits, Collect);
  for (const auto &[Unit, Unanswered] : Asked)
    for (size_t Index : Unanswered)
      Vetoes.emplace(functionOf(Findings[Index]),
                     unfinishedIn(Stages.linked().Sources[Unit]->File));
  for (Finding &Each : Findings)
    if (auto Veto = Vetoes.find(functionOf(Each));
        Veto != Vetoes.end() && Each.Leaked &&
        (Each.Repair || Each.WhyNotFixed.empty())) {
      Each.Repair.reset();
      Each.WhyNotFixed = Veto->second;
    }
  return std::move(Ran.Failures);
}

/// Whether a unit that reads these files may hold the place for the free.
static bool mayFree(const Finding &Found, const std::set<StringRef> &Files) {
  const report::Leak &Leaked = *Found.Leaked;
  return !Found.Repair && !Leaked.Owner.empty() &&
         (Leaked.Place == report::Home::Global ||
          Files.contains(Found.Where.File) ||
          Files.contains(Leaked.TeardownAt.File));
}

std::vector<Failure> FixFinder::mendOwners(std::vector<Finding> &Findings) {
  if (all_of(Findings,
             [](const Finding &Each) { return Each.Leaked->Owner.empty(); }))
    return {};
  rewriter::Inventory Owners(Stages.linked().Units);
  for (const Finding &Each : Findings)
    if (!Each.Leaked->Owner.empty())
      Owners.watch(*Each.Leaked);

  // The survey cannot leave its process, so one worker takes each unit twice:
  // to add it to the survey, and then to mend it.
  const Linked &Program = Stages.linked();
  size_t Count = Program.Units.size(), Steps = 2 * Count;
  Progress Bar("finding fixes for owners in", Steps);
  auto Work = [&](size_t Step) -> Answer {
    size_t Unit = Step % Count;
    bool Surveys = Step < Count;
    auto Read = [&](clang::ASTContext &Context, clang::Preprocessor &Macros) {
      if (Surveys)
        rewriter::surveyUnit(Context, Macros, Program.Plans[Unit],
                             wholeProgram(), Owners);
      else
        rewriter::attachFixes(Context, Macros, Program.Plans[Unit],
                              wholeProgram(), Limit, Findings, &Owners);
    };
    if (Surveys || any_of(Findings, [Files = filesOf(Unit)](auto &Each) {
          return mayFree(Each, Files);
        }))
      if (Error Problem = Stages.units().reread(
              Stages.indexOf(*Program.Sources[Unit]), Read))
        return Problem;
    return Step + 1 < Steps ? "" : encode(report::Results{Findings});
  };
  std::vector<Failure> Failures;
  auto Done = [&](size_t Step, Answer Bytes) {
    const std::string &File = Program.Sources[Step % Count]->File;
    Bar.finished(File);
    if (!Bytes)
      Failures.push_back({File, toString(Bytes.takeError())});
    else if (Step + 1 == Steps)
      Findings = decode<report::Results>(*Bytes).value().Findings;
  };
  runInTurn(Steps, Stages.inputs().Workers, Work, Done);
  for (Finding &Each : Findings)
    if (!Failures.empty() && !Each.Leaked->Owner.empty())
      Each.WhyNotFixed = unfinishedIn(Failures.front().File);
  return Failures;
}

} // namespace mpilint::driver
