// Whether anything reads a key, and which key was meant if not.

#include "checkers/model/Hints.h"
#include "checkers/model/Text.h"

#include <algorithm>
#include <fnmatch.h>

namespace mpilint::model {
namespace {

/// Lower case, with no blanks around it and underscores between its words.
std::string normalize(std::string_view Key) {
  std::string Result = lowerCase(trim(Key));
  for (char &Letter : Result)
    if (Letter == ' ' || Letter == '-' || Letter == '.')
      Letter = '_';
  return Result;
}

/// The edit distance, with a swap of neighbours as one edit.
size_t editsBetween(std::string_view A, std::string_view B) {
  std::vector<size_t> Older(B.size() + 1), Old(Older), Row(Older);
  for (size_t J = 0; J <= B.size(); ++J)
    Row[J] = J;
  for (size_t I = 1; I <= A.size(); ++I) {
    Older.swap(Old);
    Old.swap(Row);
    Row[0] = I;
    for (size_t J = 1; J <= B.size(); ++J) {
      Row[J] = std::min(
          {Old[J] + 1, Row[J - 1] + 1, Old[J - 1] + (A[I - 1] != B[J - 1])});
      if (I > 1 && J > 1 && A[I - 1] == B[J - 2] && A[I - 2] == B[J - 1])
        Row[J] = std::min(Row[J], Older[J - 2] + 1);
    }
  }
  return Row.back();
}

std::string_view nearestWithin(std::string_view Key, size_t MostEdits,
                               std::span<const std::string_view> Candidates) {
  std::string Written = normalize(Key);
  size_t Limit = std::min(MostEdits, (Written.size() + 2) / 5) + 1;
  std::string_view Best;
  for (std::string_view Candidate : Candidates) {
    auto [Short, Long] = std::minmax({Written.size(), Candidate.size()});
    if (Long - Short >= Limit)
      continue;
    if (size_t Edits = editsBetween(Written, normalize(Candidate));
        Edits < Limit) {
      Limit = Edits;
      Best = Candidate;
    }
  }
  return Best;
}

bool applies(const InfoKey &Key, const HintContext &Context) {
  return Context.Consumers.empty() ||
         std::ranges::any_of(Context.Consumers,
                             [&](InfoUse Use) { return appliesTo(Key, Use); });
}

/// The keys that could have been meant, with the likeliest first.
std::vector<std::string_view> candidatesFor(const HintContext &Context) {
  std::vector<std::string_view> Ranked[3];
  for (const InfoKey &Key : allInfoKeys())
    if (Key.Value != ValueKind::OutputOnly)
      Ranked[applies(Key, Context) ? !(Key.ReadBy & reader::Standard) : 2]
          .push_back(Key.Name);
  for (const std::string &Key : Context.UserKeys)
    if (Key.find('*') == Key.npos)
      Ranked[0].push_back(Key);
  for (const auto &Rest : {Ranked[1], Ranked[2]})
    Ranked[0].insert(Ranked[0].end(), Rest.begin(), Rest.end());
  return Ranked[0];
}

/// A candidate that differs only by leading words: "cb_write" for
/// "romio_cb_write", or "mpi_no_locks" for "no_locks".
std::string_view withOtherPrefix(std::string_view Key,
                                 std::span<const std::string_view> Candidates) {
  auto EndsWithWords = [](std::string_view Long, std::string_view Short) {
    return Short.find('_') != Short.npos &&
           Long.ends_with("_" + std::string(Short));
  };
  std::string Written = normalize(Key);
  for (std::string_view Candidate : Candidates)
    if (EndsWithWords(Candidate, Written) || EndsWithWords(Written, Candidate))
      return Candidate;
  return {};
}

const KeyPrefix *prefixOf(std::string_view Key) {
  std::string Lower = lowerCase(Key);
  for (const KeyPrefix &Prefix : keyPrefixes())
    if (Lower.starts_with(Prefix.Text))
      return &Prefix;
  return nullptr;
}

std::string notReadBy(std::string_view Key, Readers Library) {
  // A library's I/O layer goes without saying.
  Readers Core = Library & (reader::Mpich | reader::OpenMpi);
  return "info key " + quoteHint(Key) + " is not read by " +
         joinList(readerNames(Core ? Core : Library), "or");
}

KeyJudgement judgeUnlisted(std::string_view Key, const HintContext &Context) {
  std::vector<std::string_view> Candidates = candidatesFor(Context);
  const KeyPrefix *Prefix = prefixOf(Key);
  // A vendor's real keys often differ from each other by a few letters.
  std::string_view Meant = nearestWithin(Key, Prefix ? 2 : 3, Candidates);
  for (const FormerKey &Former : formerKeys())
    if (Former.Name == normalize(Key))
      Meant = Former.Current;

  if (Meant.empty() && Prefix) {
    if (Prefix->ReadBy & Context.Library)
      return {KeyStatus::VendorsOwn, {}, {}};
    return {KeyStatus::OtherLibrary, notReadBy(Key, Context.Library), {}};
  }
  if (Meant.empty())
    Meant = withOtherPrefix(Key, Candidates);

  std::string Message = "no known library reads info key " + quoteHint(Key);
  if (!Meant.empty())
    Message += "; did you mean " + quoteHint(Meant) + "?";
  if (Meant != Key && lowerCase(Meant) == lowerCase(Key))
    Message += " (keys are case-sensitive)";
  else if (Meant != Key && Meant == trim(Key))
    Message += " (spaces are part of a key)";
  return {KeyStatus::Unknown, Message, Meant};
}

template <typename Range> std::string joinNouns(const Range &Uses) {
  std::vector<std::string_view> Nouns;
  for (InfoUse Use : Uses)
    if (std::ranges::find(Nouns, consumerNoun(Use)) == Nouns.end())
      Nouns.push_back(consumerNoun(Use));
  return joinList(Nouns, "and");
}

} // namespace

std::string_view nearestKey(std::string_view Key,
                            std::span<const std::string_view> Candidates) {
  return nearestWithin(Key, 2, Candidates);
}

bool isUserKey(std::string_view Key, const HintContext &Context) {
  std::string Text(Key);
  return std::ranges::any_of(Context.UserKeys, [&](const std::string &Pattern) {
    return Pattern == Text || fnmatch(Pattern.c_str(), Text.c_str(), 0) == 0;
  });
}

KeyJudgement judgeKey(std::string_view Key, const HintContext &Context) {
  if (isUserKey(Key, Context))
    return {};
  std::span<const InfoKey *const> Entries = findInfoKey(Key);
  if (Entries.empty())
    return judgeUnlisted(Key, Context);

  const InfoKey *Applying = nullptr;
  std::vector<InfoUse> MeantFor;
  for (const InfoKey *Entry : Entries) {
    if (Entry->Value == ValueKind::OutputOnly)
      continue;
    MeantFor.push_back(Entry->Consumer);
    if (!applies(*Entry, Context))
      continue;
    if (Entry->ReadBy & Context.Library)
      return {};
    Applying = Entry;
  }

  std::string Subject = "info key " + quoteHint(Key);
  if (MeantFor.empty())
    return {KeyStatus::OutputOnly,
            Subject + " is reported by the library, and never read",
            {}};
  if (!Applying)
    return {KeyStatus::WrongConsumer,
            Subject + " is for " + joinNouns(MeantFor) +
                ", but the info is only used for " +
                joinNouns(Context.Consumers),
            {}};

  std::string Message = notReadBy(Key, Context.Library);
  if (Readers Others = Applying->ReadBy & ~reader::Standard)
    Message += ", only by " + joinList(readerNames(Others), "and");
  if (!Applying->Remark.empty())
    Message += " (" + std::string(Applying->Remark) + ")";
  return {KeyStatus::OtherLibrary, Message, {}};
}

std::string quoteHint(std::string_view Text) {
  constexpr size_t Longest = 60;
  size_t Shown = std::min(Text.size(), Longest);
  std::string Result = "'";
  for (unsigned char Byte : Text.substr(0, Shown)) {
    if (Byte >= ' ' && Byte <= '~') {
      Result += Byte;
      continue;
    }
    // This also shows up a dash or a space that only looks like one.
    char Escape[5];
    std::snprintf(Escape, sizeof Escape, "\\x%02x", Byte);
    Result += Escape;
  }
  return Result + (Shown < Text.size() ? "...'" : "'");
}

} // namespace mpilint::model
