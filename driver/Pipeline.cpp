#include "driver/Pipeline.h"

#include "checkers/config/SummaryStore.h"
#include "checkers/facts/Serialization.h"
#include "checkers/path/PathAnalysis.h"
#include "checkers/report/Tally.h"
#include "checkers/report/Text.h"
#include "driver/Progress.h"
#include "rewriter/Rewriter.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace mpilint::driver {

Pipeline::Pipeline(Project Given)
    : Inputs(std::move(Given)), Saved(Inputs.CacheFolder),
      Files(Inputs, Edited, Saved) {}

void Pipeline::overlay(const std::string &Path, std::string Contents) {
  Edited[Path] = std::move(Contents);
}

void Pipeline::dropOverlay(const std::string &Path) { Edited.erase(Path); }

size_t Pipeline::indexOf(const Source &Unit) const {
  return &Unit - Inputs.Sources.data();
}

const config::Configuration &Pipeline::settingsOf(const Source &Unit) const {
  return *Settings[indexOf(Unit)];
}

bool Pipeline::isReported(StringRef Path) {
  Expected<const config::Configuration &> Nearest = Configured.forFile(Path);
  if (!Nearest) {
    Result.Failures.push_back({"", toString(Nearest.takeError())});
    return Inputs.selects(Path);
  }
  return Inputs.selects(Path) && !Nearest->excludes(Path);
}

bool Pipeline::reads(const Source &Unit, StringRef RealPath) {
  const Lowered *Read = Files[indexOf(Unit)];
  return Read && any_of(Read->Needs.Files, [&](StringRef Each) {
           return Files.disk().realPathOf(Each) == RealPath;
         });
}

bool Pipeline::covers(StringRef RealPath) {
  return filesRead().contains(RealPath) && Inputs.selects(RealPath);
}

const StringSet<> &Pipeline::filesRead() {
  if (FilesRead)
    return *FilesRead;
  FilesRead.emplace();
  for (size_t Unit : seq(Inputs.Sources.size()))
    if (const Lowered *Read = Files[Unit])
      for (StringRef Each : Read->Needs.Files)
        FilesRead->insert(Files.disk().realPathOf(Each));
  return *FilesRead;
}

static bool hasStaticRule(const config::Configuration &Settings) {
  return any_of(report::allRules(), [&](const report::RuleTraits &Each) {
    return Each.Static && Settings.Analysis.enabled(Each.Id);
  });
}

Error Pipeline::configure() {
  Settings.clear();
  bool HasWork = Inputs.Sources.empty();
  for (const Source &Each : Inputs.Sources) {
    auto Nearest = Configured.forFile(Each.File);
    if (!Nearest)
      return Nearest.takeError();
    Settings.push_back(&*Nearest);
    HasWork |= hasStaticRule(*Nearest) && !Nearest->excludes(Each.File);
  }
  if (HasWork)
    return Error::success();
  return createStringError(
      "there is nothing to check: " + Settings.front()->Files.back() +
      " turns every rule off or excludes every file");
}

bool Pipeline::lower(ArrayRef<size_t> Wanted) {
  Result = {};
  Program.reset();
  FilesRead.reset();
  if (Error Problem = configure()) {
    Result.Failures.push_back({"", toString(std::move(Problem))});
    Files.lower({});
    return false;
  }
  Parses Ran = Files.lower(Wanted);
  Result.ParsedForFacts = Ran.Count;
  append_range(Ran.Failures, Inputs.Unusable);
  Extent = Ran.Failures.empty() && !Inputs.SkippedAccelerator
               ? program::View::Whole
               : program::View::Partial;
  for (Failure &Each : Ran.Failures) {
    auto Nearest = Configured.forFile(Each.File);
    if (Nearest && Nearest->excludes(Each.File)) {
      Result.Remarks.push_back(report::displayPath(Each.File) +
                               " is excluded and could not be read, so what "
                               "may depend on it is not reported");
      continue;
    }
    consumeError(Nearest.takeError());
    Result.Failures.push_back(std::move(Each));
  }
  if (Inputs.SkippedAccelerator)
    Result.Remarks.push_back("CUDA and HIP files are not read, so what may "
                             "depend on them is not reported");
  StringSet<> Distinct;
  for (size_t Unit : Wanted)
    if (Files[Unit])
      Distinct.insert(Inputs.Sources[Unit].File);
  Result.Files = Distinct.size();
  return true;
}

const Linked &Pipeline::linked() {
  if (Program)
    return *Program;
  Progress Bar("linking", 1);
  Program.emplace();
  // Flags often differ without changing what a file does.
  DenseSet<StringRef> Seen;
  for (auto [Index, Input] : enumerate(Inputs.Sources)) {
    if (!Files[Index] || !Seen.insert(Files[Index]->Facts).second)
      continue;
    Expected<facts::Unit> Unit = facts::deserialize(Files[Index]->Facts);
    if (!Unit) {
      Result.Failures.push_back({Input.File, toString(Unit.takeError())});
      Extent = program::View::Partial;
      continue;
    }
    if (!Input.Output.empty())
      Unit->Output = facts::Symbol(Input.Output);
    Program->Units.push_back(std::move(*Unit));
    Program->Sources.push_back(&Input);
  }
  analyseProgram();
  return *Program;
}

