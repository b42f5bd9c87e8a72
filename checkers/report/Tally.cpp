#include "checkers/report/Tally.h"

#include "checkers/report/Text.h"

using namespace llvm;

namespace mpilint::report {

void mergeVerdicts(Results &Found) {
  stable_sort(Found.Verdicts, [](const Verdict &A, const Verdict &B) {
    return std::tie(A.Where, A.About, B.Result) <
           std::tie(B.Where, B.About, A.Result);
  });
  auto SameSite = [](const Verdict &A, const Verdict &B) {
    return A.Where == B.Where && A.About == B.About;
  };
  Found.Verdicts.erase(unique(Found.Verdicts, SameSite), Found.Verdicts.end());
}

static constexpr StringLiteral Unknown = "lost to unknown code";
static constexpr StringLiteral OverBudget = "cut off by a budget";

static void printCounts(ArrayRef<Verdict> Verdicts, Subject About,
                        StringRef Sites, StringRef Proved, raw_ostream &Out) {
  std::map<Outcome, size_t> Counts;
  size_t Total = 0;
  for (const Verdict &Each : Verdicts)
    if (Each.About == About) {
      ++Counts[Each.Result];
      ++Total;
    }
  Out << formatv("{0}: {1} ({2} proved {3}, {4} reported, {5} {6}, {7} {8})\n",
                 Sites, Total, Counts[Outcome::Proved], Proved,
                 Counts[Outcome::Reported], Counts[Outcome::LostToUnknown],
                 Unknown, Counts[Outcome::OverBudget], OverBudget);
}

void printTally(ArrayRef<Verdict> Verdicts, bool ListUndecided,
                raw_ostream &Out) {
  for (const Verdict &Each : Verdicts) {
    if (!ListUndecided || Each.Result == Outcome::Proved ||
        Each.Result == Outcome::Reported)
      continue;
    Out << oneLine(displayLocation(Each.Where)) << ": remark: "
        << (Each.Result == Outcome::OverBudget ? OverBudget : Unknown)
        << (Each.Reason.empty() ? "" : ": ") << oneLine(Each.Reason) << '\n';
  }
  printCounts(Verdicts, Subject::Creation, "creation sites", "freed", Out);
  printCounts(Verdicts, Subject::Message, "sends and receives", "matched", Out);
  printCounts(Verdicts, Subject::InfoKey, "info keys", "read", Out);
}

} // namespace mpilint::report
