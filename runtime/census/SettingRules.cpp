#include "runtime/census/SettingRules.h"

#include "checkers/model/Hints.h"
#include "checkers/model/Text.h"

#include <algorithm>

namespace mpilint::runtime {
namespace {

/// Frameworks of Open MPI's launchers and of OpenSHMEM, and components that
/// only some builds have. Their names are real though they resemble others.
constexpr std::string_view UnlistedWords =
    "orte prte opal plm ras rml ess oob odls rmaps iof rtc dfs crs crcp pmix "
    "spml scoll sshmem oshmem shmem ucx uct ucc ofi psm mxm fca ml sm cm tcp "
    "ugni usnic openib smcuda cuda rocm hcoll han acoll xhc gpfs pvfs ime ufs "
    "lustre yalla pt2pt";

bool isUnlistedWord(std::string_view Word) {
  std::vector<std::string_view> Words = model::split(UnlistedWords, ' ');
  return std::find(Words.begin(), Words.end(), Word) != Words.end();
}

std::string withoutDigits(std::string_view Word) {
  std::string Result(Word);
  std::erase_if(Result, [](char Each) { return Each >= '0' && Each <= '9'; });
  return Result;
}

/// Whether the name is another framework's, component's or version's.
bool isSibling(std::string_view Name, std::string_view Listed) {
  auto Own = model::split(Name, '_'), Other = model::split(Listed, '_');
  for (size_t Index = 0; Index < 2; ++Index)
    if (Index < Own.size() && Index < Other.size() &&
        Own[Index] != Other[Index])
      return isUnlistedWord(withoutDigits(Own[Index])) ||
             isUnlistedWord(Own[Index]) ||
             withoutDigits(Own[Index]) == withoutDigits(Other[Index]);
  return false;
}

std::optional<long> numberIn(const std::string &Text) {
  char *End = nullptr;
  long Value = std::strtol(Text.c_str(), &End, 0);
  return Text.empty() || *End ? std::nullopt : std::optional(Value);
}

bool isTruthWord(const std::string &Lower) {
  constexpr std::string_view Words[] = {"true", "false", "yes",     "no",
                                        "on",   "off",   "enabled", "disabled",
                                        "t",    "f",     "y",       "n"};
  return std::find(std::begin(Words), std::end(Words), Lower) !=
         std::end(Words);
}

bool accepts(const Variable &Known, const std::string &Value) {
  auto Has = [&](std::string_view Word) {
    return std::ranges::any_of(Known.Choices, [&](const auto &Choice) {
      return model::lowerCase(Choice.first) == model::lowerCase(Word);
    });
  };
  if (Has("true") && isTruthWord(model::lowerCase(Value)))
    return true;
  // Truth values, verbosity levels and sets of flags take any number.
  bool Flags = Known.Name.ends_with("flags");
  if (std::optional<long> Number = numberIn(Value))
    return Flags || Has("true") || Has("debug") ||
           std::ranges::any_of(Known.Choices, [&](const auto &Choice) {
             return Choice.second == *Number;
           });
  if (!Flags)
    return Has(Value);
  return std::ranges::all_of(model::split(Value, ','),
                             [&](std::string_view Word) {
                               return Has(Word) || numberIn(std::string(Word));
                             });
}

/// MPICH describes each choice as "name - meaning", with no line breaks kept.
bool lacksChoice(const std::string &Description, const std::string &Value) {
  if (Description.find(" - ") == std::string::npos || numberIn(Value) ||
      Description.find("auto") == std::string::npos ||
      isTruthWord(model::lowerCase(Value)))
    return false;
  for (size_t At = 0; (At = Description.find(Value, At)) != std::string::npos;
       ++At)
    if (model::trim(std::string_view(Description).substr(At + Value.size()))
            .starts_with('-'))
      return false;
  return true;
}

} // namespace

const Variable *findVariable(std::string_view Name,
                             std::span<const Variable> Known) {
  auto Found = std::ranges::find(Known, Name, &Variable::Name);
  return Found == Known.end() ? nullptr : &*Found;
}

void addFileSettings(const std::string &Path, std::string_view Text,
                     std::vector<Setting> &Into) {
  if (Text.starts_with("\xEF\xBB\xBF"))
    Text.remove_prefix(3);
  for (unsigned Number = 1; !Text.empty(); ++Number) {
    size_t End = Text.find('\n');
    std::string_view Line = Text.substr(0, End);
    Text.remove_prefix(End == Text.npos ? Text.size() : End + 1);
    Line = Line.substr(0, Line.find('#'));
    size_t Equals = Line.find('=');
    if (Equals == Line.npos)
      continue;
    Setting New{"", std::string(model::trim(Line.substr(0, Equals))),
                std::string(model::trim(Line.substr(Equals + 1))), Path,
                Number};
    std::erase_if(Into, [&](const Setting &Old) {
      return !Old.Line && Old.Name == New.Name &&
             model::trim(Old.Value) == New.Value;
    });
    Into.push_back(std::move(New));
  }
}

std::optional<Example> judgeSetting(const Setting &Given,
                                    std::span<const Variable> Known) {
  std::string Spelt = Given.Prefix + Given.Name;
  std::string Subject = "setting " + model::quoteHint(Spelt) +
                        (Given.Line ? "" : " in the environment");
  Example What{"", {{"name", Spelt}, {"value", Given.Value}}};
  if (const Variable *Real = findVariable(Given.Name, Known)) {
    if (Given.Value.empty() ||
        (Real->Choices.empty() ? !lacksChoice(Real->Description, Given.Value)
                               : accepts(*Real, Given.Value)))
      return std::nullopt;
    What.Message =
        Subject + " does not take the value " + model::quoteHint(Given.Value);
    std::vector<std::string> Names;
    for (const auto &[Name, Number] : Real->Choices)
      Names.push_back("'" + Name + "'");
    if (!Names.empty())
      What.Message += "; it takes " + model::joinList(Names, "or");
    return What;
  }

  std::vector<std::string_view> Names;
  for (const Variable &Each : Known)
    Names.push_back(Each.Name);
  std::string_view Meant = model::nearestKey(Given.Name, Names);
  if (Meant.empty() || isSibling(Given.Name, Meant))
    return std::nullopt;
  std::string Suggestion = Given.Prefix + std::string(Meant);
  What.Message = Subject + " has no effect; did you mean '" + Suggestion + "'?";
  What.Fields.push_back({"suggestion", Suggestion});
  return What;
}

} // namespace mpilint::runtime
