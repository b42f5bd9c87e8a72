// The summaries of the last `mpilint check`, for front doors that see one file.
//
// A store is named after the folder that holds all of a run's files. After a
// BuildStamp, one line lists the units, with the hash of each file that they
// read. Each other line is one unit's search for headers or one function, so
// that an editor reads only those that it needs.

#ifndef MPILINT_CONFIG_SUMMARYSTORE_H
#define MPILINT_CONFIG_SUMMARYSTORE_H

#include "checkers/config/BuildStamp.h"
#include "checkers/ownership/Plan.h"

namespace mpilint::config {

/// A file, and the hash of the contents that were read.
struct Input {
  std::string Path;
  std::string Hash;
};

/// Where a parse looked for headers, and Listings' hash of what was there.
struct Search {
  llvm::ArrayRef<std::string> Folders, Names;
  std::string Hash;
};

std::string hashContents(llvm::StringRef Contents);

/// $MPILINT_CACHE_DIR, or else mpilint's folder in the user's cache. Empty if
/// there is neither.
std::string defaultCacheDirectory();

/// Plans, Inputs and Searches are in the order of the units.
std::string encodeSummaries(llvm::ArrayRef<facts::Unit> Units,
                            llvm::ArrayRef<ownership::UnitPlan> Plans,
                            llvm::ArrayRef<std::vector<Input>> Inputs,
                            llvm::ArrayRef<Search> Searches);

/// Where the store of the project in the folder Root is.
std::string storePath(llvm::StringRef CacheDirectory, llvm::StringRef Root);

/// The summaries of what a unit declares and does not define. Leaves out each
/// that rests on a file that has changed, and all if the store is damaged, of
/// another version, or of a project that the unit is no part of.
link::Summaries decodeSummaries(llvm::StringRef Store,
                                const facts::Unit &Caller);

/// The same from the nearest store whose stamp admits the host, for
/// rules::analyze's Outside.
link::Summaries freshSummaries(const facts::Unit &Caller,
                               const HostBuild &Host);

} // namespace mpilint::config

#endif
