// How the rewriter reaches the units other than the one that it mends.

#ifndef MPILINT_REWRITER_WHOLEPROGRAM_H
#define MPILINT_REWRITER_WHOLEPROGRAM_H

#include "checkers/facts/Unit.h"
#include "checkers/model/Calls.h"

#include "llvm/Support/Error.h"

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace mpilint::rewriter {

struct WholeProgram {
  using Visitor =
      llvm::function_ref<void(clang::ASTContext &, clang::Preprocessor &)>;

  llvm::ArrayRef<facts::Unit> Units;
  /// Parses one of them. An editor, which has only its own, gives none.
  std::function<llvm::Error(size_t, Visitor)> Parse;
};

/// Null unless the statement calls MPI itself.
inline const model::Call *mpiCallOf(const facts::Function &In,
                                    const facts::Stmt &Call) {
  return Call.From == facts::Origin::Mpi
             ? model::findCall(In.calleeOf(Call).text())
             : nullptr;
}

} // namespace mpilint::rewriter

#endif
