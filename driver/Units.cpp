#include "driver/Units.h"

#include "checkers/config/SummaryStore.h"
#include "checkers/facts/Serialization.h"
#include "checkers/facts/lower/Lowering.h"
#include "driver/Progress.h"

#include "clang/Basic/Version.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace mpilint::driver {

/// Stands for this executable, its Clang and the variables that Clang reads.
static const std::string &toolKey() {
  static const std::string Tool = [] {
    KeyBuilder Key;
    Key << clang::getClangFullVersion();
    if (auto Executable = MemoryBuffer::getFile("/proc/self/exe"))
      Key << config::hashContents((*Executable)->getBuffer());
    for (StringRef Name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"})
      Key << sys::Process::GetEnv(Name).value_or("");
    return Key.key();
  }();
  return Tool;
}

std::string Units::commandKey(size_t Unit) const {
  const Source &Input = Inputs.Sources[Unit];
  KeyBuilder Key;
  Key << toolKey() << Input.File << Input.Directory;
  for (StringRef Each : Input.Arguments)
    Key << Each;
  for (const auto &Module : Input.Imports)
    Key << Module->Directory << join(Module->Arguments, StringRef("", 1));
  return Key.key();
}

const Lowered *Units::operator[](size_t Unit) const {
  return Done[Unit] ? &*Done[Unit] : nullptr;
}

std::string Units::factsKey(size_t Unit) const {
  return toolKey() + config::hashContents(Done[Unit]->Facts);
}

bool Units::isCurrent(size_t Unit) {
  return Disk->keyOf(commandKey(Unit), Done[Unit]->Needs) == Done[Unit]->Key;
}

uint64_t Units::sizeOf(size_t Unit) const {
  uint64_t Size = 0;
  return sys::fs::file_size(Inputs.Sources[Unit].File, Size) ? 0 : Size;
}

/// The command leads to the files that it last read, and their contents to the
/// facts.
std::optional<Lowered> Units::recall(size_t Unit) {
  std::string Command = commandKey(Unit);
  std::optional<Manifest> Needs =
      decode<Manifest>(Saved.get(Command).value_or(""));
  if (!Needs)
    return std::nullopt;
  std::string Key = Disk->keyOf(Command, *Needs);
  std::optional<Lowered> Known = decode<Lowered>(Saved.get(Key).value_or(""));
  if (Known)
    Known->Needs = std::move(*Needs);
  return Known;
}

Answer Units::lowerInWorker(size_t Unit) {
  Lowered Result;
  Reading Read;
  auto Lower = [&](clang::ASTContext &Context, clang::Preprocessor &) {
    Result.Facts = facts::serialize(facts::lowerUnit(Context));
    Result.MacroCalls = config::findMacroCalls(Context);
  };
  if (Error Problem =
          parse(Inputs.Sources[Unit], Edited, Lower, &Read, Common->of(Unit)))
    return Problem;
  Result.Key = Disk->keyOf(commandKey(Unit), Read.Needs, Read.Hashes);
  Result.Needs = std::move(Read.Needs);
  return encode(FreshlyLowered{std::move(Result), Read.HadPrelude});
}

Parses Units::lower(ArrayRef<size_t> Wanted) {
  Disk.emplace(Edited);
  Common.emplace(Inputs, Edited);
  Done.assign(Inputs.Sources.size(), std::nullopt);
  std::vector<std::pair<uint64_t, size_t>> BySize;
  for (size_t Unit : Wanted)
    if (!(Done[Unit] = recall(Unit)))
      BySize.push_back({sizeOf(Unit), Unit});
  // The largest go first, so that the workers finish together.
  sort(BySize, std::greater());

  Parses Ran{static_cast<unsigned>(BySize.size())};
  Progress Bar("reading", BySize.size());
  auto Unread = to_vector(make_second_range(BySize));
  Common->prepare(Unread);
  runInWorkers(
      Unread, Inputs.Workers, [&](size_t Unit) { return lowerInWorker(Unit); },
      [&](size_t Unit, Answer Bytes) {
        const std::string &File = Inputs.Sources[Unit].File;
        Bar.finished(File);
        if (!Bytes)
          return Ran.Failures.push_back({File, toString(Bytes.takeError())});
        FreshlyLowered Fresh = decode<FreshlyLowered>(*Bytes).value();
        Ran.WithPrelude += Fresh.HadPrelude;
        Lowered &Read = Done[Unit].emplace(std::move(Fresh.Result));
        Manifest Needs = std::exchange(Read.Needs, {});
        Saved.put(Read.Key, encode(Read));
        Saved.put(commandKey(Unit), encode(Needs));
        Read.Needs = std::move(Needs);
      });
  return Ran;
}

Error Units::reread(size_t Unit, AstReader Read, const Prelude *Shared) {
  Reading Record;
  if (Error Problem =
          parse(Inputs.Sources[Unit], Edited, Read, &Record, Shared))
    return Problem;
  if (Disk->keyOf(commandKey(Unit), Record.Needs, Record.Hashes) !=
      Done[Unit]->Key)
    return createStringError(
        "it or a header changed while it was checked; check it again");
  return Error::success();
}

Answer Units::revisitInWorker(const Revisit &Visit) {
  report::Results Found;
  auto Keep = [&](clang::ASTContext &Context, clang::Preprocessor &Macros) {
    Found = Visit.Read(Context, Macros);
  };
  if (Error Problem =
          reread(Visit.Unit, Keep,
                 Visit.TakesPrelude ? Common->of(Visit.Unit) : nullptr))
    return Problem;
  return encode(Found);
}

Parses Units::revisit(StringRef Stage, ArrayRef<Revisit> Visits,
                      function_ref<void(size_t, report::Results)> Deliver) {
  std::vector<std::string> Keys;
  std::vector<std::optional<report::Results>> Found;
  std::vector<std::pair<uint64_t, size_t>> BySize;
  for (auto [Index, Visit] : enumerate(Visits)) {
    Keys.push_back(
        (KeyBuilder() << Stage << Done[Visit.Unit]->Key << Visit.Key).key());
    Found.push_back(
        decode<report::Results>(Saved.get(Keys.back()).value_or("")));
    if (!Found.back())
      BySize.push_back({sizeOf(Visit.Unit), Index});
  }
  sort(BySize, std::greater());

  Parses Ran{static_cast<unsigned>(BySize.size())};
  Progress Bar(Stage, BySize.size());
  std::vector<size_t> Takers;
  for (size_t Index : make_second_range(BySize))
    if (Visits[Index].TakesPrelude)
      Takers.push_back(Visits[Index].Unit);
  Common->prepare(Takers);
  runInWorkers(
      to_vector(make_second_range(BySize)), Inputs.Workers,
      [&](size_t Index) { return revisitInWorker(Visits[Index]); },
      [&](size_t Index, Answer Bytes) {
        const std::string &File = Inputs.Sources[Visits[Index].Unit].File;
        Bar.finished(File);
        if (!Bytes)
          return Ran.Failures.push_back({File, toString(Bytes.takeError())});
        Found[Index] = decode<report::Results>(*Bytes).value();
        Saved.put(Keys[Index], *Bytes);
      });
  for (auto [Index, Each] : enumerate(Found))
    if (Each)
      Deliver(Index, std::move(*Each));
  return Ran;
}

} // namespace mpilint::driver
