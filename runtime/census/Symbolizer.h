// Gives native frames their functions, files and lines.

#ifndef MPILINT_RUNTIME_CENSUS_SYMBOLIZER_H
#define MPILINT_RUNTIME_CENSUS_SYMBOLIZER_H

#include "runtime/census/Census.h"

namespace mpilint::runtime {

/// Expands inlined calls, and drops the frames outside the main program.
/// Returns false, and leaves modules and offsets, if libdw is not installed.
bool symbolize(std::span<Finding> Findings);

} // namespace mpilint::runtime

#endif
