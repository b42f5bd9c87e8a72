// Finds code that only a prelude has let see a header, because it stands before
// the file's own #include. There a call may have picked another overload.

#ifndef MPILINT_DRIVER_INCLUDEORDER_H
#define MPILINT_DRIVER_INCLUDEORDER_H

#include "clang/Frontend/Utils.h"

namespace mpilint::driver {

/// Watches one compilation. Its clock is the #include lines outside library
/// headers, which are the same with a prelude as without.
class IncludeOrder : public clang::DependencyCollector {
public:
  std::vector<clang::SourceLocation> Lines;
  /// For each file, how many of them had been read when it was first entered.
  llvm::DenseMap<llvm::sys::fs::UniqueID, size_t> Entered;
  /// Each condition that tests a macro of the prelude, with its definition.
  std::vector<std::pair<clang::SourceLocation, clang::SourceLocation>> Tests;

private:
  void attachToPreprocessor(clang::Preprocessor &Macros) override;
  void attachToASTReader(clang::ASTReader &) override {}
};

/// The context is that of the compilation that had the prelude.
bool seesHeaderEarly(clang::ASTContext &Context, const IncludeOrder &Alone,
                     const IncludeOrder &WithPrelude);

} // namespace mpilint::driver

#endif
