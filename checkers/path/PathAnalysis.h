// Runs the Clang Static Analyzer on the functions that the facts ask about.

#ifndef MPILINT_PATH_PATHANALYSIS_H
#define MPILINT_PATH_PATHANALYSIS_H

#include "checkers/program/Analysis.h"

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace mpilint::path {

report::Results analyzePaths(clang::ASTContext &Context,
                             clang::Preprocessor &Macros,
                             const program::UnitPlan &Plan,
                             const program::Options &Settings);

} // namespace mpilint::path

#endif
