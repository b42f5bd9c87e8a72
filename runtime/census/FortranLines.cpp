#include "runtime/census/FortranLines.h"

#include "checkers/model/Text.h"

#include <cstdint>
#include <cstring>

namespace mpilint::runtime {

std::optional<unsigned> findCallLine(std::istream &Source,
                                     const UnplacedCall &Call) {
  std::string Wanted = "call" + model::lowerCase(Call.Callee) + "(", Line;
  std::vector<unsigned> Found;
  for (unsigned Number = 1; Number < Call.Before && std::getline(Source, Line);
       ++Number) {
    Line = model::lowerCase(Line.substr(0, Line.find('!')));
    std::erase_if(Line, [](char Each) { return Each == ' ' || Each == '\t'; });
    if (Number > Call.After && Line.find(Wanted) != Line.npos)
      Found.push_back(Number);
  }
  if (Found.size() != Call.Earlier + 1 + Call.Later)
    return std::nullopt;
  return Found[Call.Earlier];
}

void countRepeats(std::string_view Code, size_t Return, UnplacedCall &Call) {
  constexpr size_t Length = 5;
  auto TargetOf = [&](size_t End) -> std::optional<int64_t> {
    if (End < Length || End > Code.size() || Code[End - Length] != '\xE8')
      return std::nullopt;
    int32_t Distance;
    std::memcpy(&Distance, &Code[End - sizeof Distance], sizeof Distance);
    return int64_t(End) + Distance;
  };
  std::optional<int64_t> Target = TargetOf(Return);
  for (size_t End = 0; Target && End <= Code.size(); ++End)
    if (End != Return && TargetOf(End) == Target)
      ++(End < Return ? Call.Earlier : Call.Later);
}

} // namespace mpilint::runtime
