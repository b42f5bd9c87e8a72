#include "runtime/shim/Job.h"

#include "runtime/census/Report.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

namespace mpilint::runtime {
namespace {

constinit std::atomic<uint64_t> WorldGroup = 0;

/// A reader sees the old report or the new one, never half of one.
bool replaceFile(const std::string &Path, std::string_view Text) {
  std::error_code Failure;
  auto Status = std::filesystem::symlink_status(Path, Failure);
  bool InPlace = exists(Status) && !is_regular_file(Status);
  std::string Draft =
      InPlace ? Path : Path + "." + std::to_string(getpid()) + ".tmp";
  bool IsStream = Path.starts_with("/dev/");
  int File = open(
      Draft.c_str(),
      O_WRONLY | O_CREAT | O_CLOEXEC | (IsStream ? O_APPEND : O_TRUNC), 0666);
  if (File < 0)
    return false;
  bool Done = writeAll(File, Text);
  Done = close(File) == 0 && Done &&
         (InPlace || rename(Draft.c_str(), Path.c_str()) == 0);
  int Cause = errno;
  if (!Done && !InPlace)
    unlink(Draft.c_str());
  errno = Cause;
  return Done;
}

std::string cannotWrite(const std::string &Path) {
  return "cannot write the report to " + Path + ": " + std::strerror(errno);
}

void loadSuppressions(const std::string &Path) {
  std::string Text(MaxSuppressionBytes + 1, 0);
  std::FILE *File = std::fopen(Path.c_str(), "re");
  if (File)
    Text.resize(std::fread(Text.data(), 1, Text.size(), File));
  if (!File || std::ferror(File))
    stop("cannot read the suppressions in " + Path + ": " +
         std::strerror(errno));
  std::fclose(File);
  std::string Problem;
  auto Parsed = parseSuppressions(Text, Problem);
  if (!Parsed)
    stop(Path + ":" + Problem);
  job().Suppressions = std::move(*Parsed);
}

Report reportOf(Census Found, const std::string &Problem) {
  Found.Ranks.add(RankSet::of(job().Rank));
  Report Result(std::move(Found), job().Suppressions);
  Result.Library = job().Library;
  Result.JobSize = job().Size;
  Result.Problem = Problem;
  return Result;
}

std::string problemLine(const Report &Whole) {
  return Whole.Problem.empty() ? "" : "mpilint: " + Whole.Problem + "\n";
}

std::string fileContents(const Report &Whole) {
  return options().Json
             ? Whole.json()
             : Whole.warnings() + problemLine(Whole) + Whole.summary();
}

} // namespace

void loadOptions() {
  for (const char *Name : {"SLURM_PROCID", "PMIX_RANK", "PMI_RANK"})
    if (const char *Rank = std::getenv(Name))
      job().Rank = std::atoi(Rank);
  const char *Text = std::getenv("MPILINT_OPTIONS");
  std::string Problem;
  std::optional<Options> Parsed = parseOptions(Text ? Text : "", Problem);
  if (!Parsed)
    stop("MPILINT_OPTIONS: " + Problem);
  Options &Chosen = job().Chosen = std::move(*Parsed);
  if (!Chosen.Suppressions.empty())
    loadSuppressions(Chosen.Suppressions);
  if (Chosen.Output.empty())
    return;
  if (size_t Mark = Chosen.Output.find("%p"); Mark != std::string::npos)
    Chosen.Output.replace(Mark, 2, std::to_string(getpid()));
  // The program may change its directory.
  std::error_code Failure;
  Chosen.Output = std::filesystem::absolute(Chosen.Output, Failure);
}

MPI_Group worldGroup() {
  if (!WorldGroup) {
    MPI_Group Group;
    REAL(Comm_group)(MPI_COMM_WORLD, &Group);
    uint64_t None = 0;
    if (!WorldGroup.compare_exchange_strong(None, bitsOf(Group)))
      REAL(Group_free)(&Group);
  }
  return fromBits<MPI_Group>(WorldGroup);
}

void freeWorldGroup() {
  if (auto Group = fromBits<MPI_Group>(WorldGroup.exchange(0)))
    REAL(Group_free)(&Group);
}

bool writeAll(int File, std::string_view Text) {
  while (!Text.empty()) {
    ssize_t Written = write(File, Text.data(), Text.size());
    if (Written < 0 && errno != EINTR && errno != EAGAIN)
      return false;
    Text.remove_prefix(std::max<ssize_t>(Written, 0));
  }
  return true;
}

void say(const std::string &Text) { writeAll(STDERR_FILENO, Text); }

void stop(const std::string &Message) {
  say("mpilint: error: " + Message + "\n");
  std::fflush(nullptr);
  _exit(2);
}

void warnNow(Census Found) { say(reportOf(std::move(Found), "").warnings()); }

void publish(Census Found, const std::string &Problem) {
  Report Whole = reportOf(std::move(Found), Problem);
  if (!Whole.Findings.empty() || !Problem.empty())
    job().Failed = true;
  std::string Path = options().Output;
  if (!Path.empty() && job().Rank != 0 && !Path.starts_with("/dev/"))
    Path += ".rank" + std::to_string(job().Rank);

  std::string Ending = problemLine(Whole);
  if (const char *Missed = Whole.Findings.empty() ? nullptr : unwatchedCall())
    Ending += std::string("mpilint: note: this shim was built for an older "
                          "library and does not see calls such as ") +
              Missed + "; if the program uses them, findings may be false\n";
  if (options().Summary && (Problem.empty() || !Whole.Findings.empty()))
    Ending += Whole.summary();
  if (!Path.empty() && replaceFile(Path, fileContents(Whole)))
    return say(Ending);
  if (!Path.empty()) {
    say("mpilint: error: " + cannotWrite(Path) + "\n");
    job().Failed = true;
  }
  say(options().Json ? Whole.json() : Whole.warnings(true) + Ending);
}

void markOutputIncomplete() {
  const std::string &Path = options().Output;
  std::error_code Failure;
  auto Status = std::filesystem::status(Path, Failure);
  if (Path.empty() || Path.starts_with("/dev/") || is_other(Status))
    return;
  Report Empty =
      reportOf({}, "no census: the job has not reached MPI_Finalize");
  if (!replaceFile(Path, fileContents(Empty)))
    say("mpilint: error: " + cannotWrite(Path) +
        "; it will go to stderr instead\n");
}

} // namespace mpilint::runtime
