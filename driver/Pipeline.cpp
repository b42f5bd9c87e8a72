#include "driver/Pipeline.h"

#include "checkers/facts/lower/Lowering.h"
#include "checkers/path/PathAnalysis.h"
#include "rewriter/Rewriter.h"

using namespace llvm;

namespace mpilint::driver {

void Pipeline::overlay(const std::string &Path, std::string Contents) {
  Edited[Path] = std::move(Contents);
}

void Pipeline::dropOverlay(const std::string &Path) { Edited.erase(Path); }

Outcome Pipeline::run(std::optional<report::Safety> FixesUpTo) {
  Outcome Result;
  std::vector<facts::Unit> Units;
  std::vector<const Source *> Parsed;
  for (const Source &Each : Inputs.Sources)
    if (Error Problem = parse(Each, Edited, [&](auto &Context, auto &) {
          Units.push_back(facts::lowerUnit(Context));
          Parsed.push_back(&Each);
        }))
      Result.Failures.push_back({Each.File, toString(std::move(Problem))});

  program::Options Settings;
  program::Analysis Linked = program::analyze(
      Units,
      Result.Failures.empty() ? program::View::Whole : program::View::Partial,
      Settings);
  Result.Results = std::move(Linked.Results);
  auto &Findings = Result.Results.Findings;
  for (auto [Each, Plan] : zip(Parsed, Linked.Plans))
    if (!Plan.Questions.empty())
      cantFail(parse(*Each, Edited, [&](auto &Context, auto &Macros) {
        append_range(
            Findings,
            path::analyzePaths(Context, Macros, Plan, Settings).Findings);
      }));
  report::sortAndMerge(Findings);
  if (FixesUpTo && !Findings.empty())
    for (auto [Each, Plan] : zip(Parsed, Linked.Plans))
      cantFail(parse(*Each, Edited, [&](auto &Context, auto &Macros) {
        rewriter::attachFixes(Context, Macros, Plan, *FixesUpTo, Findings);
      }));
  return Result;
}

void printFailures(ArrayRef<Failure> Failures) {
  for (const Failure &Each : Failures)
    fail(Each.File + ": " + Each.Message);
}

} // namespace mpilint::driver