/// The whole program is analysed once for each way that its folders are
/// configured, and each file takes what was found under its own settings.
void Pipeline::analyseProgram() {
  std::map<std::string, std::vector<size_t>> Groups;
  for (auto [Index, Input] : enumerate(Program->Sources))
    Groups[settingsOf(*Input).key()].push_back(Index);
  Program->Plans.resize(Program->Units.size());
  for (const auto &[Key, Members] : Groups) {
    program::Analysis Found = program::analyze(
        Program->Units, Extent,
        settingsOf(*Program->Sources[Members.front()]).Analysis);
    for (size_t Index : Members)
      Program->Plans[Index] = std::move(Found.Plans[Index]);
    for (report::Finding &Each : Found.Results.Findings) {
      auto Nearest = Configured.forFile(Each.Where.File);
      if (!Nearest || Nearest->key() == Key || !Groups.contains(Nearest->key()))
        Program->Results.Findings.push_back(std::move(Each));
      consumeError(Nearest.takeError());
    }
    append_range(Program->Results.Verdicts, Found.Results.Verdicts);
  }
}

static std::string planKey(const program::UnitPlan &Plan) {
  return formatv("{0}", toJSON(Plan));
}

/// Whether all that its paths can show is in a file that is not reported.
static bool asksOnlyOfItself(const facts::Unit &Unit,
                             const program::UnitPlan &Plan) {
  DenseSet<facts::Symbol> Own;
  for (const facts::Function &Each : Unit.Functions)
    if (Each.Where.File == Unit.File)
      Own.insert(Each.Id);
  return all_of(Plan.Questions, [&](const program::Question &Each) {
    return Own.contains(Each.Function);
  });
}

void Pipeline::followPaths(report::Results &Into) {
  std::vector<Revisit> Visits;
  for (size_t Index : seq(Program->Units.size())) {
    const Source &Input = *Program->Sources[Index];
    const program::UnitPlan &Plan = Program->Plans[Index];
    if (Plan.Questions.empty() ||
        (!isReported(Input.File) &&
         asksOnlyOfItself(Program->Units[Index], Plan)))
      continue;
    const config::Configuration &Nearest = settingsOf(Input);
    Visits.push_back({indexOf(Input), planKey(Plan) + Nearest.key(),
                      [&Plan, &Nearest](auto &Context, auto &Macros) {
                        return path::analyzePaths(Context, Macros, Plan,
                                                  Nearest.Analysis);
                      }});
  }
  Parses Ran = Files.revisit("following paths in", Visits,
                             [&](size_t, report::Results Found) {
                               append_range(Into.Findings, Found.Findings);
                               append_range(Into.Verdicts, Found.Verdicts);
                             });
  Result.ParsedForPaths = Ran.Count;
  append_range(Result.Failures, Ran.Failures);
}

std::string Pipeline::encodeSummaries() {
  Snapshot &Disk = Files.disk();
  std::vector<std::vector<config::Input>> Read;
  for (const Source *Input : Program->Sources) {
    Read.emplace_back();
    for (const std::string &Path : concat<const std::string>(
             Files[indexOf(*Input)]->Needs.Files, settingsOf(*Input).Files))
      Read.back().push_back({Disk.realPathOf(Path), Disk.hashOf(Path)});
  }
  return config::encodeSummaries(Program->Units, Program->Plans, Read);
}

std::string Pipeline::analysisKey() {
  KeyBuilder Key;
  Key << "analysis" << (Extent == program::View::Whole ? "whole" : "partial");
  for (auto [Index, Input] : enumerate(Inputs.Sources)) {
    if (!Files[Index])
      continue;
    Key << Files[Index]->Key << Input.Output << Settings[Index]->key()
        << (isReported(Input.File) ? "reported" : "linked");
    for (StringRef Path : Settings[Index]->Files)
      Key << Files.disk().hashOf(Path);
  }
  return Key.key();
}

Analysed Pipeline::analyse() {
  std::string Key = analysisKey();
  if (auto Known = decode<Analysed>(Saved.get(Key).value_or("")))
    return std::move(*Known);
  size_t FailuresBefore = Result.Failures.size();
  Analysed Fresh{linked().Results};
  followPaths(Fresh.Results);
  report::sortAndMerge(Fresh.Results.Findings);
  report::mergeVerdicts(Fresh.Results);
  if (!Inputs.CacheFolder.empty() && Program->Units.size() > 1)
    Fresh.Summaries = encodeSummaries();
  if (Result.Failures.size() == FailuresBefore)
    Saved.put(Key, encode(Fresh));
  return Fresh;
}

