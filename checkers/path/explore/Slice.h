// Gives the analyzer only the statements of a function that can matter to a
// handle, so that arithmetic costs no budget.
//
// A statement is left out if all it does is to compute real numbers, or local
// variables that no remaining statement names. An OpenMP directive, at which
// the analyzer would stop, becomes its body between two markers.

#ifndef MPILINT_PATH_EXPLORE_SLICE_H
#define MPILINT_PATH_EXPLORE_SLICE_H

#include "checkers/path/Callees.h"

#include "clang/AST/StmtOpenMP.h"

namespace mpilint::path {

class Slices {
public:
  explicit Slices(Callees &Code) : Code(Code) {}

  /// Must come before the analyzer first looks at the function.
  void prepare(AnalysisDeclContext &Function);

  /// The directive whose start a 0 marks, or whose end a 1, if any.
  const OMPExecutableDirective *regionOf(const Expr &Marker) const {
    return Markers.lookup(&Marker);
  }

private:
  Callees &Code;
  llvm::DenseSet<const Decl *> Prepared;
  llvm::DenseMap<const Expr *, const OMPExecutableDirective *> Markers;
};

/// Those that the directive's threads cannot change, since each has a copy.
SmallVector<const VarDecl *>
privateVariablesOf(const OMPExecutableDirective &Directive);

} // namespace mpilint::path

#endif
