// Findings in the compiler's format.

#ifndef MPILINT_REPORT_TEXT_H
#define MPILINT_REPORT_TEXT_H

#include "checkers/report/Formats.h"

#include "llvm/Support/raw_ostream.h"

namespace mpilint::report {

/// Relative to the current directory, if the path is under it.
std::string displayPath(llvm::StringRef Path);

/// "halo.c:12:3"
std::string displayLocation(const Location &Where);

/// Escapes control characters and the commands of CI services, so that users'
/// text cannot end a line, move a terminal's cursor or forge an annotation.
std::string oneLine(llvm::StringRef Text);

/// The same for each line of a text that is meant to have several.
std::string plainLines(llvm::StringRef Text);

/// "halo.c: it does not compile", and any further lines, fit to be printed.
std::string displayFailure(const Failure &Failed);

/// Without the names that Clang and the libraries give, and nobody writes.
std::string asWritten(std::string Message);

/// The warning, its notes, and why it was not fixed.
void printText(const Finding &Found, llvm::raw_ostream &Out);

} // namespace mpilint::report

#endif
