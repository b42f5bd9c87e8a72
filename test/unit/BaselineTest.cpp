#include "checkers/report/Baseline.h"

#include <gtest/gtest.h>

using namespace mpilint::report;

namespace {

const BaselineEntry Old{"a.c", "f", "mpilint-handle-leak", "make(&t);", "'t'"};

std::vector<size_t> newOf(const Baseline &Today, bool OldFileExists = true) {
  return compare({Old}, Today, [&](auto) { return OldFileExists; }).New;
}

BaselineEntry changed(std::string BaselineEntry::*Part,
                      BaselineEntry Entry = Old) {
  Entry.*Part = "other";
  return Entry;
}

TEST(Baseline, AnEntryExcusesOneFinding) {
  EXPECT_EQ(newOf({Old, Old}), std::vector<size_t>{1});
}

TEST(Baseline, AnExactMatchComesFirst) {
  EXPECT_EQ(newOf({changed(&BaselineEntry::Code), Old}),
            std::vector<size_t>{0});
}

TEST(Baseline, TheCodeOrTheMessageMayChangeButNotBoth) {
  BaselineEntry Reworded = changed(&BaselineEntry::Message);
  EXPECT_TRUE(newOf({Reworded}).empty());
  EXPECT_TRUE(newOf({changed(&BaselineEntry::Code)}).empty());
  EXPECT_FALSE(newOf({changed(&BaselineEntry::Code, Reworded)}).empty());
}

TEST(Baseline, AnotherRuleOrFunctionIsNew) {
  EXPECT_FALSE(newOf({changed(&BaselineEntry::RuleName)}).empty());
  EXPECT_FALSE(newOf({changed(&BaselineEntry::Function)}).empty());
}

TEST(Baseline, AnotherFileIsNewUnlessTheOldOneIsGone) {
  EXPECT_FALSE(newOf({changed(&BaselineEntry::File)}).empty());
  EXPECT_TRUE(newOf({changed(&BaselineEntry::File)}, false).empty());
}

TEST(Fingerprints, TellTwinsApart) {
  std::vector<std::string> Hashes = fingerprints({Finding(), Finding()}, "/");
  EXPECT_NE(Hashes[0], Hashes[1]);
}

} // namespace
