#include "checkers/report/Formats.h"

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
  Out << "::" << Level << ' ';
  if (!Where.File.empty())
    Out << "file=" << escapeForGitHub(relativePath(Where.File, Root), ":,")
        << ',';
  if (Where.Line)
    Out << "line=" << Where.Line << ',';
  if (Where.Column)
    Out << "col=" << Where.Column << ',';
  Out << "title=" << Title << "::" << escapeForGitHub(Message) << '\n';
}

static void printGitHub(const Report &Run, raw_ostream &Out) {
  for (const Finding &Each : Run.Findings)
    annotate("warning", Each.Where, traitsOf(Each.Id).Name,
             withNotes(Each, Run.Root), Run.Root, Out);
  for (const Failure &Each : Run.Failures)
    annotate("error", {Each.File}, "mpilint", Each.Message, Run.Root, Out);
}

static json::Value toGitLab(const Report &Run) {
  json::Array Issues;
  for (auto [Each, Fingerprint] : zip(Run.Findings, Run.Fingerprints))
    Issues.push_back(json::Object{
        {"check_name", traitsOf(Each.Id).Name},
        {"description", unicode(Each.Message)},
        {"content", json::Object{{"body", unicode(withNotes(Each, Run.Root))}}},
        {"fingerprint", Fingerprint},
        {"severity", "major"},
        {"location",
         json::Object{
             {"path", unicode(relativePath(Each.Where.File, Run.Root))},
             {"lines",
              json::Object{{"begin", std::max(Each.Where.Line, 1U)}}}}}});
  return Issues;
}

void print(const Report &Run, Format Style, raw_ostream &Out) {
  auto PrintJson = [&](const json::Value &Document) {
    Out << formatv("{0:2}\n", Document);
  };
  switch (Style) {
  case Format::Text:
    for (const Finding &Each : Run.Findings)
      printText(Each, Out);
    return;
  case Format::Json:
    return PrintJson(toJson(Run));
  case Format::Sarif:
    return PrintJson(toSarif(Run));
  case Format::GitHub:
    return printGitHub(Run, Out);
  case Format::GitLab:
    return PrintJson(toGitLab(Run));
  }
}

} // namespace mpilint::report
