// Facts as text: whole, for tests and bug reports, and in parts for messages.

#ifndef MPILINT_FACTS_PRINTING_H
#define MPILINT_FACTS_PRINTING_H

#include "checkers/facts/Unit.h"

namespace mpilint::facts {

void print(const Unit &Facts, llvm::raw_ostream &Out);

llvm::StringRef spelling(Operator Op);

/// A value, much as the source spells it: "rank + 1".
std::string spellValue(const Function &In, ExprId Value);

/// The object at an address: "halo->column".
std::string spellObject(const Function &In, ExprId Address);

/// The last part of the symbol of a field or global: "column".
llvm::StringRef shortName(Symbol Id);

} // namespace mpilint::facts

#endif
