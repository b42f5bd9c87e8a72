#include "driver/FixSession.h"

#include "checkers/config/SummaryStore.h"
#include "checkers/report/Text.h"
#include "driver/FixFinder.h"
#include "driver/OutputFile.h"
#include "rewriter/Rewriter.h"

#include "llvm/Support/Regex.h"

using namespace llvm;
using mpilint::report::Finding;

namespace mpilint::driver {
namespace {

/// A fix seldom uncovers more than one other: memory after its window.
constexpr unsigned MaxRounds = 8;
/// Each trial analyses the project, so the search for single culprits must end.
constexpr unsigned MaxFailedTrials = 32;

constexpr char TooManyFailed[] =
    "too many of the edits that were tried with this one did harm";
constexpr char Changed[] =
    "it or a header changed while it was analysed; run again";

/// The folder that holds every source, and the one that holds their build too.
std::vector<std::string> foldersOf(ArrayRef<Source> Sources) {
  std::vector<std::string> Folders = {projectRoot()};
  StringRef Folder =
      Sources.empty() ? "" : sys::path::parent_path(Sources.front().File);
  for (std::string Source::*Path : {&Source::File, &Source::Directory}) {
    for (const Source &Each : Sources)
      while (!Folder.empty() && !isUnder(Each.*Path, Folder))
        Folder = sys::path::parent_path(Folder);
    // Nothing as wide as /home is one project.
    if (Folder.count('/') > 1)
      Folders.push_back(Folder.str());
  }
  return Folders;
}

/// The places of the compiler's errors in a failure's message.
std::vector<report::Location> errorPlaces(const Failure &Failed) {
  static const Regex Error("^(.+):([0-9]+):([0-9]+): (fatal )?error: ");
  std::vector<report::Location> Places;
  SmallVector<StringRef> Parts;
  for (StringRef Line : split(Failed.Message, '\n'))
    if (Error.match(Line, &Parts)) {
      report::Location &Where = Places.emplace_back();
      Where.File = resolvePath(Parts[1]);
      to_integer(Parts[2], Where.Line);
      to_integer(Parts[3], Where.Column);
    }
  return Places;
}

bool hasEdits(const Finding &Found) {
  return Found.Repair && !Found.Repair->Edits.empty();
}

} // namespace

FixSession::FixSession(Pipeline &Stages, report::Safety Limit, bool InPlace)
    : Stages(Stages), Limit(Limit), InPlace(InPlace),
      Roots(foldersOf(Stages.inputs().Sources)) {
  for (const Source &Each : Stages.inputs().Sources)
    SourceFiles.insert(Each.File);
}

report::Location FixSession::origin(const report::Location &Now) const {
  auto File = Files.find(Now.File);
  return File == Files.end() ? Now : File->second.origin(Now);
}

FixSession::Identity FixSession::identityOf(const Finding &Found) const {
  return {origin(Found.Where), Found.Id,
          Found.Leaked ? static_cast<int>(Found.Leaked->Kind) : -1};
}

std::set<FixSession::Identity>
FixSession::identitiesOf(const CheckResult &Result) const {
  std::set<Identity> All;
  for (const Finding &Each : Result.Results.Findings)
    All.insert(identityOf(Each));
  return All;
}

unsigned FixSession::fixedCount() const {
  return Initial.size() - identitiesOf(Current).size();
}

void FixSession::propose(Batch &Leaks) {
  FixFinder Finder(Stages, Limit);
  std::vector<Failure> Failures = Finder.mendLocals(Leaks);
  if (Limit == report::Safety::Unsafe && none_of(Leaks, hasEdits)) {
    if (Current.Failures.empty() && Unfinished.empty() && Failures.empty())
      Failures = Finder.mendOwners(Leaks);
    else
      for (Finding &Each : Leaks)
        if (!Each.Leaked->Owner.empty())
          Each.WhyNotFixed = "a file that was not analysed may use '" +
                             Each.Leaked->Name + "'";
  }
  // A later round would only meet the same limit again.
  StringSet<> Failed;
  for (const Failure &Each : Failures)
    Failed.insert(Each.File);
  for (const Finding &Each : Leaks)
    if (!Each.Repair && Failed.contains(Each.Where.File))
      Dropped[identityOf(Each)] = Each.WhyNotFixed;
  append_range(Unfinished, Failures);
}

/// Fails unless the file still has the bytes that the edits were made for.
bool FixSession::openDraft(const std::string &Path) {
  if (Files.contains(Path))
    return true;
  auto Text = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false,
                                    /*IsVolatile=*/true);
  if (!Text || config::hashContents((*Text)->getBuffer()) !=
                   Stages.units().disk().hashOf(Path))
    return false;
  Files.try_emplace(Path, (*Text)->getBuffer().str());
  return true;
}

