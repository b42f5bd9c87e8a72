// Reads bytes as a baseline and as a saved report.

#include "checkers/report/Baseline.h"
#include "checkers/report/Json.h"

using namespace mpilint::report;

extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  llvm::StringRef Text(Data, Size);
  if (std::optional<Baseline> Read = expectedToOptional(readBaseline(Text))) {
    Baseline Again = cantFail(readBaseline(writeBaseline(*Read)));
    Comparison Same = compare(*Read, Again, [](auto) { return true; });
    if (!Same.New.empty() || !Same.Missing.empty())
      abort();
  }

  Report Run{.Root = "/project",
             .PageOf = [](Rule) { return llvm::StringRef(); }};
  if (errorToBool(readJson(Text, Run)))
    return 0;
  Run.Fingerprints.resize(Run.Findings.size());
  for (Format Style :
       {Format::Text, Format::Json, Format::GitHub, Format::GitLab})
    print(Run, Style, llvm::nulls());
  return 0;
}
