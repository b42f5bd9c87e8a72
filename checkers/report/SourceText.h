// The text that findings point at.

#ifndef MPILINT_REPORT_SOURCETEXT_H
#define MPILINT_REPORT_SOURCETEXT_H

#include "checkers/report/Finding.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/SourceMgr.h"

namespace mpilint::report {

/// Reads each file once.
class SourceText {
public:
  /// Without a byte order mark or line end. Empty if there is no such line.
  llvm::StringRef lineAt(const Location &Where);

  /// Empty if the file cannot be read.
  llvm::StringRef textOf(llvm::StringRef File);

  /// Counts code points from 1, where a Location counts bytes.
  unsigned characterColumn(const Location &Where);

  /// The place of a byte, unless the file is gone or shorter.
  std::optional<Location> locate(const std::string &File, unsigned Offset);

private:
  /// 0 if the file cannot be read.
  unsigned bufferOf(llvm::StringRef File);
  llvm::StringRef rawLineAt(const Location &Where);

  llvm::SourceMgr Buffers;
  llvm::StringMap<unsigned> Numbers;
};

} // namespace mpilint::report

#endif
