// A pointer chooses one of two arrays of persistent requests, and each needs its own wait.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
// RUN: mpilint check %s -- %mpi_flags -DBOTH
// RUN: mpilint check %s -- %mpi_flags -DCHOSEN
#include <mpi.h>
#include <stdlib.h>

struct factor { int lows, highs; MPI_Request low[8], high[8]; };

void connect(struct factor *own, double *value, int peer, int is_high) {
  MPI_Request *next = is_high ? &own->high[own->highs++] : &own->low[own->lows++];
  // CHECK: :[[@LINE+1]]:3: warning: request '*next' is started, but never completed
  MPI_Send_init(value, 1, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, next);
}

void solve(struct factor *own) {
  // CHECK: :[[@LINE+1]]:3: note: no wait or test can follow this start
  MPI_Startall(own->lows, own->low);
  MPI_Startall(own->highs, own->high);
  MPI_Waitall(own->highs, own->high, MPI_STATUSES_IGNORE);
#if defined(BOTH)
  MPI_Waitall(own->lows, own->low, MPI_STATUSES_IGNORE);
#elif defined(CHOSEN)
  MPI_Request *rest = own->low;
  MPI_Waitall(own->lows, rest, MPI_STATUSES_IGNORE);
#endif
}

void factor_delete(struct factor *own) {
  for (int i = 0; i < own->lows; i++)
    MPI_Request_free(&own->low[i]);
  for (int i = 0; i < own->highs; i++)
    MPI_Request_free(&own->high[i]);
  free(own);
}
