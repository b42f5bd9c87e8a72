// How the processes of one `mpilint scan-build` tell it what was analysed.

#ifndef MPILINT_TIDY_SCANJOURNAL_H
#define MPILINT_TIDY_SCANJOURNAL_H

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdlib>

namespace mpilint::tidy {

/// Holds the path of the mpilint that the preloaded library runs, with
/// `scan-build`, HookOption and a compiler's command.
inline constexpr char HookVariable[] = "MPILINT_SCAN_BUILD_HOOK";
inline constexpr char HookOption[] = "--analyse-command";
inline constexpr char JournalVariable[] = "MPILINT_SCAN_BUILD_JOURNAL";

/// An entry is one of these, a real path and a zero byte.
enum class Event : char {
  Compiled = 'c',
  Analysed = 'a',
  /// The path is the folder that scan-build keeps this run's reports in.
  ReportsIn = 'r',
};

/// Does nothing outside `mpilint scan-build`.
inline std::error_code record(Event What, llvm::StringRef Path) {
  const char *Journal = std::getenv(JournalVariable);
  if (!Journal)
    return {};
  llvm::SmallString<256> Real;
  if (std::error_code Problem = llvm::sys::fs::real_path(Path, Real))
    return Problem;
  std::error_code Problem;
  llvm::raw_fd_ostream Out(Journal, Problem, llvm::sys::fs::OF_Append);
  // One write, so that the entries of parallel compilers do not mix.
  if (!Problem)
    Out << static_cast<char>(What) + Real.str().str() + '\0';
  return Problem;
}

} // namespace mpilint::tidy

#endif
