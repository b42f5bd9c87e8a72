// Turns the code and the steps of a path into the words of findings.

#ifndef MPILINT_PATH_WORDING_H
#define MPILINT_PATH_WORDING_H

#include "checkers/path/PathState.h"

namespace mpilint::path {

class Wording {
public:
  Wording(ASTContext &Context, facts::Naming &Names)
      : Context(Context), Names(Names) {}

  report::Location locate(SourceLocation Where) const {
    return Names.positionOf(Where).location();
  }
  /// For a step with no statement, the end of its function.
  report::Location locate(const Step &Taken) const;

  std::string spell(const Expr &Value) const;
  /// The handle that an argument is or points to: "t" for `&t`.
  std::string nameOf(const Expr *Argument) const;
  /// The variable that a creating call fills. Empty for a temporary.
  std::string nameOf(const Creation &Made) const;

  /// Notes for the assumptions that the path makes between two steps.
  void addAssumptions(std::vector<report::Note> &Notes, const Step *After,
                      const Step *UpTo) const;

private:
  ASTContext &Context;
  facts::Naming &Names;
};

/// "datatype 'column'", or "a datatype" with no name.
std::string describe(model::HandleKind Kind, StringRef Name);

} // namespace mpilint::path

#endif
