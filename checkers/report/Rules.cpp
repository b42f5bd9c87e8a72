#include "checkers/report/Rules.h"

namespace mpilint::report {

static constexpr llvm::StringLiteral Prefix = "mpilint-";

static constexpr RuleTraits Rules[] = {
#define RULE(Enumerator, Name, Static, Runtime, Summary)                       \
  {Rule::Enumerator, "mpilint-" Name, Static, Runtime, Summary},
#include "checkers/report/Rules.def"
};

llvm::ArrayRef<RuleTraits> allRules() { return Rules; }

const RuleTraits &traitsOf(Rule Id) { return Rules[static_cast<size_t>(Id)]; }

std::optional<Rule> findRule(llvm::StringRef Name) {
  Name.consume_front(Prefix);
  for (const RuleTraits &Each : Rules)
    if (Each.Name.drop_front(Prefix.size()) == Name)
      return Each.Id;
  return std::nullopt;
}

} // namespace mpilint::report
