// Turns statements for gaps into edits that look like the code around them.

#ifndef MPILINT_REWRITER_EDIT_PATCH_H
#define MPILINT_REWRITER_EDIT_PATCH_H

#include "rewriter/proof/FlowGraph.h"

namespace mpilint::rewriter {

/// One statement: the headers of its branches and loops, then its body.
using Code = std::vector<std::string>;

struct Insertion {
  Gap Room;
  Code Lines;
  /// The #if branches to put around it.
  std::vector<const Branch *> Under;
  /// In one gap, the higher comes first.
  unsigned Order = 0;
  /// It declares a variable, so it comes last, and may need a block.
  bool Declares = false;
  /// It moves after the value of its return statement, if another is there.
  bool MayFollowResult = false;
};

struct Patch {
  std::vector<Insertion> Insertions;
  /// Changes that are no statements: initialisers.
  std::set<report::Edit> Edits;

  void add(const Patch &Other);
};

/// Sorted, and with no two at one offset.
std::vector<report::Edit> render(const Patch &Changes, const FlowGraph &Flow);

} // namespace mpilint::rewriter

#endif
