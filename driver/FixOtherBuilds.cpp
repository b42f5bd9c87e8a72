// Holds a session's edits against the nearest other builds. The rewriter reads
// those only as text; here the compiler says what they mean.

#include "driver/BuildSwitches.h"
#include "driver/FixSession.h"
#include "rewriter/Rewriter.h"

using namespace llvm;

namespace mpilint::driver {

void FixSession::showDrafts(bool Shown) {
  for (const auto &[Path, File] : Files)
    if (Shown)
      Stages.overlay(Path, File.edited().str());
    else
      Stages.dropOverlay(Path);
}

/// Why the build that the pipeline now has rules out each of these fixes.
std::map<FixSession::Identity, std::string>
FixSession::objectionsTo(const std::set<Identity> &Fixed) {
  FixSession Other(Stages, Limit, /*InPlace=*/false);
  const CheckResult Before = Stages.run();
  // A build that cannot be checked here tells nothing.
  if (Before.Failures.size() > Current.Failures.size())
    return {};
  Other.Current = Before;
  Other.Initial = Other.identitiesOf(Before);
  for (const Identity &Each : Other.Initial)
    if (!Fixed.contains(Each))
      Other.Dropped[Each];
  while (Other.runRounds(), Other.dropHalfMended())
    Other.startAgain();
  Other.showDrafts(false);

  std::set<report::Location> Creations;
  for (const report::Verdict &Each : Before.Results.Verdicts)
    if (Each.About == report::Subject::Creation)
      Creations.insert(Each.Where);
  std::map<Identity, std::string> Objections;
  std::set<Identity> Left = Other.identitiesOf(Other.Current);
  for (const Identity &Each : Fixed)
    if (Left.contains(Each))
      Objections[Each] = Other.whyLeft(Each).empty()
                             ? "no place for a free was found"
                             : Other.whyLeft(Each);
    else if (!Other.Initial.contains(Each) &&
             Creations.contains(std::get<report::Location>(Each)))
      Objections[Each] = "the handle may not leak";
  // A jump that this build compiles hides the code after it, which the first
  // proof has read.
  std::erase_if(Objections, [](const auto &Each) {
    return StringRef(Each.second).ends_with(rewriter::PathsNotFollowed);
  });
  if (!Objections.empty())
    return Objections;

  showDrafts(true);
  std::vector<Harm> Harms = harmsOf(Stages.run(), Other.Initial);
  showDrafts(false);
  // An edit in a header may break any file, so then all are suspect.
  for (const Harm &Each : Harms)
    for (const Identity &Suspect : Fixed)
      if (const std::string &File = Each.Places.front().File;
          !Files.contains(File) ||
          std::get<report::Location>(Suspect).File == File)
        Objections.emplace(Suspect, Each.Why);
  if (!Harms.empty() && Objections.empty())
    for (const Identity &Suspect : Fixed)
      Objections.emplace(Suspect, Harms.front().Why);
  return Objections;
}

/// Says whether another build rules out a fix.
bool FixSession::dropUnfitElsewhere() {
  std::set<Identity> Fixed = Initial;
  for (const Identity &Each : identitiesOf(Current))
    Fixed.erase(Each);
  if (Fixed.empty())
    return false;
  std::set<std::string> Edited;
  for (const std::string &Path : make_first_range(Files))
    Edited.insert(Path);
  std::vector<BuildSwitch> Switches = switchesNear(Edited, Roots, Stages);
  if (Switches.empty())
    return false;
  bool Found = false;
  showDrafts(false);
  for (const BuildSwitch &Each : Switches) {
    Stages.addFlag(Each.Flag, Each.Units);
    // Most builds that cannot be made lack a header, which one file shows.
    if (Stages.compiles(Each.Units.front()) && Stages.compiles(Each.Units))
      for (const auto &[Id, Why] : objectionsTo(Fixed))
        Found |=
            Dropped.try_emplace(Id, "with " + Each.Flag + ", " + Why).second;
    Stages.dropLastFlag(Each.Units);
  }
  // The pipeline speaks of its last run.
  showDrafts(true);
  if (!Found)
    Stages.run();
  return Found;
}

} // namespace mpilint::driver
