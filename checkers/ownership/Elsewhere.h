// One node stands for a field in all objects, and for all arrays that a pointer
// chooses between. These tell its places apart again.

#ifndef MPILINT_OWNERSHIP_ELSEWHERE_H
#define MPILINT_OWNERSHIP_ELSEWHERE_H

#include "checkers/ownership/Owners.h"

namespace mpilint::ownership {

/// The handle may be put aside, and later return to the node.
bool mayComeBack(Flows &All, NodeId Node);

/// As `left.request` and `right.request` are. It goes by spelling alone, and
/// does not ask whether one is copied to the other.
bool areInOtherMembers(const facts::Function &In, const Event &A,
                       const Event &B);

/// The place, an address in Ender, is in the origin's node but in an array or
/// object to which the origin's handle never gets.
bool isElsewhere(Flows &All, const FunctionFlow &Home, const Event &Origin,
                 const FunctionFlow &Ender, facts::ExprId Place);

/// Of the homes that the creation's pointer may lead to, one that no release
/// names. Place is where the creation puts its handle.
facts::Symbol findUnreleasedChoice(Flows &All, const facts::Function &In,
                                   const Event &Creation, facts::ExprId Place,
                                   const llvm::SetVector<facts::Symbol> &Homes,
                                   const Functions &Releasers);

} // namespace mpilint::ownership

#endif
