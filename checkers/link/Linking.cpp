#include "checkers/link/Linking.h"

#include "checkers/link/Linkage.h"

using namespace llvm;
using namespace mpilint::facts;

namespace mpilint::link {
namespace {

size_t sharedFolders(StringRef A, StringRef B) {
  StringRef First = sys::path::parent_path(A);
  StringRef Second = sys::path::parent_path(B);
  auto Mismatch =
      std::mismatch(sys::path::begin(First), sys::path::end(First),
                    sys::path::begin(Second), sys::path::end(Second));
  return std::distance(sys::path::begin(First), Mismatch.first);
}

/// What the names of one target's objects have in common: CMake's "app.dir/",
/// Meson's "app.p/", or what stands around the source's name in "app-main.o".
std::string targetOf(StringRef Path, StringRef Source) {
  for (StringRef Mark : {".dir/", ".p/"})
    if (size_t At = Path.rfind(Mark); At != StringRef::npos)
      return Path.take_front(At).str();
  if (!is_contained({".o", ".obj", ".lo", ".os"}, sys::path::extension(Path)))
    return Path.str();
  StringRef Name = sys::path::stem(Path);
  auto [Before, After] = Name.rsplit(sys::path::filename(Source));
  if (Before == Name)
    std::tie(Before, After) = Name.rsplit(sys::path::stem(Source));
  return (sys::path::parent_path(Path) + "/" + Before + "*" + After).str();
}

size_t distance(ArrayRef<StringRef> A, ArrayRef<StringRef> B) {
  SmallVector<StringRef> Differing;
  std::set_symmetric_difference(A.begin(), A.end(), B.begin(), B.end(),
                                std::back_inserter(Differing));
  return Differing.size();
}

/// An executable, or a library's object with all that it needs.
struct Link {
  const Object *Root = nullptr;
  /// What its link line leads to. Empty if the build gives none.
  DenseSet<const Object *> Listed;
  /// Each unit that it takes, by the object that it takes it from.
  MapVector<size_t, const Object *> Taken;
  BitVector Members;
  /// Units that would change what is found in it.
  BitVector Barred;

  bool admits(const Link &Other) const {
    return !Members.anyCommon(Other.Barred) && !Barred.anyCommon(Other.Members);
  }
};

class Linker {
public:
  Linker(ArrayRef<Unit> Units, ArrayRef<Object> Objects,
         const LinkLines &Lines);
  std::vector<LinkSet> run();

private:
  SmallVector<const Object *, 1> choose(const UnitList &Definers,
                                        const Object &From, const Link &In);
  bool isNearest(size_t Chosen, const UnitList &Definers, size_t From);
  SetVector<StringRef> executablesOf(const Object &Main) const;
  void readLine(StringRef Executable, Link &Into) const;
  Link link(const Object &Root, StringRef Executable);
  void barRivals(Link &Built, const BitVector &PassedOver) const;
  void place(Link Built);
  LinkSet complete(const Link &Set);

  ArrayRef<Unit> Units;
  const LinkLines &Lines;
  Linkage Known;
  std::vector<SmallVector<const Object *, 1>> ObjectsOf;
  StringMap<SmallVector<const Object *, 1>> ByPath;
  DenseMap<const Object *, std::string> Targets;
  StringMap<std::vector<StringRef>> LinkedInto;
  DenseMap<std::tuple<size_t, const UnitList *, size_t>, bool> Nearest;

