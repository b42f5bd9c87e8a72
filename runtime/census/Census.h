// What a set of ranks found, in a form that merges with another set's.

#ifndef MPILINT_RUNTIME_CENSUS_CENSUS_H
#define MPILINT_RUNTIME_CENSUS_CENSUS_H

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mpilint::runtime {

enum class Rule : uint8_t {
#define RULE(Enumerator, ...) Enumerator,
#include "checkers/report/Rules.def"
};

/// Without the "mpilint-" prefix.
std::string_view nameOf(Rule Id);
/// Knows only the rules that apply at run time. The prefix is optional.
std::optional<Rule> findRule(std::string_view Name);

struct RankSet {
  struct Range {
    int First = 0;
    int Last = 0;
  };
  /// Ascending, with gaps between them.
  std::vector<Range> Ranges;

  static RankSet of(int Rank) { return {{{Rank, Rank}}}; }
  void add(const RankSet &Other);
  /// "rank 3", "ranks 0-5, 8".
  std::string text() const;
};

/// A native frame has a module and an offset, and gets the rest when the
/// report is written. Any other frame has only the rest.
struct Frame {
  std::string Module;
  uint64_t Offset = 0;
  std::string Function;
  std::string File;
  unsigned Line = 0;
  unsigned Column = 0;
  /// The MPI function that an innermost native frame calls.
  std::string Callee;
};

/// Innermost first.
using Stack = std::vector<Frame>;

struct Field {
  std::string Name;
  std::string Value;
  bool IsNumber = false;
};

inline Field number(std::string Name, int64_t Value) {
  return {std::move(Name), std::to_string(Value), true};
}

struct RelatedPlace {
  Stack Frames;
  std::string Message;
};

/// One of the things that went wrong at a finding's stack.
struct Example {
  std::string Message;
  std::vector<Field> Fields;
  std::vector<RelatedPlace> Related;
  uint64_t Count = 1;
  RankSet Ranks;
  /// Another rank may know more, and its example then comes first.
  bool Weak = false;
};

struct Finding {
  static constexpr size_t MaxExamples = 8;

  Rule Id = Rule::HandleLeak;
  /// The kind of handle, the info key or the setting.
  std::string Subject;
  Stack Frames;
  std::vector<Example> Examples;
  uint64_t Count = 1;
  uint64_t Bytes = 0;
  RankSet Ranks;
  /// Some rank saw the same thing have an effect, so it is no defect.
  bool Cleared = false;
  /// Some rank printed it while the program ran.
  bool Shown = false;

  void absorb(Finding Other);
};

Finding makeFinding(Rule Id, std::string Subject, Stack Frames, Example What,
                    int Rank);

class Census {
public:
  void add(Finding New);
  void merge(Census Other);
  std::vector<Finding> takeFindings();

  std::string encode() const;
  /// Fails on bytes that encode() did not write.
  static std::optional<Census> decode(std::string_view Bytes);

  RankSet Ranks;
  /// The most that was live at once on one rank, by kind.
  std::map<std::string, uint64_t> Peaks;

private:
  /// By rule, subject and stack.
  std::map<std::string, Finding> Findings;
};

/// Merges the censuses of Size ranks into rank 0's in ceil(log2 Size) rounds:
/// a rank absorbs its children in the order given, then reports to its parent.
struct MergeTree {
  MergeTree(int Rank, int Size);

  std::vector<int> Children;
  std::optional<int> Parent;
};

} // namespace mpilint::runtime

#endif
