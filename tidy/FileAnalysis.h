// Every analysis on one file, for the front doors that see no more than that.

#ifndef MPILINT_TIDY_FILEANALYSIS_H
#define MPILINT_TIDY_FILEANALYSIS_H

#include "checkers/config/Configuration.h"
#include "checkers/path/PathAnalysis.h"
#include "checkers/report/Statistics.h"

#include "clang/Basic/SourceLocation.h"

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace mpilint::tidy {

enum class Fixes : uint8_t {
  None,
  /// To be applied all at once. One finding may carry another's edits.
  Together,
  /// Each finding carries its own, as an editor's quick-fixes must.
  Separately,
};

/// Only a front door that shows counts needs the sites that are right proved.
enum class Counts : uint8_t { Unwanted, Wanted };

/// The settings of the nearest .clang-tidy above the source file.
llvm::Expected<config::Configuration>
configurationOf(const clang::SourceManager &Sources);

/// Finds nothing in a file that does not compile: the statement that frees a
/// handle may be the one that is missing from the AST.
llvm::Expected<report::Results>
analyzeFile(clang::ASTContext &Context, clang::Preprocessor &Macros,
            const config::Configuration &Settings, Fixes Wanted, Counts Tally,
            path::Pace Speed);

/// Invalid for a file that is no part of this translation unit.
clang::SourceLocation startOf(llvm::StringRef Path,
                              const clang::SourceManager &Sources);
clang::SourceLocation locate(const report::Location &Where,
                             const clang::SourceManager &Sources);

/// A note's text, with its place if the note cannot be shown there.
std::string textOf(const report::Note &Step, clang::SourceLocation Shown);

std::string mainFilePath(const clang::SourceManager &Sources);

} // namespace mpilint::tidy

#endif
