// The program, and not the path, knows which of several requests has completed.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

void until_stopped(int *work, int *stop, MPI_Comm comm) {
  MPI_Request requests[2];
  MPI_Irecv(work, 1, MPI_INT, 0, 0, comm, &requests[0]);
  MPI_Irecv(stop, 1, MPI_INT, 0, 1, comm, &requests[1]);
  for (int which = 0, done = 0; !done || which != 1;)
    MPI_Testany(2, requests, &which, &done, MPI_STATUS_IGNORE);
  MPI_Cancel(&requests[0]);
  MPI_Request_free(&requests[0]);
}

void frees_the_winner(int *work, int *stop, MPI_Comm comm) {
  MPI_Request requests[2];
  int which;
  MPI_Irecv(work, 1, MPI_INT, 0, 0, comm, &requests[0]);
  MPI_Irecv(stop, 1, MPI_INT, 0, 1, comm, &requests[1]);
  MPI_Waitany(2, requests, &which, MPI_STATUS_IGNORE);
  // CHECK: :[[@LINE+1]]:3: warning: request 'requests[which]' is freed after it was completed
  MPI_Request_free(&requests[which]);
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}
