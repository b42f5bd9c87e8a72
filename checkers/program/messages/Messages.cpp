#include "checkers/program/messages/Messages.h"

namespace mpilint::program {

// Not implemented yet.
void findUnmatchedMessages(const Database &, const Options &,
                           report::Results &) {}

} // namespace mpilint::program
