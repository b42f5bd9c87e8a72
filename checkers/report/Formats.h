// A run's findings, in each format that people and CI services read.

#ifndef MPILINT_REPORT_FORMATS_H
#define MPILINT_REPORT_FORMATS_H

#include "checkers/report/Tally.h"

#include "llvm/Support/raw_ostream.h"

namespace mpilint::report {

/// A part of the job that could not be done.
struct Failure {
  /// The source file, if it is about one.
  std::string File;
  /// Names the cause and the remedy. May take several lines.
  std::string Message;
};

struct Report {
  std::vector<Finding> Findings;
  /// One for each finding; see fingerprints().
  std::vector<std::string> Fingerprints;
  std::vector<Failure> Failures;
  /// Only a static check has these.
  std::optional<Coverage> Covered;
  std::vector<Verdict> Verdicts;
  /// The folder that CI services count paths from.
  std::string Root;
  std::string ToolVersion;
  /// A rule's documentation, in Markdown.
  llvm::StringRef (*PageOf)(Rule) = nullptr;
};

enum class Format : uint8_t { Text, Json, Sarif, GitHub, GitLab, Html };

void print(const Report &Run, Format Style, llvm::raw_ostream &Out);

/// For formats in which every finding needs a file: its own place, or else its
/// first note's, or else the root folder.
Location anchorOf(const Finding &Found);

/// From Root, with ".." if the path is outside it.
std::string relativePath(llvm::StringRef Path, llvm::StringRef Root);

} // namespace mpilint::report

#endif
