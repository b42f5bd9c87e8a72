#include "checkers/report/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace mpilint::report {

std::string displayPath(StringRef Path) {
  SmallString<256> Current;
  if (!sys::fs::real_path(".", Current))
    Path.consume_front((Current + "/").str());
  return Path.str();
}

std::string displayLocation(const Location &Where) {
  std::string Text = displayPath(Where.File);
  if (Where.Line)
    Text += ":" + utostr(Where.Line);
  if (Where.Line && Where.Column)
    Text += ":" + utostr(Where.Column);
  return Text;
}

std::string oneLine(StringRef Text) {
  std::string Line;
  for (unsigned char Each : Text)
    if (Each < ' ' || Each == 0x7f)
      Line += "\\x" + utohexstr(Each, /*LowerCase=*/true, /*Width=*/2);
    else
      Line += Each;
  return Line;
}

static void printPlace(const Location &Where, raw_ostream &Out) {
  WithColor(Out, raw_ostream::SAVEDCOLOR, /*Bold=*/true)
      << (Where.File.empty() ? "mpilint" : oneLine(displayLocation(Where)))
      << ": ";
}

void printText(const Finding &Found, raw_ostream &Out) {
  printPlace(Found.Where, Out);
  WithColor::warning(Out) << oneLine(Found.Message) << " ["
                          << traitsOf(Found.Id).Name << "]\n";
  for (const Note &Each : Found.Notes) {
    printPlace(Each.Where, Out);
    WithColor::note(Out) << oneLine(Each.Message) << '\n';
  }
  if (!Found.WhyNotFixed.empty()) {
    printPlace(Found.Where, Out);
    WithColor::note(Out) << "not fixed: " << oneLine(Found.WhyNotFixed) << '\n';
  }
}

} // namespace mpilint::report
