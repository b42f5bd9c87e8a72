// Finds info keys that nothing reads, and values that their key rejects.

#ifndef MPILINT_PROGRAM_INFO_INFOKEYS_H
#define MPILINT_PROGRAM_INFO_INFOKEYS_H

#include "checkers/program/Database.h"
#include "checkers/program/Options.h"
#include "checkers/report/Statistics.h"

namespace mpilint::program {

void findIneffectiveHints(const Database &Linked, const Options &Settings,
                          report::Results &Out);

} // namespace mpilint::program

#endif
