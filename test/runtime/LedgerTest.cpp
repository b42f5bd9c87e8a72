#include "runtime/census/Ledger.h"
#include "runtime/census/LiveTable.h"

#include <gtest/gtest.h>
#include <random>

namespace mpilint::runtime {
namespace {

/// Rank 0 sends to rank 1.
struct TwoRanks {
  Ledger Sender, Receiver;
  uint64_t Time = 0;

  void send(uint64_t Comm, int Tag, uint32_t Site, bool Received) {
    Sender.send({Comm, 1, Tag}, {Site}, 8, ++Time);
    if (Received)
      Receiver.receive({Comm, 0, Tag});
  }

  std::vector<Loss> losses() {
    std::vector<Tally> Tallies = Sender.tallies()[1];
    return Sender.losses(Tallies, Receiver.answer(0, Tallies));
  }
};

TEST(Ledger, BlamesTheLatestSends) {
  TwoRanks Job;
  for (int Index = 0; Index < 10; ++Index)
    Job.send(1, 7, 1, true);
  Job.send(1, 7, 2, true);
  Job.send(1, 7, 3, false);
  Job.send(1, 7, 1, false);
  std::map<uint32_t, int64_t> BySite;
  for (const Loss &Each : Job.losses())
    BySite[Each.From.Site] += Each.Count;
  EXPECT_EQ(BySite, (std::map<uint32_t, int64_t>{{1, 1}, {3, 1}}));
}

TEST(Ledger, StaysFlatAndStillFindsOneTag) {
  TwoRanks Job{Ledger(100), Ledger(100)};
  for (int Tag = 0; Tag < 100'000; ++Tag)
    Job.send(1 + Tag / 10, Tag, 1, Tag != 4321);
  EXPECT_LE(Job.Sender.entries(), 164U);
  std::vector<Loss> Lost = Job.losses();
  ASSERT_EQ(Lost.size(), 1U);
  EXPECT_EQ(Lost[0].LowestTag, 4321);
  EXPECT_EQ(Lost[0].HighestTag, 4321);
}

TEST(Ledger, AFloodOfLostTagsDoesNotAccuseASteadyChannel) {
  TwoRanks Job{Ledger(100), Ledger(100)};
  for (int Tag = 1; Tag < 5000; ++Tag) {
    Job.send(1, Tag, 2, Tag % 2);
    Job.send(1, 0, 1, true);
  }
  std::vector<Loss> Lost = Job.losses();
  ASSERT_FALSE(Lost.empty());
  for (const Loss &Each : Lost)
    EXPECT_EQ(Each.From.Site, 2U);
}

TEST(Ledger, AnOpenReceiveExcusesOnlyWhatFitsIt) {
  TwoRanks Job;
  Job.Receiver.mayHaveReceived({1, Envelope::Any, 5});
  Job.send(1, 5, 1, false);
  Job.send(1, 6, 2, false);
  Job.send(2, 5, 3, false);
  std::vector<Loss> Lost = Job.losses();
  ASSERT_EQ(Lost.size(), 2U);
  EXPECT_EQ(Lost[0].From.Site, 2U);
  EXPECT_EQ(Lost[1].From.Site, 3U);
}

TEST(Ledger, CountsExactlyWhicheverSideOverflows) {
  std::mt19937 Random(1);
  for (int Trial = 0; Trial < 300; ++Trial) {
    TwoRanks Job{Ledger(Random() % 60), Ledger(Random() % 60)};
    std::vector<Envelope> Received;
    int64_t Expected = 0;
    unsigned LostPerThousand = Trial % 3 * 10;
    for (int Index = 0; Index < 200; ++Index) {
      Envelope From{1 + Random() % 3, 0, int(Random() % 25)};
      Job.send(From.Communicator, From.Tag, 1 + Random() % 3, false);
      if (Random() % 1000 < LostPerThousand)
        ++Expected;
      else
        Received.push_back(From);
    }
    std::shuffle(Received.begin(), Received.end(), Random);
    for (const Envelope &From : Received)
      Job.Receiver.receive(From);
    int64_t Found = 0;
    for (const Loss &Each : Job.losses())
      Found += Each.Count;
    ASSERT_EQ(Found, Expected) << "trial " << Trial;
  }
}

TEST(FlatMap, AgreesWithTheStandardMap) {
  std::mt19937 Random(2);
  FlatMap<uint64_t, int> Flat;
  std::map<uint64_t, int> Standard;
  for (int Step = 0; Step < 20'000; ++Step) {
    uint64_t Key = Random() % 300 * 4096;
    const int *Found = Flat.find(Key);
    ASSERT_EQ(Found ? *Found : 0, Standard.contains(Key) ? Standard[Key] : 0);
    if (Random() % 2) {
      ++Flat[Key];
      ++Standard[Key];
    } else {
      Flat.erase(Key);
      Standard.erase(Key);
    }
    ASSERT_EQ(Flat.size(), Standard.size());
  }
}

TEST(LiveTable, AReleaseEndsTheCreationInItsVariable) {
  LiveTable<int> Table;
  for (uint64_t Index = 0; Index < 1000; ++Index)
    Table.add(42, 8000 + Index * 8, Index < 500 ? 1 : 2, Index, 0);
  for (uint64_t Index = 0; Index < 500; ++Index)
    ASSERT_EQ(Table.remove(42, 8000 + Index * 8)->Site, 1U);
  uint64_t Left = 0, Records = 0;
  Table.forEach([&](const auto &Made) {
    EXPECT_EQ(Made.Site, 2U);
    EXPECT_EQ(Made.Rival, 0U);
    Left += Made.Count;
    ++Records;
  });
  EXPECT_EQ(Left, 500U);
  EXPECT_EQ(Records, 1U);
}

TEST(LiveTable, AReleaseThroughACopyEndsTheLatestAndSaysSo) {
  LiveTable<int> Table;
  Table.add(42, 100, 1, 1, 0);
  Table.add(42, 200, 2, 2, 0);
  EXPECT_EQ(Table.remove(42, 300)->Site, 2U);
  EXPECT_EQ(Table.find(42)->Rival, 2U);
  EXPECT_FALSE(Table.remove(43, 100));
}

} // namespace
} // namespace mpilint::runtime
