// Writes a report in the saved format that docs/runtime.md describes.

#include "runtime/census/Report.h"

#include <clocale>
#include <cstdio>
#include <cwchar>

namespace mpilint::runtime {
namespace {

/// Bytes that are not UTF-8 become the replacement character.
std::string quoted(std::string_view Text) {
  static locale_t Utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  locale_t Programs = uselocale(Utf8);
  std::string Result = "\"";
  while (!Text.empty()) {
    std::mbstate_t State{};
    wchar_t Letter = 0;
    size_t Length = std::mbrtowc(&Letter, Text.data(), Text.size(), &State);
    bool Valid = Length <= 4 && Letter <= 0x10FFFF;
    if (Letter == '"' || Letter == '\\')
      Result += '\\';
    if (Valid && Letter >= ' ') {
      Result += Text.substr(0, Length);
    } else {
      char Escape[16];
      std::snprintf(Escape, sizeof Escape, "\\u%04x", Valid ? Letter : 0xFFFD);
      Result += Escape;
    }
    Text.remove_prefix(Valid && Length ? Length : 1);
  }
  uselocale(Programs);
  return Result + '"';
}

class Object {
public:
  Object &raw(std::string_view Name, const std::string &Value) {
    Text += (Text.empty() ? "" : ", ") + quoted(Name) + ": " + Value;
    return *this;
  }
  Object &text(std::string_view Name, std::string_view Value) {
    return raw(Name, quoted(Value));
  }
  Object &number(std::string_view Name, uint64_t Value) {
    return raw(Name, std::to_string(Value));
  }
  Object &place(const Frame &Where) {
    return text("file", Where.Line ? Where.File : Where.Module)
        .number("line", Where.Line)
        .number("column", Where.Line ? Where.Column : 0);
  }
  std::string done() const { return "{" + Text + "}"; }

private:
  std::string Text;
};

template <typename T>
std::string list(const std::vector<T> &Items, std::string (*Write)(const T &),
                 const char *Before = "") {
  std::string Text;
  for (const T &Each : Items)
    Text += (Text.empty() ? "" : ",") + (Before + Write(Each));
  return "[" + Text + "]";
}

std::string rangeJson(const RankSet::Range &Each) {
  return "[" + std::to_string(Each.First) + "," + std::to_string(Each.Last) +
         "]";
}

std::string noteJson(const Note &Each) {
  return Object().place(Each.Where).text("message", Each.Message).done();
}

std::string frameJson(const Frame &Each) {
  return Object()
      .place(Each)
      .text("function", Each.Function)
      .text("module", Each.Module)
      .number("offset", Each.Offset)
      .done();
}

std::string exampleJson(const Example &Each) {
  Object Result;
  Result.text("message", Each.Message)
      .number("count", Each.Count)
      .raw("ranks", list(Each.Ranks.Ranges, rangeJson));
  for (const Field &Part : Each.Fields)
    Result.raw(Part.Name, Part.IsNumber ? Part.Value : quoted(Part.Value));
  return Result.done();
}

std::string findingJson(const Finding &Each) {
  Frame Where = mainFrame(Each.Frames);
  Object Result;
  Result.text("rule", "mpilint-" + std::string(nameOf(Each.Id)))
      .text("message", messageOf(Each))
      .place(Where)
      .text("function", Where.Function);
  if (isAboutHandles(Each.Id))
    Result.text("kind", Each.Subject);
  return Result.number("count", Each.Count)
      .number("bytes", Each.Bytes)
      .raw("ranks", list(Each.Ranks.Ranges, rangeJson))
      .raw("examples", list(Each.Examples, exampleJson, "\n    "))
      .raw("stack", list(Each.Frames, frameJson, "\n    "))
      .raw("notes", list(notesOf(Each), noteJson, "\n    "))
      .done();
}

std::string suppressionJson(const Suppression &Each) {
  return Object()
      .text("rule", Each.Id ? "mpilint-" + std::string(nameOf(*Each.Id)) : "*")
      .text("pattern", Each.Pattern)
      .number("line", Each.Line)
      .number("hits", Each.Hits)
      .done();
}

} // namespace

std::string Report::json() const {
  Object PeakTable;
  for (const auto &[Kind, Peak] : Peaks)
    PeakTable.number(Kind, Peak);
  return Object()
             .text("format", "mpilint-run")
             .number("version", 1)
             .raw("complete", Problem.empty() ? "true" : "false")
             .text("problem", Problem)
             .text("library", Library)
             .number("ranks", JobSize)
             .raw("peaks", PeakTable.done())
             .raw("suppressions", list(Suppressions, suppressionJson, "\n  "))
             .raw("findings", list(Findings, findingJson, "\n  "))
             .done() +
         "\n";
}

} // namespace mpilint::runtime
