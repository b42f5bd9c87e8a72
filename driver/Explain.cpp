// mpilint explain

#include "driver/Explain.h"

#include "checkers/config/Spelling.h"
#include "driver/Subcommand.h"

using namespace llvm;

namespace mpilint::driver {

StringRef pageOf(report::Rule Id) {
#define PAGE(Name, Text)                                                       \
  if (report::findRule(Name) == Id)                                            \
    return Text;
#include "RulePages.inc"
#undef PAGE
  return report::traitsOf(Id).Summary;
}

static void listRules() {
  for (const report::RuleTraits &Each : report::allRules())
    outs() << formatv("{0,-28} {1,-5} {2,-3}  {3}\n", Each.Name,
                      Each.Static ? "check" : "", Each.Runtime ? "run" : "",
                      Each.Summary);
}

static ExitStatus explain(CommandLine &Line) {
  cl::opt<std::string> Name(cl::Positional, cl::desc("[RULE]"),
                            cl::sub(Line.Options));
  if (!Line.parse())
    return Failed;
  if (Name.empty()) {
    listRules();
    return Clean;
  }
  StringRef Given = StringRef(Name).trim("[]");
  if (std::optional<report::Rule> Id = report::findRule(Given)) {
    outs() << pageOf(*Id).rtrim() << '\n';
    return Clean;
  }
  Given.consume_front("mpilint-");
  SmallVector<StringRef> Known;
  for (const report::RuleTraits &Each : report::allRules())
    Known.push_back(Each.Name.split('-').second);
  return fail(config::unknownName("rule", Given, Known));
}

static Subcommand Explain("explain", "print a rule's page, or list the rules",
                          R"(
EXAMPLES:
  mpilint explain
  mpilint explain handle-leak
)",
                          explain);

} // namespace mpilint::driver
