#include "runtime/census/Options.h"

#include <cstdlib>

using namespace mpilint::runtime;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::string Problem;
  auto Parsed =
      parseOptions({reinterpret_cast<const char *>(Data), Size}, Problem);
  if (Parsed.has_value() != Problem.empty())
    std::abort();
  if (Parsed && (Parsed->Frames == 0 || Parsed->GrowthBytes == 0 ||
                 Parsed->ExitCode < 0 || Parsed->ExitCode > 255))
    std::abort();
  return 0;
}
