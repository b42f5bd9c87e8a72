// Mends the leaks of fields and globals, which only --unsafe frees.

#ifndef MPILINT_REWRITER_OWNERS_OWNERMENDER_H
#define MPILINT_REWRITER_OWNERS_OWNERMENDER_H

#include "rewriter/Locals.h"
#include "rewriter/owners/Hazards.h"

namespace mpilint::rewriter {

class OwnerMender {
public:
  OwnerMender(UnitView &Unit, llvm::MutableArrayRef<report::Finding> Findings,
              const Inventory &Owners);

  /// What belongs in one function, given the reported creations in it. Flow is
  /// made if there is any remedy.
  std::vector<Remedy> remediesIn(const clang::FunctionDecl &Function,
                                 llvm::ArrayRef<Reported> Leaks,
                                 std::optional<FlowGraph> &Flow);
  /// Writes the destructors that are missing, once the findings have their
  /// other remedies.
  void finish();

private:
  bool isOpen(size_t Finding) const;
  const Hazards &hazardsOf(size_t Finding);
  bool isTeardown(const clang::FunctionDecl &Function, size_t Finding);
  bool actsAsLocal(const Reported &Leak, const FlowGraph &Flow);
  void addDestructor(const clang::CXXMethodDecl &Method);

  UnitView &Unit;
  llvm::MutableArrayRef<report::Finding> Findings;
  const Inventory &Owners;
  std::multimap<report::Location, size_t> Open;
  std::map<size_t, Hazards> Known;
  /// Whether each global's own teardown would be too early or too late.
  std::map<size_t, bool> Unfit;
};

/// A finding on a factory's result does not say which global it goes to.
void noteGlobal(report::Leak &Leaked, const Creation &Leak,
                const FlowGraph &Flow);

/// Rewords why a leak was not mended as a local, if a field or global has it.
void explainOwner(const report::Leak &Leaked, report::Safety Limit,
                  std::string &Why);

} // namespace mpilint::rewriter

#endif
