#include "driver/FixSession.h"

#include "checkers/report/Text.h"
#include "driver/Parse.h"
#include "rewriter/Rewriter.h"

#include "clang/AST/ASTContext.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"

using namespace llvm;
using mpilint::report::Finding;

namespace mpilint::driver {
namespace {

/// A fix seldom uncovers more than one other: memory after its window.
constexpr unsigned MaxRounds = 8;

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

/// The units with a function that names one of the symbols, or that calls one
/// that does, however indirectly.
std::set<size_t> unitsReaching(DenseSet<facts::Symbol> Symbols,
                               ArrayRef<facts::Unit> Units) {
  DenseMap<facts::Symbol, std::vector<std::pair<size_t, facts::Symbol>>> Users;
  for (auto [Index, Unit] : enumerate(Units)) {
    for (const facts::Function &Function : Unit.Functions) {
      Users[Function.Id].emplace_back(Index, Function.Id);
      for (const facts::Expr &Each : Function.Expressions)
        if (Each.Name && Each.Kind != facts::ExprKind::String)
          Users[Each.Name].emplace_back(Index, Function.Id);
    }
  }
  std::set<size_t> Found;
  std::vector<facts::Symbol> Pending(Symbols.begin(), Symbols.end());
  for (size_t Next = 0; Next < Pending.size(); ++Next)
    for (auto [Unit, Function] : Users[Pending[Next]]) {
      Found.insert(Unit);
      if (Symbols.insert(Function).second)
        Pending.push_back(Function);
    }
  return Found;
}

bool hasEdits(const Finding &Found) {
  return Found.Repair && !Found.Repair->Edits.empty();
}

} // namespace

FixSession::FixSession(Project Inputs, report::Safety Limit)
    : Roots(foldersOf(Inputs.Sources)), Stages(Inputs), Limit(Limit) {
  for (const Source &Each : Inputs.Sources)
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
FixSession::identitiesOf(const Outcome &Result) const {
  std::set<Identity> All;
  for (const Finding &Each : Result.Results.Findings)
    All.insert(identityOf(Each));
  return All;
}

unsigned FixSession::fixedCount() const {
  return Initial.size() - identitiesOf(Current).size();
}

void FixSession::revisit(size_t Unit, std::vector<Finding> &Findings,
                         const rewriter::Survey *Owners) {
  const Linked &Program = Stages.linked();
  auto Mend = [&](clang::ASTContext &Context, clang::Preprocessor &Macros) {
    rewriter::attachFixes(Context, Macros, Program.Plans[Unit], Limit, Findings,
                          Owners);
    // The edits are for the bytes that were parsed, whatever is on disk now.
    clang::SourceManager &Sources = Context.getSourceManager();
    for (const Finding &Each : make_filter_range(Findings, hasEdits)) {
      const std::string &Path = Each.Repair->Edits.front().File;
      if (Files.contains(Path))
        continue;
      if (auto Entry = Sources.getFileManager().getOptionalFileRef(Path)) {
        std::string Text =
            Sources.getMemoryBufferForFileOrFake(*Entry).getBuffer().str();
        Files[Path] = {Text, Text};
      }
    }
  };
  const Source &Input = *Program.Sources[Unit];
  if (Error Problem = parse(Input, Stages.overlays(), Mend))
    Current.Failures.push_back({Input.File, toString(std::move(Problem))});
}

void FixSession::proposeLocals(std::vector<Finding> &Findings) {
  ArrayRef Sources = Stages.linked().Sources;
  for (auto [Unit, Input] : enumerate(Sources)) {
    std::set<StringRef> Open;
    for (const Finding &Each : Findings)
      if (!Each.Repair && Each.WhyNotFixed.empty())
        Open.insert(Each.Where.File);
    if (any_of(Open, [&, Input = Input](StringRef Path) {
          return Path == Input->File || Stages.reads(*Input, Path);
        }))
      revisit(Unit, Findings, nullptr);
  }
}

void FixSession::proposeOwners(std::vector<Finding> &Findings) {
  rewriter::Survey Owners;
  DenseSet<facts::Symbol> Symbols;
  for (Finding &Each : Findings) {
    if (Each.Leaked->Owner.empty())
      continue;
    if (!Current.Failures.empty()) {
      Each.WhyNotFixed =
          "a file that was not analysed may use '" + Each.Leaked->Name + "'";
      continue;
    }
    Owners.Owners[facts::Symbol(Each.Leaked->Owner)];
    Symbols.insert(facts::Symbol(Each.Leaked->Owner));
    if (!Each.Leaked->Teardown.empty())
      Symbols.insert(facts::Symbol(Each.Leaked->Teardown));
  }
  if (Symbols.empty())
    return;
  const Linked &Program = Stages.linked();
  std::set<size_t> Units = unitsReaching(std::move(Symbols), Program.Units);
  for (size_t Unit : Units)
    if (Error Problem = parse(*Program.Sources[Unit], Stages.overlays(),
                              [&](auto &Context, auto &Macros) {
                                rewriter::surveyUnit(Context, Macros,
                                                     Program.Plans[Unit],
                                                     Owners);
                              }))
      return Current.Failures.push_back(
          {Program.Sources[Unit]->File, toString(std::move(Problem))});
  for (size_t Unit : Units)
    if (any_of(Findings, [&](const Finding &Each) {
          const report::Leak &Leaked = *Each.Leaked;
          return !Each.Repair && !Leaked.Owner.empty() &&
                 (Leaked.Place == report::Home::Global ||
                  Stages.reads(*Program.Sources[Unit],
                               Leaked.Teardown.empty()
                                   ? Each.Where.File
                                   : Leaked.TeardownAt.File));
        }))
      revisit(Unit, Findings, &Owners);
}

std::string FixSession::whyNotEditable(const std::string &Path) {
  std::string Name = "'" + report::displayPath(Path) + "'";
  bool Compiled = SourceFiles.contains(Path);
  if (!Files.contains(Path))
    return Name + " cannot be read";
  if (!Compiled &&
      none_of(Roots, [&](StringRef Root) { return isUnder(Path, Root); }))
    return Name + " is outside the project";
  if (!Stages.covers(Path))
    return "the free belongs in " + Name +
           ", which is not among the paths given";
  if (!Compiled && !Current.Failures.empty())
    return "a file that does not compile may include " + Name;
  return {};
}

std::vector<Finding> FixSession::takeEditable(std::vector<Finding> &Findings) {
  std::vector<Finding> Fixes;
  for (const Finding &Each : make_filter_range(Findings, hasEdits)) {
    std::string Why = whyNotEditable(Each.Repair->Edits.front().File);
    if (!Why.empty()) {
      Dropped[identityOf(Each)] = Why;
      continue;
    }
    Fixes.push_back(Each);
    Fixes.back().Where = origin(Each.Where);
  }
  return Fixes;
}

/// Gives what is wrong with the project once it has these fixes, if anything.
std::string FixSession::tryOut(const Drafts &Base, ArrayRef<Finding> Fixes) {
  std::map<std::string, std::vector<report::Edit>> Edits;
  for (const Finding &Each : Fixes)
    for (const report::Edit &One : Each.Repair->Edits)
      Edits[One.File].push_back(One);
  Files = Base;
  for (auto &[Path, File] : Files) {
    if (errorToBool(File.apply(Edits[Path])))
      return "its edit overlaps another";
    Stages.overlay(Path, File.Edited);
  }
  Outcome Next = Stages.run();
  for (const Failure &Each : Next.Failures)
    if (none_of(Current.Failures,
                [&](const Failure &Old) { return Old.File == Each.File; }))
      return "with the free, '" + report::displayPath(Each.File) +
             "' does not compile";
  for (const Finding &Each : Next.Results.Findings)
    if (!Initial.contains(identityOf(Each)))
      return "the free would add a finding: " + Each.Message;
  Current = std::move(Next);
  return {};
}

/// Tries all together, and halves a set that fails until the culprit is alone.
void FixSession::accept(std::vector<Finding> Fixes) {
  const Drafts Base = Files;
  std::vector<Finding> Kept;
  std::vector<ArrayRef<Finding>> Pending = {Fixes};
  std::string Why;
  while (!Pending.empty()) {
    ArrayRef<Finding> Batch = Pending.back();
    Pending.pop_back();
    append_range(Kept, Batch);
    Why = tryOut(Base, Kept);
    if (Why.empty())
      continue;
    Kept.resize(Kept.size() - Batch.size());
    if (Batch.size() > 1) {
      Pending.push_back(Batch.drop_front(Batch.size() / 2));
      Pending.push_back(Batch.take_front(Batch.size() / 2));
    } else {
      Dropped[{Batch[0].Where, Batch[0].Id,
               static_cast<int>(Batch[0].Leaked->Kind)}] = Why;
    }
  }
  if (!Why.empty())
    tryOut(Base, Kept);
  append_range(Mended, Kept);
}

void FixSession::run() {
  Current = Stages.run();
  Initial = identitiesOf(Current);
  std::map<Identity, std::string> Reasons;
  for (unsigned Round = 0; Round < MaxRounds; ++Round) {
    std::vector<Finding> Leaks;
    for (const Finding &Each : Current.Results.Findings)
      if (Each.Leaked && !Dropped.contains(identityOf(Each)))
        Leaks.push_back(Each);
    if (Leaks.empty())
      break;
    proposeLocals(Leaks);
    if (Limit == report::Safety::Unsafe && none_of(Leaks, hasEdits))
      proposeOwners(Leaks);
    for (const Finding &Each : Leaks)
      Reasons[identityOf(Each)] = Each.WhyNotFixed;
    if (none_of(Leaks, hasEdits))
      break;
    if (std::vector<Finding> Fixes = takeEditable(Leaks); !Fixes.empty())
      accept(std::move(Fixes));
  }

  for (const auto &[Id, Why] : Dropped)
    Reasons[Id] = Why;
  for (Finding &Each : Current.Results.Findings) {
    Each.WhyNotFixed = Reasons[identityOf(Each)];
    if (Each.WhyNotFixed.empty())
      Each.WhyNotFixed = rewriter::whyNotAttempted(Each);
  }
  std::erase_if(Files, [](const auto &Entry) {
    return Entry.second.Edited == Entry.second.Original;
  });
}

} // namespace mpilint::driver
