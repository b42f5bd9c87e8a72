// A communicator that a group makes by itself needs no place in the order of
// the parent's collective calls. The calls on it still do.
// RUN: mpilint check %s -- %mpi_flags | count 0
// RUN: %exits 1 mpilint check %s -- %mpi_flags -DSWAPPED | %findings %s
#include <mpi.h>

int main(int argc, char **argv) {
  int rank;
  MPI_Group all;
  MPI_Comm copy, apart;
  MPI_Request request;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_group(MPI_COMM_WORLD, &all);
  if (rank % 2) {
    MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
    MPI_Comm_create_group(MPI_COMM_WORLD, all, 0, &apart);
  } else {
    MPI_Comm_create_group(MPI_COMM_WORLD, all, 0, &apart);
    MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm order[2] = {copy, apart};
#ifdef SWAPPED
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} on another communicator
  MPI_Barrier(order[rank % 2]);
  MPI_Barrier(order[1 - rank % 2]);
#else
  MPI_Barrier(order[0]);
  MPI_Barrier(order[1]);
#endif
  MPI_Group_free(&all);
  MPI_Comm_free(&copy);
  MPI_Comm_free(&apart);
  return MPI_Finalize();
}
