#include "checkers/report/Json.h"

using namespace llvm;

namespace mpilint::report {

static constexpr int64_t ReportVersion = 1;

std::string unicode(StringRef Bytes) {
  return json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
}

/// LLVM's parser recurses once for each level.
static bool nestsTooDeeply(StringRef Text) {
  int64_t Depth = 0;
  bool InString = false;
  for (size_t At = 0; At < Text.size(); ++At) {
    char Each = Text[At];
    if (Each == '\\')
      ++At;
    else if (Each == '"')
      InString = !InString;
    else if (!InString && (Each == ']' || Each == '}'))
      --Depth;
    else if (!InString && (Each == '[' || Each == '{') && ++Depth > 100)
      return true;
  }
  return false;
}

Expected<json::Value> parseJson(StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  if (nestsTooDeeply(Text))
    return createStringError("it nests deeper than 100 levels");
  return json::parse(unicode(Text));
}

Expected<json::Value> parseVersioned(StringRef Text, int64_t Version) {
  Expected<json::Value> Document = parseJson(Text);
  if (!Document)
    return Document;
  const json::Object *Top = Document->getAsObject();
  std::optional<int64_t> Found =
      Top ? Top->getInteger("version") : std::nullopt;
  if (!Found)
    return createStringError("it has no version number");
  if (*Found != Version)
    return createStringError(
        formatv("it has version {0}, and this mpilint reads version {1}",
                *Found, Version));
  return Document;
}

static json::Object placed(const Location &Where, StringRef Message) {
  return json::Object{{"file", unicode(Where.File)},
                      {"line", Where.Line},
                      {"column", Where.Column},
                      {"message", unicode(Message)}};
}

static json::Value toJson(const Fix &Repair) {
  json::Array Edits;
  for (const Edit &Each : Repair.Edits)
    Edits.push_back(json::Object{{"file", unicode(Each.File)},
                                 {"offset", Each.Offset},
                                 {"length", Each.Length},
                                 {"text", unicode(Each.Text)}});
  return json::Object{{"safe", Repair.Level == Safety::Safe},
                      {"edits", std::move(Edits)}};
}

static json::Value toJson(const Finding &Found, StringRef Fingerprint) {
  json::Object Fields = placed(Found.Where, Found.Message);
  Fields["rule"] = traitsOf(Found.Id).Name;
  Fields["severity"] = nameOf(Found.severity());
  Fields["function"] = unicode(Found.Function);
  Fields["fingerprint"] = Fingerprint.str();
  json::Array Notes;
  for (const Note &Each : Found.Notes)
    Notes.push_back(placed(Each.Where, Each.Message));
  Fields["notes"] = std::move(Notes);
  Fields["notes_are_path"] = Found.NotesArePath;
  if (Found.Leaked) {
    Fields["kind"] = StringRef(model::traitsOf(Found.Leaked->Kind).Id);
    Fields["repeats"] = Found.Leaked->Repeats;
  }
  json::Array Parties;
  for (const Lane &Each : Found.Lanes) {
    json::Object Part = placed(Each.Where, Each.Action);
    Part["rank"] = Each.Rank;
    if (Each.Peer)
      Part["peer"] = *Each.Peer;
    Parties.push_back(std::move(Part));
  }
  if (!Parties.empty())
    Fields["parties"] = std::move(Parties);
  if (Found.Repair)
    Fields["fix"] = toJson(*Found.Repair);
  return Fields;
}

void writeJson(const Report &Run, json::OStream &Out) {
  Out.object([&] {
    Out.attribute("complete", Run.Failures.empty());
    if (Run.Covered)
      Out.attribute("coverage", toJSON(*Run.Covered));
    Out.attributeArray("failures", [&] {
      for (const Failure &Each : Run.Failures)
        Out.value(json::Object{{"file", unicode(Each.File)},
                               {"message", unicode(Each.Message)}});
    });
    Out.attributeArray("findings", [&] {
      for (auto [Each, Fingerprint] : zip(Run.Findings, Run.Fingerprints))
        Out.value(toJson(Each, Fingerprint));
    });
    Out.attribute("format", "mpilint-report");
    Out.attribute("version", ReportVersion);
  });
}

static bool readNumber(json::ObjectMapper &Map, StringLiteral Key,
                       unsigned &Number) {
  uint64_t Wide = 0;
  if (!Map.mapOptional(Key, Wide))
    return false;
  Number = std::min<uint64_t>(Wide, INT_MAX);
  return true;
}

static bool readPlace(json::ObjectMapper &Map, Location &Where) {
  return Map.mapOptional("file", Where.File) &&
         readNumber(Map, "line", Where.Line) &&
         readNumber(Map, "column", Where.Column);
}

static bool fromJSON(const json::Value &Json, Note &Read, json::Path At) {
  json::ObjectMapper Map(Json, At);
  return Map && readPlace(Map, Read.Where) && Map.map("message", Read.Message);
}

static bool fromJSON(const json::Value &Json, Lane &Read, json::Path At) {
  json::ObjectMapper Map(Json, At);
  return Map && readPlace(Map, Read.Where) && Map.map("message", Read.Action) &&
         readNumber(Map, "rank", Read.Rank) &&
         (!Json.getAsObject()->get("peer") ||
          readNumber(Map, "peer", Read.Peer.emplace()));
}

static bool fromJSON(const json::Value &Json, Failure &Read, json::Path At) {
  json::ObjectMapper Map(Json, At);
  return Map && Map.mapOptional("file", Read.File) &&
         Map.map("message", Read.Message);
}

static bool fromJSON(const json::Value &Json, Edit &Read, json::Path At) {
  json::ObjectMapper Map(Json, At);
  return Map && Map.map("file", Read.File) &&
         readNumber(Map, "offset", Read.Offset) &&
         readNumber(Map, "length", Read.Length) && Map.map("text", Read.Text);
}

static bool fromJSON(const json::Value &Json, Fix &Read, json::Path At) {
  json::ObjectMapper Map(Json, At);
  bool Safe = false;
  if (!Map || !Map.map("safe", Safe) || !Map.map("edits", Read.Edits))
    return false;
  Read.Level = Safe ? Safety::Safe : Safety::Unsafe;
  return true;
}

static bool fromJSON(const json::Value &Json, Finding &Read, json::Path At) {
  json::ObjectMapper Map(Json, At);
  std::string Name, KindId, Level;
  bool Repeats = false;
  if (!Map || !Map.map("rule", Name) || !Map.map("message", Read.Message) ||
      !readPlace(Map, Read.Where) ||
      !Map.mapOptional("function", Read.Function) ||
      !Map.mapOptional("notes", Read.Notes) ||
      !Map.mapOptional("notes_are_path", Read.NotesArePath) ||
      !Map.mapOptional("severity", Level) ||
      !Map.mapOptional("parties", Read.Lanes) ||
      !Map.mapOptional("kind", KindId) ||
      !Map.mapOptional("repeats", Repeats) || !Map.map("fix", Read.Repair))
    return false;
  if (std::optional<model::HandleKind> Kind = model::kindOfId(KindId))
    Read.Leaked = Leak{.Kind = *Kind, .Repeats = Repeats};
  Read.Level = findSeverity(Level);
  std::optional<Rule> Id = findRule(Name);
  if (!Id) {
    At.field("rule").report("unknown rule");
    return false;
  }
  Read.Id = *Id;
  return true;
}

/// Adds to what is there.
static bool fromJSON(const json::Value &Json, Counts &Sum, json::Path At) {
  json::ObjectMapper Map(Json, At);
  unsigned Proved = 0, Reported = 0, Undecided = 0, OverBudget = 0;
  if (!Map || !readNumber(Map, "proved", Proved) ||
      !readNumber(Map, "reported", Reported) ||
      !readNumber(Map, "undecided", Undecided) ||
      !readNumber(Map, "over_budget", OverBudget))
    return false;
  Sum.Proved += Proved;
  Sum.Reported += Reported;
  Sum.LostToUnknown += Undecided - std::min(Undecided, OverBudget);
  Sum.OverBudget += OverBudget;
  return true;
}

static bool fromJSON(const json::Value &Json, Coverage &Sum, json::Path At) {
  json::ObjectMapper Map(Json, At);
  return Map && Map.map("sites", Sum.Sites) &&
         Map.map("messages", Sum.Messages) && Map.map("keys", Sum.Keys);
}

Error readJson(StringRef Text, Report &Run) {
  Expected<json::Value> Document = parseVersioned(Text, ReportVersion);
  if (!Document)
    return Document.takeError();
  json::Path::Root Root("report");
  json::ObjectMapper Map(*Document, Root);
  Report Read;
  bool Complete = true;
  std::string Problem;
  Coverage Sum = Run.Covered.value_or(Coverage());
  if (!Map.map("findings", Read.Findings) ||
      !Map.mapOptional("coverage", Sum) ||
      !Map.mapOptional("failures", Read.Failures) ||
      !Map.mapOptional("complete", Complete) ||
      !Map.mapOptional("problem", Problem))
    return Root.getError();
  if (!Complete && Read.Failures.empty())
    Read.Failures.push_back({"", "the run was not complete: " + Problem});
  if (Document->getAsObject()->get("coverage"))
    Run.Covered = Sum;
  append_range(Run.Findings, Read.Findings);
  append_range(Run.Failures, Read.Failures);
  return Error::success();
}

} // namespace mpilint::report
