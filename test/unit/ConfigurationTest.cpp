#include "checkers/config/Configuration.h"
#include "checkers/config/Flags.h"
#include "checkers/config/MpiWrapper.h"
#include "checkers/config/OptionTable.h"

#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

using namespace mpilint;
using namespace mpilint::config;

namespace {

Configuration with(llvm::StringRef Name, llvm::StringRef Value) {
  Configuration Settings;
  EXPECT_EQ(toString(setOption(Settings, Name, Value, "/top/project")), "");
  return Settings;
}

std::string errorOf(llvm::StringRef Name, llvm::StringRef Value) {
  Configuration Settings;
  return toString(setOption(Settings, Name, Value, "/"));
}

std::string kept(llvm::StringRef Flags) {
  auto Words = llvm::split(Flags, ' ');
  return llvm::join(
      sortFlags(std::vector<std::string>(Words.begin(), Words.end())).Kept,
      " ");
}

TEST(Options, EffectsNameAParameterTheResultOrNeither) {
  auto Effects = with("mpilint.Creates", "ns::make; ns::T::dup:2\n get:result")
                     .Analysis.Effects;
  ASSERT_EQ(Effects.size(), 3U);
  EXPECT_EQ(Effects[0].Function, "ns::make");
  EXPECT_EQ(Effects[0].Parameter, std::nullopt);
  EXPECT_EQ(Effects[1].Function, "ns::T::dup");
  EXPECT_EQ(Effects[1].Parameter, 2U);
  EXPECT_EQ(Effects[2].Parameter, 0U);
}

TEST(Options, PairsAreSplitAtTheSlash) {
  auto Pairs =
      with("mpilint-handle-leak.Pairs", "a_*_open / a_*_close").Analysis.Pairs;
  ASSERT_EQ(Pairs.size(), 1U);
  EXPECT_EQ(Pairs[0].Open, "a_*_open");
  EXPECT_EQ(Pairs[0].Close, "a_*_close");
}

TEST(Options, BadValuesAreRefused) {
  EXPECT_NE(errorOf("mpilint.Creates", "f:0"), "");
  EXPECT_NE(errorOf("mpilint.Creates", "f:first"), "");
  EXPECT_NE(errorOf("mpilint.ExcludePaths", "[a"), "");
  EXPECT_NE(errorOf("mpilint-handle-leak.Pairs", "open"), "");
  EXPECT_NE(errorOf("mpilint-handle-leak.Pairs", "open/close_*"), "");
  EXPECT_NE(errorOf("mpilint-handle-leak.IgnoreOnceOnly", "ture"), "");
  EXPECT_EQ(errorOf("mpilint.TargetLibrary", "OpenMPI"),
            "mpilint.TargetLibrary: unknown library 'OpenMPI'; did you mean "
            "'openmpi'?");
  EXPECT_EQ(errorOf("mpilint-unread-info-key.InfoKeys", "k"),
            "unknown option 'mpilint-unread-info-key.InfoKeys'; did you mean "
            "'mpilint.InfoKeys'?");
}

TEST(Options, ExclusionsMatchWholeNamesFromTheirFolder) {
  Configuration Settings =
      with("mpilint.ExcludePaths", "./vendor/; *.gen.c; ../other; /opt/x");
  for (const char *Path :
       {"/top/project/vendor/a/b.c", "/top/project/a/b.gen.c", "/top/other/a.c",
        "/opt/x/a.h"})
    EXPECT_TRUE(Settings.excludes(Path)) << Path;
  for (const char *Path :
       {"/top/project/vendors/a.c", "/top/project/a/vendor/b.c",
        "/top/project2/vendor/a.c", "/top/b.gen.c"})
    EXPECT_FALSE(Settings.excludes(Path)) << Path;
}

TEST(Flags, KeepWhatBearsOnMeaning) {
  for (const char *Flags :
       {"-I inc -isystem sys -iquote q -include config.h", "-D A=1 -U B",
        "-std=gnu11 -O2 -pthread -fopenmp -funsigned-char -march=native",
        "--sysroot=/cross -nostdinc", "-Wall -Wp,-DA"})
    EXPECT_EQ(kept(Flags), Flags);
}

TEST(Flags, DropWhatOnlyGccKnowsOrWritesFiles) {
  EXPECT_EQ(
      kept("-Werror -Werror=vla -pedantic-errors -fno-var-tracking -flto=4 "
           "-fplugin=a.so -specs=b -MD -MF a.d -MJ a.json -Wp,-MD,a.d "
           "-save-temps -o a.o -c a.c -Xclang -include-pch -Xclang a.pch"),
      "");
}

TEST(Wrappers, AreKnownByName) {
  for (const char *Name :
       {"mpicc", "/opt/bin/mpicxx.mpich", "mpic++", "mpiicx"})
    EXPECT_TRUE(isMpiWrapper(Name)) << Name;
  for (const char *Name : {"gcc", "mpif90", "mpiexec", "/mpicc/cc", "mpiccfg"})
    EXPECT_FALSE(isMpiWrapper(Name)) << Name;
}

} // namespace
