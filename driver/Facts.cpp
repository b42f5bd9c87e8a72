// mpilint facts

#include "checkers/facts/Printing.h"
#include "checkers/facts/lower/Lowering.h"
#include "checkers/rules/Analysis.h"
#include "driver/Pipeline.h"

using namespace llvm;

namespace mpilint::driver {

static ExitStatus printFacts(CommandLine &Line) {
  InputOptions Inputs(Line);
  cl::opt<bool> Traces(
      "traces",
      cl::desc("Print the values that reach each MPI call, and the summaries"),
      cl::sub(Line.Options));
  if (!Line.parse())
    return Failed;
  Expected<Project> Loaded = Inputs.load();
  if (!Loaded)
    return fail(Loaded.takeError());
  std::vector<Failure> Failures = Loaded->Unusable;
  std::vector<facts::Unit> Units;
  auto Print = [&](clang::ASTContext &Context, clang::Preprocessor &) {
    if (Traces)
      Units.push_back(facts::lowerUnit(Context));
    else
      facts::print(facts::lowerUnit(Context), outs());
  };
  for (const Source &Each : Loaded->Sources)
    if (Loaded->selects(Each.File))
      if (Error Problem = parse(Each, {}, Print))
        Failures.push_back({Each.File, toString(std::move(Problem))});
  rules::printTraces(Units, outs());
  printFailures(Failures);
  return Failures.empty() ? Clean : Failed;
}

static Subcommand Facts("facts", "print what the analyses see of a file", R"(
EXAMPLES:
  mpilint facts halo.c
  mpilint facts --traces main.c halo.c
  mpilint facts -p build src/halo.c

The output is for bug reports, and changes between releases.
)",
                        printFacts);

} // namespace mpilint::driver
