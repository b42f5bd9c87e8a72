// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

void writes_the_first(int *data, int peer) {
  MPI_Request request;
  // CHECK: :[[@LINE+1]]:3: warning: buffer 'data' is written before its operation completes
  MPI_Isend(data, 2, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
  *data = 0;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void writes_the_one_before(int *data, int peer) {
  MPI_Request request;
  MPI_Isend(data + 1, 2, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
  data[0] = 0;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}
