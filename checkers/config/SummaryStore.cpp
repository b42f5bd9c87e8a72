#include "checkers/config/SummaryStore.h"

#include "checkers/config/Listings.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using mpilint::facts::Symbol;

namespace mpilint::config {

/// Raise it when the layout changes, or what a summary or a symbol means.
static constexpr StringLiteral Signature = "mpilint-summaries 3 ";

std::string hashContents(StringRef Contents) {
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Contents));
  return utohexstr(Hash.high64, /*LowerCase=*/true, /*Width=*/16) +
         utohexstr(Hash.low64, /*LowerCase=*/true, /*Width=*/16);
}

std::string defaultCacheDirectory() {
  if (auto Chosen = sys::Process::GetEnv("MPILINT_CACHE_DIR"))
    return *Chosen;
  SmallString<128> Path;
  if (!sys::path::cache_directory(Path))
    return "";
  sys::path::append(Path, "mpilint");
  return Path.str().str();
}

/// LLVM's cache pruning removes only files with this prefix.
std::string storePath(StringRef CacheDirectory, StringRef Root) {
  return (CacheDirectory + "/llvmcache-summaries-" + hashContents(Root)).str();
}

namespace {

/// All the definitions of one symbol.
struct Node {
  std::set<size_t> Units;
  /// The functions that its summary may rest on.
  SmallSetVector<Symbol, 8> Needs;
  const link::CallEffects *Effects = nullptr;
  bool Ambiguous = false;
};

class Reader {
public:
  bool open(StringRef Store, StringRef CallerFile);
  void addIfFresh(Symbol Id, link::Summaries &Into);

private:
  bool isFresh(StringRef Name);
  bool isFreshUnit(size_t Unit);
  bool isFreshFile(size_t File);
  bool isFreshSearch(size_t Unit);
  std::optional<json::Value> entryOf(StringRef Name) const;

  /// Paths are in hexadecimal, because JSON cannot hold every one.
  std::vector<std::string> Paths, Hashes, Words;
  std::vector<std::vector<uint64_t>> Units;
  StringMap<StringRef> Lines;
  StringSet<> FreshFunctions;
  std::map<size_t, bool> FreshUnits, FreshFiles;
  Listings Disk;
};

} // namespace

static std::string nameOf(Symbol Id) { return hashContents(Id.text()); }

static MapVector<Symbol, Node> callGraph(ArrayRef<facts::Unit> Units,
                                         ArrayRef<ownership::UnitPlan> Plans) {
  MapVector<Symbol, Node> Nodes;
  for (auto [Index, Unit] : enumerate(Units))
    for (const facts::Function &Each : Unit.Functions) {
      Node &Entry = Nodes[Each.Id];
      if (!Entry.Units.empty() && Each.Shared)
        continue;
      Entry.Ambiguous = !Entry.Units.empty();
      Entry.Units.insert(Index);
      if (Each.Exported && !Each.Shared)
        Entry.Effects = Plans[Index].Callees.effectsOf(Each.Id);
      for (const facts::Expr &Part : Each.Expressions)
        if (Part.Kind == facts::ExprKind::Function)
          Entry.Needs.insert(Part.Name);
      for (Symbol Overridden : Each.Overrides)
        Nodes[Overridden].Needs.insert(Each.Id);
    }
  return Nodes;
}

static json::Object encodeUnits(ArrayRef<std::vector<Input>> Inputs) {
  json::Array Paths, Hashes, Units;
  StringMap<size_t> Numbers;
  for (const std::vector<Input> &Unit : Inputs) {
    json::Array Files;
    for (const Input &Each : Unit) {
      auto [Entry, IsNew] = Numbers.try_emplace(Each.Path, Paths.size());
      if (IsNew) {
        Paths.push_back(toHex(Each.Path));
        Hashes.push_back(Each.Hash);
      }
      Files.push_back(Entry->second);
    }
    Units.push_back(std::move(Files));
  }
  return json::Object{{"paths", std::move(Paths)},
                      {"hashes", std::move(Hashes)},
                      {"units", std::move(Units)}};
}

