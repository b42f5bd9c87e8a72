// What users say of functions, in configuration and in annotations.

#ifndef MPILINT_PROGRAM_OWNERSHIP_DECLARED_H
#define MPILINT_PROGRAM_OWNERSHIP_DECLARED_H

#include "checkers/facts/Unit.h"
#include "checkers/program/Effects.h"
#include "checkers/program/Options.h"

namespace mpilint::program::ownership {

Summaries declaredEffects(llvm::ArrayRef<facts::Unit> Units,
                          const Options &Settings);

} // namespace mpilint::program::ownership

#endif
