// Applies the project's .clang-format to inserted text, and to nothing else.

#ifndef MPILINT_REWRITER_EDIT_FORMAT_H
#define MPILINT_REWRITER_EDIT_FORMAT_H

#include "rewriter/SourceFile.h"

#include "checkers/report/Finding.h"

namespace mpilint::rewriter {

/// The edits are all in the file, and stay as they are if any overlap.
void formatInsertions(std::vector<report::Edit *> Edits,
                      const SourceFile &File);

} // namespace mpilint::rewriter

#endif
