// The settings that .clang-tidy files give mpilint, for every front door.

#ifndef MPILINT_CONFIG_CONFIGURATION_H
#define MPILINT_CONFIG_CONFIGURATION_H

#include "checkers/link/Options.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/GlobPattern.h"

#include <map>

namespace mpilint::config {

/// Paths whose findings are not reported.
struct Exclusion {
  /// The folder of the .clang-tidy, or the root for an absolute pattern.
  std::string Base;
  /// A glob for a file or folder under Base.
  std::string Pattern;
};

struct Configuration {
  link::Options Analysis;
  std::vector<Exclusion> Excluded;
  /// The least severity that fails a run.
  report::Severity FailOn = report::Severity::Low;
  /// The Checks of each file, outermost first.
  std::string Checks;
  /// The options as written, by their full names.
  std::map<std::string, std::string> Written;
  /// The .clang-tidy files that it comes from.
  std::vector<std::string> Files;

  bool excludes(llvm::StringRef AbsolutePath) const;

  /// The same for configurations that analyse alike.
  std::string key() const;
};

/// What clang-tidy's ExtraArgsBefore and ExtraArgs add to a compile command.
struct ExtraArguments {
  std::vector<std::string> Before;
  std::vector<std::string> After;
};

/// The Checks of a .clang-tidy with this text. Empty if it is faulty.
std::string checksIn(llvm::StringRef Text);

/// Whether a glob of the list starts with "mpilint", and whether such a glob
/// has no "-" before it.
bool namesRule(llvm::StringRef Checks);
bool turnsRuleOn(llvm::StringRef Checks);

/// Fails on a glob that starts with "mpilint" and matches no rule.
llvm::Error checkRuleNames(llvm::StringRef Checks);

/// A list that turns no rule on by name was written for other checks, so only
/// its "-mpilint..." globs count.
std::set<report::Rule> rulesDisabledBy(llvm::StringRef Checks);

/// Lays the text of the .clang-tidy at Path over the configuration of the
/// folders above it.
llvm::Expected<Configuration> readConfiguration(llvm::StringRef Text,
                                                llvm::StringRef Path,
                                                const Configuration &Parent);

/// Reads each folder's .clang-tidy once. One that never mentions mpilint is
/// another tool's, and is passed over.
class Configurations {
public:
  /// Fails on a misspelt rule or option, and suggests the right spelling.
  llvm::Expected<const Configuration &> forFile(llvm::StringRef AbsolutePath);

  /// These say how the files compile, so every .clang-tidy counts.
  const ExtraArguments &extraArgumentsIn(llvm::StringRef Folder);

private:
  llvm::Expected<const Configuration &> forFolder(llvm::StringRef Folder);

  llvm::StringMap<std::shared_ptr<const Configuration>> ByFolder;
  llvm::StringMap<ExtraArguments> Extras;
};

} // namespace mpilint::config

#endif
