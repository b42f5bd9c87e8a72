// The disk as a parse sees it: with the overlays in place, and with a note of
// every path that it looks for, found or not.

#ifndef MPILINT_DRIVER_WATCHEDFILES_H
#define MPILINT_DRIVER_WATCHEDFILES_H

#include "checkers/config/Silence.h"
#include "driver/store/Records.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace mpilint::driver {

class WatchedFiles : public llvm::vfs::ProxyFileSystem {
public:
  WatchedFiles(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Disk,
               const config::Overlays &Edited);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &Path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &Path) override;

  /// Sets the folders and names.
  void fill(Manifest &Needs) const;

private:
  void note(const llvm::Twine &Path);
  /// Empty for a file with no overlay.
  llvm::StringRef overlayOf(const llvm::Twine &Path);

  llvm::vfs::InMemoryFileSystem Memory;
  /// By identity, because an #include can spell a path in many ways.
  std::map<llvm::sys::fs::UniqueID, llvm::StringRef> Overlaid;
  llvm::StringSet<> Folders, Names;
};

} // namespace mpilint::driver

#endif
