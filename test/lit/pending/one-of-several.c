// An array of persistent requests, not all of which are known.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

void another_is_started(double *data, MPI_Request other) {
  MPI_Request all[2];
  MPI_Send_init(data, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &all[0]);
  all[1] = other;
  MPI_Start(&all[1]);
  MPI_Wait(&all[1], MPI_STATUS_IGNORE);
  data[0] = 1;
  MPI_Request_free(&all[0]);
}

void all_started(double *data, int n) {
  MPI_Request all[2];
  // CHECK: :[[@LINE+1]]:{{.*}} warning: buffer 'data' is written
  MPI_Recv_init(data, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &all[0]);
  MPI_Recv_init(data + 1, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, &all[1]);
  MPI_Startall(n, all);
  data[0] = 1;
  MPI_Waitall(n, all, MPI_STATUSES_IGNORE);
  MPI_Request_free(&all[0]);
  MPI_Request_free(&all[1]);
}
