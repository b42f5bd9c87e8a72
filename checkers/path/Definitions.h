// The definitions of a unit, outside the standard libraries.

#ifndef MPILINT_PATH_DEFINITIONS_H
#define MPILINT_PATH_DEFINITIONS_H

#include "checkers/path/Compatibility.h"

namespace mpilint::path {

class Definitions {
public:
  explicit Definitions(ASTContext &Context);

  /// With methods, lambdas and the instances of templates.
  ArrayRef<const FunctionDecl *> functions() const {
    return Functions.getArrayRef();
  }
  ArrayRef<const VarDecl *> globals() const { return Globals; }

  /// No code of the unit writes the variable, or takes its address.
  bool isOnlyRead(const VarDecl &Global);

private:
  void visit(const Decl &Declaration);
  void visitMembers(const DeclContext &Scope);

  llvm::SetVector<const FunctionDecl *> Functions;
  SmallVector<const VarDecl *> Globals;
  /// For each global, its mentions that are not plain reads. Counted on demand.
  std::optional<llvm::DenseMap<const Decl *, int>> OtherUses;
};

} // namespace mpilint::path

#endif
