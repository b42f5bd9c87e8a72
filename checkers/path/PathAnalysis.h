// Runs the Clang Static Analyzer on the functions that the facts ask about.

#ifndef MPILINT_PATH_PATHANALYSIS_H
#define MPILINT_PATH_PATHANALYSIS_H

#include "checkers/ownership/Plan.h"

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace mpilint::path {

/// While the user types, a function gets a small budget. One that used it up
/// and showed nothing is not tried again until it changes.
enum class Pace : uint8_t { Thorough, Typing };

report::Results analyzePaths(clang::ASTContext &Context,
                             clang::Preprocessor &Macros,
                             const ownership::UnitPlan &Plan,
                             const link::Options &Settings,
                             Pace Wanted = Pace::Thorough);

} // namespace mpilint::path

#endif
