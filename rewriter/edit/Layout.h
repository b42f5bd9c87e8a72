// Where statements and gaps lie in the file, macros and #if considered.

#ifndef MPILINT_REWRITER_EDIT_LAYOUT_H
#define MPILINT_REWRITER_EDIT_LAYOUT_H

#include "rewriter/proof/LeakedPlace.h"

namespace mpilint::rewriter {

const SourceFile &fileOf(const FlowGraph &Flow);

/// Empty unless the function gives a number, and a macro is its whole type.
std::string macroOfResultType(const FlowGraph &Flow);

/// None if that end of the statement is in the middle of a macro. The end is
/// past the semicolon.
std::optional<unsigned> beginOf(const clang::Stmt &Statement,
                                const FlowGraph &Flow);
std::optional<unsigned> endOf(const clang::Stmt &Statement,
                              const FlowGraph &Flow);

/// None if nothing can be written there.
std::optional<unsigned> offsetOf(Gap Room, const FlowGraph &Flow);

/// It is the whole body of a branch or loop, so a neighbour needs braces.
bool isBareBody(const clang::Stmt &Statement, const FlowGraph &Flow);

/// The statement that holds the part, with all of any macro that it is in.
const clang::Stmt *writtenStatementOf(const clang::Stmt &Part,
                                      const FlowGraph &Flow);

/// If the gap starts the branch of an if with which a macro starts, its test.
const clang::Expr *testOfMacro(Gap Room, const FlowGraph &Flow);

/// Whether a declaration in the middle of this block needs a block of its own.
bool needsOwnBlock(const clang::Stmt &Statement, const FlowGraph &Flow);

/// Base, or Base with a number, so that it hides nothing in the function.
std::string unusedName(llvm::StringRef Base, const FlowGraph &Flow);

/// The #if branches around one offset that are not around the other, nor spelt
/// like any that is.
std::vector<const Branch *> branchesOnlyAt(unsigned Offset, unsigned Other,
                                           const SourceFile &File);

} // namespace mpilint::rewriter

#endif
