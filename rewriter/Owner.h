// How expressions name a field or a global, and what happens to its objects.

#ifndef MPILINT_REWRITER_OWNER_H
#define MPILINT_REWRITER_OWNER_H

#include "rewriter/Access.h"
#include "rewriter/Survey.h"

namespace mpilint::rewriter {

/// A field or global, or an element of one.
struct OwnerUse {
  const clang::ValueDecl *Declared = nullptr;
  /// Null for a global.
  const clang::MemberExpr *Member = nullptr;
  const clang::Expr *Index = nullptr;

  explicit operator bool() const { return Declared != nullptr; }
  /// The record of a field.
  const clang::DeclContext *home() const {
    return Member ? Declared->getDeclContext() : nullptr;
  }
};

OwnerUse ownerOf(const clang::Expr *Object);

/// The owner on whose handle the call has that effect.
OwnerUse ownerOf(const CallView &Call, const program::Effect &One);

/// Describes when the statement runs, and which elements it fills.
Making describeMaking(const clang::Stmt &Creates, OwnerUse Into,
                      const FlowGraph &Flow);

/// Sets ObjectsCopied and ObjectsOutliveMpi.
void surveyObjects(facts::Symbol Field, OwnerNotes &Notes, UnitView &Unit);

bool finalizes(const clang::Stmt &Part, UnitView &Unit);

/// Whether the test holds for the statement or anything within it.
bool anyWithin(const clang::Stmt *Root,
               llvm::function_ref<bool(const clang::Stmt &)> Test);

} // namespace mpilint::rewriter

#endif
