// The list of rules, which drives registration, options and the docs index.

#ifndef MPILINT_REPORT_RULES_H
#define MPILINT_REPORT_RULES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace mpilint::report {

enum class Rule : uint8_t {
#define RULE(Enumerator, ...) Enumerator,
#include "checkers/report/Rules.def"
};

enum class Severity : uint8_t {
  /// It happens once, or on the way to a failing exit.
  Low,
  /// A hint with no effect, or a leak that may or may not grow.
  Medium,
  /// A wrong result, a hang, a crash, or a leak that grows.
  High,
};

llvm::StringRef nameOf(Severity Level);
std::optional<Severity> findSeverity(llvm::StringRef Name);

struct RuleTraits {
  Rule Id;
  /// With its prefix: "mpilint-handle-leak".
  llvm::StringRef Name;
  bool Static;
  bool Runtime;
  Severity Usually;
  llvm::StringRef Summary;
};

llvm::ArrayRef<RuleTraits> allRules();
const RuleTraits &traitsOf(Rule Id);

/// Takes a name with or without the "mpilint-" prefix.
std::optional<Rule> findRule(llvm::StringRef Name);

} // namespace mpilint::report

#endif
