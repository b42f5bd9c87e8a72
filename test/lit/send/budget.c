// A run that never ends is cut off, and reports no lost message.
// RUN: %exits 1 mpilint check --statistics %s -- %mpi_flags 2>&1 | %findings %s
// CHECK-DAG: sends and receives: 2 (0 proved matched, 0 reported, 0 lost to unknown code, 2 cut off
#include "Inputs/short.h"

PROGRAM {
  // CHECK-DAG: budget.c:[[@LINE+1]]:3: warning: every rank sends before it receives
  SEND((rank + 1) % size, 0);
  for (;;)
    RECV((rank + 1) % size, 0);
}
