// Finds the system headers that a file reads just as any other file would.

#ifndef MPILINT_DRIVER_LIBRARYSCAN_H
#define MPILINT_DRIVER_LIBRARYSCAN_H

#include "driver/store/Records.h"

#include "clang/Lex/Preprocessor.h"

namespace mpilint::driver {

bool isStandardHeader(llvm::StringRef Path);

bool isMpiHeader(llvm::StringRef Path);
/// A system header, or mpi.h, whose folder MPI's wrappers name with a plain -I.
bool isLibraryHeader(clang::FileEntryRef File,
                     clang::SrcMgr::CharacteristicKind Kind);

/// Whether the prelude holds no file but these.
bool fitsInto(const Prelude &Shared, llvm::ArrayRef<LibraryFile> Files);

/// Watches a preprocessor. A system header is left out if it asks about a macro
/// that the project has set, or sets one that the project has asked about:
/// reading it first would change the meaning of one of them.
class LibraryScan : public clang::PPCallbacks {
public:
  /// The preprocessor owns it.
  static const LibraryScan &attachTo(clang::Preprocessor &Macros);
  explicit LibraryScan(const clang::Preprocessor &Macros)
      : Sources(Macros.getSourceManager()) {}

  /// In the order of their first inclusion.
  std::vector<LibraryFile> files() const;

private:
  using Location = clang::SourceLocation;
  using Token = clang::Token;
  using Definition = clang::MacroDefinition;

  void FileChanged(Location Where, FileChangeReason Why,
                   clang::SrcMgr::CharacteristicKind Kind,
                   clang::FileID) override;
  void InclusionDirective(Location, const Token &, llvm::StringRef Name, bool,
                          clang::CharSourceRange,
                          clang::OptionalFileEntryRef File, llvm::StringRef,
                          llvm::StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override;
  void MacroDefined(const Token &Name, const clang::MacroDirective *) override {
    set(Name, /*Defined=*/true);
  }
  void MacroUndefined(const Token &Name, const Definition &,
                      const clang::MacroDirective *) override {
    set(Name, /*Defined=*/false);
  }
  void MacroExpands(const Token &Name, const Definition &, clang::SourceRange,
                    const clang::MacroArgs *) override {
    if (InSystem)
      ask(Name);
  }
  void Ifdef(Location, const Token &Name, const Definition &) override {
    ask(Name);
  }
  void Ifndef(Location, const Token &Name, const Definition &) override {
    ask(Name);
  }

  void ask(const Token &Name);
  void set(const Token &Name, bool Defined);

  const clang::SourceManager &Sources;
  /// None among the macros of the compiler and the command line.
  clang::OptionalFileEntryRef Current;
  bool InSystem = false;
  llvm::MapVector<clang::FileEntryRef, clang::FileID> Entered;
  llvm::DenseMap<clang::FileEntryRef, std::string> PublicNames;
  llvm::DenseSet<clang::FileEntryRef> Swayed;
  llvm::DenseSet<const clang::IdentifierInfo *> SetByProject;
  /// Each name that the project has asked about, and whether it was a macro.
  llvm::DenseSet<std::pair<const clang::IdentifierInfo *, unsigned>> Answers;
};

} // namespace mpilint::driver

#endif
