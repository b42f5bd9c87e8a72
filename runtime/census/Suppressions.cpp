#include "runtime/census/Suppressions.h"

#include "checkers/model/Text.h"

#include <fnmatch.h>

namespace mpilint::runtime {

bool Suppression::matches(const Finding &Candidate) const {
  if (Id && *Id != Candidate.Id)
    return false;
  auto Fits = [&](const std::string &Name) {
    return Pattern == Name || fnmatch(Pattern.c_str(), Name.c_str(), 0) == 0;
  };
  auto FitsPath = [&](const std::string &Path) {
    if (Fits(Path))
      return true;
    for (size_t Slash = Path.find('/'); Slash != Path.npos;
         Slash = Path.find('/', Slash + 1))
      if (Fits(Path.substr(Slash + 1)))
        return true;
    return false;
  };
  if (Fits(Candidate.Subject))
    return true;
  for (const Frame &Each : Candidate.Frames)
    if (Fits(Each.Function) || FitsPath(Each.Module) || FitsPath(Each.File) ||
        FitsPath(Each.File + ":" + std::to_string(Each.Line)))
      return true;
  return false;
}

/// Returns what is wrong with the line, if anything.
static std::string readEntry(std::string_view Line, Suppression &Into) {
  size_t Colon = Line.find(':');
  if (Colon != Line.npos)
    Into.Pattern = model::trim(Line.substr(Colon + 1));
  if (Into.Pattern.empty())
    return "expected RULE:PATTERN";
  std::string Name(model::trim(Line.substr(0, Colon)));
  Into.Id = findRule(Name);
  if (!Into.Id && Name != "*")
    return "'" + Name + "' is not a rule that applies at run time";
  return "";
}

std::optional<std::vector<Suppression>>
parseSuppressions(std::string_view Text, std::string &Problem) {
  unsigned Number = 0;
  auto Fail = [&](const std::string &Why) {
    Problem = std::to_string(Number ? Number : 1) + ": " + Why;
    return std::nullopt;
  };
  if (Text.size() > MaxSuppressionBytes)
    return Fail("the file is larger than 1 MiB");
  if (Text.find('\0') != Text.npos)
    return Fail("the file holds zero bytes; save it as UTF-8");
  if (Text.starts_with("\xEF\xBB\xBF"))
    Text.remove_prefix(3);

  constexpr std::string_view VersionKey = "version:";
  const std::string NoVersion = "the file must start with 'version: 1'";
  std::vector<Suppression> Result;
  bool HasVersion = false;
  while (!Text.empty()) {
    size_t End = Text.find('\n');
    std::string_view Line = model::trim(Text.substr(0, End));
    Text.remove_prefix(End == Text.npos ? Text.size() : End + 1);
    ++Number;
    if (Line.empty() || Line.starts_with('#'))
      continue;
    if (HasVersion) {
      std::string Why = readEntry(Line, Result.emplace_back());
      if (!Why.empty())
        return Fail(Why);
      Result.back().Line = Number;
      continue;
    }
    if (!Line.starts_with(VersionKey))
      return Fail(NoVersion);
    std::string Version(model::trim(Line.substr(VersionKey.size())));
    if (Version != "1")
      return Fail("this mpilint reads version 1, not '" + Version + "'");
    HasVersion = true;
  }
  if (!HasVersion)
    return Fail(NoVersion);
  return Result;
}

} // namespace mpilint::runtime
