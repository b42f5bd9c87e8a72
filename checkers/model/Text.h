// The little text handling that the model's tables need, without LLVM.

#ifndef MPILINT_MODEL_TEXT_H
#define MPILINT_MODEL_TEXT_H

#include <string_view>
#include <vector>

namespace mpilint::model {

inline std::string_view trim(std::string_view Text) {
  constexpr std::string_view Blanks = " \t\r\n";
  size_t First = Text.find_first_not_of(Blanks);
  if (First == Text.npos)
    return {};
  return Text.substr(First, Text.find_last_not_of(Blanks) - First + 1);
}

/// The pieces between separators, trimmed, without the empty ones.
inline std::vector<std::string_view> split(std::string_view Text,
                                           char Separator) {
  std::vector<std::string_view> Pieces;
  for (size_t Start = 0; Start < Text.size();) {
    size_t End = Text.find(Separator, Start);
    if (End == Text.npos)
      End = Text.size();
    if (auto Piece = trim(Text.substr(Start, End - Start)); !Piece.empty())
      Pieces.push_back(Piece);
    Start = End + 1;
  }
  return Pieces;
}

} // namespace mpilint::model

#endif
