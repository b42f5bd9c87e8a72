#include "checkers/report/Sarif.h"

#include "checkers/report/Json.h"
#include "checkers/report/SourceText.h"

using namespace llvm;
using json::Array;
using json::Object;

namespace mpilint::report {
namespace {

class SarifWriter {
public:
  explicit SarifWriter(const Report &Run) : Run(Run) {}
  void writeRun(json::OStream &Out);

private:
  Object artifact(StringRef Path) const;
  Object location(const Location &Where);
  Object step(const Note &Step, const Finding &Found);
  Object codeFlow(const Finding &Found);
  Object deletedRegion(const Edit &Change);
  Object fix(const Fix &Repair);
  Object result(const Finding &Found, StringRef Fingerprint);
  Object invocation();
  Array rules() const;

  const Report &Run;
  SourceText Sources;
};

} // namespace

static constexpr StringLiteral RootId = "SRCROOT";

static StringRef levelOf(Severity Level) {
  static constexpr StringLiteral Levels[] = {"note", "warning", "error"};
  return Levels[size_t(Level)];
}

static std::string percentEncoded(StringRef Path) {
  std::string Uri;
  for (char Each : Path)
    if (isAlnum(Each) || StringRef("/-._~").contains(Each))
      Uri += Each;
    else
      Uri += "%" + toHex(StringRef(&Each, 1));
  return Uri;
}

/// In a message, "[text](target)" would be a link and "{0}" a placeholder.
static Object message(StringRef Text) {
  bool HasLink = Text.contains("](");
  std::string Escaped;
  for (char Each : unicode(Text)) {
    if (HasLink && StringRef("[]\\").contains(Each))
      Escaped += '\\';
    if (Each == '{' || Each == '}')
      Escaped += Each;
    Escaped += Each;
  }
  return Object{{"text", std::move(Escaped)}};
}

Object SarifWriter::artifact(StringRef Path) const {
  std::string Relative = relativePath(Path, Run.Root);
  if (sys::path::is_absolute(Path) && StringRef(Relative).starts_with("../"))
    return Object{{"uri", "file://" + percentEncoded(Path)}};
  return Object{{"uri", percentEncoded(Relative)}, {"uriBaseId", RootId}};
}

Object SarifWriter::location(const Location &Where) {
  Object Region{{"startLine", std::max(Where.Line, 1U)}};
  if (Where.Line && Where.Column)
    Region["startColumn"] = Sources.characterColumn(Where);
  return Object{
      {"physicalLocation", Object{{"artifactLocation", artifact(Where.File)},
                                  {"region", std::move(Region)}}}};
}

/// GitHub refuses a whole log for one step that has no place.
Object SarifWriter::step(const Note &Step, const Finding &Found) {
  Object Place =
      location(Step.Where.File.empty() ? anchorOf(Found) : Step.Where);
  Place["message"] = message(Step.Message);
  return Place;
}

Object SarifWriter::codeFlow(const Finding &Found) {
  Array Steps;
  for (const Note &Each : Found.Notes)
    Steps.push_back(Object{{"location", step(Each, Found)}});
  return Object{
      {"threadFlows", Array{Object{{"locations", std::move(Steps)}}}}};
}

Object SarifWriter::deletedRegion(const Edit &Change) {
  Object Region{{"byteOffset", Change.Offset}, {"byteLength", Change.Length}};
  auto Start = Sources.locate(Change.File, Change.Offset);
  auto End = Sources.locate(Change.File, Change.Offset + Change.Length);
  if (Start && End) {
    Region["startLine"] = Start->Line;
    Region["startColumn"] = Sources.characterColumn(*Start);
    Region["endLine"] = End->Line;
    Region["endColumn"] = Sources.characterColumn(*End);
  }
  return Region;
}

Object SarifWriter::fix(const Fix &Repair) {
  std::map<StringRef, Array> ByFile;
  for (const Edit &Each : Repair.Edits)
    ByFile[Each.File].push_back(
        Object{{"deletedRegion", deletedRegion(Each)},
               {"insertedContent", Object{{"text", unicode(Each.Text)}}}});
  Array Changes;
  for (auto &[File, Replacements] : ByFile)
    Changes.push_back(Object{{"artifactLocation", artifact(File)},
                             {"replacements", std::move(Replacements)}});
  return Object{{"description", message("Release the handle")},
                {"artifactChanges", std::move(Changes)}};
}

Object SarifWriter::result(const Finding &Found, StringRef Fingerprint) {
  Object Place = location(anchorOf(Found));
  if (!Found.Function.empty())
    Place["logicalLocations"] = Array{Object{
        {"fullyQualifiedName", unicode(Found.Function)}, {"kind", "function"}}};
  Object Result{
      {"ruleId", traitsOf(Found.Id).Name},
      {"ruleIndex", static_cast<int>(Found.Id)},
      {"level", levelOf(Found.severity())},
      {"message", message(Found.Message)},
      {"locations", Array{std::move(Place)}},
      {"partialFingerprints", Object{{"mpilint/v1", Fingerprint.str()}}}};
  Array Related;
  for (auto [Index, Each] : enumerate(Found.Notes)) {
    Object Step = step(Each, Found);
    // The schema wants them distinct, and a loop repeats a note.
    Step["id"] = Index;
    Related.push_back(std::move(Step));
  }
  if (!Related.empty())
    Result["relatedLocations"] = std::move(Related);
  if (Found.NotesArePath && !Found.Notes.empty())
    Result["codeFlows"] = Array{codeFlow(Found)};
  if (Found.Repair && !Found.Repair->Edits.empty())
    Result["fixes"] = Array{fix(*Found.Repair)};
  return Result;
}

Object SarifWriter::invocation() {
  Array Notices;
  for (const Failure &Each : Run.Failures) {
    Object Notice{{"level", "error"}, {"message", message(Each.Message)}};
    if (!Each.File.empty())
      Notice["locations"] = Array{location({Each.File})};
    Notices.push_back(std::move(Notice));
  }
  return Object{{"executionSuccessful", Run.Failures.empty()},
                {"toolExecutionNotifications", std::move(Notices)}};
}

Array SarifWriter::rules() const {
  Array Rules;
  for (const RuleTraits &Each : allRules()) {
    std::string Page = unicode(Run.PageOf(Each.Id));
    Rules.push_back(Object{
        {"id", Each.Name},
        {"shortDescription", message(Each.Summary)},
        {"fullDescription", message(("Finds " + Each.Summary + ".").str())},
        {"help", Object{{"text", Page}, {"markdown", Page}}},
        {"defaultConfiguration", Object{{"level", levelOf(Each.Usually)}}}});
  }
  return Rules;
}

void SarifWriter::writeRun(json::OStream &Out) {
  std::string RootUri =
      "file://" + percentEncoded(StringRef(Run.Root).rtrim('/')) + "/";
  Out.attribute("columnKind", "unicodeCodePoints");
  Out.attribute("invocations", Array{invocation()});
  Out.attribute("originalUriBaseIds",
                Object{{RootId, Object{{"uri", RootUri}}}});
  if (Run.Covered)
    Out.attribute("properties", Object{{"coverage", toJSON(*Run.Covered)}});
  Out.attributeArray("results", [&] {
    for (auto [Each, Fingerprint] : zip(Run.Findings, Run.Fingerprints))
      Out.value(result(Each, Fingerprint));
  });
  Out.attribute("tool", Object{{"driver", Object{{"name", "mpilint"},
                                                 {"version", Run.ToolVersion},
                                                 {"rules", rules()}}}});
}

void writeSarif(const Report &Run, json::OStream &Out) {
  Out.object([&] {
    Out.attribute("$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/"
                             "errata01/os/schemas/sarif-schema-2.1.0.json");
    Out.attributeArray(
        "runs", [&] { Out.object([&] { SarifWriter(Run).writeRun(Out); }); });
    Out.attribute("version", "2.1.0");
  });
}

} // namespace mpilint::report
