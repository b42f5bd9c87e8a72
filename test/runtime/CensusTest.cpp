#include "runtime/census/Report.h"

#include <gtest/gtest.h>

namespace mpilint::runtime {
namespace {

Finding leakAt(unsigned Line, int Rank, std::string Message = "leak") {
  return makeFinding(
      Rule::HandleLeak, "datatype",
      {{"", 0, "step", "/src/halo.c", Line}, {"", 0, "main", "/src/main.c", 9}},
      {std::move(Message)}, Rank);
}

struct SimulatedJob {
  int Size;
  size_t LargestMessage = 0;

  /// Returns the census and the round after which the rank has it.
  std::pair<Census, int> gather(int Rank) {
    Census Own;
    Own.Ranks = RankSet::of(Rank);
    Own.Peaks["datatype"] = Rank;
    Own.add(leakAt(1, Rank, "leak on " + std::to_string(Rank)));
    if (Rank % 2)
      Own.add(leakAt(2, Rank));
    if (Rank == Size - 1)
      Own.add(leakAt(3, Rank));
    int Round = 0;
    for (int Child : MergeTree(Rank, Size).Children) {
      EXPECT_EQ(MergeTree(Child, Size).Parent, Rank);
      auto [Theirs, Ready] = gather(Child);
      std::string Bytes = Theirs.encode();
      LargestMessage = std::max(LargestMessage, Bytes.size());
      Own.merge(Census::decode(Bytes).value());
      Round = std::max(Round, Ready) + 1;
    }
    return {std::move(Own), Round};
  }
};

TEST(Census, MergesAHundredThousandRanksInSeventeenRounds) {
  SimulatedJob Job{100'000};
  auto [Whole, Rounds] = Job.gather(0);
  EXPECT_EQ(Rounds, 17);
  EXPECT_LT(Job.LargestMessage, 1U << 20);
  RecordProperty("largest_message", std::to_string(Job.LargestMessage));
  Report Final(std::move(Whole), {});
  EXPECT_EQ(Final.Ranks.text(), "ranks 0-99999");
  EXPECT_EQ(Final.Peaks["datatype"], 99'999U);
  ASSERT_EQ(Final.Findings.size(), 3U);
  EXPECT_EQ(messageOf(Final.Findings[0]),
            "leak on 0 (one of 100000 from here, ranks 0-99999)");
  EXPECT_EQ(Final.Findings[0].Examples.size(), Finding::MaxExamples);
  EXPECT_EQ(
      messageOf(Final.Findings[1]),
      "leak (50000 times, ranks 1, 3, 5, 7, 9, 11, 13, 15 and 49992 more)");
  EXPECT_EQ(messageOf(Final.Findings[2]), "leak (rank 99999)");
}

TEST(Census, EverySizeOfTreeReachesEveryRank) {
  for (int Size = 2; Size < 40; ++Size)
    EXPECT_EQ(SimulatedJob{Size}.gather(0).first.Ranks.text(),
              "ranks 0-" + std::to_string(Size - 1));
}

TEST(Census, OneRankClearsAFindingForAll) {
  Census First, Second;
  Finding Cleared = leakAt(1, 1);
  Cleared.Cleared = true;
  First.add(leakAt(1, 0));
  First.add(leakAt(2, 0));
  Second.add(Cleared);
  First.merge(Second);
  std::vector<Finding> Left = First.takeFindings();
  ASSERT_EQ(Left.size(), 1U);
  EXPECT_EQ(Left[0].Frames[0].Line, 2U);
}

TEST(Census, RejectsCutBytes) {
  std::string Bytes = SimulatedJob{3}.gather(0).first.encode();
  for (size_t Length = 0; Length < Bytes.size(); ++Length)
    EXPECT_FALSE(Census::decode(Bytes.substr(0, Length)));
}

TEST(Report, UsersTextStaysText) {
  Census Found;
  Found.add(leakAt(1, 0, "a\"b\\c\nd \xC3\xA9 \xE9"));
  Report Final(Found, {});
  EXPECT_NE(Final.json().find("a\\\"b\\\\c\\u000ad \xC3\xA9 \\ufffd"),
            std::string::npos);
  EXPECT_TRUE(
      Final.warnings().starts_with("/src/halo.c:1: warning: a\"b\\c?d "));
}

TEST(Report, WarnsInTheUsersOwnCode) {
  Stack Frames = {{"/usr/lib/libgrid.so", 16, "gridCreate"},
                  {"", 0, "emplace", "/usr/include/c++/12/vector", 3},
                  {"", 0, "main", "/src/main.c", 9}};
  EXPECT_EQ(mainFrame(Frames).Function, "main");
  Frames.resize(1);
  EXPECT_EQ(mainFrame(Frames).Function, "gridCreate");
}

} // namespace
} // namespace mpilint::runtime
