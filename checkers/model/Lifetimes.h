// What calls mean for how long a handle, or memory, must stay alive.

#ifndef MPILINT_MODEL_LIFETIMES_H
#define MPILINT_MODEL_LIFETIMES_H

#include "checkers/model/Calls.h"

namespace mpilint::model {

/// Whether a function of the C library is known to be done with its pointers
/// when it returns. Its result may still point into one of them.
bool keepsNoPointer(std::string_view Function);

/// Whether a function of the C library waits for other processes, or lets them
/// run as a loop that polls does.
bool pauses(std::string_view Function);

/// It turns a pointer into a number by which MPI can reach the memory later.
bool revealsAddress(const Call &Which);

/// What it creates gets the attributes of the handle that it duplicates.
bool inheritsAttributes(const Call &Which);

/// Whether the link name is that of a library's own callback for attributes,
/// which neither copies nor deletes.
bool isNullCallback(std::string_view Function);

/// It may give a pointer into its window's memory.
bool givesWindowMemory(const Call &Which);

/// The argument in which the callback that the call registers gets handles of
/// that kind, if it does.
std::optional<unsigned> slotShownToCallback(std::string_view Registers,
                                            HandleKind Kind);

constexpr std::string_view BottomOfMemory = "MPI_BOTTOM";

/// The mode of a file that its close deletes.
constexpr std::string_view DeleteOnClose = "MPI_MODE_DELETE_ON_CLOSE";

/// One rank may wait in it for something that one other rank does, or come out
/// of it with a lock for which another waits.
bool waitsForPeer(const Call &Which);

/// Every rank of its handle may wait in it for all the others.
bool blocksAll(const Call &Which);

/// The handles that came from a session die with it.
bool endsSession(const Call &Which);

/// Its release makes the ranks wait for each other.
bool releaseSynchronizes(HandleKind Kind);

/// What a call does to the work that is under way on its window or file.
enum class EpochStep : uint8_t {
  None,
  Opens,
  Closes,
  /// Starts a transfer, which the end of its epoch completes.
  Transfers,
  Fences,
};

EpochStep epochStepOf(const Call &Which);

/// The same for a window, in detail.
enum class WindowStep : uint8_t {
  None,
  Access,
  Fence,
  Lock,
  Unlock,
  LockAll,
  UnlockAll,
  Start,
  Complete,
  Post,
  Wait,
  /// Ends the exposure only if its flag says so.
  Test,
  /// Completes the accesses to one target, at least locally.
  Flush,
  FlushAll,
  Free,
};

WindowStep windowStepOf(const Call &Which);

/// The assertion by which a fence opens no epoch.
constexpr std::string_view LastFence = "MPI_MODE_NOSUCCEED";

} // namespace mpilint::model

#endif
