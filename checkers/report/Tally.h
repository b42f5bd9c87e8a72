// Counts the verdicts, for the summary line, the formats and --statistics.

#ifndef MPILINT_REPORT_TALLY_H
#define MPILINT_REPORT_TALLY_H

#include "checkers/report/Statistics.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"

namespace mpilint::report {

/// Sorts the verdicts by place, and keeps the one that counts for each site.
void mergeVerdicts(Results &Found);

struct Counts {
  size_t Proved = 0, Reported = 0, LostToUnknown = 0, OverBudget = 0;

  size_t undecided() const { return LostToUnknown + OverBudget; }
  size_t total() const { return Proved + Reported + undecided(); }
};

struct Coverage {
  Counts Sites, Messages, Keys;
};

/// The verdicts must be merged.
Coverage countVerdicts(llvm::ArrayRef<Verdict> Verdicts);

/// "undecided: 2 sites, 1 message, 0 keys (1 cut off by a budget)"
std::string describeUndecided(const Coverage &Counted);

/// "severity: 2 high, 1 low"
std::string describeSeverities(llvm::ArrayRef<Finding> Findings);

bool isUndecided(const Verdict &Site);
/// "lost to unknown code: it goes to 'attach'"
std::string describe(const Verdict &Site);

llvm::json::Value toJSON(const Coverage &Counted);

enum class Listing : uint8_t { None, Undecided, All };

/// A line for each subject, after one for each site that is to be listed.
void printTally(llvm::ArrayRef<Verdict> Verdicts, Listing Sites,
                llvm::raw_ostream &Out);

} // namespace mpilint::report

#endif
