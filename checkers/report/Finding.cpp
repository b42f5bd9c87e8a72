#include "checkers/report/Finding.h"

#include "llvm/ADT/STLExtras.h"

namespace mpilint::report {

/// One call can create handles of two kinds, and each is its own defect.
static auto identity(const Finding &Found) {
  return std::tuple<const Location &, Rule, int>(
      Found.Where, Found.Id,
      Found.Leaked ? static_cast<int>(Found.Leaked->Kind) : -1);
}

void sortAndMerge(std::vector<Finding> &Findings) {
  llvm::stable_sort(Findings, [](const Finding &A, const Finding &B) {
    return identity(A) < identity(B);
  });
  auto Same = [](const Finding &A, const Finding &B) {
    return identity(A) == identity(B);
  };
  Findings.erase(llvm::unique(Findings, Same), Findings.end());
}

} // namespace mpilint::report
