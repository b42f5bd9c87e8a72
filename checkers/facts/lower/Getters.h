// Functions that only return what they read, so that a test which calls them
// can be evaluated again.

#ifndef MPILINT_FACTS_LOWER_GETTERS_H
#define MPILINT_FACTS_LOWER_GETTERS_H

#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

namespace mpilint::facts {

/// Evaluating it changes nothing, given which functions are getters.
bool onlyReads(const clang::Expr &Value, const clang::ASTContext &Context,
               llvm::function_ref<bool(const clang::FunctionDecl &)> IsGetter);

/// It is defined in this unit as one return of a value that only reads.
bool isGetter(const clang::FunctionDecl &Callee);

} // namespace mpilint::facts

#endif
