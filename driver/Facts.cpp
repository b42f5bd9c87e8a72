// mpilint facts

#include "checkers/facts/Printing.h"
#include "checkers/facts/lower/Lowering.h"
#include "driver/Pipeline.h"

using namespace llvm;

namespace mpilint::driver {

static ExitStatus printFacts(CommandLine &Line) {
  InputOptions Inputs(Line);
  if (!Line.parse())
    return Failed;
  Expected<Project> Loaded = Inputs.load();
  if (!Loaded)
    return fail(Loaded.takeError());
  ExitStatus Status = Clean;
  for (const Source &Each : Loaded->Sources)
    if (Error Problem = parse(Each, {}, [](auto &Context, auto &) {
          facts::print(facts::lowerUnit(Context), outs());
        }))
      Status = fail(Each.File + ": " + toString(std::move(Problem)));
  return Status;
}

static Subcommand Facts("facts", "print what the analyses see of a file", "",
                        printFacts);

} // namespace mpilint::driver
