// mpilint check

#include "checkers/report/Text.h"
#include "driver/Pipeline.h"

using namespace llvm;

namespace mpilint::driver {

static ExitStatus check(CommandLine &Line) {
  InputOptions Inputs(Line);
  if (!Line.parse())
    return Failed;
  Expected<Project> Loaded = Inputs.load();
  if (!Loaded)
    return fail(Loaded.takeError());
  Outcome Result = Pipeline(std::move(*Loaded)).run();
  for (const report::Finding &Each : Result.Results.Findings)
    report::printText(Each, outs());
  printFailures(Result.Failures);
  if (!Result.Failures.empty())
    return Failed;
  return Result.Results.Findings.empty() ? Clean : FoundDefects;
}

static Subcommand Check("check", "analyse a whole program", "", check);

} // namespace mpilint::driver
