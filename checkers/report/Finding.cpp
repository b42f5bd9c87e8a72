#include "checkers/report/Finding.h"

#include "checkers/report/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

#include <set>

namespace mpilint::report {

/// One call can create handles of two kinds, and each is its own defect.
static auto identity(const Finding &Found) {
  return std::tuple<const Location &, Rule, int>(
      Found.Where, Found.Id,
      Found.Leaked ? static_cast<int>(Found.Leaked->Kind) : -1);
}

static void nameOtherLeaks(Finding &First, llvm::ArrayRef<Finding> Alike) {
  llvm::SetVector<llvm::StringRef> Names;
  for (const Finding &Each : Alike)
    if (Each.Leaked && !Each.Leaked->Name.empty() &&
        Each.Leaked->Name != First.Leaked->Name)
      Names.insert(Each.Leaked->Name);
  for (auto [Index, Name] : llvm::enumerate(Names))
    First.Message += (Index == 0                 ? "; this call also leaks '"
                      : Index + 1 < Names.size() ? ", '"
                                                 : " and '") +
                     Name.str() + "'";
}

Severity Finding::severity() const {
  return Level.value_or(Leaked && Leaked->Repeats ? Severity::High
                                                  : traitsOf(Id).Usually);
}

Severity severityOfLeak(const LeakCircumstances &Leaked) {
  if (!Leaked.AfterError && (Leaked.Repeats || Leaked.Transfers))
    return Severity::High;
  return Leaked.Once ? Severity::Low : Severity::Medium;
}

static void dropConsequences(std::vector<Finding> &Findings) {
  using enum Rule;
  static const std::vector<Rule> CausesFirst[] = {
      {UseAfterFree, CallAfterFinalize, InvalidArgument, BufferTypeMismatch,
       CollectiveMismatch, MessageMismatch, Deadlock, UnmatchedRecv},
      {UseAfterFree, InvalidArgument, CollectiveMismatch, Deadlock,
       UnmatchedSend, BufferingHazard},
      {InvalidArgument, RmaEpoch, PendingBuffer},
      {HandleLeak, PendingBuffer},
      {UseAfterFree, UnreadInfoKey}};
  std::set<std::pair<Rule, Location>> Named, Plain;
  for (const Finding &Each : Findings) {
    // A leak that is harmless in itself explains nothing else.
    if (Each.Id != HandleLeak || Each.severity() != Severity::Low)
      Named.emplace(Each.Id, Each.Where);
    // Its notes lead from the caller that chose the argument to the call.
    for (const Note &Step :
         Each.Id == InvalidArgument ? Each.Notes : std::vector<Note>())
      Named.emplace(Each.Id, Step.Where);
    if (Each.Echoes.empty())
      Plain.emplace(Each.Id, Each.Where);
  }
  auto Follows = [&](const Finding &Each, const Location &Where) {
    return llvm::any_of(CausesFirst, [&](const std::vector<Rule> &Order) {
      auto Own = llvm::find(Order, Each.Id);
      return Own != Order.end() &&
             std::any_of(Order.begin(), Own,
                         [&](Rule Id) { return Named.contains({Id, Where}); });
    });
  };
  llvm::erase_if(Findings, [&](const Finding &Each) {
    return Follows(Each, Each.Where) ||
           llvm::any_of(Each.Echoes, [&](const Location &Where) {
             return Follows(Each, Where) || Plain.contains({Each.Id, Where});
           });
  });
}

void sortAndMerge(std::vector<Finding> &Findings) {
  dropConsequences(Findings);
  llvm::stable_sort(Findings, [](const Finding &A, const Finding &B) {
    return identity(A) < identity(B);
  });
  auto Same = [](const Finding &A, const Finding &B) {
    return identity(A) == identity(B);
  };
  for (llvm::MutableArrayRef<Finding> Rest = Findings; !Rest.empty();) {
    auto Alike = Rest.take_while(
        [&](const Finding &Each) { return Same(Each, Rest.front()); });
    nameOtherLeaks(Rest.front(), Alike);
    Rest = Rest.drop_front(Alike.size());
  }
  Findings.erase(llvm::unique(Findings, Same), Findings.end());
  for (Finding &Each : Findings) {
    Each.Message = asWritten(std::move(Each.Message));
    for (Note &Step : Each.Notes)
      Step.Message = asWritten(std::move(Step.Message));
  }
}

} // namespace mpilint::report