std::string FixSession::whyNotEditable(const std::string &Path) {
  std::string Name = "'" + report::displayPath(Path) + "'";
  bool Compiled = SourceFiles.contains(Path);
  if (!Compiled &&
      none_of(Roots, [&](StringRef Root) { return isUnder(Path, Root); }))
    return Name + " is outside the project";
  if (!Stages.covers(Path))
    return "the free belongs in " + Name +
           ", which is not among the paths given";
  if (!Compiled && !Current.Failures.empty())
    return "a file that does not compile may include " + Name;
  if (InPlace)
    if (Error Problem = checkReplaceable(Path)) {
      ReadOnly.push_back({Path, toString(std::move(Problem))});
      return Name + " cannot be written";
    }
  if (!openDraft(Path)) {
    Unfinished.push_back({Path, Changed});
    return Name + " has changed";
  }
  return {};
}

FixSession::Batch FixSession::takeEditable(const Batch &Leaks) {
  Batch Fixes;
  for (const Source *Input : Stages.linked().Sources)
    if (!Stages.units().isCurrent(Stages.indexOf(*Input))) {
      Unfinished.push_back({Input->File, Changed});
      for (const Finding &Each : make_filter_range(Leaks, hasEdits))
        Dropped[identityOf(Each)] = "the project has changed";
      return Fixes;
    }
  StringMap<std::string> Obstacles;
  for (const Finding &Each : make_filter_range(Leaks, hasEdits)) {
    std::string Why;
    for (const report::Edit &One : Each.Repair->Edits) {
      auto [Known, IsNew] = Obstacles.try_emplace(One.File);
      if (IsNew)
        Known->second = whyNotEditable(One.File);
      if (Why.empty())
        Why = Known->second;
    }
    if (!Why.empty()) {
      Dropped[identityOf(Each)] = Why;
      continue;
    }
    Fixes.push_back(Each);
    Fixes.back().Where = origin(Each.Where);
  }
  return Fixes;
}

std::vector<FixSession::Harm>
FixSession::harmsOf(const CheckResult &Next,
                    const std::set<Identity> &Known) const {
  StringSet<> Failing;
  for (const Failure &Each : Current.Failures)
    Failing.insert(Each.File);
  std::vector<Harm> Harms;
  for (const Failure &Each : Next.Failures) {
    if (Failing.contains(Each.File))
      continue;
    Harm &Broken = Harms.emplace_back(
        Harm{"with the free, '" + report::displayPath(Each.File) + "' ",
             errorPlaces(Each)});
    Broken.Why +=
        Broken.Places.empty() ? "fails: " + Each.Message : "does not compile";
    Broken.Places.push_back({Each.File});
  }
  for (const Finding &Each : Next.Results.Findings) {
    if (Known.contains(identityOf(Each)))
      continue;
    Harms.push_back(
        {"the free would add a finding: " + Each.Message, {Each.Where}});
    for (const report::Note &Step : Each.Notes)
      Harms.back().Places.push_back(Step.Where);
  }
  return Harms;
}

/// Gives what is wrong with the project once it has these fixes, if anything.
std::vector<FixSession::Harm>
FixSession::tryOut(const Drafts &Base, const Batch &Kept, const Batch &Tried) {
  std::map<std::string, std::vector<report::Edit>> Edits;
  for (const Finding &Each : concat<const Finding>(Kept, Tried))
    for (const report::Edit &One : Each.Repair->Edits)
      Edits[One.File].push_back(One);
  Files = Base;
  for (auto &[Path, File] : Files) {
    if (errorToBool(File.apply(Edits[Path])))
      return {{"its edit overlaps another", {}}};
    Stages.overlay(Path, File.edited().str());
  }
  CheckResult Next = Stages.run();
  std::vector<Harm> Harms = harmsOf(Next, Initial);
  if (Harms.empty())
    Current = std::move(Next);
  return Harms;
}

/// Fixed is at its place in the original.
void FixSession::drop(const Finding &Fixed, const std::string &Why) {
  Dropped[{Fixed.Where, Fixed.Id, static_cast<int>(Fixed.Leaked->Kind)}] = Why;
}

