#include "driver/store/Cache.h"

#include "checkers/config/SummaryStore.h"

#include "llvm/Support/CachePruning.h"

using namespace llvm;

namespace mpilint::driver {

KeyBuilder &KeyBuilder::operator<<(StringRef Part) {
  Parts += utostr(Part.size());
  Parts += ':';
  Parts += Part;
  return *this;
}

std::string KeyBuilder::key() const { return config::hashContents(Parts); }

static std::string checksum(StringRef Key, StringRef Value) {
  return (KeyBuilder() << Key << config::hashContents(Value)).key();
}

std::string seal(StringRef Key, StringRef Value) {
  return (checksum(Key, Value) + "\n" + Value).str();
}

std::optional<StringRef> unseal(StringRef Key, StringRef Entry) {
  auto [Checksum, Value] = Entry.split('\n');
  if (Checksum != checksum(Key, Value))
    return std::nullopt;
  return Value;
}

/// LLVM's pruning removes only files with this prefix.
std::string Cache::pathOf(StringRef Key) const {
  return (Folder + "/llvmcache-" + Key).str();
}

/// Not mapped, because a mapped file that shrinks stops the process.
static std::unique_ptr<MemoryBuffer> readFile(StringRef Path) {
  auto Buffer = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/true,
                                      /*IsVolatile=*/true);
  return Buffer ? std::move(*Buffer) : nullptr;
}

std::optional<std::string> Cache::get(StringRef Key) const {
  if (auto Held = Unwritten.find(Key); Held != Unwritten.end())
    return Held->second;
  if (Folder.empty())
    return std::nullopt;
  if (auto Entry = readFile(pathOf(Key)))
    if (std::optional<StringRef> Value = unseal(Key, Entry->getBuffer()))
      return Value->str();
  return std::nullopt;
}

Error writeAtomically(StringRef Path, StringRef Bytes) {
  if (std::error_code Failure =
          sys::fs::create_directories(sys::path::parent_path(Path)))
    return errorCodeToError(Failure);
  Expected<sys::fs::TempFile> Draft =
      sys::fs::TempFile::create(Path + ".%%%%%%%%.tmp");
  if (!Draft)
    return Draft.takeError();
  raw_fd_ostream Out(Draft->FD, /*shouldClose=*/false, /*unbuffered=*/true);
  Out << Bytes;
  if (std::error_code Failure = Out.error()) {
    Out.clear_error();
    return joinErrors(errorCodeToError(Failure), Draft->discard());
  }
  return Draft->keep(Path);
}

bool Cache::write(StringRef Path, StringRef Bytes) {
  if (Folder.empty() || !Problem.empty())
    return false;
  if (Error Failure = writeAtomically(Path, Bytes))
    Problem = "cannot write to the cache in " + Folder + ": " +
              toString(std::move(Failure));
  return Problem.empty();
}

void Cache::put(StringRef Key, StringRef Value) {
  if (Folder.empty() || !write(pathOf(Key), seal(Key, Value)))
    Unwritten[Key] = Value;
}

void Cache::publishSummaries(StringRef Root, StringRef Summaries) {
  if (Folder.empty())
    return;
  std::string Path = config::storePath(Folder, Root);
  if (auto Old = readFile(Path); !Old || Old->getBuffer() != Summaries)
    write(Path, Summaries);
}

void Cache::prune() const {
  CachePruningPolicy Policy;
  Policy.Interval = std::chrono::hours(24);
  Policy.Expiration = std::chrono::hours(30 * 24);
  Policy.MaxSizeBytes = uint64_t(4) << 30;
  // Pruning by free space is fatal where that cannot be asked for.
  if (!Folder.empty() && sys::fs::disk_space(Folder))
    pruneCache(Folder, Policy);
}

} // namespace mpilint::driver
