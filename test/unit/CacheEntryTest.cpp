#include "checkers/facts/Serialization.h"
#include "driver/store/Records.h"

#include <gtest/gtest.h>

namespace mpilint {
namespace {

/// The same first number, which is 0, spelt in that many bytes.
std::string padded(const std::string &Bytes, size_t Length) {
  EXPECT_EQ(Bytes.front(), 0);
  return std::string(Length - 1, '\x80') + Bytes;
}

TEST(CacheEntry, AnOverlongNumberIsDamage) {
  std::string Bytes = driver::encode(driver::Manifest());
  EXPECT_TRUE(driver::decode<driver::Manifest>(padded(Bytes, 10)));
  EXPECT_FALSE(driver::decode<driver::Manifest>(padded(Bytes, 11)));
}

TEST(CacheEntry, AnOverlongNumberInFactsIsDamage) {
  std::string Bytes = facts::serialize(facts::Unit());
  EXPECT_TRUE(llvm::expectedToOptional(facts::deserialize(padded(Bytes, 10))));
  EXPECT_FALSE(llvm::expectedToOptional(facts::deserialize(padded(Bytes, 11))));
}

} // namespace
} // namespace mpilint
