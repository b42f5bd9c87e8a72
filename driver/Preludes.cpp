#include "driver/Preludes.h"

#include "driver/LibraryScan.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace mpilint::driver {
namespace {

using Scanned = std::vector<LibraryFile>;

/// So many units of a group are scanned, and a smaller group gets no prelude.
constexpr size_t SampleSize = 8;
/// Of the sample. Fewer would not pay for the scans of the others.
constexpr int FewestTakers = 3;
/// Each takes up to 30 MB.
constexpr size_t MostPreludes = 6;
/// In bytes of headers for each unit. Less would not pay for the unit's scan.
constexpr uint64_t LeastGain = 1'000'000;

uint64_t sizeOf(const Scanned &Files) {
  uint64_t Size = 0;
  for (const LibraryFile &Each : Files)
    Size += Each.Size;
  return Size;
}

/// A unit can use a prelude only if it includes all of it. So this takes what
/// the few largest have in common, for the number that saves most.
std::vector<std::string> chooseHeaders(std::vector<Scanned> Sample) {
  stable_sort(Sample, [](const Scanned &A, const Scanned &B) {
    return sizeOf(A) > sizeOf(B);
  });
  Scanned Common = Sample.front(), Best;
  uint64_t BestGain = LeastGain * SampleSize;
  for (auto [Index, Files] : enumerate(Sample)) {
    StringSet<> Own;
    for (const LibraryFile &Each : Files)
      Own.insert(Each.Hash);
    erase_if(Common,
             [&](const LibraryFile &Each) { return !Own.contains(Each.Hash); });
    if (uint64_t Gain = sizeOf(Common) * (Index + 1); Gain > BestGain) {
      BestGain = Gain;
      Best = Common;
    }
  }
  std::vector<std::string> Headers;
  for (const LibraryFile &Each : Best)
    if (!Each.PublicName.empty())
      Headers.push_back(Each.PublicName);
  return Headers;
}

} // namespace

std::string Preludes::flagsOf(size_t Unit) const {
  const Source &Input = Inputs.Sources[Unit];
  return Input.Directory + '\0' +
         join(drop_end(Input.Arguments), StringRef("", 1));
}

const Prelude *Preludes::of(size_t Unit) const {
  auto Found = Made.find(flagsOf(Unit));
  return Found != Made.end() && Found->second ? &*Found->second : nullptr;
}

/// The largest that have not been tried, and that keep each worker busy for
/// longer than it has to wait for the prelude.
std::vector<std::vector<size_t>> Preludes::groupsOf(ArrayRef<size_t> Units) {
  std::map<std::string, std::vector<size_t>> ByFlags;
  for (size_t Unit : Units)
    if (const Source &Input = Inputs.Sources[Unit];
        Input.Arguments.front() == "clang++" && Input.Imports.empty() &&
        Input.Kernels == config::Toolkit::None)
      ByFlags[flagsOf(Unit)].push_back(Unit);
  std::vector<std::vector<size_t>> Groups;
  for (auto &[Flags, Group] : ByFlags)
    if (Group.size() >=
            std::max<size_t>(SampleSize, 2 * Inputs.Workers.Count) &&
        !Made.contains(Flags))
      Groups.push_back(std::move(Group));
  stable_sort(Groups, [](auto &A, auto &B) { return A.size() > B.size(); });
  Groups.resize(std::min(Groups.size(), MostPreludes - Made.size()));
  return Groups;
}

// Whatever fails here fails again in the unit's own parse, which reports it.
void Preludes::prepare(ArrayRef<size_t> Units) {
  std::vector<std::vector<size_t>> Groups = groupsOf(Units);
  std::vector<std::vector<Scanned>> Samples(Groups.size(),
                                            std::vector<Scanned>(SampleSize));
  runInWorkers(
      to_vector(seq(Groups.size() * SampleSize)), Inputs.Workers,
      [&](size_t Job) {
        ArrayRef Group = Groups[Job / SampleSize];
        size_t Unit = Group[Job % SampleSize * Group.size() / SampleSize];
        return encode(scanLibrary(Inputs.Sources[Unit], Edited));
      },
      [&](size_t Job, Answer Bytes) {
        if (auto Known = expectedToOptional(std::move(Bytes)))
          Samples[Job / SampleSize][Job % SampleSize] =
              decode<Scanned>(*Known).value();
      });

  std::vector<std::vector<std::string>> Headers;
  std::vector<size_t> Worthwhile;
  for (auto [Index, Group, Sample] : enumerate(Groups, Samples)) {
    Made.try_emplace(flagsOf(Group.front()));
    if (!Headers.emplace_back(chooseHeaders(Sample)).empty())
      Worthwhile.push_back(Index);
  }
  runInWorkers(
      Worthwhile, Inputs.Workers,
      [&](size_t Index) -> Answer {
        Expected<Prelude> Shared = precompile(
            Inputs.Sources[Groups[Index].front()], Edited, Headers[Index]);
        if (!Shared)
          return Shared.takeError();
        return encode(*Shared);
      },
      [&](size_t Index, Answer Bytes) {
        std::optional<Prelude> Shared =
            decode<Prelude>(expectedToOptional(std::move(Bytes)).value_or(""));
        // Its headers may have brought in one that the units sway.
        if (Shared && count_if(Samples[Index], [&](const Scanned &Files) {
                        return fitsInto(*Shared, Files);
                      }) >= FewestTakers)
          Made[flagsOf(Groups[Index].front())] = std::move(Shared);
      });
}

} // namespace mpilint::driver
