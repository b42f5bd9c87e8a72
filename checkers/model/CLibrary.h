// The functions of the C library whose declarations do not say what they do.

#ifndef MPILINT_MODEL_CLIBRARY_H
#define MPILINT_MODEL_CLIBRARY_H

#include <cstdint>
#include <string_view>

namespace mpilint::model {

enum class LibraryRole : uint8_t {
  None,
  Allocates,
  AllocatesZeroed,
  /// Takes the pointer's address, an alignment and a size.
  AllocatesInto,
  Reallocates,
  Deallocates,
  /// Takes a target, a source or a byte, and a length.
  Copies,
  Fills,
  /// Ends the process in order, with its argument as the status.
  Exits,
  /// Never returns, yet the program goes on.
  JumpsBack,
  /// Returns again when a function jumps back to it.
  ReturnsTwice,
};

/// The function must be the library's own. A compiler's builtin counts too.
LibraryRole libraryRoleOf(std::string_view Name);

} // namespace mpilint::model

#endif
