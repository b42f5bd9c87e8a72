// A program sends the same message from the same place again and again. A
// shortcut keeps all that the shim worked out for it, so that the next time
// costs a few comparisons and increments. There are none while several threads
// may be in MPI.

#ifndef MPILINT_RUNTIME_SHIM_SHORTCUTS_H
#define MPILINT_RUNTIME_SHIM_SHORTCUTS_H

#include "runtime/shim/Messages.h"
#include "runtime/shim/RequestSlots.h"

namespace mpilint::runtime {

struct alignas(64) Shortcut {
  static Shortcut &slotFor(uintptr_t Return, uintptr_t Frame, MPI_Comm Comm,
                           int Rank, int Tag) {
    constexpr unsigned Bits = 9;
    static constinit Shortcut Table[1 << Bits];
    uint64_t Message = uint64_t(Rank) << 32 | uint32_t(Tag);
    return Table[hashOf(Return + Frame + bitsOf(Comm), Message) >> (64 - Bits)];
  }

  [[gnu::always_inline]] static Shortcut *find(void *Return, void *Frame,
                                               const char *Symbol,
                                               MPI_Comm Comm, int Rank, int Tag,
                                               MPI_Datatype Type) {
    Shortcut &Known = slotFor(bitsOf(Return), bitsOf(Frame), Comm, Rank, Tag);
    // The symbol matters when the program calls through a pointer.
    bool Same = Known.Made == Epoch.load(std::memory_order_relaxed) &&
                Known.Return == bitsOf(Return) &&
                Known.Frame == bitsOf(Frame) && Known.Symbol == Symbol &&
                Known.Comm == Comm && Known.Rank == Rank &&
                Known.About.Counted.Tag == Tag && Known.Type == Type &&
                CallDepth == 0 && stillHold(Known.Proof);
    return Same ? &Known : nullptr;
  }

  /// The caller fills in the counter. Null if the call cannot have a shortcut.
  static Shortcut *make(Call &Now, MPI_Comm Comm, int Rank, int Tag,
                        const RequestDetails &About) {
    if (!Now.Proof || Threaded.load(std::memory_order_relaxed))
      return nullptr;
    Shortcut &New = slotFor(Now.Return, Now.Frame, Comm, Rank, Tag);
    New = {Epoch, Now.Return, Now.Frame,  Now.Symbol, Comm,
           Rank,  {},         *Now.Proof, About};
    return &New;
  }

  [[gnu::always_inline]] void sent(int64_t Count, const MPI_Request *Request) {
    Sent->add(TypeSize * Count, ++SendClock);
    if (Request)
      Recent.add(Request, About);
  }

  [[gnu::always_inline]] void posted(const MPI_Request *Request) {
    ++*Received;
    Recent.add(Request, About);
  }

  uint64_t Made = 0;
  uintptr_t Return = 0;
  uintptr_t Frame = 0;
  const char *Symbol = nullptr;
  MPI_Comm Comm{};
  int Rank = 0;
  MPI_Datatype Type{};
  std::span<const ReturnSlot> Proof;
  RequestDetails About;
  int64_t TypeSize = 0;
  Ledger::Sends *Sent = nullptr;
  int64_t *Received = nullptr;
};

} // namespace mpilint::runtime

#endif
