#include "checkers/report/Finding.h"

#include <gtest/gtest.h>

using namespace mpilint::report;

TEST(Finding, KeepsTheFirstOfEachDefectInOrderOfPlace) {
  std::vector<Finding> Findings = {
      {Rule::HandleLeak, {"/b.c", 1, 1}, "first"},
      {Rule::HandleLeak, {"/a.c", 9, 1}, "earlier file"},
      {Rule::HandleLeak, {"/b.c", 1, 1}, "repeat"},
      {Rule::InvalidFree, {"/b.c", 1, 1}, "other rule"}};
  sortAndMerge(Findings);
  ASSERT_EQ(Findings.size(), 3U);
  EXPECT_EQ(Findings[0].Message, "earlier file");
  EXPECT_EQ(Findings[1].Message, "first");
  EXPECT_EQ(Findings[2].Message, "other rule");
}
