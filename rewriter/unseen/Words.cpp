#include "rewriter/unseen/Words.h"

#include "clang/Basic/CharInfo.h"

using namespace llvm;

namespace mpilint::rewriter {

static int nestingOf(StringRef Word) {
  if (Word == "(" || Word == "[" || Word == "{")
    return 1;
  return Word == ")" || Word == "]" || Word == "}" ? -1 : 0;
}

bool isName(StringRef Word) {
  return !Word.empty() && !isDigit(Word.front()) && all_of(Word, [](char Each) {
    return clang::isAsciiIdentifierContinue(Each, /*AllowDollar=*/true) ||
           !isASCII(Each);
  });
}

StringRef wordOf(const RawToken &Token, const SourceFile &File) {
  // A token at the start of a continued line begins at the backslash.
  return File.textOf(Token).ltrim("\\\r\n");
}

Words codeIn(const SourceFile &File, unsigned From, unsigned To) {
  Words Text;
  for (const RawToken &Token : File.tokensIn(From, To))
    if (Token.isCode())
      Text.push_back(wordOf(Token, File));
  return Text;
}

size_t partnerOf(WordSpan Text, size_t Index) {
  int Direction = nestingOf(Text[Index]), Depth = 0;
  for (; Index < Text.size(); Index += Direction)
    if ((Depth += nestingOf(Text[Index])) == 0)
      return Index;
  return Text.size();
}

size_t bracketAround(WordSpan Text, size_t Index) {
  for (int Depth = 0; Index-- > 0;)
    if ((Depth += nestingOf(Text[Index])) > 0)
      return Index;
  return Text.size();
}

std::vector<WordSpan> splitArguments(WordSpan Text) {
  std::vector<WordSpan> Parts;
  size_t Start = 0;
  int Depth = 0;
  for (auto [Index, Word] : enumerate(Text)) {
    Depth += (Word == "(") - (Word == ")");
    if (Depth == 0 && Word == ",") {
      Parts.push_back(Text.slice(Start, Index - Start));
      Start = Index + 1;
    }
  }
  Parts.push_back(Text.drop_front(Start));
  return Parts;
}

Fit fitOf(WordSpan Text) {
  Fit Result;
  int Depth = 0;
  bool HasLabel = false;
  StringRef First, Last = ";";
  for (StringRef Word : Text) {
    Result.Balanced &= (Depth += nestingOf(Word)) >= 0;
    HasLabel |= Depth == 0 && (Word == "case" || Word == "default");
    Result.InExpression &= Word != ";" && Word != "else" && Word != "{";
    if (Word == Otherwise)
      continue;
    First = First.empty() ? Word : First;
    Last = Word;
  }
  Result.Balanced &= Depth == 0;
  Result.InExpression &= Result.Balanced;
  Result.BetweenStatements = Result.Balanced && !HasLabel && First != "else" &&
                             First != "catch" &&
                             (Last == ";" || Last == "}" || Last == ":");
  return Result;
}

} // namespace mpilint::rewriter
