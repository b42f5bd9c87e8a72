// What common libraries do with the handles that they are given, as their
// manuals say.

#ifndef MPILINT_MODEL_LIBRARIES_H
#define MPILINT_MODEL_LIBRARIES_H

#include <optional>
#include <span>
#include <string_view>

namespace mpilint::model {

/// What a function does with the handles that its parameters point to. Every
/// listed function only borrows those that it gets by value.
enum class Pointees : unsigned char {
  /// It fills them with handles that the caller must release.
  Created,
  /// It fills them with handles that stay its own.
  Lent,
  Borrowed,
  /// It may release them.
  Taken,
};

struct LibraryFunction {
  Pointees Handles = Pointees::Taken;
  /// It hands its info to MPI_File_open, and reads only the catalogue's keys.
  bool OpensFiles = false;
};

std::optional<LibraryFunction> findLibraryFunction(std::string_view Name);

} // namespace mpilint::model

#endif
