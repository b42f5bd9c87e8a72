// How expressions name a field or a global.

#ifndef MPILINT_REWRITER_OWNERS_OWNER_H
#define MPILINT_REWRITER_OWNERS_OWNER_H

#include "rewriter/owners/Inventory.h"
#include "rewriter/proof/Access.h"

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
    return isa<clang::FieldDecl>(Declared) ? Declared->getDeclContext()
                                           : nullptr;
  }
};

OwnerUse ownerOf(const clang::Expr *Object);

/// The owner on whose handle the call has that effect.
OwnerUse ownerOf(const CallView &Call, const link::Effect &One);

facts::Symbol keyOf(const clang::NamedDecl &Named, UnitView &Unit);
Span spanOf(const clang::Stmt &Part, UnitView &Unit);

/// The directives of each #if around the place, but for a header's guard.
std::set<std::string> branchesAround(clang::SourceLocation Where,
                                     UnitView &Unit);

/// Where the macro or declaration is that the word means there, if any.
report::Location meaningOf(llvm::StringRef Word, clang::SourceLocation Where,
                           const clang::FunctionDecl &In, UnitView &Unit);

/// Describes when the statement runs, and which elements it fills.
Setting describeSetting(const clang::Stmt &Sets, OwnerUse Into,
                        const FlowGraph &Flow);

/// Whether the function has a free of the field or global already.
bool releases(const clang::FunctionDecl &Function, facts::Symbol Key,
              UnitView &Unit);

/// It sets every byte of what its first argument points to.
bool fillsMemory(const CallView &Call);
bool finalizes(const clang::Stmt &Part, UnitView &Unit);

/// The nodes that can run after From. The search
/// enters the nodes at which it Stops, and takes only the edges that are Open.
llvm::BitVector
reachFrom(NodeId From, const FlowGraph &Flow,
          llvm::function_ref<bool(NodeId)> Stops,
          llvm::function_ref<bool(const Edge &)> Open = nullptr);

} // namespace mpilint::rewriter

#endif
