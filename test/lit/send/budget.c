// A run that never ends is cut off, and reports nothing.
// RUN: mpilint check --statistics %s -- %mpi_flags 2>&1 | %findings %s
// CHECK: sends and receives: 2 (0 proved matched, 0 reported, 0 lost to unknown code, 2 cut off
#include "Inputs/short.h"

PROGRAM {
  SEND((rank + 1) % size, 0);
  for (;;)
    RECV((rank + 1) % size, 0);
}
