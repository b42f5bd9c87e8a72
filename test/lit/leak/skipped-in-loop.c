// A loop waits for each kind of request in its own branch, and one branch only counts.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DIN_BRANCH
// RUN: mpilint check %s -- %mpi_flags -DALL_AFTERWARDS
// RUN: mpilint check %s -- %mpi_flags -DSECOND_ROUND
#include <mpi.h>
#include <stdlib.h>

void unpack(int kind, double *block);

void rebalance(int blocks, const int *kind, const int *owner, double **data) {
  MPI_Request *requests = malloc(blocks * sizeof *requests);
  int started = 0;
  for (int n = 0; n < blocks; n++)
    if (kind[n] == 1) {
      // CHECK: :[[@LINE+1]]:7: warning: one of the requests in 'requests' is never completed
      MPI_Irecv(data[n], 8, MPI_DOUBLE, owner[n], n, MPI_COMM_WORLD, &requests[started]);
      started++;
    } else if (kind[n] == 2) {
      MPI_Irecv(data[n], 64, MPI_DOUBLE, owner[n], n, MPI_COMM_WORLD, &requests[started]);
      started++;
    }

  int next = 0;
  for (int n = 0; n < blocks; n++)
    if (kind[n] == 1) {
      MPI_Wait(&requests[next], MPI_STATUS_IGNORE);
      unpack(1, data[n]);
      next++;
    } else if (kind[n] == 2) {
#ifdef IN_BRANCH
      MPI_Wait(&requests[next], MPI_STATUS_IGNORE);
#endif
      // CHECK: :[[@LINE+1]]:{{[0-9]+}}: note: the counter goes past it here, without a wait
      next++;
    }
#if defined(ALL_AFTERWARDS)
  MPI_Waitall(started, requests, MPI_STATUSES_IGNORE);
#elif defined(SECOND_ROUND)
  next = 0;
  for (int n = 0; n < blocks; n++)
    if (kind[n] == 1) {
      next++;
    } else if (kind[n] == 2) {
      MPI_Wait(&requests[next], MPI_STATUS_IGNORE);
      next++;
    }
#endif
  free(requests);
}
