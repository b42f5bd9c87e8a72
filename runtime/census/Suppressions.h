// The file that lists findings to leave out of a report.

#ifndef MPILINT_RUNTIME_CENSUS_SUPPRESSIONS_H
#define MPILINT_RUNTIME_CENSUS_SUPPRESSIONS_H

#include "runtime/census/Census.h"

namespace mpilint::runtime {

struct Suppression {
  /// None for every rule.
  std::optional<Rule> Id;
  std::string Pattern;
  unsigned Line = 0;
  /// The handles, messages, keys and settings that it hid.
  uint64_t Hits = 0;

  /// The finding's frames must have their names.
  bool matches(const Finding &Candidate) const;
};

inline constexpr size_t MaxSuppressionBytes = 1 << 20;

/// Fails with "LINE: message" in Problem.
std::optional<std::vector<Suppression>> parseSuppressions(std::string_view Text,
                                                          std::string &Problem);

} // namespace mpilint::runtime

#endif
