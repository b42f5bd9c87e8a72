// What is left undecided is counted, with the reason.
// RUN: mpilint check --statistics=list %s -- %mpi_flags 2>&1 | %findings %s
#include "Inputs/short.h"

PROGRAM {
  if (rank == 0)
    SEND(1, 0);
  if (rank == 1)
    RECV(0, 0);
  // CHECK: :[[@LINE+1]]:{{.*}} depends on unknown data
  SEND(rand(), 1);
  // CHECK: :[[@LINE+1]]:{{.*}} depends on unknown data
  RECV(rand(), 1);
}
// CHECK: sends and receives: 4 (2 proved matched, 0 reported, 2 lost