static std::string searchOf(size_t Unit) { return "search" + utostr(Unit); }

/// Folders and names are numbers into Words.
static std::string encodeSearches(ArrayRef<Search> Searches,
                                  json::Array &Words) {
  StringMap<size_t> Numbers;
  auto Encode = [&](ArrayRef<std::string> Texts) {
    json::Array List;
    for (const std::string &Each : Texts) {
      auto [Entry, IsNew] = Numbers.try_emplace(Each, Words.size());
      if (IsNew)
        Words.push_back(toHex(Each));
      List.push_back(Entry->second);
    }
    return List;
  };
  std::string Lines;
  raw_string_ostream Out(Lines);
  Out.SetBuffered();
  for (auto [Unit, Each] : enumerate(Searches))
    Out << searchOf(Unit) << ' '
        << json::Value(json::Object{{"folders", Encode(Each.Folders)},
                                    {"names", Encode(Each.Names)},
                                    {"hash", Each.Hash}})
        << '\n';
  Out.SetUnbuffered();
  return Lines;
}

std::string encodeSummaries(ArrayRef<facts::Unit> Units,
                            ArrayRef<ownership::UnitPlan> Plans,
                            ArrayRef<std::vector<Input>> Inputs,
                            ArrayRef<Search> Searches) {
  json::Array Words;
  std::string SearchLines = encodeSearches(Searches, Words);
  json::Object Header = encodeUnits(Inputs);
  Header["words"] = std::move(Words);
  std::string Body;
  raw_string_ostream Out(Body);
  Out.SetBuffered();
  Out << json::Value(std::move(Header)) << '\n' << SearchLines;
  MapVector<Symbol, Node> Nodes = callGraph(Units, Plans);
  for (const auto &[Id, Entry] : Nodes) {
    Out << nameOf(Id) << ' ';
    json::OStream Line(Out);
    Line.object([&] {
      Line.attribute("units", json::Array(Entry.Units));
      Line.attributeArray("needs", [&] {
        for (Symbol Each : Entry.Needs)
          if (Nodes.contains(Each))
            Line.value(nameOf(Each));
      });
      if (Entry.Effects && !Entry.Ambiguous) {
        link::Summaries Own;
        Own.add(Id, *Entry.Effects);
        Line.attribute("summary", toJSON(Own));
      }
    });
    Out << '\n';
  }
  Out.SetUnbuffered();
  return Signature.str() + hashContents(Body) + '\n' + Body;
}

bool Reader::open(StringRef Store, StringRef CallerFile) {
  auto [Checksum, Body] = Store.split('\n');
  if (!Checksum.consume_front(Signature) || Checksum != hashContents(Body))
    return false;
  auto [First, Rest] = Body.split('\n');
  std::optional<json::Value> Header = expectedToOptional(json::parse(First));
  if (!Header)
    return false;
  json::Path::Root Root;
  json::ObjectMapper Map(*Header, Root);
  if (!Map || !Map.map("paths", Paths) || !Map.map("hashes", Hashes) ||
      !Map.map("units", Units) || !Map.map("words", Words) ||
      Paths.size() != Hashes.size() || !is_contained(Paths, toHex(CallerFile)))
    return false;
  for (StringRef Line : split(Rest, '\n'))
    Lines.insert(Line.split(' '));
  return true;
}

std::optional<json::Value> Reader::entryOf(StringRef Name) const {
  return expectedToOptional(json::parse(Lines.lookup(Name)));
}

bool Reader::isFreshFile(size_t File) {
  auto [Known, IsNew] = FreshFiles.try_emplace(File, false);
  std::string Path;
  if (IsNew && File < Paths.size() && tryGetFromHex(Paths[File], Path))
    if (auto Buffer = MemoryBuffer::getFile(Path))
      Known->second = hashContents((*Buffer)->getBuffer()) == Hashes[File];
  return Known->second;
}

