#include "runtime/census/Census.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

namespace mpilint::runtime {
namespace {

struct RuleEntry {
  Rule Id;
  std::string_view Name;
  bool AtRunTime;
};

constexpr RuleEntry Rules[] = {
#define RULE(Enumerator, Name, Static, Runtime, ...)                           \
  {Rule::Enumerator, Name, Runtime},
#include "checkers/report/Rules.def"
};

/// Gives an archive each member of a record, to write or to read.
template <typename Archive, typename T> void members(Archive &Visit, T &Item) {
  using Record = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Record, RankSet>)
    Visit(Item.Ranges);
  else if constexpr (std::is_same_v<Record, Frame>)
    Visit(Item.Module, Item.Offset, Item.Function, Item.File, Item.Line,
          Item.Callee);
  else if constexpr (std::is_same_v<Record, Field>)
    Visit(Item.Name, Item.Value, Item.IsNumber);
  else if constexpr (std::is_same_v<Record, RelatedPlace>)
    Visit(Item.Frames, Item.Message);
  else if constexpr (std::is_same_v<Record, Example>)
    Visit(Item.Message, Item.Fields, Item.Related, Item.Count, Item.Ranks,
          Item.Weak);
  else
    Visit(Item.Id, Item.Subject, Item.Frames, Item.Examples, Item.Count,
          Item.Bytes, Item.Ranks, Item.Cleared, Item.Shown);
}

struct Writer {
  std::string Bytes;

  template <typename... T> void operator()(const T &...Items) {
    (write(Items), ...);
  }

  template <typename T> void write(const T &Item) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      Bytes.append(reinterpret_cast<const char *>(&Item), sizeof Item);
    } else if constexpr (std::is_same_v<T, std::string>) {
      write(Item.size());
      Bytes += Item;
    } else if constexpr (requires { Item.size(); }) {
      write(Item.size());
      for (const auto &Each : Item)
        write(Each);
    } else {
      members(*this, Item);
    }
  }
};

struct Reader {
  std::string_view Rest;
  bool Failed = false;

  template <typename... T> void operator()(T &...Items) { (read(Items), ...); }

  void take(void *Into, size_t Size) {
    Failed |= Size > Rest.size();
    if (Failed)
      return;
    std::memcpy(Into, Rest.data(), Size);
    Rest.remove_prefix(Size);
  }

  size_t length() {
    size_t Length = 0;
    read(Length);
    Failed |= Length > Rest.size();
    return Failed ? 0 : Length;
  }

  template <typename T> void read(T &Item) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      take(&Item, sizeof Item);
    } else if constexpr (std::is_same_v<T, std::string>) {
      Item.resize(length());
      take(Item.data(), Item.size());
    } else if constexpr (requires { Item.size(); }) {
      Item.resize(length());
      for (auto &Each : Item)
        read(Each);
    } else {
      members(*this, Item);
    }
  }
};

} // namespace

std::string_view nameOf(Rule Id) { return Rules[static_cast<size_t>(Id)].Name; }

std::optional<Rule> findRule(std::string_view Name) {
  constexpr std::string_view Prefix = "mpilint-";
  if (Name.starts_with(Prefix))
    Name.remove_prefix(Prefix.size());
  for (const RuleEntry &Each : Rules)
    if (Each.AtRunTime && Each.Name == Name)
      return Each.Id;
  return std::nullopt;
}

void RankSet::add(const RankSet &Other) {
  std::vector<Range> All(Ranges.size() + Other.Ranges.size());
  std::merge(Ranges.begin(), Ranges.end(), Other.Ranges.begin(),
             Other.Ranges.end(), All.begin(),
             [](Range A, Range B) { return A.First < B.First; });
  Ranges.clear();
  for (Range Next : All)
    if (!Ranges.empty() && Next.First - 1 <= Ranges.back().Last)
      Ranges.back().Last = std::max(Ranges.back().Last, Next.Last);
    else
      Ranges.push_back(Next);
}

