// Reads bytes as each kind of cache entry, behind the checksum that would
// otherwise turn nearly all of them away.

#include "driver/store/Cache.h"
#include "checkers/config/SummaryStore.h"
#include "checkers/facts/Serialization.h"
#include "driver/store/Records.h"

using namespace mpilint;

template <typename Record> static void roundTrip(llvm::StringRef Bytes) {
  if (std::optional<Record> Read = driver::decode<Record>(Bytes)) {
    std::string Written = driver::encode(*Read);
    if (driver::encode(driver::decode<Record>(Written).value()) != Written)
      abort();
  }
}

extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  llvm::StringRef Bytes(Data, Size);
  driver::unseal("key", Bytes);
  if (driver::unseal("key", driver::seal("key", Bytes)) != Bytes)
    abort();
  roundTrip<driver::Manifest>(Bytes);
  roundTrip<driver::Lowered>(Bytes);
  roundTrip<driver::Analysed>(Bytes);
  llvm::consumeError(facts::deserialize(Bytes).takeError());

  facts::Unit Caller{.File = facts::Symbol("a")};
  Caller.Declarations.push_back({.Id = facts::Symbol("f")});
  config::decodeSummaries(
      ("mpilint-summaries 3 " + config::hashContents(Bytes) + "\n" + Bytes)
          .str(),
      Caller);
  return 0;
}
