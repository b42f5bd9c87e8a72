// An interned string: cheap to copy, compare and hash.

#ifndef MPILINT_FACTS_SYMBOL_H
#define MPILINT_FACTS_SYMBOL_H

#include "llvm/ADT/DenseMapInfo.h"
#include "llvm/ADT/StringSet.h"

namespace mpilint::facts {

class Symbol {
public:
  Symbol() = default;
  explicit Symbol(llvm::StringRef Text);

  llvm::StringRef text() const { return Entry ? Entry->getKey() : ""; }
  std::string str() const { return text().str(); }
  explicit operator bool() const { return Entry != nullptr; }
  bool operator==(const Symbol &) const = default;
  /// By text, so that sorted output is the same in every run.
  bool operator<(Symbol Other) const { return text() < Other.text(); }

private:
  friend llvm::DenseMapInfo<Symbol>;
  using EntryPointer = const llvm::StringSet<>::value_type *;

  EntryPointer Entry = nullptr;
};

} // namespace mpilint::facts

template <> struct llvm::DenseMapInfo<mpilint::facts::Symbol> {
  using Symbol = mpilint::facts::Symbol;
  using Pointer = DenseMapInfo<const void *>;

  static Symbol from(const void *Entry) {
    Symbol Key;
    Key.Entry = static_cast<Symbol::EntryPointer>(Entry);
    return Key;
  }
  static Symbol getEmptyKey() { return from(Pointer::getEmptyKey()); }
  static Symbol getTombstoneKey() { return from(Pointer::getTombstoneKey()); }
  static unsigned getHashValue(Symbol Key) {
    return Pointer::getHashValue(Key.Entry);
  }
  static bool isEqual(Symbol A, Symbol B) { return A == B; }
};

#endif
