// A file's edits while they are only in memory.

#ifndef MPILINT_DRIVER_FIXDRAFT_H
#define MPILINT_DRIVER_FIXDRAFT_H

#include "checkers/report/Finding.h"

#include "clang/Tooling/Core/Replacement.h"

#include <map>

namespace mpilint::driver {

struct Draft {
  /// The bytes that were analysed, and what they have become.
  std::string Original, Edited;
  /// From the one to the other.
  clang::tooling::Replacements Changes;

  /// Fails, and changes nothing, if the edits overlap.
  llvm::Error apply(llvm::ArrayRef<report::Edit> Edits);

  /// Where a place in the edited text was in the original. Inserted text is
  /// where it was inserted.
  report::Location origin(const report::Location &Now) const;
};

/// By real path.
using Drafts = std::map<std::string, Draft>;

/// The offset of a line and column, or the end if the text is shorter.
unsigned offsetIn(llvm::StringRef Text, const report::Location &Where);

} // namespace mpilint::driver

#endif
