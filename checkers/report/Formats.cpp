#include "checkers/report/Formats.h"

#include "checkers/report/Html.h"
#include "checkers/report/Json.h"
#include "checkers/report/Sarif.h"
#include "checkers/report/Text.h"

#include <filesystem>

using namespace llvm;

namespace mpilint::report {

std::string relativePath(StringRef Path, StringRef Root) {
  if (!sys::path::is_absolute(Path))
    return Path.str();
  return std::filesystem::path(Path.str()).lexically_relative(Root.str());
}

Location anchorOf(const Finding &Found) {
  if (!Found.Where.File.empty())
    return Found.Where;
  for (const Note &Each : Found.Notes)
    if (!Each.Where.File.empty())
      return Each.Where;
  return {"."};
}

/// CI services show one text for a finding, so the notes join it.
static std::string withNotes(const Finding &Found, StringRef Root) {
  std::string Text = Found.Message;
  for (const Note &Each : Found.Notes) {
    Text += '\n';
    if (!Each.Where.File.empty())
      Text += formatv("{0}:{1}: ", relativePath(Each.Where.File, Root),
                      Each.Where.Line);
    Text += Each.Message;
  }
  return Text;
}

static std::string escapeForGitHub(StringRef Text, StringRef Special = "") {
  std::string Escaped;
  for (char Each : unicode(Text))
    if (StringRef("%\r\n").contains(Each) || Special.contains(Each))
      Escaped += "%" + toHex(StringRef(&Each, 1));
    else
      Escaped += Each;
  return Escaped;
}

static void annotate(StringRef Level, const Location &Where, StringRef Title,
                     StringRef Message, StringRef Root, raw_ostream &Out) {
  std::string Command = Level.str() + ' ';
  if (!Where.File.empty())
    Command +=
        "file=" + escapeForGitHub(relativePath(Where.File, Root), ":,") + ',';
  if (Where.Line)
    Command += "line=" + utostr(Where.Line) + ',';
  if (Where.Column)
    Command += "col=" + utostr(Where.Column) + ',';
  Command += "title=" + Title.str() + "::" + escapeForGitHub(Message);
  Out << "::" << oneLine(Command) << '\n';
}

static void printGitHub(const Report &Run, raw_ostream &Out) {
  static constexpr StringLiteral Levels[] = {"notice", "warning", "error"};
  for (const Finding &Each : Run.Findings)
    annotate(Levels[size_t(Each.severity())], Each.Where,
             traitsOf(Each.Id).Name, withNotes(Each, Run.Root), Run.Root, Out);
  for (const Failure &Each : Run.Failures)
    annotate("error", {Each.File}, "mpilint", Each.Message, Run.Root, Out);
}

static json::Value toGitLab(const Finding &Found, StringRef Fingerprint,
                            StringRef Root) {
  static constexpr StringLiteral Levels[] = {"minor", "major", "critical"};
  Location Where = anchorOf(Found);
  return json::Object{
      {"check_name", traitsOf(Found.Id).Name},
      {"description", unicode(Found.Message)},
      {"content", json::Object{{"body", unicode(withNotes(Found, Root))}}},
      {"fingerprint", Fingerprint},
      {"severity", Levels[size_t(Found.severity())]},
      {"location",
       json::Object{
           {"path", unicode(relativePath(Where.File, Root))},
           {"lines", json::Object{{"begin", std::max(Where.Line, 1U)}}}}}};
}

static void writeGitLab(const Report &Run, json::OStream &Out) {
  Out.array([&] {
    for (auto [Each, Fingerprint] : zip(Run.Findings, Run.Fingerprints))
      Out.value(toGitLab(Each, Fingerprint, Run.Root));
  });
}

void print(const Report &Run, Format Style, raw_ostream &Out) {
  // One finding at a time, since each json::Object takes 4 KiB.
  auto PrintJson = [&](auto Write) {
    json::OStream Document(Out, /*IndentSize=*/2);
    Write(Run, Document);
    Out << '\n';
  };
  switch (Style) {
  case Format::Text:
    for (const Finding &Each : Run.Findings)
      printText(Each, Out);
    return;
  case Format::Json:
    return PrintJson(writeJson);
  case Format::Sarif:
    return PrintJson(writeSarif);
  case Format::GitHub:
    return printGitHub(Run, Out);
  case Format::GitLab:
    return PrintJson(writeGitLab);
  case Format::Html:
    return writeHtml(Run, Out);
  }
}

} // namespace mpilint::report
