// The call stacks that sites stand for.

#ifndef MPILINT_RUNTIME_SHIM_STACKS_H
#define MPILINT_RUNTIME_SHIM_STACKS_H

#include "runtime/census/Census.h"
#include "runtime/shim/Call.h"

namespace mpilint::runtime {

/// Without the frames of the language bindings. Empty for Internal.
Stack framesOf(Site Where);

} // namespace mpilint::runtime

#endif
