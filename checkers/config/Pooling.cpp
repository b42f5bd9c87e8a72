#include "checkers/config/Pooling.h"

#include <fnmatch.h>

using namespace llvm;
using mpilint::link::Options;

namespace mpilint::config {
namespace {

/// One entry of a list option: its pattern, and the rest of what it says.
using Entry = std::pair<std::string, std::string>;

Entry entryOf(const link::DeclaredEffect &Each) {
  return {Each.Function, formatv("{0} {1}", static_cast<int>(Each.Effect),
                                 Each.Parameter.value_or(UINT_MAX))};
}
Entry entryOf(const link::DeclaredPair &Each) {
  return {Each.Open, "/" + Each.Close};
}
Entry entryOf(const std::string &InfoKey) { return {InfoKey, ""}; }

/// The folders that are configured alike, or a pool of such groups.
struct Group {
  Options Settings;
  std::set<Entry> Declared;
  /// What others declare of names that its files use, and it does not.
  std::set<Entry> Refused;

  explicit Group(const Options &Given) : Settings(Given) {
    auto Add = [&](const auto &List) {
      for (const auto &Each : List)
        Declared.insert(entryOf(Each));
    };
    Add(Given.Effects);
    Add(Given.Pairs);
    Add(Given.InfoKeys);
  }

  /// Settings that no later filter can undo.
  auto mode() const {
    return std::tuple(Settings.IgnoreOnceOnly, Settings.ExactTypes,
                      StringRef(Settings.TargetLibrary),
                      Settings.enabled(report::Rule::UnreadInfoKey));
  }

  bool admits(const Group &Other) const {
    return mode() == Other.mode() &&
           none_of(Other.Declared,
                   [&](const Entry &Each) { return Refused.contains(Each); }) &&
           none_of(Other.Refused,
                   [&](const Entry &Each) { return Declared.contains(Each); });
  }

  void absorb(const Group &Other) {
    auto Unite = [&](auto &List, const auto &More) {
      for (const auto &Each : More)
        if (Declared.insert(entryOf(Each)).second)
          List.push_back(Each);
    };
    auto Intersect = [](auto &Set, const auto &With) {
      std::erase_if(Set, [&](auto Each) { return !With.contains(Each); });
    };
    Unite(Settings.Effects, Other.Settings.Effects);
    Unite(Settings.Pairs, Other.Settings.Pairs);
    Unite(Settings.InfoKeys, Other.Settings.InfoKeys);
    Intersect(Settings.DisabledRules, Other.Settings.DisabledRules);
    Intersect(Settings.IgnoredKinds, Other.Settings.IgnoredKinds);
    Refused.insert(Other.Refused.begin(), Other.Refused.end());
  }
};

/// For each function's name and each string, the groups that use it. Sorted, so
/// that a pattern need only look at the names with its prefix.
using Users = std::map<std::string, std::set<size_t>>;

void addNames(const facts::Unit &Facts, size_t User, Users &Names) {
  for (const facts::Declaration &Each : Facts.Declarations)
    Names[Each.Name.str()].insert(User);
  for (const facts::Function &Definition : Facts.Functions) {
    Names[Definition.Name.str()].insert(User);
    for (const facts::Expr &Each : Definition.Expressions)
      if (Each.Kind == facts::ExprKind::String ||
          Each.Kind == facts::ExprKind::Function)
        Names[Each.Name.str()].insert(User);
  }
}

void findRefusals(const Users &Names, MutableArrayRef<Group> Groups) {
  std::set<Entry> All;
  for (const Group &Each : Groups)
    All.insert(Each.Declared.begin(), Each.Declared.end());
  for (const Entry &Said : All) {
    const std::string &Pattern = Said.first;
    std::string Prefix = Pattern.substr(0, Pattern.find_first_of("*?[\\"));
    for (auto Name = Names.lower_bound(Prefix);
         Name != Names.end() && Name->first.starts_with(Prefix); ++Name)
      if (fnmatch(Pattern.c_str(), Name->first.c_str(), 0) == 0)
        for (size_t User : Name->second)
          if (!Groups[User].Declared.contains(Said))
            Groups[User].Refused.insert(Said);
  }
}

} // namespace

Pools poolSettings(ArrayRef<facts::Unit> Units,
                   ArrayRef<const Configuration *> Configured) {
  Pools Result;
  std::vector<Group> Groups;
  std::vector<size_t> GroupOf;
  for (const Configuration *Each : Configured) {
    auto [Known, IsNew] = Result.ByKey.try_emplace(Each->key(), Groups.size());
    if (IsNew)
      Groups.emplace_back(Each->Analysis);
    GroupOf.push_back(Known->second);
  }
  if (Groups.size() > 1) {
    Users Names;
    for (auto [Facts, User] : zip_equal(Units, GroupOf))
      addNames(Facts, User, Names);
    findRefusals(Names, Groups);
  }

  std::vector<Group> Pooled;
  std::vector<size_t> PoolOf;
  for (const Group &Each : Groups) {
    auto Pool =
        find_if(Pooled, [&](const Group &Other) { return Other.admits(Each); });
    PoolOf.push_back(Pool - Pooled.begin());
    if (Pool == Pooled.end())
      Pooled.push_back(Each);
    else
      Pool->absorb(Each);
  }
  for (auto &Known : Result.ByKey)
    Known.second = PoolOf[Known.second];
  for (Group &Each : Pooled)
    Result.Settings.push_back(std::move(Each.Settings));
  return Result;
}

} // namespace mpilint::config
