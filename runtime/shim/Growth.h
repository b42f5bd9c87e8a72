// handle-growth: names the sites that pile up a scarce thing, while there is
// still some of it left.

#ifndef MPILINT_RUNTIME_SHIM_GROWTH_H
#define MPILINT_RUNTIME_SHIM_GROWTH_H

#include "runtime/shim/Handles.h"

namespace mpilint::runtime {

/// Things that draw on one limit of the library.
enum class Pool : uint8_t { Contexts, Datatypes, Memory, Regions, Other };

constexpr Pool poolOf(HandleKind Kind) {
  switch (Kind) {
  case HandleKind::Communicator:
  case HandleKind::Window:
  case HandleKind::File:
    return Pool::Contexts;
  case HandleKind::Datatype:
    return Pool::Datatypes;
  case HandleKind::Memory:
    return Pool::Memory;
  default:
    return Pool::Other;
  }
}

/// How much of a pool is live.
struct Pressure {
  Pool Of;
  uint64_t Count = 0;
  uint64_t Bytes = 0;
};

/// Makers are the processes that made the latest one together.
void watchGrowth(Pressure Load, std::optional<MPI_Comm> Makers);

void addGrowth(Census &Into);

} // namespace mpilint::runtime

#endif
