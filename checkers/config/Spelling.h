// The message for a name that the user got wrong.

#ifndef MPILINT_CONFIG_SPELLING_H
#define MPILINT_CONFIG_SPELLING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace mpilint::config {

/// "unknown rule 'x'; did you mean 'y'?", or lists Known if none is near.
std::string unknownName(llvm::StringRef Noun, llvm::StringRef Given,
                        llvm::ArrayRef<llvm::StringRef> Known);

} // namespace mpilint::config

#endif
