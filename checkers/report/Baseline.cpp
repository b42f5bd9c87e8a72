#include "checkers/report/Baseline.h"

#include "checkers/report/Json.h"
#include "checkers/report/SourceText.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/BLAKE3.h"

using namespace llvm;

namespace mpilint::report {

static constexpr int64_t BaselineVersion = 1;

static std::string codeOf(StringRef Line, unsigned Column) {
  size_t From = Column ? Column - 1 : 0;
  std::string Code =
      Line.take_front(std::min(Line.find("//", From), Line.find("/*", From)))
          .str();
  erase_if(Code, [](char Each) { return isSpace(Each) || !isASCII(Each); });
  return Code.substr(0, 200);
}

Baseline describe(ArrayRef<Finding> Findings, StringRef Root) {
  SourceText Sources;
  Baseline Entries;
  for (const Finding &Each : Findings)
    Entries.push_back({unicode(relativePath(Each.Where.File, Root)),
                       unicode(Each.Function), traitsOf(Each.Id).Name.str(),
                       codeOf(Sources.lineAt(Each.Where), Each.Where.Column),
                       unicode(Each.Message)});
  return Entries;
}

static std::string joined(std::initializer_list<StringRef> Parts) {
  return join(Parts, StringRef("\0", 1));
}

std::vector<std::string> fingerprints(ArrayRef<Finding> Findings,
                                      StringRef Root) {
  StringMap<unsigned> Occurrences;
  std::vector<std::string> Hashes;
  for (const BaselineEntry &Each : describe(Findings, Root)) {
    std::string Key =
        joined({Each.RuleName, Each.File, Each.Function, Each.Code});
    Key = joined({Key, utostr(Occurrences[Key]++)});
    Hashes.push_back(toHex(BLAKE3::hash<16>(arrayRefFromStringRef(Key)),
                           /*LowerCase=*/true));
  }
  return Hashes;
}

std::string writeBaseline(Baseline Entries) {
  sort(Entries);
  std::string Text;
  raw_string_ostream Stream(Text);
  json::OStream Out(Stream, /*IndentSize=*/2);
  Out.object([&] {
    Out.attributeArray("baseline", [&] {
      for (const BaselineEntry &Each : Entries)
        Out.value(json::Object{{"file", Each.File},
                               {"function", Each.Function},
                               {"rule", Each.RuleName},
                               {"code", Each.Code},
                               {"message", Each.Message}});
    });
    Out.attribute("version", BaselineVersion);
  });
  return Text + '\n';
}

static bool fromJSON(const json::Value &Json, BaselineEntry &Read,
                     json::Path At) {
  json::ObjectMapper Map(Json, At);
  return Map && Map.map("file", Read.File) &&
         Map.map("function", Read.Function) && Map.map("rule", Read.RuleName) &&
         Map.map("code", Read.Code) && Map.map("message", Read.Message);
}

Expected<Baseline> readBaseline(StringRef Text) {
  Expected<json::Value> Document = parseVersioned(Text, BaselineVersion);
  if (!Document)
    return Document.takeError();
  json::Path::Root Root("file");
  Baseline Entries;
  if (!json::ObjectMapper(*Document, Root).map("baseline", Entries))
    return Root.getError();
  return Entries;
}

namespace {
enum class Change : uint8_t { None, Message, Code, File, Names };
} // namespace

static bool isInName(char Each) { return isAlnum(Each) || Each == '_'; }

/// Without the names of variables. Calls, MPI's names, numbers and strings
/// stay.
static std::string shapeOfCode(StringRef Code) {
  std::string Shape;
  for (bool InString = false; !Code.empty();) {
    StringRef Word = Code.take_while(isInName);
    bool IsVariable = !InString && !Word.empty() && !isDigit(Word.front()) &&
                      !Code.drop_front(Word.size()).starts_with('(');
    Word = Word.empty() ? Code.take_front() : Word;
    InString ^= Word == "\"";
    // A declaration's type runs into its name, since white space is gone.
    if (!IsVariable || (Word.starts_with("MPI_") && Word.upper() == Word))
      Shape += Word;
    Code = Code.drop_front(Word.size());
  }
  return Shape;
}

static std::string shapeOfMessage(StringRef Message) {
  std::string Shape;
  bool Quoted = false;
  for (StringRef Part : split(Message, '\''))
    Shape += std::exchange(Quoted, !Quoted) ? "''" : Part;
  return Shape;
}

/// What is left of an entry when the part that changed is ignored.
static std::string keyOf(const BaselineEntry &Entry, Change Ignored) {
  if (Ignored == Change::Names)
    return joined({Entry.RuleName, Entry.Function, Entry.File,
                   shapeOfCode(Entry.Code), shapeOfMessage(Entry.Message)});
  auto Unless = [&](Change Part, StringRef Text) {
    return Part == Ignored ? "" : Text;
  };
  return joined({Entry.RuleName, Entry.Function,
                 Unless(Change::File, Entry.File),
                 Unless(Change::Code, Entry.Code),
                 Unless(Change::Message, Entry.Message)});
}

Comparison compare(const Baseline &Known, const Baseline &Today,
                   function_ref<bool(StringRef)> Exists) {
  Comparison Result;
  append_range(Result.New, seq(Today.size()));
  std::vector<bool> Met(Known.size());
  for (Change Ignored : {Change::None, Change::Message, Change::Code,
                         Change::File, Change::Names}) {
    StringMap<std::vector<size_t>> Waiting;
    for (auto [Index, Each] : enumerate(Known))
      if (!Met[Index] && (Ignored != Change::File || !Exists(Each.File)))
        Waiting[keyOf(Each, Ignored)].push_back(Index);
    std::vector<size_t> Unmatched;
    for (size_t Index : Result.New) {
      std::vector<size_t> &Alike = Waiting[keyOf(Today[Index], Ignored)];
      if (Alike.empty()) {
        Unmatched.push_back(Index);
        continue;
      }
      Met[Alike.back()] = true;
      Alike.pop_back();
      Result.Kept.push_back(Today[Index]);
    }
    Result.New = std::move(Unmatched);
  }
  for (auto [Index, Each] : enumerate(Known))
    if (!Met[Index])
      Result.Missing.push_back(Each);
  return Result;
}

} // namespace mpilint::report
