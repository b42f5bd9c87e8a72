// Counts the verdicts for --statistics.

#ifndef MPILINT_REPORT_TALLY_H
#define MPILINT_REPORT_TALLY_H

#include "checkers/report/Statistics.h"

#include "llvm/Support/raw_ostream.h"

namespace mpilint::report {

/// Sorts the verdicts by place, and keeps the one that counts for each site.
void mergeVerdicts(Results &Found);

/// A line for each subject and, if asked, one for each undecided site.
void printTally(llvm::ArrayRef<Verdict> Verdicts, bool ListUndecided,
                llvm::raw_ostream &Out);

} // namespace mpilint::report

#endif
