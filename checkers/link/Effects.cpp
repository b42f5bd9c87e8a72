#include "checkers/link/Effects.h"

#include "checkers/facts/Serialization.h"
#include "checkers/model/Lifetimes.h"
#include "checkers/model/Requirements.h"

#include "llvm/ADT/DenseMap.h"

using namespace llvm;

namespace mpilint::link {
namespace {

std::optional<Action> actionOf(const model::Parameter &Parameter) {
  using model::Role;
  switch (Parameter.Use) {
  case Role::Borrows:
    return Action::Uses;
  case Role::Creates:
    return Action::Creates;
  case Role::Lends:
    return Action::Writes;
  case Role::Releases:
    return Action::Releases;
  case Role::Completes:
  case Role::MayComplete:
    return Action::Completes;
  case Role::Commits:
    return Action::Commits;
  case Role::Starts:
    return Action::Starts;
  case Role::Escapes:
    return Action::Adopts;
  default:
    return std::nullopt;
  }
}

CallEffects translate(const model::Call &Call, bool BeforeMpi4) {
  CallEffects Result;
  for (auto [Index, Parameter] : enumerate(Call.Parameters))
    if (std::optional<Action> Does = actionOf(Parameter))
      Result.Effects.push_back(
          {.Does = *Does,
           .On = {static_cast<int>(Index), Parameter.Indirect ? 1U : 0U},
           .Kind = Parameter.Kind,
           .Always = Parameter.Use != model::Role::MayComplete,
           .Array = Parameter.Array,
           .MayBeNull = Parameter.MayBeNull,
           .MayBePredefined = Parameter.MayBePredefined,
           .NeedsCommit = Parameter.NeedsCommit,
           .MayBeCommitted = Parameter.MayBeCommitted,
           .Persistent = Parameter.Persistent,
           .Unfreeable = Parameter.Unfreeable,
           .Generalized = Parameter.Generalized,
           .OnlyAtRoot = Parameter.OnlyAtRoot,
           .IgnoredWith = Parameter.IgnoredWith});
  for (Effect &One : Result.Effects) {
    if (One.Kind == model::HandleKind::Request && One.Does == Action::Creates)
      for (const model::Buffer &Each : model::requirementsOf(Call).Buffers)
        (Each.Written ? One.Fills : One.Reads) = Each.Address;
    if (One.Kind != model::HandleKind::Session)
      continue;
    if (One.Does == Action::Creates)
      Result.OpensSession = Frequency::Always;
    // MPI ends with its last session.
    if (One.Does == Action::Releases)
      Result.Finalizes = Frequency::Sometimes;
  }
  using model::Lifecycle;
  if (Call.Phase == Lifecycle::Finalizes)
    Result.Finalizes = Frequency::Always;
  if (Call.Phase == Lifecycle::Running || Call.Phase == Lifecycle::Finalizes ||
      (BeforeMpi4 && Call.AnyTimeSinceMpi4))
    Result.NeedsMpi = Frequency::Always;
  Result.NeverReturns = Call.Phase == Lifecycle::Aborts;
  Result.Collective = Call.Collective;
  Result.Synchronizes = model::windowStepOf(Call) != model::WindowStep::None;
  Result.Wraps = &Call;
  return Result;
}

constexpr bool Effect::*EffectFlags[] = {
    &Effect::Always,          &Effect::Array,         &Effect::MayBeNull,
    &Effect::MayBePredefined, &Effect::NeedsCommit,   &Effect::MayBeCommitted,
    &Effect::Persistent,      &Effect::OnlyRemembers, &Effect::Unfreeable,
    &Effect::Generalized,     &Effect::OnlyAtRoot};

constexpr const model::Constant *Effect::*EffectConstants[] = {
    &Effect::Predefined, &Effect::IgnoredWith};

constexpr size_t FirstConstant = 8;
constexpr size_t FirstFlag = FirstConstant + std::size(EffectConstants);

/// A row of small numbers: the action, both slots, the kind, both buffers, the
/// constants, then the flags.
std::vector<int> encode(const Effect &One) {
  std::vector<int> Row = {static_cast<int>(One.Does),
                          One.On.Argument,
                          static_cast<int>(One.On.Depth),
                          One.To.Argument,
                          static_cast<int>(One.To.Depth),
                          One.Kind ? static_cast<int>(*One.Kind) : -1,
                          One.Reads,
                          One.Fills};
  for (auto Constant : EffectConstants)
    Row.push_back(One.*Constant ? One.*Constant - model::allConstants().data()
                                : -1);
  for (bool Effect::*Flag : EffectFlags)
    Row.push_back(One.*Flag);
  return Row;
}

std::optional<Effect> decode(ArrayRef<int> Row) {
  constexpr int MaxDepth = 8;
  auto Within = [](int Value, int Low, int High) {
    return Low <= Value && Value <= High;
  };
  if (Row.size() != FirstFlag + std::size(EffectFlags) ||
      !Within(Row[0], 0, static_cast<int>(Action::Copies)) ||
      Row[1] < Slot::Result || !Within(Row[2], 0, MaxDepth) ||
      Row[3] < Slot::Result || !Within(Row[4], 0, MaxDepth) ||
      !Within(Row[5], -1, static_cast<int>(model::handleKinds().size()) - 1))
    return std::nullopt;
  Effect One{.Does = static_cast<Action>(Row[0]),
             .On = {Row[1], static_cast<unsigned>(Row[2])},
             .To = {Row[3], static_cast<unsigned>(Row[4])},
             .Reads = Row[6],
             .Fills = Row[7]};
  if (Row[5] >= 0)
    One.Kind = static_cast<model::HandleKind>(Row[5]);
  for (auto [Index, Constant] : enumerate(EffectConstants)) {
    int Number = Row[FirstConstant + Index];
    if (!Within(Number, -1, static_cast<int>(model::allConstants().size()) - 1))
      return std::nullopt;
    if (Number >= 0)
      One.*Constant = &model::allConstants()[Number];
  }
  for (auto [Index, Flag] : enumerate(EffectFlags))
    One.*Flag = Row[FirstFlag + Index];
  return One;
}

// Symbols hold file names, which need not be UTF-8 as JSON's strings must.
std::string encode(facts::Symbol Id) { return toHex(Id.text()); }

constexpr bool CallEffects::*EntryFlags[] = {
    &CallEffects::TouchesAnything, &CallEffects::NeverReturns,
    &CallEffects::Getter,          &CallEffects::Allocates,
    &CallEffects::Collective,      &CallEffects::Synchronizes,
    &CallEffects::ByConvention};

constexpr Frequency CallEffects::*EntryFrequencies[] = {
    &CallEffects::Finalizes, &CallEffects::OpensSession,
    &CallEffects::NeedsMpi};

/// A list, since names for its parts would be most of a project's summaries.
json::Value encode(facts::Symbol Callee, const CallEffects &Entry) {
  json::Array Rows, Touches, Deallocates;
  for (Slot Memory : Entry.Deallocates)
    Deallocates.push_back(json::Array{Memory.Argument, Memory.Depth});
  for (const Effect &One : Entry.Effects)
    Rows.push_back(encode(One));
  for (facts::Symbol Id : Entry.Touches)
    Touches.push_back(encode(Id));
  json::Array Parts;
  Parts.reserve(6 + std::size(EntryFlags) + std::size(EntryFrequencies));
  Parts.push_back(encode(Callee));
  Parts.push_back(std::move(Rows));
  Parts.push_back(std::move(Touches));
  Parts.push_back(std::move(Deallocates));
  Parts.push_back(std::string(Entry.Wraps ? Entry.Wraps->Name : ""));
  Parts.push_back(toHex(facts::serialize(Entry.BufferUses)));
  for (auto Flag : EntryFlags)
    Parts.push_back(Entry.*Flag);
  for (auto How : EntryFrequencies)
    Parts.push_back(static_cast<int>(Entry.*How));
  return Parts;
}

bool decodeEntry(const json::Value &Json, Summaries &Table, json::Path Where) {
  const json::Array *Parts = Json.getAsArray();
  size_t Next = 0;
  auto Take = [&](auto &Into) {
    return Parts && Next < Parts->size() &&
           json::fromJSON((*Parts)[Next++], Into, Where);
  };
  std::vector<std::vector<int>> Rows, Deallocates;
  std::vector<std::string> Touches;
  std::string Name, Callee, Wraps, Uses, UsesAsBytes;
  CallEffects Entry;
  if (!Take(Name) || !tryGetFromHex(Name, Callee) || !Take(Rows) ||
      !Take(Touches) || !Take(Deallocates) || !Take(Wraps) || !Take(Uses) ||
      !tryGetFromHex(Uses, UsesAsBytes) ||
      !facts::deserialize(UsesAsBytes, Entry.BufferUses))
    return false;
  for (auto Flag : EntryFlags)
    if (!Take(Entry.*Flag))
      return false;
  for (auto How : EntryFrequencies) {
    uint64_t Number = 0;
    if (!Take(Number) || Number > static_cast<uint64_t>(Frequency::Always))
      return false;
    Entry.*How = static_cast<Frequency>(Number);
  }
  for (const std::vector<int> &Row : Rows) {
    std::optional<Effect> One = decode(Row);
    if (!One)
      return false;
    Entry.Effects.push_back(*One);
  }
  for (const std::vector<int> &Memory : Deallocates) {
    if (Memory.size() != 2 || Memory[0] < 0 || Memory[1] < 1 || Memory[1] > 2)
      return false;
    Entry.Deallocates.push_back({Memory[0], static_cast<unsigned>(Memory[1])});
  }
  for (const std::string &Hex : Touches) {
    std::string Id;
    if (!tryGetFromHex(Hex, Id))
      return false;
    Entry.Touches.emplace_back(Id);
  }
  Entry.Wraps = model::findCall(Wraps);
  Table.add(facts::Symbol(Callee), std::move(Entry));
  return true;
}

} // namespace

const CallEffects &effectsOf(const model::Call &Call, bool BeforeMpi4) {
  static const std::vector<CallEffects> Table = [] {
    std::vector<CallEffects> All;
    for (const model::Call &Each : model::allCalls())
      for (bool Old : {false, true})
        All.push_back(translate(Each, Old));
    return All;
  }();
  return Table[2 * (&Call - model::allCalls().data()) + BeforeMpi4];
}

const CallEffects *Summaries::effectsOf(facts::Symbol Callee) const {
  if (const model::Call *Call = model::findCall(Callee.text()))
    return &link::effectsOf(*Call);
  auto Entry = Known.find(Callee);
  return Entry == Known.end() ? nullptr : &Entry->second;
}

void Summaries::add(facts::Symbol Callee, CallEffects Effects) {
  Known[Callee] = std::move(Effects);
}

void print(const Summaries &Table, raw_ostream &Out) {
  static constexpr const char *Verbs[] = {"creates",  "writes",    "uses",
                                          "releases", "completes", "commits",
                                          "starts",   "adopts",    "copies"};
  for (const auto &[Callee, Entry] : Table.all()) {
    Out << "summary of " << Callee.text().split('@').first << "\n";
    for (const Effect &One : Entry.Effects)
      Out << "  " << (One.Always ? "" : "maybe ") << Verbs[size_t(One.Does)]
          << " " << std::string(One.On.Depth, '*')
          << (One.On.Argument == Slot::Result ? "result"
                                              : "arg" + Twine(One.On.Argument))
          << "\n";
  }
}

json::Value toJSON(const Summaries &Table) {
  json::Array All;
  for (const auto &[Callee, Entry] : Table.all())
    All.push_back(encode(Callee, Entry));
  return All;
}

bool fromJSON(const json::Value &Json, Summaries &Table, json::Path Where) {
  const json::Array *All = Json.getAsArray();
  if (All && all_of(*All, [&](const json::Value &Each) {
        return decodeEntry(Each, Table, Where);
      }))
    return true;
  Where.report("damaged summaries");
  return false;
}

} // namespace mpilint::link
