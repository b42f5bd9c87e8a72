// What workers send and the cache keeps, as bytes. The format belongs to one
// build of mpilint.

#ifndef MPILINT_DRIVER_STORE_RECORDS_H
#define MPILINT_DRIVER_STORE_RECORDS_H

#include "checkers/config/MacroCalls.h"
#include "checkers/report/Statistics.h"

#include "llvm/Support/Error.h"

namespace mpilint::driver {

/// What a parse asked of the file system.
struct Manifest {
  /// The files that it read.
  std::vector<std::string> Files;
  /// It looked for some of these names in some of these folders. If one comes
  /// or goes, an #include may find another file.
  std::vector<std::string> Folders;
  std::vector<std::string> Names;
};

/// The result of a unit's first parse.
struct Lowered {
  Manifest Needs;
  /// A hash of the command and of all that it read.
  std::string Key;
  /// From facts::serialize.
  std::string Facts;
  std::vector<config::MacroCall> MacroCalls;
};

/// What a worker sends for a first parse.
struct FreshlyLowered {
  Lowered Result;
  bool HadPrelude = false;
};

/// A system header that a unit reads as it stands.
struct LibraryFile {
  std::string Hash;
  unsigned Size = 0;
  /// How programs include it, if it is a public header of the C++ library.
  std::string PublicName;
};

/// Standard headers, parsed once for many units.
struct Prelude {
  /// Of the contents of each file in it.
  std::vector<std::string> Hashes;
  std::string Source;
  std::string Precompiled;
};

/// What the whole-program analyses found in one set of linked units.
struct LinkedSet {
  struct Plan {
    /// Among the units of the set.
    unsigned Position = 0;
    std::string Json;
  };

  report::Results Results;
  std::vector<Plan> Plans;
};

/// The result of every analysis of a project.
struct Analysed {
  report::Results Results;
  /// From config::encodeSummaries.
  std::string Summaries;
};

/// For the records above, and for report::Results.
template <typename Record> std::string encode(const Record &Value);
/// Gives nothing for damaged bytes.
template <typename Record> std::optional<Record> decode(llvm::StringRef Bytes);

} // namespace mpilint::driver

#endif
