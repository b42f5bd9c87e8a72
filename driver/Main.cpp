// Hands the command line to a subcommand.

#include "driver/Subcommand.h"

using namespace llvm;
using namespace mpilint::driver;

int main(int Count, char **Words) {
  for (const Subcommand *Each : allSubcommands())
    if (Count > 1 && Each->Name == Words[1]) {
      CommandLine Line(*Each, {Words + 2, Words + Count});
      return Each->Run(Line);
    }
  return fail("no such subcommand");
}
