#include "driver/LibraryScan.h"

#include "checkers/config/SummaryStore.h"

using namespace llvm;
using namespace clang;

namespace mpilint::driver {

bool isStandardHeader(StringRef Path) { return Path.contains("/include/c++/"); }

bool isMpiHeader(StringRef Path) {
  return sys::path::filename(Path) == "mpi.h";
}

bool isLibraryHeader(FileEntryRef File, SrcMgr::CharacteristicKind Kind) {
  return SrcMgr::isSystem(Kind) || isMpiHeader(File.getName());
}

bool fitsInto(const Prelude &Shared, ArrayRef<LibraryFile> Files) {
  DenseSet<StringRef> Included;
  for (const LibraryFile &Each : Files)
    Included.insert(Each.Hash);
  return all_of(Shared.Hashes,
                [&](StringRef Each) { return Included.contains(Each); });
}

const LibraryScan &LibraryScan::attachTo(Preprocessor &Macros) {
  auto Owned = std::make_unique<LibraryScan>(Macros);
  LibraryScan &Scan = *Owned;
  Macros.addPPCallbacks(std::move(Owned));
  // No callback tells of a name in an #if that is no macro.
  Macros.setPreprocessToken(true);
  Macros.setTokenWatcher([&](const Token &Each) {
    if (Each.is(tok::identifier) && Macros.isParsingIfOrElifDirective())
      Scan.ask(Each);
  });
  return Scan;
}

void LibraryScan::FileChanged(Location Where, FileChangeReason Why,
                              SrcMgr::CharacteristicKind Kind, FileID) {
  FileID File = Sources.getFileID(Where);
  Current = Sources.getFileEntryRefForID(File);
  InSystem = Current && isLibraryHeader(*Current, Kind);
  if (InSystem && Why == EnterFile)
    Entered.insert({*Current, File});
}

void LibraryScan::InclusionDirective(Location, const Token &, StringRef Name,
                                     bool, CharSourceRange,
                                     OptionalFileEntryRef File, StringRef,
                                     StringRef, const clang::Module *, bool,
                                     SrcMgr::CharacteristicKind) {
  // The library's inner headers have an extension, or a reserved name.
  if (File && isStandardHeader(File->getName()) && !Name.contains('.') &&
      !Name.starts_with("_"))
    PublicNames.try_emplace(*File, Name);
}

void LibraryScan::ask(const Token &Name) {
  const IdentifierInfo *Macro = Name.getIdentifierInfo();
  if (!InSystem)
    Answers.insert({Macro, Macro->hasMacroDefinition()});
  else if (SetByProject.contains(Macro))
    Swayed.insert(*Current);
}

void LibraryScan::set(const Token &Name, bool Defined) {
  const IdentifierInfo *Macro = Name.getIdentifierInfo();
  // Many projects still set these, which mean nothing since C++11.
  if (is_contained({"__STDC_LIMIT_MACROS", "__STDC_CONSTANT_MACROS",
                    "__STDC_FORMAT_MACROS"},
                   Macro->getName()))
    return;
  if (Current && !InSystem)
    SetByProject.insert(Macro);
  else if (InSystem && (SetByProject.contains(Macro) ||
                        Answers.contains({Macro, !Defined})))
    Swayed.insert(*Current);
}

std::vector<LibraryFile> LibraryScan::files() const {
  std::vector<LibraryFile> Files;
  for (const auto &[File, Id] : Entered)
    if (std::optional<StringRef> Text = Sources.getBufferDataIfLoaded(Id);
        Text && !Swayed.contains(File))
      Files.push_back({config::hashContents(*Text), unsigned(Text->size()),
                       PublicNames.lookup(File)});
  return Files;
}

} // namespace mpilint::driver
