// A run as one web page that needs no other file.

#ifndef MPILINT_REPORT_HTML_H
#define MPILINT_REPORT_HTML_H

#include "checkers/report/Formats.h"

namespace mpilint::report {

void writeHtml(const Report &Run, llvm::raw_ostream &Out);

} // namespace mpilint::report

#endif
