#include "checkers/config/OptionTable.h"

#include "checkers/config/Spelling.h"

#include "llvm/Support/YAMLParser.h"

using namespace llvm;

namespace mpilint::config {
namespace {

struct Setting {
  Configuration &Into;
  StringRef Value;
  StringRef Folder;

  SmallVector<StringRef> items(StringRef Separators = ";,\n") const {
    SmallVector<StringRef> Items;
    SplitString(Value, Items, Separators);
    for (StringRef &Each : Items)
      Each = Each.trim();
    erase(Items, "");
    return Items;
  }
};

struct Option {
  StringLiteral Name;
  Error (*Set)(const Setting &);
};

} // namespace

/// "datatype;group" names the kinds to report, and "-request" those to leave.
static Error setKinds(const Setting &Given) {
  SmallVector<StringRef> Names;
  std::set<model::HandleKind> All;
  for (const model::HandleTraits &Each : model::handleKinds()) {
    Names.push_back(Each.Id);
    All.insert(Each.Kind);
  }
  std::set<model::HandleKind> &Ignored = Given.Into.Analysis.IgnoredKinds;
  Ignored.clear();
  for (auto [Index, Item] : enumerate(Given.items())) {
    StringRef Name = Item;
    bool Leave = Name.consume_front("-");
    if (Name == "*") {
      Ignored = Leave ? All : std::set<model::HandleKind>();
      continue;
    }
    std::optional<model::HandleKind> Kind = model::kindOfId(Name);
    if (!Kind)
      return createStringError(unknownName("kind of handle", Name, Names));
    if (Index == 0 && !Leave)
      Ignored = All;
    if (Leave)
      Ignored.insert(*Kind);
    else
      Ignored.erase(*Kind);
  }
  return Error::success();
}

template <bool link::Options::*Flag>
static Error setFlag(const Setting &Given) {
  StringRef Text = Given.Value;
  std::optional<bool> Value = yaml::parseBool(Text);
  if (!Value && Text != "0" && Text != "1")
    return createStringError("'" + Text + "' is neither true nor false");
  Given.Into.Analysis.*Flag = Value.value_or(Text == "1");
  return Error::success();
}

static Error setPairs(const Setting &Given) {
  Given.Into.Analysis.Pairs.clear();
  for (StringRef Item : Given.items()) {
    auto [Open, Close] = Item.split('/');
    Open = Open.trim();
    Close = Close.trim();
    if (Open.empty() || Close.empty() || Close.contains('/'))
      return createStringError("write '" + Item + "' as OPEN/CLOSE");
    if (Open.count('*') > 1 || Open.count('*') < Close.count('*'))
      return createStringError("in '" + Item +
                               "', the opening name may have one *, and the "
                               "closing name may repeat it");
    Given.Into.Analysis.Pairs.push_back({Open.str(), Close.str()});
  }
  return Error::success();
}

/// Each item is "FUNCTION", "FUNCTION:2" or "FUNCTION:result".
template <link::Promise Effect> static Error setEffects(const Setting &Given) {
  auto &Effects = Given.Into.Analysis.Effects;
  erase_if(Effects, [](const auto &Each) { return Each.Effect == Effect; });
  for (StringRef Item : Given.items()) {
    auto [Function, Slot] = Item.rsplit(':');
    if (!Item.contains(':') || Function.ends_with(":")) {
      Effects.push_back({Item.str(), std::nullopt, Effect});
      continue;
    }
    unsigned Parameter = 0;
    if (Function.empty() ||
        (Slot.trim() != "result" &&
         (Slot.trim().getAsInteger(10, Parameter) || Parameter == 0)))
      return createStringError("write '" + Item +
                               "' as FUNCTION, FUNCTION:result or FUNCTION:N, "
                               "where N counts parameters from 1");
    Effects.push_back({Function.trim().str(), Parameter, Effect});
  }
  return Error::success();
}

static Error setInfoKeys(const Setting &Given) {
  SmallVector<StringRef> Keys = Given.items();
  Given.Into.Analysis.InfoKeys = {Keys.begin(), Keys.end()};
  return Error::success();
}

static Error setTargetLibrary(const Setting &Given) {
  static constexpr StringRef Libraries[] = {"mpich", "openmpi"};
  if (!Given.Value.empty() && !is_contained(Libraries, Given.Value))
    return createStringError(unknownName("library", Given.Value, Libraries));
  Given.Into.Analysis.TargetLibrary = Given.Value;
  return Error::success();
}

static Error setFailOn(const Setting &Given) {
  std::optional<report::Severity> Level = report::findSeverity(Given.Value);
  if (!Level)
    return createStringError(
        unknownName("severity", Given.Value, {"high", "medium", "low"}));
  Given.Into.FailOn = *Level;
  return Error::success();
}

static Error setExcludedPaths(const Setting &Given) {
  Given.Into.Excluded.clear();
  for (StringRef Item : Given.items(";\n")) {
    StringRef Base = Item.starts_with("/") ? "/" : Given.Folder;
    SmallString<128> Cleaned = Item.trim('/');
    sys::path::remove_dots(Cleaned, /*remove_dot_dot=*/true);
    StringRef Pattern = Cleaned;
    while (Pattern.consume_front("../"))
      Base = sys::path::parent_path(Base);
    if (Error Problem = GlobPattern::create(Pattern).takeError())
      return createStringError("'" + Item +
                               "': " + toString(std::move(Problem)));
    Given.Into.Excluded.push_back(
        {Base.str(), Pattern.empty() ? "*" : Pattern.str()});
  }
  return Error::success();
}

static constexpr Option Table[] = {
    {"mpilint.ExcludePaths", setExcludedPaths},
    {"mpilint.FailOn", setFailOn},
    {"mpilint.Creates", setEffects<link::Promise::Creates>},
    {"mpilint.Releases", setEffects<link::Promise::Releases>},
    {"mpilint.Adopts", setEffects<link::Promise::Adopts>},
    {"mpilint.Borrows", setEffects<link::Promise::Borrows>},
    {"mpilint.InfoKeys", setInfoKeys},
    {"mpilint.TargetLibrary", setTargetLibrary},
    {"mpilint-handle-leak.Kinds", setKinds},
    {"mpilint-handle-leak.IgnoreOnceOnly",
     setFlag<&link::Options::IgnoreOnceOnly>},
    {"mpilint-buffer-type-mismatch.ExactTypes",
     setFlag<&link::Options::ExactTypes>},
    {"mpilint-handle-leak.Pairs", setPairs},
};

std::vector<StringRef> optionNames() {
  std::vector<StringRef> Names;
  for (const Option &Each : Table)
    Names.push_back(Each.Name);
  return Names;
}

Error setOption(Configuration &Into, StringRef Name, StringRef Value,
                StringRef Folder) {
  for (const Option &Each : Table) {
    if (Each.Name != Name)
      continue;
    if (Error Problem = Each.Set({Into, Value.trim(), Folder}))
      return createStringError(Name + ": " + toString(std::move(Problem)));
    Into.Written[Name.str()] = Value;
    return Error::success();
  }
  // The right option under the wrong rule is far away by spelling.
  for (const Option &Each : Table)
    if (Each.Name.rsplit('.').second == Name.rsplit('.').second)
      return createStringError("unknown option '" + Name + "'; did you mean '" +
                               Each.Name + "'?");
  return createStringError(unknownName("option", Name, optionNames()));
}

} // namespace mpilint::config
