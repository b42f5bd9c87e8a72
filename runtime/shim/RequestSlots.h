// Most requests are completed in the variable that they were written to, so a
// new one goes to a slot chosen by that address, where no search is needed.
// Only those that are displaced, or completed through a copy, move to a table.

#ifndef MPILINT_RUNTIME_SHIM_REQUESTSLOTS_H
#define MPILINT_RUNTIME_SHIM_REQUESTSLOTS_H

#include "runtime/census/Ledger.h"
#include "runtime/shim/Call.h"

namespace mpilint::runtime {

enum class Transfer : uint8_t { None, Sends, Receives, ReceivesAny };

struct RequestDetails {
  const char *Maker = nullptr;
  /// What the ledger counted for it, if it has a Communicator.
  Envelope Counted;
  Site Where = Internal;
  Transfer Does = Transfer::None;
  bool Persistent = false;
};

struct alignas(64) RequestSlot {
  RequestDetails About;
  MPI_Request Value{};
  /// Null if the slot is free.
  const MPI_Request *Variable = nullptr;
  uint64_t Time = 0;
};

/// Moves its request to the table.
void displace(RequestSlot &Slot);

struct RequestSlots {
  static constexpr size_t Count = 512;

  static size_t indexOf(const MPI_Request *Variable) {
    return bitsOf(Variable) / sizeof(MPI_Request) % Count;
  }

  void add(const MPI_Request *Variable, const RequestDetails &About) {
    size_t Index = indexOf(Variable);
    RequestSlot &Slot = Slots[Index];
    if (Slot.Variable) [[unlikely]]
      displace(Slot);
    Slot.About = About;
    Slot.Value = *Variable;
    Slot.Variable = Variable;
    Slot.Time = Made += About.Where != Internal;
    if (uint64_t Bit = uint64_t(1) << Index / 8; !(Touched & Bit))
      Touched |= Bit;
  }

  /// How many requests the user has made.
  uint64_t Made = 0;
  /// A bit for each run of eight slots that may hold a request.
  uint64_t Touched = 0;
  RequestSlot Slots[Count];
};

/// Needs the Lock.
inline constinit RequestSlots Recent;

} // namespace mpilint::runtime

#endif
