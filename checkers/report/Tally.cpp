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

bool isUndecided(const Verdict &Site) {
  return Site.Result != Outcome::Proved && Site.Result != Outcome::Reported;
}

Coverage countVerdicts(ArrayRef<Verdict> Verdicts) {
  Coverage Counted;
  for (const Verdict &Each : Verdicts) {
    Counts &Of = Each.About == Subject::Creation  ? Counted.Sites
                 : Each.About == Subject::Message ? Counted.Messages
                                                  : Counted.Keys;
    Of.Proved += Each.Result == Outcome::Proved;
    Of.Reported += Each.Result == Outcome::Reported;
    Of.LostToUnknown += Each.Result == Outcome::LostToUnknown;
    Of.OverBudget += Each.Result == Outcome::OverBudget;
  }
  return Counted;
}

std::string describeUndecided(const Coverage &Counted) {
  size_t CutOff = 0;
  SmallVector<std::string, 3> Parts;
  for (auto [Of, Noun] : {std::pair{Counted.Sites, "site"},
                          {Counted.Messages, "message"},
                          {Counted.Keys, "key"}}) {
    Parts.push_back(formatv("{0} {1}{2}", Of.undecided(), Noun,
                            Of.undecided() == 1 ? "" : "s"));
    CutOff += Of.OverBudget;
  }
  std::string Text = "undecided: " + join(Parts, ", ");
  if (CutOff)
    Text += formatv(" ({0} {1})", CutOff, OverBudget);
  return Text;
}

std::string describeSeverities(ArrayRef<Finding> Findings) {
  SmallVector<std::string, 3> Parts;
  for (Severity Level : {Severity::High, Severity::Medium, Severity::Low})
    if (size_t Count = count_if(Findings, [&](const Finding &Each) {
          return Each.severity() == Level;
        }))
      Parts.push_back(formatv("{0} {1}", Count, nameOf(Level)));
  return "severity: " + join(Parts, ", ");
}

json::Value toJSON(const Coverage &Counted) {
  auto Encode = [](const Counts &Of) {
    return json::Object{{"total", Of.total()},
                        {"proved", Of.Proved},
                        {"reported", Of.Reported},
                        {"undecided", Of.undecided()},
                        {"over_budget", Of.OverBudget}};
  };
  return json::Object{{"sites", Encode(Counted.Sites)},
                      {"messages", Encode(Counted.Messages)},
                      {"keys", Encode(Counted.Keys)}};
}

static StringRef provedWord(Subject About) {
  return About == Subject::Creation  ? "freed"
         : About == Subject::Message ? "matched"
                                     : "read";
}

static void printCounts(const Counts &Of, StringRef Sites, Subject About,
                        raw_ostream &Out) {
  Out << formatv("{0}: {1} ({2} proved {3}, {4} reported, {5} {6}, {7} {8})\n",
                 Sites, Of.total(), Of.Proved, provedWord(About), Of.Reported,
                 Of.LostToUnknown, Unknown, Of.OverBudget, OverBudget);
}

std::string describe(const Verdict &Site) {
  switch (Site.Result) {
  case Outcome::Proved:
    return "proved " + provedWord(Site.About).str();
  case Outcome::Reported:
    return "reported";
  case Outcome::LostToUnknown:
    return Unknown.str() + ": " + asWritten(Site.Reason);
  case Outcome::OverBudget:
    return OverBudget.str() + ": " + asWritten(Site.Reason);
  }
  llvm_unreachable("every outcome has its case");
}

void printTally(ArrayRef<Verdict> Verdicts, Listing Sites, raw_ostream &Out) {
  for (const Verdict &Each : Verdicts)
    if (Sites == Listing::All ||
        (Sites == Listing::Undecided && isUndecided(Each)))
      Out << oneLine(displayLocation(Each.Where))
          << ": remark: " << oneLine(describe(Each)) << '\n';
  Coverage Counted = countVerdicts(Verdicts);
  printCounts(Counted.Sites, "creation sites", Subject::Creation, Out);
  printCounts(Counted.Messages, "sends and receives", Subject::Message, Out);
  printCounts(Counted.Keys, "info keys", Subject::InfoKey, Out);
}

} // namespace mpilint::report
