// What users can tell the analyses.

#ifndef MPILINT_LINK_OPTIONS_H
#define MPILINT_LINK_OPTIONS_H

#include "checkers/report/Finding.h"

#include <set>

namespace mpilint::link {

enum class Promise : uint8_t { Creates, Releases, Adopts, Borrows };

/// What the user says of a function that mpilint cannot see.
struct DeclaredEffect {
  /// A qualified name, in which * matches anything.
  std::string Function;
  /// Counts from 1 as the source does, and 0 is the result. Without one, the
  /// effect is on every parameter that is a handle or points to one.
  std::optional<unsigned> Parameter;
  Promise Effect = Promise::Borrows;
};

/// A * in Open matches anything, and stands for the same text in Close.
struct DeclaredPair {
  std::string Open;
  std::string Close;
};

struct Options {
  std::set<report::Rule> DisabledRules;
  /// Kinds of handle whose leaks are not reported.
  std::set<model::HandleKind> IgnoredKinds;
  /// Silences leaks that happen once, and so only live until MPI_Finalize.
  bool IgnoreOnceOnly = false;
  std::vector<DeclaredEffect> Effects;
  std::vector<DeclaredPair> Pairs;
  /// Info keys that the user's own libraries read. A * matches anything.
  std::vector<std::string> InfoKeys;
  /// The library whose keys count: "mpich" or "openmpi". Empty for any.
  std::string TargetLibrary;
  /// A datatype must be named after its buffer's very type, and not only have
  /// the same width and sign.
  bool ExactTypes = false;
  /// Front doors that show no counts need not prove the sites that are right.
  bool ProvesSites = true;

  bool enabled(report::Rule Id) const { return !DisabledRules.contains(Id); }
};

} // namespace mpilint::link

#endif
