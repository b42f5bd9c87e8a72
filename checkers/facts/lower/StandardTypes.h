// Recognises the classes of model/Holders.h in the AST.

#ifndef MPILINT_FACTS_LOWER_STANDARDTYPES_H
#define MPILINT_FACTS_LOWER_STANDARDTYPES_H

#include "checkers/model/Holders.h"

#include "clang/AST/DeclCXX.h"
#include "clang/AST/ExprCXX.h"

namespace mpilint::facts {

model::Holder holderOf(const clang::CXXRecordDecl *Class);
inline model::Holder holderOf(clang::QualType Type) {
  return holderOf(Type->getAsCXXRecordDecl());
}

model::Method methodOf(const clang::CXXMethodDecl &Method);
model::Helper helperOf(const clang::FunctionDecl &Function);
std::optional<model::Algorithm> algorithmOf(const clang::CallExpr &Call);

/// The container that the iterator is asked of, if it is by that method.
const clang::Expr *containerAsked(const clang::Expr &Iterator,
                                  model::Method By);

/// A holder's template arguments that are types.
llvm::SmallVector<clang::QualType, 2> typesIn(clang::QualType Holder);

/// What a container or an iterator has as elements. For a map, its pairs.
clang::QualType elementOf(clang::QualType Holder);

/// The number of elements of a std::array.
int64_t lengthOf(clang::QualType Array);

/// The one function that calling such an object runs, if there is just one.
const clang::CXXMethodDecl *callOperatorOf(clang::QualType Type);

/// The caller destroys such an argument, so the callee must change that very
/// object, as `operator=(Handle other)` does when it swaps.
bool isPassedByAddress(clang::QualType Type);

llvm::ArrayRef<const clang::Expr *>
withoutDefaults(llvm::ArrayRef<const clang::Expr *> Arguments);

} // namespace mpilint::facts

#endif
