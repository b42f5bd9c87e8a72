#include "checkers/facts/lower/Lowering.h"

namespace mpilint::facts {

// Not implemented yet.
Unit lowerUnit(clang::ASTContext &) { return {}; }

} // namespace mpilint::facts
