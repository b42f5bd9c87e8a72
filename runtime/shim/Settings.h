// unknown-setting: compares the environment and Open MPI's parameter files with
// the variables that the library has.

#ifndef MPILINT_RUNTIME_SHIM_SETTINGS_H
#define MPILINT_RUNTIME_SHIM_SETTINGS_H

#include "runtime/census/Census.h"

namespace mpilint::runtime {

/// Before MPI_Init. The findings are marked as shown.
Census checkSettings();

} // namespace mpilint::runtime

#endif
