#include "checkers/model/Requirements.h"

#include "checkers/model/Communication.h"
#include "checkers/model/Text.h"

namespace mpilint::model {
namespace {

/// The standard's names for a buffer's arguments. The first that a call has
/// counts.
struct BufferNames {
  std::string_view Address, Count, Counts, Type;
};

constexpr BufferNames Buffers[] = {
    {"buf buffer", "count", "", "datatype"},
    {"sendbuf", "sendcount count", "sendcounts recvcounts recvcount",
     "sendtype datatype"},
    {"recvbuf", "recvcount count", "recvcounts", "recvtype datatype"},
    {"origin_addr", "origin_count", "", "origin_datatype datatype"},
    {"compare_addr", "", "", "datatype"},
    {"result_addr", "result_count", "", "result_datatype datatype"},
    {"inbuf", "incount count", "", "datatype"},
    {"outbuf inoutbuf", "outcount count", "", "datatype"},
};

constexpr std::pair<Range, std::string_view> InputRanges[] = {
    {Range::NotNegative,
     "count sendcount recvcount origin_count target_count result_count incount "
     "outcount blocklength ndims n nnodes size partitions target_disp"},
    {Range::Positive, "disp_unit"},
    {Range::Peer, "target_rank"},
    {Range::Member, "root local_leader"},
    {Range::Color, "color"},
    {Range::AccessMode, "amode"},
    {Range::NotNegativeList, "array_of_blocklengths array_of_starts ranks"},
    {Range::PositiveList, "dims array_of_sizes"},
};

constexpr std::pair<Role, Range> RoleRanges[] = {
    {Role::Destination, Range::Peer},
    {Role::Source, Range::Source},
    {Role::SendTag, Range::SendTag},
    {Role::ReceiveTag, Range::ReceiveTag},
};

constexpr std::string_view SingleResults =
    "flag rank size index count outcount status array_of_statuses result "
    "provided rank_source rank_dest position address baseptr";

constexpr unsigned IntraShapes = AnyShape & ~InterShape;

constexpr std::pair<unsigned, std::string_view> AcceptedShapes[] = {
    {GridShape, "MPI_Cart_coords MPI_Cart_get MPI_Cart_rank MPI_Cart_shift "
                "MPI_Cart_sub MPI_Cartdim_get"},
    {GraphShape, "MPI_Graph_get MPI_Graph_neighbors MPI_Graph_neighbors_count "
                 "MPI_Graphdims_get MPI_Dist_graph_neighbors "
                 "MPI_Dist_graph_neighbors_count"},
    {InterShape,
     "MPI_Comm_remote_group MPI_Comm_remote_size MPI_Intercomm_merge"},
    {IntraShapes,
     "MPI_Cart_create MPI_Graph_create MPI_Dist_graph_create "
     "MPI_Dist_graph_create_adjacent MPI_Win_create MPI_Win_create_dynamic "
     "MPI_Win_allocate MPI_Win_allocate_shared MPI_File_open "
     "MPI_Intercomm_create MPI_Comm_create_group MPI_Comm_spawn "
     "MPI_Comm_spawn_multiple MPI_Comm_accept MPI_Comm_connect"},
};

constexpr std::pair<unsigned, std::string_view> MadeShapes[] = {
    {GridShape, "MPI_Cart_create MPI_Cart_sub"},
    {GraphShape, "MPI_Graph_create MPI_Dist_graph_create "
                 "MPI_Dist_graph_create_adjacent"},
    {PlainShape, "MPI_Intercomm_merge MPI_Comm_create_from_group"},
};

std::optional<unsigned> findAny(const Call &Which, std::string_view Names) {
  for (std::string_view Name : split(Names, ' '))
    if (std::optional<unsigned> Position = Which.find(Name))
      return Position;
  return std::nullopt;
}

std::optional<Buffer> bufferOf(const Call &Which, const BufferNames &Names) {
  std::optional<unsigned> Address = findAny(Which, Names.Address);
  if (!Address)
    return std::nullopt;
  const Communication &Means = communicationOf(Which);
  Buffer Result{*Address, findAny(Which, Names.Count),
                findAny(Which, Names.Type)};
  Result.Single = !Result.Count && Means.has(Operand::Target);
  if (!Result.Count && !Result.Single && !findAny(Which, Names.Counts))
    return std::nullopt;
  Result.Written = Which.Parameters[*Address].Use == Role::Output;

  using enum Pattern;
  Pattern Moves = Means.Moves;
  bool Collects = Moves == Gather || Moves == AllGather;
  Result.PerRank =
      Result.Count &&
      (Moves == AllToAll || (Result.Written ? Collects : Moves == Scatter));
  Result.OnlyAtRoot =
      Result.Written ? Moves == Gather || Moves == Reduce : Moves == Scatter;
  Result.MayBeInPlace = Result.Written
                            ? Moves == Scatter
                            : Moves >= Gather && Moves <= ReduceScatter;
  return Result;
}

bool needsLiveHandle(const Call &Which, const Parameter &Formal) {
  return Formal.Use == Role::Borrows && !Formal.Indirect &&
         Formal.Kind != HandleKind::Request &&
         Formal.Kind != HandleKind::Keyval &&
         Formal.Info < InfoUse::Communicator &&
         Which.Phase != Lifecycle::Aborts && !Which.ReturnsValue &&
         !Which.Name.ends_with("errhandler") &&
         !Which.Name.ends_with("_get_name");
}

Range rangeOf(const Call &Which, const Parameter &Formal) {
  if (Which.Name.starts_with("MPI_T_"))
    return Range::Any;
  for (auto [Use, Allowed] : RoleRanges)
    if (Formal.Use == Use)
      return Allowed;
  if (Formal.Kind)
    return Formal.Indirect && !Formal.Array ? Range::Result
           : needsLiveHandle(Which, Formal) ? Range::LiveHandle
                                            : Range::Any;
  if (Formal.Use == Role::Output)
    return lists(SingleResults, Formal.Name) ? Range::Result : Range::Any;
  const Communication &Means = communicationOf(Which);
  if (Formal.Name == "rank" && Means.has(Operand::Window))
    return Range::Peer;
  if (Formal.Name == "rank" && Means.has(Operand::Communicator))
    return Range::Member;
  if (Formal.Name == "offset" && Means.has(Operand::SendBuffer))
    return Range::NotNegative;
  for (auto [Allowed, Names] : InputRanges)
    if (lists(Names, Formal.Name))
      return Allowed;
  return Range::Any;
}

Requirements describe(const Call &Which) {
  Requirements Result;
  for (const BufferNames &Names : Buffers)
    if (std::optional<Buffer> Found = bufferOf(Which, Names))
      Result.Buffers.push_back(*Found);
  for (const Parameter &Formal : Which.Parameters)
    Result.Ranges.push_back(rangeOf(Which, Formal));
  for (auto [Shapes, Names] : AcceptedShapes)
    if (lists(Names, Which.Name))
      Result.Accepts = Shapes;
  Pattern Moves = communicationOf(Which).Moves;
  if (Moves == Pattern::Scan)
    Result.Accepts = IntraShapes;
  if (Moves == Pattern::Neighbors)
    Result.Accepts = GridShape | GraphShape;
  return Result;
}

} // namespace

const Requirements &requirementsOf(const Call &Which) {
  static const std::vector<Requirements> Table = [] {
    std::vector<Requirements> Rows;
    for (const Call &Entry : allCalls())
      Rows.push_back(describe(Entry));
    return Rows;
  }();
  return Table[&Which - allCalls().data()];
}

unsigned shapeMadeBy(const Call &Which, unsigned Old) {
  for (auto [Made, Names] : MadeShapes)
    if (lists(Names, Which.Name))
      return Made;
  switch (communicationOf(Which).Does) {
  case Meaning::Duplicate:
    return Old;
  case Meaning::Bridge:
  case Meaning::Connect:
    return InterShape;
  default:
    return (Old & InterShape) | (Old & IntraShapes ? PlainShape : 0);
  }
}

bool spellsConstant(Range Allowed, int64_t Number, std::string_view Library) {
  constexpr int64_t Undefined = -32766;
  bool NoProcess =
      Library.empty() ? Number >= -2 : Number == (Library == "mpich" ? -1 : -2);
  switch (Allowed) {
  case Range::Peer:
    return NoProcess;
  case Range::Source:
    return Number >= -2;
  case Range::Member:
    return NoProcess || Number == -3 || Number == -4;
  case Range::ReceiveTag:
    return Number == -1;
  default:
    return Allowed == Range::Color && Number == Undefined;
  }
}

std::string_view faultOfAccessMode(int64_t Mode) {
  constexpr int64_t Create = 1, ReadOnly = 2, WriteOnly = 4, ReadWrite = 8,
                    Exclusive = 64, Sequential = 256;
  int64_t Access = Mode & (ReadOnly | WriteOnly | ReadWrite);
  if (Access != ReadOnly && Access != WriteOnly && Access != ReadWrite)
    return "must have exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and "
           "MPI_MODE_RDWR";
  if (Access == ReadOnly && (Mode & (Create | Exclusive)))
    return "has MPI_MODE_CREATE or MPI_MODE_EXCL beside MPI_MODE_RDONLY";
  if (Access == ReadWrite && (Mode & Sequential))
    return "has MPI_MODE_SEQUENTIAL beside MPI_MODE_RDWR";
  return {};
}

} // namespace mpilint::model