  std::vector<Link> Sets;
  /// The units that some link takes without another of the same file.
  BitVector Covered;
};

Linker::Linker(ArrayRef<Unit> Units, ArrayRef<Object> Objects,
               const LinkLines &Lines)
    : Units(Units), Lines(Lines), Known(Units), ObjectsOf(Units.size()),
      Covered(Units.size()) {
  for (const Object &Each : Objects) {
    ObjectsOf[Each.Unit].push_back(&Each);
    ByPath[Each.Path].push_back(&Each);
    Targets[&Each] = targetOf(Each.Path, Units[Each.Unit].File.text());
  }
  for (const auto &[Output, Inputs] : Lines)
    for (const std::string &Input : Inputs)
      LinkedInto[Input].push_back(Output);
}

/// The objects with the best claim, one for each unit. There are several only
/// if nothing tells them apart.
SmallVector<const Object *, 1>
Linker::choose(const UnitList &Definers, const Object &From, const Link &In) {
  const Object &Root = *In.Root;
  bool OneFile = *Known.Units[Definers.front()].Variants == Definers;
  auto Claim = [&](const Object &Each) {
    StringRef File = Units[Each.Unit].File.text();
    size_t Apart = distance(Each.Flags, Root.Flags);
    return std::array<size_t, 9>{
        &Each == &Root,
        In.Listed.contains(&Each),
        Targets[&Each] == Targets[&From],
        Targets[&Each] == Targets[&Root],
        sharedFolders(Each.Path, From.Path),
        sharedFolders(Each.Path, Root.Path),
        sharedFolders(File, Units[From.Unit].File.text()),
        sharedFolders(File, Units[Root.Unit].File.text()),
        OneFile ? SIZE_MAX - Apart : size_t(Apart == 0)};
  };
  SmallVector<const Object *, 1> Best;
  std::array<size_t, 9> Highest{};
  for (size_t Index : Definers) {
    if (Known.Units[Index].HasMain && Index != Root.Unit)
      continue;
    if (Definers.size() == 1 && ObjectsOf[Index].size() == 1)
      return ObjectsOf[Index];
    for (const Object *Each : ObjectsOf[Index]) {
      auto Score = Claim(*Each);
      if (Score > Highest)
        Best.clear();
      if (Score >= Highest && (Best.empty() || Best.back()->Unit != Index))
        Best.push_back(Each);
      Highest = std::max(Highest, Score);
    }
  }
  return Best;
}

/// Whether a use in From would mean that unit with all the others present.
bool Linker::isNearest(size_t Chosen, const UnitList &Definers, size_t From) {
  auto [Entry, IsNew] = Nearest.try_emplace({Chosen, &Definers, From});
  if (!IsNew)
    return Entry->second;
  auto Score = nearness(Units[Chosen], Units[From]);
  return Entry->second = all_of(Definers, [&](size_t Other) {
           return Other == Chosen ||
                  (Known.Units[Other].HasMain && Known.Units[From].HasMain) ||
                  nearness(Units[Other], Units[From]) < Score;
         });
}

/// A main may come from an archive.
SetVector<StringRef> Linker::executablesOf(const Object &Main) const {
  SetVector<StringRef> Reached, Executables;
  Reached.insert(Main.Path);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (StringRef Output : LinkedInto.lookup(Reached[Next]))
      (Output.ends_with(".a") ? Reached : Executables).insert(Output);
  if (Executables.empty())
    Executables.insert(Main.Path);
  return Executables;
}

/// An object that the line itself names is linked even if nothing needs it.
void Linker::readLine(StringRef Executable, Link &Into) const {
  auto Take = [&](StringRef Path) {
    for (const Object *Each : ByPath.lookup(Path))
      if (!Known.Units[Each->Unit].HasMain)
        Into.Taken.insert({Each->Unit, Each});
  };
  // One command may compile several files, and link them.
  if (Targets.lookup(Into.Root) == Executable)
    Take(Executable);
  auto Own = Lines.find(Executable.str());
  if (Own == Lines.end())
    return;
  for_each(Own->second, Take);
  SetVector<StringRef> Reached;
  Reached.insert(Executable);
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    for (const Object *Each : ByPath.lookup(Reached[Next]))
      Into.Listed.insert(Each);
    if (auto Line = Lines.find(Reached[Next].str()); Line != Lines.end())
      Reached.insert(Line->second.begin(), Line->second.end());
  }
}

Link Linker::link(const Object &Root, StringRef Executable) {
  Link Built{.Root = &Root,
             .Members = BitVector(Units.size()),
             .Barred = BitVector(Units.size())};
  Built.Taken.insert({Root.Unit, &Root});
  readLine(Executable, Built);
  BitVector PassedOver(Units.size());
  // A symbol has one definition in a link.
  DenseMap<const UnitList *, SmallVector<const Object *, 1>> Chosen;
  for (size_t Next = 0; Next < Built.Taken.size(); ++Next) {
    auto [Index, From] = Built.Taken.begin()[Next];
    Built.Members.set(Index);
    for (const UnitList *Definers : Known.Units[Index].Needs) {
      auto [Entry, IsNew] = Chosen.try_emplace(Definers);
      SmallVector<const Object *, 1> &Best = Entry->second;
      if (IsNew) {
        Best = choose(*Definers, *From, Built);
        for (const Object *Each : Best)
          Built.Taken.insert({Each->Unit, Each});
        for (size_t Other : *Definers)
          PassedOver.set(Other);
      }
      if (Definers->size() > 1 && Best.size() == 1 &&
          !isNearest(Best.front()->Unit, *Definers, Index))
        for (size_t Other : *Definers)
          Built.Barred.set(Other);
    }
  }
  barRivals(Built, PassedOver);
  Built.Barred.reset(Built.Members);
  return Built;
}

/// The analyses know a global, a field or a header's function by its name, so
/// another program's could pass for this one's.
void Linker::barRivals(Link &Built, const BitVector &PassedOver) const {
  auto Bar = [&](const UnitList &Rivals) {
    for (size_t Each : Rivals)
      Built.Barred.set(Each);
  };
  DenseSet<Symbol> Unreleased;
  DenseSet<std::pair<Symbol, size_t>> Inlined;
  for (size_t Index : Built.Members.set_bits()) {
    const Linkage::OfUnit &Own = Known.Units[Index];
    if (!Own.HasMain || !Own.Holds.empty())
      Bar(*Own.Variants);
    Unreleased.insert(Own.Holds.begin(), Own.Holds.end());
    for (auto [Id, Digest] : Own.Inlined)
      if (Inlined.insert({Id, Digest}).second)
        for (const auto &[Other, Holders] : Known.Copies.find(Id)->second)
          if (Other != Digest)
            Bar(Holders);
  }
  // A library's users may release what it holds.
  if (!Known.Units[Built.Root->Unit].HasMain)
    return;
  for (size_t Index : Built.Members.set_bits())
    for (Symbol Home : Known.Units[Index].Releases)
      Unreleased.erase(Home);
  for (Symbol Home : Unreleased)
    for (size_t Other : Known.Releasers.lookup(Home))
      if (Known.Units[Other].HasMain || PassedOver[Other] ||
          (!Built.Listed.empty() &&
           none_of(ObjectsOf[Other], [&](const Object *Each) {
             return Built.Listed.contains(Each);
           })))
        Built.Barred.set(Other);
}

void Linker::place(Link Built) {
  for (size_t Index : Built.Members.set_bits())
    if (none_of(*Known.Units[Index].Variants, [&](size_t Other) {
          return Other != Index && Built.Members[Other];
        }))
      Covered.set(Index);
  auto Set =
      find_if(Sets, [&](const Link &Each) { return Each.admits(Built); });
  if (Set == Sets.end())
    return Sets.push_back(std::move(Built));
  Set->Members |= Built.Members;
  Set->Barred |= Built.Barred;
}

LinkSet Linker::complete(const Link &Set) {
  LinkSet Result{Set.Members, Set.Members};
  for (auto [Index, Own] : enumerate(Known.Units)) {
    if (Own.HasMain) {
      Result.LacksUsers = !Known.Units[Set.Root->Unit].HasMain;
      continue;
    }
    if (Own.Variants->front() != Index ||
        any_of(*Own.Variants, [&](size_t Each) { return Set.Members[Each]; }))
      continue;
    for (const Object *Each : choose(*Own.Variants, *Set.Root, Set))
      if (!Set.Barred[Each->Unit])
        Result.Units.set(Each->Unit);
  }
  return Result;
}

std::vector<LinkSet> Linker::run() {
  for (auto [Own, Objects] : zip_equal(Known.Units, ObjectsOf))
    if (Own.HasMain)
      for (const Object *Main : Objects)
        for (StringRef Executable : executablesOf(*Main))
          place(link(*Main, Executable));
  for (auto [Index, Objects] : enumerate(ObjectsOf))
    if (!Covered[Index] && !Known.Units[Index].HasMain)
      place(link(*Objects.front(), Objects.front()->Path));
  std::vector<LinkSet> Result;
  for (const Link &Each : Sets)
    Result.push_back(complete(Each));
  return Result;
}

} // namespace

std::pair<size_t, size_t> nearness(const Unit &A, const Unit &B) {
  return {sharedFolders(A.Output.text(), B.Output.text()),
          sharedFolders(A.File.text(), B.File.text())};
}

std::vector<LinkSet> separatePrograms(ArrayRef<Unit> Units,
                                      ArrayRef<Object> Objects,
                                      const LinkLines &Lines) {
  return Linker(Units, Objects, Lines).run();
}

} // namespace mpilint::link
