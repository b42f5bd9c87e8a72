// Makes findings of what the checkers see, one for each defect.

#ifndef MPILINT_PATH_REPORTER_H
#define MPILINT_PATH_REPORTER_H

#include "checkers/ownership/Plan.h"
#include "checkers/path/CallSite.h"
#include "checkers/path/Wording.h"

namespace mpilint::path {

class Reporter {
public:
  Reporter(ASTContext &Context, facts::Naming &Names,
           const ownership::UnitPlan &Plan, const link::Options &Settings);

  const ownership::Question *questionAbout(const Decl &Function) const;

  /// Holder is a home that still has the handle. End is the step at which the
  /// path stops, unless it runs to the end of the explored function.
  void leak(const PathState &Path, const Handle &Record,
            const MemRegion *Holder, const Step *End);
  /// For a global at the end of main. Callbacks that no path shows may release
  /// it, unless some path shows that releasing it is main's job.
  void leakIfReleasedElsewhere(const PathState &Path, const Handle &Record,
                               const MemRegion *Holder);
  void noteRelease(const Creation &Made);

  void useAfterFree(const PathState &Path, const CallSite &Call, int Argument,
                    const Handle &Record, bool Frees);
  void uncommittedType(const PathState &Path, const CallSite &Call,
                       int Argument, const Handle &Record);
  void constantFreed(const PathState &Path, const CallSite &Call, int Argument,
                     const model::Constant &Constant, const Step *Assigned);
  void nullFreed(const PathState &Path, const CallSite &Call, int Argument,
                 const Handle &Record);
  void unfreeableFreed(const PathState &Path, const CallSite &Call,
                       int Argument, const Handle &Record);
  void usedAfterItsSession(const PathState &Path, const CallSite &Call,
                           const link::Effect &Use, const Step &End,
                           bool OfWorld);
  /// Tells whether later calls on the path would be defects of their own.
  bool callAfterFinalize(const PathState &Path, const CallSite &Call);
  /// Call is the destructor's MPI call, if that can be seen.
  void destroyedAfterFinalize(const PathState &Path, const VarRegion &Variable,
                              const CallExpr *Call);

  void finishFunction(const FunctionDecl &Function, Callees &Code,
                      bool Complete);
  size_t findingCount() const { return Results.Findings.size(); }
  report::Results takeResults() { return std::move(Results); }

  // For the checkers that word their own findings.

  /// Null if the rule is off, or has already been reported there.
  report::Finding *start(report::Rule Id, SourceLocation Where,
                         const LocationContext &Frame);
  void addCallers(report::Finding &Found, const PathState &Path) const;
  const Wording &words() const { return Words; }

private:
  report::Finding *start(report::Rule Id, const PathState &Path,
                         const CallSite &Call);
  report::Note destructionOf(const VarRegion &Variable) const;
  std::optional<report::Finding> describeLeak(const PathState &Path,
                                              const Handle &Record,
                                              const MemRegion *Holder,
                                              const Step *End) const;
  void addLoss(report::Finding &Found, const PathState &Path,
               const Handle &Record, const MemRegion *Holder,
               const Step *End) const;
  void addLeak(report::Finding Found);

  facts::Naming &Names;
  Wording Words;
  const link::Options &Settings;
  llvm::DenseMap<facts::Symbol, const ownership::Question *> Questions;
  std::set<report::Location> Settled;
  report::Results Results;
  std::set<std::pair<report::Rule, report::Location>> Misuses;
  /// Where each leak is in Results.
  std::map<std::tuple<report::Location, model::HandleKind, std::string>, size_t>
      Leaks;
  llvm::MapVector<const Expr *, report::Finding> LeftInGlobals;
  llvm::DenseSet<const Expr *> Released;
};

} // namespace mpilint::path

#endif
