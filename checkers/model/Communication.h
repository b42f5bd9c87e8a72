// What each MPI call means for who sends what to whom.

#ifndef MPILINT_MODEL_COMMUNICATION_H
#define MPILINT_MODEL_COMMUNICATION_H

#include "checkers/model/Calls.h"

#include <array>

namespace mpilint::model {

enum class Meaning : uint8_t {
  /// Nothing beyond the roles of its parameters.
  Other,
  /// Lets later calls, or other ranks, write to Operand::Exposed.
  Exposes,
  /// Gives the address of Operand::Exposed as a number.
  AddressOf,
  Distance,

  /// Sends, receives, or does both.
  Transfer,
  Probe,
  /// Takes a message out of matching, for ReceiveClaimed.
  Claim,
  ReceiveClaimed,
  Start,
  Cancel,
  CompleteAll,
  CompleteAny,
  CountOfStatus,

  Rank,
  Size,
  RemoteSize,
  Duplicate,
  Split,
  /// Makes a communicator of a group's members.
  Subset,
  /// Joins two groups of one communicator.
  Bridge,
  /// Gives a communicator whose other side may be another program.
  Connect,
  GroupOf,
  Include,
  Exclude,

  FactorSize,
  CreateGrid,
  SubGrid,
  Shift,
  CoordinatesOf,
  RankAt,
  DescribeGrid,

  /// Makes a datatype of blocks, whose places count in items of the old type.
  ComposeType,
  ComposeTypeInBytes,
  /// Makes one with the same items, and perhaps another extent.
  CopyType,
  SelectFromArray,

  // With no Operand::Root, every member gets the result.
  Broadcast,
  Reduce,
  Gather,
  Scatter,
  AllToAll,
};

/// How a collective moves data, in any of its forms.
enum class Pattern : uint8_t {
  None,
  Barrier,
  Broadcast,
  Scatter,
  Gather,
  Reduce,
  AllGather,
  AllReduce,
  AllToAll,
  Scan,
  ReduceScatter,
  Neighbors,
};

enum class Operand : uint8_t {
  Communicator,
  NewCommunicator,
  Destination,
  Source,
  SendTag,
  ReceiveTag,
  SendBuffer,
  SendCount,
  SendType,
  ReceiveBuffer,
  ReceiveCount,
  ReceiveType,
  /// One request, or an array of Count.
  Requests,
  NewRequest,
  Message,
  Status,
  /// A call that has it returns at once, and says whether it succeeded.
  Flag,
  Index,
  Count,
  Rank,
  Size,
  Root,
  /// The root's counterpart in a call that joins two groups.
  Leader,
  Reduction,
  Color,
  Key,
  Group,
  NewGroup,
  Ranks,
  Dimensions,
  Extents,
  Periods,
  Coordinates,
  Direction,
  Displacement,
  Before,
  After,
  /// The command line, which is as good as unchanged afterwards.
  ArgumentCount,
  Arguments,
  Exposed,
  NewWindow,
  Keyval,
  Attribute,
  Window,
  File,
  Target,
  TargetCount,
  TargetType,
  Assertion,
  /// How many requests a call has completed, and which.
  Completed,
  Indices,
  SplitType,
  Reorder,
  /// A result that tells whether a handle is a predefined one.
  Kinship,
  PeerCommunicator,
  RemoteLeader,
  BridgeTag,
  /// Of the call's arrays of numbers.
  Length,
  OldType,
  Types,
  BlockLength,
  BlockLengths,
  Stride,
  Displacements,
  TypeExtent,
  ArraySizes,
  PartSizes,
  PartStarts,
  Address,
  BaseAddress,
  ErrorHandler,
  Last = ErrorHandler,
};

struct Communication {
  Meaning Does = Meaning::Other;
  Pattern Moves = Pattern::None;
  /// The send completes only when it is matched.
  bool Synchronous = false;
  /// It completes at once, into the user's own buffer.
  bool Buffered = false;
  /// It matches only other partitioned calls.
  bool Partitioned = false;
  bool Persistent = false;
  /// Every member of its communicator, window or file calls it, and may wait
  /// for the rest.
  bool Unites = false;
  /// The same, over Operand::Communicator.
  bool Gathers = false;
  std::array<std::optional<uint8_t>, size_t(Operand::Last) + 1> Positions;

  std::optional<unsigned> find(Operand Which) const {
    return Positions[size_t(Which)];
  }
  bool has(Operand Which) const { return find(Which).has_value(); }
};

const Communication &communicationOf(const Call &Which);

inline constexpr std::string_view WorldCommunicator = "MPI_COMM_WORLD";
inline constexpr std::string_view SelfCommunicator = "MPI_COMM_SELF";
inline constexpr std::string_view NoProcessConstant = "MPI_PROC_NULL";
inline constexpr std::string_view UndefinedConstant = "MPI_UNDEFINED";
/// The attribute that tells the executables of one job apart.
inline constexpr std::string_view ExecutableKeyval = "MPI_APPNUM";
/// The attribute that holds the memory that a window was made from.
inline constexpr std::string_view WindowBaseKeyval = "MPI_WIN_BASE";

/// Whether a predefined error handler ends the process.
bool abortsOnError(std::string_view Handler);

/// It returns its errors even where the program sets no handler.
bool returnsErrors(const Call &Which);

inline constexpr std::string_view StatusSourceField = "MPI_SOURCE";
inline constexpr std::string_view StatusTagField = "MPI_TAG";
inline constexpr std::string_view StatusErrorField = "MPI_ERROR";

struct Element {
  /// Its extent in memory.
  unsigned Bytes = 0;
  bool Integer = false;
  /// The bytes of a pair type that a message leaves out.
  unsigned Padding = 0;

  unsigned bytesSent() const { return Bytes - Padding; }
};

/// What one item of a common predefined datatype is on a 64-bit machine.
std::optional<Element> elementOf(std::string_view Datatype);

/// A common predefined datatype that holds nothing but real numbers.
bool isFloating(std::string_view Datatype);

/// A predefined reduction of two integers.
std::optional<int64_t> reduce(std::string_view Operation, int64_t Left,
                              int64_t Right);

/// Whether a link name is known to be that of a standard library's function,
/// such as std::endl, which makes no MPI call.
bool isStandardFunction(std::string_view LinkName);

/// How a function of the C library reads the command line.
enum class ArgumentUse : uint8_t {
  None,
  /// Returns the number in its first argument.
  ParsesNumber,
  /// Takes argc first, and returns -1 when no option is left.
  NextOption,
};

ArgumentUse argumentUseOf(std::string_view Function);

} // namespace mpilint::model

#endif
