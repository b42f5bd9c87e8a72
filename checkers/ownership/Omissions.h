// Code that leaves out a release which its like makes. Neither needs an order
// between functions: the project itself shows that the field is live there.

#ifndef MPILINT_OWNERSHIP_OMISSIONS_H
#define MPILINT_OWNERSHIP_OMISSIONS_H

#include "checkers/ownership/Owners.h"

namespace mpilint::ownership {

struct Omission {
  const facts::Function *In;
  /// Where the handle is lost, and the release that shows what is missing.
  const facts::Stmt *At, *Example;
};

/// One array of records is freed in several places. Before each, the elements'
/// handles are released, but once not the field's.
std::optional<Omission> findCarelessDisposal(Flows &All, const Owners &Known,
                                             facts::Symbol Field,
                                             const Functions &Releasers);

/// The function makes room for the new handles of a neighbouring field, so it
/// runs on objects that are set up. It makes none for this one.
std::optional<Omission> findCarelessRenewal(Flows &All, const Owners &Known,
                                            const FunctionFlow &Flow,
                                            const Event &Creation);

} // namespace mpilint::ownership

#endif
