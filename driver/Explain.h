// The pages of docs/rules, which the build puts in the executable.

#ifndef MPILINT_DRIVER_EXPLAIN_H
#define MPILINT_DRIVER_EXPLAIN_H

#include "checkers/report/Rules.h"

namespace mpilint::driver {

/// In Markdown.
llvm::StringRef pageOf(report::Rule Id);

} // namespace mpilint::driver

#endif
