#include "driver/BuildSwitches.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace mpilint::driver {
namespace {

/// Each build analyses the project again, so a large project gets fewer.
constexpr size_t MaxBuilds = 8, MaxUnitsOfAllBuilds = 512;
constexpr size_t MaxSwitchedUnits = 16;

/// What the directives of one file say of macros.
struct MacroUses {
  std::vector<std::string> Tested;
  StringSet<> Defined;
  /// The numbers that stand where the build gives none.
  StringMap<int64_t> Defaults;
};

SmallVector<StringRef> wordsOf(StringRef Line) {
  SmallVector<StringRef> Words;
  SplitString(Line.split("/*").first.split("//").first, Words,
              " \t\r\\()!&|<>=+*,");
  return Words;
}

MacroUses macroUsesIn(StringRef Text) {
  MacroUses Found;
  SmallVector<StringRef> Previous;
  for (StringRef Line : split(Text, '\n')) {
    Line = Line.ltrim(" \t\xEF\xBB\xBF");
    SmallVector<StringRef> Words;
    if (!Line.consume_front("#") || (Words = wordsOf(Line)).size() < 2)
      continue;
    if (Words[0].starts_with("if") || Words[0].starts_with("elif")) {
      // A name that starts with an underscore is the compiler's.
      for (StringRef Name : drop_begin(Words))
        if (isAlpha(Name.front()) && Name != "defined" &&
            all_of(Name,
                   [](char Each) { return isAlnum(Each) || Each == '_'; }))
          Found.Tested.push_back(Name.str());
    } else if (Words[0] == "define") {
      int64_t Value = 0;
      if (Words.size() == 3 && is_contained(Previous, Words[1]) &&
          to_integer(Words[2], Value))
        Found.Defaults[Words[1]] = Value;
      else
        Found.Defined.insert(Words[1]);
    }
    Previous = Words;
  }
  return Found;
}

class SwitchFinder {
public:
  SwitchFinder(ArrayRef<std::string> Roots, Pipeline &Stages)
      : Roots(Roots), Stages(Stages) {}

  std::vector<BuildSwitch> find(const std::set<std::string> &Edited) {
    ArrayRef<Source> Sources = Stages.inputs().Sources;
    size_t Wanted = std::min(MaxBuilds, MaxUnitsOfAllBuilds / Sources.size());
    if (!Wanted)
      return {};
    auto Order = to_vector(seq(Sources.size()));
    std::ranges::stable_partition(Order, [&](size_t Unit) {
      return any_of(filesOf(Unit), [&](StringRef File) {
        return Edited.contains(File.str());
      });
    });
    MapVector<StringRef, std::vector<size_t>> Testers;
    for (const std::string &File : Edited)
      for (StringRef Name : usesIn(File).Tested)
        Testers[Name];
    for (size_t Unit : Order)
      for (StringRef File : filesOf(Unit))
        for (StringRef Name : usesIn(File).Tested)
          if (std::vector<size_t> &Units = Testers[Name];
              Units.size() < MaxSwitchedUnits && !is_contained(Units, Unit))
            Units.push_back(Unit);
    std::vector<BuildSwitch> Switches;
    for (auto &[Name, Units] : Testers)
      if (Switches.size() < Wanted && !Units.empty())
        if (std::string Flag = flagFor(Name, Units.front()); !Flag.empty())
          Switches.push_back({Flag, std::move(Units)});
    return Switches;
  }

private:
  std::vector<StringRef> filesOf(size_t Unit) {
    std::vector<StringRef> Files;
    if (const Lowered *Read = Stages.units()[Unit])
      for (StringRef Path : Read->Needs.Files)
        if (StringRef Real = Stages.units().disk().realPathOf(Path);
            any_of(Roots, [&](StringRef Root) { return isUnder(Real, Root); }))
          Files.push_back(Real);
    return Files;
  }

  const MacroUses &usesIn(StringRef File) {
    auto [Entry, IsNew] = Known.try_emplace(File);
    if (IsNew)
      if (auto Text = MemoryBuffer::getFile(File))
        Entry->second = macroUsesIn((*Text)->getBuffer());
    return Entry->second;
  }

  /// Empty if the project's own text decides the macro.
  std::string flagFor(StringRef Name, size_t Unit) {
    std::string Defines = ("-D" + Name).str();
    ArrayRef Arguments = Stages.inputs().Sources[Unit].Arguments;
    for (auto [Before, Given] : zip(Arguments, Arguments.drop_front()))
      if (auto [Flag, Value] = StringRef(Given).split('=');
          Flag == (Before == "-D" ? Name : StringRef(Defines)))
        return Value == "0" ? Defines + "=1" : ("-U" + Name).str();
    std::string Value;
    for (StringRef File : filesOf(Unit)) {
      const MacroUses &Uses = usesIn(File);
      if (Uses.Defined.contains(Name))
        return "";
      if (Uses.Defaults.contains(Name))
        Value = Uses.Defaults.lookup(Name) ? "=0" : "=1";
    }
    return Defines + Value;
  }

  ArrayRef<std::string> Roots;
  Pipeline &Stages;
  StringMap<MacroUses> Known;
};

} // namespace

std::vector<BuildSwitch> switchesNear(const std::set<std::string> &Edited,
                                      ArrayRef<std::string> Roots,
                                      Pipeline &Stages) {
  return SwitchFinder(Roots, Stages).find(Edited);
}

} // namespace mpilint::driver
