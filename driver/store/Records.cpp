#include "driver/store/Records.h"

#include "checkers/facts/Serialization.h"

#include "llvm/Support/LEB128.h"

using namespace llvm;
using namespace mpilint::report;

namespace mpilint::driver {

// Each lists a record's fields once, for both directions. A structured binding
// stops compiling when the record gains a field.

static void fields(auto &Pass, Location &Value) {
  auto &[File, Line, Column] = Value;
  Pass.all(File, Line, Column);
}

static void fields(auto &Pass, Note &Value) {
  auto &[Where, Message] = Value;
  Pass.all(Where, Message);
}

static void fields(auto &Pass, Edit &Value) {
  auto &[File, Offset, Length, Text] = Value;
  Pass.all(File, Offset, Length, Text);
}

static void fields(auto &Pass, Fix &Value) {
  auto &[Level, Edits] = Value;
  Pass.all(Level, Edits);
}

static void fields(auto &Pass, Leak &Value) {
  auto &[Kind, Place, Name, Owner, Teardown, TeardownAt, Repeats, Mendable] =
      Value;
  Pass.all(Kind, Place, Name, Owner, Teardown, TeardownAt, Repeats, Mendable);
}

static void fields(auto &Pass, Lane &Value) {
  auto &[Rank, Where, Action, Peer] = Value;
  Pass.all(Rank, Where, Action, Peer);
}

static void fields(auto &Pass, Finding &Value) {
  auto &[Id, Where, Message, Function, Notes, NotesArePath, Leaked, Repair,
         WhyNotFixed, Level, Lanes, Echoes] = Value;
  Pass.all(Id, Where, Message, Function, Notes, NotesArePath, Leaked, Repair,
           WhyNotFixed, Level, Lanes, Echoes);
}

static void fields(auto &Pass, Verdict &Value) {
  auto &[About, Result, Where, Reason] = Value;
  Pass.all(About, Result, Where, Reason);
}

static void fields(auto &Pass, Results &Value) {
  auto &[Findings, Verdicts] = Value;
  Pass.all(Findings, Verdicts);
}

static void fields(auto &Pass, Manifest &Value) {
  auto &[Files, Folders, Names] = Value;
  Pass.all(Files, Folders, Names);
}

static void fields(auto &Pass, config::MacroCall &Value) {
  auto &[Where, Callee, Spelled] = Value;
  Pass.all(Where, Callee, Spelled);
}

static void fields(auto &Pass, Lowered &Value) {
  auto &[Needs, Key, Facts, MacroCalls] = Value;
  Pass.all(Needs, Key, Facts, MacroCalls);
}

static void fields(auto &Pass, FreshlyLowered &Value) {
  auto &[Result, HadPrelude] = Value;
  Pass.all(Result, HadPrelude);
}

static void fields(auto &Pass, LibraryFile &Value) {
  auto &[Hash, Size, PublicName] = Value;
  Pass.all(Hash, Size, PublicName);
}

static void fields(auto &Pass, Prelude &Value) {
  auto &[Hashes, Source, Precompiled] = Value;
  Pass.all(Hashes, Source, Precompiled);
}

static void fields(auto &Pass, LinkedSet::Plan &Value) {
  auto &[Position, Json] = Value;
  Pass.all(Position, Json);
}

static void fields(auto &Pass, LinkedSet &Value) {
  auto &[Found, Plans] = Value;
  Pass.all(Found, Plans);
}

static void fields(auto &Pass, Analysed &Value) {
  auto &[Found, Summaries] = Value;
  Pass.all(Found, Summaries);
}

static uint64_t largest(bool) { return 1; }
static uint64_t largest(unsigned) { return UINT_MAX; }
static uint64_t largest(Rule) { return allRules().size() - 1; }
static uint64_t largest(Safety) { return uint64_t(Safety::Unsafe); }
static uint64_t largest(Severity) { return uint64_t(Severity::High); }
static uint64_t largest(Home) { return uint64_t(Home::Temporary); }
static uint64_t largest(Subject) { return uint64_t(Subject::InfoKey); }
static uint64_t largest(Outcome) { return uint64_t(Outcome::Reported); }
static uint64_t largest(model::HandleKind) {
  return model::handleKinds().size() - 1;
}

namespace {

struct Writer {
  raw_ostream &Out;

  void all(auto &...Values) { (one(Values), ...); }

  template <typename T> void one(T &Value) {
    if constexpr (std::is_scalar_v<T>)
      encodeULEB128(static_cast<uint64_t>(Value), Out);
    else
      fields(*this, Value);
  }

  void one(std::string &Text) {
    encodeULEB128(Text.size(), Out);
    Out << Text;
  }

  template <typename T> void one(std::vector<T> &List) {
    encodeULEB128(List.size(), Out);
    for (T &Each : List)
      one(Each);
  }

  template <typename T> void one(std::optional<T> &Value) {
    encodeULEB128(Value.has_value(), Out);
    if (Value)
      one(*Value);
  }
};

struct Reader {
  StringRef Rest;
  bool Damaged = false;

  uint64_t number(uint64_t Largest) {
    unsigned Length = 0;
    const char *Problem = nullptr;
    uint64_t Value = decodeULEB128(
        Rest.bytes_begin(), &Length,
        Rest.take_front(facts::LongestNumber).bytes_end(), &Problem);
    Rest = Rest.substr(Length);
    Damaged |= Problem || Value > Largest;
    return Damaged ? 0 : Value;
  }

  void all(auto &...Values) { (one(Values), ...); }

  template <typename T> void one(T &Value) {
    if constexpr (std::is_scalar_v<T>)
      Value = static_cast<T>(number(largest(Value)));
    else
      fields(*this, Value);
  }

  void one(std::string &Text) {
    uint64_t Size = number(UINT64_MAX);
    Damaged |= Size > Rest.size();
    Text = Rest.take_front(Size);
    Rest = Rest.substr(Size);
  }

  template <typename T> void one(std::vector<T> &List) {
    for (uint64_t Left = number(UINT64_MAX); Left && !Damaged; --Left)
      one(List.emplace_back());
  }

  template <typename T> void one(std::optional<T> &Value) {
    if (number(1))
      one(Value.emplace());
  }
};

} // namespace

template <typename Record> std::string encode(const Record &Value) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  Writer{Out}.one(const_cast<Record &>(Value));
  return Bytes;
}

template <typename Record> std::optional<Record> decode(StringRef Bytes) {
  Record Value;
  Reader From{Bytes};
  From.one(Value);
  if (From.Damaged || !From.Rest.empty())
    return std::nullopt;
  return Value;
}

template std::string encode(const Manifest &);
template std::string encode(const Lowered &);
template std::string encode(const FreshlyLowered &);
template std::string encode(const std::vector<LibraryFile> &);
template std::string encode(const Prelude &);
template std::string encode(const LinkedSet &);
template std::string encode(const Analysed &);
template std::string encode(const Results &);
template std::optional<Manifest> decode(StringRef);
template std::optional<Lowered> decode(StringRef);
template std::optional<FreshlyLowered> decode(StringRef);
template std::optional<std::vector<LibraryFile>> decode(StringRef);
template std::optional<Prelude> decode(StringRef);
template std::optional<LinkedSet> decode(StringRef);
template std::optional<Analysed> decode(StringRef);
template std::optional<Results> decode(StringRef);

} // namespace mpilint::driver
