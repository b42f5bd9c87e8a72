// Findings in the compiler's format.

#ifndef MPILINT_REPORT_TEXT_H
#define MPILINT_REPORT_TEXT_H

#include "checkers/report/Finding.h"

#include "llvm/Support/raw_ostream.h"

namespace mpilint::report {

/// Relative to the current directory, if the path is under it.
std::string displayPath(llvm::StringRef Path);

/// "halo.c:12:3"
std::string displayLocation(const Location &Where);

/// Escapes control characters, so that users' text cannot end a line or move a
/// terminal's cursor.
std::string oneLine(llvm::StringRef Text);

/// The warning, its notes, and why it was not fixed.
void printText(const Finding &Found, llvm::raw_ostream &Out);

} // namespace mpilint::report

#endif
