// The stages of the pipeline that follow linking: paths.

#include "checkers/config/SummaryStore.h"
#include "checkers/path/PathAnalysis.h"
#include "checkers/report/Tally.h"
#include "driver/Pipeline.h"

using namespace llvm;

namespace mpilint::driver {

static std::string planKey(const ownership::UnitPlan &Plan) {
  return formatv("{0}", toJSON(Plan));
}

/// Whether all that its paths can show is in a file that is not reported.
static bool asksOnlyOfItself(const facts::Unit &Unit,
                             const ownership::UnitPlan &Plan) {
  DenseSet<facts::Symbol> Own;
  for (const facts::Function &Each : Unit.Functions)
    if (Each.Where.File == Unit.File)
      Own.insert(Each.Id);
  return all_of(Plan.Questions, [&](const ownership::Question &Each) {
    return Own.contains(Each.Function);
  });
}

unsigned Pipeline::followPaths(report::Results &Into, Share Own) {
  std::vector<Revisit> Visits;
  size_t Asked = 0;
  for (const Linked::Inquiry &Each : Program->Inquiries) {
    size_t Index = Each.Unit;
    const Source &Input = *Program->Sources[Index];
    const ownership::UnitPlan &Plan = Each.Plan;
    if (Plan.Questions.empty() ||
        (!isReported(Input.File) &&
         asksOnlyOfItself(Program->Units[Index], Plan)) ||
        !Own.holds(Asked++))
      continue;
    const config::Configuration &Nearest = settingsOf(Input);
    Visits.push_back({indexOf(Input), planKey(Plan) + Nearest.key(),
                      [&Plan, &Nearest](auto &Context, auto &Macros) {
                        return path::analyzePaths(Context, Macros, Plan,
                                                  Nearest.Analysis);
                      },
                      /*TakesPrelude=*/true});
  }
  Parses Ran = Files.revisit("following paths in", Visits,
                             [&](size_t, report::Results Found) {
                               append_range(Into.Findings, Found.Findings);
                               append_range(Into.Verdicts, Found.Verdicts);
                             });
  Result.ParsedForPaths = Ran.Count;
  append_range(Result.Failures, Ran.Failures);
  return Visits.size();
}

std::string Pipeline::encodeSummaries() {
  Snapshot &Disk = Files.disk();
  std::vector<std::vector<config::Input>> Read;
  std::vector<config::Search> Searches;
  for (const Source *Input : Program->Sources) {
    const Manifest &Needs = Files[indexOf(*Input)]->Needs;
    Read.emplace_back();
    for (const std::string &Path :
         concat<const std::string>(Needs.Files, settingsOf(*Input).Files)) {
      const std::string &Real = Disk.realPathOf(Path);
      Read.back().push_back({Real, Disk.hashOf(Path)});
      if (Path == Real)
        continue;
      // A link on the way may come to lead elsewhere.
      SmallString<256> Spelled(Path);
      sys::path::remove_dots(Spelled, /*remove_dot_dot=*/true);
      if (Spelled != Real)
        Read.back().push_back({Path, Disk.hashOf(Path)});
    }
    Searches.push_back({Needs.Folders, Needs.Names,
                        Disk.listings().hashOf(Needs.Folders, Needs.Names)});
  }
  return config::encodeSummaries(Program->Units, Program->Plans, Read,
                                 Searches);
}

std::string Pipeline::analysisKey() {
  KeyBuilder Key;
  Key << "analysis" << (Extent == link::View::Whole ? "whole" : "partial");
  for (const auto &[Output, Linked] : Inputs.Links)
    Key << Output << join(Linked, StringRef("", 1));
  for (auto [Index, Input] : enumerate(Inputs.Sources)) {
    if (!Files[Index])
      continue;
    Key << Files[Index]->Key << Settings[Index]->key()
        << (isReported(Input.File) ? "reported" : "linked");
    for (StringRef Output : Input.Outputs)
      Key << Output;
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

} // namespace mpilint::driver
