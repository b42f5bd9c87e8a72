#include "runtime/census/Suppressions.h"

#include <cstdlib>

using namespace mpilint::runtime;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  static const Finding Leak =
      makeFinding(Rule::HandleLeak, "datatype",
                  {{"/usr/lib/libgrid.so", 16, "makeHalo", "/src/halo.c", 12}},
                  {"leak"}, 0);
  std::string Text(reinterpret_cast<const char *>(Data), Size), Problem;
  for (const std::string &Each : {Text, "version: 1\n" + Text}) {
    Problem.clear();
    auto Parsed = parseSuppressions(Each, Problem);
    if (Parsed.has_value() != Problem.empty())
      std::abort();
    for (const Suppression &Entry : Parsed.value_or(std::vector<Suppression>()))
      if (Entry.Pattern.empty() ||
          (Entry.matches(Leak) && Entry.Id && Entry.Id != Leak.Id))
        std::abort();
  }
  return 0;
}