/// Drops each fix whose text a harm points into, or with WholeFiles each that
/// edits a file that it points into. Says whether there was one.
bool FixSession::dropCulprits(Batch &Tried, ArrayRef<Harm> Harms,
                              bool WholeFiles) {
  std::map<std::pair<StringRef, unsigned>, const Harm *> Blamed;
  for (const Harm &Each : Harms)
    for (const report::Location &Where : Each.Places) {
      auto File = Files.find(Where.File);
      if (WholeFiles)
        Blamed.try_emplace({Where.File, 0}, &Each);
      else if (File != Files.end() && Where.Line)
        if (std::optional<unsigned> Offset = File->second.lastEditAt(Where))
          Blamed.try_emplace({Where.File, *Offset}, &Each);
    }
  return std::erase_if(Tried, [&](const Finding &Fixed) {
    return any_of(Fixed.Repair->Edits, [&](const report::Edit &One) {
      auto Found = Blamed.find({One.File, WholeFiles ? 0 : One.Offset});
      if (Found != Blamed.end())
        drop(Fixed, WholeFiles ? TooManyFailed : Found->second->Why);
      return Found != Blamed.end();
    });
  });
}

/// Tries all together. If a set fails and no fix is to blame, it is halved
/// until the culprit is alone.
void FixSession::accept(Batch Fixes) {
  const Drafts Base = Files;
  Batch Kept;
  std::vector<Batch> Pending;
  Pending.push_back(std::move(Fixes));
  std::vector<Harm> Harms;
  while (!Pending.empty()) {
    Batch Tried = std::move(Pending.back());
    Pending.pop_back();
    Harms = tryOut(Base, Kept, Tried);
    if (Harms.empty()) {
      append_range(Kept, Tried);
      continue;
    }
    bool Hurries = ++FailedTrials > MaxFailedTrials;
    if (dropCulprits(Tried, Harms, Hurries)) {
      if (!Tried.empty())
        Pending.push_back(std::move(Tried));
    } else if (Hurries || Tried.size() == 1) {
      for (const Finding &Each : Tried)
        drop(Each, Tried.size() == 1 ? Harms.front().Why : TooManyFailed);
    } else {
      auto Middle = Tried.begin() + Tried.size() / 2;
      Pending.emplace_back(Middle, Tried.end());
      Pending.emplace_back(Tried.begin(), Middle);
    }
  }
  if (!Harms.empty())
    tryOut(Base, Kept, {});
  append_range(Mended, Kept);
}

void FixSession::runRounds() {
  for (unsigned Round = 0; Round < MaxRounds; ++Round) {
    std::vector<Finding> Leaks;
    for (const Finding &Each : Current.Results.Findings)
      if (Each.Leaked && !Dropped.contains(identityOf(Each)))
        Leaks.push_back(Each);
    if (Leaks.empty())
      break;
    propose(Leaks);
    std::vector<Identity> Offered;
    for (const Finding &Each : Leaks) {
      Reasons[identityOf(Each)] = Each.WhyNotFixed;
      if (Each.Repair)
        Offered.push_back(identityOf(Each));
    }
    if (none_of(Leaks, hasEdits))
      break;
    size_t Before = Mended.size();
    if (std::vector<Finding> Fixes = takeEditable(Leaks); !Fixes.empty())
      accept(std::move(Fixes));
    for (const Identity &Each : Offered)
      if (Mended.size() > Before && !Dropped.contains(Each))
        Attempted.insert(Each);
  }
}

/// Says whether a finding was given edits and is still there.
bool FixSession::dropHalfMended() {
  bool Found = false;
  for (const Identity &Each : identitiesOf(Current)) {
    if (!Attempted.contains(Each))
      continue;
    Found = true;
    const std::string &Why = Reasons[Each];
    Dropped.try_emplace(
        Each, Why.empty() ? "a leak would remain on another path" : Why);
  }
  return Found;
}

/// Edits build on each other, so taking one back means starting again.
void FixSession::startAgain() {
  showDrafts(false);
  Files.clear();
  Mended.clear();
  Attempted.clear();
  Current = Stages.run();
}

std::string FixSession::whyLeft(const Identity &Leak) {
  auto Why = Dropped.find(Leak);
  return Why == Dropped.end() ? Reasons[Leak] : Why->second;
}

void FixSession::run() {
  Current = Stages.run();
  Initial = identitiesOf(Current);
  while (runRounds(), dropHalfMended() || dropUnfitElsewhere())
    startAgain();

  for (Finding &Each : Current.Results.Findings) {
    Each.WhyNotFixed = whyLeft(identityOf(Each));
    if (Each.WhyNotFixed.empty())
      Each.WhyNotFixed = rewriter::whyNotAttempted(Each);
  }
  std::erase_if(Files, [](const auto &Entry) {
    return Entry.second.edited().str() == Entry.second.original().str();
  });
  StringSet<> Listed;
  for (const Failure &Each : concat<Failure>(Unfinished, ReadOnly))
    if (Listed.insert(Each.File).second)
      Current.Failures.push_back(Each);
}

} // namespace mpilint::driver
