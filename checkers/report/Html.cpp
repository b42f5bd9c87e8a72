// The page's script, in page/, draws what this file gives it as JSON. So users'
// text is never markup.

#include "checkers/report/Html.h"

#include "checkers/report/Json.h"
#include "checkers/report/SourceText.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;
using json::Array;

namespace mpilint::report {
namespace {

#include "Page.inc"

constexpr unsigned LinesAround = 3;
constexpr size_t LongestLine = 400;

class PageData {
public:
  explicit PageData(const Report &Run) : Run(Run) {}
  void write(json::OStream &Out);

private:
  /// A file's number, and a line that will be shown with those around it.
  Array place(const Location &Where, unsigned Around = 1);
  Array hunk(StringRef Text, ArrayRef<Edit> &Rest);
  json::Value finding(const Finding &Found);
  void writeFiles(json::OStream &Out);

  const Report &Run;
  SourceText Sources;
  MapVector<std::string, std::set<unsigned>, StringMap<unsigned>> Shown;
};

Array PageData::place(const Location &Where, unsigned Around) {
  auto Entry = Shown.try_emplace(Where.File).first;
  if (Where.Line)
    for (unsigned Line :
         seq_inclusive(Where.Line - std::min(Where.Line - 1, Around),
                       Where.Line + Around))
      Entry->second.insert(Line);
  return Array{Entry - Shown.begin(), Where.Line};
}

/// Takes the edits of one stretch of lines, and gives its place and its text
/// before and after them.
Array PageData::hunk(StringRef Text, ArrayRef<Edit> &Rest) {
  const std::string &File = Rest.front().File;
  size_t Begin = Text.take_front(Rest.front().Offset).rfind('\n') + 1;
  size_t Copied = Begin, End = Rest.front().Offset;
  std::string Edited;
  for (;
       !Rest.empty() && Rest.front().File == File && Rest.front().Offset <= End;
       Rest = Rest.drop_front()) {
    Edited += Text.slice(Copied, Rest.front().Offset).str() + Rest.front().Text;
    Copied = size_t(Rest.front().Offset) + Rest.front().Length;
    End = std::min(Text.find('\n', Copied), std::max(Text.size(), Copied));
  }
  Edited += Text.slice(Copied, End);
  return Array{place(Sources.locate(File, Begin).value_or(Location{File})),
               unicode(Text.slice(Begin, End)), unicode(Edited)};
}

json::Value PageData::finding(const Finding &Found) {
  Array Notes, Lanes, Hunks;
  for (const Note &Each : Found.Notes)
    Notes.push_back(Array{place(Each.Where), unicode(Each.Message)});
  for (const Lane &Each : Found.Lanes)
    Lanes.push_back(Array{place(Each.Where, 0), unicode(Each.Action), Each.Rank,
                          Each.Peer});
  std::vector<Edit> Edits =
      Found.Repair ? Found.Repair->Edits : std::vector<Edit>();
  stable_sort(Edits, [](const Edit &A, const Edit &B) {
    return std::tie(A.File, A.Offset) < std::tie(B.File, B.Offset);
  });
  for (ArrayRef<Edit> Rest = Edits; !Rest.empty();)
    Hunks.push_back(hunk(Sources.textOf(Rest.front().File), Rest));
  return json::Object{{"severity", nameOf(Found.severity())},
                      {"rule", traitsOf(Found.Id).Name},
                      {"place", place(Found.Where, LinesAround)},
                      {"message", unicode(Found.Message)},
                      {"function", unicode(Found.Function)},
                      {"notes", std::move(Notes)},
                      {"lanes", std::move(Lanes)},
                      {"hunks", std::move(Hunks)}};
}

void PageData::writeFiles(json::OStream &Out) {
  for (const auto &[File, Lines] : Shown)
    Out.object([&, &File = File, &Lines = Lines] {
      Out.attribute("path", unicode(relativePath(File, Run.Root)));
      Out.attributeObject("lines", [&] {
        for (unsigned Line : Lines)
          if (StringRef Text = Sources.lineAt({File, Line}); !Text.empty())
            Out.attribute(utostr(Line), unicode(Text.take_front(LongestLine)));
      });
    });
}

void PageData::write(json::OStream &Out) {
  Out.attribute("version", Run.ToolVersion);
  Out.attribute("coverage", Run.Covered ? describeUndecided(*Run.Covered) : "");
  Out.attributeArray("failures", [&] {
    for (const Failure &Each : Run.Failures)
      Out.value(Array{place({Each.File}), unicode(Each.Message)});
  });
  Out.attributeArray("findings", [&] {
    for (const Finding &Each : Run.Findings)
      Out.value(finding(Each));
  });
  Out.attributeArray("undecided", [&] {
    for (const Verdict &Each : Run.Verdicts)
      if (isUndecided(Each))
        Out.value(Array{place(Each.Where), unicode(describe(Each))});
  });
  Out.attributeObject("rules", [&] {
    for (const RuleTraits &Each : allRules())
      Out.attribute(Each.Name, Each.Summary);
  });
  Out.attributeArray("files", [&] { writeFiles(Out); });
}

} // namespace

void writeHtml(const Report &Run, raw_ostream &Out) {
  std::string Data;
  raw_string_ostream Stream(Data);
  json::OStream Json(Stream);
  Json.object([&] { PageData(Run).write(Json); });
  auto [Before, After] = StringRef(Page).split("DATA");
  Out << Before;
  // Only "<" can end a script element.
  interleave(split(Data, '<'), Out, "\\u003c");
  Out << After;
}

} // namespace mpilint::report
