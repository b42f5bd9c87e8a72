// Code that no compiler has parsed, as the spellings of its tokens.

#ifndef MPILINT_REWRITER_UNSEEN_WORDS_H
#define MPILINT_REWRITER_UNSEEN_WORDS_H

#include "rewriter/SourceFile.h"

namespace mpilint::rewriter {

using Words = std::vector<llvm::StringRef>;
using WordSpan = llvm::ArrayRef<llvm::StringRef>;

/// Stands between texts of which one configuration has only one.
constexpr llvm::StringLiteral Otherwise = "|?|";

/// An identifier or a keyword.
bool isName(llvm::StringRef Word);

/// Empty past either end.
inline llvm::StringRef wordAt(WordSpan Text, size_t Index) {
  return Index < Text.size() ? Text[Index] : "";
}

llvm::StringRef wordOf(const RawToken &Token, const SourceFile &File);

/// Without comments and directives.
Words codeIn(const SourceFile &File, unsigned From, unsigned To);

/// The bracket that pairs with the one at Index, or else the size.
size_t partnerOf(WordSpan Text, size_t Index);

/// The unclosed bracket before Index, or else the size.
size_t bracketAround(WordSpan Text, size_t Index);

/// Splits at the commas that no parentheses hold.
std::vector<WordSpan> splitArguments(WordSpan Text);

/// Where the text could stand without changing what the code around it means.
struct Fit {
  bool Balanced = true;
  bool BetweenStatements = true;
  bool InExpression = true;
};

Fit fitOf(WordSpan Text);

} // namespace mpilint::rewriter

#endif
