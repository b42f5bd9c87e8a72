#include "checkers/path/PathAnalysis.h"

namespace mpilint::path {

// Not implemented yet.
report::Results analyzePaths(clang::ASTContext &, clang::Preprocessor &,
                             const program::UnitPlan &,
                             const program::Options &) {
  return {};
}

} // namespace mpilint::path
