#include "driver/Pipeline.h"

#include "checkers/report/Text.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace mpilint::driver {

Pipeline::Pipeline(Project Given)
    : Inputs(std::move(Given)), Saved(Inputs.CacheFolder),
      Files(Inputs, Edited, Saved) {}

void Pipeline::overlay(const std::string &Path, std::string Contents) {
  Edited[Path] = std::move(Contents);
}

void Pipeline::dropOverlay(const std::string &Path) { Edited.erase(Path); }

void Pipeline::addFlag(const std::string &Flag, ArrayRef<size_t> Units) {
  for (size_t Unit : Units) {
    std::vector<std::string> &Command = Inputs.Sources[Unit].Arguments;
    Command.insert(Command.end() - 1, Flag);
  }
}

void Pipeline::dropLastFlag(ArrayRef<size_t> Units) {
  for (size_t Unit : Units) {
    std::vector<std::string> &Command = Inputs.Sources[Unit].Arguments;
    Command.erase(Command.end() - 2);
  }
}

size_t Pipeline::indexOf(const Source &Unit) const {
  return &Unit - Inputs.Sources.data();
}

const config::Configuration &Pipeline::settingsOf(const Source &Unit) const {
  return *Settings[indexOf(Unit)];
}

bool Pipeline::isReported(StringRef Path) {
  Expected<const config::Configuration &> Nearest = Configured.forFile(Path);
  if (!Nearest) {
    Result.Failures.push_back({"", toString(Nearest.takeError())});
    return Inputs.selects(Path);
  }
  return Inputs.selects(Path) && !Nearest->excludes(Path);
}

bool Pipeline::reads(const Source &Unit, StringRef RealPath) {
  const Lowered *Read = Files[indexOf(Unit)];
  return Read && any_of(Read->Needs.Files, [&](StringRef Each) {
           return Files.disk().realPathOf(Each) == RealPath;
         });
}

bool Pipeline::covers(StringRef RealPath) {
  return filesRead().contains(RealPath) && Inputs.selects(RealPath);
}

const StringSet<> &Pipeline::filesRead() {
  if (FilesRead)
    return *FilesRead;
  FilesRead.emplace();
  for (size_t Unit : seq(Inputs.Sources.size()))
    if (const Lowered *Read = Files[Unit])
      for (StringRef Each : Read->Needs.Files)
        FilesRead->insert(Files.disk().realPathOf(Each));
  return *FilesRead;
}

static bool hasStaticRule(const config::Configuration &Settings) {
  return any_of(report::allRules(), [&](const report::RuleTraits &Each) {
    return Each.Static && Settings.Analysis.enabled(Each.Id);
  });
}

Error Pipeline::configure() {
  Settings.clear();
  bool HasWork = Inputs.Sources.empty();
  for (const Source &Each : Inputs.Sources) {
    auto Nearest = Configured.forFile(Each.File);
    if (!Nearest)
      return Nearest.takeError();
    Settings.push_back(&*Nearest);
    HasWork |= hasStaticRule(*Nearest) && !Nearest->excludes(Each.File);
  }
  if (HasWork)
    return Error::success();
  return createStringError(
      "there is nothing to check: " + Settings.front()->Files.back() +
      " turns every rule off or excludes every file");
}

bool Pipeline::lower(ArrayRef<size_t> Wanted) {
  Result = {};
  Program.reset();
  FilesRead.reset();
  if (Error Problem = configure()) {
    Result.Failures.push_back({"", toString(std::move(Problem))});
    Files.lower({});
    return false;
  }
  Parses Ran = Files.lower(Wanted);
  Result.ParsedForFacts = Ran.Count;
  Result.ParsedWithPrelude = Ran.WithPrelude;
  append_range(Ran.Failures, Inputs.Unusable);
  Extent = Ran.Failures.empty() ? link::View::Whole : link::View::Partial;
  for (Failure &Each : Ran.Failures) {
    auto Nearest = Configured.forFile(Each.File);
    if (Nearest && Nearest->excludes(Each.File)) {
      Result.Remarks.push_back(report::displayPath(Each.File) +
                               " is excluded and could not be read, so what "
                               "may depend on it is not reported");
      continue;
    }
    consumeError(Nearest.takeError());
    Result.Failures.push_back(std::move(Each));
  }
  StringSet<> Distinct;
  for (size_t Unit : Wanted)
    if (Files[Unit])
      Distinct.insert(Inputs.Sources[Unit].File);
  Result.Files = Distinct.size();
  return true;
}

