// A program that has errors returned may truncate a message on purpose.
// RUN: mpilint check %s -- %mpi_flags -DRETURNS
// RUN: %exits 1 mpilint check %s -- %mpi_flags | %findings %s
#include <mpi.h>

#ifdef RETURNS
void set_up(MPI_Comm comm) { MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN); }
#endif

int truncates(MPI_Comm comm, int *data) {
  int rank;
  MPI_Comm_rank(comm, &rank);
  if (rank == 0)
    return MPI_Send(data, 2, MPI_INT, 1, 1, comm);
  // CHECK: :[[@LINE+1]]:10: warning: the message has 2 MPI_INT, but the receive has room for only 1 MPI_INT
  return MPI_Recv(data, 1, MPI_INT, 0, 1, comm, MPI_STATUS_IGNORE);
}
