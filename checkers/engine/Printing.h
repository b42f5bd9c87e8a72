// Values and memory as text, for tests and bug reports.

#ifndef MPILINT_ENGINE_PRINTING_H
#define MPILINT_ENGINE_PRINTING_H

#include "checkers/engine/Terms.h"

namespace mpilint::engine {

/// "3 | 4", "&o2+8", or with terms "? = arg0->comm".
std::string spell(const Value &Any, const Terms *Names = nullptr);

} // namespace mpilint::engine

#endif
