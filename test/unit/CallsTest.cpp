#include "checkers/model/InfoKeys.h"

#include <gtest/gtest.h>

using namespace mpilint::model;

namespace {

const Parameter &parameter(std::string_view Function, std::string_view Name) {
  const Call *Found = findCall(Function);
  return Found->Parameters.at(Found->find(Name).value());
}

TEST(Calls, KnowsEverySpelling) {
  const Call *Send = findCall("MPI_Send");
  ASSERT_NE(Send, nullptr);
  EXPECT_EQ(findCall("PMPI_Send"), Send);
  EXPECT_EQ(findCall("PMPI_Send_c"), Send);
  EXPECT_EQ(findCall("MPI_Type_get_contents_c")->Parameters.size(), 9U);
  for (const char *Other : {"", "MPI_", "MPI_Sen", "my_MPI_Send", "MPI_c"})
    EXPECT_EQ(findCall(Other), nullptr) << Other;
}

TEST(Calls, TakesOwnershipFromTheStandard) {
  EXPECT_EQ(parameter("MPI_Comm_dup", "newcomm").Use, Role::Creates);
  EXPECT_EQ(parameter("MPI_Comm_get_parent", "parent").Use, Role::Lends);
  EXPECT_EQ(parameter("MPI_Type_match_size", "datatype").Use, Role::Lends);
  EXPECT_EQ(parameter("MPI_File_get_info", "info_used").Use, Role::Creates);
  EXPECT_EQ(parameter("MPI_Comm_c2f", "comm").Use, Role::Escapes);
  EXPECT_EQ(parameter("MPI_Mrecv", "message").Use, Role::Releases);
  EXPECT_TRUE(parameter("MPI_Comm_split", "newcomm").MayBeNull);
  EXPECT_FALSE(parameter("MPI_Comm_dup", "newcomm").MayBeNull);
  EXPECT_TRUE(parameter("MPI_File_get_view", "etype").MayBePredefined);
  EXPECT_TRUE(parameter("MPI_Bcast_init", "request").Persistent);
  EXPECT_TRUE(parameter("MPI_Put", "target_datatype").NeedsCommit);
  EXPECT_FALSE(parameter("MPI_Type_vector", "oldtype").NeedsCommit);
}

TEST(Calls, AllThatIsCreatedCanBeReleased) {
  for (const Call &Each : allCalls())
    for (const Parameter &Formal : Each.Parameters) {
      if (Formal.Use != Role::Creates)
        continue;
      EXPECT_TRUE(Formal.Indirect) << Each.Name;
      std::string_view Name = Each.ReleasedBy.empty()
                                  ? traitsOf(*Formal.Kind).ReleaseCall
                                  : Each.ReleasedBy;
      if (Name.empty())
        continue;
      ASSERT_NE(findCall(Name), nullptr) << Name;
      const Parameter &Released = findCall(Name)->Parameters.at(0);
      EXPECT_EQ(Released.Use, Role::Releases) << Name;
      EXPECT_EQ(Released.Kind, Formal.Kind) << Each.Name;
    }
}

TEST(Calls, RolesComeTogether) {
  for (const Call &Each : allCalls()) {
    SCOPED_TRACE(Each.Name);
    EXPECT_EQ(findCall(Each.Name), &Each);
    EXPECT_EQ(Each.find(Role::Destination).has_value(),
              Each.find(Role::SendTag).has_value());
    EXPECT_EQ(Each.find(Role::Source).has_value(),
              Each.find(Role::ReceiveTag).has_value());
    for (const Parameter &Formal : Each.Parameters)
      EXPECT_EQ(Formal.Info != InfoUse::None,
                Formal.Kind == HandleKind::Info && Formal.Use == Role::Borrows);
  }
}

TEST(Handles, TraitsMatchTheirKindAndConstant) {
  for (const HandleTraits &Traits : handleKinds()) {
    EXPECT_EQ(&traitsOf(Traits.Kind), &Traits);
    EXPECT_EQ(kindOfId(Traits.Id), Traits.Kind);
    if (Traits.NullConstant.empty())
      continue;
    const Constant *Null = findConstant(Traits.NullConstant);
    ASSERT_NE(Null, nullptr);
    EXPECT_EQ(Null->Class, ConstantClass::NullHandle);
    EXPECT_EQ(Null->Kind, Traits.Kind);
  }
  EXPECT_EQ(kindOfType(""), std::nullopt);
}

} // namespace
