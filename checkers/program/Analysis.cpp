#include "checkers/program/Analysis.h"

namespace mpilint::program {

// Not implemented yet: every function is a question.
Analysis analyze(llvm::ArrayRef<facts::Unit> Units, View, const Options &,
                 const Summaries &) {
  Analysis Result;
  for (const facts::Unit &Each : Units) {
    UnitPlan &Plan = Result.Plans.emplace_back();
    for (const facts::Function &Definition : Each.Functions)
      Plan.Questions.push_back({Definition.Id});
  }
  return Result;
}

} // namespace mpilint::program