std::string RankSet::text() const {
  constexpr size_t MaxRanges = 8;
  std::string List;
  int64_t Total = 0, Unlisted = 0;
  for (size_t Index = 0; Index < Ranges.size(); ++Index) {
    auto [First, Last] = Ranges[Index];
    Total += Last - First + 1;
    if (Index >= MaxRanges) {
      Unlisted += Last - First + 1;
      continue;
    }
    List += (Index ? ", " : "") + std::to_string(First);
    if (Last != First)
      List += "-" + std::to_string(Last);
  }
  if (Unlisted)
    List += " and " + std::to_string(Unlisted) + " more";
  return (Total == 1 ? "rank " : "ranks ") + List;
}

void Finding::absorb(Finding Other) {
  Count += Other.Count;
  Bytes += Other.Bytes;
  Ranks.add(Other.Ranks);
  Cleared |= Other.Cleared;
  Shown |= Other.Shown;
  for (Example &New : Other.Examples) {
    auto Same =
        std::find_if(Examples.begin(), Examples.end(), [&](const Example &Old) {
          return Old.Message == New.Message;
        });
    if (Same != Examples.end()) {
      Same->Count += New.Count;
      Same->Ranks.add(New.Ranks);
    } else if (Examples.size() < MaxExamples) {
      Examples.push_back(std::move(New));
    }
  }
  std::stable_partition(Examples.begin(), Examples.end(),
                        [](const Example &Each) { return !Each.Weak; });
}

Finding makeFinding(Rule Id, std::string Subject, Stack Frames, Example What,
                    int Rank) {
  Finding Result{Id, std::move(Subject), std::move(Frames)};
  Result.Count = What.Count;
  Result.Ranks = What.Ranks = RankSet::of(Rank);
  Result.Examples.push_back(std::move(What));
  return Result;
}

void Census::add(Finding New) {
  Writer Key;
  Key(New.Id, New.Subject, New.Frames);
  auto [Place, IsNew] = Findings.try_emplace(std::move(Key.Bytes));
  if (IsNew)
    Place->second = std::move(New);
  else
    Place->second.absorb(std::move(New));
}

void Census::merge(Census Other) {
  Ranks.add(Other.Ranks);
  for (const auto &[Kind, Peak] : Other.Peaks)
    Peaks[Kind] = std::max(Peaks[Kind], Peak);
  Findings.merge(Other.Findings);
  for (auto &[Key, Shared] : Other.Findings)
    Findings[Key].absorb(std::move(Shared));
}

std::vector<Finding> Census::takeFindings() {
  std::vector<Finding> Result;
  for (auto &[Key, Each] : Findings)
    if (!Each.Cleared)
      Result.push_back(std::move(Each));
  Findings.clear();
  return Result;
}

std::string Census::encode() const {
  Writer Out;
  Out(Ranks, Peaks.size());
  for (const auto &[Kind, Peak] : Peaks)
    Out(Kind, Peak);
  Out(Findings.size());
  for (const auto &[Key, Each] : Findings)
    Out(Each);
  return std::move(Out.Bytes);
}

std::optional<Census> Census::decode(std::string_view Bytes) {
  Reader In{Bytes};
  Census Result;
  In(Result.Ranks);
  for (size_t Left = In.length(); Left; --Left) {
    std::string Kind;
    In(Kind);
    In(Result.Peaks[Kind]);
  }
  for (size_t Left = In.length(); Left && !In.Failed; --Left) {
    Finding Each;
    In(Each);
    Result.add(std::move(Each));
  }
  if (In.Failed || !In.Rest.empty())
    return std::nullopt;
  return Result;
}

MergeTree::MergeTree(int Rank, int Size) {
  for (int64_t Step = 1; Step < Size && !Parent; Step *= 2)
    if (Rank & Step)
      Parent = Rank - Step;
    else if (Rank + Step < Size)
      Children.push_back(Rank + Step);
}

} // namespace mpilint::runtime
