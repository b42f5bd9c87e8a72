// Reads the traceback of a Python interpreter, without linking to one.

#ifndef MPILINT_RUNTIME_SHIM_PYTHON_H
#define MPILINT_RUNTIME_SHIM_PYTHON_H

#include <string>
#include <vector>

namespace mpilint::runtime {

/// Copied early, because MPI may be finalized after the interpreter is gone.
struct PythonCode {
  std::string File;
  std::string Function;

  auto operator<=>(const PythonCode &) const = default;
};

/// Code and a line in it.
using PythonFrame = std::pair<const PythonCode *, unsigned>;

/// Innermost first. Empty if this thread runs no Python code, or has released
/// the interpreter's lock and may not take it: only an extension that is about
/// to take it anyway is sure not to deadlock.
std::vector<PythonFrame> pythonTraceback(size_t Limit, bool MayTakeLock);

} // namespace mpilint::runtime

#endif
