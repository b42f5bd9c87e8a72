// Judges a setting against the variables that the library lists.

#ifndef MPILINT_RUNTIME_CENSUS_SETTINGRULES_H
#define MPILINT_RUNTIME_CENSUS_SETTINGRULES_H

#include "runtime/census/Census.h"

namespace mpilint::runtime {

struct Setting {
  /// What the environment puts before the name. Empty in a file.
  std::string Prefix;
  std::string Name;
  std::string Value;
  std::string File;
  unsigned Line = 0;
};

struct Variable {
  std::string Name;
  std::vector<std::pair<std::string, int>> Choices;
  /// For MPICH's integers, whose choices are listed only here.
  std::string Description;
};

const Variable *findVariable(std::string_view Name,
                             std::span<const Variable> Known);

/// Adds the lines of an Open MPI parameter file. Each replaces an equal setting
/// from the environment, which the launcher may have copied from the file.
void addFileSettings(const std::string &Path, std::string_view Text,
                     std::vector<Setting> &Into);

/// The list lacks launchers' and unloaded components' variables, so only a near
/// miss of a listed name is wrong.
std::optional<Example> judgeSetting(const Setting &Given,
                                    std::span<const Variable> Known);

} // namespace mpilint::runtime

#endif