void Pipeline::keepWanted() {
  erase_if(Result.Results.Findings, [&](const report::Finding &Each) {
    if (!isReported(Each.Where.File))
      return true;
    auto Nearest = Configured.forFile(Each.Where.File);
    bool Unwanted = Nearest && !config::isWanted(Each, *Nearest);
    consumeError(Nearest.takeError());
    return Unwanted;
  });
  erase_if(Result.Results.Verdicts, [&](const report::Verdict &Each) {
    return !isReported(Each.Where.File);
  });
  handleAllErrors(config::dropNoLint(Result.Results.Findings, Edited),
                  [&](const ErrorInfoBase &Mistake) {
                    Result.Failures.push_back({"", Mistake.message()});
                  });
}

/// Paths that select nothing must not pass for clean ones.
void Pipeline::checkSelection() {
  if (Inputs.Selection.empty() || !Result.Failures.empty() ||
      any_of(filesRead().keys(),
             [&](StringRef Path) { return Inputs.selects(Path); }))
    return;
  Result.Failures.push_back(
      {Inputs.Selection.front(),
       "nothing in the compilation database compiles or includes it"});
}

void Pipeline::attachFixes(report::Safety Limit) {
  std::vector<report::Finding> &Findings = Result.Results.Findings;
  std::map<size_t, std::vector<size_t>> ByUnit;
  for (auto [Index, Each] : enumerate(Findings)) {
    if (!Each.Leaked)
      continue;
    const std::string &File = Each.Where.File;
    ArrayRef Sources = linked().Sources;
    auto Home =
        find_if(Sources, [&](auto *Unit) { return Unit->File == File; });
    if (Home == Sources.end())
      Home = find_if(Sources, [&](auto *Unit) { return reads(*Unit, File); });
    if (Home != Sources.end())
      ByUnit[Home - Sources.begin()].push_back(Index);
  }

  std::vector<Revisit> Visits;
  std::vector<ArrayRef<size_t>> Asked;
  for (const auto &[Unit, Indices] : ByUnit) {
    report::Results Own;
    for (size_t Index : Indices)
      Own.Findings.push_back(Findings[Index]);
    const program::UnitPlan &Plan = Program->Plans[Unit];
    std::string Key = utostr(unsigned(Limit)) + planKey(Plan) + encode(Own);
    Visits.push_back({indexOf(*Program->Sources[Unit]), Key,
                      [&Plan, Limit, Own](auto &Context, auto &Macros) mutable {
                        rewriter::attachFixes(Context, Macros, Plan, Limit,
                                              Own.Findings);
                        return Own;
                      }});
    Asked.push_back(Indices);
  }
  Parses Ran = Files.revisit(
      "finding fixes in", Visits, [&](size_t Visit, report::Results Mended) {
        for (auto [Index, Each] : zip(Asked[Visit], Mended.Findings))
          Findings[Index] = std::move(Each);
      });
  append_range(Result.Failures, Ran.Failures);
}

static StringRef commonFolder(ArrayRef<Source> Sorted) {
  StringRef Folder = sys::path::parent_path(Sorted.front().File);
  while (!isUnder(Sorted.back().File, Folder))
    Folder = sys::path::parent_path(Folder);
  return Folder;
}

Outcome Pipeline::finish() {
  Saved.prune();
  auto Order = [](const Failure &Each) {
    return std::tie(Each.File, Each.Message);
  };
  sort(Result.Failures, [&](auto &A, auto &B) { return Order(A) < Order(B); });
  Result.Failures.erase(
      unique(Result.Failures,
             [&](auto &A, auto &B) { return Order(A) == Order(B); }),
      Result.Failures.end());
  sort(Result.Remarks);
  return Result;
}

Outcome Pipeline::run(std::optional<report::Safety> FixesUpTo) {
  if (!lower(to_vector(seq(Inputs.Sources.size()))))
    return finish();
  Analysed Found = analyse();
  if (!Found.Summaries.empty())
    Saved.publishSummaries(commonFolder(Inputs.Sources), Found.Summaries);
  Result.Results = std::move(Found.Results);
  keepWanted();
  checkSelection();
  if (FixesUpTo)
    attachFixes(*FixesUpTo);
  if (!Saved.problem().empty())
    Result.Remarks.push_back(Saved.problem() +
                             "; choose another with --cache-dir");
  return finish();
}

Outcome Pipeline::runShard(unsigned First, unsigned Count) {
  std::vector<size_t> Share;
  for (size_t Unit = First; Unit < Inputs.Sources.size(); Unit += Count)
    Share.push_back(Unit);
  lower(Share);
  if (!Saved.problem().empty())
    Result.Failures.push_back({"", Saved.problem()});
  return finish();
}

void printFailures(ArrayRef<Failure> Failures) {
  outs().flush();
  for (const Failure &Each : Failures)
    fail((Each.File.empty() ? "" : report::displayPath(Each.File) + ": ") +
         Each.Message);
}

void printRemarks(ArrayRef<std::string> Remarks) {
  for (const std::string &Each : Remarks)
    WithColor::note(errs(), "mpilint") << Each << '\n';
}

bool printProblems(const Outcome &Result) {
  printRemarks(Result.Remarks);
  printFailures(Result.Failures);
  return !Result.Failures.empty();
}

} // namespace mpilint::driver
