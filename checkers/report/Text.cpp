#include "checkers/report/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"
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

/// GitHub Actions obeys a line that starts with "::", also after white space of
/// any script. It and Azure Pipelines obey the others anywhere in a line.
static bool startsCommand(StringRef Rest, bool StartsLine) {
  return (StartsLine && Rest.starts_with("::")) || Rest.starts_with("##[") ||
         Rest.starts_with("##vso[");
}

/// UTF-8 for U+0080 to U+009F, which terminals obey as they do an escape.
static bool startsWideControl(StringRef Rest) {
  return Rest.size() > 1 && Rest[0] == '\xC2' && (Rest[1] & 0xE0) == 0x80;
}

std::string oneLine(StringRef Text) {
  std::string Line;
  bool StartsLine = true;
  while (!Text.empty()) {
    unsigned char Each = Text.front();
    size_t Escaped =
        startsWideControl(Text)
            ? 2
            : Each < ' ' || Each == 0x7f || startsCommand(Text, StartsLine);
    for (unsigned char Byte : Text.take_front(Escaped))
      Line += "\\x" + utohexstr(Byte, /*LowerCase=*/true, /*Width=*/2);
    if (!Escaped)
      Line += Each;
    StartsLine &= Each == ' ' || !isASCII(Each);
    Text = Text.drop_front(std::max<size_t>(Escaped, 1));
  }
  return Line;
}

std::string plainLines(StringRef Text) {
  SmallVector<std::string> Lines;
  for (StringRef Each : split(Text, '\n'))
    Lines.push_back(oneLine(Each));
  return join(Lines, "\n");
}

std::string displayFailure(const Failure &Failed) {
  if (Failed.File.empty())
    return plainLines(Failed.Message);
  // The compiler's errors spell the path too, and it may hold a line end.
  std::string Message = Failed.Message;
  for (StringRef Name : split(Failed.File, '/'))
    if (Name.contains('\n')) {
      SmallVector<StringRef> Parts;
      StringRef(Message).split(Parts, Name);
      Message = join(Parts, oneLine(Name));
    }
  return oneLine(displayPath(Failed.File)) + ": " + plainLines(Message);
}

std::string asWritten(std::string Message) {
  static const std::pair<Regex, StringRef> Unwritten[] = {
      {Regex(R"(\(anonymous namespace\)::|__cxx11::)"), ""},
      {Regex(R"('[^' ]*\((lambda|anonymous class)[^']*')"), "a lambda"},
      {Regex(R"('\(startup\)')"), "a global's initializer"},
      {Regex(R"('\(shutdown\)')"), "a global's destructor"},
      {Regex(R"((\.|->)_M_[[:alnum:]_]+)"), ""}};
  if (Message.find_first_of("(_") != std::string::npos)
    for (const auto &[Pattern, Written] : Unwritten)
      while (Pattern.match(Message))
        Message = Pattern.sub(Written, Message);
  return Message;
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
