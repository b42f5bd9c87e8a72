// A search that is bounded by `k < N` ends with k at N at most.
// RUN: mpilint check %s -- %mpi_flags | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DREFUSED=12 | %findings %s
#include <mpi.h>

#ifndef REFUSED
#define REFUSED 16
#endif

static int claim(const int *taken, MPI_Comm *comm) {
  int k = 0;
  while (k < 16 && taken[k])
    k++;
  if (k == 16)
    return -1;
  MPI_Comm_dup(MPI_COMM_WORLD, comm);
  return k;
}

void use_slot(const int *taken) {
  MPI_Comm comm;
  // CHECK: :[[@LINE+1]]:{{.*}} warning: communicator 'comm' is not freed on every path
  int slot = claim(taken, &comm);
  if (slot < 0 || slot >= REFUSED)
    return;
  MPI_Comm_free(&comm);
}
