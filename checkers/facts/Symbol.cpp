#include "checkers/facts/Symbol.h"

#include <mutex>

namespace mpilint::facts {

Symbol::Symbol(llvm::StringRef Text) {
  if (Text.empty())
    return;
  static std::mutex Lock;
  // Never destroyed: an editor's threads may outlive static destructors.
  static auto *Pool = new llvm::StringSet<>;
  std::lock_guard Guard(Lock);
  Entry = &*Pool->insert(Text).first;
}

} // namespace mpilint::facts
