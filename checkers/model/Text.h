// The little text handling that the model's tables need, without LLVM.

#ifndef MPILINT_MODEL_TEXT_H
#define MPILINT_MODEL_TEXT_H

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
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

inline std::string lowerCase(std::string_view Text) {
  std::string Result(Text);
  for (char &Letter : Result)
    Letter = std::tolower(static_cast<unsigned char>(Letter));
  return Result;
}

/// "a, b or c".
template <typename Range>
std::string joinList(const Range &Items, std::string_view Conjunction) {
  std::string Result;
  size_t Left = Items.size();
  for (const auto &Item : Items) {
    Result += Item;
    if (--Left > 1)
      Result += ", ";
    else if (Left == 1)
      Result += " " + std::string(Conjunction) + " ";
  }
  return Result;
}

/// A word of a table's notation.
template <typename T> struct Word {
  std::string_view Spelling;
  T Meaning;
};

template <typename T, size_t N, typename Target>
bool lookUp(const Word<T> (&Words)[N], std::string_view Spelling,
            Target &Result) {
  for (const Word<T> &Entry : Words)
    if (Entry.Spelling == Spelling) {
      Result = Entry.Meaning;
      return true;
    }
  return false;
}

template <typename T, size_t N>
T meaningOf(const Word<T> (&Words)[N], std::string_view Spelling) {
  T Result{};
  if (!lookUp(Words, Spelling, Result)) {
    std::fprintf(stderr, "mpilint: unknown word '%.*s' in the model's tables\n",
                 static_cast<int>(Spelling.size()), Spelling.data());
    std::abort();
  }
  return Result;
}

/// A value, and the names that it goes with, separated by spaces.
template <typename T> struct Row {
  T Value;
  std::string_view Names;
};

/// Whether the name is among those that spaces separate.
inline bool lists(std::string_view Names, std::string_view Name) {
  for (size_t At = Names.find(Name); !Name.empty() && At != Names.npos;
       At = Names.find(Name, At + 1)) {
    size_t End = At + Name.size();
    if ((At == 0 || Names[At - 1] == ' ') &&
        (End == Names.size() || Names[End] == ' '))
      return true;
  }
  return false;
}

template <typename T, size_t N>
std::optional<T> valueOf(const Row<T> (&Table)[N], std::string_view Name) {
  for (const Row<T> &Entry : Table)
    if (lists(Entry.Names, Name))
      return Entry.Value;
  return std::nullopt;
}

} // namespace mpilint::model

#endif
