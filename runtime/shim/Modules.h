// The executable and the shared libraries of this process.

#ifndef MPILINT_RUNTIME_SHIM_MODULES_H
#define MPILINT_RUNTIME_SHIM_MODULES_H

#include <cstdint>
#include <string>
#include <string_view>

namespace mpilint::runtime {

struct Module {
  std::string Path;
  uintptr_t Bias = 0;
  /// The MPI library, one of its components, or the shim.
  bool IsMpi = false;
  /// Turns another language's MPI calls into C's.
  bool IsBinding = false;
  bool IsLibc = false;
  bool IsPython = false;
  bool IsPythonExtension = false;
};

/// The result outlives the module. Generated code gets a stand-in.
const Module &moduleAt(uintptr_t Address);

/// Whether the MPI library's own constants include this C string.
bool libraryHoldsString(const std::string &Text);

} // namespace mpilint::runtime

#endif
