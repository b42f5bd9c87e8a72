// Facts as bytes, for the cache and for passing between processes. The format
// belongs to one build of mpilint.

#ifndef MPILINT_FACTS_SERIALIZATION_H
#define MPILINT_FACTS_SERIALIZATION_H

#include "checkers/facts/Unit.h"

#include "llvm/Support/Error.h"

namespace mpilint::facts {

/// In bytes. Past it, LLVM's LEB128 readers shift by more than 64 bits.
constexpr size_t LongestNumber = 10;

std::string serialize(const Unit &Facts);

/// Fails on damaged bytes. Every id in the result is in range.
llvm::Expected<Unit> deserialize(llvm::StringRef Bytes);

std::string serialize(const std::vector<BufferUse> &Uses);
bool deserialize(llvm::StringRef Bytes, std::vector<BufferUse> &Uses);

} // namespace mpilint::facts

#endif
