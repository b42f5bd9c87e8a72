// Hands the command line to a subcommand.

#include "BuildInfo.h"
#include "checkers/config/Spelling.h"
#include "driver/Subcommand.h"

#include "llvm/Config/llvm-config.h"

using namespace llvm;
using namespace mpilint;
using namespace mpilint::driver;

static void printHelp(raw_ostream &Out) {
  Out << "mpilint finds hangs, wrong data, lost messages and leaks in MPI "
         "programs, in the\nsource or in a run, and inserts the missing "
         "frees.\n\nUSAGE: mpilint COMMAND [OPTIONS]\n\nCOMMANDS:\n";
  for (const Subcommand *Each : allSubcommands())
    Out << formatv("  {0,-13} {1}\n", Each->Name, Each->Summary);
  Out << R"(
EXAMPLES:
  mpilint check -p build             check a project with compile_commands.json
  mpilint check main.c halo.c        check one program, with mpicc's flags
  mpilint fix --diff -p build        show the frees that are missing
  mpiexec -n 4 mpilint run ./app     watch a real run
  mpilint explain handle-leak        read about a rule

`mpilint COMMAND --help` lists a command's options, and `mpilint --version`
what this build holds.
)";
}

static void printVersion(raw_ostream &Out) {
  std::vector<std::string> Shims;
  std::error_code Problem;
  for (sys::fs::directory_iterator Each(installedPath("lib/mpilint"), Problem),
       End;
       !Problem && Each != End; Each.increment(Problem))
    if (StringRef Name = sys::path::filename(Each->path());
        Name.consume_front("libmpilint-") && Name.consume_back(".so"))
      Shims.push_back(Name.str());
  sort(Shims);
  Out << "mpilint " MPILINT_VERSION "\nLLVM " LLVM_VERSION_STRING "\nshims: "
      << (Shims.empty() ? "none" : join(Shims, ", ")) << '\n';
}

static ExitStatus dispatch(std::vector<std::string> Words) {
  if (Words.empty()) {
    printHelp(errs());
    return Failed;
  }
  if (Words.size() == 2 && Words.front() == "help")
    Words = {Words.back(), "--help"};
  StringRef First = Words.front();
  if (is_contained({"help", "h"}, First.ltrim('-'))) {
    printHelp(outs());
    return Clean;
  }
  if (First.ltrim('-') == "version") {
    printVersion(outs());
    return Clean;
  }
  SmallVector<StringRef> Names;
  for (const Subcommand *Each : allSubcommands()) {
    Names.push_back(Each->Name);
    if (Each->Name == First) {
      CommandLine Line(*Each, {Words.begin() + 1, Words.end()});
      return Each->Run(Line);
    }
  }
  return fail(config::unknownName("command", First, Names));
}

int main(int Count, char **Words) {
  cl::SetVersionPrinter(printVersion);
  ExitStatus Status = dispatch({Words + 1, Words + Count});
  outs().flush();
  if (std::error_code Problem = outs().error()) {
    outs().clear_error();
    Status = fail("cannot write the output: " + Problem.message());
  }
  // Findings go there too, and LLVM would end with the status that means them.
  if (errs().has_error()) {
    errs().clear_error();
    return Failed;
  }
  return Status;
}
