// From Clang's AST to facts.

#ifndef MPILINT_FACTS_LOWER_LOWERING_H
#define MPILINT_FACTS_LOWER_LOWERING_H

#include "checkers/facts/Unit.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace mpilint::facts {

/// Lowers the functions of the source file, and those of its headers that it
/// uses or that call MPI.
Unit lowerUnit(clang::ASTContext &Context);

} // namespace mpilint::facts

#endif
