// The note points at the peer's receive, and not at the sender's own.
// RUN: %exits 1 mpilint check %s -- %mpi_flags | FileCheck %s
#include <mpi.h>

int main(int argc, char **argv) {
  int rank, data = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    MPI_Recv(&data, 1, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    // CHECK: :[[@LINE+1]]:5: warning: message with tag 1 is never received
    MPI_Send(&data, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
  } else if (rank == 1) {
    MPI_Send(&data, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
    // CHECK: :[[@LINE+1]]:5: note: the nearest receive has tag 2
    MPI_Recv(&data, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
}
