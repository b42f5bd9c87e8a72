// One line on a terminal that says how far a stage has come.

#ifndef MPILINT_DRIVER_PROGRESS_H
#define MPILINT_DRIVER_PROGRESS_H

#include "llvm/ADT/StringRef.h"

namespace mpilint::driver {

/// Does nothing unless stderr is a terminal, and leaves nothing behind.
class Progress {
public:
  Progress(llvm::StringRef Stage, size_t Total);
  ~Progress();

  void finished(llvm::StringRef File);

private:
  void show(llvm::StringRef File) const;

  llvm::StringRef Stage;
  size_t Total;
  size_t Done = 0;
  bool Visible;
};

} // namespace mpilint::driver

#endif
