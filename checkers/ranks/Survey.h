// Every envelope that a program may use, at any rank and size. A send whose
// envelope no receive could match is never received, whatever the run.

#ifndef MPILINT_RANKS_SURVEY_H
#define MPILINT_RANKS_SURVEY_H

#include "checkers/ranks/Stretch.h"

namespace mpilint::ranks {

class Survey {
public:
  explicit Survey(Job &Code) : Code(Code), AnyRank(Code), Whole(AnyRank) {}

  /// False if the budget ran out.
  [[nodiscard]] bool run();

  Job &Code;
  Member AnyRank;
  Stretch Whole;

  /// Probes too, but no call whose peer is always MPI_PROC_NULL.
  llvm::ArrayRef<Traffic> traffic() const { return Whole.Messages; }
  Side sideOf(const Traffic &One) const { return Code.endpoint(One.From).Does; }

  /// Why code that is not here may use the communicator. Empty if none can.
  std::string exposureOf(const Traffic &One) const;
  bool maySharePlace(const Traffic &A, const Traffic &B);
  static bool mayShareTag(const Traffic &A, const Traffic &B);
  bool mayMatch(const Traffic &A, const Traffic &B);
  /// The endpoints of the other side that may match it.
  std::vector<EndpointId> counterpartsOf(const Traffic &One);
  /// The program allows for it having no match: it is cancelled, or is only
  /// made after a probe has found a message.
  bool isOptional(const Traffic &One);
  /// The call that made its communicator, if there is just one.
  const facts::Stmt *creationOf(const Traffic &One) const;

private:
  void storeConstants(const facts::Function &Startup);
  bool isPublic(const Atom &Communicator) const;
  bool mayBeSame(const Atom &A, const Atom &B);
  bool alwaysPrecedes(const Creation &A, const Creation &B);
  bool isUnavoidable(PathId In, const facts::Stmt &Step,
                     const facts::Stmt *Before);

  llvm::DenseMap<std::pair<uint32_t, uint32_t>, bool> Same;
  llvm::DenseSet<EndpointId> Cancellable;
};

} // namespace mpilint::ranks

#endif
