#include "checkers/config/SummaryStore.h"
#include "checkers/config/Listings.h"

#include "llvm/Support/FileSystem.h"

#include <fstream>
#include <gtest/gtest.h>

using namespace mpilint;
using facts::Symbol;

namespace {

/// user.c calls outer, which calls inner. Each is in a file of its own.
class SummaryStore : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("mpilint", Folder));
    add("user", "outer");
    add("outer", "inner");
    add("inner", "");
    add("apart", "");
  }

  void TearDown() override { llvm::sys::fs::remove_directories(Folder); }

  std::string pathOf(const std::string &Name) {
    return Folder.str().str() + "/" + Name + ".c";
  }

  void add(const std::string &Name, const std::string &Callee) {
    std::ofstream(pathOf(Name)) << Name;
    Inputs.push_back({{pathOf(Name), config::hashContents(Name)}});
    facts::Function Defined{.Id = Symbol(Name), .Exported = true};
    Units.push_back({.File = Symbol(pathOf(Name))});
    if (!Callee.empty()) {
      Defined.Expressions.push_back(
          {.Kind = facts::ExprKind::Function, .Name = Symbol(Callee)});
      Units.back().Declarations.push_back({.Id = Symbol(Callee)});
    }
    Units.back().Functions.push_back(Defined);
    Plans.emplace_back().Callees.add(Symbol(Name), {.Collective = true});
  }

  std::string store() {
    config::Search Nowhere{.Hash = config::Listings().hashOf({}, {})};
    return config::encodeSummaries(Units, Plans, Inputs,
                                   std::vector(Units.size(), Nowhere));
  }

  bool knowsOuter(const std::string &Store) {
    link::Summaries Fresh = config::decodeSummaries(Store, Units.front());
    const link::CallEffects *Effects = Fresh.effectsOf(Symbol("outer"));
    return Effects && Effects->Collective;
  }

  llvm::SmallString<128> Folder;
  std::vector<facts::Unit> Units;
  std::vector<ownership::UnitPlan> Plans;
  std::vector<std::vector<config::Input>> Inputs;
};

TEST_F(SummaryStore, OutlivesEditsToOtherFiles) {
  std::ofstream(pathOf("user")) << "edited";
  std::ofstream(pathOf("apart")) << "edited";
  EXPECT_TRUE(knowsOuter(store()));
}

TEST_F(SummaryStore, GoesStaleWithACalleesFile) {
  std::ofstream(pathOf("inner")) << "edited";
  EXPECT_FALSE(knowsOuter(store()));
}

TEST_F(SummaryStore, LeavesOutANameWithTwoDefinitions) {
  add("outer", "");
  EXPECT_FALSE(knowsOuter(store()));
}

TEST_F(SummaryStore, IsNotForAnotherProjectsFile) {
  Units.front().File = Symbol(pathOf("stranger"));
  EXPECT_FALSE(knowsOuter(store()));
}

TEST_F(SummaryStore, IsIgnoredIfAnyByteIsDamaged) {
  std::string Whole = store();
  for (size_t At = 0; At < Whole.size(); ++At) {
    std::string Damaged = Whole;
    Damaged[At] ^= 1;
    EXPECT_FALSE(knowsOuter(Damaged)) << At;
  }
}

} // namespace
