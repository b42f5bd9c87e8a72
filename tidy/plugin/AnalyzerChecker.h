// The checker through which Clang's static analyzer shows mpilint's findings.

#ifndef MPILINT_TIDY_PLUGIN_ANALYZERCHECKER_H
#define MPILINT_TIDY_PLUGIN_ANALYZERCHECKER_H

namespace mpilint::tidy {

/// In the package "mpilint". The .clang-tidy file selects among the rules.
inline constexpr char CheckerName[] = "mpilint.Rules";

} // namespace mpilint::tidy

#endif