bool Reader::isFreshSearch(size_t Unit) {
  json::Value Entry = entryOf(searchOf(Unit)).value_or(nullptr);
  json::Path::Root Root;
  json::ObjectMapper Map(Entry, Root);
  auto Decode = [&](StringLiteral Field, std::vector<std::string> &Texts) {
    std::vector<uint64_t> Numbers;
    return Map.map(Field, Numbers) && all_of(Numbers, [&](size_t Each) {
             return Each < Words.size() &&
                    tryGetFromHex(Words[Each], Texts.emplace_back());
           });
  };
  std::vector<std::string> Folders, Names;
  std::string Hash;
  return Map && Decode("folders", Folders) && Decode("names", Names) &&
         Map.map("hash", Hash) && Disk.hashOf(Folders, Names) == Hash;
}

bool Reader::isFreshUnit(size_t Unit) {
  auto [Known, IsNew] = FreshUnits.try_emplace(Unit, false);
  if (IsNew && Unit < Units.size())
    Known->second =
        all_of(Units[Unit], [&](size_t File) { return isFreshFile(File); }) &&
        isFreshSearch(Unit);
  return Known->second;
}

bool Reader::isFresh(StringRef Name) {
  StringSet<> Seen;
  std::vector<std::string> Pending = {Name.str()};
  while (!Pending.empty()) {
    std::string Next = std::move(Pending.back());
    Pending.pop_back();
    if (FreshFunctions.contains(Next) || !Seen.insert(Next).second)
      continue;
    std::optional<json::Value> Entry = entryOf(Next);
    if (!Entry)
      return false;
    json::Path::Root Root;
    json::ObjectMapper Map(*Entry, Root);
    std::vector<uint64_t> Homes;
    std::vector<std::string> Needs;
    if (!Map || !Map.map("units", Homes) || !Map.map("needs", Needs) ||
        !all_of(Homes, [&](size_t Unit) { return isFreshUnit(Unit); }))
      return false;
    append_range(Pending, Needs);
  }
  FreshFunctions.insert(Seen.keys().begin(), Seen.keys().end());
  return true;
}

void Reader::addIfFresh(Symbol Id, link::Summaries &Into) {
  std::string Name = nameOf(Id);
  if (!Lines.contains(Name) || !isFresh(Name))
    return;
  json::Value Entry = *entryOf(Name);
  const json::Value *Summary = Entry.getAsObject()->get("summary");
  json::Path::Root Root;
  link::Summaries Own;
  if (Summary && fromJSON(*Summary, Own, Root))
    if (const link::CallEffects *Effects = Own.effectsOf(Id))
      Into.add(Id, *Effects);
}

link::Summaries decodeSummaries(StringRef Store, const facts::Unit &Caller) {
  link::Summaries Fresh;
  Reader From;
  if (From.open(Store, Caller.File.text()))
    for (const facts::Declaration &Each : Caller.Declarations)
      From.addIfFresh(Each.Id, Fresh);
  return Fresh;
}

link::Summaries freshSummaries(const facts::Unit &Caller,
                               const HostBuild &Host) {
  std::string Cache = defaultCacheDirectory();
  link::Summaries Fresh;
  if (Cache.empty() || Caller.Declarations.empty())
    return Fresh;
  // A run on one folder does not hide what a run on the whole project found.
  for (StringRef Root = sys::path::parent_path(Caller.File.text());
       !Root.empty(); Root = sys::path::parent_path(Root))
    if (auto Store = MemoryBuffer::getFile(storePath(Cache, Root))) {
      link::Summaries Found = decodeSummaries(
          BuildStamp::admit((*Store)->getBuffer(), Host).value_or(""), Caller);
      for (const auto &[Id, Effects] : Found.all())
        if (!Fresh.all().contains(Id))
          Fresh.add(Id, Effects);
    }
  return Fresh;
}

} // namespace mpilint::config
