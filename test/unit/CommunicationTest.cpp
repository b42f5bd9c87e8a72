#include "checkers/model/Communication.h"
#include "checkers/ranks/Topology.h"

#include <gtest/gtest.h>

using namespace mpilint::model;
namespace ranks = mpilint::ranks;

namespace {

// The table finds operands by name, so a renamed parameter would go unnoticed.
TEST(Communication, EveryMeaningHasCallsWithItsOperands) {
  using enum Operand;
  const std::map<Meaning, std::vector<Operand>> Needs = {
      {Meaning::Exposes, {Exposed}},
      {Meaning::AddressOf, {Exposed, Address}},
      {Meaning::Distance, {Address, BaseAddress}},
      {Meaning::RemoteSize, {Communicator, Size}},
      {Meaning::Bridge,
       {Communicator, Leader, PeerCommunicator, RemoteLeader, NewCommunicator}},
      {Meaning::ComposeType, {OldType}},
      {Meaning::ComposeTypeInBytes, {Length}},
      {Meaning::CopyType, {OldType}},
      {Meaning::SelectFromArray, {OldType}},
      {Meaning::Transfer, {Communicator, SendBuffer, SendCount, SendType}},
      {Meaning::Probe, {Communicator, Source, ReceiveTag, Status}},
      {Meaning::Claim, {Communicator, Source, ReceiveTag, Message}},
      {Meaning::ReceiveClaimed, {ReceiveBuffer, ReceiveType, Message}},
      {Meaning::Start, {Requests}},
      {Meaning::Cancel, {Requests}},
      {Meaning::CompleteAll, {Requests, Status}},
      {Meaning::CompleteAny, {Requests, Count, Index, Status}},
      {Meaning::CountOfStatus, {Status, ReceiveType, Count}},
      {Meaning::Rank, {Communicator, Rank}},
      {Meaning::Size, {Communicator, Size}},
      {Meaning::Duplicate, {Communicator, NewCommunicator}},
      {Meaning::Split, {Communicator, Color, Key, NewCommunicator}},
      {Meaning::Subset, {Communicator, Group, NewCommunicator}},
      {Meaning::Connect, {NewCommunicator}},
      {Meaning::GroupOf, {Communicator, NewGroup}},
      {Meaning::Include, {Group, Count, Ranks, NewGroup}},
      {Meaning::Exclude, {Group, Count, Ranks, NewGroup}},
      {Meaning::FactorSize, {Size, Dimensions, Extents}},
      {Meaning::CreateGrid, {Communicator, Dimensions, Extents, Periods}},
      {Meaning::SubGrid, {Communicator, Extents, NewCommunicator}},
      {Meaning::Shift, {Direction, Displacement, Before, After}},
      {Meaning::CoordinatesOf, {Rank, Coordinates}},
      {Meaning::RankAt, {Rank, Coordinates}},
      {Meaning::DescribeGrid, {Extents, Periods, Coordinates}},
      {Meaning::Broadcast, {SendBuffer, ReceiveBuffer, Root}},
      {Meaning::Reduce, {SendBuffer, ReceiveBuffer, Reduction}},
      {Meaning::Gather, {SendCount, ReceiveBuffer, ReceiveCount}},
      {Meaning::Scatter, {SendCount, ReceiveBuffer, ReceiveCount, Root}},
      {Meaning::AllToAll, {SendCount, ReceiveBuffer, ReceiveCount}},
  };
  std::set<Meaning> Used;
  for (const Call &Each : allCalls()) {
    const Communication &Means = communicationOf(Each);
    if (Means.Does == Meaning::Other)
      continue;
    Used.insert(Means.Does);
    for (Operand Needed : Needs.at(Means.Does))
      EXPECT_TRUE(Means.has(Needed)) << Each.Name << " " << int(Needed);
  }
  EXPECT_EQ(Used.size(), Needs.size());
}

TEST(Communication, KnowsTheModesOfSends) {
  auto Of = [](const char *Name) { return communicationOf(*findCall(Name)); };
  EXPECT_TRUE(Of("PMPI_Issend_c").Synchronous);
  EXPECT_FALSE(Of("MPI_Isend").Synchronous);
  EXPECT_TRUE(Of("MPI_Psend_init").Partitioned);
  EXPECT_TRUE(Of("MPI_Rsend_init").Persistent);
  EXPECT_FALSE(Of("MPI_Isend").has(Operand::Requests));
  EXPECT_EQ(Of("MPI_Comm_create_group").Does, Meaning::Subset);
}

TEST(Topology, FactorsASizeEvenly) {
  auto Factors = [](int64_t Size, ranks::Numbers Extents) {
    return ranks::factorize(Size, Extents) ? Extents : ranks::Numbers();
  };
  EXPECT_EQ(Factors(6, {0, 0}), (ranks::Numbers{3, 2}));
  EXPECT_EQ(Factors(7, {0, 0}), (ranks::Numbers{7, 1}));
  EXPECT_EQ(Factors(12, {0, 3, 0}), (ranks::Numbers{2, 3, 2}));
  EXPECT_EQ(Factors(7, {0, 3}), ranks::Numbers());
}

} // namespace
