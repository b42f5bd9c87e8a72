#include "checkers/model/Communication.h"

#include "checkers/model/Datatypes.h"
#include "checkers/model/Text.h"

#include <algorithm>

namespace mpilint::model {
namespace {

/// Any other call with a peer among its parameters is a Transfer.
constexpr Row<Meaning> Meanings[] = {
    {Meaning::Exposes, "MPI_Win_create MPI_Win_attach"},
    {Meaning::AddressOf, "MPI_Get_address MPI_Address"},
    {Meaning::Distance, "MPI_Aint_diff"},
    {Meaning::Probe, "MPI_Probe MPI_Iprobe"},
    {Meaning::Claim, "MPI_Mprobe MPI_Improbe"},
    {Meaning::ReceiveClaimed, "MPI_Mrecv MPI_Imrecv"},
    {Meaning::Start, "MPI_Start MPI_Startall"},
    {Meaning::Cancel, "MPI_Cancel"},
    {Meaning::CompleteAll, "MPI_Wait MPI_Waitall MPI_Test MPI_Testall"},
    {Meaning::CompleteAny, "MPI_Waitany MPI_Testany"},
    {Meaning::CountOfStatus, "MPI_Get_count"},
    {Meaning::Rank, "MPI_Comm_rank"},
    {Meaning::Size, "MPI_Comm_size"},
    {Meaning::RemoteSize, "MPI_Comm_remote_size"},
    {Meaning::Duplicate, "MPI_Comm_dup MPI_Comm_dup_with_info MPI_Comm_idup "
                         "MPI_Comm_idup_with_info MPI_Dist_graph_create "
                         "MPI_Dist_graph_create_adjacent"},
    {Meaning::Split, "MPI_Comm_split"},
    {Meaning::Subset, "MPI_Comm_create MPI_Comm_create_group"},
    {Meaning::Bridge, "MPI_Intercomm_create"},
    {Meaning::Connect,
     "MPI_Comm_spawn MPI_Comm_spawn_multiple MPI_Comm_get_parent "
     "MPI_Comm_accept MPI_Comm_connect MPI_Comm_join "
     "MPI_Intercomm_create_from_groups MPI_Comm_create_from_group"},
    {Meaning::GroupOf, "MPI_Comm_group"},
    {Meaning::Include, "MPI_Group_incl"},
    {Meaning::Exclude, "MPI_Group_excl"},
    {Meaning::FactorSize, "MPI_Dims_create"},
    {Meaning::CreateGrid, "MPI_Cart_create"},
    {Meaning::SubGrid, "MPI_Cart_sub"},
    {Meaning::Shift, "MPI_Cart_shift"},
    {Meaning::CoordinatesOf, "MPI_Cart_coords"},
    {Meaning::RankAt, "MPI_Cart_rank"},
    {Meaning::DescribeGrid, "MPI_Cart_get"},
    {Meaning::ComposeType, "MPI_Type_contiguous MPI_Type_vector "
                           "MPI_Type_indexed MPI_Type_create_indexed_block"},
    {Meaning::ComposeTypeInBytes,
     "MPI_Type_create_hvector MPI_Type_create_hindexed MPI_Type_create_struct "
     "MPI_Type_create_hindexed_block MPI_Type_hvector MPI_Type_hindexed "
     "MPI_Type_struct"},
    {Meaning::CopyType, "MPI_Type_dup MPI_Type_create_resized"},
    {Meaning::SelectFromArray,
     "MPI_Type_create_subarray MPI_Type_create_darray"},
    {Meaning::Broadcast, "MPI_Bcast"},
    {Meaning::Reduce, "MPI_Reduce MPI_Allreduce"},
    {Meaning::Gather, "MPI_Gather MPI_Allgather"},
    {Meaning::Scatter, "MPI_Scatter"},
    {Meaning::AllToAll, "MPI_Alltoall"},
};

constexpr std::string_view SynchronousSends =
    "MPI_Ssend MPI_Issend MPI_Ssend_init";

constexpr std::string_view BufferedSends =
    "MPI_Bsend MPI_Ibsend MPI_Bsend_init";

/// Collective, but not over the communicator given, or with no need to wait.
constexpr std::string_view LooseCollectives =
    "MPI_Comm_create_group MPI_Comm_free MPI_Comm_create_from_group "
    "MPI_Intercomm_create_from_groups";

/// The standard's names for each operand. The first that a call has counts.
constexpr Row<Operand> OperandNames[] = {
    {Operand::Communicator, "comm comm_old local_comm intercomm"},
    {Operand::SendBuffer, "sendbuf buf buffer"},
    {Operand::SendCount, "sendcount count"},
    {Operand::SendType, "sendtype datatype"},
    {Operand::ReceiveBuffer, "recvbuf buf buffer"},
    {Operand::ReceiveCount, "recvcount count"},
    {Operand::ReceiveType, "recvtype datatype"},
    {Operand::Requests, "request array_of_requests"},
    {Operand::Message, "message"},
    {Operand::Status, "status array_of_statuses"},
    {Operand::Flag, "flag"},
    {Operand::Index, "index"},
    {Operand::Count, "count incount n"},
    {Operand::Rank, "rank"},
    {Operand::Size, "size nnodes"},
    {Operand::Root, "root"},
    {Operand::Leader, "local_leader"},
    {Operand::Reduction, "op"},
    {Operand::Color, "color"},
    {Operand::Key, "key"},
    {Operand::Group, "group"},
    {Operand::Ranks, "ranks"},
    {Operand::Dimensions, "ndims"},
    {Operand::Extents, "dims remain_dims"},
    {Operand::Periods, "periods"},
    {Operand::Coordinates, "coords"},
    {Operand::Direction, "direction"},
    {Operand::Displacement, "disp"},
    {Operand::Before, "rank_source"},
    {Operand::After, "rank_dest"},
    {Operand::ArgumentCount, "argc"},
    {Operand::Arguments, "argv"},
    {Operand::Exposed, "base location"},
    {Operand::Keyval, "win_keyval comm_keyval type_keyval keyval"},
    {Operand::Attribute, "attribute_val"},
    {Operand::Window, "win"},
    {Operand::File, "fh"},
    {Operand::Target, "target_rank"},
    {Operand::TargetCount, "target_count"},
    {Operand::TargetType, "target_datatype"},
    {Operand::Assertion, "assert"},
    {Operand::Completed, "outcount"},
    {Operand::Indices, "array_of_indices"},
    {Operand::SplitType, "split_type"},
    {Operand::Reorder, "reorder"},
    {Operand::Kinship, "combiner result"},
    {Operand::PeerCommunicator, "peer_comm"},
    {Operand::RemoteLeader, "remote_leader"},
    {Operand::BridgeTag, "tag"},
    {Operand::Length, "count ndims n"},
    {Operand::OldType, "oldtype"},
    {Operand::Types, "array_of_types"},
    {Operand::BlockLength, "blocklength"},
    {Operand::BlockLengths, "array_of_blocklengths"},
    {Operand::Stride, "stride"},
    {Operand::Displacements, "array_of_displacements"},
    {Operand::TypeExtent, "extent"},
    {Operand::ArraySizes, "array_of_sizes"},
    {Operand::PartSizes, "array_of_subsizes"},
    {Operand::PartStarts, "array_of_starts"},
    {Operand::Address, "address addr1"},
    {Operand::BaseAddress, "addr2"},
    {Operand::ErrorHandler, "errhandler"},
};

constexpr std::pair<Role, Operand> OperandRoles[] = {
    {Role::Destination, Operand::Destination},
    {Role::Source, Operand::Source},
    {Role::SendTag, Operand::SendTag},
    {Role::ReceiveTag, Operand::ReceiveTag},
};

constexpr std::pair<HandleKind, Operand> OperandResults[] = {
    {HandleKind::Communicator, Operand::NewCommunicator},
    {HandleKind::Request, Operand::NewRequest},
    {HandleKind::Group, Operand::NewGroup},
    {HandleKind::Window, Operand::NewWindow},
};

/// By a collective's name, without the marks of its nonblocking and persistent
/// forms, and in lower case.
constexpr Row<Pattern> Patterns[] = {
    {Pattern::Barrier, "barrier"},
    {Pattern::Broadcast, "bcast"},
    {Pattern::Scatter, "scatter scatterv"},
    {Pattern::Gather, "gather gatherv"},
    {Pattern::Reduce, "reduce"},
    {Pattern::AllGather, "allgather allgatherv"},
    {Pattern::AllReduce, "allreduce"},
    {Pattern::AllToAll, "alltoall alltoallv alltoallw"},
    {Pattern::Scan, "scan exscan"},
    {Pattern::ReduceScatter, "reduce_scatter reduce_scatter_block"},
    {Pattern::Neighbors,
     "neighbor_allgather neighbor_allgatherv neighbor_alltoall "
     "neighbor_alltoallv neighbor_alltoallw"},
};

constexpr Row<ArgumentUse> ArgumentUses[] = {
    {ArgumentUse::ParsesNumber,
     "atoi atol atoll strtol strtoll strtoul strtoull"},
    {ArgumentUse::NextOption, "getopt getopt_long getopt_long_only"},
};

Pattern patternOf(const Call &Which) {
  std::string_view Name = Which.Name.substr(Which.Name.find('_') + 1);
  if (Name.starts_with('I'))
    Name.remove_prefix(1);
  if (constexpr std::string_view Persistent = "_init";
      Name.ends_with(Persistent))
    Name.remove_suffix(Persistent.size());
  return valueOf(Patterns, lowerCase(Name)).value_or(Pattern::None);
}

Communication describe(const Call &Which) {
  Communication Result;
  auto Place = [&](Operand Name, std::optional<unsigned> Position) {
    if (Position && !Result.has(Name))
      Result.Positions[size_t(Name)] = *Position;
  };
  auto IsResult = [&](unsigned Position) {
    Role Use = Which.Parameters[Position].Use;
    return Use == Role::Creates || Use == Role::Lends;
  };

  for (auto [Use, Name] : OperandRoles)
    Place(Name, Which.find(Use));
  for (unsigned Position = 0; Position < Which.Parameters.size(); ++Position) {
    Result.Persistent |= Which.Parameters[Position].Persistent;
    for (auto [Kind, Name] : OperandResults)
      if (IsResult(Position) && Which.Parameters[Position].Kind == Kind)
        Place(Name, Position);
  }
  for (auto [Name, Spellings] : OperandNames)
    for (std::string_view Spelling : split(Spellings, ' '))
      if (auto Position = Which.find(Spelling))
        if (Name == Operand::Message || !IsResult(*Position))
          Place(Name, Position);

  bool HasPeer =
      Result.has(Operand::SendTag) || Result.has(Operand::ReceiveTag);
  Result.Does = valueOf(Meanings, Which.Name)
                    .value_or(HasPeer ? Meaning::Transfer : Meaning::Other);
  Result.Synchronous = lists(SynchronousSends, Which.Name);
  Result.Buffered = lists(BufferedSends, Which.Name);
  Result.Moves = Which.Collective ? patternOf(Which) : Pattern::None;
  Result.Unites = Which.Collective && !lists(LooseCollectives, Which.Name);
  Result.Partitioned = Which.find("partitions").has_value();
  Result.Gathers = Result.Unites && Result.has(Operand::Communicator);
  return Result;
}

} // namespace

const Communication &communicationOf(const Call &Which) {
  static const std::vector<Communication> Table = [] {
    std::vector<Communication> Rows;
    for (const Call &Entry : allCalls())
      Rows.push_back(describe(Entry));
    return Rows;
  }();
  return Table[&Which - allCalls().data()];
}

bool abortsOnError(std::string_view Handler) {
  return lists("MPI_ERRORS_ARE_FATAL MPI_ERRORS_ABORT", Handler);
}

bool returnsErrors(const Call &Which) {
  return Which.Name.starts_with("MPI_File_") ||
         Which.Name.starts_with("MPI_T_") ||
         Which.Name == "MPI_Register_datarep";
}

bool isFloating(std::string_view Datatype) {
  return lists("MPI_FLOAT MPI_DOUBLE MPI_LONG_DOUBLE MPI_C_DOUBLE_COMPLEX",
               Datatype);
}

std::optional<Element> elementOf(std::string_view Datatype) {
  const model::Datatype *Type = findDatatype(Datatype);
  if (!Type || Type->Fortran)
    return std::nullopt;
  return Element{
      Type->Bytes,
      Type->Class == TypeClass::Signed || Type->Class == TypeClass::Unsigned ||
          Type->Class == TypeClass::Boolean,
      Type->First ? Type->Bytes - Type->First->Bytes - Type->Second->Bytes : 0};
}

std::optional<int64_t> reduce(std::string_view Operation, int64_t Left,
                              int64_t Right) {
  if (Operation == "MPI_SUM")
    return uint64_t(Left) + uint64_t(Right);
  if (Operation == "MPI_MAX")
    return std::max(Left, Right);
  if (Operation == "MPI_MIN")
    return std::min(Left, Right);
  if (Operation == "MPI_LAND")
    return Left && Right;
  if (Operation == "MPI_LOR")
    return Left || Right;
  return std::nullopt;
}

bool isStandardFunction(std::string_view LinkName) {
  return LinkName.starts_with("_ZSt") || LinkName.starts_with("_ZNSt") ||
         LinkName.starts_with("_ZNKSt") ||
         lists("free fclose pclose closedir strcmp tolower toupper isspace",
               LinkName);
}

ArgumentUse argumentUseOf(std::string_view Function) {
  return valueOf(ArgumentUses, Function).value_or(ArgumentUse::None);
}

} // namespace mpilint::model
