// mpilint report

#include "checkers/report/Json.h"
#include "driver/Commands.h"
#include "driver/Output.h"
#include "driver/hang/Jobs.h"

using namespace llvm;

namespace mpilint::driver {

static std::vector<std::string> jsonFilesIn(StringRef Folder) {
  std::vector<std::string> Files;
  std::error_code Problem;
  for (sys::fs::directory_iterator Each(Folder, Problem), End;
       !Problem && Each != End; Each.increment(Problem))
    if (sys::path::extension(Each->path()) == ".json")
      Files.push_back(Each->path());
  sort(Files);
  return Files;
}

/// A run's report brings with it the files that its ranks left if it hung.
static std::vector<std::string>
filesOf(ArrayRef<std::string> Paths, std::vector<report::Failure> &Failures) {
  std::vector<std::string> Files;
  StringSet<> Seen;
  auto Add = [&](const std::string &Path) {
    if (Seen.insert(resolvePath(Path)).second)
      Files.push_back(Path);
  };
  for (const std::string &Path : Paths) {
    std::vector<std::string> Named =
        sys::fs::is_directory(Path) ? jsonFilesIn(Path) : std::vector{Path};
    if (Named.empty())
      Failures.push_back({Path, "the folder holds no readable .json file"});
    for (const std::string &Each : Named) {
      Add(Each);
      for_each(jsonFilesIn(Each + ".hang"), Add);
    }
  }
  return Files;
}

static Error read(StringRef Path, StringRef Text, report::Report &All,
                  hang::Jobs &Hung) {
  Expected<std::optional<hang::Standing>> Rank = hang::readStanding(Text);
  if (Rank && *Rank)
    return Hung.add(resolvePath(Path), std::move(**Rank));
  if (Error Problem = Rank ? report::readJson(Text, All) : Rank.takeError())
    return createStringError("not a JSON report of mpilint: " +
                             toString(std::move(Problem)));
  return Error::success();
}

/// Debug information spells a file as its compiler was given it. One that is
/// not on this machine keeps that spelling.
static void resolvePaths(std::vector<report::Finding> &Findings) {
  StringMap<std::string> Resolved;
  auto Resolve = [&](std::string &File) {
    auto [Entry, IsNew] = Resolved.try_emplace(File);
    if (IsNew)
      Entry->second = sys::fs::exists(File) ? resolvePath(File) : File;
    File = Entry->second;
  };
  for (report::Finding &Each : Findings) {
    Resolve(Each.Where.File);
    for (report::Note &Step : Each.Notes)
      Resolve(Step.Where.File);
    for (report::Lane &Party : Each.Lanes)
      Resolve(Party.Where.File);
  }
}

static ExitStatus convert(CommandLine &Line) {
  cl::list<std::string> Paths(cl::Positional, cl::OneOrMore,
                              cl::desc("REPORT.json|FOLDER..."),
                              cl::sub(Line.Options));
  OutputOptions Output(Line);
  if (!Line.parse())
    return Failed;
  if (Error Problem = Output.prepare())
    return fail(std::move(Problem));

  report::Report All;
  hang::Jobs Hung;
  std::vector<std::string> Files = filesOf(Paths, All.Failures);
  for (const std::string &Path : Files) {
    auto Buffer = MemoryBuffer::getFileOrSTDIN(Path);
    if (!Buffer)
      All.Failures.push_back({Path, Buffer.getError().message()});
    else if (Error Problem = read(Path, (*Buffer)->getBuffer(), All, Hung))
      All.Failures.push_back({Path, toString(std::move(Problem))});
  }
  Hung.explain(All);
  resolvePaths(All.Findings);

  // Jobs can meet the same defect. Without debug information, only the message
  // tells one place from another.
  auto Identity = [](const report::Finding &Each) {
    return std::tie(Each.Where, Each.Id, Each.Function, Each.Message);
  };
  stable_sort(All.Findings,
              [&](auto &A, auto &B) { return Identity(A) < Identity(B); });
  All.Findings.erase(
      unique(All.Findings,
             [&](auto &A, auto &B) { return Identity(A) == Identity(B); }),
      All.Findings.end());
  return Output.deliver(std::move(All),
                        " in " + counted(Files.size(), "report"),
                        [](StringRef) { return true; });
}

static Subcommand Report("report", "print saved JSON reports in another format",
                         R"(
EXAMPLES:
  mpilint report run.json
  mpilint report --format=sarif job1.json job2.json > mpilint.sarif
  mpilint report --baseline=runtime-baseline.json run.json
  mpilint report run.json.hang

It reads what `mpilint run` saves and what `mpilint check --format=json` prints.
It merges the files that the ranks of a hung job left into one finding.
)",
                         convert);

} // namespace mpilint::driver
