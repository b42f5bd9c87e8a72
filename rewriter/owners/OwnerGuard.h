// What lets a free of a field or global run only when that owns a handle.

#ifndef MPILINT_REWRITER_OWNERS_OWNERGUARD_H
#define MPILINT_REWRITER_OWNERS_OWNERGUARD_H

#include "rewriter/edit/Patch.h"
#include "rewriter/owners/Hazards.h"
#include "rewriter/proof/Guard.h"

namespace mpilint::rewriter {

/// The free of the owner, of one element, or of the first Count elements. In
/// its texts, '@' stands for the way to the object.
struct OwnerFree {
  Guard When;
  std::string Index, Count, CounterType;
};

struct OwnerPlan {
  const model::Call *Frees = nullptr;
  /// The last to be created comes first.
  std::vector<OwnerFree> Parts;
  std::set<report::Edit> Initializers;
  /// The fields or globals that the parts' texts read.
  std::set<facts::Symbol> Terms;
  std::map<std::string, report::Location> Constants;
  /// Of its first creation.
  unsigned Line = 0;
};

/// The value must be there by Ready. Under has the #if branches around the
/// free.
llvm::Expected<OwnerPlan> planFrees(const Hazards &Owner, const Moment &Ready,
                                    const std::set<std::string> &Under,
                                    bool MayBeNull);

/// The statement for one part. Flow is a function of the file that gets it.
Code spellPart(OwnerFree Part, llvm::StringRef Prefix, llvm::StringRef Name,
               const FlowGraph &Flow,
               llvm::function_ref<std::string(llvm::StringRef)> SpellFree);

} // namespace mpilint::rewriter

#endif
