// Functions and conditions as the user spells them, for the reasons of
// verdicts.

#ifndef MPILINT_LINK_SPELLING_H
#define MPILINT_LINK_SPELLING_H

#include "checkers/link/Database.h"

namespace mpilint::link {

/// The qualified name behind a function's symbol, without template arguments.
std::string spellFunction(facts::Symbol Id);

/// "'halo::exchange'", or "the function in 'ops->close'".
std::string describeCallee(const Database &Linked, const facts::Function &In,
                           const facts::Stmt &Call);

/// "the tag 'base + i'", or "the tag" where facts cannot spell it.
std::string describeValue(llvm::StringRef Noun, const facts::Function &In,
                          facts::ExprId Value);

/// "the buffer 'x'", for the memory at `&x` or where the pointer `x` leads.
std::string describeMemory(llvm::StringRef Noun, const facts::Function &In,
                           facts::ExprId Address);

/// "'requests'", or "a container". Elements is the address of its elements.
std::string describeContainer(const facts::Function &In,
                              facts::ExprId Elements);

/// "'interpret' has a computed goto"
std::string describeOpaque(const facts::Function &Unread);

/// Only the branch that starts a try block has a name.
bool startsTry(const facts::Function &In, const facts::Block &Branch);

/// "'rank > 0'", or "the result of 'is_root'".
std::string describeCondition(const Database &Linked, const facts::Function &In,
                              const facts::Block &Branch);

} // namespace mpilint::link

#endif
