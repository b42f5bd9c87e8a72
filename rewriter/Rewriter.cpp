#include "rewriter/Rewriter.h"

namespace mpilint::rewriter {

// Not implemented yet.
void attachFixes(clang::ASTContext &, clang::Preprocessor &,
                 const program::UnitPlan &, report::Safety,
                 llvm::MutableArrayRef<report::Finding>) {}

} // namespace mpilint::rewriter
