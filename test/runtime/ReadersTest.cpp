#include "runtime/census/Options.h"
#include "runtime/census/SettingRules.h"
#include "runtime/census/Suppressions.h"

#include <csignal>
#include <gtest/gtest.h>

namespace mpilint::runtime {
namespace {

TEST(Options, ReadsEachForm) {
  std::string Problem;
  auto Read = parseOptions(" exit-code=1:exit_code=3 output=\"a: b.json\" "
                           "dump-signal=SIGUSR2 rules=mpilint-handle-leak",
                           Problem);
  ASSERT_TRUE(Read) << Problem;
  EXPECT_EQ(Read->ExitCode, 3);
  EXPECT_EQ(Read->Output, "a: b.json");
  EXPECT_TRUE(Read->Json);
  EXPECT_EQ(Read->DumpSignal, SIGUSR2);
  EXPECT_TRUE(Read->enabled(Rule::HandleLeak));
  EXPECT_FALSE(Read->enabled(Rule::UnmatchedSend));

  Read = parseOptions("rules=-handle-leak format=text output=r.json", Problem);
  EXPECT_FALSE(Read->enabled(Rule::HandleLeak));
  EXPECT_TRUE(Read->enabled(Rule::UnmatchedSend));
  EXPECT_FALSE(Read->Json);
}

TEST(Options, NamesWhatIsWrong) {
  for (auto [Text, Cause] : {std::pair("exit-code=256", "'256'"),
                             {"exit-code=-1", "'-1'"},
                             {"frames=", "'frames'"},
                             {"rules=use-after-free", "at run time"},
                             {"dump-signal=KILL", "'KILL'"},
                             {"output='a", "quote"},
                             {"verbose", "unknown option 'verbose'"}}) {
    std::string Problem;
    EXPECT_FALSE(parseOptions(Text, Problem)) << Text;
    EXPECT_NE(Problem.find(Cause), std::string::npos) << Problem;
  }
}

TEST(Suppressions, ReadsAFileAsEditorsSaveIt) {
  std::string Problem;
  auto Read = parseSuppressions(
      "\xEF\xBB\xBF# caf\xE9\r\nversion: 1\r\n\r\n\thandle-leak: ns::make",
      Problem);
  ASSERT_TRUE(Read) << Problem;
  ASSERT_EQ(Read->size(), 1U);
  EXPECT_EQ(Read->front().Pattern, "ns::make");
  EXPECT_EQ(Read->front().Line, 4U);
}

TEST(Suppressions, NamesWhatIsWrong) {
  using namespace std::string_literals;
  for (const auto &[Text, Cause] :
       {std::pair(""s, "1: the file must start"),
        {"handle-leak:f", "1: the file must start"},
        {"version: 1\nleak:f", "2: 'leak' is not a rule"},
        {"version: 1\n\nhandle-leak", "3: expected"},
        {"\xFF\xFEv\0"s, "1: the file holds zero bytes"},
        {std::string(2 << 20, '#'), "1: the file is larger"}}) {
    std::string Problem;
    EXPECT_FALSE(parseSuppressions(Text, Problem));
    EXPECT_TRUE(Problem.starts_with(Cause)) << Problem;
  }
}

TEST(Suppressions, MatchWholeNamesInAnyFrame) {
  Finding Leak = makeFinding(Rule::HandleLeak, "keyval",
                             {{"/usr/lib/libgrid.so.3", 16, "gridCreate"},
                              {"/bin/app", 32, "main", "/src/io/halo.c", 12}},
                             {"leak"}, 0);
  for (const char *Pattern : {"keyval", "libgrid*", "grid*", "main", "halo.c",
                              "io/halo.c:12", "/src/*"})
    EXPECT_TRUE((Suppression{Rule::HandleLeak, Pattern}.matches(Leak)))
        << Pattern;
  for (const char *Pattern : {"grid", "alo.c", "halo.c:1", "datatype"})
    EXPECT_FALSE((Suppression{Rule::HandleLeak, Pattern}.matches(Leak)))
        << Pattern;
  EXPECT_FALSE((Suppression{Rule::UnmatchedSend, "*"}.matches(Leak)));
}

TEST(Settings, OnlyNearMissesAndBadChoicesAreWrong) {
  const std::vector<Variable> Known = {
      {"pml"},
      {"btl_vader_eager_limit"},
      {"coll_sm_priority"},
      {"io_romio321_priority"},
      {"coll_tuned_bcast_algorithm", {{"ignore", 0}, {"chain", 2}}},
      {"mpi_param_check", {{"false", 0}, {"true", 1}}},
      {"BCAST", {}, "Selectsauto - Defaultbinomial   - Tree"}};
  auto IsWrong = [&](const char *Name, const char *Value) {
    return judgeSetting({"", Name, Value}, Known).has_value();
  };
  EXPECT_TRUE(IsWrong("btl_vadr_eager_limit", "1"));
  EXPECT_TRUE(IsWrong("BTL_vader_eager_limit", "1"));
  for (const char *Name :
       {"plm", "coll_ml_priority", "io_romio341_priority", "site"})
    EXPECT_FALSE(IsWrong(Name, "1")) << Name;
  for (const char *Value : {"chain", "2", ""})
    EXPECT_FALSE(IsWrong("coll_tuned_bcast_algorithm", Value)) << Value;
  for (const char *Value : {"chian", "7"})
    EXPECT_TRUE(IsWrong("coll_tuned_bcast_algorithm", Value)) << Value;
  EXPECT_FALSE(IsWrong("mpi_param_check", "yes"));
  EXPECT_TRUE(IsWrong("mpi_param_check", "maybe"));
  EXPECT_FALSE(IsWrong("BCAST", "binomial"));
  EXPECT_TRUE(IsWrong("BCAST", "binomia"));
}

} // namespace
} // namespace mpilint::runtime
