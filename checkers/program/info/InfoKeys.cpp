#include "checkers/program/info/InfoKeys.h"

namespace mpilint::program {

// Not implemented yet.
void findIneffectiveHints(const Database &, const Options &,
                          report::Results &) {}

} // namespace mpilint::program
