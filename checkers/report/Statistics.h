// What the analyses decided, and what they had to leave undecided.

#ifndef MPILINT_REPORT_STATISTICS_H
#define MPILINT_REPORT_STATISTICS_H

#include "checkers/report/Finding.h"

namespace mpilint::report {

enum class Subject : uint8_t { Creation, Message, InfoKey };

/// For one site, a later outcome overrides an earlier one.
enum class Outcome : uint8_t { Proved, LostToUnknown, OverBudget, Reported };

/// The verdict on one creating call, send, receive or MPI_Info_set.
struct Verdict {
  Subject About = Subject::Creation;
  Outcome Result = Outcome::Proved;
  Location Where;
  /// For an undecided site, what stopped the analysis.
  std::string Reason;
};

struct Results {
  std::vector<Finding> Findings;
  std::vector<Verdict> Verdicts;
};

} // namespace mpilint::report

#endif
