#include "driver/WatchedFiles.h"

using namespace llvm;

namespace mpilint::driver {

WatchedFiles::WatchedFiles(IntrusiveRefCntPtr<vfs::FileSystem> Disk,
                           const config::Overlays &Edited)
    : ProxyFileSystem(Disk) {
  for (const auto &[Path, Contents] : Edited)
    if (ErrorOr<vfs::Status> OnDisk = Disk->status(Path)) {
      Overlaid[OnDisk->getUniqueID()] = Path;
      Memory.addFile(Path, 0, MemoryBuffer::getMemBuffer(Contents, Path));
    }
}

StringRef WatchedFiles::overlayOf(const Twine &Path) {
  if (!Overlaid.empty())
    if (ErrorOr<vfs::Status> OnDisk = ProxyFileSystem::status(Path))
      if (auto Found = Overlaid.find(OnDisk->getUniqueID());
          Found != Overlaid.end())
        return Found->second;
  return "";
}

ErrorOr<vfs::Status> WatchedFiles::status(const Twine &Path) {
  note(Path);
  if (StringRef Overlay = overlayOf(Path); !Overlay.empty())
    return vfs::Status::copyWithNewName(*Memory.status(Overlay), Path);
  return ProxyFileSystem::status(Path);
}

ErrorOr<std::unique_ptr<vfs::File>>
WatchedFiles::openFileForRead(const Twine &Path) {
  note(Path);
  if (StringRef Overlay = overlayOf(Path); !Overlay.empty())
    return vfs::File::getWithPath(Memory.openFileForRead(Overlay), Path);
  return ProxyFileSystem::openFileForRead(Path);
}

void WatchedFiles::note(const Twine &Path) {
  SmallString<256> Absolute;
  Path.toVector(Absolute);
  makeAbsolute(Absolute);
  auto [Folder, Name] = Absolute.str().rsplit('/');
  Folders.insert(Folder.empty() ? "/" : Folder);
  Names.insert(Name);
}

void WatchedFiles::fill(Manifest &Needs) const {
  Needs.Folders.assign(Folders.keys().begin(), Folders.keys().end());
  Needs.Names.assign(Names.keys().begin(), Names.keys().end());
  sort(Needs.Folders);
  sort(Needs.Names);
}

} // namespace mpilint::driver
