#include "checkers/report/Rules.h"

namespace mpilint::report {

static constexpr llvm::StringLiteral Prefix = "mpilint-";

static constexpr RuleTraits Rules[] = {
#define RULE(Enumerator, Name, Static, Runtime, Level, Summary)                \
  {Rule::Enumerator, "mpilint-" Name, Static,                                  \
   Runtime,          Severity::Level, Summary},
#include "checkers/report/Rules.def"
};

static constexpr llvm::StringLiteral Severities[] = {"low", "medium", "high"};

llvm::StringRef nameOf(Severity Level) { return Severities[size_t(Level)]; }

std::optional<Severity> findSeverity(llvm::StringRef Name) {
  for (Severity Level : {Severity::Low, Severity::Medium, Severity::High})
    if (nameOf(Level) == Name)
      return Level;
  return std::nullopt;
}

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
