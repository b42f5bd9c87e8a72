// The clang-tidy module registers itself. This is what its hosts need besides.

#ifndef MPILINT_TIDY_CHECKS_H
#define MPILINT_TIDY_CHECKS_H

namespace mpilint::tidy {

/// Set by mpilint-tidy when it was the one to turn the rules on. Each file's
/// .clang-tidy then still has the last word, as it has for `mpilint check`.
inline constexpr char RulesByDefaultVariable[] = "MPILINT_TIDY_DEFAULT_RULES";

} // namespace mpilint::tidy

#endif