void Pipeline::keepWanted() {
  erase_if(Result.Results.Findings, [&](const report::Finding &Each) {
    if (!isReported(Each.Where.File))
      return true;
    auto Nearest = Configured.forFile(Each.Where.File);
    bool Unwanted = Nearest && !config::isWanted(Each, *Nearest);
    consumeError(Nearest.takeError());
    return Unwanted;
  });
  erase_if(Result.Results.Verdicts, [&](const report::Verdict &Each) {
    return !isReported(Each.Where.File);
  });
  std::vector<config::MacroCall> Calls;
  for (size_t Unit : seq(Inputs.Sources.size()))
    if (const Lowered *Read = Files[Unit])
      append_range(Calls, Read->MacroCalls);
  handleAllErrors(config::dropNoLint(Result.Results.Findings, Edited, Calls),
                  [&](const ErrorInfoBase &Mistake) {
                    Result.Failures.push_back({"", Mistake.message()});
                  });
}

/// A path of which nothing was read must not pass for a clean one.
void Pipeline::checkSelection() {
  if (!Result.Failures.empty())
    return;
  StringRef Unused = Inputs.Database.empty()
                         ? "no source file among the paths includes it"
                         : "nothing in the compilation database compiles or "
                           "includes it";
  std::set<StringRef> Unlisted;
  for (const auto &[Path, Held] : Inputs.Named) {
    if (Held.empty())
      Result.Remarks.push_back(report::displayPath(Path) +
                               " holds no C or C++ file");
    std::set<StringRef> Unread, Sources;
    bool AnyRead = false;
    for (const std::string &File : Held)
      if (filesRead().contains(File))
        AnyRead = true;
      else if (isReported(File))
        (languageOfFile(File) == Language::Header ? Unread : Sources)
            .insert(File);
    if (AnyRead)
      Unlisted.merge(Sources);
    else if (!Sources.empty())
      Result.Failures.push_back(
          {"", report::oneLine(report::displayPath(Path)) +
                   " is not in the compilation database; make that again, or "
                   "check it without -p"});
    else if (!Unread.empty())
      Result.Failures.push_back({Path, Unused.str()});
  }
  if (!Unlisted.empty())
    Result.Remarks.push_back(formatv(
        "not checked, since the compilation database does not list them: "
        "{0}{1}",
        report::displayPath(*Unlisted.begin()),
        Unlisted.size() > 1 ? " and " + utostr(Unlisted.size() - 1) + " more"
                            : ""));
  if (!Inputs.Selection.empty() && Result.Failures.empty() &&
      none_of(filesRead().keys(),
              [&](StringRef Path) { return Inputs.selects(Path); }))
    Result.Failures.push_back(
        {Inputs.Selection.begin()->getKey().str(), Unused.str()});
}

CheckResult Pipeline::finish() {
  Saved.prune();
  auto Order = [](const Failure &Each) {
    return std::tie(Each.File, Each.Message);
  };
  sort(Result.Failures, [&](auto &A, auto &B) { return Order(A) < Order(B); });
  Result.Failures.erase(
      unique(Result.Failures,
             [&](auto &A, auto &B) { return Order(A) == Order(B); }),
      Result.Failures.end());
  sort(Result.Remarks);
  return Result;
}

CheckResult Pipeline::run() {
  if (!lower(to_vector(seq(Inputs.Sources.size()))))
    return finish();
  Analysed Found = analyse();
  Summaries = std::move(Found.Summaries);
  Result.Results = std::move(Found.Results);
  keepWanted();
  checkSelection();
  if (!Saved.problem().empty())
    Result.Remarks.push_back(Saved.problem() +
                             "; choose another with --cache-dir");
  return finish();
}

bool Pipeline::compiles(ArrayRef<size_t> Units) {
  return lower(Units) && all_of(Units, [&](size_t Unit) {
           return Files[Unit] ||
                  Settings[Unit]->excludes(Inputs.Sources[Unit].File);
         });
}

CheckResult Pipeline::runShard(Share Own, Stage Wanted) {
  auto Units = to_vector(seq(Inputs.Sources.size()));
  if (Wanted == Stage::Facts)
    erase_if(Units, [&](size_t Unit) { return !Own.holds(Unit); });
  if (report::Results Unused; lower(Units) && Wanted == Stage::Paths) {
    linked();
    Result.Files = followPaths(Unused, Own);
  }
  if (!Saved.problem().empty())
    Result.Failures.push_back({"", Saved.problem()});
  return finish();
}

void printFailures(ArrayRef<Failure> Failures) {
  outs().flush();
  for (const Failure &Each : Failures)
    WithColor::error(errs(), "mpilint") << report::displayFailure(Each) << '\n';
}

void printRemarks(ArrayRef<std::string> Remarks) {
  for (const std::string &Each : Remarks)
    WithColor::note(errs(), "mpilint") << report::oneLine(Each) << '\n';
}

bool printProblems(const CheckResult &Result) {
  printRemarks(Result.Remarks);
  printFailures(Result.Failures);
  return !Result.Failures.empty();
}

} // namespace mpilint::driver
