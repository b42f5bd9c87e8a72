#include "checkers/program/Analysis.h"

#include "checkers/program/info/InfoKeys.h"
#include "checkers/program/messages/Messages.h"

namespace mpilint::program {

// Not implemented yet: every function is a question.
Analysis analyze(llvm::ArrayRef<facts::Unit> Units, View Extent,
                 const Options &Settings, const Summaries &) {
  Analysis Result;
  Database Linked(Units, Extent);
  findUnmatchedMessages(Linked, Settings, Result.Results);
  findIneffectiveHints(Linked, Settings, Result.Results);
  for (const facts::Unit &Each : Units) {
    UnitPlan &Plan = Result.Plans.emplace_back();
    for (const facts::Function &Definition : Each.Functions)
      Plan.Questions.push_back({Definition.Id});
  }
  return Result;
}

} // namespace mpilint::program
