#include "checkers/model/Hints.h"

#include <gtest/gtest.h>
#include <random>

using namespace mpilint::model;

namespace {

HintContext givenTo(InfoUse Use, std::string_view Library = "") {
  return {{Use}, readersOf(Library), {}};
}

const HintContext File = givenTo(InfoUse::File);
const HintContext Window = givenTo(InfoUse::Window);
const HintContext Communicator = givenTo(InfoUse::Communicator);

TEST(Hints, EveryListedKeyIsReadWithItsOwnWords) {
  for (const InfoKey &Key : allInfoKeys()) {
    SCOPED_TRACE(Key.Name);
    HintContext Context = givenTo(Key.Consumer);
    EXPECT_EQ(judgeKey(Key.Name, Context).Status,
              Key.Value == ValueKind::OutputOnly ? KeyStatus::OutputOnly
                                                 : KeyStatus::Read);
    for (std::string_view Word : Key.Words)
      EXPECT_EQ(judgeValue(Key.Name, Word, Context), std::nullopt);
  }
  for (const FormerKey &Former : formerKeys()) {
    EXPECT_TRUE(findInfoKey(Former.Name).empty());
    EXPECT_FALSE(findInfoKey(Former.Current).empty());
  }
}

TEST(Hints, SuggestsTheKeyThatWasMeant) {
  for (auto [Written, Meant] : {
           std::pair{"striping_facter", "striping_factor"},
           {"CB_NODES", "cb_nodes"},
           {" cb_nodes ", "cb_nodes"},
           {"cb buffer-size", "cb_buffer_size"},
           {"cb_ndoes", "cb_nodes"},
           {"cb_write", "romio_cb_write"},
           {"romio_cb_wirte", "romio_cb_write"},
           {"stripe_count", "striping_factor"},
           {"mpi_thread_support_level", "thread_level"},
           {"go_faster", ""},
       }) {
    KeyJudgement Verdict = judgeKey(Written, File);
    EXPECT_EQ(Verdict.Status, KeyStatus::Unknown) << Written;
    EXPECT_EQ(Verdict.Suggestion, Meant) << Written;
  }
}

TEST(Hints, NoticesAnyOneLetterSlip) {
  std::mt19937 Random(6);
  for (const InfoKey &Key : allInfoKeys()) {
    if (Key.Value == ValueKind::OutputOnly)
      continue;
    std::string Slip(Key.Name);
    Slip.insert(Random() % (Slip.size() + 1), "q");
    KeyJudgement Verdict = judgeKey(Slip, givenTo(Key.Consumer));
    EXPECT_EQ(Verdict.Status, KeyStatus::Unknown) << Slip;
    EXPECT_EQ(Verdict.Suggestion, Key.Name) << Slip;
  }
}

TEST(Hints, OtherLibrariesCountUnlessOneIsNamed) {
  auto StatusOf = [](const char *Key, InfoUse Use, const char *Library) {
    return judgeKey(Key, givenTo(Use, Library)).Status;
  };
  const char *OpenMpiKey = "ompi_comm_coll_preference";
  EXPECT_EQ(StatusOf(OpenMpiKey, InfoUse::Communicator, ""), KeyStatus::Read);
  EXPECT_EQ(StatusOf(OpenMpiKey, InfoUse::Communicator, "openmpi"),
            KeyStatus::Read);
  EXPECT_EQ(StatusOf(OpenMpiKey, InfoUse::Communicator, "mpich"),
            KeyStatus::OtherLibrary);
  EXPECT_EQ(StatusOf("IBM_largeblock_io", InfoUse::File, ""),
            KeyStatus::VendorsOwn);
  EXPECT_EQ(StatusOf("IBM_largeblock_io", InfoUse::File, "mpich"),
            KeyStatus::OtherLibrary);
  EXPECT_EQ(StatusOf("no_locks", InfoUse::File, ""), KeyStatus::WrongConsumer);
  EXPECT_EQ(StatusOf("mpi_assert_no_any_tag", InfoUse::SplitType, ""),
            KeyStatus::Read);
}

TEST(Hints, UsersAddKeys) {
  const std::string Keys[] = {"site_*", "tape_pool"};
  HintContext Context = {{InfoUse::File}, reader::Anyone, Keys};
  EXPECT_EQ(judgeKey("site_cache", Context).Status, KeyStatus::Read);
  EXPECT_EQ(judgeKey("tape_pool", Context).Status, KeyStatus::Read);
  EXPECT_EQ(judgeKey("tape_pol", Context).Suggestion, "tape_pool");
}

TEST(Hints, SaysWhatLibrariesDoWithABadValue) {
  EXPECT_EQ(judgeValue("cb_buffer_size", "4M", File),
            "info key 'cb_buffer_size' takes an integer, not '4M'; ROMIO and "
            "OMPIO read it as 4");
  EXPECT_EQ(judgeValue("mpi_assert_no_any_tag", "yes", Communicator),
            "info key 'mpi_assert_no_any_tag' takes 'true' or 'false', not "
            "'yes'; MPICH reads it as false; Open MPI reads it as true");
  EXPECT_EQ(judgeValue("no_locks", "1", givenTo(InfoUse::Window, "mpich")),
            "info key 'no_locks' takes 'true' or 'false', not '1'; MPICH "
            "ignores it");
  EXPECT_TRUE(judgeValue("romio_cb_read", "true", File));
  EXPECT_TRUE(judgeValue("romio_cb_read", "Enable", File));
  EXPECT_TRUE(judgeValue("accumulate_ordering", "rar,wat", Window));
  EXPECT_TRUE(judgeValue("mpi_minimum_memory_alignment", "48", Window));
  EXPECT_TRUE(judgeValue("chunked", "4x4", File));
}

TEST(Hints, AcceptsWhatWorks) {
  EXPECT_FALSE(judgeValue("cb_buffer_size", " 4096 ", File));
  EXPECT_FALSE(judgeValue("striping_factor", "-1", File));
  EXPECT_FALSE(judgeValue("romio_cb_read", "ENABLE", File));
  EXPECT_FALSE(judgeValue("romio_no_indep_rw", "TRUE", File));
  EXPECT_FALSE(judgeValue("strict_finalize", "1", givenTo(InfoUse::Session)));
  EXPECT_FALSE(judgeValue("perf_preference", "latency", Window));
  EXPECT_FALSE(judgeValue("blocking_fence", "1", Window));
  EXPECT_FALSE(judgeValue("access_style", "read_once, random", File));
  EXPECT_FALSE(judgeValue("nc_burst_buf", "Enable", File));
  EXPECT_FALSE(judgeValue("timeout", "5s", HintContext()));
}

TEST(Hints, LengthLimitsAreEachLibrarys) {
  auto Text = [](size_t Length) { return std::string(Length, 'k'); };
  EXPECT_FALSE(judgeKeyLength(Text(35), readersOf("openmpi")));
  EXPECT_TRUE(judgeKeyLength(Text(36), readersOf("openmpi")));
  EXPECT_FALSE(judgeKeyLength(Text(255), readersOf("mpich")));
  EXPECT_TRUE(judgeKeyLength(Text(256), reader::Anyone));
  EXPECT_FALSE(judgeValueLength("k", Text(255), readersOf("openmpi")));
  EXPECT_TRUE(judgeValueLength("k", Text(256), readersOf("openmpi")));
  EXPECT_FALSE(judgeValueLength("k", Text(1024), reader::Anyone));
  EXPECT_TRUE(judgeValueLength("k", Text(1025), readersOf("mpich")));
}

TEST(Hints, QuotesAnyBytesOnOneShortLine) {
  EXPECT_EQ(quoteHint("a\n\xe9"), "'a\\x0a\\xe9'");
  EXPECT_LT(quoteHint(std::string(5000, 'k')).size(), 80U);
}

} // namespace
