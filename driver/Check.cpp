// mpilint check

#include "checkers/report/Tally.h"
#include "driver/FixFinder.h"
#include "driver/Output.h"
#include "driver/Publishing.h"

#include "llvm/Support/BuryPointer.h"

using namespace llvm;

namespace mpilint::driver {

namespace {
enum class Statistics : uint8_t { None, Counts, Undecided, All };
} // namespace

static ExitStatus fillShard(Project Inputs, StringRef Shard, Stage Wanted) {
  auto [Left, Right] = Shard.split('/');
  unsigned Number = 0, Count = 0;
  if (Left.getAsInteger(10, Number) || Right.getAsInteger(10, Count) ||
      Number < 1 || Number > Count)
    return fail("--shard takes K/N, with K from 1 to N, not '" + Shard + "'");
  if (Inputs.CacheFolder.empty())
    return fail("--shard fills the cache, so it needs one; give --cache-dir");
  CheckResult Result =
      Pipeline(std::move(Inputs)).runShard({Number - 1, Count}, Wanted);
  bool Incomplete = printProblems(Result);
  errs() << "mpilint: shard " << Shard << " cached "
         << (Wanted == Stage::Paths ? "the paths of " : "")
         << counted(Result.Files, "file")
         << "; run without --shard for the findings\n";
  return Incomplete ? Failed : Clean;
}

static void printStatistics(const CheckResult &Result, Statistics Wanted) {
  using report::Listing;
  report::printTally(Result.Results.Verdicts,
                     Wanted == Statistics::All         ? Listing::All
                     : Wanted == Statistics::Undecided ? Listing::Undecided
                                                       : Listing::None,
                     errs());
  errs() << "parsed: " << Result.ParsedForFacts << " for facts, "
         << Result.ParsedForPaths << " for paths\n";
  if (Result.ParsedWithPrelude)
    errs() << "shared standard headers: " << Result.ParsedWithPrelude
           << " of those for facts\n";
}

static ExitStatus check(CommandLine &Line) {
  InputOptions Inputs(Line);
  OutputOptions Output(Line);
  cl::opt<std::string> Shard(
      "shard", cl::value_desc("K/N"),
      cl::desc("Only put the K-th of N shares of the files in the cache"),
      cl::sub(Line.Options));
  cl::opt<Stage> ShardStage(
      "stage", cl::desc("What --shard puts in the cache"),
      cl::values(
          clEnumValN(Stage::Facts, "facts", "what the files hold (default)"),
          clEnumValN(Stage::Paths, "paths",
                     "what their paths show, once all facts are there")),
      cl::sub(Line.Options));
  cl::opt<Statistics> Counting(
      "statistics", cl::ValueOptional,
      cl::desc("Count what was proved, reported and left undecided"),
      cl::values(clEnumValN(Statistics::Counts, "", ""),
                 clEnumValN(Statistics::Undecided, "list",
                            "also list the undecided sites"),
                 clEnumValN(Statistics::All, "all", "also list every site")),
      cl::sub(Line.Options));
  if (!Line.parse())
    return Failed;
  if (Error Problem = Output.prepare())
    return fail(std::move(Problem));
  if (ShardStage.getNumOccurrences() && !Shard.getNumOccurrences())
    return fail("--stage needs --shard=K/N");
  Expected<Project> Loaded = Inputs.load();
  if (!Loaded)
    return fail(Loaded.takeError());
  if (Shard.getNumOccurrences())
    return fillShard(std::move(*Loaded), Shard, ShardStage);

  unsigned Skipped = Loaded->SkippedFiles.size();
  Publisher Editors(*Loaded);
  // Never freed: that takes time, and the process is about to end.
  Pipeline &Stages = *new Pipeline(std::move(*Loaded));
  BuryPointer(&Stages);
  CheckResult Result = Stages.run();
  Editors.publish(Stages.summaries());
  if (Output.showsFixes())
    append_range(Result.Failures, FixFinder(Stages, report::Safety::Safe)
                                      .mendLocals(Result.Results.Findings));
  printRemarks(Result.Remarks);
  if (Counting != Statistics::None)
    printStatistics(Result, Counting);
  std::string Scope = " in " + counted(Result.Files, "file");
  if (Skipped)
    Scope += "; skipped " + counted(Skipped, "file") + " in other languages";
  return Output.deliver(
      {.Findings = std::move(Result.Results.Findings),
       .Failures = std::move(Result.Failures),
       .Covered = report::countVerdicts(Result.Results.Verdicts),
       .Verdicts = std::move(Result.Results.Verdicts)},
      Scope, [&](StringRef Path) { return Stages.covers(Path); });
}

static Subcommand Check("check", "find the defects of a whole program", R"(
EXAMPLES:
  mpilint check -p build                 every file in build/compile_commands.json
  mpilint check -p build src/io          link them all, report only src/io
  mpilint check main.c halo.c            one program, with mpicc's flags
  mpilint check app.c -- -I/opt/mpi/include -DUSE_MPI
  mpilint check -p build --format=sarif > mpilint.sarif
  mpilint check -p build --format=html > mpilint.html
  mpilint check -p build --fail-on=high
  mpilint check -p build --write-baseline=mpilint-baseline.json
  mpilint check -p build --baseline=mpilint-baseline.json

EXIT STATUS: 0 clean, 1 findings, 2 the job could not be done in full.
)",
                        check);

} // namespace mpilint::driver
