#include "driver/Progress.h"

#include "checkers/report/Text.h"

#include "llvm/Support/Process.h"

using namespace llvm;

namespace mpilint::driver {

static constexpr StringLiteral ClearLine = "\r\x1b[K";
/// A longer line may wrap, and could then not be cleared.
static constexpr size_t Width = 72;

Progress::Progress(StringRef Stage, size_t Total)
    : Stage(Stage), Total(Total),
      Visible(Total && sys::Process::StandardErrIsDisplayed() &&
              sys::Process::GetEnv("TERM") != "dumb") {
  show("");
}

Progress::~Progress() {
  if (Visible)
    errs() << ClearLine;
}

void Progress::finished(StringRef File) {
  ++Done;
  show(File);
}

void Progress::show(StringRef File) const {
  if (!Visible)
    return;
  std::string Line = formatv("[{0}/{1}] {2} {3}", Done, Total, Stage,
                             report::oneLine(sys::path::filename(File)));
  errs() << (ClearLine + StringRef(Line).take_front(Width)).str();
}

} // namespace mpilint::driver
