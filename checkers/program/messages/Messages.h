// Finds sends that nothing receives, and receives that nothing sends to.

#ifndef MPILINT_PROGRAM_MESSAGES_MESSAGES_H
#define MPILINT_PROGRAM_MESSAGES_MESSAGES_H

#include "checkers/program/Database.h"
#include "checkers/program/Options.h"
#include "checkers/report/Statistics.h"

namespace mpilint::program {

void findUnmatchedMessages(const Database &Linked, const Options &Settings,
                           report::Results &Out);

} // namespace mpilint::program

#endif
