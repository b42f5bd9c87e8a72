// What the standard requires of each call's arguments.

#ifndef MPILINT_MODEL_REQUIREMENTS_H
#define MPILINT_MODEL_REQUIREMENTS_H

#include "checkers/model/Calls.h"

namespace mpilint::model {

/// Memory that a call reads or writes as items of a datatype. The members are
/// the positions of arguments.
struct Buffer {
  unsigned Address = 0;
  /// None where there is an array of them, one for each rank.
  std::optional<unsigned> Count, Type;
  /// It has no count, and holds one item.
  bool Single = false;
  bool Written = false;
  /// It holds Count items for each rank.
  bool PerRank = false;
  /// Every rank but the root ignores it.
  bool OnlyAtRoot = false;
  bool MayBeInPlace = false;
};

enum class Range : uint8_t {
  Any,
  NotNegative,
  Positive,
  /// A rank, or MPI_PROC_NULL.
  Peer,
  /// The same, or MPI_ANY_SOURCE.
  Source,
  Member,
  SendTag,
  ReceiveTag,
  Color,
  AccessMode,
  /// An array of ints, whose length is Operand::Length.
  NotNegativeList,
  PositiveList,
  /// It points to where one result goes.
  Result,
  /// A handle that is not the null handle.
  LiveHandle,
};

/// Bits, so that a call can accept several.
enum Shape : uint8_t {
  PlainShape = 1,
  GridShape = 2,
  GraphShape = 4,
  InterShape = 8,
  AnyShape = 15,
};

struct Requirements {
  std::vector<Buffer> Buffers;
  /// For each parameter.
  std::vector<Range> Ranges;
  /// The shapes that Operand::Communicator may have.
  unsigned Accepts = AnyShape;
};

const Requirements &requirementsOf(const Call &Which);

/// The shapes that a call's new communicator may have, given those of the old.
unsigned shapeMadeBy(const Call &Which, unsigned Old);

/// The largest tag that MPICH's usual builds allow.
inline constexpr int64_t MpichTagBound = (1 << 29) - 1;

/// Whether a negative number is what the library defines one of the constants
/// as that the range allows. An empty library is any.
bool spellsConstant(Range Allowed, int64_t Number, std::string_view Library);

/// Its MPI_STATUS_IGNORE is, or may be, a null pointer.
inline bool ignoresNullStatus(std::string_view Library) {
  return Library != "mpich";
}

/// The operation's result depends on the sign of its integers.
inline bool comparesValues(std::string_view Operation) {
  return Operation == "MPI_MIN" || Operation == "MPI_MAX";
}

/// With flags or counts, its result is zero if any rank's share is.
inline bool needsEveryShare(std::string_view Operation) {
  return Operation == "MPI_MIN" || Operation == "MPI_PROD" ||
         Operation == "MPI_LAND" || Operation == "MPI_BAND";
}

/// What is wrong with a mode of MPI_File_open, in the bits that MPICH and Open
/// MPI share. Empty if nothing is.
std::string_view faultOfAccessMode(int64_t Mode);

} // namespace mpilint::model

#endif
