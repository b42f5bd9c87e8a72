// What the facts of one build leave out, and another build has.

#ifndef MPILINT_REWRITER_OWNERS_OTHERBUILDS_H
#define MPILINT_REWRITER_OWNERS_OTHERBUILDS_H

#include "rewriter/owners/Inventory.h"

namespace mpilint::rewriter {

/// Adds what other builds do in the function to the survey, and their text to
/// Hidden.
void readOtherBuilds(const clang::FunctionDecl &Function, Inventory &Into,
                     HiddenTexts &Hidden, UnitView &Unit);

/// Adds the text that was not compiled in classes and at file scope.
void readHiddenDeclarations(HiddenTexts &Hidden, UnitView &Unit);

} // namespace mpilint::rewriter

#endif
